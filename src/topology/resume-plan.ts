import { readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { withEntry } from '../config/insert';
import { readTextFile } from '../config/text-file';
import type { StartNode } from '../effects/receive/receiver';
import { isRecord, type Value } from '../language/value';
import type { ConfiguredNode, NodeSummary } from '../loading/summary';
import { planOf } from '../runtime/jobs/plan';
import type { Effect } from '../runtime/running/effect';
import { isAction, slug, type Topology } from './model';
import { type Nodes, pollingWaitsOf, waitingPartsOf } from './polling';
import { type KnownNode, resumeNodesIn } from './routes';

const BYTE_ORDER_MARK = '\uFEFF';

function pollingEffectsOf(configured: ConfiguredNode, nodes: Nodes): Effect[] {
    return [...new Set(pollingWaitsOf(configured, nodes).map(({ effect }) => effect))];
}

/** A `resume` that is to be written into the configuration. */
interface Addition {
    readonly summary: NodeSummary;
    readonly effect: Effect;
    readonly resume: StartNode;
}

/** Gives the waits of a new topology a `resume`, where that can lead no other topology's messages into this one. */
export class ResumePlan {
    public readonly notes: string[] = [];
    private readonly texts = new Map<string, string>();

    public constructor(
        private readonly nodes: Nodes,
        /** It is changed to what the configuration will say. */
        private readonly catalogue: Map<string, KnownNode>,
    ) {}

    /** The nodes of `topology` that still poll. */
    public polling({ nodes }: Topology): Set<string> {
        return new Set(nodes.map(({ name }) => name).filter((name) => this.catalogue.get(name)?.resume === undefined));
    }

    public plan(topology: Topology, others: readonly Topology[]): void {
        const names = new Set([
            ...topology.nodes.map(({ name }) => name),
            ...resumeNodesIn(topology.name, this.catalogue),
        ]);
        const found: Addition[] = [];
        for (const name of new Set(topology.nodes.filter(isAction).map((node) => node.name))) {
            const configured = this.nodes.get(name);
            if (configured === undefined || configured.summary.resume !== undefined) continue;
            const effects = pollingEffectsOf(configured, this.nodes).filter((effect) => {
                const sharer = this.sharerOf(configured, effect, topology, others);
                const fix = 'To let it resume, give it a waiting effect of its own.';
                if (sharer !== undefined)
                    this.notes.push(`"${name}" polls, since "${effect.id}" also waits ${sharer}. ${fix}`);
                return sharer === undefined;
            });
            if (effects.length === 0) continue;
            let node = names.has('resume') ? `resume-${slug(name)}` : 'resume';
            while (names.has(node)) node += '-2';
            names.add(node);
            for (const effect of effects)
                found.push({ summary: configured.summary, effect, resume: { topology: topology.name, node } });
        }
        // From the end of each file, so that the places before it stay true.
        found.sort(
            ({ effect: { site: a } }, { effect: { site: b } }) =>
                b.place.line - a.place.line || b.place.column - a.place.column,
        );
        for (const { summary, effect, resume } of found)
            if (this.insert(effect, resume)) this.catalogue.set(summary.id, { ...summary, resume });
    }

    public save(): void {
        for (const [file, text] of this.texts) {
            const hasMark = readFileSync(file, 'utf8').startsWith(BYTE_ORDER_MARK);
            writeFileSync(file, hasMark ? BYTE_ORDER_MARK + text : text);
        }
    }

    private sharerOf(
        configured: ConfiguredNode,
        effect: Effect,
        own: Topology,
        others: readonly Topology[],
    ): string | undefined {
        const users = [...this.nodes.values()].filter((other) => pollingEffectsOf(other, this.nodes).includes(effect));
        const ids = users.map((other) => other.summary.id);
        const placesIn = ({ nodes }: Topology): number =>
            nodes.filter((it) => isAction(it) && ids.includes(it.name)).length;
        if (placesIn(own) > 1) return 'at another node of this topology';
        const other = others.find((topology) => topology.name !== own.name && placesIn(topology) > 0);
        if (other !== undefined) return `in "${other.name}"`;
        const { summary, node } = configured;
        const inside = [node, ...waitingPartsOf(configured), ...(planOf(node.effect)?.called ?? [])];
        const parts = [summary.id, effect.id, ...inside.map((part) => part.effect.id)];
        const stranger = ids.find((id) => !parts.includes(id));
        return stranger && `for "${stranger}"`;
    }

    private insert(effect: Effect, resume: StartNode): boolean {
        const { file } = effect.site.place;
        const written = effect.definition.implementation?.arguments;
        const [first] = isRecord(written) ? Object.keys(written) : [];
        const parent =
            first === undefined ? effect.site.at('implementation') : effect.site.at('implementation', 'arguments');
        const { place } = parent.at(first ?? 'id');
        const [key, value]: [string, Value] =
            first === undefined ? ['arguments', { resume: { ...resume } }] : ['resume', { ...resume }];
        // A key that the file does not have there is located at its parent.
        const text = isDeepStrictEqual(place, parent.place)
            ? undefined
            : withEntry(file, this.texts.get(file) ?? readTextFile(file), place, key, value);
        if (text === undefined) {
            const entry = `"resume": ${JSON.stringify(resume)}`;
            this.notes.push(
                `Add ${entry} to the arguments of "${effect.id}" in ${file}, and write the topology again.`,
            );
            return false;
        }
        this.texts.set(file, text);
        this.notes.push(
            `Gave "${effect.id}" a "resume" in ${file}. It now waits for this topology alone, and needs STARTING_POINT_URL.`,
        );
        return true;
    }
}
