import type { IBatchMessage } from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import { type MessageHeaders, removeHeaders } from '../runtime/running/headers';
import type { Item } from '../runtime/running/result';
import { ITEM_HEADER, PROGRESS_HEADER } from './progress';

const DIGITS = Array.from('0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_', (digit) =>
    digit.charCodeAt(0),
);

function digit(bits: number): number {
    return DIGITS[bits & 63] as number;
}

const BYTES = new Uint8Array(16 * 1024);
const WORDS = new Int32Array(BYTES.buffer);
const WINDOW = BYTES.subarray(0, -4);
const ENCODER = new TextEncoder();

/**
 * 60 bits of two multiplicative hashes, which cost a third of a call to `crypto.hash`. A collision within one delivery
 * of a page does no harm, since equal fingerprints are numbered. Items in flight hold it, so it must never change.
 */
function fingerprint(text: string): string {
    let low = text.length;
    let high = ~low;
    for (let rest = text; rest !== '';) {
        const { read, written } = ENCODER.encodeInto(rest, WINDOW);
        rest = rest.slice(read);
        BYTES[written] = BYTES[written + 1] = BYTES[written + 2] = 0;
        for (let at = 0; at * 4 < written; at++) {
            const word = WORDS[at] as number;
            low = Math.imul(low ^ word, 0x9e3779b1);
            low ^= low >>> 15;
            high = Math.imul(high ^ word, 0x85ebca77);
            high ^= high >>> 13;
        }
    }
    // prettier-ignore
    return String.fromCharCode(
        digit(low), digit(low >> 6), digit(low >> 12), digit(low >> 18), digit(low >> 24),
        digit(high), digit(high >> 6), digit(high >> 12), digit(high >> 18), digit(high >> 24),
    );
}

function hasHeaders({ headers }: Item): boolean {
    return Boolean(headers) && Object.keys(headers as object).length > 0;
}

/** What an item is known by: its content, and not its position, since a page may shift between two deliveries. */
function sourceOf(item: Item, page: Readonly<MessageHeaders>): string {
    // Code in JavaScript may give a batch any body.
    const text = item.source ?? (typeof item.body === 'string' ? item.body : JSON.stringify([item.body]));
    if (!hasHeaders(item)) return text;
    // It may have copied its page's headers, whose ids change.
    const own = Object.entries(item.headers ?? {}).filter(
        ([name, value]) => value !== page[name] && name !== PROGRESS_HEADER,
    );
    return text + JSON.stringify(own);
}

/** Lists whose items are all text, and have no header but their id. */
export const plainLists = new WeakSet<readonly IBatchMessage[]>();

/** The items as the bridge takes them. Equal ones are numbered, and so stay different messages. */
export function identified(items: readonly Item[], page: Readonly<MessageHeaders>): IBatchMessage[] {
    // A message from no topology, as in the SDK's `NodeTester`, has no identity to hand down.
    if (page['process-id'] === undefined)
        return items.map(({ body, headers = {} }) => ({ headers, body }) as IBatchMessage);
    const counts = new Map<string, number>();
    const messages = items.map((item) => {
        const print = fingerprint(sourceOf(item, page));
        const count = counts.get(print);
        counts.set(print, (count ?? 0) + 1);
        const id = count === undefined ? print : `${print}.${count}`;
        if (!hasHeaders(item)) return { headers: { [ITEM_HEADER]: id }, body: item.body };
        const headers = { ...item.headers, [ITEM_HEADER]: id };
        removeHeaders(headers, [PROGRESS_HEADER]);
        return { headers, body: item.body };
    });
    if (items.every((item) => typeof item.body === 'string' && !hasHeaders(item))) plainLists.add(messages);
    return messages;
}
