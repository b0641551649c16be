import { type Options, parse } from 'csv-parse/sync';
import { suggest } from '../../base/suggest';
import { findHeader, MAX_HEADER_ROW, positionOf } from './header';

export interface Layout {
    readonly delimiter: string;
    /** The header's place among the records, from 0. */
    readonly position: number;
    readonly header: readonly string[];
}

/** The first line, where Excel looks for the delimiter. */
export const SEPARATOR_HINT = /^"?sep=(.)"?(?=[\r\n])/i;
const DELIMITERS = [',', ';', '\t', '|'];
const RECORDS_SAMPLED = 2 * MAX_HEADER_ROW;

export function parserOptions(delimiter: string): Options {
    return {
        delimiter,
        record_delimiter: ['\r\n', '\n', '\r'],
        relax_column_count: true,
        relax_quotes: true,
        trim: true,
    };
}

interface Given {
    readonly delimiter: string | undefined;
    readonly headerRow: number | undefined;
}

/** The file as one delimiter would split it. */
interface Candidate extends Layout {
    /** Another record that may be the header. */
    readonly rival: number | undefined;
    /** The header and the records after it. */
    readonly table: readonly string[][];
    /** How many of the wanted columns it has. */
    readonly known: number;
    /** How many records it splits into no more cells than the header has. */
    readonly fitting: number;
}

function candidate(sample: string, delimiter: string, wanted: readonly string[], headerRow?: number): Candidate {
    const records: string[][] = [];
    try {
        parse(sample, {
            ...parserOptions(delimiter),
            to: RECORDS_SAMPLED,
            on_record: (cells: string[]) => (records.push(cells), cells),
        });
    } catch {
        // The sample may end inside quotes. A real mistake is reported when the whole file is read.
    }
    const { position, rival } =
        headerRow === undefined ? findHeader(records, wanted) : { position: headerRow - 1, rival: undefined };
    const table = records.slice(position);
    const [header = []] = table;
    const known = wanted.filter((name) => positionOf(header, name) >= 0).length;
    const fitting = table.filter(({ length }) => length > 1 && length <= header.length).length;
    return { delimiter, position, header, rival, table, known, fitting };
}

/** Whether each comma is one of prose or of a decimal number, as in `Price, EUR` and `1,50`. */
function hasOnlyPunctuation({ table: [header = [], ...rows] }: Candidate): boolean {
    return !/,(?! )/.test(header.join('\n')) && !/(?<!\d),(?! )|,(?![ \d])/.test(rows.flat().join('\n'));
}

/** `other` splits the header too, and over half as many rows as `best`. */
function chooseBetween(best: Candidate, other: Candidate): Candidate {
    const pair = [best, other];
    const [first, second] = pair.map(({ delimiter }) => JSON.stringify(delimiter));
    const notComma = pair.filter(({ delimiter }) => delimiter !== ',');
    // Text seldom holds a tab.
    const chosen =
        pair.find(({ delimiter }) => delimiter === '\t') ??
        (notComma.length === 1 ? notComma.find(hasOnlyPunctuation) : undefined);
    if (chosen !== undefined) return chosen;
    if (best.fitting > other.fitting && best.delimiter !== ',') return best;
    throw new Error(`both ${first} and ${second} split it into columns. Set "delimiter"`);
}

function choose(candidates: Candidate[]): Candidate | undefined {
    const [best, ...others] = candidates.sort(
        (left, right) =>
            right.known - left.known || right.fitting - left.fitting || right.header.length - left.header.length,
    );
    if (best === undefined || best.fitting === 0) return best;
    return others
        .filter(
            ({ known, position, fitting }) =>
                known === best.known && position <= best.position && fitting * 2 > best.fitting,
        )
        .reduce(chooseBetween, best);
}

/**
 * Finds the delimiter and the header in the start of a file. `wanted` are the columns that the effect names.
 * A wrong guess would shift cells or drop rows, so where the file allows two readings it asks.
 */
export function findLayout(sample: string, wanted: readonly string[], given: Given): Layout {
    const [hint = '', declared] = SEPARATOR_HINT.exec(sample) ?? [];
    const chosen = given.delimiter ?? declared;
    const best = choose(
        (chosen === undefined ? DELIMITERS : [chosen]).map((delimiter) =>
            candidate(sample.slice(hint.length), delimiter, wanted, given.headerRow),
        ),
    );
    const names = best?.header.filter((name) => name !== '') ?? [];
    if (best === undefined || names.length === 0) throw new Error('it has no header row');
    if (names.join().includes('\0'))
        throw new Error('it looks like UTF-16: set "encoding", or save it as CSV in UTF-8');
    const missing = wanted.find((name) => positionOf(names, name) < 0);
    if (missing !== undefined) throw new Error(`its header row has no column "${missing}".${suggest(missing, names)}`);
    if (best.rival !== undefined) {
        const [first, second] = [best.position + 1, best.rival + 1].sort((left, right) => left - right);
        const keys = chosen === undefined ? '"headerRow", and "delimiter" if it has one column' : '"headerRow"';
        throw new Error(`its header may be row ${first} or row ${second}. Set ${keys}`);
    }
    const twice = names.find((name, index) => names.indexOf(name) !== index);
    if (twice !== undefined) throw new Error(`it has two columns named "${twice}"`);
    return best;
}
