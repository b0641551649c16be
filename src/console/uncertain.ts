import { obstacleToHappened, settle, settlementOf } from '../runtime/ledger/settling';
import type { Host } from '../runtime/host';
import { redact } from '../runtime/redact';
import { readOutgoing } from '../runtime/running/outgoing';
import type { UncertainLine } from '../store/uncertain';
import { notFound, onlyFields, readJson, Refusal, type Routes, textField } from './api';
import { messageView } from './masking';
import type { OperationRow, OperationView, Pair } from './views';

export function callRow(call: UncertainLine): OperationRow {
    const { key: id, node, caseId, at, sentAt } = call;
    const settlement = settlementOf(call);
    const row = { id, node, caseId, at: sentAt ?? at };
    if (settlement === undefined) return { ...row, state: 'uncertain' };
    return { ...row, state: 'settled', ending: settlement.hasHappened ? 'happened' : 'not happened' };
}

async function show({ store, secrets }: Host, id: string): Promise<OperationView> {
    const call =
        (await store.uncertain.find(id)) ?? notFound('No uncertain call has this id. It may have been resolved.');
    const settlement = settlementOf(call);
    const outgoing = call.request === null ? undefined : readOutgoing(call.request);
    const facts: Pair[] = [
        ['Reason', redact(call.reason, secrets.credentials)],
        ['Note', settlement?.note ?? ''],
    ];
    return {
        ...callRow(call),
        facts,
        isSentAt: call.sentAt !== null,
        sequel: settlement?.sequel,
        obstacle: settlement === undefined ? obstacleToHappened(call) : undefined,
        sent: outgoing && {
            title: redact(outgoing.line, secrets.credentials),
            request: messageView(outgoing.body, {}, secrets),
        },
        message: messageView(call.body, {}, secrets),
    };
}

/** Writes that may or may not have happened. */
export function uncertainRoutes(host: () => Host): Routes {
    return {
        'GET uncertain/:id': ({ id }) => show(host(), id),
        'POST uncertain/:id/settle': async ({ id, fields }) => {
            onlyFields(fields, 'happened', 'note', 'value');
            const { happened: hasHappened } = fields;
            if (typeof hasHappened !== 'boolean') throw new Refusal(400, '"happened" must be true or false.');
            const given = textField(fields, 'value')?.trim();
            const value = given ? readJson(given, 'The value') : undefined;
            const note = textField(fields, 'note')?.trim() ?? '';
            const { node, caseId, sequel } = await settle(host(), id, { hasHappened, note, value });
            const did = `settled a call as ${hasHappened ? 'happened' : 'not happened'}`;
            return { did, node, caseId, details: { call: id }, view: { sequel } };
        },
    };
}
