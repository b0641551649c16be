import { ROUTES } from '../config/effect';
import { ROUTE_KEYS } from '../config/names';
import type { StartingOperation } from '../effects/topology-start';
import { planOf } from '../runtime/jobs/plan';
import type { Effect, Routes } from '../runtime/running/effect';
import type { EffectNode } from '../runtime/running/node';
import type { Handler } from '../runtime/steps/execution';
import type { TriggerSummary } from '../runtime/triggers';
import type { WaitSummary } from '../runtime/waits/waiting-node';

/** What the catalogue and the topology check know about a node. */
export interface NodeSummary extends WaitSummary {
    readonly id: string;
    readonly kind: 'connector' | 'batch' | 'custom';
    readonly origin: 'effect' | 'activity' | 'built-in' | 'hand-written';
    readonly description: string;
    readonly routes: Routes;
    /** The followers that it may name with `to`. They get nothing else from it. */
    readonly targets?: readonly string[];
    /** Set when a message goes on only to one of those, or by the route of a failure. */
    readonly isSwitch?: boolean;
    /** Whether it makes a user task that follows it stop the message. */
    readonly holds: boolean;
    /** Whether it is an after effect, which must not be sent twice. */
    readonly writes?: boolean;
    /** Whether it has a watermark or `changedOnly` with no key to its streams, which two places in topologies would take from each other. */
    readonly hasUnkeyedWatermark?: boolean;
    /** The run that it starts, when the configuration names it. */
    readonly starts?: StartingOperation['starts'];
    readonly application?: string;
    /** Set for a trigger's connector. */
    readonly trigger?: TriggerSummary;
}

/** A configured node, as the host runs it. */
export interface ConfiguredNode {
    readonly summary: NodeSummary;
    readonly node: EffectNode;
    readonly handler: Handler;
}

/** The followers that a node's configuration names, each with the key that names it and what it is for. */
export function namedFollowers({
    routes,
    targets = [],
}: Pick<NodeSummary, 'routes' | 'targets'>): { key: string; name: string; purpose: string }[] {
    return [
        ...ROUTES.flatMap((outcome) => {
            const name = routes[outcome];
            return name === undefined ? [] : { key: ROUTE_KEYS[outcome], name, purpose: `its outcome ${outcome}` };
        }),
        ...targets.map((name) => ({ key: 'A "to"', name, purpose: 'its "to"' })),
    ];
}

function passThrough(id: string, description: string): NodeSummary {
    return { id, kind: 'connector', origin: 'built-in', description, routes: {}, holds: id === 'hold' };
}

export const PASS_THROUGH_NODES: readonly NodeSummary[] = [
    passThrough('on-ok', 'Receives the ok outcome of the effect before it, and passes the message on.'),
    passThrough('on-fail', 'Receives the fail outcome of the effect before it, and passes the message on.'),
    passThrough('on-timeout', 'Receives the timeout outcome of the effect before it, and passes the message on.'),
    passThrough('on-uncertain', 'Receives a message whose write may have happened, and passes it on.'),
    passThrough('hold', 'Passes the message on so that a user task after it stops the message, also on Orchesty 3.0.'),
];

export function hasUnkeyedWatermark(effect: Effect): boolean {
    return [effect, ...(planOf(effect)?.called.map((node) => node.effect) ?? [])].some(
        ({ definition: { watermark, changedOnly } }) =>
            (watermark ?? changedOnly) !== undefined && (watermark?.key ?? changedOnly?.stream) === undefined,
    );
}

export function summarise({ effect, placement, writes }: EffectNode, wait: WaitSummary | undefined): NodeSummary {
    const { id, description, routes } = placement;
    const kind = effect.list === undefined ? (effect.definition.kind ?? 'connector') : 'batch';
    return {
        id,
        kind,
        origin: id === effect.id ? 'effect' : 'activity',
        description,
        routes,
        targets: effect.targets,
        isSwitch: effect.definition.switch && true,
        holds: false,
        writes,
        hasUnkeyedWatermark: hasUnkeyedWatermark(effect) || undefined,
        starts: (effect.operation as StartingOperation).starts,
        application: effect.application,
        ...wait,
    };
}
