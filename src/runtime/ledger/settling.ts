import { EffectError } from '../../base/errors';
import type { Reply } from '../../effects/reply';
import { Payload } from '../../language/payload';
import type { Value } from '../../language/value';
import type { UncertainLine, UncertainWrite } from '../../store/uncertain';
import type { Host } from '../host';
import { checkMessageSize } from '../running/message';
import { replyToText } from './reply-text';

const LONGEST_NOTE = 1000;

/** What an operator has learnt from the other system. */
export interface Finding {
    readonly hasHappened: boolean;
    readonly note: string;
    /** For a write that has happened: the node's value. Without one the message goes on as it is. */
    readonly value?: Value;
}

export interface Settlement extends Omit<Finding, 'value'> {
    /** What now becomes of its message, as a sentence. */
    readonly sequel: string;
}

const SEQUELS = {
    happened: 'Retry its message from the trash, if it is there: it goes on as ok, and nothing is sent.',
    missing: 'Retry its message from the trash, if it is there: the call is then sent.',
    retried:
        'Its message had been retried already, so look for a second call in the other system. Another retry goes on as ok, and nothing is sent.',
};

/** Version 0.1.0 did not record under which key a retry would look for the finding. */
export function obstacleToHappened({ key, retryKey }: UncertainWrite): string | undefined {
    if (retryKey !== null) return undefined;
    return (
        'Version 0.1.0 made this call, so it cannot be settled as happened: a retry from the trash would send it again. ' +
        `If it has happened, take its message on by hand, reject that in the trash, and run "waits dismiss ${key}".`
    );
}

export function settlementOf({ settlement }: UncertainLine): Settlement | undefined {
    return settlement === null ? undefined : (JSON.parse(settlement) as Settlement);
}

function refuse(sentence: string): never {
    throw new EffectError('input', sentence);
}

function replyOf({ hasHappened, note, value }: Finding, isRetry?: true): string {
    const said = `An operator found that the call ${hasHappened ? 'has' : 'has not'} happened${note ? `: ${note}` : '.'}`;
    const settled = { hasHappened, hasValue: value !== undefined, isRetry };
    const reply: Reply = {
        status: hasHappened ? 200 : 410,
        body: Payload.ofJson(value ?? null),
        reason: said,
        settled,
    };
    return replyToText(reply);
}

/**
 * Records the finding where the message will look: under the write's own key for a redelivery, and under that of the
 * first attempt that has not begun for a retry from the trash. So no message reads more than it would anyway.
 */
export async function settle(host: Host, key: string, finding: Finding): Promise<UncertainWrite & Settlement> {
    const { uncertain } = host.store;
    const { hasHappened, note, value } = finding;
    if (note.length > LONGEST_NOTE) refuse(`The note may have at most ${LONGEST_NOTE} characters.`);
    if (value !== undefined && !hasHappened) refuse('A call that has not happened has no value.');
    checkMessageSize(Payload.ofJson(value ?? null).text(), host.settings.limits);
    for (;;) {
        const write = (await uncertain.find(key)) ?? refuse(`No uncertain write has the key "${key}".`);
        if (write.settlement !== null) refuse('This call has been settled already.');
        const obstacle = obstacleToHappened(write);
        if (hasHappened && obstacle !== undefined) refuse(obstacle);
        const { key: next, isRetried } = await uncertain.nextAttempt(write);
        const isSent = !hasHappened && (next ?? obstacle) !== undefined;
        const sequel = SEQUELS[isSent ? 'missing' : isRetried ? 'retried' : 'happened'];
        const settlement = { hasHappened, note, sequel };
        // The retry may have taken the message on, and a redelivery must not do that a second time.
        const redelivery = hasHappened && isRetried ? undefined : replyOf(finding);
        const retry = hasHappened && next !== null ? { key: next, reply: replyOf(finding, true) } : undefined;
        if (await uncertain.settle(write, JSON.stringify(settlement), { redelivery, retry }))
            return { ...write, ...settlement };
    }
}
