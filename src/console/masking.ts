import type { Secrets } from '../base/secrets';
import { toText } from '../language/json';
import type { Value } from '../language/value';
import { HIDDEN, redact } from '../runtime/redact';
import { redactText } from '../runtime/redact-text';
import type { MessageView, Pair } from './views';

const LONGEST_BODY = 256 * 1024;
const LONGEST_HEADER = 4096;

/**
 * Fields that hold our own words and ids, or names from the configuration. Links are made of them, and would break
 * when a variable's value, such as a port, happened to occur in one. No view has a field that a user names.
 */
const NAMES = new Set([
    'id',
    'name',
    'node',
    'topology',
    'from',
    'to',
    'kind',
    'type',
    'state',
    'phase',
    'outcome',
    'severity',
]);

/** Sentences that may quote a reply, in which a name such as `password` marks a credential. */
const QUOTING = new Set(['reason', 'pause', 'obstacle']);

/** Masking their bodies again, as plain text, could break their JSON. */
const maskedMessages = new WeakSet<object>();

/** The text of every response of the API. */
export function maskedJson(view: unknown, { credentials }: Secrets): string {
    return JSON.stringify(view, function (this: object, field, value: unknown) {
        const isMasked = NAMES.has(field) || (field === 'body' && maskedMessages.has(this));
        if (typeof value !== 'string' || isMasked) return value;
        return QUOTING.has(field) ? redact(value, credentials) : credentials.mask(value);
    });
}

/** The second half of a resume token. The first is the wait's id. */
const RESUME_TOKEN = /(?<=\b[\da-f]{32}\.)[\da-f]{32}\b/g;

function bounded(text: string, limit: number, { credentials }: Secrets): string {
    return redactText(text.replace(RESUME_TOKEN, HIDDEN), credentials, limit);
}

function headerPairs(headers: object, secrets: Secrets): Pair[] {
    const pairs = Object.entries(headers as Record<string, Value>).map(([name, value]): Pair => {
        const hidden = redact({ [name]: bounded(toText(value), LONGEST_HEADER, secrets) }, secrets.credentials);
        return [name, hidden[name] ?? ''];
    });
    return pairs.sort(([left], [right]) => (left < right ? -1 : 1));
}

/** Also hides what only its name marks as a credential, such as a `password` field. */
export function messageView(body: string, headers: object, secrets: Secrets): MessageView {
    const text = bounded(body, LONGEST_BODY, secrets);
    const cut = body.length >= LONGEST_BODY || text.length >= LONGEST_BODY;
    const view = { body: text, cut, headers: headerPairs(headers, secrets) };
    maskedMessages.add(view);
    return view;
}

/** It is masked before it is cut, so that the cut hides no credential's name from the masking. */
export function excerptOf(body: string, length: number, secrets: Secrets): string {
    const text = bounded(body, LONGEST_HEADER, secrets).replace(/\s+/g, ' ');
    return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}
