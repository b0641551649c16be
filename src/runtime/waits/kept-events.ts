import { hasCode, messageOf } from '../../base/errors';
import { Refusal } from '../../effects/receive/receiver';
import type { EventChange, EventRow } from '../../store/events';
import { RETRY_WINDOW_MS } from '../../store/retention';
import type { FullWait } from '../../store/waits';
import { textHeader } from '../running/headers';
import { Suspension } from '../running/result';
import { CallbackChange } from './callback-change';
import { localFlag, type WaitContext } from './context';
import { headersIn } from './message';
import { isParked } from './transitions';
import type { WaitingNode } from './waiting-node';

/** A kept event is offered once more after this long, in case its worker died before the first offer. */
export const OFFER_AGAIN_MS = 5000;
export const MAX_REASON = 1000;

/** The trash may hold its run, or an operator may want it, for longer than its id is remembered. */
export function finishingEvent(
    { rememberUntil }: Pick<EventRow, 'rememberUntil'>,
    state: 'started' | 'delivered' | 'failed' | 'expired' | 'dismissed',
): EventChange {
    return { state, dueAt: null, expiresAt: Math.max(rememberUntil, Date.now() + RETRY_WINDOW_MS) };
}

/**
 * Brings together waits and the events that a trigger has routed to them. Each side is stored first and then looks
 * for the other, so whichever comes second finds its match.
 */
export class KeptEvents {
    public constructor(private readonly context: WaitContext) {}

    /**
     * Ends the oldest open wait of its case, if there is one. Gives the event as it now is; or, when the store or a
     * process cannot take it now, undefined, and the sweeper comes back to it.
     */
    public async offer(event: EventRow): Promise<EventRow | undefined> {
        const { rows, waitingNodes, host } = this.context;
        const { events } = host.store;
        try {
            for (const waiting of waitingNodes.values()) {
                if (!waiting.eventNames.includes(event.wait ?? '')) continue;
                for (const key of await rows.openKeys(event.isLocal, waiting.id, event.caseId ?? ''))
                    if (await this.end(waiting, key, event)) return await events.load(event.key);
            }
            return event;
        } catch (error) {
            const about = { trigger: event.triggerId, event: event.key, reason: messageOf(error) };
            host.log.warn('An event has not ended its wait, and is tried again.', about);
            const pause = error instanceof Suspension ? error.result.seconds * 1000 : OFFER_AGAIN_MS;
            await events.change(event, { dueAt: Math.ceil(Date.now() + pause) }).catch(() => undefined);
            return undefined;
        }
    }

    /** Whether the wait has ended since it was last read. */
    public async take(waiting: WaitingNode, key: string): Promise<boolean> {
        const { rows, host } = this.context;
        const wait = await rows.find(key);
        if (wait?.state !== 'open') return false;
        const isOwn = ({ wait: name, isLocal, rememberUntil }: EventRow): boolean =>
            waiting.eventNames.includes(name ?? '') && isLocal === wait.isLocal && rememberUntil > Date.now();
        const events = (await host.store.events.keptFor(wait.caseId)).filter(isOwn);
        for (const event of events) await this.end(waiting, key, event);
        return events.length > 0 && (await rows.find(key))?.state !== 'open';
    }

    /** Offers those that are due, and lets the overdue ones expire. Gives how many were due. */
    public async sweep(limit: number): Promise<number> {
        const { store, log } = this.context.host;
        const due = await store.events.due(localFlag(this.context), Date.now(), limit, 'kept');
        const check = async (event: EventRow): Promise<void> => {
            if (event.rememberUntil > Date.now()) {
                if ((await this.offer(event))?.state === 'kept')
                    await store.events.change(event, { dueAt: event.rememberUntil });
            } else if (await store.events.change(event, finishingEvent(event, 'expired'))) {
                const { triggerId: trigger, key, caseId } = event;
                log.warn('An event expired before its wait opened.', { trigger, event: key, caseId: caseId ?? '' });
            }
        };
        await Promise.all(due.map(check));
        return due.length;
    }

    /** True when the event is kept no more, and false when this wait is not for it. */
    private async end(waiting: WaitingNode, key: string, { key: eventKey }: EventRow): Promise<boolean> {
        const { context } = this;
        const { store, log, secrets } = context.host;
        for (let accepted: CallbackChange | undefined; ;) {
            const wait = await context.rows.load(key);
            if (wait?.state !== 'open' || wait.deadline <= Date.now()) return false;
            const event = await store.events.load(eventKey);
            if (event?.state !== 'kept') return true;
            if (!isSameUser(event, wait)) return false;
            try {
                const content = waiting.receiver.contentOfEvent?.(event.body) ?? event.body;
                accepted ??= await CallbackChange.prepare(context, waiting, wait, { content, isFinal: true });
                const delivered = finishingEvent(event, 'delivered');
                if (!(await store.events.deliver(event, delivered, wait, accepted.changeFor(wait)))) continue;
                if (isParked(wait)) context.wake();
                await accepted.afterStoring();
            } catch (error) {
                if (error instanceof Suspension || hasCode(error, 'store')) throw error;
                const cause =
                    error instanceof Refusal ? error.problems.map(({ detail }) => detail).join(' ') : messageOf(error);
                const reason = secrets.mask(`"${waiting.id}" cannot take it. ${cause}`, MAX_REASON);
                if (!(await store.events.change(event, { ...finishingEvent(event, 'failed'), reason }))) continue;
                log.warn(`An event is stored, but has failed. ${reason}`, {
                    trigger: event.triggerId,
                    event: event.key,
                });
            }
            return true;
        }
    }
}

/** Each user has a secret of their own, and must not end another's wait with it. */
function isSameUser({ userId }: EventRow, wait: FullWait): boolean {
    return userId === '' || userId === textHeader(headersIn(wait), 'user');
}
