/** What each character adds to its own UTF-8. Go's JSON writes `<`, `>` and `&` as `\u003c` and the like. */
const ADDED = new Uint8Array(2 ** 16).fill(5, 0, 0x20);
for (const [characters, added] of Object.entries({ '<>&': 5, '"\\\n\r\t': 1, '\u2028\u2029': 3 }))
    for (const character of characters) ADDED[character.charCodeAt(0)] = added;

/** No character takes more, so most texts need no measuring. */
export const MAX_QUOTED_BYTES_PER_CHARACTER = 6;

const LONG_TEXT = 2 ** 20;
// A loop over a copy of the characters, two at a time, takes a third as long as one over the text.
const WINDOW = 8192;
const PAIRS = new Int32Array(WINDOW / 2);
const COPY = Buffer.from(PAIRS.buffer);

/** A long body is measured by its node, and again when the answer leaves. */
let last: { readonly text: string; readonly size: number } | undefined;

function addedBy(part: string): number {
    const pairs = COPY.write(part.length % 2 === 0 ? part : `${part} `, 'utf16le') / 4;
    let added = 0;
    for (let at = 0; at < pairs; at++) {
        const pair = PAIRS[at] as number;
        added += (ADDED[pair & 0xffff] as number) + (ADDED[pair >>> 16] as number);
    }
    return added;
}

/** The bytes that `text` takes inside a message on Orchesty's broker, where the bridge writes it as a JSON string. */
export function quotedSize(text: string): number {
    if (last?.text === text) return last.size;
    let size = Buffer.byteLength(text);
    for (let at = 0; at < text.length; at += WINDOW) size += addedBy(text.slice(at, at + WINDOW));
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
