import { type Figure, whole } from './harness/figure';
import { measure, type Work } from './harness/measure';
import { failure, lookUp, order, routedError, withToken } from './harness/work';
import { Bench, type Usage } from './harness/workers';

/** The heap is read after a collection. The resident size also holds what the allocator has not given back. */
export function flat(name: string, before: Usage, after: Usage): Figure {
    const [heap, rss] = (['heapUsed', 'rss'] as const).map(
        (field) => `${whole(before[field] / 1e6)} to ${whole(after[field] / 1e6)} MB`,
    );
    const holds = after.heapUsed <= before.heapUsed * 1.15 && after.rss <= before.rss * 1.15;
    return { name, figure: `heap ${heap}, resident ${rss}`, target: 'within 15%', holds };
}

export function run(): Promise<Figure[]> {
    const succeeding = [lookUp(), lookUp(), lookUp(), withToken, withToken, order(300)];
    const mix = [...succeeding, routedError, failure(400, '1006'), failure(503, '1001')];
    const work: Work = (worker, serial) => mix[serial % mix.length]!(worker, serial);
    return Bench.use(async (bench) => {
        const worker = await bench.serve();
        await measure(bench, { worker, work }, { concurrent: 50, count: 200_000 });
        const before = await worker.usage('collect');
        await measure(bench, { worker, work }, { concurrent: 50, count: 800_000, seconds: 3600 });
        const after = await worker.usage('collect');
        return [flat('Memory from 200,000 to 1,000,000 messages, a third failing', before, after)];
    });
}
