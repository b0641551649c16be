import { RETRY_WINDOW_MS } from '../../store/retention';
import type { Entries } from '../../store/types';

/** What the attempts at one mail have settled so far. */
export interface Delivered {
    readonly messageId: string;
    readonly accepted: string[];
    /** Refused for good. */
    readonly rejected: string[];
    readonly notes: string[];
}

/**
 * Remembers who has a mail that others still wait for. It needs no lock: the ledger runs one attempt at a time, and
 * allows the next only once this one has answered.
 */
export class DeliveryRecord {
    private readonly key: string;

    public constructor(
        private readonly entries: Entries,
        idempotencyKey: string,
    ) {
        this.key = `mail:${idempotencyKey}`;
    }

    public async read(): Promise<Delivered | undefined> {
        const entry = await this.entries.get(this.key);
        return entry && (JSON.parse(entry.value) as Delivered);
    }

    /** False when the store failed. */
    public save(delivered: Delivered): Promise<boolean> {
        return this.entries.set(this.key, JSON.stringify(delivered), RETRY_WINDOW_MS).then(
            () => true,
            () => false,
        );
    }
}
