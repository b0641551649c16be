import fc from 'fast-check';
import { Secrets } from '../../src/base/secrets';
import { withCase } from '../../src/cases/append';
import { differences, fitsText } from '../../src/cases/compare';
import { formatDifferences } from '../../src/cases/diff-text';
import { steady } from '../../src/cases/steady';
import { parseDocument } from '../../src/config/document';
import { parseJson, stringifyJson } from '../../src/language/json';
import type { ValueRecord } from '../../src/language/value';
import { redact } from '../../src/runtime/redact';

const seeded = { seed: 7, numRuns: 200 };
const anyValue = fc.jsonValue({ maxDepth: 3 }).map((value) => parseJson(JSON.stringify(value)));

test.each([
    ['a.test.json', '// top\n{\n\t"cases": [\n\t\t{ "name": "a" } // last, really\n\t],\n\t"env": {}\n}\n'],
    ['a.test.json', '{ "Cases": [{ "name": "a" }, /* more */ ] }'],
    ['a.test.json', '{\r\n  "cases": [\r\n    { "name": "a" }\r\n  ]\r\n}\r\n'],
    ['a.test.yaml', '# top\ncases:\n  - name: a # last\n  # below\n\nenv:\n  ZIP: 0123\n'],
    ['a.test.yaml', 'cases:\r\n- name: |\r\n    a\r\n# end'],
    ['a.test.yml', 'cases: [{ name: a }] # flow'],
])('a case is added to %s %j, and every character stays', (file, text) => {
    const before = parseDocument(file, text).value as ValueRecord;
    const key = 'Cases' in before ? 'Cases' : 'cases';
    const check = (input: any) => {
        const item = { name: 'b', input, exact: parseJson('[9007199254740993, 10.50, "0123", "1e3", "a: b\\n#c"]') };
        const added = withCase(file, text, item);
        expect(stringifyJson(parseDocument(file, added).value)).toBe(
            stringifyJson({ ...before, [key]: [...(before[key] as any[]), item] }),
        );
        let from = 0;
        for (const word of text.match(/\w+/g)!) expect((from = added.indexOf(word, from))).toBeGreaterThan(-1);
        expect(text.includes('\r') && /(?<!\r)\n/.test(added)).toBe(false);
    };
    fc.assert(fc.property(anyValue, check), { ...seeded, numRuns: 40 });
});

test('what two runs have in common fits both', () => {
    const words = fc.array(fc.constantFrom('a', 'b', ' ', '"', ',', 'https://x/', '/')).map((parts) => parts.join(''));
    const value = fc.oneof(words, anyValue);
    fc.assert(
        fc.property(value, value, (first, second) =>
            [first, second].every((run) => differences('', steady(first, second), run).length === 0),
        ),
        seeded,
    );
    expect(steady('User="ada", Nonce="x/1"', 'User="ada", Nonce="y+2"')).toBe('User="ada", Nonce="***"');
    expect(steady('https://a.test/pay/1/2', 'https://a.test/pay/3/4')).toBe('https://a.test/pay/***');
});

test('"***" matches as ".*" does', () => {
    const text = fc.array(fc.constantFrom('a', 'b'), { maxLength: 5 }).map((letters) => letters.join(''));
    fc.assert(
        fc.property(
            fc.array(text, { minLength: 1, maxLength: 3 }),
            text,
            (parts, actual) => fitsText(parts.join('***'), actual) === new RegExp(`^${parts.join('.*')}$`).test(actual),
        ),
        seeded,
    );
});

test.each([
    ['10.50', '10.5', true],
    ['1e3', '1000', true],
    ['9007199254740993', '9007199254740992', false],
    ['5', '"5"', false],
    ['{"a":null}', '{}', false],
    ['{"a":"***"}', '{}', false],
])('%s equals %s: %s', (left, right, isSame) => {
    expect(differences('', parseJson(left), parseJson(right)).length === 0).toBe(isSame);
});

test('two long texts are shown where they part', () => {
    const [block] = formatDifferences(
        differences('body', `${'a'.repeat(5000)}left`, `${'a'.repeat(5000)}right`),
        (value) => value,
    );
    expect(block).toMatch(/^body\n {2}expected {2}…a{40}left"\n {2}got {7}…a{40}right"$/);
});

test.each([
    [
        'https://ada:p%40ss@api.test/a?lang=da&token=abc&code=DK&pageToken=p2',
        'https://ada:***@api.test/a?lang=da&token=***&code=DK&pageToken=p2',
    ],
    ['https://onlytoken@api.test/@ada', 'https://***@api.test/@ada'],
    ['postgres://$(env:USER):$(env:WORD)@db.test/a', 'postgres://$(env:USER):$(env:WORD)@db.test/a'],
    ['{"key": "PROJ-1", "client_secret": "a\\"b"}', '{"key": "PROJ-1", "client_secret": "***"}'],
    ['<a><w:Password Type="x">abc</w:Password></a>', '<a><w:Password Type="x">***</w:Password></a>'],
])('%s is shown as %s', (text, shown) => {
    expect(redact(text, new Secrets())).toBe(shown);
});
