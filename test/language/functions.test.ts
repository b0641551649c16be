import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { functionReference, REFERENCE_PAGE } from '../../scripts/generate-function-reference';
import { EffectError, SourceError } from '../../src/base/errors';
import { FUNCTION_GROUPS } from '../../src/language/expression/functions';
import { evaluate, SEEDED } from './evaluate';

const functions = FUNCTION_GROUPS.flatMap((group) => group.functions);

test.each(functions.flatMap(({ examples }) => examples))('%s gives %s', (expression, result) => {
    expect(evaluate(expression)).toBe(result);
});

test('docs/functions.md is current (run scripts/generate-function-reference.ts)', () => {
    expect(readFileSync(REFERENCE_PAGE, 'utf8').replaceAll('\r\n', '\n')).toBe(functionReference());
});

test.each([
    ['substring("a🙂b", 2, 1)', '"🙂"'],
    ['string length("🙂")', '1'],
    ['pad left("1", 4, "ab")', '"aba1"'],
    ['replace("a.b", ".", "$&")', '"a$&b"'],
    ['upper(null)', 'null'],
    ['substring("abc", 2, null)', '"bc"'],
    ['date(2024, null, 1)', 'null'],
    ['number(" 9007199254740993\\n")', '9007199254740993'],
    ['round(1234.5, -2)', '1200'],
    ['format number(-0.001, 2)', '"0.00"'],
    ['sort([9007199254740993, 9007199254740992])', '[9007199254740992,9007199254740993]'],
    ['distinct([{a: 1, b: 2}, {b: 2.0, a: 1}, {a: "1"}])', '[{"a":1,"b":2},{"a":"1"}]'],
    ['group by(["constructor", "__proto__"], x => x)', '{"constructor":["constructor"],"__proto__":["__proto__"]}'],
    ['merge(from entries([["__proto__", {a: 1}]]), {b: 1})', '{"__proto__":{"a":1},"b":1}'],
    ['map([[1, 2], [3]], x => map(x, y => y * count(x)))', '[[2,4],[3]]'],
    ['map(["a", "a"], x => matches(x, "a"))', '[true,true]'],
    ['json get int(\'{"n": 12.0}\', "n")', '12'],
    ['sha256("abc", "base64")', '"ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="'],
    ['hmac md5("Hi There", hex decode("0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b"))', '"9294727a3638bb1c13f48ef8158bfc9d"'],
    ['hmac sha1("a", sha1("k", "binary")) = hmac sha1("a", hex decode(sha1("k")))', 'true'],
    ['format date("2024-01-01T00:30:00Z", "yyyy-MM-dd\'T\'HH:mm", "-01:00")', '"2023-12-31T23:30"'],
    ['add working days("2024-01-05T23:30Z", 1, null, "Europe/Prague")', '"2024-01-07T23:30:00Z"'],
    ['years and months duration("2024-03-15", "2023-03-16")', '"-P11M"'],
    ['from unix time("1.5")', '"1970-01-01T00:00:01.500Z"'],
])('%s gives %s', (expression, result) => {
    expect(evaluate(expression)).toBe(result);
});

test.each([
    ['number(x)', '"1,5"', 'US notation'],
    ['number(x)', '"0,125"', 'US notation'],
    ['number(x)', '"0x10"', 'US notation'],
    ['date(x)', '"01/02/2024"', 'ISO 8601'],
    ['date(x)', '"2023-02-29"', 'ISO 8601'],
    ['date(2023, 2, x)', '29', 'a date that exists'],
    ['upper(x)', '[1]', 'upper() needs text for "text", not a list.'],
    ['json get float(x, "a")', '{"a": "1"}', 'json get float() found text'],
    ['json get int(x, "a")', '{"a": 1.5}', 'a whole number'],
    ['json get bool(x, "a")', '"<html>"', 'it is not JSON'],
    ['json get([], x)', '"[?matches(@, \'(a+)+$\')]"', 'a computed one of names and indexes'],
    ['base64 decode(x)', '"a b!"', 'not base64'],
    ['hex decode(x)', '"abc"', 'not hexadecimal'],
    ['url decode(x)', '"%E5"', 'not percent-encoded'],
    ['sort(x)', '[1, "a"]', 'sort() cannot compare'],
    ['filter(x, y => y)', '[1]', 'needs true or false, not a number'],
    ['today(x)', '"system"', 'a time zone'],
    ['total days(x)', '"P1M"', 'no fixed length'],
])('%s refuses %s', (expression, x, message) => {
    expect(() => evaluate(expression, `{"x": ${x}}`)).toThrow(message);
});

test('any arguments give a value or a sentence, and the sentence repeats no text', () => {
    const data = `{"values": [null, true, 0, -1, 3, 1.5, 1e400, 1e15, 9007199254740993, "", "private", "\\ud800", "2024-01-31",
        "P1M", "UTC", "yyyy", [], [1, null, "private"], [[1], {"key": 1}], {}, {"a": {"b": null}}]}`;
    const argument = fc.oneof(
        { weight: 4, arbitrary: fc.nat(20).map((index) => `values[${index}]`) },
        {
            weight: 1,
            arbitrary: fc.constantFrom('x => x', 'x => x > 1', '"(a)|b"', 'now', 'P7WD', 'md5("", "binary")'),
        },
    );
    const call = fc
        .constantFrom(...functions)
        .chain(({ name, takes }) => fc.tuple(...takes.map(() => argument)).map((args) => `${name}(${args.join()})`));
    const property = fc.property(call, (source) => {
        try {
            JSON.parse(evaluate(source, data));
        } catch (error) {
            if (!(error instanceof EffectError || error instanceof SourceError)) throw error;
            expect(error.message).not.toContain('private');
        }
    });
    fc.assert(property, { ...SEEDED, numRuns: 4000 });
});

test.each([
    [String.raw`matches("Århus", "^\p{L}+$")`, 'true'],
    [String.raw`matches("p{L}", "^\p{L}$")`, 'false'],
    [String.raw`extract("12 Žluť", "(?i)\p{Ll}+")`, '"Žluť"'],
    [String.raw`replace matches("Å-1", "\P{L}", "")`, '"Å"'],
    [String.raw`matches("a-b", "a\-b")`, 'true'],
    ['csv write([{a: null}, {a: 1}])', String.raw`"a\r\n\"\"\r\n1\r\n"`],
    ['P49M / 49', '"P1M"'],
    [`format date(date(2024, 1, 31), "EEE, d MMM yy h:mm a ZZZ 'of XXX'")`, '"Wed, 31 Jan 24 12:00 AM +0000 of XXX"'],
    ['format date(date(2024, 1, 31), "yyyyMMddHHmmssSSS")', '"20240131000000000"'],
])('%s gives %s', (expression, result) => {
    expect(evaluate(expression)).toBe(result);
});

test('a duration cannot be divided by zero', () => {
    expect(() => evaluate('P1D / 0')).toThrow('A duration cannot be divided by zero.');
});

test.each(['XXX', 'fff', 'zzz', 'K', 'A', 'dddd', 'SS', 'SSSSSS', 'yyy', 'Z'])(
    '"%s" of another library\'s date format is refused, and not printed',
    (letters) => {
        for (const call of [`format date(now, "HH:mm ${letters}")`, `parse date("1", "HH:mm ${letters}")`])
            expect(() => evaluate(call)).toThrow(`"${letters}" has no meaning in a date format`);
    },
);

test.each([
    // Prague's clocks show 02:30 twice that night.
    ['add duration("2024-10-27T02:30+02:00", PT1M, "Europe/Prague")', '"2024-10-27T00:31:00Z"'],
    ['add duration("2024-10-27T02:30+01:00", PT1M, "Europe/Prague")', '"2024-10-27T01:31:00Z"'],
    ['add working days("2024-10-27T02:30+02:00", 0, [], "Europe/Prague")', '"2024-10-27T00:30:00Z"'],
    [
        'add working days("2024-12-25T09:00+01:00", 1, ["2024-12-26T00:00+01:00"], "Europe/Prague")',
        '"2024-12-27T08:00:00Z"',
    ],
    [
        'add working days("2024-12-24T09:00-05:00", 1, [date(2024, 12, 25)], "America/New_York")',
        '"2024-12-26T14:00:00Z"',
    ],
])('in a zone, %s gives %s', (expression, result) => {
    expect(evaluate(expression)).toBe(result);
});
