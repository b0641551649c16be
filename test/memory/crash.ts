import { setTimeout as sleep } from 'node:timers/promises';
import type { RunnerEvent } from '../../src/topology/runner/types';
import { post } from '../steps/support';
import { startApi } from '../support/api';
import { seeded } from '../support/crash';
import { runThroughCrashes } from '../support/crash-runs';
import { drawn } from '../topology/support';
import type { CrashPlan } from '../waits/crash';

const MESSAGES_PER_KEY = 4;
const TOPOLOGIES = [drawn('start -> invoice -> hold', 'once'), drawn('start -> gather -> bulk', 'collect')];

const project = (url: string) => ({
    effects: {
        invoice: post(`${url}/invoice`, '$(this)', { once: { key: '$(this.key)' }, into: 'invoice' }),
        gather: { implementation: { id: 'Collect', arguments: { size: 7, maxWait: 'PT0.4S', key: '$(this.lane)' } } },
        bulk: post(`${url}/bulk`),
    },
});

/** Sends messages through `once` and `Collect` while workers are killed and the bridge restarts, all at random. */
export async function memoryCrashTest(plan: CrashPlan) {
    const random = seeded(plan.seed);
    const invoices = new Map<string, number[]>();
    const sentLists: number[][] = [];
    const api = await startApi(async ({ path, body }) => {
        // A kill can cut a request short, and then it has not arrived.
        if (body === '') return {};
        const message = JSON.parse(body);
        if (path === '/bulk') sentLists.push(message.map(({ n }: { n: number }) => n));
        else invoices.set(message.key, [...(invoices.get(message.key) ?? []), message.n]);
        await sleep(random() * 30);
        return { json: { madeBy: message.n } };
    });

    const faults: string[] = [];
    const values = new Map<number, number>();
    const uncertain = new Set<number>();
    const interruptedKeys = new Set<string>();
    /** By the message that took it on. */
    const lists = new Map<number, number[]>();
    const uncertainBodies = new Set<number>();
    let interrupted = 0;
    function onEvent(event: RunnerEvent) {
        if (event.type !== 'step') return;
        const { node, next, message, reply } = event;
        const body = JSON.parse(message.body);
        if (reply === undefined && next.kind === 'redeliver') {
            interrupted++;
            if (node.name === 'invoice') interruptedKeys.add(body.key);
        }
        if (next.kind === 'trash') {
            if (String(next.held.message.headers['effect-uncertain']) !== 'true')
                faults.push(`trashed: ${next.reason}`);
            else if (node.name === 'invoice') uncertain.add(body.n);
            else for (const { n } of body) uncertainBodies.add(n);
        }
        if (reply === undefined || (next.kind !== 'followers' && next.kind !== 'restart')) return;
        if (node.name === 'invoice') values.set(body.n, JSON.parse(reply.body).invoice.madeBy);
        if (node.name !== 'gather') return;
        const list = JSON.parse(reply.body).map(({ n }: { n: number }) => n);
        if (String(lists.get(body.n) ?? list) !== String(list)) faults.push(`${body.n} took on two different lists`);
        lists.set(body.n, list);
    }
    const keyOf = (n: number) => `k${Math.floor(n / MESSAGES_PER_KEY)}`;
    const crashes = await runThroughCrashes(plan, random, {
        config: project(api.url),
        topologies: TOPOLOGIES,
        bodyOf: (n) => ({ n, key: keyOf(n), lane: n % 3 }),
        atOnce: 40,
        restartShare: 0.1,
        killWithinMs: 100,
        onEvent,
    });

    const [collected, sent] = [[...lists.values()].flat(), sentLists.flat()];
    const timesIn = (all: number[], n: number) => all.filter((other) => other === n).length;
    for (let n = 0; n < plan.count; n++) {
        const [first, second] = invoices.get(keyOf(n)) ?? [];
        if (second !== undefined) faults.push(`${keyOf(n)} was written twice`);
        if (uncertain.has(n) && !interruptedKeys.has(keyOf(n))) faults.push(`${n} is uncertain without a kill`);
        if (!uncertain.has(n) && (first === undefined || values.get(n) !== first))
            faults.push(`${n} got the value of ${values.get(n)}, and the write was made by ${first}`);
        if (timesIn(collected, n) !== 1) faults.push(`${n} is in ${timesIn(collected, n)} lists`);
        if (timesIn(sent, n) > 1 || (timesIn(sent, n) === 0 && !uncertainBodies.has(n)))
            faults.push(`${n} was sent ${timesIn(sent, n)} times`);
    }
    const shortLists = [...lists.values()].filter(({ length }) => length < 7).length;
    return {
        ...crashes,
        interrupted,
        invoices: invoices.size,
        uncertain: uncertain.size,
        lists: lists.size,
        shortLists,
        faults,
    };
}

/** A run whose kills hit nothing, or in which no list waited out its time, would prove little. */
export function expectSound(summary: Awaited<ReturnType<typeof memoryCrashTest>>, { kills }: CrashPlan) {
    expect(summary.faults).toEqual([]);
    expect(summary.kills).toBe(kills);
    expect(Math.min(summary.interrupted, summary.restarts, summary.shortLists)).toBeGreaterThan(0);
}
