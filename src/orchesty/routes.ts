import { BoundedMap } from '../base/bounded-map';
import { choices } from '../base/suggest';
import { type RouteName, ROUTES } from '../config/effect';
import { namedFollowers, type NodeSummary } from '../loading/summary';
import type { MessageHeaders } from '../runtime/running/headers';
import type { Finished } from '../runtime/running/result';
import type { Middleware } from '../runtime/steps/execution';
import { CODE } from './codes';

interface Follower {
    readonly id: string;
    readonly name: string;
}

export interface Route {
    readonly code: typeof CODE.success | typeof CODE.forward | typeof CODE.stop | typeof CODE.trash;
    /** The ids for `force-target-queue`. */
    readonly targets?: string;
}

/** Where each outcome goes from one place in a topology; or why the node cannot run there. */
type RoutePlan = (Readonly<Record<RouteName, Route>> & { readonly named: ReadonlyMap<string, Route> }) | string;

const MOST_PLANS = 200;
const TRASH: Route = { code: CODE.trash };
const OUTCOME_FOLLOWERS = ROUTES.map((outcome) => `on-${outcome}`);

/** Plans a node's routes once for each set of followers that it meets. */
export class Router {
    private readonly plans = new BoundedMap<unknown, RoutePlan>(MOST_PLANS);

    public constructor(private readonly node: NodeSummary) {}

    /** Refuses a message before anything is sent for it, when an outcome would have nowhere to go. */
    public readonly checking: Middleware = (next) => (execution, message) => {
        const plan = this.plan(message.headers);
        return typeof plan === 'string' ? Promise.resolve({ kind: 'refused', reason: plan }) : next(execution, message);
    };

    public route({ report, stop, to }: Finished, headers: MessageHeaders): Route {
        if (stop) return report.outcome === 'ok' ? { code: CODE.stop } : TRASH;
        const plan = this.plan(headers);
        if (typeof plan === 'string') return TRASH;
        if (to !== undefined) return plan.named.get(to) ?? TRASH;
        return plan[report.uncertain && report.outcome === 'timeout' ? 'uncertain' : report.outcome];
    }

    private plan({ 'worker-followers': header }: Readonly<MessageHeaders>): RoutePlan {
        let plan = this.plans.get(header);
        if (plan === undefined) {
            const followers = readFollowers(header);
            plan = followers
                ? planRoutes(this.node, followers)
                : 'The "worker-followers" header is not a JSON list of followers.';
            this.plans.set(header, plan);
        }
        return plan;
    }
}

function readFollowers(header: unknown): Follower[] | undefined {
    try {
        const list = (typeof header === 'string' ? JSON.parse(header || '[]') : header) as
            Follower[] | null | undefined;
        return (list ?? []).map(({ id, name }) => ({ id, name }));
    } catch {
        return undefined;
    }
}

function planRoutes(node: NodeSummary, followers: readonly Follower[]): RoutePlan {
    const { id, kind, routes, targets = [] } = node;
    const names = followers.map(({ name }) => name);
    const drawn = names.find((name) => OUTCOME_FOLLOWERS.includes(name));
    if (kind === 'batch' && drawn !== undefined) {
        return `"${id}" splits a list, and Orchesty sends its items to every follower, so "${drawn}" cannot follow it.`;
    }
    for (const { key, name } of namedFollowers(node)) {
        if (names.includes(name)) continue;
        const present = names.length === 0 ? 'the node has no followers' : `it must be ${choices([...new Set(names)])}`;
        return `${key} of "${id}" names "${name}", which does not follow this node; ${present}.`;
    }
    const to = (chosen: readonly Follower[]): Route =>
        chosen.length === followers.length
            ? { code: CODE.success }
            : { code: CODE.forward, targets: chosen.map((target) => target.id).join(',') };
    const called = (wanted: string): Route | undefined =>
        names.includes(wanted) ? to(followers.filter(({ name }) => name === wanted)) : undefined;
    const routed = (outcome: RouteName): Route | undefined => called(routes[outcome] ?? `on-${outcome}`);
    const claimed = [...OUTCOME_FOLLOWERS, ...Object.values(routes), ...targets];
    const free = followers.filter(({ name }) => !claimed.includes(name));
    const fail = routed('fail') ?? TRASH;
    return {
        ok: routed('ok') ?? (free.length === 0 && followers.length > 0 ? { code: CODE.stop } : to(free)),
        fail,
        timeout: routed('timeout') ?? fail,
        // Never the route of `fail`, where a flow undoes what may have happened.
        uncertain: routed('uncertain') ?? routed('timeout') ?? TRASH,
        named: new Map(targets.map((name) => [name, called(name) ?? TRASH])),
    };
}
