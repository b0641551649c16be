import { failedReply, type Reply } from '../../effects/reply';
import { NOW } from '../../store/driver';
import type { Database, SqlValue } from '../../store/types';
import { replyToText } from './reply-text';
import type { Claim } from './types';

/*
 * The states of a row:
 * - running: claimed; `owner` and `attempt` say by whom, and guard every change that depends on that.
 * - unsent: given back before anything left. Unlike a missing row, it tells a collect that sending is safe.
 * - done, kept, uncertain: `reply` is set and never changes again. They differ in how long they stay.
 */

/** Operators need enough of a message to recognise it; Orchesty still has all of it. */
const LONGEST_BODY = 65_536;
const LOST = 'This call was started earlier, but the store has no record of it, so it may or may not have happened.';
const ORPHANED = 'The worker stopped during this call, so it may or may not have happened.';

export interface Holder {
    readonly owner: string;
    readonly attempt: number;
}

export interface Found {
    readonly reply: string | null;
    readonly owner: string | null;
    readonly attempt: number | null;
    readonly resendable: number;
}

const INSERT = `INSERT INTO effects_ledger (key, node, case_id, resendable, body, changed_at, state`;
const CLAIM = `${INSERT}, owner, attempt) VALUES ($1, $2, $3, $4, $5, ${NOW}, 'running', $6, $7)
    ON CONFLICT (key) DO NOTHING RETURNING 1`;
const TAKE_OVER = `UPDATE effects_ledger
    SET state = 'running', changed_at = ${NOW}, resendable = $2, body = $3, owner = $4, attempt = $5
    WHERE key = $1 AND reply IS NULL AND COALESCE(owner, '') = $6 AND attempt = $7 RETURNING 1`;
const RELEASE = `UPDATE effects_ledger SET state = 'unsent', changed_at = ${NOW}, owner = NULL, body = NULL
    WHERE key = $1 AND owner = $2 AND attempt = $3`;
const INSERT_REPLY = `${INSERT}, reason, reply) VALUES ($1, $2, $3, $4, $5, ${NOW}, $6, $7, $8) ON CONFLICT (key)`;
// It inserts, because a store that was restored or failed over meanwhile may have lost the claim.
const RECORD = `${INSERT_REPLY} DO UPDATE SET state = excluded.state, changed_at = excluded.changed_at, owner = NULL,
    body = excluded.body, reason = excluded.reason, reply = excluded.reply WHERE effects_ledger.reply IS NULL RETURNING 1`;
const GIVE_UP = `UPDATE effects_ledger SET state = 'uncertain', changed_at = ${NOW}, owner = NULL, reason = $4, reply = $5
    WHERE key = $1 AND owner = $2 AND attempt = $3 RETURNING 1`;

function uncertainty(cause: string): [reason: string, reply: string] {
    const reason = `${cause} It was not sent again.`;
    return [reason, replyToText(failedReply('unanswered', reason, 408))];
}

function bodyOf({ body, resendable }: Claim): string | null {
    if (resendable) return null;
    // A true ellipsis would make V8 hold all of it in two bytes a character, which is slower to store.
    return body.length > LONGEST_BODY ? `${body.slice(0, LONGEST_BODY)}...` : body;
}

function identify({ key, node, caseId, resendable }: Claim): SqlValue[] {
    return [key, node, caseId, Number(resendable)];
}

/** The ledger's transitions, each one atomic write. A boolean result is false when another writer came first. */
export class Records {
    public constructor(private readonly database: Database) {}

    public async find(key: string): Promise<Found | undefined> {
        const sql = 'SELECT reply, owner, attempt, resendable FROM effects_ledger WHERE key = $1';
        return (await this.database.read<Found>(sql, [key]))[0];
    }

    public claim(claim: Claim, { owner, attempt }: Holder): Promise<boolean> {
        return this.changes(CLAIM, [...identify(claim), bodyOf(claim), owner, attempt]);
    }

    public takeOver(claim: Claim, { owner, attempt }: Holder, from: Found): Promise<boolean> {
        const next = [Number(claim.resendable), bodyOf(claim), owner, attempt];
        return this.changes(TAKE_OVER, [claim.key, ...next, from.owner ?? '', from.attempt]);
    }

    public async release(key: string, { owner, attempt }: Holder): Promise<void> {
        await this.database.write(RELEASE, [key, owner, attempt]);
    }

    /** `text` is `reply` as it is stored. */
    public record(claim: Claim, { failure }: Reply, text: string): Promise<boolean> {
        const isUncertain = failure?.stage === 'unanswered' && !claim.resendable;
        const state = isUncertain ? [bodyOf(claim), 'uncertain', failure.reason] : [null, 'done', null];
        return this.changes(RECORD, [...identify(claim), ...state, text]);
    }

    /** For a collect that finds no claim. */
    public recordLost(claim: Claim): Promise<boolean> {
        const values = [...identify(claim), bodyOf(claim), 'uncertain', ...uncertainty(LOST)];
        return this.changes(`${INSERT_REPLY} DO NOTHING RETURNING 1`, values);
    }

    /** For a claim whose owner is dead. */
    public recordOrphaned(key: string, { owner, attempt }: Holder): Promise<boolean> {
        return this.changes(GIVE_UP, [key, owner, attempt, ...uncertainty(ORPHANED)]);
    }

    /** Tells operators how a call ended whose owner had only stalled. The recorded reply stays. */
    public async noteLateReply(key: string, status: number): Promise<void> {
        const reason = `The worker stalled during this call, so the message went on as uncertain. The call then ended with status ${status}.`;
        await this.database.write(`UPDATE effects_ledger SET reason = $2 WHERE key = $1 AND reason IS NOT NULL`, [
            key,
            reason,
        ]);
    }

    public async keep(key: string): Promise<void> {
        await this.database.write(
            `UPDATE effects_ledger SET state = 'kept', changed_at = ${NOW} WHERE key = $1 AND state IN ('done', 'kept')`,
            [key],
        );
    }

    public heldBy(owner: string): Promise<{ key: string; attempt: number }[]> {
        const sql = `SELECT key, attempt FROM effects_ledger WHERE state = 'running' AND owner = $1`;
        return this.database.read(sql, [owner]);
    }

    /** Claims that cannot be sent again, and whose owner has left or was last seen before `silentSince`. */
    public abandoned(silentSince: number): Promise<(Holder & { key: string; node: string; caseId: string })[]> {
        return this.database.read(
            `SELECT key, owner, attempt, node, case_id AS "caseId" FROM effects_ledger
            WHERE state = 'running' AND resendable = 0
            AND NOT EXISTS (SELECT 1 FROM effects_owners WHERE id = owner AND seen_at >= $1) LIMIT 1000`,
            [silentSince],
        );
    }

    private async changes(sql: string, values: readonly SqlValue[]): Promise<boolean> {
        return (await this.database.write(sql, values)).length > 0;
    }
}
