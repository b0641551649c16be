import { stringifyJson, toText } from '../language/json';
import { isRecord } from '../language/value';
import type { Runtime } from '../loading/load';
import { redact } from '../runtime/redact';
import type { WaitEntry } from '../runtime/waits';
import type { Done } from './actions';
import { onlyFields, readJson, Refusal, type Routes, textField } from './api';
import { messageView } from './masking';
import type { OperationRow, OperationView, Pair, StartView } from './views';

/** The start nodes that lead straight to a node, where the topologies are known. */
export type StartsBefore = (node: string) => StartView[];

export function waitRow({ id, node, caseId, state, openedAt, deadline, ending, local }: WaitEntry): OperationRow {
    return { id, node, caseId, state, at: openedAt, deadline, ending: ending ?? undefined, local };
}

async function showWait({ host, waits }: Runtime, id: string, startsBefore?: StartsBefore): Promise<OperationView> {
    const wait = await waits.operations.show(id);
    const known =
        wait.state === 'abandoned' || wait.obstacle !== null
            ? [...(startsBefore?.(wait.node) ?? []), ...(await waits.operations.startsBefore(wait.node))]
            : [];
    const fields = waits.operations.fieldsAt(wait.node);
    const { resume, mode, headers } = wait;
    const way =
        mode === 'resume' && resume
            ? `as a new run, through "${resume.node}" in "${resume.topology}"`
            : 'when Orchesty next polls';
    const data = stringifyJson(wait.data);
    return {
        ...waitRow(wait),
        facts: [
            ['Goes on', way],
            ...[wait.notes].flat().map((note): Pair => ['Note', redact(toText(note), host.secrets.credentials)]),
        ],
        message: messageView(toText(wait.message), isRecord(headers) ? headers : {}, host.secrets),
        resume: resume ?? undefined,
        isResuming: wait.isResuming,
        obstacle: wait.obstacle ?? undefined,
        starts: [...new Map(known.map((start) => [JSON.stringify(start), start])).values()],
        fields: fields?.map(({ name, type, required = false, multiple = false, choices }) => ({
            name,
            type,
            required,
            multiple,
            choices,
        })),
        data: data === '{}' ? undefined : messageView(data, {}, host.secrets),
    };
}

function changed(verb: string, wait: WaitEntry): Done {
    const { id, node, caseId } = wait;
    return { did: `${verb} a wait`, node, caseId, details: { wait: id }, view: waitRow(wait) };
}

/** One wait, and what an operator does to it. */
export function waitRoutes(runtime: () => Runtime, startsBefore?: StartsBefore): Routes {
    return {
        'GET waits/:id': ({ id }) => showWait(runtime(), id, startsBefore),
        'POST waits/:id/complete': async (call) => {
            onlyFields(call.fields, 'data');
            const data = readJson(textField(call.fields, 'data')?.trim() || '{}', 'The data');
            return changed('completed', await runtime().waits.operations.complete(call.id, data));
        },
        'POST waits/:id/cancel': async (call) => changed('cancelled', await runtime().waits.operations.cancel(call.id)),
        'POST waits/:id/resume': async (call) => {
            onlyFields(call.fields, 'topology', 'node');
            const [topology, node] = ['topology', 'node'].map((name) => textField(call.fields, name)?.trim());
            if (!topology !== !node) throw new Refusal(400, 'Give both a topology and a start node.');
            const start = topology && node ? { topology, node } : undefined;
            return changed('resumed', await runtime().waits.operations.resume(call.id, start));
        },
    };
}
