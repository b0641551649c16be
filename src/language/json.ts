import { randomBytes } from 'node:crypto';
import { Pieces } from './pieces';
import { jsonMarks, JsonString, JsonText, Scalar, type Value } from './value';

export { DEFAULT_NESTING, parseJson } from './json-parse';
export { NestingError } from './json-scan';

// Exact numbers and texts that are JSON already cross the native serialiser as marked strings. The mark never leaves,
// so no input can hold it.
const MARK = randomBytes(9).toString('base64url');
const BETWEEN = randomBytes(6).toString('base64url');

const BACKSLASH = 0x5c;

/** The position of a string's closing quote, or the text's length when it has none. */
export function endOfString(text: string, opening: number): number {
    for (let index = text.indexOf('"', opening + 1); index >= 0; index = text.indexOf('"', index + 1)) {
        let before = index - 1;
        while (text.charCodeAt(before) === BACKSLASH) before--;
        if ((index - before) % 2 === 1) return index;
    }
    return text.length;
}

function withoutMarks(text: string, texts: readonly string[]): string {
    const opening = `"${MARK}`;
    const rewritten = new Pieces();
    let copied = 0;
    for (let start = text.indexOf(opening); start >= 0; start = text.indexOf(opening, copied)) {
        const end = text.indexOf('"', start + opening.length);
        const marked = text.slice(start + opening.length, end);
        rewritten.add(text.slice(copied, start), marked[0] === '#' ? (texts[Number(marked.slice(1))] ?? '') : marked);
        copied = end + 1;
    }
    return rewritten.endWith(text.slice(copied));
}

export function stringifyJson(value: unknown, indent?: number): string {
    if (value instanceof JsonText) return value.json;
    jsonMarks.prefix = MARK;
    jsonMarks.used = false;
    jsonMarks.isCompact = indent === undefined;
    try {
        const text = JSON.stringify(value ?? null, undefined, indent);
        return (jsonMarks.used as boolean) ? withoutMarks(text, jsonMarks.texts) : text;
    } finally {
        jsonMarks.prefix = '';
        jsonMarks.isCompact = false;
        if (jsonMarks.texts.length > 0) jsonMarks.texts = [];
    }
}

/** The JSON of each item. One call to the serialiser costs less than one for each. */
export function stringifyEach(items: readonly Value[]): string[] {
    if (items[0] instanceof JsonText) return items.map((item) => stringifyJson(item));
    const spaced: Value[] = [0, BETWEEN];
    for (const item of items) spaced.push(item, BETWEEN);
    spaced.push(0);
    return stringifyJson(spaced).split(`,"${BETWEEN}",`).slice(1, -1);
}

/** A value as it stands inside text: null and missing are empty, lists and objects are JSON. */
export function toText(value: Value | undefined): string {
    if (typeof value === 'string') return value;
    if (value === undefined || value === null) return '';
    return typeof value !== 'object' || value instanceof Scalar ? value.toString() : stringifyJson(value);
}

/** A value as text for a destination that does its own escaping, so `encode-as-json-string` adds none. */
export function plainText(value: Value | undefined): string {
    return value instanceof JsonString ? value.plain : toText(value);
}
