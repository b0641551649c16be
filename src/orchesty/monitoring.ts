import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Metric, metricsText } from '../base/metrics';
import { settledWithin } from '../base/timers';
import { sendJson } from '../http/inbound';
import type { Runtime } from '../loading/load';
import type { NodeServices } from './delivery';
import { type Replicas, SPLIT_REASON } from './replicas';
import { sdkMetrics } from './sdk';
import { sendFailure } from './server/hand-over';

const PATH = /^\/(health|metrics)\/?(?:\?|$)/;
/** Kubernetes gives a probe 1 s by default, and Prometheus a scrape 10 s. */
const HEALTH_WITHIN_MS = 500;
const GAUGES_WITHIN_MS = 3000;
const EVENTS_HELP = 'Requests to triggers, by trigger and result.';
const MEMORY_HELP = 'What caches, once keys and the like have found, by effect.';

/** Gives `fallback` when `ask` fails or is late. Callers share one question, so a hung store collects no queue. */
function withFallback<Answer>(ms: number, ask: () => Promise<Answer>, fallback: Answer): () => Promise<Answer> {
    let asking: Promise<Answer> | undefined;
    return async () => {
        let answer = fallback;
        asking ??= ask().finally(() => (asking = undefined));
        await settledWithin(
            ms,
            asking.then((given) => (answer = given)),
        );
        return answer;
    };
}

function gauge(name: string, help: string, value: number): Metric {
    return { name, type: 'gauge', help, samples: [{ value }] };
}

function storeUp(value: 0 | 1): Metric {
    return gauge('store_up', 'Whether the store took a write during this scrape.', value);
}

async function storeState({ host }: Runtime, replicas: Replicas): Promise<string> {
    return (await replicas.isSplit()) ? 'split' : host.store.probe();
}

async function storeGauges(runtime: Runtime, replicas: Replicas): Promise<Metric[]> {
    const { host, waits, triggers } = runtime;
    const [up, counts, uncertain, events] = await Promise.all([
        storeState(runtime, replicas).then(
            (state) => storeUp(state === 'split' ? 0 : 1),
            () => storeUp(0),
        ),
        waits.operations.counts(),
        host.store.uncertain.count(),
        triggers.all.length === 0 ? {} : triggers.operations.counts(),
    ]);
    const samples = Object.entries<number>(events).map(([state, value]) => ({ labels: { state }, value }));
    return [
        up,
        gauge('open_waits', 'Messages that wait for a callback.', counts.open),
        gauge('overdue_waits', 'Waits past their deadline that have not timed out.', counts.overdue),
        gauge('abandoned_waits', 'Waits that Orchesty no longer comes for.', counts.abandoned),
        gauge('uncertain_calls', 'Writes that may or may not have happened.', uncertain),
        { name: 'unfinished_events', type: 'gauge', help: 'Stored events that have not gone on, by state.', samples },
    ];
}

/** `GET /health` and `GET /metrics`. The route returns true when it answers. */
export function monitoringRoute(
    runtime: Runtime,
    { counters, replicas }: NodeServices,
): (request: IncomingMessage, response: ServerResponse) => boolean {
    const askState = withFallback<string>(HEALTH_WITHIN_MS, () => storeState(runtime, replicas), 'unavailable');
    const askGauges = withFallback(GAUGES_WITHIN_MS, () => storeGauges(runtime, replicas), [storeUp(0)]);

    // Always 200: restarting the worker does not bring a store back, and before effects work without one.
    const health = async (response: ServerResponse): Promise<void> => {
        const store = await askState();
        sendJson(response, 200, { status: 'ok', store, reason: store === 'split' ? SPLIT_REASON : undefined });
    };
    const metrics = async (response: ServerResponse): Promise<void> => {
        const [gauges, others] = await Promise.all([askGauges(), sdkMetrics()]);
        const own = await metricsText([
            ...counters.metrics(),
            { name: 'memory_total', type: 'counter', help: MEMORY_HELP, samples: runtime.host.memoryCounts.samples() },
            { name: 'events_total', type: 'counter', help: EVENTS_HELP, samples: runtime.triggers.samples() },
            ...gauges,
        ]);
        response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' });
        response.end(own + runtime.host.secrets.mask(others.trimStart()));
    };
    return ({ method, url = '' }, response) => {
        const name = method === 'GET' || method === 'HEAD' ? PATH.exec(url)?.[1] : undefined;
        if (name === undefined) return false;
        (name === 'health' ? health : metrics)(response).catch((error: unknown) =>
            sendFailure(response, error, runtime.host),
        );
        return true;
    };
}
