import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { EffectError, messageOf } from '../base/errors';
import type { Host } from '../runtime/host';
import type { MessageHeaders } from '../runtime/running/headers';
import { RETRY_WINDOW_MS } from '../store/retention';

/** A delivery that is to come, as Orchesty's queue would hold it. */
export interface Due {
    readonly headers: MessageHeaders;
    /** Epoch milliseconds. */
    readonly at: number;
    readonly reason: string;
}

interface Stored {
    /** Stands for the arguments. */
    readonly owner: string;
    readonly due?: Due;
    readonly result?: CallToolResult;
}

/**
 * What the store has of one `requestId`. The ledger keeps its write from being sent twice. This keeps the id to its
 * arguments, and lets the next call go on where the last one stopped.
 */
export class WriteRequest {
    private readonly key: string;

    public constructor(
        private readonly host: Host,
        id: string,
        private readonly owner: string,
    ) {
        this.key = `mcp-request:${id}`;
    }

    /** What earlier calls have left. It throws when they had other arguments. */
    public async open(): Promise<Stored> {
        const { key, owner } = this;
        const { entries } = this.host;
        for (;;) {
            const value = JSON.stringify({ owner });
            if (await entries.commit([{ key, value, version: undefined, keepMs: RETRY_WINDOW_MS }])) return { owner };
            const entry = await entries.get(key);
            if (entry === undefined) continue;
            const stored = JSON.parse(entry.value) as Stored;
            if (stored.owner === owner) return stored;
            throw new EffectError(
                'input',
                'This requestId was used with other arguments, so nothing was sent now. Use a new id for another write.',
            );
        }
    }

    /** Should this fail, the next call is a redelivery, and comes to the same from the ledger. */
    public keep(state: Omit<Stored, 'owner'>): Promise<void> {
        const value = JSON.stringify({ owner: this.owner, ...state });
        return this.logging(this.host.entries.set(this.key, value, RETRY_WINDOW_MS));
    }

    /** Nothing was sent, so the id may be used with arguments that are put right. */
    public release(): Promise<void> {
        return this.logging(this.host.entries.delete(this.key));
    }

    private async logging(write: Promise<unknown>): Promise<void> {
        await write.catch((error: unknown) => this.host.log.warn(messageOf(error)));
    }
}
