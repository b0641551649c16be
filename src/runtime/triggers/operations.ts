import { EffectError } from '../../base/errors';
import { suggest } from '../../base/suggest';
import type { Named } from '../../config/sections';
import type { StartNode } from '../../effects/receive/receiver';
import { addDuration } from '../../language/expression/date-time';
import type { Value } from '../../language/value';
import type { EventFilter, EventRow, FullEvent } from '../../store/events';
import type { EventState } from '../../store/states';
import { redact } from '../redact';
import type { WaitContext } from '../waits/context';
import { finishingEvent } from '../waits/kept-events';
import { TriggerEvent } from './event';
import { routing } from './routing';
import { decide, type Trigger } from './trigger';

/** An event as operators see it. Times are epoch milliseconds. */
export interface EventEntry {
    readonly id: string;
    readonly trigger: string;
    /** What its sender calls it. */
    readonly eventId: string;
    readonly user: string | null;
    readonly state: EventState;
    /** Whether it came to a trial run. */
    readonly local: boolean;
    readonly receivedAt: number;
    readonly start: StartNode | null;
    /** The correlation id of the run that took it. */
    readonly run: string | null;
    readonly wait: string | null;
    readonly caseId: string | null;
    /** Why it failed. */
    readonly reason: string | null;
}

/** With secrets masked. */
export type EventDetails = EventEntry & Readonly<Record<'headers' | 'query' | 'body', Value>>;

export interface EventPage {
    readonly events: EventEntry[];
    /** The `before` of the next page; null on the last. */
    readonly next: string | null;
}

interface ResendOptions {
    readonly force?: boolean;
    readonly seen?: Pick<EventEntry, 'state' | 'run'>;
}

export type EventCounts = Record<'pending' | 'kept' | 'failed' | 'expired', number>;

export function entryOf(event: EventRow): EventEntry {
    const { key: id, triggerId: trigger, eventId, userId, state, receivedAt, resume, wait, caseId, reason } = event;
    const start = resume === null ? null : (JSON.parse(resume) as StartNode);
    const [user, local] = [userId || null, event.isLocal === 1];
    return { id, trigger, eventId, user, state, local, receivedAt, start, run: event.taker, wait, caseId, reason };
}

function refuse(sentence: string): never {
    throw new EffectError('input', sentence);
}

/**
 * What the `events` command does. An `id` is ours, a run's token, or the sender's id of one event.
 * What cannot be done rejects with an `EffectError` of code `input`. Nothing here creates the store.
 */
export class EventOperations {
    public constructor(
        private readonly context: WaitContext,
        private readonly triggers: Named<Trigger | undefined>,
    ) {}

    public trigger(name: string): Trigger {
        const known = this.triggers.values().flatMap((trigger) => trigger?.id ?? []);
        return this.triggers.get(name) ?? refuse(`There is no trigger "${name}".${suggest(name, known)}`);
    }

    /** Newest first. */
    public async list(filter: EventFilter): Promise<EventPage> {
        const { store } = this.context.host;
        const trigger = filter.trigger && (await this.storedName(filter.trigger));
        const rows = (await store.exists())
            ? await store.events.list({ ...filter, trigger, limit: filter.limit + 1 })
            : [];
        const events = rows.slice(0, filter.limit).map(entryOf);
        return { events, next: rows.length > filter.limit ? (events.at(-1)?.id ?? null) : null };
    }

    public async counts(): Promise<EventCounts> {
        const { store } = this.context.host;
        const found = (await store.exists()) ? await store.events.countUnfinished() : [];
        const counts = Object.fromEntries(found.map(({ state, count }) => [state, count]));
        return { pending: 0, kept: 0, failed: 0, expired: 0, ...counts };
    }

    public async show(id: string): Promise<EventDetails> {
        const row = await this.load(id);
        const { settings, secrets } = this.context.host;
        const content = {
            ...(JSON.parse(row.request) as object),
            body: TriggerEvent.stored(row, settings.limits.nesting).content,
        };
        return { ...entryOf(row), ...(redact(content as Value, secrets) as object) } as EventDetails;
    }

    /** The body, exactly as a run gets it. */
    public async export(id: string): Promise<string> {
        return (await this.load(id)).body;
    }

    /**
     * Takes the event through its trigger's present routes, for a running worker to send on. One that has started a
     * run or ended a wait does that a second time, so it needs `force`. With `seen`, it must still be as it was shown.
     */
    public async resend(id: string, { force = false, seen }: ResendOptions = {}): Promise<EventEntry> {
        const { host, wake } = this.context;
        for (let row = await this.load(id); ; row = await this.load(row.key)) {
            const trigger = this.triggers.get(row.triggerId);
            if (trigger === undefined) refuse(`The trigger "${row.triggerId}" is not configured, or has a mistake.`);
            if (seen !== undefined && (seen.state !== row.state || seen.run !== row.taker))
                refuse('The event has changed since it was shown. Someone may have sent it again.');
            if (!force && (row.state === 'started' || row.state === 'delivered')) {
                const done = row.state === 'started' ? `started the run ${row.taker ?? ''}` : 'ended its wait';
                refuse(`The event has ${done}, and sending it again repeats what that did. Add --force to do so.`);
            }
            const decision = decide(trigger, TriggerEvent.stored(row, host.settings.limits.nesting));
            if (decision.kind === 'failed') refuse(decision.reason);
            if (decision.kind === 'ignored' || decision.kind === 'respond')
                refuse(`No route of "${trigger.id}" sends this event on.`);
            const now = Date.now();
            const change = { ...routing(decision, addDuration(now, trigger.remember), host), dueAt: now };
            const sent = await host.store.events.change(row, change);
            if (sent === undefined) continue;
            wake();
            return entryOf(sent);
        }
    }

    /** Gives the event up. A run that is queued for it stops, and a later copy is still a duplicate. */
    public async dismiss(id: string): Promise<EventEntry> {
        const { host } = this.context;
        for (let row = await this.load(id); ; row = await this.load(row.key)) {
            if (row.state === 'started' || row.state === 'delivered') refuse(`The event is ${row.state} already.`);
            const dismissed = await host.store.events.change(row, { ...finishingEvent(row, 'dismissed'), token: null });
            if (dismissed !== undefined) return entryOf(dismissed);
        }
    }

    /** The events of a trigger that is no longer configured can still be listed. */
    private async storedName(name: string): Promise<string> {
        const { store } = this.context.host;
        const isGone = this.triggers.get(name) === undefined && (await store.exists());
        const [kept] = isGone ? await store.events.list({ trigger: name, limit: 1 }) : [];
        return kept?.triggerId ?? this.trigger(name).id;
    }

    private async load(id: string): Promise<FullEvent> {
        const { store } = this.context.host;
        const unknown = `No stored event has the id "${id}".`;
        if (!(await store.exists())) refuse(unknown);
        const byKey = await store.events.load(id.replace(/^(\w{32})\.\w{32}$/, '$1'));
        if (byKey !== undefined) return byKey;
        const [first, second] = await store.events.list({ eventId: id, limit: 2 });
        if (second !== undefined) refuse(`Several events have the id "${id}". "events list --id" shows their own ids.`);
        return (first && (await store.events.load(first.key))) ?? refuse(unknown);
    }
}
