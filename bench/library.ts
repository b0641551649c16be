import { against, type Figure, type Options } from './harness/figure';
import { compare } from './harness/measure';
import { lookUp } from './harness/work';
import { Bench } from './harness/workers';
import { BUSY, warm } from './messages';

/** The 1 KB look-up in an SDK worker that calls `registerEffects` and our `listen`. */
export function run({ rounds }: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const worker = await warm(bench, bench.library());
        const [configured, handWritten, stock] = await compare(
            bench,
            [
                { worker, work: lookUp() },
                { worker, work: lookUp({}, 'hand-written') },
                { worker: await warm(bench, bench.stock()), work: lookUp() },
            ],
            BUSY,
            rounds,
        );
        return [
            against('Library: a configured look-up', configured.cpu, 'stock', stock.cpu),
            against('Library: the hand-written look-up, unchanged', handWritten.cpu, 'stock', stock.cpu),
        ];
    });
}
