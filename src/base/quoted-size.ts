import { BYTES, fillWindow, WORDS } from './utf8-window';

/** What each byte adds to its own. Go's JSON writes `<`, `>` and `&` as `\u003c` and the like. */
const ADDED = Uint8Array.from({ length: 256 }, (_, code) => {
    const character = String.fromCharCode(code);
    if ('"\\\n\r\t'.includes(character)) return 1;
    return code < 0x20 || '<>&'.includes(character) ? 5 : 0;
});

/** No character takes more, so most texts need no measuring. */
export const MAX_QUOTED_BYTES_PER_CHARACTER = 6;

const LONG_TEXT = 2 ** 20;

/** A long body is measured by its node, and again when the answer leaves. */
let last: { readonly text: string; readonly size: number } | undefined;

function addedInWindow(size: number): number {
    let added = 0;
    for (let at = 0; at < size >> 2; at++) {
        const word = WORDS[at] as number;
        added += (ADDED[word & 255] as number) + (ADDED[(word >> 8) & 255] as number);
        added += (ADDED[(word >> 16) & 255] as number) + (ADDED[word >>> 24] as number);
    }
    for (let at = size & ~3; at < size; at++) added += ADDED[BYTES[at] as number] as number;
    return added;
}

/** The bytes that `text` takes inside a message on Orchesty's broker, where the bridge writes it as a JSON string. */
export function quotedSize(text: string): number {
    if (last?.text === text) return last.size;
    let size = 0;
    for (let rest = text; rest !== '';) {
        const { read, written } = fillWindow(rest);
        rest = rest.slice(read);
        size += written + addedInWindow(written);
    }
    for (const separator of '\u2028\u2029')
        for (let at = text.indexOf(separator); at >= 0; at = text.indexOf(separator, at + 1)) size += 3;
    if (text.length > LONG_TEXT) {
        last = { text, size };
        setImmediate(() => (last = undefined));
    }
    return size;
}

export function fitsQuoted(text: string, bytes: number): boolean {
    if (text.length * MAX_QUOTED_BYTES_PER_CHARACTER <= bytes) return true;
    return text.length <= bytes && quotedSize(text) <= bytes;
}

/** The bytes of a message's headers there. `measure` takes each text. */
export function quotedHeadersSize(headers: Readonly<Record<string, unknown>>, measure = quotedSize): number {
    let size = 0;
    for (const name in headers) {
        const value = headers[name];
        if (value === undefined) continue;
        size += measure(name) + measure(typeof value === 'string' ? value : JSON.stringify([value])) + 6;
    }
    return size;
}
