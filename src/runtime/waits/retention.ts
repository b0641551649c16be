import { DAY } from '../../language/expression/duration';
import { removal, type Wait } from '../../store/waits';
import type { WaitContext } from './context';

/** Orchesty keeps trash for 31 days, and a message from there may come back for its wait. */
const FINISHED_KEPT_MS = 35 * DAY;

export async function dropExpired({ rows, host }: WaitContext, early: Wait): Promise<void> {
    if (!(await rows.apply(removal(early)))) return;
    host.log.warn('An early callback expired before its case came.', { node: early.node, caseId: early.caseId });
}

/** A wait that has not finished is never pruned. */
export async function pruneWaits(context: WaitContext): Promise<void> {
    const now = Date.now();
    await context.rows.deleteFinished(now - FINISHED_KEPT_MS);
    for (const early of await context.rows.expiredEarly(now)) await dropExpired(context, early);
}
