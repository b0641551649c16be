import { namedFollowers } from '../loading/summary';
import { Graph } from './graph';
import { isAction, isEntry, type TopologyNode } from './model';
import { exposedWrite, routesOf, skippingEdges, summaryOf } from './routes';
import type { Sketch } from './sketch';
import { startsIn } from './triggers';

/** Gives a trigger's connector its start nodes, or puts it after the one that is drawn without it. */
function* addTriggers(sketch: Sketch): Generator<string> {
    const { catalogue, name: topology } = sketch.options;
    const [first] = sketch.nodes;
    if (first === undefined) return;
    for (const [id, { trigger }] of catalogue) {
        const isDrawn = (name: string): boolean => sketch.nodes.some((node) => isEntry(node) && node.name === name);
        // Those that are drawn come first, since they give the connector its place.
        const names = startsIn(topology, trigger?.starts).sort((a, b) => Number(isDrawn(b)) - Number(isDrawn(a)));
        for (const name of names) {
            const drawn = sketch.nodes.find((node) => !isEntry(node) && node.name === id);
            let entry = sketch.nodes.find((node) => isEntry(node) && node.name === name);
            if (entry === undefined && (drawn !== undefined || !sketch.nodes.some(isEntry))) {
                entry = sketch.add({ name, type: 'start', place: first.place });
                sketch.connect(entry, drawn ?? first);
                yield `Added the start node "${name}", through which the trigger "${id}" starts its runs.`;
            }
            const followers = entry ? new Graph(sketch.topology).followers(entry) : [];
            if (entry === undefined || followers.some((next) => next.name === id)) continue;
            sketch.insertAfter(entry, id);
            yield `Put "${id}" after "${name}", to swap the trigger's token for its event.`;
        }
    }
}

function* addStart(sketch: Sketch): Generator<string> {
    const [first] = sketch.nodes;
    if (first === undefined || sketch.nodes.some(isEntry)) return;
    sketch.connect(sketch.add({ name: 'start', type: 'start', place: first.place }), first);
    yield `Added the start node "start" before "${first.name}".`;
}

function* addContinuations(sketch: Sketch, node: TopologyNode): Generator<string> {
    const { catalogue } = sketch.options;
    for (const { name, purpose } of namedFollowers(summaryOf(node, catalogue) ?? { routes: {} })) {
        if (new Graph(sketch.topology).followers(node).some((next) => next.name === name)) continue;
        const target =
            sketch.nodes.find((other) => other.name === name && !isEntry(other)) ??
            sketch.add({ name, type: catalogue.get(name)?.kind ?? 'user', place: node.place });
        sketch.connect(node, target);
        yield `Connected "${node.name}" to ${target.type === 'user' ? 'the user task ' : ''}"${name}" for ${purpose}.`;
    }
}

function* addResume(sketch: Sketch, node: TopologyNode): Generator<string> {
    const resume = summaryOf(node, sketch.options.catalogue)?.resume;
    if (resume?.topology !== sketch.options.name) return;
    if (sketch.nodes.some((other) => isEntry(other) && other.name === resume.node)) return;
    sketch.connect(sketch.add({ name: resume.node, type: 'start', place: node.place }), node);
    yield `Added the start node "${resume.node}", through which "${node.name}" resumes.`;
}

function* addFanOut(sketch: Sketch, node: TopologyNode): Generator<string> {
    const graph = new Graph(sketch.topology);
    const write = isAction(node) ? undefined : exposedWrite(node, graph, sketch.options.catalogue);
    if (write === undefined) return;
    sketch.insertAfter(node, 'on-ok');
    yield `Put "on-ok" after "${node.name}", so that a restart of the bridge cannot send "${write.name}" twice.`;
}

function* addHolds(sketch: Sketch): Generator<string> {
    const { catalogue } = sketch.options;
    while (catalogue.get('hold')?.holds) {
        const graph = new Graph(sketch.topology);
        // A task that a route picks by name must follow its node directly.
        const edge = skippingEdges(sketch.topology, graph, catalogue).find(
            ({ from }) => !routesOf(from, graph, catalogue).okIsNamed,
        );
        if (edge === undefined) return;
        const hold = sketch.add({ name: 'hold', place: edge.task.place });
        sketch.edges = sketch.edges.filter(({ from, to }) => from !== edge.from.id || to !== edge.task.id);
        sketch.connect(edge.from, hold);
        sketch.connect(hold, edge.task);
        yield `Put "hold" before the user task "${edge.task.name}", which Orchesty 3.0 would skip.`;
    }
}

/** Adds what the connectors' configuration calls for, and gives a sentence for each addition. */
export function wire(sketch: Sketch, beforeResumes?: () => void): string[] {
    const notes = [...addTriggers(sketch), ...addStart(sketch)];
    // The list grows as targets are added, and those are wired too.
    for (const node of sketch.nodes) notes.push(...addContinuations(sketch, node));
    beforeResumes?.();
    for (const node of sketch.nodes) notes.push(...addResume(sketch, node));
    for (const node of sketch.nodes) notes.push(...addFanOut(sketch, node));
    return [...notes, ...addHolds(sketch)];
}
