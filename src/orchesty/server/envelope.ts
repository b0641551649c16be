import type { IncomingMessage } from 'node:http';
import { joinChunks } from '../../http/inbound';
import { isRecord } from '../../language/value';
import type { MessageHeaders } from '../../runtime/running/headers';

/** What the bridge posts and expects back. */
export interface Envelope {
    readonly headers: MessageHeaders;
    readonly body: string;
}

export interface Received extends Envelope {
    /** Why no node may see it. */
    readonly fault?: string;
}

/** Room for the message's headers, and how much of each end of an oversized envelope is searched for them. */
const HEADER_BYTES = 1024 * 1024;
/** Go writes `<` as `\u003c`, so an envelope may be six times the size of its body. */
const LONGEST_ESCAPE = 6;
const BACKSLASH = 0x5c;
const LETTER_U = 0x75;
const SHAPE = 'The request must be JSON of the form {"headers": {…}, "body": "…"}';

/**
 * Calls back once the whole request has come. An oversized one is read to its end, keeping only both ends,
 * because a reply without the message's headers leaves the run unfinished for ever.
 */
export function readEnvelope(request: IncomingMessage, maxBytes: number, done: (received: Received) => void): void {
    const chunks: Buffer[] = [];
    const room = maxBytes + HEADER_BYTES;
    let size = 0;
    let measuredChunks = 0;
    let unescapedSize = 0;
    let head: Buffer | undefined;
    request.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (head === undefined) {
            if (size <= room) return;
            for (const unmeasured of chunks.slice(measuredChunks)) unescapedSize += leastUnescapedSize(unmeasured);
            measuredChunks = chunks.length;
            if (unescapedSize <= room && size <= room * LONGEST_ESCAPE) return;
            head = Buffer.concat(chunks, HEADER_BYTES);
        }
        while (size - (chunks[0]?.length ?? 0) >= HEADER_BYTES) size -= chunks.shift()?.length ?? 0;
    });
    request.on('end', () => {
        const text = joinChunks(chunks).toString();
        if (head === undefined) done(parseEnvelope(text, maxBytes));
        else
            done({
                headers: findHeaders(head.toString()) ?? findHeaders(text) ?? {},
                body: '',
                fault: tooLarge(maxBytes),
            });
    });
}

function leastUnescapedSize(chunk: Buffer): number {
    let size = chunk.length;
    for (let at = chunk.indexOf(BACKSLASH); at >= 0; at = chunk.indexOf(BACKSLASH, at + 1)) {
        size -= (chunk[at + 1] ?? LETTER_U) === LETTER_U ? LONGEST_ESCAPE - 1 : 1;
    }
    return size;
}

function tooLarge(maxBytes: number): string {
    return `The message is larger than ${maxBytes} bytes. MAX_MESSAGE_BYTES raises the limit.`;
}

function parseRecord(text: string): Record<string, unknown> | undefined {
    try {
        const value: unknown = JSON.parse(text);
        return isRecord(value) ? value : undefined;
    } catch {
        return undefined;
    }
}

function parseEnvelope(text: string, maxBytes: number): Received {
    const envelope = parseRecord(text || '{}');
    if (envelope === undefined) return { headers: findHeaders(text) ?? {}, body: '', fault: `${SHAPE}.` };
    // PHP writes an empty map as a list.
    const headers = Array.isArray(envelope.headers) && envelope.headers.length === 0 ? {} : (envelope.headers ?? {});
    const body = envelope.body ?? '';
    if (!isRecord(headers)) return { headers: {}, body: '', fault: `${SHAPE}, but "headers" is not an object.` };
    // A copy of the headers would take this one for its prototype.
    if (Object.hasOwn(headers, '__proto__')) Reflect.deleteProperty(headers, '__proto__');
    if (typeof body !== 'string') return { headers, body: '', fault: `${SHAPE}, but "body" is not a string.` };
    const isTooLarge = body.length * 3 > maxBytes && Buffer.byteLength(body) > maxBytes;
    return { headers, body, fault: isTooLarge ? tooLarge(maxBytes) : undefined };
}

/** The headers in a piece of an envelope. Inside the body every quote is escaped, so the key cannot match there. */
function findHeaders(piece: string): MessageHeaders | undefined {
    const key = /[{,]\s*"headers"\s*:\s*(?=\{)/.exec(piece);
    if (key === null) return undefined;
    const start = key.index + key[0].length;
    let depth = 0;
    let isInString = false;
    for (let at = start; at < piece.length; at++) {
        const character = piece[at];
        if (character === '\\') at++;
        else if (character === '"') isInString = !isInString;
        else if (!isInString && character === '{') depth++;
        else if (!isInString && character === '}' && --depth === 0) return parseRecord(piece.slice(start, at + 1));
    }
    return undefined;
}
