import { EffectError } from '../../base/errors';
import type { Receiver } from '../../effects/receive/receiver';
import { parseJson, stringifyJson } from '../../language/json';
import { isRecord, kindOf, type Value, type ValueRecord } from '../../language/value';
import type { FullWait } from '../../store/waits';
import { JOB_HEADER, type MessageHeaders } from '../running/headers';
import type { Message } from '../running/result';
import type { ParkedJob } from '../steps/delivery';

const NO_FIELDS = '{}';

/** What a message needs so as to wait in the store alone. */
export function keptMessage({ headers, body }: Message): Pick<FullWait, 'headers' | 'body'> {
    return { headers: JSON.stringify(headers), body };
}

export function headersIn({ headers }: FullWait): MessageHeaders {
    return JSON.parse(headers) as MessageHeaders;
}

export function parkedJobIn(headers: MessageHeaders): ParkedJob | undefined {
    return headers[JOB_HEADER] as ParkedJob | undefined;
}

/** For texts that passed the limit on nesting when they came; it may have been lowered since. */
export function parseStored(text: string): Value {
    return text === '' ? {} : parseJson(text, Infinity);
}

/** `earlier` is a message or the data of earlier callbacks, and `later` what a callback brought. Both are JSON. */
export function withFields(earlier: string, later: string, receiver: Receiver | undefined): string {
    if (later === NO_FIELDS) return earlier;
    if (earlier === NO_FIELDS && receiver?.merge === undefined) return later;
    const [base, fields] = [parseStored(earlier), parseStored(later) as ValueRecord];
    if (!isRecord(base))
        throw new EffectError('input', `The message is ${kindOf(base)}, so it cannot take the callback's fields.`);
    return stringifyJson(receiver?.merge?.(base, fields) ?? { ...base, ...fields });
}

/** The message with all that callbacks have brought. */
export function messageIn(
    { message, body, data }: Pick<FullWait, 'message' | 'body' | 'data'>,
    receiver: Receiver | undefined,
): string {
    return withFields(message ?? body, data, receiver);
}
