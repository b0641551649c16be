import fc from 'fast-check';
import { NestingError, parseJson, stringifyEach, stringifyJson, toText } from '../../src/language/json';
import { Payload } from '../../src/language/payload';
import { Binary, ExactNumber, JsonString, numberFrom } from '../../src/language/value';
import { SEEDED } from './evaluate';

const digits = fc.stringMatching(/^-?(0|[1-9]\d{0,20})(\.0{0,8}\d{1,18})?([eE][+-]?\d{1,3})?$/);
const { json } = fc.letrec<{ json: string }>((tie) => ({
    json: fc.oneof(
        { maxDepth: 4 },
        digits,
        fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
        fc
            .oneof(fc.string(), digits, fc.constantFrom('\\', '\\"', '"[1.0', null, true))
            .map((value) => JSON.stringify(value)),
        fc.array(tie('json'), { maxLength: 4 }).map((items) => `[${items.join()}]`),
        fc.tuple(tie('json'), tie('json')).map(([first, second]) => `{"1.0":${first},"__proto__":${second}}`),
    ),
}));

describe('JSON', () => {
    test('a round trip keeps every digit', () => {
        const property = fc.property(json, (text) => stringifyJson(parseJson(text)) === text);
        fc.assert(property, { ...SEEDED, numRuns: 3000 });
    });

    test('a number is plain exactly when a double prints it back', () => {
        const property = fc.property(digits, (text) => expect(parseJson(text)).toStrictEqual(numberFrom(text)));
        fc.assert(property, SEEDED);
    });

    test('accepts exactly what JSON.parse accepts', () => {
        const pieces = ['1.0', '1e2', '0', '-', '.', 'e', '+', '"', '\\', '[', ']', '{', '}', ':', ',', ' ', 'true'];
        const accepts = (parse: (text: string) => unknown, text: string) => {
            try {
                return parse(text) !== undefined;
            } catch {
                return false;
            }
        };
        const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 5 }), (all) => {
            return accepts(parseJson, all.join('')) === accepts(JSON.parse, all.join(''));
        });
        fc.assert(property, { ...SEEDED, numRuns: 5000 });
    });

    test('thousands of exact numbers each return to their place', () => {
        const text = `[${Array.from({ length: 3000 }, (_, index) => `${index}.0,${index}`).join()}]`;
        expect(stringifyJson(parseJson(text))).toBe(text);
    });

    test('a byte order mark and a repeated key do no harm', () => {
        expect(parseJson('\uFEFF{"a": 1.0, "a": 2.0}')).toEqual({ a: new ExactNumber('2.0') });
    });

    test('nesting is bounded, and brackets in text do not count', () => {
        expect(parseJson('[["[[["]]', 2)).toEqual([['[[[']]);
        expect(() => parseJson('[[[]]]', 2)).toThrow(NestingError);
    });

    test('the depth is exact between records, and after thousands of them', () => {
        const records = '{"a":"},{[","b":1},'.repeat(3000);
        expect(stringifyJson(parseJson(`[${records}{"a":1.0}]`, 2))).toBe(`[${records}{"a":1.0}]`);
        expect(() => parseJson(`[${records}{"a":{}}]`, 2)).toThrow(NestingError);
    });

    test.each(['{"cpr": private}', 'private', '<p>private</p>', '{"private": 1.0,}'])(
        'the error for %s quotes none of it',
        (text) => {
            expect(() => parseJson(text)).toThrow(/^it is not JSON \((?!.*private)/);
        },
    );

    test('scalars have a text and a JSON form', () => {
        const values = [new ExactNumber('1.0'), new Binary(Buffer.from('a')), new JsonString('"'), null];
        expect(values.map(toText)).toEqual(['1.0', 'YQ==', '"\\""', '']);
        expect(stringifyJson(values)).toBe('[1.0,"YQ==","\\"",null]');
        expect(JSON.stringify(values[0])).toBe('"1.0"');
    });
});

describe('a payload', () => {
    test.each([
        ['{"a": 1}', false, { a: 1 }],
        ['\uFEFF [1]', false, [1]],
        ['123', false, '123'],
        ['123', true, 123],
        ['[INFO] done', true, '[INFO] done'],
        [' '.repeat(200), true, null],
    ])('of %j, declared as JSON: %s', (text, declared, value) => {
        const payload = Payload.ofText(text, declared);
        expect([payload.value(), payload.text()]).toEqual([value, text]);
    });

    test('that is nested too deeply fails rather than passing as text', () => {
        expect(() => Payload.ofText('[[[]]]', false, 2).value()).toThrow(NestingError);
    });

    test('of binary data keeps its bytes', () => {
        const payload = Payload.of(new Binary(Buffer.from([255])));
        expect([payload.text(), [...payload.bytes()]]).toEqual(['/w==', [255]]);
    });
});

test('stringifyEach gives what stringifyJson gives for each item', () => {
    fc.assert(
        fc.property(fc.array(fc.json()), (texts) => {
            const items = [...texts, '10.50', '0'].map((text) => parseJson(text));
            expect(stringifyEach(items)).toEqual(items.map((item) => stringifyJson(item)));
        }),
        { seed: 9, numRuns: 200 },
    );
    expect(stringifyEach([])).toEqual([]);
});
