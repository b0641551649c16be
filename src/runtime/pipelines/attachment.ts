import { EffectError, hasCode, messageOf } from '../../base/errors';
import { PROCESS_EVENTS, type ProcessEventName } from '../../config/pipeline';
import type { Host } from '../host';
import type { EffectNode } from '../running/node';
import { Suspension } from '../running/result';
import type { AttachedProcess } from './configured';
import { Event, type RaisedEvent } from './event';
import { FailureMask } from './failure-mask';
import { lastField } from './fields';

export interface Pipeline {
    readonly id: string;
    readonly processes: readonly AttachedProcess[];
}

/** The processes around one node: those of all its pipelines in order, each once. */
export class Attachment {
    /** Whether a configured process has state or a write. One in code shows that only as it runs. */
    public readonly records: boolean;
    /** Undefined when no process removes a field. */
    public readonly failureMask: FailureMask | undefined;
    private readonly byEvent: ReadonlyMap<ProcessEventName, readonly AttachedProcess[]>;
    private readonly onPage: readonly AttachedProcess[];

    public constructor(
        private readonly operation: string,
        public readonly pipelines: readonly Pipeline[],
        private readonly effects: (id: string) => EffectNode,
        private readonly host: Host,
    ) {
        const processes = [...new Set(pipelines.flatMap((pipeline) => pipeline.processes))];
        this.records = processes.some(
            ({ configured }) => configured?.usesState === true || configured?.writes === true,
        );
        const removed = new Set(processes.flatMap(({ configured }) => configured?.removes.map(lastField) ?? []));
        this.failureMask = removed.size === 0 ? undefined : new FailureMask(removed);
        this.byEvent = new Map(
            PROCESS_EVENTS.map((event) => [event, processes.filter(({ on }) => on.includes(event))]),
        );
        this.onPage = processes.flatMap((process) =>
            process.on.includes('EventProcessed') ? process : (process.pageMask ?? []),
        );
    }

    public handles(event: ProcessEventName): boolean {
        return this.byEvent.get(event)?.length !== 0;
    }

    /** Whether raising the event would do anything, for a process or for a trace. */
    public attends(event: ProcessEventName): boolean {
        return (
            this.handles(event) ||
            this.host.observe !== undefined ||
            (event === 'EventProcessed' && this.onPage.length > 0)
        );
    }

    /**
     * Runs the event's processes one at a time; it gives a promise only when one of them does. It fails with a
     * `Suspension` when the event must be raised again later, and else with an error that names the process.
     */
    public raise(raised: RaisedEvent): void | Promise<void> {
        const { name, message, execution } = raised;
        const processes = message.isPage && name === 'EventProcessed' ? this.onPage : (this.byEvent.get(name) ?? []);
        this.host.observe?.({
            type: 'event',
            node: this.operation,
            caseId: execution.delivery.caseId,
            event: name,
            processes: processes.map((process) => process.name),
        });
        return this.runFrom(0, processes, raised);
    }

    private runFrom(first: number, processes: readonly AttachedProcess[], raised: RaisedEvent): void | Promise<void> {
        for (let index = first, process = processes[index]; process !== undefined; process = processes[++index]) {
            const { name } = process;
            const event = new Event(this.operation, process, raised, this.effects);
            const fail = (error: unknown): never => {
                if (error instanceof Suspension)
                    throw new Suspension({
                        ...error.result,
                        reason: `The process "${name}" must wait. ${error.message}`,
                    });
                raised.execution.throwIfSuspended();
                if (hasCode(error, 'store')) throw error;
                event.prepareRetry();
                throw new EffectError('value', `The process "${name}" failed on ${raised.name}: ${messageOf(error)}`);
            };
            try {
                const running = event.replay() ? undefined : process.run(event);
                if (!running) continue;
                const finished = Promise.resolve(running)
                    .finally(() => event.settle())
                    .then(() => event.finish());
                return finished.then(() => this.runFrom(index + 1, processes, raised), fail);
            } catch (error) {
                fail(error);
            }
        }
    }
}
