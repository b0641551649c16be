import { REDELIVERY_WINDOW_MS } from '../../store/retention';
import { partOf, type StepRow, type StepRows } from '../../store/steps';
import { Suspension, unavailable } from '../running/result';
import { type Pending, Replay } from '../steps/journal';

/** Rows that are loaded together: those of the job itself, or of a run of a loop's items. */
export class Part {
    public readonly rows = new Map<string, string>();
    /** The rows of this part in each of `Records.earlier`. */
    public readonly earlier: ReadonlyMap<string, string>[] = [];

    public constructor(public readonly key: string) {}
}

interface PendingRow {
    readonly part: Part;
    readonly name: string;
    /** Asked only if the row comes to be written. */
    readonly text: () => string;
    written?: StepRow;
}

/** What one job has recorded, as far as this delivery has needed it. */
export class Records {
    /** Another delivery of the message has written a row that this one worked out for itself. */
    public isStale = false;
    public keepMs = REDELIVERY_WINDOW_MS;
    /** The keys of the job's earlier lives, latest first, if they have left writes in place. */
    public earlier: readonly string[] = [];

    public constructor(
        public readonly rows: StepRows,
        public readonly key: string,
        /** False when there can be nothing in the store. */
        private readonly mayExist: boolean,
    ) {}

    /** Without a name, the job's own. */
    public async load(name?: string): Promise<Part> {
        const part = new Part(name === undefined ? this.key : partOf(this.key, name));
        if (this.mayExist) for (const row of await this.rows.load(part.key)) part.rows.set(row.name, row.value);
        for (const key of this.earlier) {
            const rows = await this.rows.load(name === undefined ? key : partOf(key, name));
            part.earlier.push(new Map(rows.map((row) => [row.name, row.value])));
        }
        return part;
    }

    public giveWay(): never {
        this.isStale = true;
        throw new Suspension(unavailable('Another delivery of this message is at work on its steps.', 2));
    }
}

/**
 * The rows that one line of work has yet to write. They go with its next claim, so a step costs no write of its own.
 * Items that run at the same time each have a lane, or their claims would carry the same rows.
 */
export class Lane implements Pending {
    private rows: PendingRow[] = [];

    public constructor(
        private readonly records: Records,
        private readonly outer?: Pending,
    ) {}

    public get hasPending(): boolean {
        return this.rows.length > 0 || this.outer?.hasPending === true;
    }

    public add(part: Part, name: string, text: () => string): void {
        this.rows.push({ part, name, text });
    }

    /** Takes over what a lane has left when its items are over. */
    public adopt(lane: Lane): void {
        this.rows = this.rows.concat(lane.rows);
    }

    public pendingRows(): StepRow[] {
        const { keepMs } = this.records;
        const own = this.rows.map(
            (row) => (row.written ??= { journal: row.part.key, name: row.name, value: row.text(), keepMs }),
        );
        return this.outer?.hasPending ? [...this.outer.pendingRows(), ...own] : own;
    }

    public confirm(written: readonly StepRow[]): void {
        const stored = new Set<StepRow | undefined>(written);
        this.rows = this.rows.filter((row) => !stored.has(row.written));
        this.outer?.confirm(written);
    }

    public async commit(): Promise<void> {
        const { records } = this;
        await this.outer?.commit().catch((error: unknown) => {
            if (error instanceof Replay || error instanceof Suspension) records.giveWay();
            throw error;
        });
        if (this.rows.length === 0) return;
        const rows = this.pendingRows();
        if (await records.rows.commit(rows)) this.confirm(rows);
        else records.giveWay();
    }
}
