import type { MessageHeaders } from '../../runtime/running/headers';
import type { Item } from '../../runtime/running/result';
import { identified, isPlain, ItemIds, WINDOW } from '../items';
import { ITEM_HEADER } from '../progress';
import type { Envelope } from './envelope';

function escaped(text: string): string {
    return JSON.stringify(text).slice(1, -1);
}

const ITEM_START = '{"body":"';
const ITEM_END = '"}}';
const OPENING = Buffer.from(`{"body":"${escaped(`[${ITEM_START}`)}`);
const BEFORE_ID = Buffer.from(escaped(`","headers":{"${ITEM_HEADER}":"`));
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

// One buffer serves all replies. A new one for each made V8 collect its whole heap every 200 pages.
const TARGET = Buffer.alloc(WINDOW + FRAME + WINDOW * LONGEST_ESCAPE);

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

/**
 * A batch's reply, where each item is a string inside a list that is itself a string. Serialising the two layers
 * in turn was a fifth of a page's CPU, so this writes both in one pass.
 */
export class ListEnvelope implements Envelope {
    private constructor(
        private readonly items: readonly Item[],
        public readonly headers: MessageHeaders,
    ) {}

    /** Undefined unless the items get ids, are all text and have no headers of their own. */
    public static of(items: readonly Item[], headers: MessageHeaders): ListEnvelope | undefined {
        return items.length > 0 && headers['process-id'] !== undefined && items.every(isPlain)
            ? new ListEnvelope(items, headers)
            : undefined;
    }

    public get body(): string {
        return JSON.stringify(identified(this.items, this.headers));
    }

    /** The envelope's JSON in UTF-8, with one character for each byte. */
    public toLatin1(): string {
        const closing = Buffer.from(`${CLOSING}${JSON.stringify(this.headers)}}`).toString('latin1');
        let done = '';
        let at = 0;
        let frame = OPENING;
        const flush = (): void => {
            if (at < WINDOW) return;
            done += TARGET.toString('latin1', 0, at);
            at = 0;
        };
        const appendBytes = (bytes: Uint8Array, size: number): void => {
            at = appendEscapedTwice(bytes, size, TARGET, at);
            flush();
        };
        const ids = new ItemIds();
        for (const { body, source } of this.items) {
            at = append(frame, TARGET, at);
            frame = BETWEEN;
            ids.read(body, appendBytes);
            if (source !== undefined) ids.read(source);
            at = ids.write(TARGET, append(BEFORE_ID, TARGET, at));
            flush();
        }
        return done + TARGET.toString('latin1', 0, at) + closing;
    }
}
