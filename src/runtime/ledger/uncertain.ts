import { containing } from '../../store/search';
import { NOW } from '../../store/driver';
import type { Database } from '../../store/types';
import type { UncertainEffect, UncertainFilter } from './types';

const MATCHING = `FROM effects_ledger WHERE state = 'uncertain' AND ($1 = '%%' OR
    LOWER(key || ' ' || node || ' ' || case_id || ' ' || reason || ' ' || COALESCE(body, '')) LIKE LOWER($1) ESCAPE '!')`;

/** Newest first. Looking does not create the store. */
export async function listUncertain(database: Database, filter: UncertainFilter): Promise<UncertainEffect[]> {
    if (!(await database.exists())) return [];
    return database.read(
        `SELECT key, node, case_id AS "caseId", COALESCE(body, '') AS body, reason, changed_at AS at ${MATCHING}
        ORDER BY changed_at DESC, key LIMIT $2 OFFSET $3`,
        [containing(filter.search), filter.limit, filter.offset ?? 0],
    );
}

export async function countUncertain(database: Database, search?: string): Promise<number> {
    if (!(await database.exists())) return 0;
    const [row] = await database.read<{ count: number }>(`SELECT COUNT(*) AS count ${MATCHING}`, [containing(search)]);
    return row?.count ?? 0;
}

/** The record itself stays, or a redelivery would send the call again. */
export async function dismissUncertain(database: Database, key: string): Promise<boolean> {
    if (!(await database.exists())) return false;
    const sql = `UPDATE effects_ledger SET state = 'kept', changed_at = ${NOW}, body = NULL, reason = NULL
        WHERE key = $1 AND state = 'uncertain' RETURNING 1`;
    return (await database.write(sql, [key])).length > 0;
}
