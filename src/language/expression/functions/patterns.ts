import { ITEM, spend } from '../../budget';
import { defineFunction } from './define';
import { pattern, text } from './parameters';

function replaceMatches(whole: string, expression: RegExp, replacement: string): string {
    let result = '';
    let copied = 0;
    for (const match of whole.matchAll(expression)) {
        const inserted = replacement.replace(/\$([\d$])/g, (_, group: string) => {
            const part = group === '$' ? group : (match[Number(group)] ?? '');
            spend(part.length);
            return part;
        });
        spend(5 * ITEM + replacement.length);
        result += whole.slice(copied, match.index) + inserted;
        copied = match.index + match[0].length;
    }
    return result + whole.slice(copied);
}

export const patternFunctions = [
    defineFunction({
        name: 'matches',
        description: 'Whether the pattern occurs in the text. Begin it with `(?i)` to ignore case.',
        takes: [text('text'), pattern('pattern')],
        run: (whole, expression) => whole.search(expression) >= 0,
        examples: [
            [String.raw`matches("DK12345678", "^DK\d{8}$")`, 'true'],
            ['matches("Token EXPIRED", "(?i)expired")', 'true'],
        ],
    }),
    defineFunction({
        name: 'extract',
        description: 'The first group of the first match, or all of it when there is no group; null for no match.',
        takes: [text('text'), pattern('pattern')],
        run: (whole, expression) => {
            const [match] = whole.matchAll(expression);
            return match?.[match.length > 1 ? 1 : 0];
        },
        examples: [[String.raw`extract("/orders/17?x=1", "orders/(\d+)")`, '"17"']],
    }),
    defineFunction({
        name: 'replace matches',
        description: 'Replaces each match. `$1` to `$9` are its groups, `$0` is all of it and `$$` is a dollar sign.',
        takes: [text('text'), pattern('pattern'), text('new')],
        run: replaceMatches,
        examples: [
            [String.raw`replace matches("+45 12 34", "\D", "")`, '"451234"'],
            [String.raw`replace matches("Doe, Jo", "(\w+), (\w+)", "$2 $1")`, '"Jo Doe"'],
        ],
    }),
];
