import { toText } from '../language/json';
import { isRecord } from '../language/value';
import type { Runtime } from '../loading/load';
import type { EventEntry } from '../runtime/triggers/operations';
import { EVENT_STATES } from '../store/states';
import type { Done } from './actions';
import { type ApiCall, choiceIn, onlyFields, orNotFound, Refusal, type Routes, textField } from './api';
import { messageView } from './masking';
import type { EventRow, EventView, Page, TriggerRow } from './stored-views';
import { PAGE_SIZE, type Pair } from './views';

function rowOf(event: EventEntry): EventRow {
    const { id, trigger: node, eventId, user, state, local, receivedAt: at, start, run, wait, caseId, reason } = event;
    return {
        ...{ id, node, eventId, state, local, at },
        user: user ?? undefined,
        start: start ?? undefined,
        run: run === null ? undefined : { id: run },
        wait: wait === null ? undefined : { node: wait, caseId: caseId ?? '' },
        reason: reason ?? undefined,
    };
}

async function list({ triggers }: Runtime, query: URLSearchParams): Promise<Page<EventRow>> {
    const [trigger, before] = ['trigger', 'after'].map((name) => query.get(name) || undefined);
    const state = choiceIn(query, 'state', EVENT_STATES);
    const eventId = query.get('search')?.trim() || undefined;
    const { events, next } = await triggers.operations.list({ trigger, state, eventId, before, limit: PAGE_SIZE });
    return {
        rows: events.map(rowOf),
        next: next === null ? undefined : { id: next },
    };
}

async function show({ triggers, host }: Runtime, id: string): Promise<EventView> {
    const event = await orNotFound(() => triggers.operations.show(id));
    const { headers, query } = event;
    return {
        ...rowOf(event),
        query: Object.entries(isRecord(query) ? query : {}).map(([name, value]): Pair => [name, toText(value)]),
        message: messageView(
            await triggers.operations.export(event.id),
            isRecord(headers) ? headers : {},
            host.secrets,
        ),
    };
}

function changed(did: string, before: EventEntry, after: EventEntry): Done {
    const caseId = after.caseId ?? before.run ?? after.id;
    return { did, node: after.trigger, caseId, details: { event: after.id }, view: rowOf(after) };
}

/** The request says how the operator saw the event, so that a second operator's click does not start a third run. */
async function resend({ triggers }: Runtime, { id, fields }: ApiCall): Promise<Done> {
    onlyFields(fields, 'state', 'run');
    const state = EVENT_STATES.find((known) => known === textField(fields, 'state'));
    if (state === undefined) throw new Refusal(400, 'Give the "state" that the event has, and its "run" if any.');
    const seen = { state, run: textField(fields, 'run') ?? null };
    const before = await triggers.operations.show(id);
    return changed('sent an event again', before, await triggers.operations.resend(id, { force: true, seen }));
}

export function eventRoutes(runtime: () => Runtime): Routes {
    return {
        'GET triggers': (): TriggerRow[] =>
            runtime().triggers.all.map(({ id, application }) => ({ id, hasUsers: application !== undefined })),
        'GET events': ({ query }) => list(runtime(), query),
        'GET events/:id': ({ id }) => show(runtime(), id),
        'POST events/:id/resend': (call) => resend(runtime(), call),
        'POST events/:id/dismiss': async ({ id }) => {
            const event = await runtime().triggers.operations.dismiss(id);
            return changed('dismissed an event', event, event);
        },
    };
}
