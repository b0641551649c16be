import { randomBytes } from 'node:crypto';
import { EffectError } from '../base/errors';
import type { MessageHeaders } from '../runtime/running/headers';
import { DAY_MS } from '../store/retention';
import type { Entries } from '../store/types';

/** About what a model can take in at once. */
const MAX_PAGE_CHARACTERS = 100_000;
const CURSOR = /^[\da-f]{32}\.\d{1,9}$/;

/** One page of a node's list. */
export interface NodePage {
    readonly items: readonly string[];
    /** The headers of the message that fetches the next. */
    readonly next?: MessageHeaders;
}

export interface Slice {
    readonly items: readonly string[];
    readonly nextCursor?: string;
}

/** What a cursor stands for: more items of a page, or the node's next page. */
export type Position = Slice | { readonly next: MessageHeaders };

function slicesOf(items: readonly string[]): string[][] {
    let [slice, size] = [[] as string[], 0];
    const slices = [slice];
    for (const item of items) {
        size += item.length;
        if (size > MAX_PAGE_CHARACTERS && slice.length > 0) {
            [slice, size] = [[], item.length];
            slices.push(slice);
        }
        slice.push(item);
    }
    return slices;
}

/**
 * Keeps a list's position in the store, under a random cursor. The node's own cursor may hold a URL, which an agent
 * could otherwise change.
 */
export class Pages {
    public constructor(
        private readonly entries: Entries,
        /** Stands for the tool, its user and its arguments. */
        private readonly owner: string,
    ) {}

    /** The first items of a page. The others are stored, since to fetch the page again might give different ones. */
    public async open({ items, next }: NodePage): Promise<Slice> {
        const slices = slicesOf(items);
        if (slices.length === 1 && next === undefined) return { items };
        const id = randomBytes(16).toString('hex');
        const positions: Position[] = slices.map((own, at) => ({
            items: own,
            nextCursor: at + 1 < slices.length || next !== undefined ? `${id}.${at}` : undefined,
        }));
        if (next !== undefined) positions.push({ next });
        const [first, ...rest] = positions;
        // An entry for each, so that a call reads only its own items.
        await Promise.all(
            rest.map((each, at) => this.entries.set(this.keyOf(`${id}.${at}`), JSON.stringify(each), DAY_MS)),
        );
        return first as Slice;
    }

    public async find(cursor: string): Promise<Position> {
        const entry = CURSOR.test(cursor) ? await this.entries.get(this.keyOf(cursor)) : undefined;
        if (entry !== undefined) return JSON.parse(entry.value) as Position;
        throw new EffectError(
            'input',
            'This cursor is unknown. It is good for a day, with the arguments of the call that gave it.',
        );
    }

    private keyOf(cursor: string): string {
        return `mcp-page:${this.owner}:${cursor}`;
    }
}
