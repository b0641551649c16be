import { setTimeout as sleep } from 'node:timers/promises';
import type { Topology } from '../../src/topology/model';
import { Runner } from '../../src/topology/runner/runner';
import type { RunnerEvent } from '../../src/topology/runner/types';
import { startBalancer } from '../steps/crash';
import type { CrashPlan } from '../waits/crash';
import { afterTest, eventually, tempFolder } from './cleanup';
import { startReplicas } from './crash';
import { freshPostgresUrl, freshSqliteUrl } from './stores';

const PATIENCE_MS = 200_000;

interface Runs {
    config: object;
    /** Each is started `count` times, at its node `start`. */
    topologies: Topology[];
    bodyOf: (n: number) => object;
    atOnce: number;
    /** The share of publications after which the bridge restarts. */
    restartShare: number;
    /** The longest time from a run's start to a kill. */
    killWithinMs: number;
    onEvent: (event: RunnerEvent) => void;
}

/** Runs topologies to their end, while workers are killed and the bridge restarts at random. */
export async function runThroughCrashes(
    { store, replicas, count, kills }: CrashPlan,
    random: () => number,
    runs: Runs,
) {
    const cwd = tempFolder({ 'connectors/effects.json': runs.config });
    const workers = await startReplicas(replicas, { cwd, env: { EFFECTS_STORE: store } }, random);
    const tally = { restarts: 0, kills: 0 };
    let open = 0;
    const runner = new Runner({
        workerUrl: await startBalancer(workers.pick),
        topologies: runs.topologies.map((topology) => ({
            ...topology,
            nodes: topology.nodes.map((node) => ({ ...node, settings: { rabbitPrefetch: '20' } })),
        })),
        shortenDelays: true,
        restarts: ({ total }) => (random() < runs.restartShare ? (tally.restarts++, total) : undefined),
        onEvent(event) {
            if (event.type === 'finished') open--;
            runs.onEvent(event);
        },
    });
    afterTest(() => runner.close());

    const killAfter = Array.from({ length: kills }, (_, at) => Math.floor(((at + random() * 0.8) / kills) * count));
    let crashing: Promise<unknown> | undefined;
    for (let n = 0; n < count; n++) {
        await eventually(() => open < runs.atOnce, PATIENCE_MS);
        if (n >= (killAfter[tally.kills] ?? Infinity)) {
            await crashing;
            tally.kills++;
            crashing = sleep(5 + random() * runs.killWithinMs).then(workers.crashOne);
        }
        open += runs.topologies.length;
        for (const { name } of runs.topologies) await runner.start(name, 'start', JSON.stringify(runs.bodyOf(n)));
    }
    await crashing;
    await eventually(() => open === 0, PATIENCE_MS);
    return tally;
}

/** A test for each store. `print` shows a summary with the seed, which `CRASH_SEED` sets. */
export function testOnEachStore(
    title: string,
    run: (where: Omit<CrashPlan, 'count' | 'kills'>, print: (summary: object) => void) => Promise<void>,
) {
    const seed = Number(process.env.CRASH_SEED ?? 1);
    test.each([
        ['two replicas on PostgreSQL', 2, freshPostgresUrl],
        ['one worker on SQLite', 1, freshSqliteUrl],
    ])(`${title} with %s`, async (name, replicas, freshUrl) => {
        const print = (summary: object) => process.stdout.write(`${name}, seed ${seed}: ${JSON.stringify(summary)}\n`);
        await run({ seed, store: await freshUrl(), replicas }, print);
    });
}
