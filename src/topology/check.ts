import { dirname } from 'node:path';
import { closest, suggest } from '../base/suggest';
import type { Problem } from '../config/problems';
import { namedFollowers } from '../loading/summary';
import { Graph } from './graph';
import { error, warning } from './mistakes';
import { isAction, isEntry, type Topology, type TopologyNode } from './model';
import { formatOf, isFolder, readNeighbours, readTopologies, topologyFilesIn } from './read';
import {
    exposedWrite,
    OUTCOME_NODES,
    isConfigured,
    routesOf,
    skippingEdges,
    summaryOf,
    type Catalogue,
} from './routes';
import type { Platform } from './runner/types';
import { checkTriggers } from './triggers';

/** Duplicate ids and dangling edges, with which no other finding can be trusted. */
export function checkReferences({ nodes, edges }: Topology): Problem[] {
    const byId = new Map(nodes.toReversed().map((node) => [node.id, node]));
    const duplicates = nodes.flatMap((node) => {
        const first = byId.get(node.id) ?? node;
        return first === node
            ? []
            : error(node.place, `The id "${node.id}" is taken by "${first.name}" on line ${first.place.line}.`);
    });
    const dangling = edges.flatMap(({ from, to, place }) =>
        [from, to]
            .filter((id) => !byId.has(id))
            .map((id) => error(place, `This edge names "${id}", and no node has that id.`)),
    );
    return [...duplicates, ...dangling];
}

function* checkShape({ nodes, file }: Topology, graph: Graph): Generator<Problem> {
    const entries = nodes.filter(isEntry);
    if (entries.length === 0)
        yield error({ file, line: 1, column: 1 }, 'The topology needs a start, webhook or cron node.');
    const reached = graph.reach(entries.length > 0 ? entries : nodes);
    for (const node of nodes.filter((it) => !reached.has(it))) {
        yield error(node.place, `"${node.name}" is unreachable: no start node leads to it. Connect it or remove it.`);
    }
    for (const entry of entries) {
        const { name, place } = entry;
        if (graph.predecessors(entry).length > 0)
            yield error(place, `An edge leads into the start node "${name}". Remove it.`);
        if (graph.followers(entry).length === 0)
            yield error(place, `The start node "${name}" leads nowhere. Connect it or remove it.`);
        if (entries.find((other) => other.name === name) !== entry) {
            yield error(
                place,
                `Two start nodes are named "${name}", and a run by name enters only one. Rename this one.`,
            );
        }
    }
    for (const [first, ...rest] of graph.cycles()) {
        if (first === undefined) continue;
        const path = [first, ...rest, first].map(({ name }) => name).join(' -> ');
        yield error(first.place, `${path} is a cycle, which Orchesty refuses on import as an "infinite loop".`);
    }
}

function* checkNames({ nodes }: Topology, catalogue: Catalogue): Generator<Problem> {
    const workerOf = (node: TopologyNode): string | undefined => node.worker ?? node.workerUrl;
    const ours = new Set(nodes.filter((node) => summaryOf(node, catalogue)).map(workerOf));
    for (const node of nodes.filter(isAction)) {
        const { name, type, place } = node;
        const [summary, worker] = [catalogue.get(name), workerOf(node)];
        if (summary !== undefined) {
            if (summary.kind !== type)
                yield error(place, `"${name}" is drawn as a ${type} node but is a ${summary.kind}. Change its type.`);
        } else if (worker !== undefined && ours.size > 0 && !ours.has(worker)) {
            yield warning(
                place,
                `"${name}" belongs to the worker "${worker}", so it is not checked and cannot run locally.`,
            );
        } else {
            const ofType = [...catalogue.keys()].filter((known) => catalogue.get(known)?.kind === type);
            yield error(
                place,
                `Unknown ${type === 'connector' ? type : `${type} node`} "${name}".${suggest(name, ofType)}`,
            );
        }
    }
}

function* checkRoutes(node: TopologyNode, graph: Graph, catalogue: Catalogue): Generator<Problem> {
    const summary = summaryOf(node, catalogue);
    const followers = graph.followers(node);
    const names = followers.map(({ name }) => name);
    for (const { name, place } of summary?.kind === 'batch' && isConfigured(summary) ? followers : []) {
        if (!OUTCOME_NODES.includes(name)) continue;
        yield error(
            place,
            `"${name}" cannot follow the batch "${node.name}": Orchesty sends every item to every follower.`,
        );
    }
    for (const { key, name: target } of summary ? namedFollowers(summary) : []) {
        if (names.includes(target)) continue;
        const fix = closest(target, names) === undefined ? ' Add a follower of that name.' : suggest(target, names);
        yield error(node.place, `${key} of "${node.name}" names "${target}", which does not follow it.${fix}`);
    }
    const { ok, chosen, failures } = routesOf(node, graph, catalogue);
    for (const { name, place } of followers.filter((next) => ![...ok, ...chosen, ...failures].includes(next))) {
        const cause = summary?.isSwitch
            ? `since no case names it. To send it the other messages, add a last case { "to": "${name}" }`
            : `whose outcome ok goes to "${ok[0]?.name ?? ''}" alone`;
        yield warning(place, `"${name}" gets nothing from "${node.name}", ${cause}.`);
    }
}

function* checkSplit(node: TopologyNode, graph: Graph, catalogue: Catalogue): Generator<Problem> {
    const write = exposedWrite(node, graph, catalogue);
    if (write === undefined) return;
    const own =
        node.type === 'batch' ? 'Split the list in this worker.' : 'Put "on-ok" after it, and branch from there.';
    const fix = summaryOf(node, catalogue) ? 'Start each branch with a node of this worker, such as "hold".' : own;
    yield warning(
        node.place,
        `If the bridge restarts while "${node.name}" splits a message, "${write.name}" may be sent twice. ${fix}`,
    );
}

function resumeMistake(
    node: TopologyNode,
    own: Topology,
    others: readonly Topology[],
    catalogue: Catalogue,
): string | undefined {
    const resume = summaryOf(node, catalogue)?.resume;
    if (resume === undefined) return undefined;
    const intro = `"${node.name}" has a resume through "${resume.node}" in "${resume.topology}"`;
    const target = [own, ...others].find(({ name }) => name === resume.topology);
    if (target === undefined) return `${intro}, but this topology is "${own.name}" and none beside it has that name.`;
    const entry = target.nodes.find((it) => isEntry(it) && it.name === resume.node);
    if (entry === undefined)
        return `${intro}, which has no such start node. Add one that leads straight to "${node.name}".`;
    const followers = new Graph(target).followers(entry);
    const isWaiting = (next: TopologyNode): boolean => (target === own ? next === node : next.name === node.name);
    if (!followers.some(isWaiting)) return `${intro}, but that start node is not wired straight to it.`;
    return followers.length > 1 ? `${intro}, so that start node must lead to it and to nothing else.` : undefined;
}

/** Only a warning, since Orchesty may have topologies that are not here. */
function* checkStart(node: TopologyNode, known: readonly Topology[], catalogue: Catalogue): Generator<Problem> {
    const { starts, trigger } = summaryOf(node, catalogue) ?? {};
    for (const start of starts ? [starts] : (trigger?.starts ?? [])) {
        const target = known.find(({ name }) => name === start.topology);
        // A trigger's missing start node is an error of the topology that lacks it.
        if (target && (trigger || target.nodes.some((it) => isEntry(it) && it.name === start.node))) continue;
        const cause = target ? 'that has no such start node' : 'no topology beside this one has that name';
        yield warning(node.place, `"${node.name}" starts "${start.node}" in "${start.topology}", but ${cause}.`);
    }
}

/** Every mistake of a topology. `others` are the topologies in which a wait may resume. */
export function checkTopology(
    topology: Topology,
    nodes: Catalogue,
    others: readonly Topology[] = [],
    platform: Platform = '3.0',
): Problem[] {
    const graph = new Graph(topology);
    const references = checkReferences(topology);
    const problems = [...references, ...checkNames(topology, nodes)];
    if (references.length > 0) return problems;
    problems.push(...checkShape(topology, graph), ...checkTriggers(topology, nodes));
    for (const node of topology.nodes) {
        problems.push(...checkRoutes(node, graph, nodes), ...checkSplit(node, graph, nodes));
        const mistake = resumeMistake(node, topology, others, nodes);
        if (mistake !== undefined) problems.push(error(node.place, mistake));
        problems.push(...checkStart(node, [topology, ...others], nodes));
    }
    for (const { from, task } of platform === '3.0' ? skippingEdges(topology, graph, nodes) : []) {
        const where = routesOf(from, graph, nodes).okIsNamed ? `"${from.name}"` : 'it';
        problems.push(
            warning(
                task.place,
                `Orchesty 3.0 would skip the user task "${task.name}" after "${from.name}". Put "hold" before ${where}.`,
            ),
        );
    }
    return problems;
}

/** A topology that is kept in two formats is still one. */
function* checkWatermarks(own: Topology, others: readonly Topology[], catalogue: Catalogue): Generator<Problem> {
    for (const node of own.nodes.filter((it) => summaryOf(it, catalogue)?.hasUnkeyedWatermark)) {
        const sharer = [own, ...others.filter(({ name }) => name !== own.name)].find(({ nodes }) =>
            nodes.some((other) => other !== node && isAction(other) && other.name === node.name),
        );
        if (sharer === undefined) continue;
        const where = sharer === own ? 'twice in this topology' : `in "${sharer.name}" too`;
        yield error(
            node.place,
            `"${node.name}" stands ${where}, on one watermark or "changedOnly", so each would miss what the other fetched. ` +
                'Give each an activity of its own, or give the watermark a "key" or "changedOnly" a "stream".',
        );
    }
}

/** Reads and checks files, folders and bare names. Gives the files that it looked at, too. */
export function checkTopologyFiles(
    paths: readonly string[],
    nodes: Catalogue,
): { files: string[]; problems: Problem[] } {
    const files = paths.flatMap((path) => (isFolder(path) ? topologyFilesIn(path) : path));
    const { topologies, problems } = readTopologies(files);
    const neighbours = new Map<string, Topology[]>();
    for (const topology of topologies) {
        const key = dirname(topology.file) + formatOf(topology.file);
        const summaries = topology.nodes.map((node) => summaryOf(node, nodes));
        const needsOthers = summaries.some(
            (summary) => summary?.resume ?? summary?.starts ?? summary?.trigger ?? summary?.hasUnkeyedWatermark,
        );
        if (needsOthers && !neighbours.has(key)) neighbours.set(key, readNeighbours(topology.file));
        const others = [...(neighbours.get(key) ?? []), ...topologies];
        problems.push(...checkTopology(topology, nodes, others), ...checkWatermarks(topology, others, nodes));
    }
    return { files, problems };
}
