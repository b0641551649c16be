import { constants } from 'node:buffer';
import { promisify } from 'node:util';
import * as zlib from 'node:zlib';
import { messageOf, systemCodeOf } from '../base/errors';
import { type HttpRequest, type HttpResponse, TransportError } from './types';

interface Codec {
    readonly now: (packed: Buffer, options: zlib.ZlibOptions) => Buffer;
    readonly inBackground: (packed: Buffer, options: zlib.ZlibOptions) => Promise<Buffer>;
}

const GZIP: Codec = { now: zlib.gunzipSync, inBackground: promisify(zlib.gunzip) };
const ZLIB: Codec = { now: zlib.inflateSync, inBackground: promisify(zlib.inflate) };
const RAW_DEFLATE: Codec = { now: zlib.inflateRawSync, inBackground: promisify(zlib.inflateRaw) };
const BROTLI: Codec = { now: zlib.brotliDecompressSync, inBackground: promisify(zlib.brotliDecompress) };

/** Servers also write "identity", "none" or a charset in `Content-Encoding`; those pack nothing. */
const CODINGS = /\b(?:gzip|deflate|br|zstd|compress)\b/g;
const MOST_LAYERS = 3;
/** Below this, the trip to the thread pool costs more than the work. */
const SMALL_BYTES = 32 * 1024;

export function replyTooLarge(origin: string, maxBytes: number): TransportError {
    const message = `The reply from ${origin} is larger than ${maxBytes} bytes. MAX_REPLY_BYTES raises the limit.`;
    return new TransportError('unreadable', false, message);
}

function codecFor(coding: string, packed: Buffer): Codec {
    if (coding === 'gzip') return GZIP;
    if (coding === 'br') return BROTLI;
    if (coding !== 'deflate') throw new Error('only gzip, deflate and br are supported');
    // RFC 9110 asks for a zlib wrapper, which some servers leave out.
    const header = packed.length < 2 ? 0 : packed.readUInt16BE();
    return (header & 0x0f00) === 0x0800 && header % 31 === 0 ? ZLIB : RAW_DEFLATE;
}

async function unpackLayer(packed: Buffer, coding: string, origin: string, maxBytes: number): Promise<Buffer> {
    try {
        const codec = codecFor(coding, packed);
        const options = { maxOutputLength: Math.min(maxBytes, constants.MAX_LENGTH) };
        return packed.length < SMALL_BYTES ? codec.now(packed, options) : await codec.inBackground(packed, options);
    } catch (cause) {
        if (systemCodeOf(cause) === 'ERR_BUFFER_TOO_LARGE') throw replyTooLarge(origin, maxBytes);
        const message = `The reply from ${origin} cannot be unpacked as ${coding}: ${messageOf(cause)}.`;
        throw new TransportError('unreadable', false, message, { cause });
    }
}

export function mayBePacked(request: HttpRequest, { headers, body }: HttpResponse): boolean {
    return (headers['content-encoding'] !== undefined || request.decompress !== undefined) && body.length > 0;
}

/** Undoes `Content-Encoding`, then the packing that the request expects. */
export async function unpack(request: HttpRequest, response: HttpResponse, maxBytes: number): Promise<HttpResponse> {
    const { origin, decompress } = request;
    const { 'content-encoding': declared = '', ...headers } = response.headers;
    const codings = String(declared).toLowerCase().match(CODINGS) ?? [];
    if (codings.length > MOST_LAYERS) {
        throw new TransportError('unreadable', false, `The reply from ${origin} is packed ${codings.length} times.`);
    }
    let { body } = response;
    for (const coding of codings.toReversed()) body = await unpackLayer(body, coding, origin, maxBytes);
    if (decompress !== undefined) {
        // An error page is not the packed file, and a server may have declared the file's own packing.
        const isTheFile = response.status < 300 && !(codings as string[]).includes(decompress);
        const isGzip = decompress === 'gzip' && body[0] === 0x1f && body[1] === 0x8b;
        if (isTheFile || isGzip) body = await unpackLayer(body, decompress, origin, maxBytes);
    }
    return { ...response, headers: { ...headers, 'content-length': String(body.length) }, body };
}
