export interface MimePart {
    /** Names are lower case. */
    readonly headers: Readonly<Record<string, string>>;
    /** With its transfer encoding undone. */
    readonly body: Buffer;
}

const PARAMETER = /;\s*([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s;]*))/g;

/** A parameter of a `Content-Type`, such as `boundary`. */
export function typeParameter(contentType: string, name: string): string | undefined {
    const found = [...contentType.matchAll(PARAMETER)].find(([, key]) => key?.toLowerCase() === name);
    return found?.[2]?.replace(/\\(.)/g, '$1') ?? found?.[3];
}

function decodeTransfer(content: string, encoding = ''): Buffer {
    if (/^base64$/i.test(encoding)) return Buffer.from(content, 'base64');
    if (!/^quoted-printable$/i.test(encoding)) return Buffer.from(content, 'latin1');
    const text = content.replace(/=(?:\r?\n|([\da-f]{2}))/gi, (_, hex?: string) =>
        hex === undefined ? '' : String.fromCharCode(parseInt(hex, 16)),
    );
    return Buffer.from(text, 'latin1');
}

/** `text` starts with the line break that ends its boundary. */
function partOf(text: string): MimePart {
    const blank = /\n\r?\n/.exec(text);
    const head = text.slice(0, blank?.index).replace(/\r?\n[ \t]/g, ' ');
    const headers = Object.fromEntries(
        [...head.matchAll(/^([\w-]+):(.*)/gm)].map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]),
    );
    const content = blank === null ? '' : text.slice(blank.index + blank[0].length);
    return { headers, body: decodeTransfer(content, headers['content-transfer-encoding']) };
}

/** The parts of a multipart body (RFC 2046), and whether its closing boundary came. */
export function splitMultipart(body: Buffer, boundary: string): { parts: MimePart[]; isWhole: boolean } {
    const text = `\n${body.toString('latin1')}`;
    const escaped = boundary.replace(/\W/g, '\\$&');
    const marks = [...text.matchAll(new RegExp(String.raw`\n--${escaped}(?:(--)|[ \t]*(?=\r?\n))`, 'g'))];
    // Where lines end in a bare line feed, a carriage return before a boundary is the last byte of the part.
    const usesReturns = marks[0] !== undefined && text[marks[0].index + marks[0][0].length] === '\r';
    const parts: MimePart[] = [];
    for (const [index, mark] of marks.entries()) {
        if (mark[1] !== undefined) return { parts, isWhole: true };
        const end = marks[index + 1]?.index ?? text.length;
        parts.push(
            partOf(text.slice(mark.index + mark[0].length, usesReturns && text[end - 1] === '\r' ? end - 1 : end)),
        );
    }
    return { parts, isWhole: false };
}
