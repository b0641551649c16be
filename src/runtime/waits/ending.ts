import { messageOf } from '../../base/errors';
import { failedReply, type Reply } from '../../effects/reply';
import { Payload } from '../../language/payload';
import type { Ending, FullWait } from '../../store/waits';
import type { Message, Result } from '../running/result';
import type { Execution } from '../steps/execution';
import { messageIn, parseStored } from './message';
import { notesIn } from './transitions';
import type { WaitingNode } from './waiting-node';

const FAILURES: Partial<Record<Ending, (wait: FullWait) => Reply>> = {
    timeout: ({ deadline }) =>
        failedReply('unsent', `No callback came by the deadline, ${new Date(deadline).toISOString()}.`, 408),
    cancelled: () => failedReply('unsent', 'An operator cancelled the wait.', 410),
    error: () => failedReply('unsent', 'The callback set the task to In Error.', 400),
};

/** An answer whose button has since left the configuration must not take the route of another. */
function choiceOf({ data }: FullWait, { receiver }: WaitingNode): Partial<Reply> {
    try {
        return { to: receiver.followerOf?.(parseStored(data)) };
    } catch (error) {
        return failedReply('unsent', messageOf(error), 400);
    }
}

/** The result of a finished wait, the same for each delivery that asks. */
export async function resultOf(
    wait: FullWait,
    waiting: WaitingNode,
    execution: Execution,
    message: Message,
): Promise<Result> {
    if (wait.failure !== null) return counted(JSON.parse(wait.failure) as Result, wait);
    // The delivery's own body, since an operator may have corrected it in the trash.
    const text = messageIn({ message: wait.message, data: wait.data, body: message.body }, waiting.receiver);
    const body = Payload.ofText(text, true, Infinity);
    const failure = wait.ending === null ? undefined : FAILURES[wait.ending]?.(wait);
    const reply = { status: 200, ...(failure ?? choiceOf(wait, waiting)), body, notes: notesIn(wait) };
    return counted(await waiting.waiter.conclude(await waiting.callFor(execution, message), reply), wait);
}

/** Raising the count is what tells a retry, which waits afresh, from a redelivery. */
function counted(result: Result, { counter }: FullWait): Result {
    return 'report' in result ? { ...result, report: { ...result.report, tries: counter + 1 } } : result;
}
