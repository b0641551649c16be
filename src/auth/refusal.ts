import type { Secrets } from '../base/secrets';
import { retryAfterSeconds } from '../http/retry-after';
import type { HttpResponse } from '../http/types';
import { toText } from '../language/json';
import { getField, isRecord, type Value } from '../language/value';

/** Providers lock an account after a few failed logins, so a queue of messages must not try one each. */
export const REFUSAL_PAUSE_SECONDS = 30;

const MAX_LENGTH = 300;
/** RFC 6749's fields, RFC 9457's, and those that providers use instead. Other fields may hold a token. */
const FIELD = /^(?:errors?|error_?(?:description|message|summary)|message|title|detail)$/i;

function wordsIn(value: Value | undefined): string[] {
    if (Array.isArray(value)) return value.flatMap(wordsIn);
    if (!isRecord(value)) return typeof value === 'boolean' ? [] : [toText(value)];
    return Object.keys(value).flatMap((name) => (FIELD.test(name) ? wordsIn(getField(value, name)) : []));
}

/** What a refusal's body gives as its cause, in brackets after a space; empty when it gives none. */
export function explanationIn(body: Value, secrets: Secrets): string {
    const said = isRecord(body) ? [...new Set(wordsIn(body))].filter(Boolean).join(': ') : '';
    return said === '' ? '' : ` (${secrets.mask(said, MAX_LENGTH).replace(/\s+/g, ' ')})`;
}

/** The seconds that a provider asks for, or that are due when it only says that there are too many requests. */
export function delayOf({
    status,
    headers = {},
}: {
    status: number;
    headers?: HttpResponse['headers'];
}): number | undefined {
    return retryAfterSeconds(headers) ?? (status === 429 ? REFUSAL_PAUSE_SECONDS : undefined);
}
