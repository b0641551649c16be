import type { IBatchMessage } from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import type { Item } from '../runtime/running/result';

/** Tells an item from the others of its page, on every delivery of that page. */
export const ITEM_HEADER = 'effect-item';

const DIGITS = Array.from('0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_', (digit) =>
    digit.charCodeAt(0),
);

function digit(bits: number): number {
    return DIGITS[bits & 63] as number;
}

/**
 * 60 bits of two multiplicative hashes, which cost a quarter of a call to `crypto.hash`. A collision within one
 * delivery of a page does no harm, since equal fingerprints are numbered. Items in flight hold it, so it must never change.
 */
function fingerprint(text: string): string {
    const { length } = text;
    let [low, high] = [length, ~length];
    for (let at = 0; at < length; at += 2) {
        const pair = text.charCodeAt(at) | (at + 1 < length ? text.charCodeAt(at + 1) << 16 : 0);
        low = Math.imul(low ^ pair, 0x9e3779b1);
        low ^= low >>> 15;
        high = Math.imul(high ^ pair, 0x85ebca77);
        high ^= high >>> 13;
    }
    // prettier-ignore
    return String.fromCharCode(
        digit(low), digit(low >> 6), digit(low >> 12), digit(low >> 18), digit(low >> 24),
        digit(high), digit(high >> 6), digit(high >> 12), digit(high >> 18), digit(high >> 24),
    );
}

/** What an item is known by: its content, and not its position, since a page may shift between two deliveries. */
export function sourceOf({ body, headers, source }: Item): string {
    if (source !== undefined) return source;
    // Code in JavaScript may give a batch any body.
    const text = typeof body === 'string' ? body : JSON.stringify([body]);
    return headers === undefined || Object.keys(headers).length === 0 ? text : text + JSON.stringify(headers);
}

/** The items as the bridge takes them. Equal ones are numbered, and so stay different messages. */
export function identified(items: readonly Item[]): IBatchMessage[] {
    const counts = new Map<string, number>();
    return items.map((item) => {
        const print = fingerprint(sourceOf(item));
        const count = counts.get(print);
        counts.set(print, (count ?? 0) + 1);
        const id = count === undefined ? print : `${print}.${count}`;
        const headers = item.headers === undefined ? { [ITEM_HEADER]: id } : { ...item.headers, [ITEM_HEADER]: id };
        return { headers, body: item.body };
    });
}
