// Steps: a short flow beside four hand-written connectors, and what a loop's length does to the cost of an item.
import { deepEqual, equal } from 'node:assert/strict';
import { type Answer, deliver } from './harness/bridge';
import { companyName, listOf, SHAPES } from './harness/data';
import { against, type Figure, median, type Options, whole } from './harness/figure';
import { compare, measure, type Work } from './harness/measure';
import * as work from './harness/work';
import { Bench, EFFECTS, type Worker } from './harness/workers';
import { BUSY, warm } from './messages';

const [SHORT, LONG] = [1000, 100_000];
const LOOP_TIMES = 1.5;
const LINES = listOf(SHAPES.nested!, 300);

export const flowInput = (serial: number) => `{"cvr":"${serial}","lines":${LINES}}`;

export function checkFlow(body: string, serial: number): void {
    const [name, order] = [companyName(String(serial)), `${serial}-${JSON.parse(LINES).length}`];
    deepEqual(JSON.parse(body), [name, order, name, order]);
}

export const flow: Work = async (worker, serial) => {
    checkFlow((await deliver(worker, { node: 'flow', serial, body: flowInput(serial) })).body, serial);
};

export function fourNodes(): Work {
    const [lookUp, order] = [work.lookUp(), work.order(300, 'full-order')];
    return async (worker, serial) => {
        for (const node of [lookUp, order, lookUp, order]) await node(worker, serial);
    };
}

/** Follows the repeats with which a long loop answers before Orchesty's patience ends. */
function loop(items: number): Work {
    const body = JSON.stringify(Array.from({ length: items }, (_, index) => index));
    return async (worker, serial) => {
        let answer: Answer | undefined;
        do {
            const headers = { 'effect-progress': answer?.headers['effect-progress'] };
            answer = await deliver(worker, { node: 'loop', serial, body, headers }, '0', '1001');
        } while (answer.headers['result-code'] === '1001');
        equal(answer.body, JSON.stringify({ count: items, last: `${items - 1}-0` }));
    };
}

async function perItem(bench: Bench, worker: Worker, items: number, count: number): Promise<number> {
    return (await measure(bench, { worker, work: loop(items) }, { concurrent: 1, count, calls: items })).cpu / items;
}

export function run({ rounds }: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const worker = await warm(bench, bench.serve(EFFECTS, process.env.BENCH_STORE));
        const stock = await warm(bench, bench.stock());
        const entrants = [
            { worker, work: flow },
            { worker: stock, work: fourNodes() },
        ] as const;
        const [steps, connectors] = await compare(bench, [...entrants], { ...BUSY, calls: 4 }, rounds);

        await perItem(bench, worker, SHORT, 10);
        const shorts = [await perItem(bench, worker, SHORT, 20)];
        const long = await perItem(bench, worker, LONG, 1);
        shorts.push(await perItem(bench, worker, SHORT, 20), await perItem(bench, worker, SHORT, 20));
        const short = median(shorts);
        return [
            against('GET, POST, GET, POST as steps', steps.cpu, 'four stock connectors', connectors!.cpu, 12),
            {
                name: `A write in a loop of ${whole(LONG)}`,
                figure: `${whole(long)} µs, ${(long / short).toFixed(2)} times that in a loop of ${whole(SHORT)}`,
                target: `at most ${LOOP_TIMES} times`,
                holds: long <= short * LOOP_TIMES,
            },
        ];
    });
}
