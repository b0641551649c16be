import { bytewiseCases, counting, findMatches, FOLDED_CASE, QUICK_ROWS, type Search } from './search';
import { WAIT_STATES, type WaitState } from './states';
import type { Database } from './types';
import { SELECT_WAITS, type Wait } from './waits';

/** `search` is part of the case id, the node or the wait's id. */
export interface WaitFilter extends Search {
    /** Default: every state but `finished`. */
    readonly state?: WaitState | 'all';
    readonly limit: number;
    readonly offset?: number;
}

/** Orchesty holds repeats back for a minute at a time while a worker restarts. */
export const ABANDONED_AFTER_MS = 5 * 60_000;

const SHOWN = `CASE WHEN state IN ('early', 'finished') THEN state
    WHEN expected_at + ${ABANDONED_AFTER_MS} < $1 THEN 'abandoned'
    WHEN state = 'settled' THEN 'answered' WHEN deadline <= $1 THEN 'overdue' ELSE 'open' END`;

export const WAIT_LISTING_SCHEMA = [
    // Why its token has not reached its node.
    'ALTER TABLE effects_waits ADD COLUMN obstacle TEXT',
    bytewiseCases('effects_waits'),
    `CREATE INDEX effects_waits_search ON effects_waits (${FOLDED_CASE})`,
    'CREATE INDEX effects_waits_opened ON effects_waits (opened_at)',
    `CREATE INDEX effects_waits_deadline ON effects_waits (state, deadline, expected_at) WHERE state = 'open'`,
    'CREATE INDEX effects_waits_expected ON effects_waits (expected_at, opened_at, state) WHERE expected_at IS NOT NULL',
];

const IS_EXPECTED = `COALESCE(expected_at, $1) + ${ABANDONED_AFTER_MS} >= $1`;
const NEWEST = 'opened_at DESC, key DESC';

/** Each list's condition and order, which one index serves. `|| ''` and `+ 0` keep the others from being chosen. */
const LISTS: Readonly<Record<WaitState | 'all' | 'unfinished', readonly [where: string, order: string]>> = {
    open: [`state = 'open' AND deadline + 0 > $1 AND ${IS_EXPECTED}`, NEWEST],
    overdue: [`state = 'open' AND deadline <= $1 AND ${IS_EXPECTED}`, 'deadline DESC'],
    answered: [`state = 'settled' AND ${IS_EXPECTED}`, NEWEST],
    abandoned: [
        `expected_at < CAST($1 AS BIGINT) - ${ABANDONED_AFTER_MS} AND state || '' IN ('open', 'settled')`,
        'expected_at DESC, opened_at DESC',
    ],
    early: [`state = 'early'`, NEWEST],
    finished: [`state = 'finished'`, NEWEST],
    unfinished: [`state IN ('early', 'open', 'settled')`, NEWEST],
    all: ['TRUE', NEWEST],
};

export type ListedWait = Wait & { readonly shown: WaitState };

/** What a list shows of a wait. */
export type WaitLine = Pick<
    ListedWait,
    'key' | 'node' | 'caseId' | 'shown' | 'ending' | 'token' | 'isLocal' | 'openedAt' | 'deadline' | 'finishedAt'
>;

export interface WaitPage {
    readonly waits: WaitLine[];
    /** Of the matches in every state. */
    readonly counts: Record<WaitState, number>;
    readonly isPartial: boolean;
}

const SELECT_LISTED = SELECT_WAITS.replace('SELECT', `SELECT ${SHOWN} AS shown,`);
const LINE = `key, node, case_id AS "caseId", ${SHOWN} AS shown, ending, token, is_local AS "isLocal",
    opened_at AS "openedAt", deadline, finished_at AS "finishedAt"`;

function countsBy(count: (state: WaitState) => number): Record<WaitState, number> {
    return Object.fromEntries(WAIT_STATES.map((state) => [state, count(state)])) as Record<WaitState, number>;
}

/** The waits as operators see them. Looking does not create the store. */
export class WaitListing {
    public constructor(private readonly database: Database) {}

    /** Newest first; the overdue and the abandoned by when they became so. A search puts its best matches first. */
    public async page(filter: WaitFilter): Promise<WaitPage> {
        const { state, search, limit, offset = 0 } = filter;
        if (!(await this.database.exists())) return { waits: [], counts: countsBy(() => 0), isPartial: false };
        if (search?.trim()) return this.search(filter);
        const [where, order] = LISTS[state ?? 'unfinished'];
        const page = `SELECT key FROM effects_waits WHERE ${where} ORDER BY ${order} LIMIT $2 OFFSET $3`;
        const sql = `SELECT ${LINE} FROM effects_waits WHERE key IN (${page}) ORDER BY ${order}`;
        const [waits, counts] = await Promise.all([
            this.database.read<WaitLine>(sql, [Date.now(), limit, offset]),
            this.count(filter.isQuick),
        ]);
        return { waits, counts, isPartial: false };
    }

    public async count(isQuick = false): Promise<Record<WaitState, number>> {
        const counts = WAIT_STATES.map((state) => {
            const [where, order] = LISTS[state];
            // Without an order PostgreSQL would read the table until it has found enough.
            const from = `FROM effects_waits WHERE ${where} ${isQuick ? `ORDER BY ${order}` : ''}`;
            return `${counting(from, isQuick)} AS "${state}"`;
        });
        const [row] = (await this.database.exists())
            ? await this.database.read<Record<WaitState, number>>(`SELECT ${counts.join(', ')}`, [Date.now()])
            : [];
        return countsBy((state) => row?.[state] ?? 0);
    }

    /** The JSON of each start node through which one of the latest waits at a node has come back. */
    public async provenStarts(node: string): Promise<string[]> {
        const latest = `SELECT node, resume, taker FROM effects_waits ORDER BY opened_at DESC LIMIT ${QUICK_ROWS}`;
        const sql = `SELECT DISTINCT resume FROM (${latest}) AS latest WHERE node = $1 AND taker IS NOT NULL`;
        return (await this.database.read<{ resume: string }>(sql, [node])).map(({ resume }) => resume);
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

    private async search(filter: WaitFilter): Promise<WaitPage> {
        const { state, limit, offset = 0 } = filter;
        const searched = {
            table: 'effects_waits',
            where: 'TRUE',
            columns: `${LINE}, opened_at AS at`,
            value: Date.now(),
            time: 'opened_at',
            text: `case_id || ' ' || node || ' ' || key`,
        };
        const { rows, isPartial } = await findMatches<WaitLine & { at: number }>(this.database, searched, filter);
        const listed = rows.filter(({ shown }) => (state ? state === 'all' || shown === state : shown !== 'finished'));
        const counts = countsBy((counted) => rows.filter(({ shown }) => shown === counted).length);
        return { waits: listed.slice(offset, offset + limit), counts, isPartial };
    }
}
