import { equal, ok } from 'node:assert/strict';
import { deliver } from './harness/bridge';
import { ITEMS_PER_PAGE, PAGES, SHAPES } from './harness/data';
import { against, type Figure, median } from './harness/figure';
import { measure, type Work } from './harness/measure';
import { Bench, type Usage } from './harness/workers';
import { flat } from './memory';

const TURNS = 10;

/** Each call fetches the next page of one run, as the bridge does: with the cursor of the last answer. */
function nextPage(): Work {
    let cursor: string | undefined;
    let count = 0;
    return async (worker) => {
        const isPastEnd = count === PAGES * ITEMS_PER_PAGE;
        const message = { node: 'items', kind: 'batch', serial: 0, body: '{}', headers: { cursor } } as const;
        const { body, headers } = await deliver(worker, message, isPastEnd ? '0' : '1010');
        const items = JSON.parse(body) as { body: string }[];
        equal(items.length, isPastEnd ? 0 : ITEMS_PER_PAGE);
        for (const item of items) ok(item.body === SHAPES.records!(count++), 'An item is wrong or out of order.');
        cursor = headers.cursor;
    };
}

/** One run through a million items on each worker, in turns. */
export function run(): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const ours = { worker: await bench.serve(), work: nextPage(), costs: [] as number[] };
        const stock = { worker: await bench.stock(), work: nextPage(), costs: [] as number[] };
        const memory: Usage[] = [];
        for (let turn = 1; turn <= TURNS; turn++) {
            const load = { concurrent: 1, count: PAGES / TURNS + (turn === TURNS ? 1 : 0) };
            for (const entrant of [ours, stock]) entrant.costs.push((await measure(bench, entrant, load)).cpu);
            if (turn % (TURNS / 2) === 0) memory.push(await ours.worker.usage('collect'));
        }
        return [
            against('Paging 1,000,000 items, a page of 100', median(ours.costs), 'stock', median(stock.costs), 4),
            flat('Memory from 500,000 to 1,000,000 items', memory[0]!, memory[1]!),
        ];
    });
}
