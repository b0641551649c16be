import { isNumeric, kindOf, type Value } from '../../value';
import { compare } from '../compare';
import { add, divide, type Numeric } from '../decimal';
import { fail } from '../failure';
import { defineFunction, type FunctionDefinition } from './define';
import { holds, itself } from './lists';
import { type Lambda, lambda, list, optional, type Parameter, unscanned } from './parameters';

const takes: [Parameter<Value[]>, Parameter<Lambda | undefined>] = [
    unscanned(list('list')),
    optional(lambda('lambda')),
];

function valuesOf(items: Value[], pick: Lambda = itself): Value[] {
    return items.map(pick).filter((value) => value !== null);
}

function sum(values: Value[], called: string): Numeric {
    return values.reduce<Numeric>(
        (total, value) =>
            add(total, isNumeric(value) ? value : fail(`${called}() needs numbers, not ${kindOf(value)}.`)),
        0,
    );
}

function extreme(name: 'min' | 'max', examples: FunctionDefinition['examples']): FunctionDefinition {
    const [direction, word] = name === 'min' ? [-1, 'smallest'] : [1, 'largest'];
    const who = `${name}()`;
    return defineFunction({
        name,
        description: `The ${word} of the items, or of what the lambda gives for them; null for none.`,
        takes,
        run: (items, pick) =>
            valuesOf(items, pick).reduce(
                (best, value) => (best === null || direction * compare(value, best, who) > 0 ? value : best),
                null,
            ),
        examples,
    });
}

export const totalFunctions = [
    defineFunction({
        name: 'count',
        description: 'The number of items, or of those for which the lambda is true.',
        takes,
        run: (items, test) => (test === undefined ? items : items.filter(holds(test, 'count'))).length,
        examples: [
            ['count([4, 5, 6])', '3'],
            ['count([4, 5, 6], x => x > 4)', '2'],
        ],
    }),
    defineFunction({
        name: 'sum',
        description: 'The total of the items, or of what the lambda gives for them. Nulls are left out.',
        takes,
        run: (items, pick) => sum(valuesOf(items, pick), 'sum'),
        examples: [
            ['sum([0.1, 0.2, null])', '0.3'],
            ['sum([{n: 3, price: 19.99}], x => x.n * x.price)', '59.97'],
        ],
    }),
    defineFunction({
        name: 'mean',
        description: 'The average of the items, or of what the lambda gives for them; null for none.',
        takes,
        run: (items, pick) => {
            const values = valuesOf(items, pick);
            return values.length === 0 ? null : divide(sum(values, 'mean'), values.length);
        },
        examples: [['mean([1, 2, null])', '1.5']],
    }),
    extreme('min', [['min([3, 1, null])', '1']]),
    extreme('max', [['max([{n: 3}, {n: 7}], x => x.n)', '7']]),
];
