import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Secrets } from '../base/secrets';
import { type Ending, parseBody } from '../cases/drive';
import { toText } from '../language/json';
import { isRecord, type Value } from '../language/value';
import { mapTexts } from '../runtime/redact';
import { HEADER, textHeader } from '../runtime/running/headers';

/** A result holds its value twice, and the official client hangs up on a line of over 10 MiB. */
const MAX_RESULT_BYTES = 2 * 2 ** 20;

const UNCERTAIN =
    'This write is uncertain: it may have happened. It is not sent again under this requestId. Find out whether it did before you use another id.';
const FINAL = 'This requestId will give this same answer. Another id makes a new call.';

function textsOf(...texts: (string | undefined)[]): CallToolResult['content'] {
    return texts.filter((text) => text !== undefined).map((text) => ({ type: 'text', text }));
}

/** A client's JSON parser would round these, so they are text here. The result's text has them as numbers. */
function withLongNumbersAsText(json: string): Record<string, unknown> {
    const quoted = !/\d{16}/.test(json)
        ? json
        : json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
              /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
          );
    return JSON.parse(quoted) as Record<string, unknown>;
}

/** An API may echo a credential, and what an agent reads leaves the premises. */
export function maskedValue(text: string, secrets: Secrets): Value {
    return mapTexts(parseBody(text), (inner) => secrets.mask(inner));
}

/** `remarks` follow the value. A write that has happened is no error, even when its value is too large to give. */
export function valueResult(value: Value, remarks: readonly string[], isWrite: boolean): CallToolResult {
    const text = value === null ? 'null' : toText(value);
    if (Buffer.byteLength(text) > MAX_RESULT_BYTES) {
        const sentence = `The call succeeded, but its value is over ${MAX_RESULT_BYTES} bytes, which is too large for a tool.`;
        return isWrite ? { content: textsOf(sentence, ...remarks) } : errorResult(sentence);
    }
    return {
        content: textsOf(text, ...remarks),
        structuredContent: isRecord(value) ? withLongNumbersAsText(text) : undefined,
    };
}

export function errorResult(reason: string, advice?: string, facts?: object): CallToolResult {
    return {
        isError: true,
        content: textsOf(advice === undefined ? reason : `${reason}\n${advice}`),
        structuredContent: { outcome: 'fail', reason, ...facts },
    };
}

/** For a call that is to be made again: a repeat, a limit, or a call that is still running. */
export function unfinishedResult(reason: string, seconds: number, isWrite: boolean): CallToolResult {
    const advice = isWrite
        ? `This write is not finished. Call again in ${seconds} s with the same requestId and arguments. Another id could write twice.`
        : `Call again in ${seconds} s.`;
    return errorResult(reason, advice, { outcome: 'unfinished', retryAfterSeconds: seconds });
}

export function isUncertain({ headers }: Ending): boolean {
    return headers[HEADER.uncertain] === 'true';
}

/** `isFinal`: the answer is kept under its `requestId`. */
export function failureResult(ending: Ending, isFinal: boolean): CallToolResult {
    const { reason, outcome, status } = ending;
    const uncertain = isUncertain(ending);
    return errorResult(reason, uncertain ? UNCERTAIN : isFinal ? FINAL : undefined, { outcome, status, uncertain });
}

/** What a success says beside its value. */
export function remarksOn(ending: Ending, targets: readonly string[] = []): string[] {
    const notes = JSON.parse(textHeader(ending.headers, HEADER.notes) ?? '[]') as string[];
    const chosen = ending.route.filter((name) => targets.includes(name)).map((name) => `The route is "${name}".`);
    return [...(isUncertain(ending) ? [UNCERTAIN] : []), ...chosen, ...notes];
}
