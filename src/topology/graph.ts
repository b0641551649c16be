import type { Topology, TopologyNode } from './model';

/** A topology's nodes with their neighbours. Dangling and doubled edges are left out. */
export class Graph {
    private readonly after = new Map<TopologyNode, Set<TopologyNode>>();
    private readonly before = new Map<TopologyNode, Set<TopologyNode>>();

    public constructor(private readonly topology: Topology) {
        const byId = new Map(topology.nodes.toReversed().map((node) => [node.id, node]));
        for (const edge of topology.edges) {
            const [from, to] = [byId.get(edge.from), byId.get(edge.to)];
            if (from === undefined || to === undefined) continue;
            this.after.set(from, (this.after.get(from) ?? new Set<TopologyNode>()).add(to));
            this.before.set(to, (this.before.get(to) ?? new Set<TopologyNode>()).add(from));
        }
    }

    public followers(node: TopologyNode): TopologyNode[] {
        return [...(this.after.get(node) ?? [])];
    }

    public predecessors(node: TopologyNode): TopologyNode[] {
        return [...(this.before.get(node) ?? [])];
    }

    /** `origins` and every node that `next` leads to from them. */
    public reach(
        origins: Iterable<TopologyNode>,
        next = (node: TopologyNode): TopologyNode[] => this.followers(node),
    ): Set<TopologyNode> {
        const reached = new Set(origins);
        for (const node of reached) for (const follower of next(node)) reached.add(follower);
        return reached;
    }

    /** The nodes on a cycle or between two. */
    public looping(): Set<TopologyNode> {
        const left = new Set(this.topology.nodes);
        for (const [inward, outward] of [
            [this.before, this.after],
            [this.after, this.before],
        ] as const) {
            const holding = (node: TopologyNode): number =>
                [...(inward.get(node) ?? [])].filter((n) => left.has(n)).length;
            const counts = new Map([...left].map((node) => [node, holding(node)]));
            const free = [...left].filter((node) => counts.get(node) === 0);
            for (const node of free) {
                left.delete(node);
                for (const next of outward.get(node) ?? []) {
                    const count = (counts.get(next) ?? 0) - 1;
                    counts.set(next, count);
                    if (count === 0) free.push(next);
                }
            }
        }
        return left;
    }

    /** Cycles that share no node, each in the order of its edges. */
    public cycles(): TopologyNode[][] {
        const looping = this.looping();
        const seen = new Set<TopologyNode>();
        const cycles: TopologyNode[][] = [];
        for (const first of looping) {
            const path: TopologyNode[] = [];
            let node: TopologyNode | undefined = first;
            for (; node !== undefined && !seen.has(node); node = this.followers(node).find((n) => looping.has(n))) {
                seen.add(node);
                path.push(node);
            }
            if (node !== undefined && path.includes(node)) cycles.push(path.slice(path.indexOf(node)));
        }
        return cycles;
    }
}
