import { wildcardMatcher } from '../../base/regexp';
import { suggest } from '../../base/suggest';
import { pipelineSchema, processSchema } from '../../config/pipeline';
import type { Named, Sections } from '../../config/sections';
import type { Site } from '../../config/site';
import type { Host } from '../host';
import { givesOneValue } from '../jobs/plan';
import type { EffectNode } from '../running/node';
import { Attachment, type Pipeline } from './attachment';
import { configuredProcess } from './configured';
import type { ProcessDefinition } from './define';

interface Pattern {
    readonly source: string;
    readonly matcher: RegExp;
    readonly site: Site;
}

/** The configured pipelines, and the nodes that each wraps. */
export class Pipelines {
    private readonly pipelines: (Pipeline & { readonly patterns: readonly Pattern[] })[] = [];
    private readonly attachments = new Map<string, Attachment | undefined>();
    /** By the name of each node or step that has `await`. */
    private readonly awaited = new Map<string, string | undefined>();

    public constructor(
        sections: Sections,
        processes: Named<ProcessDefinition>,
        private readonly nodes: Named<EffectNode | undefined>,
        /** The effects that are written in the place of a step. */
        inlined: readonly EffectNode[],
        private readonly host: Host,
    ) {
        for (const node of [...nodes.values(), ...inlined]) {
            const awaited = node?.effect.definition.await;
            if (node && awaited !== undefined) this.awaited.set(node.placement.id, nodes.get(awaited)?.placement.id);
        }
        const broken = new Set<string>();
        for (const { id, raw, site } of sections.processes.values()) {
            const definition = site.read(processSchema, raw);
            if (processes.get(id) !== undefined)
                site.error(`The process "${id}" is already defined in a module.`, 'key');
            const effect = definition?.effect === undefined ? undefined : nodes.get(definition.effect);
            if (definition === undefined) broken.add(id);
            else processes.set(id, configuredProcess(id, definition, site, effect?.writes === true));
            const named = definition?.effect;
            if (named !== undefined && nodes.find(named, site.at('effect')))
                site.at('effect').attempt(() => this.runnable(named));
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
                    matcher: wildcardMatcher(source),
                    site: site.at('operations', index),
                })),
            });
        }
    }

    public get hasAny(): boolean {
        return this.pipelines.length > 0;
    }

    /** Undefined for a node that no pipeline names, by its own name or by that of the effect which it awaits. */
    public around(operation: string): Attachment | undefined {
        if (!this.attachments.has(operation))
            this.attachments.set(operation, this.attach(operation, [operation, this.awaited.get(operation)]));
        return this.attachments.get(operation);
    }

    /** A step that is written in place is no node, but the effect that it awaits is one. */
    public aroundInline(step: string): Attachment | undefined {
        return this.attach(step, [this.awaited.get(step)]);
    }

    /** A mask that is attached to nothing protects nothing, so such a pattern is a mistake. */
    public checkPatterns(operations: readonly string[]): void {
        for (const { source, matcher, site } of this.pipelines.flatMap(({ patterns }) => patterns)) {
            if (operations.some((name) => matcher.test(name))) continue;
            site.error(`"${source}" matches no node.${suggest(source, operations)}`);
        }
    }

    private attach(operation: string, names: readonly (string | undefined)[]): Attachment | undefined {
        const matching = this.pipelines.filter(({ patterns }) =>
            patterns.some(({ matcher }) => names.some((name) => name !== undefined && matcher.test(name))),
        );
        if (matching.length === 0) return undefined;
        return new Attachment(operation, matching, (id) => this.runnable(id), this.host);
    }

    private runnable(id: string): EffectNode {
        const node = this.nodes.get(id);
        if (node === undefined) throw new Error(`There is no effect "${id}".`);
        if (!givesOneValue(node.effect)) throw new Error(`A process cannot run "${id}", since it waits or splits.`);
        if (node.effect.targets.length === 0) return node;
        // The node would go on as after a success, also when the effect was declined.
        const fix = 'Keep its value with "into", and choose in a switch after the node.';
        throw new Error(`A process cannot run "${id}", since it chooses a follower with "to". ${fix}`);
    }
}
