import { type RouteName, ROUTES } from '../config/effect';
import type { NodeSummary } from '../loading/summary';
import type { Graph } from './graph';
import { isAction, isEntry, type Topology, type TopologyNode } from './model';

export type KnownNode = Pick<
    NodeSummary,
    | 'kind'
    | 'routes'
    | 'targets'
    | 'isSwitch'
    | 'resume'
    | 'holds'
    | 'writes'
    | 'application'
    | 'origin'
    | 'trigger'
    | 'hasUnkeyedWatermark'
    | 'starts'
>;
export type Catalogue = ReadonlyMap<string, KnownNode>;

export const OUTCOME_NODES: readonly string[] = ROUTES.map((outcome) => `on-${outcome}`);

export function summaryOf(node: TopologyNode, catalogue: Catalogue): KnownNode | undefined {
    return isAction(node) ? catalogue.get(node.name) : undefined;
}

/** The names of a topology's start nodes through which waits resume. */
export function resumeNodesIn(topology: string, catalogue: Catalogue): string[] {
    return [...catalogue.values()].flatMap(({ resume }) => (resume?.topology === topology ? resume.node : []));
}

/** Only effects and activities route by outcome; other nodes send to every follower. */
export function isConfigured(summary: KnownNode | undefined): boolean {
    return summary?.origin === 'effect' || summary?.origin === 'activity';
}

export interface Routes {
    /** The followers that get a message on `ok`, or from a node that does not route. */
    readonly ok: readonly TopologyNode[];
    /** Whether `ok` picks its followers by name. */
    readonly okIsNamed: boolean;
    /** The followers that a `to` names. */
    readonly chosen: readonly TopologyNode[];
    /** The followers of `fail`, `timeout` and `uncertain`. */
    readonly failures: readonly TopologyNode[];
}

export function routesOf(node: TopologyNode, graph: Graph, catalogue: Catalogue): Routes {
    const followers = graph.followers(node);
    const summary = summaryOf(node, catalogue);
    if (summary === undefined || summary.kind === 'batch' || !isConfigured(summary))
        return { ok: followers, okIsNamed: false, chosen: [], failures: [] };
    const named = (outcome: RouteName): TopologyNode[] =>
        followers.filter(({ name }) => name === (summary.routes[outcome] ?? `on-${outcome}`));
    const failures = [...named('fail'), ...named('timeout'), ...named('uncertain')];
    const chosen = followers.filter(({ name }) => summary.targets?.includes(name));
    if (summary.isSwitch) return { ok: [], okIsNamed: false, chosen, failures };
    const okIsNamed = named('ok').length > 0;
    const ok = okIsNamed ? named('ok') : followers.filter((next) => !failures.includes(next) && !chosen.includes(next));
    return { ok, okIsNamed, chosen, failures };
}

/**
 * A write that a restart of the bridge could double when `node` splits a message. Only a node of this worker can give
 * the parts an identity that outlasts that.
 */
export function exposedWrite(node: TopologyNode, graph: Graph, catalogue: Catalogue): TopologyNode | undefined {
    const isOurs = (other: TopologyNode): boolean => summaryOf(other, catalogue) !== undefined;
    const { ok: branches } = routesOf(node, graph, catalogue);
    if (branches.length < 2 && (isOurs(node) || node.type !== 'batch')) return undefined;
    const exposed = isOurs(node) ? branches.filter((next) => !isOurs(next)) : branches;
    return [...graph.reach(exposed)].find((next) => summaryOf(next, catalogue)?.writes);
}

/** The edges on which a message reaches a user task with `source: auto`, nearest to a start first. */
export function skippingEdges(
    topology: Topology,
    graph: Graph,
    catalogue: Catalogue,
): { from: TopologyNode; task: TopologyNode }[] {
    const keepingSource = (node: TopologyNode): TopologyNode[] =>
        summaryOf(node, catalogue)?.holds ? [] : [...routesOf(node, graph, catalogue).ok];
    return [...graph.reach(topology.nodes.filter(isEntry), keepingSource)].flatMap((from) =>
        keepingSource(from)
            .filter(({ type }) => type === 'user')
            .map((task) => ({ from, task })),
    );
}
