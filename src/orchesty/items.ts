import { type MessageHeaders, presentHeaders } from '../runtime/running/headers';
import type { Item } from '../runtime/running/result';
import { ITEM_HEADER, PROGRESS_HEADER } from './progress';
import type { AProcessDto, BatchProcessDto, IBatchMessage } from './sdk';

/** The most bytes of a text that `ItemIds` has encoded at a time. */
export const WINDOW = 32 * 1024;
const MAX_ID_LENGTH = 20;

const BYTES = new Uint8Array(WINDOW + 4);
const WORDS = new Int32Array(BYTES.buffer);
const ROOM = BYTES.subarray(0, WINDOW);
const ENCODER = new TextEncoder();
const DIGITS = Buffer.from('0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_');
const THIRTY_BITS = 2 ** 30 - 1;

/**
 * The ids of one page's items: 60 bits of their content, since a page may shift between two deliveries, and a count
 * for those that are equal. Two multiplicative hashes cost a third of a call to `crypto.hash`, and a collision within
 * one page does no harm, as it is counted too. Items in flight hold these ids, so they must never change.
 */
export class ItemIds {
    private low = 0;
    private high = 0;
    /** For each `low`, the `high` of every item that had it. */
    private readonly seen = new Map<number, number | Map<number, number>>();

    /** Takes the next item's content. `onBytes` gets it in UTF-8, a part at a time. */
    public read(text: string, onBytes?: (bytes: Uint8Array, size: number) => void): void {
        let low = text.length;
        let high = ~low;
        for (let rest = text; rest !== '';) {
            const { read, written } = ENCODER.encodeInto(rest, ROOM);
            rest = rest.slice(read);
            BYTES[written] = BYTES[written + 1] = BYTES[written + 2] = 0;
            for (let at = 0; at * 4 < written; at++) {
                const word = WORDS[at] as number;
                low = Math.imul(low ^ word, 0x9e3779b1);
                low ^= low >>> 15;
                high = Math.imul(high ^ word, 0x85ebca77);
                high ^= high >>> 13;
            }
            onBytes?.(BYTES, written);
        }
        this.low = low & THIRTY_BITS;
        this.high = high & THIRTY_BITS;
    }

    /** Writes that item's id in ASCII, and gives where it ends. */
    public write(target: Buffer, start: number): number {
        const { low, high } = this;
        for (let digit = 0; digit < 5; digit++) {
            target[start + digit] = DIGITS[(low >> (6 * digit)) & 63] as number;
            target[start + 5 + digit] = DIGITS[(high >> (6 * digit)) & 63] as number;
        }
        const count = this.count();
        return start + 10 + (count === 0 ? 0 : target.write(`.${count}`, start + 10, 'latin1'));
    }

    private count(): number {
        const { low, high, seen } = this;
        const known = seen.get(low);
        if (known === undefined) return (seen.set(low, high), 0);
        const counts = typeof known === 'number' ? new Map([[known, 1]]) : known;
        const count = counts.get(high) ?? 0;
        seen.set(low, counts.set(high, count + 1));
        return count;
    }
}

/** Whether an item is text with no headers of its own. Code in JavaScript may give a batch anything. */
export function isPlain({ body, headers }: Item): boolean {
    return typeof body === 'string' && (!headers || Object.keys(headers).length === 0);
}

function sourceOf(item: Item, page: Readonly<MessageHeaders>): string {
    if (isPlain(item)) return item.source ?? item.body;
    // It may have copied its page's headers, whose ids and span change.
    const own = Object.entries(item.headers ?? {}).filter(
        ([name, value]) => value !== page[name] && name !== PROGRESS_HEADER && name !== 'traceparent',
    );
    return JSON.stringify([item.source ?? item.body, own]);
}

/** The items as the bridge takes them. A message from no topology, as in the SDK's `NodeTester`, has no identity to hand down. */
export function identified(items: readonly Item[], page: Readonly<MessageHeaders>): IBatchMessage[] {
    if (page['process-id'] === undefined)
        return items.map(({ body, headers = {} }) => ({ headers, body }) as IBatchMessage);
    const [ids, id] = [new ItemIds(), Buffer.alloc(MAX_ID_LENGTH)];
    return items.map((item) => {
        ids.read(sourceOf(item, page));
        const headers = presentHeaders({
            ...item.headers,
            [PROGRESS_HEADER]: undefined,
            [ITEM_HEADER]: id.toString('latin1', 0, ids.write(id, 0)),
        });
        return { headers, body: item.body } as IBatchMessage;
    });
}

/** Our server's own DTOs. It gives their items ids as it writes them, which saves encoding each a second time. */
export const identifiedByServer = new WeakSet<AProcessDto>();

export function setItems(dto: BatchProcessDto, items: readonly Item[]): void {
    dto.setMessages(identifiedByServer.has(dto) ? (items as IBatchMessage[]) : identified(items, dto.getHeaders()));
}
