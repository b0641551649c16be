import type { Store } from '../../store';
import { RETRY_WINDOW_MS } from '../../store/retention';
import type { StepRow } from '../../store/steps';
import type { Journal } from './journal';

const MAX_GROUP = 200;

export interface StateChange {
    readonly key: string;
    /** How long the state stays after this change; for good when absent. */
    readonly keepMs?: number;
    /** It may run more than once. */
    readonly apply: (state: string | undefined) => string;
    /** More steps to record with the change, by the state that it leaves. */
    readonly rows?: (state: string) => StepRow[];
}

interface Update extends StateChange {
    readonly journal: Journal;
    readonly name: string;
    readonly resolve: (state: string) => void;
    readonly reject: (error: unknown) => void;
}

/** Durable values that messages share: the state of processes, and watermarks. */
export class States {
    private readonly queues = new Map<string, Update[]>();

    public constructor(
        private readonly store: Store,
        /** A trial starts from the worker's values, and writes its own under this prefix. Empty for a worker. */
        public readonly trial: string,
    ) {}

    public async read(key: string): Promise<string | undefined> {
        return (await this.find(key)).value;
    }

    /** The change, the step `name` that holds the new state, and the journal's pending memos are one write. */
    public update(journal: Journal, name: string, change: StateChange): Promise<string> {
        return new Promise((resolve, reject) => {
            const waiting = this.queues.get(change.key);
            const queue = waiting ?? [];
            queue.push({ ...change, journal, name, resolve, reject });
            if (waiting === undefined) void this.drain(change, queue);
        });
    }

    private async find(key: string): Promise<{ value?: string; version?: number }> {
        const { entries } = this.store;
        const own = await entries.get(this.trial + key);
        return own ?? { value: this.trial === '' ? undefined : (await entries.get(key))?.value };
    }

    // Changes to one state would only collide in the store, so those that wait here share a write.
    private async drain(change: StateChange, queue: Update[]): Promise<void> {
        this.queues.set(change.key, queue);
        while (queue.length > 0) {
            // Two of one journal would collide with each other.
            const journals = new Set<string>();
            const end = queue.findIndex(({ journal }, at) => at === MAX_GROUP || journals.add(journal.key).size === at);
            const group = queue.splice(0, end < 0 ? queue.length : end);
            try {
                queue.unshift(...(await this.commit(change, group)));
            } catch (error) {
                for (const update of group) update.reject(error);
            }
        }
        this.queues.delete(change.key);
    }

    /** Gives the updates to try again, when another writer came first. */
    private async commit({ key, keepMs }: StateChange, group: readonly Update[]): Promise<Update[]> {
        const stored = await this.find(key);
        let state = stored.value;
        const applied: { update: Update; value: string; rows: StepRow[] }[] = [];
        for (const update of group) {
            const { journal, name, apply, reject } = update;
            try {
                const value = apply(state);
                const rows = [...journal.pendingRows(), journal.row(name, value, RETRY_WINDOW_MS)];
                rows.push(...(update.rows?.(value) ?? []));
                applied.push({ update, rows, value: (state = value) });
            } catch (error) {
                reject(error);
            }
        }
        if (state === undefined || applied.length === 0) return [];

        const lifetime = this.trial === '' ? keepMs : RETRY_WINDOW_MS;
        const change = { key: this.trial + key, value: state, version: stored.version, keepMs: lifetime };
        const steps = applied.flatMap(({ rows }) => rows);
        if (await this.store.steps.commit(steps, change)) {
            for (const { update, value, rows } of applied) {
                update.journal.confirm(rows);
                update.resolve(value);
            }
            return [];
        }
        const again = applied.map(({ update }) =>
            update.journal.refresh().then(
                () => [update],
                (error: unknown) => (update.reject(error), []),
            ),
        );
        return (await Promise.all(again)).flat();
    }
}
