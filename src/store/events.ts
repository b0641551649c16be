import { type Due, type LastArrival, lastArrival, type OutboxRow, type Posting } from './outbox';
import { deleteInBatches } from './prune';
import type { EventState } from './states';
import type { Database } from './types';
import { apply, type ChangeOf, VersionedTable } from './versioned';
import { type Wait, type WaitChange, WAITS } from './waits';

/** The short columns of an event that came to a trigger. */
export interface EventRow extends OutboxRow {
    /** A later event has a greater key. */
    readonly key: string;
    readonly state: EventState;
    readonly triggerId: string;
    /** Empty for a trigger with no application. */
    readonly userId: string;
    /** What its copies have in common. */
    readonly eventId: string;
    /** Among which events `eventId` is unique. Its own key, once a later event has taken the id over. */
    readonly scope: string;
    readonly receivedAt: number;
    readonly rememberUntil: number;
    /** When it is deleted; null while it is on its way. */
    readonly expiresAt: number | null;
    /** The effect that its route names, in lower case. */
    readonly wait: string | null;
    readonly caseId: string | null;
    /** Why it failed. */
    readonly reason: string | null;
}

export interface FullEvent extends EventRow {
    /** JSON: its headers and its query. */
    readonly request: string;
    readonly body: string;
}

export type EventChange = ChangeOf<FullEvent & Posting>;

export interface EventFilter {
    readonly trigger?: string;
    readonly state?: EventState;
    /** The whole id that its sender gave it. */
    readonly eventId?: string;
    /** The key of the last event of the page before. */
    readonly before?: string;
    readonly limit: number;
}

const SHORT =
    'key version state isLocal triggerId userId eventId scope receivedAt rememberUntil expiresAt token taker resume dueAt tries wait caseId reason';
const SHORT_FIELDS = SHORT.split(' ') as (keyof EventRow)[];
const EVENTS = new VersionedTable<FullEvent>('effects_events', [...SHORT_FIELDS, 'request', 'body']);

/** Keys are hexadecimal. */
const AFTER_EVERY_KEY = 'g';

const SELECT = EVENTS.select(SHORT_FIELDS);
const LOAD = `${EVENTS.select()} WHERE key = $1`;
const WITH_ID = `${SELECT} WHERE event_id = $1 AND scope = $2`;
const DUE = `${EVENTS.select([...SHORT_FIELDS, 'acceptedAt'])}
    WHERE is_local = $1 AND state = $2 AND due_at <= $3 ORDER BY due_at LIMIT $4`;
const LATEST = `${SELECT} WHERE key < $2 ORDER BY key DESC LIMIT $1`;
// `|| ''` keeps a column's own index out of the plan.
const WITH_SENDERS_ID = `${SELECT} WHERE event_id = $3 AND key || '' < $2 AND $4 IN ('', state) AND $5 IN ('', trigger_id)
    ORDER BY key || '' DESC LIMIT $1`;
// These compare whole rows, which only one index can do. With `=`, PostgreSQL may walk another and filter it.
const OF_TRIGGER = `${SELECT} WHERE (trigger_id, key) > ($3, '') AND (trigger_id, key) < ($3, $2)
    ORDER BY trigger_id DESC, key DESC LIMIT $1`;
const OF_TRIGGER_IN_STATE = `${SELECT} WHERE (state, trigger_id, key) > ($4, $3, '') AND (state, trigger_id, key) < ($4, $3, $2)
    ORDER BY state DESC, trigger_id DESC, key DESC LIMIT $1`;
const NEXT_TRIGGER = `SELECT state, trigger_id AS "triggerId" FROM effects_events
    WHERE (state, trigger_id, key) > ($1, $2, '${AFTER_EVERY_KEY}') ORDER BY state, trigger_id, key LIMIT 1`;
const KEPT = `${SELECT} WHERE state = 'kept' AND case_id = $1`;

/** As with waits, every transition holds only if the row is as it was read. */
export class EventRows {
    public constructor(private readonly database: Database) {}

    public async load(key: string): Promise<FullEvent | undefined> {
        return (await this.database.read<FullEvent>(LOAD, [key]))[0];
    }

    /** The event that holds the id of `event`. */
    public async withIdOf({ eventId, scope }: EventRow): Promise<EventRow | undefined> {
        return (await this.database.read<EventRow>(WITH_ID, [eventId, scope]))[0];
    }

    public due(isLocal: number, now: number, limit: number, state: EventState = 'pending'): Promise<Due<EventRow>[]> {
        return this.database.read(DUE, [isLocal, state, now, limit]);
    }

    public lastArrival(isLocal: number, resume: string): Promise<LastArrival | undefined> {
        return lastArrival(this.database, EVENTS.name, isLocal, resume);
    }

    /** Oldest first. */
    public async keptFor(caseId: string): Promise<EventRow[]> {
        // With ORDER BY, SQLite would walk every kept event by the index of states.
        return (await this.database.read<EventRow>(KEPT, [caseId])).sort((a, b) => (a.key < b.key ? -1 : 1));
    }

    /** False when another event holds its id. */
    public insert(event: FullEvent): Promise<boolean> {
        return apply(this.database, EVENTS.insertion(event));
    }

    /** Gives the id of `earlier` to `event`. The earlier one stays only when it is another event, and not a copy. */
    public supersede(earlier: EventRow, event: FullEvent, isCopy: boolean): Promise<boolean> {
        const release = isCopy ? EVENTS.removal(earlier) : EVENTS.alteration(earlier, { scope: earlier.key });
        return this.database.writeAll([release, EVENTS.insertion(event)]);
    }

    /** The event as it now is, or undefined when another writer came first. */
    public async change<Row extends EventRow>(event: Row, change: EventChange): Promise<Row | undefined> {
        const isChanged = await apply(this.database, EVENTS.alteration(event, change));
        return isChanged ? { ...event, ...change, version: event.version + 1 } : undefined;
    }

    /** Changes an event and the wait that it ends, both or neither. */
    public deliver(event: EventRow, change: EventChange, wait: Wait, ending: WaitChange): Promise<boolean> {
        return this.database.writeAll([EVENTS.alteration(event, change), WAITS.alteration(wait, ending)]);
    }

    /** Newest first. A page is found by an index, so the last costs what the first does. */
    public async list(filter: EventFilter): Promise<EventRow[]> {
        const { trigger, state, eventId, before = AFTER_EVERY_KEY, limit } = filter;
        if (eventId !== undefined)
            return this.database.read(WITH_SENDERS_ID, [limit, before, eventId, state ?? '', trigger ?? '']);
        if (trigger === undefined && state !== undefined) return this.listInState(state, filter);
        if (trigger === undefined) return this.database.read(LATEST, [limit, before]);
        if (state === undefined) return this.database.read(OF_TRIGGER, [limit, before, trigger]);
        return this.database.read(OF_TRIGGER_IN_STATE, [limit, before, trigger, state]);
    }

    /** The states that an operator watches. The others may hold millions. */
    public countUnfinished(): Promise<{ state: EventState; count: number }[]> {
        return this.database.read(`SELECT state, COUNT(*) AS count FROM effects_events
            WHERE state IN ('pending', 'kept', 'failed', 'expired') GROUP BY state`);
    }

    public prune(now: number): Promise<void> {
        return deleteInBatches(this.database, EVENTS.name, { sql: 'expires_at <= $1', values: [now] });
    }

    /** The index of states has each trigger's events together, so this steps from trigger to trigger. */
    private async listInState(state: EventState, filter: EventFilter): Promise<EventRow[]> {
        const pages: EventRow[][] = [];
        const after = async (trigger: string): Promise<string | undefined> => {
            const [next] = await this.database.read<EventRow>(NEXT_TRIGGER, [state, trigger]);
            return next?.state === state ? next.triggerId : undefined;
        };
        for (let trigger = await after(''); trigger !== undefined; trigger = await after(trigger))
            pages.push(await this.list({ ...filter, trigger }));
        return pages
            .flat()
            .sort((left, right) => (left.key < right.key ? 1 : -1))
            .slice(0, filter.limit);
    }
}
