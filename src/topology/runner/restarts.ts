import type { RestartPlan } from './types';

/** Passes on each node's first result twice. Doing so for every result would double the messages at every node. */
export function restartOncePerNode(): RestartPlan {
    const restarted = new Set<string>();
    return ({ node, total }) => {
        if (restarted.has(node.id)) return undefined;
        restarted.add(node.id);
        return total;
    };
}
