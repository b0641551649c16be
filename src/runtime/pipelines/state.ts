import { parseJson, stringifyJson } from '../../language/json';
import type { ValueRecord } from '../../language/value';
import type { Entries, EntryChange } from '../../store/types';
import { RETRY_WINDOW_MS } from '../lifetimes';

const LARGEST_GROUP = 200;

interface Update {
    /** Names this one change, so that a redelivery finds it done. */
    readonly receipt: string;
    readonly apply: (state: ValueRecord) => ValueRecord;
    readonly resolve: (state: ValueRecord) => void;
    readonly reject: (error: unknown) => void;
}

/** The durable state of processes. Each change and its receipt are one write. */
export class States {
    private readonly queues = new Map<string, Update[]>();

    public constructor(private readonly entries: Entries) {}

    public async read(key: string): Promise<ValueRecord> {
        return stateIn((await this.entries.get(key))?.value);
    }

    public update(
        key: string,
        keepMs: number | undefined,
        receipt: string,
        apply: Update['apply'],
    ): Promise<ValueRecord> {
        return new Promise((resolve, reject) => {
            const waiting = this.queues.get(key);
            const queue = waiting ?? [];
            queue.push({ receipt, apply, resolve, reject });
            if (waiting === undefined) void this.drain(key, keepMs, queue);
        });
    }

    // Changes to one state would only collide in the store, so those that wait here share a write.
    private async drain(key: string, keepMs: number | undefined, queue: Update[]): Promise<void> {
        this.queues.set(key, queue);
        while (queue.length > 0) {
            const group = queue.splice(0, LARGEST_GROUP);
            try {
                while (!(await this.commit(key, keepMs, group)));
            } catch (error) {
                for (const update of group) update.reject(error);
            }
        }
        this.queues.delete(key);
    }

    /** False when another replica wrote first. */
    private async commit(key: string, keepMs: number | undefined, group: Update[]): Promise<boolean> {
        const [stored, ...receipts] = await Promise.all(
            [key, ...group.map(({ receipt }) => receipt)].map((name) => this.entries.get(name)),
        );
        let state = stored?.value;
        const fresh = new Map<string, string>();
        const answers = group.map(({ receipt, apply, resolve, reject }, index) => {
            try {
                let after = receipts[index]?.value ?? fresh.get(receipt);
                if (after === undefined) fresh.set(receipt, (after = state = stringifyJson(apply(stateIn(state)))));
                return () => resolve(stateIn(after));
            } catch (error) {
                return () => reject(error);
            }
        });
        if (fresh.size > 0 && state !== undefined) {
            const changes: EntryChange[] = [{ key, value: state, version: stored?.version, keepMs }];
            for (const [receipt, value] of fresh)
                changes.push({ key: receipt, value, version: undefined, keepMs: RETRY_WINDOW_MS });
            if (!(await this.entries.commit(changes))) return false;
        }
        for (const answer of answers) answer();
        return true;
    }
}

function stateIn(text: string | undefined): ValueRecord {
    return text === undefined ? {} : (parseJson(text) as ValueRecord);
}
