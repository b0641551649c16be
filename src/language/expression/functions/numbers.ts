import { isNumeric, kindOf } from '../../value';
import { compareNumbers, type Numeric, parseNumber, round, toDecimal } from '../decimal';
import { DAY, Duration } from '../duration';
import { fail } from '../failure';
import { negate } from '../operators';
import { defineFunction, type FunctionDefinition } from './define';
import { integer, number, optional, parameterKind, present } from './parameters';

const amount = parameterKind<Numeric | Duration>('a number or a duration', (value) =>
    isNumeric(value) || value instanceof Duration ? value : undefined,
)('value');

function rounding(name: 'floor' | 'ceiling', examples: FunctionDefinition['examples']): FunctionDefinition {
    const toWhole = name === 'floor' ? Math.floor : Math.ceil;
    return defineFunction({
        name,
        description: `Rounds a number ${name === 'floor' ? 'down' : 'up'} to a whole one, or a duration to whole days.`,
        takes: [amount],
        run: (value) =>
            value instanceof Duration
                ? new Duration(toWhole(value.milliseconds / DAY) * DAY, value.months, value.workingDays)
                : round(value, 0, name),
        examples,
    });
}

export const numberFunctions = [
    defineFunction({
        name: 'number',
        description: 'The number that text spells in US notation. Empty text is null; `1,5` fails.',
        takes: [present('text')],
        run: (value) => {
            if (isNumeric(value)) return value;
            if (typeof value !== 'string') return fail(`number() needs text or a number, not ${kindOf(value)}.`);
            if (value.trim() === '') return null;
            return parseNumber(value) ?? fail('number() needs text in US notation, such as 1234.5 or 1,234.5.');
        },
        examples: [
            ['number("1,234.5")', '1234.5'],
            ['number("007")', '7'],
        ],
    }),
    defineFunction({
        name: 'round',
        description: 'Rounds to a number of decimals, 0 by default. Halves go away from zero.',
        takes: [number('number'), optional(integer('decimals'))],
        run: (value, places = 0) => round(value, places, 'nearest'),
        examples: [
            ['round(1.005, 2)', '1.01'],
            ['round(-2.5)', '-3'],
        ],
    }),
    rounding('floor', [
        ['floor(-1.5)', '-2'],
        ['floor(P6DT17H6M)', '"P6D"'],
    ]),
    rounding('ceiling', [
        ['ceiling(1.2)', '2'],
        ['ceiling(P6DT17H6M)', '"P7D"'],
    ]),
    defineFunction({
        name: 'abs',
        description: 'The number or duration without its sign.',
        takes: [amount],
        run: (value) => {
            const isNegative = value instanceof Duration ? value.toString()[0] === '-' : compareNumbers(value, 0) < 0;
            return isNegative ? negate(value) : value;
        },
        examples: [['abs(-19.99)', '19.99']],
    }),
    defineFunction({
        name: 'format number',
        description: 'Text with exactly this many decimals, rounded as by `round`.',
        takes: [number('number'), integer('decimals')],
        run: (value, places) => toDecimal(round(value, places, 'nearest')).toFixed(Math.max(0, places)),
        examples: [['format number(10.5, 2)', '"10.50"']],
    }),
];
