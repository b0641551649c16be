import { RETRY_WINDOW_MS } from '../../store/retention';
import type { Wait } from '../../store/waits';
import type { WaitContext } from './context';

export async function dropExpired({ rows, host }: WaitContext, early: Wait): Promise<void> {
    if (!(await rows.remove(early))) return;
    host.log.warn('An early callback expired before its case came.', { node: early.node, caseId: early.caseId });
}

/** A wait that has not finished is never pruned. */
export async function pruneWaits(context: WaitContext): Promise<void> {
    const now = Date.now();
    await context.rows.deleteFinished(now - RETRY_WINDOW_MS);
    for (const early of await context.rows.expiredEarly(now)) await dropExpired(context, early);
}
