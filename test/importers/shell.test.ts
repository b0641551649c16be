import fc from 'fast-check';
import { parseCmd } from '../../src/importers/curl/cmd';
import { parseShell } from '../../src/importers/curl/shell';
import { fromCurl } from './support';

const expand = (name: string, fallback?: string) => `«${name}${fallback ? `|${fallback}` : ''}»`;
const words = (text: string, parse = parseShell) => parse(text, expand).map((command) => command.words);
const seeded = { seed: 7, numRuns: 500 };
const text = fc.string({ unit: fc.constantFrom(...'ab1 \t\n\'"\\$`#;&|<>(){}%^!*é“😀') });

test.each([
    [String.raw`a 'b c'"d\"\e"\ f ''`, ['a', String.raw`b cd"\e f`, '']],
    [String.raw`a $'\x41\303\251\u00e6\n\''`, ['a', "Aéæ\n'"]],
    ['a \\\r\n  b \\  \n c \\ -d # note', ['a', 'b', 'c', '-d']],
    ['a $X "${Y:-z}/$" \'$X\'', ['a', '«X»', '«Y|z»/$', '$X']],
    ['a http://h/<id>?a=1&b=2 2>&1 > out', ['a', 'http://h/<id>?a=1&b=2']],
])('bash reads %s', (script, expected) => {
    expect(words(script)).toEqual([expected]);
});

test('a here-document is input, and expands variables unless its end is quoted', () => {
    expect(parseShell("a <<E | b <<'F'\n$X\nE\n$X\nF\n", expand).map(({ input }) => input)).toEqual(['«X»\n', '$X\n']);
});

test('cmd reads carets, doubled quotes and variables, but not percent-encoding', () => {
    expect(words('a ^"x^&y=%C3%A9^" ^\r\n "{""a"":\\"b\\"}" "^" %TOKEN%', parseCmd)).toEqual([
        ['a', 'x&y=%C3%A9', '{"a":"b"}', '^', '«TOKEN»'],
    ]);
});

test('any word survives every way of quoting it for bash', () => {
    const quotings = [
        (word: string) => `'${word.replaceAll("'", "'\\''")}'`,
        (word: string) => `"${word.replace(/["\\$`]/g, '\\$&')}"`,
        (word: string) => `$'${Buffer.from(word).toString('hex').replace(/../g, '\\x$&')}'`,
        (word: string) => `$'${word.replace(/['\\]/g, '\\$&')}'`,
    ];
    const word = fc.array(fc.tuple(text, fc.constantFrom(...quotings)), { minLength: 1, maxLength: 3 });
    const property = fc.property(
        fc.array(word, { minLength: 1 }),
        fc.constantFrom(' ', ' \\\n  ', '\t'),
        (all, gap) => {
            const script = all.map((parts) => parts.map(([part, quote]) => quote(part)).join('')).join(gap);
            expect(words(script)).toEqual([all.map((parts) => parts.map(([part]) => part).join(''))]);
        },
    );
    fc.assert(property, seeded);
});

test('any word survives quoting for cmd', () => {
    const quote = (word: string) =>
        `"${word.replace(/(\\*)("|$)/g, (_, slashes, end) => slashes + slashes + (end && '\\"'))}"`
            .replace(/["%^&|<>]/g, '^$&')
            .replaceAll('\n', '^\n\n');
    const property = fc.property(
        fc.array(
            text.filter((word) => !/[ \t]\n/.test(word)),
            { minLength: 1 },
        ),
        (all) => {
            expect(words(all.map(quote).join(' ^\n '), parseCmd)).toEqual([all]);
        },
    );
    fc.assert(property, seeded);
});

test('any text is imported or refused, and never crashes', () => {
    const piece = fc.oneof(
        text,
        fc.constantFrom(
            ' -H ',
            ' -d ',
            ' -F ',
            ' -u ',
            ' -G ',
            ' --json ',
            ' <<E\n',
            " $'\\",
            ' ^\n',
            '=',
            '@',
            ':',
            ' h.example/',
        ),
    );
    const property = fc.property(fc.array(piece), (pieces) => {
        let outcome;
        try {
            outcome = fromCurl(`curl https://h.example/ ${pieces.join('')}`).text.isWellFormed()
                ? 'imported'
                : 'a mark is left';
        } catch (error) {
            outcome = (error as Error).name;
        }
        expect(['imported', 'SourceError']).toContain(outcome);
    });
    fc.assert(property, seeded);
});
