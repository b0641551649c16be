import type { Entry, Named, Sections } from '../config/sections';
import type { Site } from '../config/site';
import type { StartNode } from '../effects/receive/receiver';
import type { Value } from '../language/value';
import type { Directory } from '../runtime/jobs/plan';
import type { Pipelines } from '../runtime/pipelines';
import { pipelineMiddleware } from '../runtime/pipelines/middleware';
import { EffectNode } from '../runtime/running/node';
import type { Handler } from '../runtime/steps/execution';
import { receiverOf } from '../runtime/waits/waiting-node';
import { compileEffect, type Surroundings } from './effect';
import { placeEffect } from './placement';
import type { Callees } from './callees';
import { hasUnkeyedWatermark } from './summary';

/** Compiles each effect once, when it is first needed, so that a step may name one that stands later. */
export class Effects implements Callees, Directory {
    /** Those written in place, which are no nodes. */
    public readonly inlined: EffectNode[] = [];
    private readonly compiled = new Map<Entry, EffectNode | undefined>();
    private readonly inlinedById = new Map<string, EffectNode>();
    private readonly compiling: Entry[] = [];
    private readonly lists = new Map<EffectNode, Site>();
    private readonly handlers = new Map<EffectNode, readonly [bare: Handler, wrapped: Handler]>();
    private readonly entries: Named<Entry>;
    private linked: { pipelines: Pipelines; handlerOf: (node: EffectNode) => Handler } | undefined;

    public constructor(
        private readonly sections: Sections,
        private readonly around: Surroundings,
    ) {
        this.entries = sections.effects;
    }

    public get directory(): Directory {
        return this;
    }

    /** Undefined for an effect with mistakes. */
    public of(entry: Entry): EffectNode | undefined {
        if (!this.compiled.has(entry)) {
            this.compiling.push(entry);
            this.compiled.set(entry, this.compile(entry, false));
            this.compiling.pop();
        }
        return this.compiled.get(entry);
    }

    public named(id: string, site: Site): EffectNode | undefined {
        if (this.entries.get(id) === undefined && this.sections.activities.get(id) !== undefined) {
            site.error(`"${id}" is an activity. Name its effect, and give the parameters here.`);
            return undefined;
        }
        const entry = this.entries.find(id, site);
        if (entry === undefined) return undefined;
        if (!this.compiling.includes(entry)) return this.of(entry);
        const cycle = [...this.compiling.slice(this.compiling.indexOf(entry)), entry].map((each) => each.id);
        site.error(`"${entry.id}" would run itself: ${cycle.join(' -> ')}.`);
        return undefined;
    }

    public inline(id: string, raw: Value, site: Site): EffectNode | undefined {
        if ((this.entries.get(id) ?? this.sections.activities.get(id) ?? this.inlinedById.get(id)) !== undefined)
            site.error(`This step's effect is called "${id}", and so is another. Rename one of them.`, 'key');
        const node = this.compile({ id, raw, site }, true);
        if (node === undefined) return undefined;
        this.inlined.push(node);
        this.inlinedById.set(id, node);
        return node;
    }

    public claimList(node: EffectNode, site: Site): void {
        if (!hasUnkeyedWatermark(node.effect)) return;
        const other = this.lists.get(node)?.place;
        if (other === undefined) return void this.lists.set(node, site);
        site.at('effect').error(
            `The step on line ${other.line} of ${other.file} runs "${node.effect.id}" too, on the same watermark, so ` +
                'each would miss what the other fetched. Give each an effect of its own, or the watermark a "key".',
        );
    }

    public waiterOf(node: EffectNode): EffectNode | undefined {
        const awaited = this.entries.get(node.effect.definition.await ?? '');
        return awaited === undefined || this.compiling.includes(awaited) ? node : this.of(awaited);
    }

    public resumeOf(node: EffectNode): StartNode | undefined {
        const waiting = this.waiterOf(node);
        return waiting && receiverOf(waiting)?.terms.resume;
    }

    /** Once the pipelines and waits are compiled too. */
    public link(pipelines: Pipelines, handlerOf: (node: EffectNode) => Handler): void {
        this.linked = { pipelines, handlerOf };
    }

    public handlerOf(node: EffectNode, isBare: boolean): Handler {
        let pair = this.handlers.get(node);
        if (pair === undefined) {
            const { id, list, waits, isInline } = node.effect;
            const bare = this.linked?.handlerOf(node) ?? node.run;
            const pipelines = this.linked?.pipelines;
            const attachment = isInline ? pipelines?.aroundInline(id) : pipelines?.around(id);
            const traits = { isBatch: list !== undefined, waits, isHandWritten: false };
            this.handlers.set(node, (pair = [bare, attachment ? pipelineMiddleware(attachment, traits)(bare) : bare]));
        }
        return pair[isBare ? 0 : 1];
    }

    public hasPipeline(node: EffectNode): boolean {
        return this.handlerOf(node, true) !== this.handlerOf(node, false);
    }

    public nodeNamed(id: string): EffectNode | undefined {
        const entry = this.entries.get(id);
        return entry ? this.compiled.get(entry) : this.inlinedById.get(id);
    }

    private compile(entry: Entry, isInline: boolean): EffectNode | undefined {
        const effect = compileEffect(entry, this.around, { callees: this, isInline });
        return effect && new EffectNode(effect, placeEffect(effect), this.around.host);
    }
}
