import { isAscii, isUtf8 } from 'node:buffer';
import { TextDecoder } from 'node:util';
import { markedEncoding, XML_ENCODING } from '../http/decode';
import { FormatError } from './format';

const MARK_BYTES = { 'utf-8': 3, 'utf-16le': 2, 'utf-16be': 2 };
const NOTHING = Buffer.alloc(0);

/** Where the last character that is all there ends. */
function endOfWholeUtf8(bytes: Buffer): number {
    for (let back = 1; back <= 3; back++) {
        const byte = bytes[bytes.length - back] ?? 0;
        if (byte < 0x80) break;
        if (byte >= 0xc0) return bytes.length - (back < Math.clz32(~(byte << 24)) ? back : 0);
    }
    return bytes.length;
}

function decoderOf(label: string): TextDecoder {
    try {
        return new TextDecoder(label, { fatal: true, ignoreBOM: true });
    } catch {
        throw new FormatError(`its encoding "${label}" is not known. Set "encoding"`);
    }
}

/** Turns a file's bytes into text, a part at a time. */
export class Decoder {
    /** The length of the byte-order mark, which is not to be decoded. */
    public readonly skipped: number;
    /** The last call met bytes that are no text, and gave only what came before them. */
    public hasFailed = false;
    /** Undefined for UTF-8: a TextDecoder does not say where it failed, and a message must name the row. */
    private other: TextDecoder | undefined;
    /** What XML declares. Many writers then send UTF-8 all the same, which text in no other encoding passes for. */
    private declared: string | undefined;
    private partial: Buffer = NOTHING;

    public constructor(head: Buffer, given?: string) {
        const marked = markedEncoding(head);
        const label = marked ?? given;
        this.skipped = marked === undefined ? 0 : MARK_BYTES[marked];
        const decoder = label === undefined ? undefined : decoderOf(label);
        if (decoder?.encoding !== 'utf-8') this.other = decoder;
        if (label === undefined) this.declared = XML_ENCODING.exec(head.toString('latin1', 0, 256).trimStart())?.[2];
    }

    /** What counts the bytes that a text came from, where the text alone tells. */
    public get measure(): ((text: string) => number) | undefined {
        const encoding = this.other?.encoding;
        if (encoding === undefined)
            return this.declared === undefined ? (text): number => Buffer.byteLength(text) : undefined;
        if (encoding.startsWith('utf-16')) return (text) => text.length * 2;
        return /^(?:windows-\d|iso-8859|koi8|ibm866|macintosh)/.test(encoding)
            ? (text): number => text.length
            : undefined;
    }

    public get failure(): string {
        const encoding = this.other?.encoding ?? 'UTF-8';
        return `is not ${encoding} text. Save the file in UTF-8, or set "encoding", such as "windows-1252" or "utf-16le"`;
    }

    public decode(chunk: Buffer = NOTHING, isLast = false): string {
        if (this.other !== undefined) return this.decodeOther(this.other, chunk, isLast);
        const bytes = this.partial.length === 0 ? chunk : Buffer.concat([this.partial, chunk]);
        const whole = isLast ? bytes : bytes.subarray(0, endOfWholeUtf8(bytes));
        this.partial = bytes.subarray(whole.length);
        const { declared } = this;
        // The first bytes that are not ASCII show which encoding it is.
        if (declared !== undefined && !isAscii(whole)) this.declared = undefined;
        if (isUtf8(whole)) return whole.toString();
        if (declared !== undefined && !/^utf/i.test(declared))
            return this.decodeOther((this.other = decoderOf(declared)), bytes, isLast);
        this.hasFailed = true;
        return whole.toString().split('\uFFFD', 1)[0] ?? '';
    }

    private decodeOther(decoder: TextDecoder, bytes: Buffer, isLast: boolean): string {
        try {
            // Without `stream`, Node 20 reads windows-1252 as ISO-8859-1.
            return decoder.decode(bytes, { stream: true }) + (isLast ? decoder.decode() : '');
        } catch {
            this.hasFailed = true;
            return '';
        }
    }
}
