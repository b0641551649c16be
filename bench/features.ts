// What a message costs at each kind of node that makes no call, remembers, or has steps.
import { ok } from 'node:assert/strict';
import { deliver } from './harness/bridge';
import { expectedOf, type Feature, FEATURES, featuresIn, ordersOf } from './harness/features';
import { type Figure, information, type Options, whole } from './harness/figure';
import { compare, type Work } from './harness/measure';
import { Bench, type Worker } from './harness/workers';

const SIZES = [1000, 100_000];

export type Orders = ReturnType<typeof ordersOf>;

export function asMessage(node: string, feature: Feature, orders: Orders): Work {
    const { kind, codes = [] } = feature;
    return async (worker, serial) => {
        const sent = orders(serial);
        const items: string[] = [];
        let { headers } = feature;
        let given: string;
        do {
            const answer = await deliver(worker, { node, serial, body: sent.body, kind, headers }, ...codes);
            if (node === 'collect')
                return ok(answer.headers['result-code'] !== '0' || JSON.parse(answer.body).length === 20);
            if (kind) for (const { body } of JSON.parse(answer.body)) items.push(body);
            given = kind ? `[${items.join()}]` : answer.body;
            headers = node === 'read' && answer.headers['result-code'] === '1010' ? answer.headers : undefined;
        } while (headers !== undefined);
        ok(given === expectedOf(feature, sent), `"${node}" gave ${given.slice(0, 200)}`);
    };
}

/** A line for each feature that `workOf` gives work for, small and large. `share` shortens the turns. */
export async function costsOf(
    bench: Bench,
    worker: Worker,
    workOf: (node: string, feature: Feature, orders: Orders) => Work | undefined,
    { rounds, prefix = '', share = 1 }: Options & { prefix?: string; share?: number },
): Promise<Figure[]> {
    const figures: Figure[] = [];
    for (const [node, feature] of FEATURES) {
        const costs: string[] = [];
        for (const bytes of SIZES) {
            const work = workOf(node, feature, ordersOf(bench, bytes));
            if (work === undefined) continue;
            const load = { concurrent: 50, count: (bytes > 1000 ? 100 : 1000) * share, calls: feature.calls ?? 0 };
            const [cost] = await compare(bench, [{ worker, work }], load, rounds);
            costs.push(`${whole(cost.cpu)} µs at ${bytes / 1000} KB`);
        }
        if (costs.length > 0) figures.push(information(prefix + feature.title, costs.join(', ')));
    }
    return figures;
}

export function run(options: Options): Promise<Figure[]> {
    return Bench.use(async (bench) =>
        costsOf(bench, await bench.serve(featuresIn(bench), process.env.BENCH_STORE), asMessage, options),
    );
}
