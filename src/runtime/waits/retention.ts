import { RETRY_WINDOW_MS } from '../../store/retention';
import { lastCallbackKey, type Wait } from '../../store/waits';
import type { WaitContext } from './context';
import { finishing } from './transitions';

export async function dropExpired({ rows, host }: WaitContext, early: Wait): Promise<void> {
    if (!(await rows.remove(early))) return;
    // Sent again, it is no duplicate.
    if (early.ending !== null) await host.entries.delete(lastCallbackKey(early.address));
    host.log.warn('An early callback expired before its case came.', { node: early.node, caseId: early.caseId });
}

async function giveUp({ rows, host }: WaitContext, wait: Wait): Promise<void> {
    if (!(await rows.change(wait, finishing(wait.ending ?? 'timeout', wait.counter)))) return;
    const { node, caseId, key } = wait;
    host.log.warn('A wait is given up: its message has not come back.', { node, caseId, wait: key });
}

/** A wait whose message even the trash no longer holds finishes first, so an operator can still export it. */
export async function pruneWaits(context: WaitContext): Promise<void> {
    const now = Date.now();
    await context.rows.deleteFinished(now - RETRY_WINDOW_MS);
    for (const lost of await context.rows.lostBefore(now - RETRY_WINDOW_MS)) await giveUp(context, lost);
    for (const early of await context.rows.expiredEarly(now)) await dropExpired(context, early);
}
