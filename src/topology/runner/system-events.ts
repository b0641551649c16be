import { SYSTEM_TOPOLOGY } from './bridge';
import { header } from './headers';
import type { Run } from './station';
import type { Platform, RunnerEvent } from './types';

/** The body that the topology named `system-events` receives for this event, if any. */
export function systemEvent(event: RunnerEvent, run: Run, platform: Platform): object | undefined {
    const { correlationId, user, entry } = run;
    if (entry.ref.topology === SYSTEM_TOPOLOGY) return undefined;
    const data = {
        topologyId: entry.topologyId,
        topologyName: entry.ref.topology,
        correlationId,
        user,
        timestampMs: event.at,
    };
    if (event.type === 'step' && event.next.kind === 'trash') {
        const { id: trashId, message } = event.next.held;
        const [applications, processId] = ['applications', 'process-id'].map((name) => header(message.headers, name));
        return {
            type: 'messageInTrash',
            data: { ...data, topologyVersion: 0, applications, processId, resultMessage: event.next.reason },
            contents: [{ trashId, body: message.body }],
        };
    }
    if (event.type !== 'finished' || platform === '2.1') return undefined;
    return {
        type: event.failed ? 'processFailed' : 'processSuccess',
        data: { ...data, topologyVersion: 1, applications: '<nil>', processId: correlationId, resultMessage: '' },
        contents: event.failed ? [{ trashId: null, body: '' }] : null,
    };
}
