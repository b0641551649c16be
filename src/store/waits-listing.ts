import { containing } from './search';
import type { Database } from './types';
import { SELECT_WAITS, type Wait } from './waits';

/**
 * What an operator sees. `overdue`: past its deadline, and no worker has acted on that. `answered`: ended, and the
 * message is about to go on. `abandoned`: Orchesty should have brought the message to its node, and has not.
 */
export const WAIT_STATES = ['open', 'overdue', 'answered', 'abandoned', 'early', 'finished'] as const;
export type WaitState = (typeof WAIT_STATES)[number];

export interface WaitFilter {
    /** Default: every state but `finished`. */
    readonly state?: WaitState | 'all';
    /** Part of the case id, the node or the wait's id. */
    readonly search?: string;
    readonly limit: number;
    readonly offset?: number;
}

/** Orchesty holds repeats back for a minute at a time while a worker restarts. */
const ABANDONED_AFTER_MS = 5 * 60_000;

const SHOWN = `CASE WHEN state IN ('early', 'finished') THEN state
    WHEN expected_at + ${ABANDONED_AFTER_MS} < $1 THEN 'abandoned'
    WHEN state = 'settled' THEN 'answered' WHEN deadline <= $1 THEN 'overdue' ELSE 'open' END`;
const MATCHES = `($2 = '%%' OR LOWER(case_id || ' ' || node || ' ' || key) LIKE LOWER($2) ESCAPE '!')`;

const STORED: Readonly<Record<WaitState | 'all' | 'unfinished', string>> = {
    open: `'open'`,
    overdue: `'open'`,
    answered: `'settled'`,
    abandoned: `'open', 'settled'`,
    early: `'early'`,
    finished: `'finished'`,
    unfinished: `'early', 'open', 'settled'`,
    all: `'early', 'open', 'settled', 'finished'`,
};

export type ListedWait = Wait & { readonly shown: WaitState };

const SELECT_LISTED = SELECT_WAITS.replace('SELECT', `SELECT ${SHOWN} AS shown,`);

/** The waits as operators see them. */
export class WaitListing {
    public constructor(private readonly database: Database) {}

    /** Newest first. */
    public list({ state, search, limit, offset = 0 }: WaitFilter): Promise<ListedWait[]> {
        const order = 'ORDER BY opened_at DESC, key DESC';
        const page = `SELECT key FROM effects_waits WHERE state IN (${STORED[state ?? 'unfinished']})
            AND $3 IN ('all', ${SHOWN}) AND ${MATCHES} ${order} LIMIT $4 OFFSET $5`;
        const values = [Date.now(), containing(search), state ?? 'all', limit, offset];
        return this.database.read(`${SELECT_LISTED} WHERE key IN (${page}) ${order}`, values);
    }

    public count(search?: string): Promise<{ shown: WaitState; count: number }[]> {
        const sql = `SELECT ${SHOWN} AS shown, COUNT(*) AS count FROM effects_waits WHERE ${MATCHES} GROUP BY 1`;
        return this.database.read(sql, [Date.now(), containing(search)]);
    }

    public async find(key: string): Promise<ListedWait | undefined> {
        return (await this.database.read<ListedWait>(`${SELECT_LISTED} WHERE key = $2`, [Date.now(), key]))[0];
    }

    /** Up to two of a case's waits, the unfinished ones first. */
    public ofCase(caseId: string): Promise<ListedWait[]> {
        const order = `ORDER BY state = 'finished', opened_at DESC`;
        const page = `SELECT key FROM effects_waits WHERE case_id = $2 ${order} LIMIT 2`;
        return this.database.read(`${SELECT_LISTED} WHERE key IN (${page}) ${order}`, [Date.now(), caseId]);
    }
}
