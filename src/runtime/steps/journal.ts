import { REDELIVERY_WINDOW_MS, RETRY_WINDOW_MS } from '../../store/retention';
import type { StepRow } from '../../store/steps';
import type { Journals } from './journals';

/** Another delivery has recorded a step that this one worked out for itself, so this one must start again. */
export class Replay extends Error {
    public override readonly name = 'Replay';
}

export interface Memo {
    /** Asked only if the memo comes to be written, which most never do. */
    readonly text: () => string;
    readonly keepMs?: number;
    /** Working it out again could send something twice, so a replay keeps it. */
    readonly isCostly?: boolean;
}

/**
 * The steps of one execution, by name. A delivery takes itself for the first until the store says otherwise: its
 * memos stay in memory, and are written with the next claim or change of state, or never.
 */
export class Journal {
    public isStale = false;
    private readonly pending = new Map<string, Memo>();
    /** The names that were asked for and not found. */
    private readonly missed = new Set<string>();
    private loading: Promise<void> | undefined;
    private storedKey: string | undefined;

    public constructor(
        private readonly journals: Journals,
        private readonly keyOf: () => string,
        private readonly recorded = new Map<string, string>(),
    ) {}

    public get key(): string {
        return (this.storedKey ??= this.keyOf());
    }

    public get hasPending(): boolean {
        return this.pending.size > 0;
    }

    public get hasRecords(): boolean {
        return this.recorded.size > 0;
    }

    public get(name: string): string | undefined {
        const text = this.recorded.get(name) ?? this.pending.get(name)?.text();
        if (text === undefined) this.missed.add(name);
        return text;
    }

    public add(name: string, memo: Memo): void {
        this.pending.set(name, memo);
    }

    /** Reads the store once. Like `refresh` and `commit`, it may reject with a `Replay`. */
    public load(): Promise<void> {
        return (this.loading ??= this.refresh().catch((error: unknown) => {
            this.loading = undefined;
            throw error;
        }));
    }

    public async refresh(): Promise<void> {
        for (const { name, value } of await this.journals.load(this.key)) {
            if (this.recorded.has(name)) continue;
            this.isStale ||= this.missed.has(name) && this.pending.get(name)?.text() !== value;
            this.recorded.set(name, value);
            this.pending.delete(name);
        }
        if (this.isStale) throw new Replay();
    }

    /** For a write that takes them along, and then calls `confirm`. */
    public pendingRows(only?: string): StepRow[] {
        const memos = [...this.pending].filter(([name]) => name === (only ?? name));
        return memos.map(([name, { text, keepMs }]) => this.row(name, text(), keepMs));
    }

    public row(name: string, value: string, keepMs = REDELIVERY_WINDOW_MS): StepRow {
        return { journal: this.key, name, value, keepMs };
    }

    public confirm(rows: readonly StepRow[]): void {
        for (const { name, value } of rows) {
            this.recorded.set(name, value);
            this.pending.delete(name);
        }
    }

    /** Writes the pending memos, all or none. */
    public async commit(): Promise<void> {
        while (this.hasPending) {
            const rows = this.pendingRows();
            if (await this.journals.rows.commit(rows)) this.confirm(rows);
            else await this.refresh();
        }
    }

    /** Keeps it for a later delivery, which uses any step that another wrote first. False when only memory has it. */
    public async save(keepMs = RETRY_WINDOW_MS, only?: string): Promise<boolean> {
        const rows = this.pendingRows(only);
        this.confirm(rows);
        const all = (): StepRow[] => Array.from(this.recorded, ([name, value]) => this.row(name, value, keepMs));
        return this.journals.save(this.key, rows, all, keepMs);
    }

    public async collapse(prefix: string, name: string, memo: Memo): Promise<void> {
        const isInner = (other: string): boolean => other.startsWith(prefix);
        for (const other of this.pending.keys()) if (isInner(other)) this.pending.delete(other);
        this.add(name, memo);
        const inner = [...this.recorded.keys()].filter(isInner);
        if (inner.length === 0) return;
        await this.commit();
        // The names stay, so that a delivery which has not seen this memo cannot record them again.
        await this.journals.rows.replace(inner.map((other) => this.row(other, '', memo.keepMs)));
    }

    /** The journal for a replay. Steps that this delivery still has under way stay with the stale one. */
    public forReplay(): Journal {
        const journal = new Journal(this.journals, this.keyOf, new Map(this.recorded));
        journal.loading = Promise.resolve();
        for (const [name, memo] of this.pending) if (memo.isCostly) journal.add(name, memo);
        return journal;
    }
}
