import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import BatchProcessDto, { type IBatchMessage } from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import { isBatch } from '../dto';
import { plainLists } from '../items';
import { ITEM_HEADER } from '../progress';
import type { MessageHeaders } from '../../runtime/running/headers';
import type { Envelope } from './envelope';

function escaped(text: string): string {
    return JSON.stringify(text).slice(1, -1);
}

const ITEM_START = `{"headers":{"${ITEM_HEADER}":"`;
const ITEM_END = '"}';
const OPENING = Buffer.from(`{"body":"${escaped(`[${ITEM_START}`)}`);
const AFTER_ID = Buffer.from(escaped('"},"body":"'));
const BETWEEN = Buffer.from(escaped(`${ITEM_END},${ITEM_START}`));
/** Room for an item's id and what stands around it. */
const FRAME = 256;
const CLOSING = `${escaped(`${ITEM_END}]`)}","headers":`;

const SPACE = 0x20;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** What each control character becomes inside two strings. */
const CONTROLS = Array.from({ length: SPACE }, (_, code) => Buffer.from(escaped(escaped(String.fromCharCode(code)))));
const LONGEST_ESCAPE = Math.max(...CONTROLS.map(({ length }) => length));

// One pair of buffers serves all replies. New ones for each made V8 collect its whole heap every 200 pages.
const WINDOW = 32 * 1024;
const SOURCE = new Uint8Array(WINDOW);
const TARGET = Buffer.alloc(WINDOW + FRAME + WINDOW * LONGEST_ESCAPE);
const ENCODER = new TextEncoder();

function append(piece: Buffer, target: Buffer, at: number): number {
    target.set(piece, at);
    return at + piece.length;
}

function appendEscapedTwice(source: Uint8Array, size: number, target: Buffer, start: number): number {
    let at = start;
    for (let index = 0; index < size; index++) {
        const byte = source[index] as number;
        if (byte === QUOTE || byte === BACKSLASH) {
            target[at] = target[at + 1] = target[at + 2] = BACKSLASH;
            at += 3;
        }
        if (byte >= SPACE) target[at++] = byte;
        else at = append(CONTROLS[byte] as Buffer, target, at);
    }
    return at;
}

/** An id needs no escaping. */
function appendId(id: string, target: Buffer, at: number): number {
    for (let index = 0; index < id.length; index++) target[at + index] = id.charCodeAt(index);
    return append(AFTER_ID, target, at + id.length);
}

/**
 * A batch's reply, where each item is a string inside a list that is itself a string. Serialising the two layers
 * in turn was a fifth of a page's CPU, so this writes both in one pass.
 */
export class ListEnvelope implements Envelope {
    private constructor(
        private readonly items: readonly IBatchMessage[],
        public readonly headers: MessageHeaders,
    ) {}

    /** Undefined unless the DTO is the SDK's batch, with items that are all text and have no header but their id. */
    public static of(dto: AProcessDto, headers: MessageHeaders): ListEnvelope | undefined {
        if (!isBatch(dto) || dto.getBridgeData !== BatchProcessDto.prototype.getBridgeData) return undefined;
        const items = dto.getMessages();
        return items.length > 0 && plainLists.has(items) ? new ListEnvelope(items, headers) : undefined;
    }

    public get body(): string {
        return JSON.stringify(this.items);
    }

    /** The envelope's JSON in UTF-8, with one character for each byte. */
    public toLatin1(): string {
        const closing = Buffer.from(`${CLOSING}${JSON.stringify(this.headers)}}`).toString('latin1');
        let done = '';
        let at = 0;
        let frame = OPENING;
        for (const { body, headers } of this.items) {
            at = appendId(headers?.[ITEM_HEADER] as string, TARGET, append(frame, TARGET, at));
            frame = BETWEEN;
            let rest = body;
            do {
                const { read, written } = ENCODER.encodeInto(rest, SOURCE);
                rest = rest.slice(read);
                at = appendEscapedTwice(SOURCE, written, TARGET, at);
                if (at < WINDOW) continue;
                done += TARGET.toString('latin1', 0, at);
                at = 0;
            } while (rest !== '');
        }
        return done + TARGET.toString('latin1', 0, at) + closing;
    }
}
