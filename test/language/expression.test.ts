import fc from 'fast-check';
import { EffectError, SourceError } from '../../src/base/errors';
import { compileExpression } from '../../src/language/expression';
import { ANY_NAME, namesOf } from '../../src/language/scope';
import { evaluate, mistakeOf, onReply, scopeOf, SEEDED } from './evaluate';

const DATA = `{"a": 1, "b": 2, "a-b": 7, "a'": 3, "none": null, "år": 2024, "due": "2024-01-31T12:00:00+01:00",
    "order": {"items": [{"name": "pen"}, {"name": "ink"}], "if": 1, "@id": "x"}, "headers": {"x-total": "12"}}`;

function table(title: string, rows: string): void {
    const cases = rows
        .trim()
        .split('\n')
        .map((row) => row.split('→').map((side) => side.trim()));
    describe(title, () => {
        test.each(cases)('%s gives %s', (source, result) => expect(evaluate(source, DATA)).toBe(result));
    });
}

table(
    'the DCR grammar',
    String.raw`
    'it' + "'s" → "it's"
    "a\"b\n\d\u00e5" → "a\"b\n\\då"
    "n" ++ 1 ++ true → "n1true"
    "Order " + a + b → "Order 12"
    a + b * 3 → 7
    2 ** 3 ** 2 → 512
    -2 ** 2 → 4
    a-b → 7
    a - b → -1
    a' + ÅR → 2027
    a = 1 && b == 2 AND (a != b || false) → true
    a = 2 or not(b = 1) → true
    not a = 2 and !false → true
    If a > b THEN "x" ELSE if (a < b) then (1) else (2) → 1
    a = 1 and string length ("ab") = 2 → true
    a in [1, 2] and 3 not in [1] and "items" in order → true
    true or 1 / 0 = 1 → true
`,
);

table(
    'null',
    `
    none < 1 or none >= 1 → false
    none = null and a != null → true
    none + 1 → null
    "a" ++ none → null
    if none then 1 else 2 → 2
    not(none) → true
    none.a[0].b → null
    none ?? 0 > 5 → false
    false ?? 1 → false
`,
);

table(
    'paths and literals',
    `
    order.items[0].name ++ order["items"][-1].name → "penink"
    order.items[a].name → "ink"
    order.items.length → 2
    order.if ++ order.@id → "1x"
    headers.x-total ++ headers["X-Total"] → "1212"
    [order.constructor, order.__proto__, order.items.map, due.length] → [null,null,null,null]
    {n: a, "b c": [b,], ["k" ++ a]: none, __proto__: 1} → {"n":1,"b c":[2],"k1":null,"__proto__":1}
    [1] ++ [2] = [1.0, 2] and {a: 1} != {a: 1, b: null} → true
`,
);

table(
    'numbers',
    `
    0.1 + 0.2 → 0.3
    19.99 * 100 → 1999
    1.1 - 1 → 0.1
    1999 / 100 → 19.99
    1 / 3 → 0.33333333333333333333
    5.5 % 2 → 1.5
    1.1 ** 2 → 1.21
    2 ** -2 → 0.25
    9 ** 0.5 → 3
    0 * -1 → 0
    0.0 * -1 → 0
    10.50 = 10.5 and 1e2 = 100 → true
    9007199254740993 != 9007199254740992 and 9007199254740993 > 9007199254740992 → true
    9007199254740991 + 2 → 9007199254740993
    4294967296 * 4294967296 → 18446744073709551616
    "1" = 1 → false
`,
);

table(
    'time',
    `
    date(2022, 7, 4) + P7WD → "2022-07-13T00:00:00Z"
    date(2022, 7, 4) - P1WD → "2022-07-01T00:00:00Z"
    due + P1M → "2024-02-29T11:00:00Z"
    "2024-01-01" + PT1H → "2024-01-01T01:00:00Z"
    date(2024, 1, 1) - due → "-P30DT11H"
    due < now and today <= now and due = date("2024-01-31T11:00Z") → true
    P1W = P7D and P1Y > P11M and PT90M * 2 = PT3H → true
    P1D / PT1H → 24
`,
);

describe('a reply as this', () => {
    test("runs the specification's expressions", () => {
        const weather = '{"currentConditions": {"temp": 7.4}}';
        expect(onReply('json get float (this, "currentConditions.temp")', weather, false)).toBe(7.4);
        expect(onReply("json get bool(this, 'success')", '{"success": true}')).toBe(true);
    });

    test.each([
        ['contains(this, \'"a": 1\')', '{"a": 1}', true],
        ['contains(this, "b")', '["abc"]', true],
        ['string(this)', '{ "a": "\\u00e5" }', '{ "a": "\\u00e5" }'],
        ['this = "true" and this = true and "true" = this', 'true', true],
        ['this = "" and this = null and string length(this) = 0', '', true],
        ['this = "ok"', '"ok"', true],
        ['json get string(this, "")', '"ok"', 'ok'],
        ['number(this) + 1', '41\n', 42],
        ['"<" + this', '[ 1 ]', '<[ 1 ]'],
        ['base64(this)', '{ }', 'eyB9'],
        ['map([[1]], this => string(this))[0]', '{ }', '[1]'],
    ])('%s on %j', (source, body, result) => expect(onReply(source, body)).toBe(result));
});

describe('mistakes', () => {
    test.each([
        ['1 + totl', 4, 'Unknown name "totl". Did you mean "total"?'],
        ['total-tax', 0, 'To subtract, write "total - tax"'],
        ['this.count-1', 5, '"count-1" is one name'],
        ['this.a-this.b', 5, '"a-this" is one name'],
        ['json get flaot(this, "a")', 0, 'Did you mean "json get float"?'],
        ['substring("a")', 0, 'substring(text, start, length?) takes 2 to 3 arguments, not 1.'],
        ['json get(this, "a[0")', 19, 'Expected "]"'],
        ['matches(this, total)', 14, 'a regular expression in quotes'],
        ['matches(this, "(")', 15, 'Invalid regular expression'],
        ['map(this, total)', 10, 'a lambda such as'],
        ['upper(x => x)', 6, 'takes a value'],
        ['format date(now, "YYYY-MM-DD")', 17, 'yyyy-MM-dd'],
        ['today("Europe/Prag")', 6, 'a time zone'],
        ['settings.tokn', 9, 'Did you mean "token"?'],
        ['if total then 1', 15, 'Expected "else"'],
        ['1 < total < 3', 10, 'cannot be chained'],
        ['"abc', 0, 'no closing quote'],
        ['“abc”', 0, 'straight quotes'],
        ['$(total) + 1', 0, 'without "$("'],
        ['this.trim()', 5, 'no methods'],
        ['total@executed', 5, 'no activity states'],
        ['1 2', 2, 'Expected an operator'],
        ['', 0, 'Expected a value'],
    ])('%s is refused at load', (source, offset, message) => {
        const names = namesOf(['this', 'total', 'tax', 'settings'], { settings: ['token'] });
        expect(mistakeOf(() => compileExpression(source, names))).toEqual({
            offset,
            message: expect.stringContaining(message),
        });
    });

    test.each([
        ['headers.x-total + 1', '"+" cannot take text and a number. Convert the text with number(…).'],
        ['headers.x-total > 1', '">" cannot compare text with a number.'],
        ['if a then 1 else 2', '"if" needs true or false, not a number.'],
        ['a / 0', 'divided by zero'],
        ['P1M > P30D', 'cannot compare'],
        ['now + P9999Y', 'outside the years'],
        ['order.items[0.5]', 'whole number'],
    ])('%s fails when run', (source, message) => expect(() => evaluate(source, DATA)).toThrow(message));
});

test.each([
    '"2026-01-01T10:00:00+02:00" < "2026-01-01T09:00:00Z"',
    '"2026-01-01T10:00:00+01:00" <= "2026-01-01T09:00:00Z"',
    '"2026-01-01T09:00:00Z" < "2026-01-01T09:00:00.5Z"',
    '"2026-01-01T09:00:00.123Z" < "2026-01-01T09:00:00.1239Z"',
    'max(["2026-01-01T10:00:00+02:00", "2026-01-01T09:00:00Z"]) = "2026-01-01T09:00:00Z"',
])('times in text are ordered as instants: %s', (source) => expect(evaluate(source)).toBe('true'));

describe('limits', () => {
    test.each([
        ['length', `"${'a'.repeat(20_000)}"`, 'longer than'],
        ['parentheses', `${'('.repeat(5000)}1`, 'levels deep'],
        ['signs', `${'-'.repeat(5000)}1`, 'levels deep'],
        ['chains', `1${'+1'.repeat(5000)}`, 'levels deep'],
        ['members', `a${'.a'.repeat(5000)}`, 'levels deep'],
    ])('%s', (_, source, message) => {
        expect(mistakeOf(() => compileExpression(source, ANY_NAME)).message).toContain(message);
    });

    test.each([
        'count(rows)',
        'is empty(rows)',
        'find(rows, r => true)',
        'some(rows, r => true)',
        'slice(rows, 0, 1)',
        'json get(rows, "[0]")',
        'count(as list(rows))',
        '0 in rows',
        'starts with(text, "a")',
    ])('%s costs what it visits, and not the size of its argument', (source) => {
        const scope = scopeOf({ rows: Array.from({ length: 15_000 }, (_, n) => n), text: 'a'.repeat(100_000) });
        expect(compileExpression(`map(rows, row => ${source})`, ANY_NAME)(scope)).toHaveLength(15_000);
    });

    test.each([
        'count(items, x => count(items, y => true) > 0)',
        'pad left("", 1e12)',
        'map(items, x => text)',
        'replace(text, "a", text)',
        'replace matches(text, "a", text)',
        'join(items, text)',
        'count(items, x => contains(text, "b"))',
    ])('%s is stopped, and the next run starts afresh', (source) => {
        const scope = scopeOf({ items: Array(10_000).fill(1), text: 'a'.repeat(1_000_000) });
        expect(() => compileExpression(source, ANY_NAME)(scope)).toThrow('too large');
        expect(compileExpression('sum(items, x => x)', ANY_NAME)(scope)).toBe(10_000);
    });

    test.each(['1e999999999 + 1', '9 ** 9 ** 9', 'round(1, 1e9)'])('%s is refused', (source) => {
        expect(() => evaluate(source)).toThrow(EffectError);
    });
});

describe('properties', () => {
    test('arithmetic agrees with BigInt, on whole numbers and on cents', () => {
        const int64 = fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n), fc.bigInt(-99_999n, 99_999n));
        const property = fc.property(int64, int64, (x, y) => {
            const source = '[x + y, x - y, x * y, x < y, (x / 100 + y / 100) * 100]';
            expect(evaluate(source, `{"x": ${x}, "y": ${y}}`)).toBe(`[${[x + y, x - y, x * y, x < y, x + y].join()}]`);
        });
        fc.assert(property, SEEDED);
    });

    test('the text of a date or a duration reads back as the same', () => {
        const property = fc.property(fc.integer(), fc.integer({ min: -99, max: 99 }), (seconds, months) => {
            const length = `(PT1.001S * ${seconds} + P1M * ${months})`;
            const date = `from unix time(${seconds})`;
            expect(evaluate(`duration(string(${length})) = ${length} and date(string(${date})) = ${date}`)).toBe(
                'true',
            );
        });
        fc.assert(property, SEEDED);
    });

    test('any run of tokens gives a value or one of our errors', () => {
        const tokens =
            'a order due none 1 2.5 "s" P1D now ( ) [ ] { } , . : + - * / ** % ++ ?? = < ! in and if then else x => map( @';
        const source = fc.array(fc.constantFrom(...tokens.split(' ')), { maxLength: 7 }).map((all) => all.join(' '));
        const property = fc.property(source, (text) => {
            try {
                JSON.parse(evaluate(text, DATA));
            } catch (error) {
                if (error instanceof SourceError) expect(error.offset).toBeLessThanOrEqual(text.length);
                else expect(error).toBeInstanceOf(EffectError);
            }
        });
        fc.assert(property, { ...SEEDED, numRuns: 3000 });
    });
});
