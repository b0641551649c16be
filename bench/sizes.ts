import type { Figure, Options } from './harness/figure';
import { compare, type Work } from './harness/measure';
import { activity, lookUp, order, record } from './harness/work';
import { Bench } from './harness/workers';

const WORKS: Record<string, (bytes: number) => Work> = {
    'reply, one field kept': (bytes) => lookUp({ bytes }),
    'reply, passed on whole': (bytes) => record('whole', bytes),
    'message through an activity': activity,
    'message posted with the ledger': order,
};

/** Whether cost grows no faster than size. */
export function run({ rounds }: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const figures: Figure[] = [];
        for (const [title, sized] of Object.entries(WORKS)) {
            // A worker for each size, or the small messages would pay for the garbage of the large.
            const [small, large] = await compare(
                bench,
                [
                    { worker: await bench.serve(), work: sized(1e6) },
                    { worker: await bench.serve(), work: sized(1e7) },
                ],
                { concurrent: 1, seconds: 1.5 },
                rounds,
            );
            const growth = large.cpu / 10 / small.cpu;
            figures.push({
                name: `10 MB ${title}`,
                figure: `${(large.cpu / 1000).toFixed(0)} ms, 1 MB ${(small.cpu / 1000).toFixed(1)} ms: ${growth.toFixed(2)}x a byte`,
                target: 'within 1.5x',
                holds: growth <= 1.5,
            });
        }
        return figures;
    });
}
