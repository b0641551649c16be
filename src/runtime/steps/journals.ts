import { setTimeout as sleep } from 'node:timers/promises';
import type { StepRow, StepRows } from '../../store/steps';

const RETRY_MS = 1000;
const MAX_WRITES = 24 * 3600;

function succeeds(work: Promise<void>): Promise<boolean> {
    return work.then(
        () => true,
        () => false,
    );
}

/** The store's journals, and those that wait in memory for the store to come back. */
export class Journals {
    private readonly unsaved = new Map<string, readonly StepRow[]>();

    public constructor(public readonly rows: StepRows) {}

    public async load(journal: string): Promise<Pick<StepRow, 'name' | 'value'>[]> {
        const unsaved = this.unsaved.get(journal);
        if (unsaved === undefined) return this.rows.load(journal);
        return [...(await this.rows.load(journal).catch(() => [])), ...unsaved];
    }

    public async find(journal: string, name: string): Promise<string | undefined> {
        return this.unsaved.get(journal)?.find((step) => step.name === name)?.value ?? this.rows.find(journal, name);
    }

    /** It never fails: while the store is down, `all` of the journal stays in memory and is written when it can be. */
    public async save(
        journal: string,
        fresh: readonly StepRow[],
        all: () => StepRow[],
        keepMs: number,
    ): Promise<boolean> {
        const steps = [...(this.unsaved.get(journal) ?? []), ...fresh];
        if (await succeeds(this.rows.add(steps).then(() => this.rows.keep(journal, keepMs)))) return true;
        const isWaiting = this.unsaved.has(journal);
        this.unsaved.set(journal, all());
        if (!isWaiting) void this.keepWriting(journal);
        return false;
    }

    private async keepWriting(journal: string): Promise<void> {
        for (let writes = 0; writes < MAX_WRITES; writes++) {
            await sleep(RETRY_MS, undefined, { ref: false });
            const steps = this.unsaved.get(journal);
            if ((await succeeds(this.rows.add(steps ?? []))) && this.unsaved.get(journal) === steps) break;
        }
        this.unsaved.delete(journal);
    }
}
