import fc from 'fast-check';
import { parseJson, stringifyJson } from '../../src/language/json';
import { compilePath } from '../../src/language/path';
import { Binary, type Value } from '../../src/language/value';
import { mistakeOf, SEEDED } from './evaluate';

const SHOP = `{"limit":2,"first name":"Jo","$ref":"r","a.b":1,"*":"star","@id":"7","none":null,"books":[
{"id":9007199254740993,"n":1,"price":10.50,"tags":["a"],"sold":false},
{"id":9007199254740992,"n":2,"price":8,"isbn":"x]","sold":true},
{"id":3,"n":"3","length":4}]}`.replaceAll('\n', '');

function select(path: string, json = SHOP): string | undefined {
    const found = compilePath(path)(parseJson(json));
    return found === undefined ? found : stringifyJson(found);
}

test.each([
    ['', SHOP],
    ['$', SHOP],
    [' limit ', '2'],
    ['$.books[0].price', '10.50'],
    ['books[-1].id', '3'],
    ['books.1.n', '2'],
    ['books.length', '3'],
    ["['first name']", '"Jo"'],
    ['$["a.b"]', '1'],
    ["['*']", '"star"'],
    ['$ref', '"r"'],
    ['@id', '"7"'],
    ['none', 'null'],
    ['none.a', undefined],
    ['books[3]', undefined],
    ['constructor', undefined],
    ['books.map', undefined],
    ['books[0].price.digits', undefined],
    ['$ref[0]', undefined],
])('the definite path %j gives the value or nothing', (path, result) => expect(select(path)).toBe(result));

test.each([
    ['books[*].n', '[1,2,"3"]'],
    ['books.*.isbn', '["x]"]'],
    ['books[*].tags', '[["a"]]'],
    ['missing[*]', '[]'],
    ['books[2,0].n', '["3",1]'],
    ["books[0]['n','price']", '[1,10.50]'],
    ['books[1:].n', '[2,"3"]'],
    ['books[:-2].n', '[1]'],
    ['books[::2].n', '[1,"3"]'],
    ['books[:0]', '[]'],
    ['$..price', '[10.50,8]'],
    ['$..length', '[4]'],
    ['$..digits', '[]'],
    ['books[0].price.*', '[]'],
    ['$..tags[-1]', '["a"]'],
    ['books[?(@.n > 1)].n', '[2]'],
    ['books[?@.n>1].n', '[2]'],
    ["books[?(@.n === '3' || @.price !== 8)].n", '[1,"3"]'],
    ['books[?(@.price == 10.5)].n', '[1]'],
    ['books[?(@.id == 9007199254740993)].n', '[1]'],
    ['books[?(@.n == $.limit)].n', '[2]'],
    ["books[?(@.isbn == 'x]')].n", '[2]'],
    ['books[?@.isbn].n', '[2]'],
    ['books[?(@.sold != true)].n', '[1,"3"]'],
    ['books[?(@.a.b.c > 1)]', '[]'],
    ['books[?(@.n * 2 > 3)].n', '[2]'],
    ['books[?(@.tags.length > 0)].n', '[1]'],
    ['books[?count(json get(@, "tags[?@ = \'a\']")) = 1].n', '[1]'],
    ['$..[?(@.price < 9)].n', '[2]'],
])('the path %j gives a list, however many match', (path, result) => expect(select(path)).toBe(result));

describe('a path means what RFC 9535 says', () => {
    const ROWS = '[{"n":1,"v":null},{"n":2,"v":false},{"n":3},{"n":4,"v":"a/b"},{"n":5,"v":[7]},{"n":6,"v":{"0":7}}]';

    test.each([
        ['@.v', '[1,2,4,5,6]'],
        ['!@.v', '[3]'],
        ['(@.v || @.w) && @.n < 3', '[1,2]'],
        ['@.v == null', '[1]'],
        ['@.v != null', '[2,3,4,5,6]'],
        ['(@.v ?? null) == null', '[1,3]'],
        ['@.v >= false', '[2]'],
        ['@.v <= @.w', '[3]'],
        ['@.v[-1] == 7 || @.v[0] == 7', '[5]'],
        ["@.v['0'] == 7", '[6]'],
        [String.raw`@.v == 'a\/b'`, '[4]'],
        [String.raw`@.n == 4 && matches(@.v, '\bb')`, '[4]'],
    ])('in the filter %s', (filter, result) => expect(select(`$[?${filter}].n`, ROWS)).toBe(result));

    test('in brackets', () => {
        expect(select(String.raw`['a\/b\f']`, String.raw`{"a/b\f":1}`)).toBe('1');
        expect([select('[0]', '{"0":1}'), select("['0']", '[1]')]).toEqual([undefined, undefined]);
    });

    test.each([
        ['$[?(@.active)]', '== true'],
        ['$[?(!@.active && @.n > 1)]', '== true'],
        ['$[?(@.email != null)]', '?? null'],
        ['$[?count(@.tags) > 1]', '.length'],
    ])('or, as %s, is refused with what to write', (path, cure) => {
        expect(mistakeOf(() => compilePath(path)).message).toContain(cure);
    });
});

test.each(['0', 'false', '""', 'null'])('a root of %s is a value like any other', (json) => {
    expect([select('', json), select('$.*', json)]).toEqual([json, '[]']);
});

test('binary data is one value', () => {
    const file = new Binary(Buffer.from('ab'));
    expect(compilePath('$..*')({ file })).toEqual([file]);
});

test.each([
    ['$.a[0', 5],
    ['a.', 2],
    ['a[]', 2],
    ['a[b]', 2],
    ['first name', 6],
    ['a[::0]', 2],
    ['a[(@.length-1)]', 2],
    ['a[?(@.tags.pop())]', 11],
    ['a[?(process.exit)]', 4],
    ['a[?(@.n >)]', 9],
])('%j is refused at load', (path, offset) => expect(mistakeOf(() => compilePath(path)).offset).toBe(offset));

test('a path that multiplies its matches is stopped', () => {
    const deep = parseJson(`${'['.repeat(150)}"${'a'.repeat(100_000)}"${']'.repeat(150)}`);
    expect(() => compilePath('$..*..*')(deep)).toThrow('too large');
});

test('any field can be reached in quotes, and no path changes its input', () => {
    const property = fc.property(fc.string(), fc.jsonValue(), (field, value) => {
        const input = { [field]: value } as Value;
        const before = stringifyJson(input);
        expect(compilePath(`[${JSON.stringify(field)}]`)(input)).toBe(value);
        for (const path of ['$..*', '$..[?@ > 0]', '$.*[1:]']) expect(compilePath(path)(input)).toBeInstanceOf(Array);
        expect(stringifyJson(input)).toBe(before);
    });
    fc.assert(property, SEEDED);
});
