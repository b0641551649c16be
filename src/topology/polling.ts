import type { Problem } from '../config/problems';
import type { ConfiguredNode } from '../loading/summary';
import { planOf } from '../runtime/jobs/plan';
import type { EffectNode } from '../runtime/running/node';
import { receiverOf } from '../runtime/waits/waiting-node';
import { warning } from './mistakes';

export type Nodes = ReadonlyMap<string, ConfiguredNode>;

/** The node itself, or for a job the steps that wait. */
export function waitingPartsOf({ summary, node }: ConfiguredNode): readonly EffectNode[] {
    return summary.callback === undefined ? [] : (planOf(node.effect)?.waiting ?? [node]);
}

/** The waits of a node that have no `resume`, each as the effect whose arguments would take it. */
export function pollingWaitsOf(configured: ConfiguredNode, nodes: Nodes): EffectNode[] {
    const waits = waitingPartsOf(configured).flatMap((part) => {
        const awaited = part.effect.definition.await?.toLowerCase();
        if (awaited === undefined) return part;
        return [...nodes.values()].find(({ summary: { id } }) => id.toLowerCase() === awaited)?.node ?? [];
    });
    return waits.filter((wait) => receiverOf(wait)?.terms.resume === undefined);
}

/** Orchesty 3.0 trashes a polling message after about 10 minutes without a worker. */
export function pollingWarnings(nodes: Nodes, only?: ReadonlySet<string>): Problem[] {
    const long = [...nodes.values()].filter(({ summary }) => summary.longWait && (only?.has(summary.id) ?? true));
    const waits = long.flatMap((node) => pollingWaitsOf(node, nodes)).filter((wait) => receiverOf(wait)?.terms.isLong);
    return [...new Set(waits.map(({ effect }) => effect))].map(({ id, site }) =>
        warning(
            site.at('implementation').place,
            `"${id}" may poll for over 10 minutes. Each restart of the worker sets such a wait back, and a long ` +
                'outage trashes it. Give it "resume", as "topology new" does, or a shorter "deadline".',
        ),
    );
}
