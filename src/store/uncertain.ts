import { NOW } from './driver';
import { bytewiseCases, counting, findMatches, FOLDED_CASE, type Search } from './search';
import type { Database } from './types';

export const UNCERTAIN_SCHEMA = [
    ...['request', 'retry_key', 'settlement'].map((column) => `ALTER TABLE effects_ledger ADD COLUMN ${column} TEXT`),
    bytewiseCases('effects_ledger'),
    `CREATE INDEX effects_ledger_doubted ON effects_ledger (state, ${FOLDED_CASE})
        WHERE state = 'uncertain' OR state = 'settled'`,
];

export type UncertainState = 'uncertain' | 'settled';

/** A write that may or may not have happened, or of which an operator has said which. */
export interface UncertainLine {
    readonly key: string;
    readonly node: string;
    readonly caseId: string;
    /** When it was listed, or settled. */
    readonly at: number;
    /** When it was claimed, just before it left. Version 0.1.0 did not record that. */
    readonly sentAt: number | null;
    /** JSON of ours. */
    readonly settlement: string | null;
}

export interface UncertainWrite extends UncertainLine {
    readonly reason: string;
    /** The message. */
    readonly body: string;
    readonly request: string | null;
    /** The key that a retry from the trash claims. */
    readonly retryKey: string | null;
}

/** `search` is part of the key, node, case id, reason, message or an operator's note. */
export interface UncertainFilter extends Search {
    /** Default: `uncertain`. */
    readonly state?: UncertainState;
    readonly limit: number;
    readonly offset?: number;
}

export interface UncertainPage {
    readonly writes: UncertainLine[];
    readonly count: number;
    readonly isPartial: boolean;
}

/** Where the attempts that follow an uncertain one end. */
export interface NextAttempt {
    /** Of the first that has not begun. Null when that has an operator's finding already, or cannot be known. */
    readonly key: string | null;
    /** Others have begun before it. */
    readonly isRetried: boolean;
}

/** What a redelivery and the next attempt of a settled write find, in place of what they would have. */
export interface SettledReplies {
    readonly redelivery?: string;
    readonly retry?: { readonly key: string; readonly reply: string };
}

const LINE = 'key, node, case_id AS "caseId", changed_at AS at, claimed_at AS "sentAt", settlement';
const TEXT = ['key', 'node', 'case_id', 'reason', "COALESCE(settlement, '')", "COALESCE(body, '')"].join(" || ' ' || ");
const SETTLE = `UPDATE effects_ledger SET state = 'settled', changed_at = ${NOW}, settlement = $2, reply = COALESCE($3, reply)
    WHERE key = $1 AND state = 'uncertain'`;
const ANSWER_RETRY = `INSERT INTO effects_ledger (key, node, case_id, resendable, changed_at, state, reply)
    VALUES ($1, $2, $3, 0, ${NOW}, 'kept', $4) ON CONFLICT (key) DO UPDATE
    SET state = 'kept', changed_at = excluded.changed_at, reply = excluded.reply, retry_key = NULL
    WHERE effects_ledger.state = 'unsent'`;

/** The ledger's uncertain writes, as operators see and settle them. Looking does not create the store. */
export class UncertainRows {
    public constructor(private readonly database: Database) {}

    /** Newest first. A search puts its best matches first. */
    public async page(filter: UncertainFilter): Promise<UncertainPage> {
        const { state = 'uncertain', search, limit, offset = 0 } = filter;
        if (!(await this.database.exists())) return { writes: [], count: 0, isPartial: false };
        const where = `state = '${state}'`;
        if (search?.trim()) {
            const searched = {
                table: 'effects_ledger',
                where,
                columns: LINE,
                value: 0,
                time: 'changed_at',
                text: TEXT,
            };
            const { rows, isPartial } = await findMatches<UncertainLine>(this.database, searched, filter);
            return { writes: rows.slice(offset, offset + limit), count: rows.length, isPartial };
        }
        const sql = `SELECT ${LINE} FROM effects_ledger WHERE ${where} ORDER BY changed_at DESC LIMIT $1 OFFSET $2`;
        const [writes, count] = await Promise.all([
            this.database.read<UncertainLine>(sql, [limit, offset]),
            this.count(state, filter.isQuick),
        ]);
        return { writes, count, isPartial: false };
    }

    public async count(state: UncertainState = 'uncertain', isQuick = false): Promise<number> {
        if (!(await this.database.exists())) return 0;
        const from = `FROM effects_ledger WHERE state = '${state}' ${isQuick ? 'ORDER BY changed_at DESC' : ''}`;
        return (
            (await this.database.read<{ count: number }>(`SELECT ${counting(from, isQuick)} AS count`))[0]?.count ?? 0
        );
    }

    /** The whole of each write on a page. */
    public async list(filter: UncertainFilter): Promise<UncertainWrite[]> {
        const found = await Promise.all((await this.page(filter)).writes.map(({ key }) => this.find(key)));
        return found.filter((write) => write !== undefined);
    }

    public async find(key: string): Promise<UncertainWrite | undefined> {
        if (!(await this.database.exists())) return undefined;
        const sql = `SELECT ${LINE}, reason, COALESCE(body, '') AS body, request, retry_key AS "retryKey"
            FROM effects_ledger WHERE key = $1 AND state IN ('uncertain', 'settled')`;
        return (await this.database.read<UncertainWrite>(sql, [key]))[0];
    }

    public async nextAttempt({ retryKey }: UncertainWrite): Promise<NextAttempt> {
        const sql = `SELECT retry_key AS next FROM effects_ledger WHERE key = $1 AND state <> 'unsent'`;
        for (let key = retryKey, isRetried = false; ; isRetried = true) {
            const [row] = await this.database.read<{ next: string | null }>(sql, [key]);
            if (row === undefined) return { key, isRetried };
            if ((key = row.next) === null) return { key, isRetried };
        }
    }

    /** False when it is settled, or the attempt that `retry` is for has begun. */
    public settle(write: UncertainWrite, settlement: string, { redelivery, retry }: SettledReplies): Promise<boolean> {
        const { key, node, caseId } = write;
        return this.database.writeAll([
            { sql: SETTLE, values: [key, settlement, redelivery ?? null] },
            ...(retry === undefined ? [] : [{ sql: ANSWER_RETRY, values: [retry.key, node, caseId, retry.reply] }]),
        ]);
    }
}
