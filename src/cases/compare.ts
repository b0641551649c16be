import Big from 'big.js';
import { toText } from '../language/json';
import { getField, isNumeric, isRecord, Scalar, type Value, type ValueRecord } from '../language/value';
import { HIDDEN } from '../runtime/redact';
import type { Observed } from './drive';
import { normaliseExpected } from './request-view';
import type { Expectation } from './schema';

export interface Difference {
    readonly path: string;
    readonly expected: Value | undefined;
    readonly actual: Value | undefined;
}

/** Compared only when a case names them. */
const ROUTINE_HEADERS = ['accept', 'accept-encoding', 'content-type', 'content-length', 'user-agent'];

export function fitsText(expected: string, actual: string): boolean {
    const [first = '', ...others] = expected.split(HIDDEN);
    const last = others.pop();
    if (last === undefined) return expected === actual;
    let from = actual.startsWith(first) ? first.length : Infinity;
    for (const part of others) from = actual.includes(part, from) ? actual.indexOf(part, from) + part.length : Infinity;
    return from <= actual.length - last.length && actual.endsWith(last);
}

/** `10.50` and `10.5` are one number; `9007199254740993` and `…992` are two. */
function canonicalNumber(value: Value): string {
    return new Big(toText(value)).toString();
}

/** In a `pattern`, `***` stands for any text. `loose` also takes 5 for "5", as a query does. */
type Likeness = 'exact' | 'pattern' | 'loose';

/** Every place at which two values differ. */
export function differences(
    path: string,
    expected: Value | undefined,
    actual: Value | undefined,
    likeness: Likeness = 'pattern',
): Difference[] {
    if (Array.isArray(expected) && Array.isArray(actual)) {
        const length = Math.max(expected.length, actual.length);
        return Array.from({ length }, (_, index) =>
            differences(`${path}[${index}]`, expected[index], actual[index], likeness),
        ).flat();
    }
    if (isRecord(expected) && isRecord(actual)) {
        const fields = new Set([...Object.keys(expected), ...Object.keys(actual)]);
        return [...fields].flatMap((field) =>
            differences(`${path}.${field}`, getField(expected, field), getField(actual, field), likeness),
        );
    }
    return isSame(expected, actual, likeness) ? [] : [{ path, expected, actual }];
}

function isSame(expected: Value | undefined, actual: Value | undefined, likeness: Likeness): boolean {
    if (expected === undefined || actual === undefined) return expected === actual;
    if (expected === HIDDEN && likeness !== 'exact') return true;
    if (isNumeric(expected) && isNumeric(actual)) return canonicalNumber(expected) === canonicalNumber(actual);
    const isText = (value: Value): boolean =>
        typeof value === 'string' || (value instanceof Scalar && !isNumeric(value));
    const isComparable =
        likeness === 'loose' ? typeof expected !== 'object' || expected instanceof Scalar : isText(expected);
    if (!isText(actual) || !isComparable) return expected === actual;
    return likeness === 'exact' ? toText(expected) === toText(actual) : fitsText(toText(expected), toText(actual));
}

function requestDifferences(
    path: string,
    written: ValueRecord | undefined,
    actual: ValueRecord | undefined,
): Difference[] {
    if (written === undefined || actual === undefined) return [{ path, expected: written, actual }];
    const isForm = /form/.test(toText(getField(actual.headers, 'content-type')));
    return Object.entries(normaliseExpected(written)).flatMap(([key, expected]) => {
        let sent = getField(actual, key) ?? (expected === null ? null : undefined);
        // The preview of a file has a URL and no query.
        if (key === 'query' && written.query === undefined) sent ??= {};
        if (key === 'headers' && isRecord(sent)) {
            const isCompared = (name: string): boolean =>
                !ROUTINE_HEADERS.includes(name) || getField(expected, name) !== undefined;
            sent = Object.fromEntries(Object.entries(sent).filter(([name]) => isCompared(name)));
        }
        return differences(
            `${path}.${key}`,
            expected,
            sent,
            key === 'query' || key === 'headers' || (key === 'body' && isForm) ? 'loose' : 'pattern',
        );
    });
}

function eventDifferences({ event: written }: Expectation, { event }: Observed): Difference[] {
    if (written === undefined && event === undefined) return [];
    const taken = written?.response === undefined ? 'accepted' : 'answered';
    const result = (written?.status ?? 200) === 200 ? taken : 'refused';
    const expected = { result, ...written, ...(written?.wait !== undefined && { wait: written.wait.toLowerCase() }) };
    return Object.entries<Value>(expected).flatMap(([key, value]) => differences(`event.${key}`, value, event?.[key]));
}

/** An `ok` does not say that the message goes on: it may be repeated, or stop and leave its input for the body. */
function impliedResult({ body }: Expectation, { outcome, result }: Observed): Expectation['result'] {
    return outcome === 'ok' && (result !== 'stop' || body !== undefined) ? 'continue' : undefined;
}

export function compare(expectation: Expectation, observed: Observed): Difference[] {
    const { requests, headers = {}, reason, result } = expectation;
    const outcome = expectation.outcome ?? (result === undefined ? 'ok' : undefined);
    const length = requests === undefined ? 0 : Math.max(requests.length, observed.requests.length);
    const stated = {
        outcome,
        result: result ?? (outcome === 'ok' ? impliedResult(expectation, observed) : undefined),
        route: expectation.route?.toSorted(),
        body: expectation.body,
        items: expectation.items,
    };
    return [
        ...eventDifferences(expectation, observed),
        ...Array.from({ length }, (_, index) =>
            requestDifferences(`requests[${index}]`, requests?.[index], observed.requests[index]),
        ).flat(),
        ...Object.entries(stated).flatMap(([key, expected]) =>
            expected === undefined ? [] : differences(key, expected, observed[key as keyof typeof stated]),
        ),
        ...Object.entries(headers).flatMap(([name, expected]) =>
            differences(
                `headers.${name}`,
                expected ?? undefined,
                getField(observed.headers, name.toLowerCase()) ?? getField(observed.headers, name),
                'loose',
            ),
        ),
        ...(reason === undefined || fitsText(HIDDEN + reason + HIDDEN, observed.reason)
            ? []
            : [{ path: 'reason', expected: reason, actual: observed.reason }]),
    ];
}
