import type { Log } from '../../base/log';
import { deleteInBatches } from '../../store/prune';
import type { Database } from '../../store/types';
import { DAY_MS, RETRY_WINDOW_MS } from '../lifetimes';

const UNCERTAIN_DAYS = 365;

/** A message from the trash may come back for a kept or an unsent record. */
const KEPT_MS = [
    [`state = 'done'`, 7 * DAY_MS],
    [`state = 'kept'`, RETRY_WINDOW_MS],
    [`state = 'unsent'`, RETRY_WINDOW_MS],
    [`state = 'running' AND resendable = 1`, RETRY_WINDOW_MS],
] as const;

export async function pruneLedger(database: Database, log: Log, now: number): Promise<void> {
    for (const [condition, keptMs] of KEPT_MS) {
        const where = { sql: `${condition} AND changed_at < $1`, values: [now - keptMs] };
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
