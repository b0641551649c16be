import { createRequire } from 'node:module';
import { listOf, SHAPES } from './harness/data';
import { type Figure, median } from './harness/figure';

const built = createRequire(__filename);
const { compileExpression } = built('../dist/language/expression') as typeof import('../src/language/expression');
const { parseJson, stringifyJson } = built('../dist/language/json') as typeof import('../src/language/json');
const { Payload } = built('../dist/language/payload') as typeof import('../src/language/payload');
const { namesOf } = built('../dist/language/scope') as typeof import('../src/language/scope');

/** Microseconds of CPU for one call: the median of five rounds, after one to warm up. */
function cost(work: () => unknown, calls: number): number {
    const rounds = Array.from({ length: 6 }, () => {
        const before = process.cpuUsage();
        for (let call = 0; call < calls; call++) work();
        const { user, system } = process.cpuUsage(before);
        return (user + system) / calls;
    });
    return median(rounds.slice(1));
}

function expressionFigure(source: string, reply: string, expected: unknown): Figure {
    const evaluate = compileExpression(source, namesOf(['this']));
    // The payload parses once, so the calls measure all that comes after.
    const payload = Payload.ofText(reply, true);
    const scope = { get: () => payload.value(), textOf: () => payload.text() };
    const isRight = evaluate(scope) === expected;
    const microseconds = cost(() => evaluate(scope), 200_000);
    return {
        name: source,
        figure: `${microseconds.toFixed(2)} µs`,
        target: 'under 2 µs beyond parsing the JSON',
        holds: isRight && microseconds < 2,
    };
}

const SIZES = { '1 KB': 1e3, '100 KB': 1e5, '10 MB': 1e7 };

function jsonFigure(shape: string, item: (index: number) => string): Figure {
    const ratios = Object.values(SIZES).map((size) => {
        const text = listOf(item, size);
        const calls = Math.ceil(2e6 / size);
        const parse = cost(() => parseJson(text), calls) / cost(() => JSON.parse(text), calls);
        const [ours, native] = [parseJson(text), JSON.parse(text) as unknown];
        return { parse, write: cost(() => stringifyJson(ours), calls) / cost(() => JSON.stringify(native), calls) };
    });
    const show = (step: 'parse' | 'write'): string => ratios.map((ratio) => `${ratio[step].toFixed(1)}x`).join(', ');
    return {
        name: `Exact JSON, ${shape} (${Object.keys(SIZES).join(', ')})`,
        figure: `parse ${show('parse')}; write ${show('write')}`,
        target: 'under 5x JSON.parse and JSON.stringify',
        holds: ratios.every(({ parse, write }) => parse < 5 && write < 5),
    };
}

export async function run(): Promise<Figure[]> {
    return [
        expressionFigure('json get float (this, "currentConditions.temp")', '{"currentConditions":{"temp":7.4}}', 7.4),
        expressionFigure("json get bool(this, 'success')", '{"success":true}', true),
        ...Object.entries(SHAPES).map(([shape, item]) => jsonFigure(shape, item)),
    ];
}
