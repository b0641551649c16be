import { ITEM, spend, spendOnKeeping, spendOnReading } from '../../budget';
import { setField, type Value } from '../../value';
import { compare, identityOf } from '../compare';
import { isTrue } from '../operators';
import { defineFunction } from './define';
import { anything, fieldNameOf, integer, type Lambda, lambda, list, oneOf, optional, unscanned } from './parameters';

export const itself: Lambda = (item) => {
    spend(ITEM);
    return item;
};

export function holds(test: Lambda, called: string): (item: Value, index: number) => boolean {
    const who = `The lambda of ${called}()`;
    return (item, index) => isTrue(test(item, index), who);
}

function sort(items: Value[], keyOf = itself, order = 'asc'): Value[] {
    const direction = order === 'asc' ? 1 : -1;
    return items
        .map((item, index) => ({ item, key: keyOf(item, index) }))
        .sort(({ key: left }, { key: right }) => {
            spend(4);
            if (left === null || right === null) return Number(left === null) - Number(right === null);
            return direction * compare(left, right, 'sort()');
        })
        .map(({ item }) => item);
}

function distinct(items: Value[], keyOf = itself): Value[] {
    const seen = new Set<string>();
    return items.filter((item, index) => seen.size < seen.add(identityOf(keyOf(item, index))).size);
}

function flatten(items: Value[], into: Value[] = []): Value[] {
    spend(items.length * ITEM);
    for (const item of items) {
        if (Array.isArray(item)) flatten(item, into);
        else into.push(item);
    }
    return into;
}

function groupBy(items: Value[], keyOf: Lambda): Value {
    const groups: Record<string, Value[]> = {};
    items.forEach((item, index) => {
        const key = fieldNameOf(spendOnKeeping(keyOf(item, index) ?? ''));
        if (Object.hasOwn(groups, key)) groups[key]?.push(item);
        else setField(groups, key, [item]);
    });
    return groups;
}

export const listFunctions = [
    defineFunction({
        name: 'map',
        description: 'A list of what the lambda gives for each item.',
        takes: [unscanned(list('list')), lambda('lambda')],
        run: (items, change) => items.map((item, index) => spendOnKeeping(change(item, index))),
        examples: [
            ['map([{id: 1}, {id: 2}], x => x.id)', '[1,2]'],
            ['map(["a", "b"], (x, i) => x ++ i)', '["a0","b1"]'],
        ],
    }),
    defineFunction({
        name: 'filter',
        description: 'The items for which the lambda is true.',
        takes: [unscanned(list('list')), lambda('lambda')],
        run: (items, test) => items.filter(holds(test, 'filter')),
        examples: [['filter([1, 5, null, 9], x => x > 2)', '[5,9]']],
    }),
    defineFunction({
        name: 'find',
        description: 'The first item for which the lambda is true, or null.',
        takes: [unscanned(list('list')), lambda('lambda')],
        run: (items, test) => items.find(holds(test, 'find')),
        examples: [['find([1, 5, 9], x => x > 2)', '5']],
    }),
    defineFunction({
        name: 'some',
        description: 'Whether the lambda is true for at least one item.',
        takes: [unscanned(list('list')), lambda('lambda')],
        run: (items, test) => items.some(holds(test, 'some')),
        examples: [['some([1, 5], x => x > 2)', 'true']],
    }),
    defineFunction({
        name: 'every',
        description: 'Whether the lambda is true for all items.',
        takes: [unscanned(list('list')), lambda('lambda')],
        run: (items, test) => items.every(holds(test, 'every')),
        examples: [['every([1, 5], x => x > 2)', 'false']],
    }),
    defineFunction({
        name: 'sort',
        description: 'The items in `"asc"` or `"desc"` order of themselves or of a key. Ties stay; nulls come last.',
        takes: [list('list'), optional(lambda('key')), optional(oneOf('order', ['asc', 'desc']))],
        run: sort,
        examples: [
            ['sort([10, null, 9])', '[9,10,null]'],
            ['sort([{n: 1}, {n: 2}], x => x.n, "desc")', '[{"n":2},{"n":1}]'],
        ],
    }),
    defineFunction({
        name: 'distinct',
        aliases: ['distinct values'],
        description: 'The first of each set of items that are equal, or have equal keys.',
        takes: [list('list'), optional(lambda('key'))],
        run: distinct,
        examples: [['distinct([1, 1.0, "1", 2])', '[1,"1",2]']],
    }),
    defineFunction({
        name: 'flatten',
        description: 'The items of nested lists, at any depth, as one list.',
        takes: [list('list')],
        run: flatten,
        examples: [['flatten([1, [2, [3]]])', '[1,2,3]']],
    }),
    defineFunction({
        name: 'reverse',
        description: 'The items, last first.',
        takes: [list('list')],
        run: (items) => items.toReversed(),
        examples: [['reverse([1, 2, 3])', '[3,2,1]']],
    }),
    defineFunction({
        name: 'slice',
        description: 'The items from one index up to, but without, another. Indexes count from 0, as in `list[0]`.',
        takes: [unscanned(list('list')), integer('start'), optional(integer('end'))],
        run: (items, start, end) => {
            const part = items.slice(start, end);
            spendOnReading(part);
            return part;
        },
        examples: [
            ['slice([1, 2, 3], 0, 2)', '[1,2]'],
            ['slice([1, 2, 3], -1)', '[3]'],
        ],
    }),
    defineFunction({
        name: 'group by',
        description: 'An object with a list of items for each key. A null key is the empty name.',
        takes: [list('list'), lambda('key')],
        run: groupBy,
        examples: [['group by([1, 2, 3], x => if x > 1 then "big" else "small")', '{"small":[1],"big":[2,3]}']],
    }),
    defineFunction({
        name: 'as list',
        description: 'A list as it is, null as an empty list, and anything else as a list of one.',
        takes: [unscanned(anything('value'))],
        run: (value) => (Array.isArray(value) ? value : [value].filter((item) => item !== null)),
        examples: [
            ['as list("a")', '["a"]'],
            ['as list(null)', '[]'],
        ],
    }),
];
