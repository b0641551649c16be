import { EffectError } from '../base/errors';
import { ITEM, limited, spend } from './budget';
import { plainText } from './json';
import { getField, isNumeric, isRecord, kindOf, type Value } from './value';

/** What a spreadsheet would run (OWASP, "CSV Injection"). */
const FORMULA = /^(?:\s*[-=+@]|[\t\r])/;
const HARMLESS = /^(?:[-+]\d[\d.,]*|-)$/;
/** With every usual delimiter, so that a cell stays one cell whichever the spreadsheet splits by. */
const NEEDS_QUOTES = /[",;\t|\r\n]|^\s|\s$/;

/** A tab is hard to write in a configuration. */
export function namedDelimiter(delimiter: string | undefined): string | undefined {
    return delimiter?.replace(/^(?:tab|\\t)$/i, '\t');
}

/** Objects as a header and a row for each. Lists are rows as they are, under `columns` if those are given. */
export const tableOf = limited(({ rows, columns }: { rows: readonly Value[]; columns?: readonly string[] }) => {
    const isLists = Array.isArray(rows[0]);
    const odd = rows.findIndex((row) => !(isLists ? Array.isArray(row) : isRecord(row)));
    if (odd >= 0) {
        const wanted = isLists ? 'a list, as the first is' : 'an object';
        throw new EffectError('value', `Row ${odd + 1} must be ${wanted}, but it is ${kindOf(rows[odd])}.`);
    }
    const names = columns ?? (isLists ? [] : [...new Set(rows.flatMap((row) => Object.keys(row as object)))]);
    spend(rows.length * names.length * ITEM);
    const body = isLists ? (rows as Value[][]) : rows.map((row) => names.map((name) => getField(row, name) ?? null));
    return names.length === 0 ? body : [[...names], ...body];
});

/** RFC 4180. Text that a spreadsheet would run as a formula gets an apostrophe in front. */
export function writeCsv(rows: readonly Value[], columns?: readonly string[], given?: string): string {
    const delimiter = namedDelimiter(given) ?? ',';
    if (/^$|["\r\n]/.test(delimiter))
        throw new EffectError('value', 'A delimiter cannot be empty, a quote or a line break.');
    const cellOf = (value: Value): string => {
        const text = plainText(value);
        spend(text.length);
        const safe = FORMULA.test(text) && !isNumeric(value) && !HARMLESS.test(text) ? `'${text}` : text;
        return NEEDS_QUOTES.test(safe) || safe.includes(delimiter) ? `"${safe.replaceAll('"', '""')}"` : safe;
    };
    // Readers pass over a blank line.
    return tableOf({ rows, columns })
        .map((cells) => `${cells.map(cellOf).join(delimiter) || (cells.length === 1 ? '""' : '')}\r\n`)
        .join('');
}
