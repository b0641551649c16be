import { EffectError, messageOf } from '../base/errors';
import type { Limits } from '../base/settings';
import { parseJson, stringifyJson } from '../language/json';
import type { Value, ValueRecord } from '../language/value';

/** An empty body is an empty object, as in the SDK. */
export function parseMessage(body: string, { nesting }: Limits): Value {
    try {
        return body === '' ? {} : parseJson(body, nesting);
    } catch (error) {
        throw new EffectError('input', `The message cannot be read: ${messageOf(error)}.`);
    }
}

const HAS_FIELDS = /^\s*\{\s*"/;

/** The message with one field set. A new field is added to `text`, so a large case is not written out again. */
export function withField(message: ValueRecord, text: string, field: string, value: Value): string {
    if (Object.hasOwn(message, field) || !HAS_FIELDS.test(text)) return stringifyJson({ ...message, [field]: value });
    return `${text.slice(text.indexOf('{'), text.lastIndexOf('}'))},${stringifyJson({ [field]: value }).slice(1)}`;
}

export function checkMessageSize(body: string, { messageBytes }: Limits): void {
    if (body.length * 3 > messageBytes && Buffer.byteLength(body) > messageBytes) {
        throw new EffectError(
            'value',
            `The message would be over the limit of ${messageBytes} bytes (MAX_MESSAGE_BYTES).`,
        );
    }
}
