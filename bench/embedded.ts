// The rows of `features` in an SDK worker that calls `registerEffects` and our `listen`.
import { asMessage, costsOf } from './features';
import { featuresIn } from './harness/features';
import type { Figure, Options } from './harness/figure';
import { Bench } from './harness/workers';

export function run(options: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const worker = await bench.library(featuresIn(bench), process.env.BENCH_STORE);
        return costsOf(bench, worker, asMessage, { ...options, prefix: 'Library: ' });
    });
}
