import { EffectError, messageOf } from '../../base/errors';
import type { Limits } from '../../base/settings';

/** Percent-encoding can triple a message. */
const TIMES_A_MESSAGE = 4;

function tooLarge({ messageBytes }: Limits): EffectError {
    const most = `${messageBytes * TIMES_A_MESSAGE} bytes, ${TIMES_A_MESSAGE} times MAX_MESSAGE_BYTES`;
    return new EffectError('input', `The request would be larger than ${most}, so nothing was sent.`);
}

/** A form or XML repeats a name for each item, so a small message can ask for gigabytes. */
export function checkRequestSize(size: number, limits: Limits): void {
    if (size > limits.messageBytes * TIMES_A_MESSAGE) throw tooLarge(limits);
}

/** Whatever fails here, nothing has left, and only an `EffectError` says so. */
export function building<Request>(limits: Limits, build: () => Request): Request {
    try {
        return build();
    } catch (cause) {
        if (cause instanceof EffectError) throw cause;
        if (messageOf(cause) === 'Invalid string length') throw tooLarge(limits);
        throw new EffectError('input', `The request cannot be built: ${messageOf(cause)}`, { cause });
    }
}
