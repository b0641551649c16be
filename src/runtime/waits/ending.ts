import { failedReply, type Reply } from '../../effects/reply';
import { Payload } from '../../language/payload';
import type { Ending, FullWait } from '../../store/waits';
import type { Delivery } from '../delivery';
import type { Result } from '../running/result';
import { messageIn } from './message';
import type { Station } from './station';
import { notesIn } from './transitions';

const FAILURES: Partial<Record<Ending, (wait: FullWait) => Reply>> = {
    timeout: ({ deadline }) =>
        failedReply('unsent', `No callback came by the deadline, ${new Date(deadline).toISOString()}.`, 408),
    cancelled: () => failedReply('unsent', 'An operator cancelled the wait.', 410),
    error: () => failedReply('unsent', 'The callback set the task to In Error.', 400),
};

/** The result of a finished wait, the same for each delivery that asks. */
export async function resultOf(wait: FullWait, station: Station, delivery: Delivery): Promise<Result> {
    if (wait.failure !== null) return JSON.parse(wait.failure) as Result;
    // The delivery's own body, since an operator may have corrected it in the trash.
    const body = Payload.ofText(messageIn({ ...wait, body: delivery.body }, station.receiver), true, Infinity);
    const failure = wait.ending === null ? undefined : FAILURES[wait.ending]?.(wait);
    const reply = { status: 200, ...failure, body, notes: notesIn(wait) };
    const result = station.waiter.conclude(await station.callFor(delivery), reply);
    // Raising the counter is what tells a retry, which waits afresh, from a redelivery.
    return 'report' in result && result.report ? { ...result, report: { ...result.report, recorded: true } } : result;
}
