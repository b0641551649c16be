import { activitySchema, apiSchema } from '../config/effect';
import { type Entry, Named, reportTwice, type Sections } from '../config/sections';
import type { Host } from '../runtime/host';
import { planOf } from '../runtime/jobs/plan';
import { Pipelines } from '../runtime/pipelines';
import type { Effect } from '../runtime/running/effect';
import { EffectNode } from '../runtime/running/node';
import { Triggers, waitsRoutedBy } from '../runtime/triggers';
import type { Trigger } from '../runtime/triggers/trigger';
import { Waits } from '../runtime/waits';
import type { WaitSummary } from '../runtime/waits/waiting-node';
import type { Api } from './api-defaults';
import { Applications } from './applications';
import { Authenticators } from './authenticators';
import { compileEffect, type Surroundings } from './effect';
import { Effects } from './effects';
import type { HandWritten } from './modules';
import { placeActivity, placeEffect } from './placement';
import { NODE_NAME } from '../config/names';
import { checkRateLimits } from './rate-limits';
import type { Registry } from './registry';
import { type ConfiguredNode, type NodeSummary, PASS_THROUGH_NODES, summarise } from './summary';
import { chooseTools } from './tools';
import { compileTriggers, connectorOf, linkWebhooks } from './triggers';

/** Everything that the configuration defines, compiled. */
export interface Catalogue {
    readonly nodes: ReadonlyMap<string, ConfiguredNode>;
    /** Configured, built-in and hand-written nodes. */
    readonly summaries: ReadonlyMap<string, NodeSummary>;
    /** The effects that are written in the place of a step. They are no nodes. */
    readonly inlined: readonly EffectNode[];
    readonly handWritten: readonly HandWritten[];
    readonly applications: Applications;
    readonly pipelines: Pipelines;
    readonly waits: Waits;
    readonly triggers: Triggers;
    /** What the `mcp` command serves. */
    readonly tools: readonly ConfiguredNode[];
}

export interface CatalogueSource {
    readonly sections: Sections;
    readonly registry: Registry;
    readonly host: Host;
    readonly handWritten: readonly HandWritten[];
    /** True inside an existing worker, which has nodes and applications that are not known here. */
    readonly embedded: boolean;
}

export function compileCatalogue({ sections, registry, host, handWritten, embedded }: CatalogueSource): Catalogue {
    const around: Surroundings = {
        host,
        registry,
        apis: readApis(sections),
        authenticator: (name, site) => authenticators.named(name, site),
        application: (name, site) => applications.named(name, site),
    };
    const authenticators = new Authenticators(sections, around);
    const applicationNames = handWritten.filter(({ kind }) => kind === 'application').map(({ name }) => name);
    const applications = new Applications(sections, authenticators, around, embedded ? undefined : applicationNames);
    for (const { id, site } of sections.authentication.values()) authenticators.named(id, site);
    applications.compileAll();

    const summaries = new Map(PASS_THROUGH_NODES.map((summary) => [summary.id, summary]));
    for (const { name: id, kind } of handWritten) {
        if (kind !== 'application')
            summaries.set(id, { id, kind, origin: 'hand-written', description: '', routes: {}, holds: false });
    }
    const compiledTriggers = compileTriggers(sections, around);
    linkWebhooks(applications.configured, compiledTriggers);
    const effects = new Effects(sections, around);
    const effectNodes = compileNodes(sections, around, effects, summaries, compiledTriggers);
    checkRateLimits(new Set([...effectNodes.values(), ...effects.inlined].flatMap((node) => node?.effect ?? [])));
    const pipelines = new Pipelines(sections, registry.processes, effectNodes, effects.inlined, host);
    const waits = new Waits(sections, effectNodes, effects.inlined, pipelines, host, waitsRoutedBy(compiledTriggers));
    const triggers = new Triggers(compiledTriggers, waits.context);
    const nodes = new Map<string, ConfiguredNode>();
    const compiled = effectNodes.values().filter((node) => node !== undefined);
    const attached = new Map([...compiled, ...effects.inlined].map((node) => [node, waits.attach(node)]));
    effects.link(pipelines, (node) => attached.get(node)?.handler ?? node.run);
    for (const node of compiled) {
        const waiting = attached.get(node);
        const stepWaits = planOf(node.effect)?.waiting.flatMap((step) => attached.get(step)?.summary ?? []) ?? [];
        const trigger = triggers.named(node.placement.id);
        const summary = {
            ...summarise(node, waiting?.summary ?? waitOfJob(stepWaits)),
            ...(trigger && { trigger: triggers.summary(trigger) }),
        };
        nodes.set(summary.id, { summary, node, handler: waiting?.handler ?? node.run });
        summaries.set(summary.id, summary);
    }
    const isWritten = (name: string): boolean =>
        (sections.effects.get(name) ?? sections.activities.get(name)) !== undefined;
    triggers.checkWaits((name) => isWritten(name) && effectNodes.get(name) === undefined);
    const written = [...sections.effects.values(), ...sections.activities.values()].map(({ id }) => id);
    if (!embedded) pipelines.checkPatterns([...new Set([...written, ...summaries.keys()])]);
    const tools = chooseTools(sections, nodes, summaries, written);
    return { tools, nodes, summaries, inlined: effects.inlined, handWritten, applications, pipelines, waits, triggers };
}

/** The routes of a step's effect are not the job's. */
function waitOfJob(steps: readonly WaitSummary[]): WaitSummary | undefined {
    const shown = steps.find(({ resume }) => resume !== undefined) ?? steps[0];
    return shown && { resume: shown.resume, callback: shown.callback, longWait: steps.some((step) => step.longWait) };
}

function readApis(sections: Sections): Named<Api | undefined> {
    const apis = new Named<Api | undefined>('API');
    for (const { id, raw, site } of sections.apis.values()) {
        const definition = site.read(apiSchema, raw);
        apis.set(id, definition && { id, definition, site });
    }
    return apis;
}

/** A node with mistakes keeps its name, so that what refers to it is not reported too. */
function compileNodes(
    sections: Sections,
    around: Surroundings,
    compiler: Effects,
    taken: ReadonlyMap<string, NodeSummary>,
    triggers: Named<Trigger | undefined>,
): Named<EffectNode | undefined> {
    const effects = new Named<Effect | undefined>('effect');
    const nodes = new Named<EffectNode | undefined>('effect or activity');
    const add = ({ id, site }: Entry, node: EffectNode | undefined): void => {
        const other = taken.get(id);
        if (other !== undefined) site.error(`"${id}" is the name of a ${other.origin} node.`, 'key');
        if (!NODE_NAME.test(id))
            site.error(`"${id}" cannot name a node. Use only A-Z, a-z, 0-9, ".", "_" and "-".`, 'key');
        if (
            node?.effect.list !== undefined &&
            Object.keys(node.placement.routes).length + node.effect.targets.length > 0
        ) {
            site.error(
                `"${id}" splits a list, and Orchesty sends the items to every follower, so it cannot have ContinueOn… routes or "to".`,
                'key',
            );
        }
        nodes.set(id, node);
    };
    for (const entry of sections.effects.values()) {
        const node = compiler.of(entry);
        effects.set(entry.id, node?.effect);
        add(entry, node);
    }
    for (const entry of sections.activities.values()) {
        const { id, raw, site } = entry;
        const namesake = sections.effects.get(id);
        if (namesake !== undefined) reportTwice(entry, namesake);
        const activity = site.read(activitySchema, raw);
        const effect = activity && effects.find(activity.effect, site.at('effect'));
        add(entry, effect && new EffectNode(effect, placeActivity(id, activity, site, effect), around.host));
    }
    for (const entry of sections.triggers.values()) {
        const namesake = sections.effects.get(entry.id) ?? sections.activities.get(entry.id);
        if (namesake !== undefined) reportTwice(entry, namesake);
        const effect = compileEffect(connectorOf(entry, triggers.get(entry.id)), around);
        add(entry, effect && new EffectNode(effect, placeEffect(effect), around.host));
    }
    return nodes;
}
