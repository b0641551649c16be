import fc from 'fast-check';
import { SourceError } from '../../src/base/errors';
import { namesOf } from '../../src/language/scope';
import { compileStructure } from '../../src/language/structure';
import { compileTemplate } from '../../src/language/template';
import { scopeOf, SEEDED } from './evaluate';

const names = namesOf(['a', 'order', 'page[size]', 'absent', 'settings'], { settings: ['host'] });
const scope = scopeOf({ a: 1, order: { lines: [{ name: 'pen' }], 'x.y': 2 }, 'page[size]': 50 });
const compile = (source: string) => compileTemplate(source, names, (kind, argument) => `${kind}=${argument}`);

function mistakesIn(source: string): SourceError[] {
    try {
        compile(source);
        return [];
    } catch (error) {
        if (error instanceof AggregateError) return error.errors;
        throw error;
    }
}

test.each([
    ['$(a)$( A )', '11'],
    ['$(order.lines[0].name) $(order.lines.0.name) $(order.lines[-1])', 'pen pen {"name":"pen"}'],
    ["$(order['x.y']) $(page[size])", '2 50'],
    ['[$(absent)$(order.constructor)]', '[]'],
    ['$$(a) costs $5 $(a)$$(', '$(a) costs $5 1$('],
    ['$(=(a + 1) ++ ")")!', '2)!'],
    ['$(env:HOME)', 'env=HOME'],
])('%s renders as %s', (source, text) => expect(compile(source).render(scope)).toBe(text));

test('a whole placeholder keeps its type, or is missing', () => {
    expect(['$(a)', ' $(a)', '$(absent)'].map((source) => compile(source).value(scope))).toEqual([1, ' 1', undefined]);
});

test('a placeholder knows who decides its value', () => {
    const { placeholders } = compile('$(env:A)$(settings.host)$(a)$(=settings.host)$(=settings.host + a)');
    expect(placeholders.map(({ origin }) => origin)).toEqual([
        'configuration',
        'settings',
        'message',
        'settings',
        'message',
    ]);
});

test('every mistake is reported with its place', () => {
    expect(
        mistakesIn('$(ordr) $(=1 + b) $(settings.hots) $(a').map(({ offset, message }) => [offset, message]),
    ).toEqual([
        [0, expect.stringContaining('Did you mean "order"?')],
        [15, expect.stringContaining('Unknown name "b"')],
        [18, expect.stringContaining('Did you mean "host"?')],
        [35, expect.stringContaining('never closed')],
    ]);
});

test('a structure drops what is missing and keeps the rest typed', () => {
    const shape = { n: '$(a)', gone: '$(absent)', '$(absent)': 1, 'k$(a)': ['$(absent)', null, '$(order.lines)'] };
    expect(compileStructure(shape, compile)(scope)).toEqual({ n: 1, k1: [null, [{ name: 'pen' }]] });
});

const tricky = fc.string({ unit: fc.constantFrom(...'$ $( ( ) $(a) a = . [ ] " \' \\ env: order'.split(' ')) });

test('inserted text is never expanded again', () => {
    const template = compile('$(a)|$(=a)|$(a)');
    const property = fc.property(tricky, (a) => template.render(scopeOf({ a })) === `${a}|${a}|${a}`);
    fc.assert(property, SEEDED);
});

test('any text can be written with $$(', () => {
    const property = fc.property(tricky, (text) => compile(text.replaceAll('$(', () => '$$(')).constant === text);
    fc.assert(property, SEEDED);
});

test('any source compiles, or has mistakes that lie within it', () => {
    const property = fc.property(tricky, (source) =>
        mistakesIn(source).every((mistake) => mistake instanceof SourceError && mistake.offset < source.length),
    );
    fc.assert(property, { ...SEEDED, numRuns: 3000 });
});
