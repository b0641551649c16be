import { randomUUID } from 'node:crypto';
import { EffectError, messageOf } from '../base/errors';
import { ExactNumber, exactNumberMarks, numberFrom, Scalar, setField, type Value } from './value';

export const DEFAULT_NESTING = 200;

// Exact numbers cross the native parser and serialiser as marked strings. No input can hold the mark.
const MARK = `${randomUUID()}:`;
const MARKED = new RegExp(`"${MARK}([^"]+)"`, 'g');

const [QUOTE, BACKSLASH, MINUS, ZERO, NINE, BYTE_ORDER_MARK] = [0x22, 0x5c, 0x2d, 0x30, 0x39, 0xfeff];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const ALWAYS_SAFE_DIGITS = 15;

function endOfString(text: string, opening: number): number {
    for (let index = text.indexOf('"', opening + 1); index >= 0; index = text.indexOf('"', index + 1)) {
        let before = index - 1;
        while (text.charCodeAt(before) === BACKSLASH) before--;
        if ((index - before) % 2 === 1) return index;
    }
    return text.length;
}

function continuesNumber(code: number): boolean {
    return code === 0x2e || code === 0x65 || code === 0x45 || code === 0x2b || code === MINUS;
}

/** One pass that bounds the nesting and marks each number that a double would change. */
function markExactNumbers(text: string, nesting: number): string {
    let marked = '';
    let copied = 0;
    let depth = 0;
    for (let index = 0; index < text.length; index++) {
        const code = text.charCodeAt(index);
        if (code === QUOTE) {
            index = endOfString(text, index);
        } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
            if (++depth > nesting) throw new NestingError(nesting);
        } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
            depth--;
        } else if (code === MINUS || (code >= ZERO && code <= NINE)) {
            const start = index;
            let onlyDigits = code !== MINUS;
            for (let next = text.charCodeAt(index + 1); ; next = text.charCodeAt(++index + 1)) {
                if (next >= ZERO && next <= NINE) continue;
                if (!continuesNumber(next)) break;
                onlyDigits = false;
            }
            if (onlyDigits && index - start < ALWAYS_SAFE_DIGITS) continue;
            const digits = text.slice(start, index + 1);
            if (!(numberFrom(digits) instanceof ExactNumber) || standsAsKey(text, index + 1)) continue;
            marked += `${text.slice(copied, start)}"${MARK}${digits}"`;
            copied = index + 1;
        }
    }
    return copied === 0 ? text : marked + text.slice(copied);
}

// Quoting a number that stands before a colon would turn invalid JSON into valid JSON.
function standsAsKey(text: string, from: number): boolean {
    let index = from;
    while (text.charCodeAt(index) <= 0x20) index++;
    return text[index] === ':';
}

function restoreExactNumbers(value: Value): Value {
    if (typeof value === 'string') return value.startsWith(MARK) ? new ExactNumber(value.slice(MARK.length)) : value;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(restoreExactNumbers);
    const record = value as Record<string, Value>;
    for (const field of Object.keys(record)) setField(record, field, restoreExactNumbers(record[field] ?? null));
    return record;
}

export class NestingError extends EffectError {
    public constructor(nesting: number) {
        super('value', `it is nested more than ${nesting} levels deep (MAX_NESTING)`);
    }
}

/** V8 quotes the text near a mistake, which may be personal data; keep the cause and the position. */
function describeMistake(source: string): string {
    try {
        JSON.parse(source);
        return 'it is not JSON';
    } catch (error) {
        return `it is not JSON (${messageOf(error).replace(/^(Unexpected token '.+?'), .*$|^".*" is not valid JSON$/s, '$1') || 'a bare word'})`;
    }
}

/** Parses JSON with every digit kept. The error's message is a clause: "it is not JSON (…)". */
export function parseJson(text: string, nesting = DEFAULT_NESTING): Value {
    const source = text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text;
    const marked = markExactNumbers(source, nesting);
    let value: Value;
    try {
        value = JSON.parse(marked) as Value;
    } catch {
        throw new EffectError('value', describeMistake(source));
    }
    return marked === source ? value : restoreExactNumbers(value);
}

export function stringifyJson(value: unknown, indent?: number): string {
    exactNumberMarks.prefix = MARK;
    exactNumberMarks.used = false;
    try {
        const text = JSON.stringify(value ?? null, undefined, indent);
        return (exactNumberMarks.used as boolean) ? text.replace(MARKED, '$1') : text;
    } finally {
        exactNumberMarks.prefix = '';
    }
}

/** A value as it stands inside text: null and missing are empty, lists and objects are JSON. */
export function toText(value: Value | undefined): string {
    if (typeof value === 'string') return value;
    if (value === undefined || value === null) return '';
    return typeof value !== 'object' || value instanceof Scalar ? value.toString() : stringifyJson(value);
}
