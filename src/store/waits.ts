import { entryStatement } from './entries';
import { type Due, type LastArrival, lastArrival, type OutboxRow, type Posting } from './outbox';
import { deleteInBatches } from './prune';
import type { Database, EntryChange } from './types';
import { apply, type ChangeOf, VersionedTable } from './versioned';

/** How a wait ended. `operator`: completed by hand. `unstarted`: the call that should have led to a callback failed. */
export type Ending = 'callback' | 'error' | 'operator' | 'cancelled' | 'timeout' | 'unstarted';

/** The short columns of a wait, which are all that a poll reads. */
export interface Wait extends OutboxRow {
    /** Stands for one message at one node, across repeats and retries. */
    readonly key: string;
    /** `early`: a callback with no case yet. `settled`: it has its ending, which the message has not yet collected. */
    readonly state: 'early' | 'open' | 'settled' | 'finished';
    /** A digest of what a callback's URL names. */
    readonly address: string;
    readonly node: string;
    readonly app: string;
    readonly caseId: string;
    readonly openedAt: number;
    readonly deadline: number;
    /** When the message should have come to its node again; null while nobody expects it. */
    readonly expectedAt: number | null;
    readonly finishedAt: number | null;
    /** The highest counter that its message has had. Once it has finished, a higher one is a retry. */
    readonly counter: number;
    /** 0 while the starting call has not succeeded. */
    readonly started: number;
    /** How often the starting call has failed and was to be repeated. */
    readonly repeats: number;
    readonly ending: Ending | null;
    readonly keyHash: string | null;
    /** A random key, which a repeat of the starting call must send again. */
    readonly secret: string | null;
    /** That of the message's first run, so that a starting call has one idempotency key in every run. */
    readonly identity: string;
    /** Why its token has not reached its node, as a sentence. */
    readonly obstacle: string | null;
}

/** All but `body` and `message` are JSON of ours. */
export interface WaitContent {
    readonly notes: string;
    /** The result of a starting call that failed. */
    readonly failure: string | null;
    readonly headers: string;
    /** What the callbacks have brought. */
    readonly data: string;
    /** The message as it reached the node. */
    readonly body: string;
    /** The message as the starting call left it, when that changed it. */
    readonly message: string | null;
}

export type FullWait = Wait & WaitContent;
export type WaitChange = ChangeOf<FullWait & Posting>;

const SHORT =
    'key version state address node app caseId isLocal openedAt deadline expectedAt finishedAt counter started repeats ending keyHash secret identity token taker resume dueAt tries obstacle';
const SHORT_FIELDS = SHORT.split(' ') as (keyof Wait)[];
const CONTENT_FIELDS: (keyof WaitContent)[] = ['notes', 'failure', 'headers', 'data', 'body', 'message'];
const FIELDS: (keyof FullWait)[] = [...SHORT_FIELDS, ...CONTENT_FIELDS];

export const WAITS = new VersionedTable<FullWait>('effects_waits', FIELDS);

export const SELECT_WAITS = WAITS.select(SHORT_FIELDS);
const FIND = `${SELECT_WAITS} WHERE key = $1`;
const LOAD = `${WAITS.select(FIELDS)} WHERE key = $1`;
const CONTENT = `${WAITS.select(CONTENT_FIELDS)} WHERE key = $1 AND version = $2`;
const LIVE = `${WAITS.select(FIELDS)} WHERE address = $1 AND state IN ('open', 'early')`;
const LATEST = `${SELECT_WAITS} WHERE address = $1 ORDER BY opened_at DESC LIMIT 1`;
const DUE = `${WAITS.select([...SHORT_FIELDS, 'acceptedAt'])} WHERE is_local = $1 AND due_at <= $2 ORDER BY due_at LIMIT $3`;
// The sum keeps the index that is in this order, and holds every open wait, from being chosen.
const OPEN = `SELECT key FROM effects_waits WHERE state = 'open' AND case_id = $1 AND node = $2 AND is_local = $3
    ORDER BY opened_at + 0`;

/** The entry with the fingerprint of the last callback that ended a wait at an address. */
export const lastCallbackKey = (address: string): string => `callback:${address}`;

/** Every transition is one write that holds only if the row is as it was read. The loser of a race reads again. */
export class WaitRows {
    public constructor(private readonly database: Database) {}

    public find(key: string): Promise<Wait | undefined> {
        return this.one(FIND, key);
    }

    public load(key: string): Promise<FullWait | undefined> {
        return this.one(LOAD, key);
    }

    /** Undefined when the wait has changed since it was read. */
    public async withContent(wait: Wait): Promise<FullWait | undefined> {
        const [content] = await this.database.read<WaitContent>(CONTENT, [wait.key, wait.version]);
        return content && Object.assign({}, wait, content);
    }

    public async headersOf(key: string): Promise<Record<string, unknown>> {
        const row = await this.one<{ headers: string }>('SELECT headers FROM effects_waits WHERE key = $1', key);
        return JSON.parse(row?.headers ?? '{}') as Record<string, unknown>;
    }

    /** The open wait or the early callback at an address. */
    public live(address: string): Promise<FullWait | undefined> {
        return this.one(LIVE, address);
    }

    public latest(address: string): Promise<Wait | undefined> {
        return this.one(LATEST, address);
    }

    /** The open waits of a case at a node, oldest first. */
    public async openKeys(isLocal: number, node: string, caseId: string): Promise<string[]> {
        return (await this.database.read<{ key: string }>(OPEN, [caseId, node, isLocal])).map(({ key }) => key);
    }

    public due(isLocal: number, now: number, limit: number): Promise<Due<Wait>[]> {
        return this.database.read(DUE, [isLocal, now, limit]);
    }

    public lastArrival(isLocal: number, resume: string): Promise<LastArrival | undefined> {
        return lastArrival(this.database, 'effects_waits', isLocal, resume);
    }

    /** The wait as it now is, or undefined when another writer came first. */
    public async change<Row extends Wait>(wait: Row, change: WaitChange): Promise<Row | undefined> {
        const isChanged = await apply(this.database, WAITS.alteration(wait, change));
        return isChanged ? Object.assign({ ...wait, version: wait.version + 1 }, change) : undefined;
    }

    /** All or nothing: `wait` takes the place of `replaced`, and `changed` is changed. False when another writer came first. */
    public insert(wait: FullWait, replaced: readonly Wait[] = [], changed?: [Wait, WaitChange]): Promise<boolean> {
        const before = [
            ...(changed ? [WAITS.alteration(...changed)] : []),
            ...replaced.map((other) => WAITS.removal(other)),
        ];
        return before.length === 0
            ? apply(this.database, WAITS.insertion(wait))
            : this.database.writeAll([...before, WAITS.insertion(wait)]);
    }

    /** Stores a callback, with the entry that tells its copies. False when another writer came first to either. */
    public receive(wait: FullWait, isNew: boolean, change: WaitChange, entry?: EntryChange): Promise<boolean> {
        const write = isNew ? WAITS.insertion({ ...wait, ...change }) : WAITS.alteration(wait, change);
        return entry ? this.database.writeAll([write, entryStatement(entry)]) : apply(this.database, write);
    }

    /** False when another writer came first. */
    public remove(wait: Wait): Promise<boolean> {
        return apply(this.database, WAITS.removal(wait));
    }

    /** Not a transition, so it makes no other writer lose. */
    public async expect({ key, version }: Wait, time: number): Promise<void> {
        await this.database.write('UPDATE effects_waits SET expected_at = $3 WHERE key = $1 AND version = $2', [
            key,
            version,
            time,
        ]);
    }

    public deleteFinished(before: number): Promise<void> {
        return deleteInBatches(this.database, 'effects_waits', { sql: 'finished_at < $1', values: [before] });
    }

    public expiredEarly(now: number): Promise<Wait[]> {
        return this.database.read(`${SELECT_WAITS} WHERE state = 'early' AND deadline <= $1 LIMIT 5000`, [now]);
    }

    /** The worker's own waits at these nodes whose message polls, and has no starting call left to make. */
    public polling(nodes: readonly string[], limit: number): Promise<Wait[]> {
        const where = `state IN ('open', 'settled') AND expected_at IS NOT NULL AND token IS NULL AND started = 1
            AND resume IS NULL AND is_local = 0 AND node IN (${nodes.map((_, index) => `$${index + 2}`).join(', ')})`;
        return this.database.read(`${SELECT_WAITS} WHERE ${where} LIMIT $1`, [limit, ...nodes]);
    }

    /** Those that were due and expected before `time`, and that no token is posted for. */
    public lostBefore(time: number): Promise<Wait[]> {
        const where = `state IN ('open', 'settled') AND deadline < $1 AND expected_at < $1 AND due_at IS NULL`;
        return this.database.read(`${SELECT_WAITS} WHERE ${where} LIMIT 5000`, [time]);
    }

    private async one<Row>(sql: string, value: string): Promise<Row | undefined> {
        return (await this.database.read<Row>(sql, [value]))[0];
    }
}
