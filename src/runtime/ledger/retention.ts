import type { Log } from '../../base/log';
import { deleteInBatches } from '../../store/prune';
import type { Database } from '../../store/types';
import { DAY_MS } from '../lifetimes';

const UNCERTAIN_DAYS = 365;

/** Orchesty keeps trash for 31 days, and a message from there may come back for a kept or an unsent record. */
const DAYS_KEPT = [
    [`state = 'done'`, 7],
    [`state = 'kept'`, 35],
    [`state = 'unsent'`, 35],
    [`state = 'running' AND resendable = 1`, 35],
] as const;

export async function pruneLedger(database: Database, log: Log, now: number): Promise<void> {
    for (const [condition, days] of DAYS_KEPT) {
        const where = { sql: `${condition} AND changed_at < $1`, values: [now - days * DAY_MS] };
        await deleteInBatches(database, 'effects_ledger', where);
    }
    const forgotten = await database.write<{ key: string; node: string; caseId: string }>(
        `DELETE FROM effects_ledger WHERE key IN
        (SELECT key FROM effects_ledger WHERE state = 'uncertain' AND changed_at < $1 LIMIT 200)
        RETURNING key, node, case_id AS "caseId"`,
        [now - UNCERTAIN_DAYS * DAY_MS],
    );
    for (const fields of forgotten) {
        log.warn(`An uncertain after effect was not dismissed in ${UNCERTAIN_DAYS} days, and is forgotten.`, fields);
    }
    await database.write('DELETE FROM effects_owners WHERE seen_at < $1', [now - 7 * DAY_MS]);
}
