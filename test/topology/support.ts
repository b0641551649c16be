import type { KnownNode } from '../../src/topology/routes';
import { Runner, type RunnerOptions } from '../../src/topology/runner/runner';
import { startLocalServices } from '../../src/topology/runner/services';
import type { Clock, RunnerEvent } from '../../src/topology/runner/types';
import { parseSketch } from '../../src/topology/sketch';
import { startApi } from '../support/api';
import { afterTest } from '../support/cleanup';

export function catalogueOf(nodes: Record<string, Partial<KnownNode>> = {}) {
    const all = { 'on-ok': {}, 'on-fail': {}, 'on-timeout': {}, hold: { holds: true }, a: {}, b: {}, c: {}, ...nodes };
    return new Map(
        Object.entries(all).map(([id, node]) => [
            id,
            { kind: 'connector', origin: 'effect', routes: {}, holds: false, ...node } as KnownNode,
        ]),
    );
}

export function drawn(lines: string, name = 'main', catalogue = catalogueOf()) {
    return parseSketch(lines.split('\n'), { name, file: `${name}.txt`, catalogue, worker: 'w1' }).topology;
}

const CALL_TIMEOUT_MS = 60_000;

/** Jumps to the next timer whenever no call is at the worker, or `hanging` says that none will return. */
export function jumpingClock() {
    const timers = new Set<{ due: number; ms: number; work: () => void }>();
    const clock = {
        time: 0,
        hanging: false,
        now: () => clock.time,
        after(ms: number, work: () => void) {
            const timer = { due: clock.time + ms, ms, work };
            timers.add(timer);
            return () => void timers.delete(timer);
        },
    };
    const ticker = setInterval(() => {
        const [next] = [...timers].sort((a, b) => a.due - b.due);
        if (!next || (!clock.hanging && [...timers].some(({ ms }) => ms === CALL_TIMEOUT_MS))) return;
        clock.hanging = false;
        clock.time = next.due;
        for (const timer of [...timers]) if (timer.due === next.due && timers.delete(timer)) timer.work();
    }, 1);
    afterTest(() => clearInterval(ticker));
    return clock satisfies Clock;
}

export interface Call {
    node: string;
    path: string;
    atMs: number;
    httpHeaders: object;
    headers: Record<string, any>;
    body: string;
}

/** `headers` are laid over the received ones; `raw` replaces the whole reply. */
export type Scripted =
    { code?: number; status?: number; headers?: object; body?: unknown; raw?: string } | 'hang' | void;

/** A runner, its services, and a worker on loopback that answers as `script` says. */
export async function startScripted(
    lines: string,
    script: (call: Call, earlier: number) => Scripted = () => undefined,
    options: Partial<RunnerOptions> = {},
) {
    const clock = jumpingClock();
    const calls: Call[] = [];
    const counts = new Map<string, number>();
    const worker = await startApi(({ path, body, headers: httpHeaders }) => {
        const call: Call = { node: path.split('/')[2]!, path, atMs: clock.time, httpHeaders, ...JSON.parse(body) };
        const earlier = counts.get(call.node) ?? 0;
        counts.set(call.node, earlier + 1);
        calls.push(call);
        const answer = script(call, earlier) ?? {};
        if (answer === 'hang') return void (clock.hanging = true);
        if (answer.raw !== undefined) return { status: answer.status, body: answer.raw };
        const headers = { ...call.headers, 'result-code': String(answer.code ?? 0), ...answer.headers };
        return { status: answer.status, json: { headers, body: answer.body ?? call.body } };
    });
    const events: RunnerEvent[] = [];
    const services = await startLocalServices();
    const onEvent = (event: RunnerEvent) => void events.push(event);
    const runner = new Runner({ workerUrl: worker.url, topologies: [drawn(lines)], clock, onEvent, ...options });
    services.attach(runner);
    afterTest(() => (runner.close(), services.close()));
    const run = async (body = '{}') => {
        await runner.start('main', undefined, body);
        await runner.settled();
    };
    const hazards = () => events.flatMap((event) => (event.type === 'hazard' ? event.text : []));
    return { runner, services, calls, events, run, hazards };
}

export function followerId(call: Call, name: string): string {
    return JSON.parse(call.headers['worker-followers']).find((follower: any) => follower.name === name).id;
}

export function items(...bodies: string[]) {
    return JSON.stringify(bodies.map((body) => ({ body, headers: null })));
}
