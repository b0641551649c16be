import { isUtf8 } from 'node:buffer';
import type { HttpResponse } from './types';

type ContentType = string | readonly string[] | undefined;

const CHARSET = /;\s*charset\s*=\s*["']?([^\s;,"']+)/i;
/** An XML declaration up to its encoding, and that encoding. */
export const XML_ENCODING = /^(<\?xml\s[^>]*encoding\s*=\s*["'])([\w.:-]+)/;
const LONGEST_DECLARATION = 200;

/** The type without its parameters, in lower case; empty when there is none. */
export function mediaTypeOf(contentType: ContentType): string {
    const text = String(contentType ?? '');
    const end = text.search(/[;,]/);
    return (end < 0 ? text : text.slice(0, end)).trim().toLowerCase();
}

export function isJsonType(contentType: ContentType): boolean {
    return /[/+]json$/.test(mediaTypeOf(contentType));
}

export function isXmlType(contentType: ContentType): boolean {
    return /[/+]xml$/.test(mediaTypeOf(contentType));
}

/** Many writers declare another encoding and then send UTF-8, which text in no other one passes for. */
function charsetOfXml(body: Buffer): string | undefined {
    if (body[0] !== 0x3c || isUtf8(body)) return undefined;
    return XML_ENCODING.exec(body.toString('latin1', 0, LONGEST_DECLARATION))?.[2];
}

/** The encoding that a byte-order mark declares. */
export function markedEncoding(bytes: Buffer): 'utf-8' | 'utf-16le' | 'utf-16be' | undefined {
    if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8';
    if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
    return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : undefined;
}

/** The body in the given or the declared charset, or UTF-8. A byte-order mark outranks all (the Encoding Standard). */
export function decodeText({ headers, body }: Pick<HttpResponse, 'headers' | 'body'>, given?: string): string {
    const marked = markedEncoding(body);
    if (marked !== undefined) return marked === 'utf-8' ? body.toString('utf8', 3) : decodeAs(marked, body);
    const charset = given ?? CHARSET.exec(String(headers['content-type']))?.[1] ?? charsetOfXml(body);
    return charset === undefined || charset === 'utf-8' || charset === 'UTF-8'
        ? body.toString()
        : decodeAs(charset, body);
}

function decodeAs(charset: string, body: Buffer): string {
    try {
        const decoder = new TextDecoder(charset);
        // Without `stream`, Node 20 reads windows-1252 as ISO-8859-1 and loses the euro sign and curly quotes.
        return decoder.decode(body, { stream: true }) + decoder.decode();
    } catch {
        // A label such as "binary" declares nothing.
        return body.toString();
    }
}

export function isCharset(label: string): boolean {
    try {
        new TextDecoder(label);
        return true;
    } catch {
        return false;
    }
}
