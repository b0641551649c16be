import { NOW } from './driver';
import { deleteInBatches } from './prune';
import { DAY_MS, REDELIVERY_WINDOW_MS, RETRY_WINDOW_MS } from './retention';
import type { StepRow, StepRows } from './steps';
import type { Database, SqlValue } from './types';

/*
 * The states of a row:
 * - running: claimed; `owner` and `attempt` say by whom, and guard every change that depends on that.
 * - unsent: given back before anything left. Unlike a missing row, it tells a collect that sending is safe.
 * - done, kept, uncertain: `reply` is set. They differ in how long they stay.
 * - settled: an operator has said whether an uncertain write happened. Nothing else ever changes a reply.
 */

/** One attempt at a write. */
export interface Write {
    /** A digest that a redelivery shares and a new attempt does not. */
    readonly key: string;
    readonly node: string;
    readonly caseId: string;
    /** The message, for operators. */
    readonly body: string;
    /** Idempotent: it may be sent again when its owner died. */
    readonly resendable: boolean;
    /** For a step of a job: the job's effect, its journal and the step's name, a line each. */
    readonly step?: string;
    /** For operators: what it sends, masked. */
    readonly request?: string;
    /** The key of its next attempt. */
    readonly retryKey?: string;
}

export type WriteId = Pick<Write, 'key' | 'node' | 'caseId'>;

export interface Holder {
    readonly owner: string;
    readonly attempt: number;
}

export interface LedgerRow {
    readonly reply: string | null;
    readonly owner: string | null;
    readonly attempt: number | null;
    readonly resendable: number;
}

export const UNCERTAIN_DAYS = 365;

/** Operators need enough of a message to recognise it; Orchesty still has all of it. */
export const MAX_BODY_LENGTH = 65_536;

/** A message from the trash may come back for a kept or an unsent record. */
const RETENTION = [
    [`state = 'done'`, REDELIVERY_WINDOW_MS],
    [`state = 'kept'`, RETRY_WINDOW_MS],
    [`state = 'unsent'`, RETRY_WINDOW_MS],
    [`state = 'running' AND resendable = 1`, RETRY_WINDOW_MS],
    [`state = 'settled'`, UNCERTAIN_DAYS * DAY_MS],
] as const;

const INSERT = `INSERT INTO effects_ledger (key, node, case_id, resendable, body, changed_at, state`;
const CLAIM = `${INSERT}, owner, attempt, step, request, retry_key, claimed_at)
    VALUES ($1, $2, $3, $4, $5, ${NOW}, 'running', $6, $7, $8, $9, $10, ${NOW}) ON CONFLICT (key) DO NOTHING`;
const TAKE_OVER = `UPDATE effects_ledger SET state = 'running', changed_at = ${NOW}, claimed_at = ${NOW},
    resendable = $2, body = $3, owner = $4, attempt = $5, request = $8, retry_key = $9
    WHERE key = $1 AND reply IS NULL AND COALESCE(owner, '') = $6 AND attempt = $7`;
const RELEASE = `UPDATE effects_ledger SET state = 'unsent', changed_at = ${NOW}, owner = NULL, body = NULL, request = NULL
    WHERE key = $1 AND owner = $2 AND attempt = $3`;
const INSERT_REPLY = `${INSERT}, reason, reply, retry_key) VALUES ($1, $2, $3, $4, $5, ${NOW}, $6, $7, $8, $9) ON CONFLICT (key)`;
// It inserts, because a store that was restored or failed over meanwhile may have lost the claim.
const RECORD = `${INSERT_REPLY} DO UPDATE SET state = excluded.state, changed_at = excluded.changed_at, owner = NULL,
    body = excluded.body, reason = excluded.reason, reply = excluded.reply WHERE effects_ledger.reply IS NULL`;
const GIVE_UP = `UPDATE effects_ledger SET state = 'uncertain', changed_at = ${NOW}, owner = NULL, reason = $4, reply = $5
    WHERE key = $1 AND owner = $2 AND attempt = $3`;
const KEEP_LATER_ATTEMPTS = `UPDATE effects_ledger SET state = 'kept', changed_at = ${NOW} WHERE key IN (
    WITH RECURSIVE later (key) AS (
        SELECT retry_key FROM effects_ledger WHERE state = 'uncertain'
        UNION SELECT retry_key FROM effects_ledger JOIN later ON effects_ledger.key = later.key
    ) SELECT key FROM later
) AND (state IN ('done', 'kept') AND changed_at < $1) IS TRUE`;
const BEAT = `INSERT INTO effects_owners (id, machine, pid, seen_at) VALUES ($1, $2, $3, ${NOW})
    ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`;

function bodyOf({ body, resendable }: Pick<Write, 'body' | 'resendable'>): string | null {
    if (resendable) return null;
    // A true ellipsis would make V8 hold all of it in two bytes a character, which is slower to store.
    return body.length > MAX_BODY_LENGTH ? `${body.slice(0, MAX_BODY_LENGTH)}...` : body;
}

function identify({ key, node, caseId, resendable }: Write): SqlValue[] {
    return [key, node, caseId, Number(resendable)];
}

function forOperators({ request, retryKey }: Write): SqlValue[] {
    return [request ?? null, retryKey ?? null];
}

/** The ledger's transitions, each one atomic write. A boolean result is false when another writer came first. */
export class LedgerRows {
    private keptAt = 0;

    public constructor(
        private readonly database: Database,
        private readonly steps: StepRows,
    ) {}

    public async find(key: string): Promise<LedgerRow | undefined> {
        const sql = 'SELECT reply, owner, attempt, resendable FROM effects_ledger WHERE key = $1';
        return (await this.database.read<LedgerRow>(sql, [key]))[0];
    }

    /** Whether the write is claimed and has no reply, or is listed as uncertain. */
    public async isUnanswered(key: string): Promise<boolean> {
        const sql = `SELECT 1 FROM effects_ledger WHERE key = $1 AND state IN ('running', 'uncertain')`;
        return (await this.database.read(sql, [key])).length > 0;
    }

    /** `steps` are recorded with the claim, or neither is. */
    public claim(write: Write, { owner, attempt }: Holder, steps: readonly StepRow[] = []): Promise<boolean> {
        const values = [...identify(write), bodyOf(write), owner, attempt, write.step ?? null, ...forOperators(write)];
        if (steps.length === 0) return this.changes(CLAIM, values);
        return this.database.writeAll([...steps.map(this.steps.insertion), { sql: CLAIM, values }]);
    }

    public takeOver(write: Write, { owner, attempt }: Holder, from: LedgerRow): Promise<boolean> {
        const next = [Number(write.resendable), bodyOf(write), owner, attempt];
        return this.changes(TAKE_OVER, [write.key, ...next, from.owner ?? '', from.attempt, ...forOperators(write)]);
    }

    public async release(key: string, { owner, attempt }: Holder): Promise<void> {
        await this.database.write(RELEASE, [key, owner, attempt]);
    }

    /** With `doubt`, the reason for it, the write is listed as uncertain. */
    public record(write: Write, reply: string, doubt: string | undefined): Promise<boolean> {
        const state = doubt === undefined ? [null, 'done', null] : [bodyOf(write), 'uncertain', doubt];
        return this.changes(RECORD, [...identify(write), ...state, reply, write.retryKey ?? null]);
    }

    /** For a collect that finds no claim. */
    public recordLost(write: Write, reply: string, doubt: string): Promise<boolean> {
        const values = [...identify(write), bodyOf(write), 'uncertain', doubt, reply, write.retryKey ?? null];
        return this.changes(`${INSERT_REPLY} DO NOTHING`, values);
    }

    /** For a claim whose owner is dead. */
    public recordOrphaned(key: string, { owner, attempt }: Holder, reply: string, doubt: string): Promise<boolean> {
        return this.changes(GIVE_UP, [key, owner, attempt, doubt, reply]);
    }

    /** Lists a write as uncertain although it has a reply. One that was dismissed stays so. */
    public doubt(key: string, body: string, doubt: string): Promise<boolean> {
        const sql = `UPDATE effects_ledger SET state = 'uncertain', body = $2, reason = $3 WHERE key = $1 AND state = 'done'`;
        return this.changes(sql, [key, bodyOf({ body, resendable: false }), doubt]);
    }

    /** Changes what operators read of an uncertain write. The recorded reply stays. */
    public async explain(key: string, doubt: string): Promise<void> {
        const sql = 'UPDATE effects_ledger SET reason = $2 WHERE key = $1 AND reason IS NOT NULL';
        await this.database.write(sql, [key, doubt]);
    }

    /** Makes a record outlive the trash. */
    public async keep(key: string): Promise<void> {
        const sql = `UPDATE effects_ledger SET state = 'kept', changed_at = ${NOW} WHERE key = $1 AND state IN ('done', 'kept')`;
        await this.database.write(sql, [key]);
    }

    public heldBy(owner: string): Promise<{ key: string; attempt: number }[]> {
        const sql = `SELECT key, attempt FROM effects_ledger WHERE state = 'running' AND owner = $1`;
        return this.database.read(sql, [owner]);
    }

    /** The claims under way that cannot be sent again, of every owner but one. */
    public claimsOfOthers(owner: string): Promise<(Holder & WriteId)[]> {
        return this.database.read(
            `SELECT key, owner, attempt, node, case_id AS "caseId" FROM effects_ledger
            WHERE state = 'running' AND resendable = 0 AND owner <> $1 ORDER BY changed_at LIMIT 1000`,
            [owner],
        );
    }

    /** Takes a write off the list of uncertain ones; false when it was not on it. The record stays, or a redelivery would send again. */
    public async dismiss(key: string): Promise<boolean> {
        const sql = `UPDATE effects_ledger SET state = 'kept', changed_at = ${NOW}, body = NULL, reason = NULL
            WHERE key = $1 AND state = 'uncertain'`;
        return (await this.database.exists()) && this.changes(sql, [key]);
    }

    public async renewLease(owner: string, machine: string, pid: number): Promise<void> {
        await this.database.write(BEAT, [owner, machine, pid]);
    }

    /** `silence` is in milliseconds, by the store's clock. */
    public async findLease(owner: string): Promise<{ machine: string; pid: number; silence: number } | undefined> {
        const sql = `SELECT machine, pid, ${NOW} - seen_at AS silence FROM effects_owners WHERE id = $1`;
        return (await this.database.read<{ machine: string; pid: number; silence: number }>(sql, [owner]))[0];
    }

    public async endLease(owner: string): Promise<void> {
        await this.database.write('DELETE FROM effects_owners WHERE id = $1', [owner]);
    }

    /** Gives the uncertain writes that it removed. */
    public async prune(now: number): Promise<WriteId[]> {
        const { database } = this;
        // Settling a write follows its later attempts to the next one, so none of them may be missing.
        if (now - this.keptAt > DAY_MS) {
            await database.write(KEEP_LATER_ATTEMPTS, [now - DAY_MS]);
            this.keptAt = now;
        }
        for (const [condition, keptMs] of RETENTION) {
            const where = { sql: `${condition} AND changed_at < $1`, values: [now - keptMs] };
            await deleteInBatches(database, 'effects_ledger', where);
        }
        await database.write('DELETE FROM effects_owners WHERE seen_at < $1', [now - REDELIVERY_WINDOW_MS]);
        return database.write(
            `DELETE FROM effects_ledger WHERE key IN (SELECT key FROM effects_ledger WHERE state = 'uncertain' AND changed_at < $1 LIMIT 200)
            RETURNING key, node, case_id AS "caseId"`,
            [now - UNCERTAIN_DAYS * DAY_MS],
        );
    }

    private async changes(sql: string, values: readonly SqlValue[]): Promise<boolean> {
        return (await this.database.change(sql, values)) > 0;
    }
}
