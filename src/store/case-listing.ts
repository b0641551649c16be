import { digest } from '../base/digest';
import { ENCRYPTED, type Encryption } from './encryption';
import { literal } from './search';
import { lastPartOf, type StepRow } from './steps';
import type { Database, SqlValue } from './types';

/** A header gives the case id, and PostgreSQL refuses a long value in an index. */
const indexed = (text: string): string => `SUBSTR(${text}, 1, 64)`;

/** Neither column changes when a reply is recorded, so that write leaves the index alone. */
export const CASES_SCHEMA: string[] = [
    'ALTER TABLE effects_ledger ADD COLUMN claimed_at BIGINT',
    'ALTER TABLE effects_ledger ADD COLUMN step TEXT',
    `CREATE INDEX effects_ledger_case ON effects_ledger (${indexed('case_id')}, claimed_at) WHERE claimed_at IS NOT NULL`,
];

export interface ListedWrite {
    readonly key: string;
    readonly node: string;
    readonly caseId: string;
    readonly state: 'running' | 'unsent' | 'done' | 'kept' | 'uncertain' | 'settled';
    readonly claimedAt: number | null;
    readonly changedAt: number;
    readonly reason: string | null;
    /** These are cut to the length that was asked for. */
    readonly body: string | null;
    readonly request: string | null;
    readonly reply: string | null;
}

export interface CaseWrite {
    readonly key: string;
    readonly claimedAt: number;
    readonly step: string | null;
}

export type NamedRow = Pick<StepRow, 'name' | 'value'>;

const WRITE = `SELECT key, node, case_id AS "caseId", state, claimed_at AS "claimedAt", changed_at AS "changedAt",
    reason, SUBSTR(body, 1, $1) AS body, SUBSTR(request, 1, $1) AS request,
    SUBSTR(reply, 1, $1) AS reply FROM effects_ledger WHERE key = $2`;
/** Part of an encrypted value could not be read. */
const ROW = `SELECT name, CASE WHEN SUBSTR(value, 1, ${ENCRYPTED.length}) = '${ENCRYPTED}' THEN value ELSE SUBSTR(value, 1, $4) END AS value`;
const IN_JOB = `FROM effects_steps WHERE journal BETWEEN $1 AND $2 AND name LIKE $3 ESCAPE '!'`;

/** The journal that names a case's jobs which have paused or failed, since those may have claimed nothing. */
export function caseJournal(caseId: string): string {
    return digest('case', caseId);
}

/** What the store has of a case, as operators look through it. `length` cuts each long text. Looking creates nothing. */
export class CaseListing {
    public constructor(
        private readonly database: Database,
        private readonly encryption: Encryption,
    ) {}

    /** The writes that were last answered, newest first. */
    public latest(
        limit: number,
    ): Promise<(Pick<ListedWrite, 'node' | 'caseId' | 'changedAt'> & Pick<CaseWrite, 'step'>)[]> {
        return this.read(
            `SELECT node, case_id AS "caseId", changed_at AS "changedAt", step FROM effects_ledger
            WHERE state = 'done' ORDER BY changed_at DESC LIMIT $1`,
            [limit],
        );
    }

    /** Those claimed up to the time `before`, newest first. */
    public writesOf(caseId: string, before: number, limit: number): Promise<CaseWrite[]> {
        return this.read(
            `SELECT key, claimed_at AS "claimedAt", step FROM effects_ledger
            WHERE ${indexed('case_id')} = ${indexed('CAST($1 AS TEXT)')} AND claimed_at <= $2 AND case_id = $1
            ORDER BY claimed_at DESC LIMIT $3`,
            [caseId, before, limit],
        );
    }

    public async writes(keys: readonly string[], length: number): Promise<ListedWrite[]> {
        const found: ListedWrite[] = [];
        for (const key of keys) found.push(...(await this.read<ListedWrite>(WRITE, [length, key])));
        return found;
    }

    /** The rows of one journal whose names start with `prefix`. */
    public rows(journal: string, prefix: string, limit: number, length: number): Promise<NamedRow[]> {
        const sql = `${ROW} FROM effects_steps WHERE journal = $1 AND name LIKE $2 ESCAPE '!' ORDER BY name LIMIT $3`;
        return this.readSteps(sql, [journal, `${literal(prefix)}%`, limit, length], length);
    }

    /** The rows of a job's failures, in whichever part they are. */
    public failures(job: string, limit: number, length: number): Promise<NamedRow[]> {
        return this.readSteps(`${ROW} ${IN_JOB} LIMIT $5`, [job, lastPartOf(job), '% failed %', length, limit], length);
    }

    /** How many items of a loop are recorded as over. */
    public async countItems(job: string, loop: string): Promise<number> {
        const item = `${literal(loop)}[%]`;
        const sql = `SELECT COUNT(*) AS count ${IN_JOB} AND name NOT LIKE $4 ESCAPE '!'`;
        const [row] = await this.read<{ count: number }>(sql, [job, lastPartOf(job), item, `${item}%]`]);
        return row?.count ?? 0;
    }

    private async readSteps(sql: string, values: readonly SqlValue[], length: number): Promise<NamedRow[]> {
        const rows = await this.read<NamedRow>(sql, values);
        return rows.map(({ name, value }) => ({
            name,
            value: this.encryption.readable(value)?.slice(0, length) ?? '',
        }));
    }

    private async read<Row>(sql: string, values: readonly SqlValue[]): Promise<Row[]> {
        return (await this.database.exists()) ? this.database.read(sql, values) : [];
    }
}
