/** A text with one more layer of escapes undone. */
export interface Reading {
    readonly text: string;
    /** Where a position of `text` lies in the original. */
    readonly positionOf: (index: number) => number;
}

/** A URL in a URL in JSON. */
const MOST_LAYERS = 3;

const NEXT_BYTE = String.raw`%[89ab][\da-f]`;
const ESCAPE = new RegExp(
    String.raw`%[cd][\da-f]${NEXT_BYTE}|%e[\da-f](?:${NEXT_BYTE}){2}|%f[0-4](?:${NEXT_BYTE}){3}|%[\da-f]{2}|` +
        String.raw`\\(?:u[\da-f]{4}|x[\da-f]{2}|["'/\\bfnrt])|&(?:#\d{1,7}|#x[\da-f]{1,6}|amp|lt|gt|quot|apos);`,
    'gi',
);

const NAMED: Readonly<Record<string, string>> = {
    '\\b': '\b',
    '\\f': '\f',
    '\\n': '\n',
    '\\r': '\r',
    '\\t': '\t',
    '&amp;': '&',
    '&lt;': '<',
    '&gt;': '>',
    '&quot;': '"',
    '&apos;': "'",
};

function characterOf(escape: string): string {
    if (escape.startsWith('%'))
        return escape.length === 3
            ? String.fromCharCode(parseInt(escape.slice(1), 16))
            : Buffer.from(escape.replaceAll('%', ''), 'hex').toString();
    const named = NAMED[escape.toLowerCase()];
    if (named !== undefined) return named;
    if (escape.startsWith('&')) return String.fromCodePoint(Math.min(Number(`0${escape.slice(2, -1)}`), 0x10ffff));
    return escape.length === 2 ? escape.slice(1) : String.fromCharCode(parseInt(escape.slice(2), 16));
}

/** Undefined when nothing is escaped. */
function unescaped({ text, positionOf }: Reading): Reading | undefined {
    // For each escape: where its character ends in the result, and how much shorter the result is by then.
    const ends: number[] = [];
    const savings: number[] = [];
    let saved = 0;
    const result = text.replace(ESCAPE, (escape: string, offset: number) => {
        const character = characterOf(escape);
        saved += escape.length - character.length;
        ends.push(offset + escape.length - saved);
        savings.push(saved);
        return character;
    });
    if (saved === 0) return undefined;
    const savedBefore = (index: number): number => {
        let [low, high] = [0, ends.length];
        while (low < high) {
            const middle = (low + high) >>> 1;
            if ((ends[middle] ?? 0) <= index) low = middle + 1;
            else high = middle;
        }
        return savings[low - 1] ?? 0;
    };
    return { text: result, positionOf: (index) => positionOf(index + savedBefore(index)) };
}

/**
 * What `text` says once the escapes of URLs, JSON and HTML are undone, layer by layer. Encoders differ in what they
 * escape and how, so no list of a secret's spellings would be complete.
 */
export function readingsOf(text: string): Reading[] {
    const readings: Reading[] = [];
    let last: Reading | undefined = /[%\\&]/.test(text) ? { text, positionOf: (index) => index } : undefined;
    while (last !== undefined && readings.length < MOST_LAYERS) {
        last = unescaped(last);
        if (last !== undefined) readings.push(last);
    }
    return readings;
}
