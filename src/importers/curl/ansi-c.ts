const ESCAPES = /((?:\\x[\da-fA-F]{1,2}|\\[0-7]{1,3})+)|\\(u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8})|\\c(.)|\\(.)/gs;

const LETTERS: Readonly<Record<string, string>> = {
    a: '\x07',
    b: '\b',
    e: '\x1b',
    E: '\x1b',
    f: '\f',
    n: '\n',
    r: '\r',
    t: '\t',
    v: '\v',
    '\\': '\\',
    "'": "'",
    '"': '"',
    '?': '?',
};

function bytesIn(escapes: string): Uint8Array {
    const codes = escapes.split('\\').slice(1);
    return Uint8Array.from(codes, (code) => (code.startsWith('x') ? parseInt(code.slice(1), 16) : parseInt(code, 8)));
}

/** The text inside bash's `$'…'`. Throws when its escapes spell something that is not text. */
export function decodeAnsiC(source: string): string {
    const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
    const text = source.replace(ESCAPES, (whole, bytes?: string, point?: string, control?: string, letter?: string) => {
        if (bytes !== undefined) return decoder.decode(bytesIn(bytes));
        if (point !== undefined) return String.fromCodePoint(parseInt(point.slice(1), 16));
        if (control !== undefined) return String.fromCharCode(control.charCodeAt(0) & 0x1f);
        return LETTERS[letter ?? ''] ?? whole;
    });
    if (/\p{Surrogate}/u.test(text)) throw new RangeError('Half a character.');
    return text;
}
