import { digest } from '../base/digest';
import { NOW } from './driver';
import type { Encryption } from './encryption';
import { entryStatement } from './entries';
import { deleteInBatches } from './prune';
import type { Database, EntryChange, Statement } from './types';

/** What one step of an execution gave. It is written once, so the first delivery to record a step decides it. */
export interface StepRow {
    readonly journal: string;
    readonly name: string;
    readonly value: string;
    readonly keepMs: number;
}

const INSERT = `INSERT INTO effects_steps (journal, name, value, expires_at) VALUES ($1, $2, $3, ${NOW} + $4)
    ON CONFLICT DO NOTHING`;

const PART_DIGITS = 24;
const EXPIRE = `UPDATE effects_steps SET expires_at = ${NOW} + $2 WHERE journal BETWEEN $1 AND $3`;

/** A journal that is loaded apart from `journal`, and kept with it. Digits sort the same in every collation. */
export function partOf(journal: string, name: string): string {
    return journal + String(BigInt(`0x${digest(name)}`)).slice(-PART_DIGITS);
}

export function lastPartOf(journal: string): string {
    return journal + '9'.repeat(PART_DIGITS);
}

/** The journals of executions. */
export class StepRows {
    public constructor(
        private readonly database: Database,
        private readonly encryption: Encryption,
    ) {}

    public readonly insertion = ({ journal, name, value, keepMs }: StepRow): Statement => ({
        sql: INSERT,
        values: [journal, name, this.encryption.toStored(value), keepMs],
    });

    /** It does not create a SQLite store. */
    public async load(journal: string): Promise<Pick<StepRow, 'name' | 'value'>[]> {
        if (!this.database.mayExist()) return [];
        const sql = 'SELECT name, value FROM effects_steps WHERE journal = $1';
        const rows = await this.database.read<{ name: string; value: string }>(sql, [journal]);
        for (const row of rows) row.value = this.encryption.fromStored(row.value);
        return rows;
    }

    public async find(journal: string, name: string): Promise<string | undefined> {
        const sql = 'SELECT value FROM effects_steps WHERE journal = $1 AND name = $2';
        const [row] = await this.database.read<{ value: string }>(sql, [journal, name]);
        return row && this.encryption.fromStored(row.value);
    }

    /** Writes the steps and the change at once, or nothing (false) when another writer came first with any. */
    public commit(steps: readonly StepRow[], change?: EntryChange): Promise<boolean> {
        return this.database.writeAll([...(change ? [entryStatement(change)] : []), ...steps.map(this.insertion)]);
    }

    /** Writes those of the steps that are not there yet. */
    public async add(steps: readonly StepRow[]): Promise<void> {
        await Promise.all(steps.map(this.insertion).map(({ sql, values }) => this.database.write(sql, values)));
    }

    /** Writes the steps anew. An UPDATE would leave SQLite's pages nearly empty where a long value stood. */
    public async replace(steps: readonly StepRow[]): Promise<void> {
        const sql = 'DELETE FROM effects_steps WHERE journal = $1 AND name = $2';
        await this.database.writeAll(
            steps.flatMap((step) => [{ sql, values: [step.journal, step.name] }, this.insertion(step)]),
        );
    }

    /** The steps stay for at least `keepMs` more. */
    public async keep(journal: string, keepMs: number): Promise<void> {
        await this.database.write(`${EXPIRE} AND expires_at < ${NOW} + $2`, [journal, keepMs, lastPartOf(journal)]);
    }

    /** The steps stay for at most `keepMs` more. */
    public async release(journal: string, keepMs: number): Promise<void> {
        await this.database.write(`${EXPIRE} AND expires_at > ${NOW} + $2`, [journal, keepMs, lastPartOf(journal)]);
    }

    public prune(now: number): Promise<void> {
        const where = { sql: 'expires_at <= $1', values: [now] };
        return deleteInBatches(this.database, 'effects_steps', where, 'journal, name');
    }
}
