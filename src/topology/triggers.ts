import type { Problem } from '../config/problems';
import type { StartNode } from '../effects/receive/receiver';
import { Graph } from './graph';
import { error, warning } from './mistakes';
import { isEntry, type Topology, type TopologyNode } from './model';
import { type Catalogue, summaryOf } from './routes';

export function startsIn(topology: string, starts: readonly StartNode[] = []): string[] {
    return starts.filter((start) => start.topology === topology).map(({ node }) => node);
}

/** A start node that a trigger names must lead to its connector alone, since any other node would get the token. */
function* checkStarts(topology: Topology, graph: Graph, catalogue: Catalogue): Generator<Problem> {
    for (const [id, { trigger }] of catalogue) {
        for (const name of startsIn(topology.name, trigger?.starts)) {
            const intro = `The trigger "${id}" starts this topology at "${name}"`;
            const entry = topology.nodes.find((node) => isEntry(node) && node.name === name);
            const followers = entry ? graph.followers(entry) : [];
            if (entry === undefined) {
                const place = { file: topology.file, line: 1, column: 1 };
                yield error(place, `${intro}, and there is no such start node. Add one that leads to "${id}".`);
            } else if (followers.length !== 1 || followers[0]?.name !== id) {
                const fix = `It must lead to the connector "${id}", which swaps the token for the event, and to nothing else.`;
                yield error(entry.place, `${intro}. ${fix}`);
            }
        }
    }
}

function* checkConnector(
    node: TopologyNode,
    topology: Topology,
    graph: Graph,
    catalogue: Catalogue,
): Generator<Problem> {
    const starts = summaryOf(node, catalogue)?.trigger?.starts;
    if (starts === undefined) return;
    const own = startsIn(topology.name, starts);
    const stranger = graph.predecessors(node).find((other) => !isEntry(other) || !own.includes(other.name));
    if (stranger === undefined) return;
    const intro = `"${node.name}" takes only the events of its trigger`;
    if (!isEntry(stranger)) {
        yield error(node.place, `${intro}, so it must follow a start node, and not "${stranger.name}".`);
        return;
    }
    const named = starts.map((start) => `"${start.topology}" at "${start.node}"`).join(' and ') || 'no topology';
    const report = own.length === 0 ? error : warning;
    yield report(node.place, `${intro}, which starts ${named}, and not "${topology.name}" at "${stranger.name}".`);
}

export function* checkTriggers(topology: Topology, catalogue: Catalogue): Generator<Problem> {
    const graph = new Graph(topology);
    yield* checkStarts(topology, graph, catalogue);
    for (const node of topology.nodes) yield* checkConnector(node, topology, graph, catalogue);
}
