import { ok } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { type Figure, median, type Options, whole } from './harness/figure';
import { takeTurns } from './harness/measure';
import { record, summary } from './harness/work';
import { Bench, EFFECTS } from './harness/workers';
import { warm } from './messages';

const PIPELINE = `
processes:
  mask: { on: [Ended], remove: [cpr], set: { checked: "true" } }
pipelines:
  compliance: { processes: [mask], operations: [masked, masked-summary] }
`;

/** The differences are smaller than the machine's drift, so turns are short and each is compared with its neighbour. */
const TURN = { concurrent: 50, count: 3000 };

function added(name: string, pairs: [number, number][], percent: number): Figure {
    const more = (median(pairs.map(([cost, plain]) => cost / plain)) - 1) * 100;
    const figure = `${more > 0 ? '+' : ''}${more.toFixed(1)}% on ${whole(median(pairs.map(([, plain]) => plain)))} µs`;
    return { name, figure, target: `under +${percent}%`, holds: more < percent };
}

export function run({ rounds }: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const without = await warm(bench, bench.serve());
        const worker = await warm(
            bench,
            bench.serve(bench.write('masked.yaml', readFileSync(EFFECTS, 'utf8') + PIPELINE)),
        );
        const inPipeline = await takeTurns(
            bench,
            [
                { worker, work: summary('summary', 'cpr') },
                { worker, work: summary('masked-summary', 'checked') },
            ],
            TURN,
            rounds * 3,
        );
        const figures = [
            added(
                'A remove and set mask, 1 KB look-up of two fields',
                inPipeline.map(([plain, inside]) => [inside.cpu, plain.cpu]),
                10,
            ),
        ];
        for (const [size, bytes] of Object.entries({ '200-byte': 200, '1 KB': 1000 })) {
            const plain = record('record', bytes, ({ cpr }) => ok(cpr));
            const masked = record('masked', bytes, ({ cpr, checked }) => ok(cpr === undefined && checked === true));
            const turns = await takeTurns(
                bench,
                [
                    { worker: without, work: plain },
                    { worker, work: plain },
                    { worker, work: masked },
                ],
                TURN,
                rounds * 3,
            );
            figures.push(
                added(
                    `A node that no pipeline names, ${size} record`,
                    turns.map(([none, beside]) => [beside.cpu, none.cpu]),
                    5,
                ),
                added(
                    `A remove and set mask, ${size} record`,
                    turns.map(([, beside, inside]) => [inside.cpu, beside.cpu]),
                    10,
                ),
            );
        }
        return figures;
    });
}
