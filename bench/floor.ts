// How far any worker on Node could get: `serve` and a bare program that does only the calls and the syncs, against stock.
import { against, type Figure, type Options } from './harness/figure';
import { compare, type Load, type Work } from './harness/measure';
import { order } from './harness/work';
import { Bench } from './harness/workers';
import { flow, fourNodes } from './jobs';
import { BUSY, warm } from './messages';

const ROWS: [title: string, ours: Work, stock: Work, load: Load][] = [
    ['POST, 1 concurrent', order(300), order(300), { ...BUSY, concurrent: 1 }],
    ['GET, POST, GET, POST', flow, fourNodes(), { ...BUSY, calls: 4 }],
];

export function run({ rounds }: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const [serve, bare] = [await warm(bench, bench.serve()), await warm(bench, bench.bare())];
        const stock = await warm(bench, bench.stock());
        const figures: Figure[] = [];
        for (const [title, work, theirs, load] of ROWS) {
            const [ofServe, ofBare, ofStock] = await compare(
                bench,
                [
                    { worker: serve, work },
                    { worker: bare, work },
                    { worker: stock, work: theirs },
                ],
                load,
                rounds,
            );
            figures.push(
                against(`${title}: serve`, ofServe.cpu, 'stock', ofStock.cpu),
                against(`${title}: the bare program`, ofBare.cpu, 'stock', ofStock.cpu),
            );
        }
        return figures;
    });
}
