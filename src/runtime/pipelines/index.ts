import { EffectError, hasCode, messageOf } from '../../base/errors';
import { literalPattern } from '../../base/regexp';
import { suggest } from '../../base/suggest';
import { pipelineSchema, PROCESS_EVENTS, type ProcessEventName, processSchema } from '../../config/pipeline';
import type { Named, Sections } from '../../config/sections';
import type { Site } from '../../config/site';
import type { Host } from '../host';
import type { EffectNode } from '../running/node';
import type { Registry } from '../loading/registry';
import { type AttachedProcess, configuredProcess } from './configured';
import type { ProcessDefinition } from './define';
import { Event, type EventTools, type Occasion, ProcessDeferred } from './event';
import { States } from './state';

interface Pipeline {
    readonly id: string;
    readonly processes: readonly AttachedProcess[];
    readonly patterns: readonly { readonly source: string; readonly matcher: RegExp; readonly site: Site }[];
}

/** The processes around one node: those of all its pipelines in order, each once. */
export class Attachment {
    private readonly byEvent: ReadonlyMap<ProcessEventName, readonly ProcessDefinition[]>;
    private readonly onPage: readonly ProcessDefinition[];

    public constructor(
        private readonly operation: string,
        public readonly pipelines: readonly Pipeline[],
        private readonly tools: EventTools,
        private readonly host: Host,
    ) {
        const processes = [...new Set(pipelines.flatMap((pipeline) => pipeline.processes))];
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
     * `ProcessDeferred` when the event must be raised again later, and else with an error that names the process.
     */
    public raise(occasion: Occasion): void | Promise<void> {
        const isEarlyPage = occasion.isPage === true && occasion.event === 'EventProcessed';
        const processes = isEarlyPage ? this.onPage : (this.byEvent.get(occasion.event) ?? []);
        const { operation: node, host } = this;
        host.observe?.({
            type: 'event',
            node,
            caseId: occasion.delivery.caseId,
            event: occasion.event,
            processes: processes.map(({ name }) => name),
        });
        return this.runFrom(0, processes, occasion);
    }

    private runFrom(first: number, processes: readonly ProcessDefinition[], occasion: Occasion): void | Promise<void> {
        for (let index = first, process = processes[index]; process !== undefined; process = processes[++index]) {
            const { name } = process;
            const fail = (error: unknown): never => {
                if (hasCode(error, 'store')) throw error;
                if (error instanceof ProcessDeferred)
                    throw new ProcessDeferred(`The process "${name}" must wait. ${error.message}`, error.seconds);
                throw new EffectError(
                    'value',
                    `The process "${name}" failed on ${occasion.event}: ${messageOf(error)}`,
                );
            };
            try {
                const running = process.run(new Event(this.operation, process, occasion, this.tools));
                if (running)
                    return Promise.resolve(running).then(() => this.runFrom(index + 1, processes, occasion), fail);
            } catch (error) {
                fail(error);
            }
        }
    }
}

export class Pipelines {
    private readonly pipelines: Pipeline[] = [];
    private readonly attachments = new Map<string, Attachment | undefined>();
    private readonly tools: EventTools;

    public constructor(
        sections: Sections,
        { processes }: Registry,
        private readonly nodes: Named<EffectNode | undefined>,
        private readonly host: Host,
    ) {
        this.tools = {
            states: new States(host.entries),
            nesting: host.settings.limits.nesting,
            node: (id) => this.runnable(id),
        };
        const broken = new Set<string>();
        for (const { id, raw, site } of sections.processes.values()) {
            const definition = site.read(processSchema, raw);
            if (processes.get(id) !== undefined)
                site.error(`The process "${id}" is already defined in a module.`, 'key');
            if (definition === undefined) broken.add(id);
            else processes.set(id, configuredProcess(id, definition, site));
            const effect = definition?.effect;
            if (effect !== undefined && nodes.find(effect, site.at('effect')))
                site.at('effect').attempt(() => this.runnable(effect));
        }
        for (const { id, raw, site } of sections.pipelines.values()) {
            const definition = site.read(pipelineSchema, raw);
            if (definition === undefined) continue;
            this.pipelines.push({
                id,
                processes: definition.processes.flatMap((name, index) =>
                    broken.has(name) ? [] : (processes.find(name, site.at('processes', index)) ?? []),
                ),
                patterns: definition.operations.map((source, index) => ({
                    source,
                    matcher: matcherOf(source),
                    site: site.at('operations', index),
                })),
            });
        }
    }

    /** Undefined for a node that no pipeline names. */
    public around(operation: string): Attachment | undefined {
        if (!this.attachments.has(operation)) {
            const matching = this.pipelines.filter(({ patterns }) =>
                patterns.some(({ matcher }) => matcher.test(operation)),
            );
            this.attachments.set(
                operation,
                matching.length === 0 ? undefined : new Attachment(operation, matching, this.tools, this.host),
            );
        }
        return this.attachments.get(operation);
    }

    /** A mask that is attached to nothing protects nothing, so such a pattern is a mistake. */
    public checkPatterns(operations: readonly string[]): void {
        for (const { source, matcher, site } of this.pipelines.flatMap(({ patterns }) => patterns)) {
            if (operations.some((name) => matcher.test(name))) continue;
            site.error(`"${source}" matches no node.${suggest(source, operations)}`);
        }
    }

    private runnable(id: string): EffectNode {
        const node = this.nodes.get(id);
        if (node === undefined) throw new Error(`There is no effect "${id}".`);
        const { phase, list, definition } = node.effect;
        if (phase !== 'wait' && list === undefined && definition.await === undefined) return node;
        throw new Error(`A process cannot run "${id}", since it waits or splits.`);
    }
}

function matcherOf(pattern: string): RegExp {
    const literals = pattern.split(/\*+/).map(literalPattern);
    return new RegExp(`^${literals.join('.*')}$`, 'i');
}
