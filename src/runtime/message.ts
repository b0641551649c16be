import { EffectError, messageOf } from '../base/errors';
import type { Limits } from '../base/settings';
import { parseJson } from '../language/json';
import type { Value } from '../language/value';

/** An empty body is an empty object, as in the SDK. */
export function parseMessage(body: string, { nesting }: Limits): Value {
    try {
        return body === '' ? {} : parseJson(body, nesting);
    } catch (error) {
        throw new EffectError('input', `The message cannot be read: ${messageOf(error)}.`);
    }
}

export function checkMessageSize(body: string, { messageBytes }: Limits): void {
    if (body.length * 3 > messageBytes && Buffer.byteLength(body) > messageBytes) {
        throw new EffectError(
            'value',
            `The message would be over the limit of ${messageBytes} bytes (MAX_MESSAGE_BYTES).`,
        );
    }
}
