import { type Options, parse } from 'csv-parse/sync';
import { suggest } from '../../base/suggest';

export interface Layout {
    readonly delimiter: string;
    /** The header's place among the records, from 0. */
    readonly position: number;
    readonly header: readonly string[];
}

/** The first line, where Excel looks for the delimiter. */
export const SEPARATOR_HINT = /^"?sep=(.)"?(?=[\r\n])/i;
const DELIMITERS = [',', ';', '\t', '|'];
const RECORDS_SAMPLED = 50;

export function parserOptions(delimiter: string): Options {
    return {
        delimiter,
        record_delimiter: ['\r\n', '\n', '\r'],
        relax_column_count: true,
        relax_quotes: true,
        trim: true,
    };
}

/** Column names match whatever their case, padding and word separators. */
export function foldName(name: string): string {
    return name
        .normalize()
        .toLowerCase()
        .replace(/[\s_-]+/g, ' ')
        .trim();
}

export function positionOf(header: readonly string[], name: string): number {
    return header.includes(name) ? header.indexOf(name) : header.map(foldName).indexOf(foldName(name));
}

function filled(cells: readonly string[]): number {
    return cells.filter((cell) => cell !== '').length;
}

function candidate(sample: string, delimiter: string, wanted: readonly string[]): Layout & { rank: number[] } {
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
    const widest = Math.max(0, ...records.map(filled));
    const known = records.map((cells) => wanted.filter((name) => positionOf(cells, name) >= 0).length);
    const most = Math.max(0, ...known);
    // A title is narrower than the table below it.
    const wide = records.findIndex(
        (cells, index) => known[index] === most && filled(cells) > (most > 0 ? 1 : widest / 2),
    );
    const position = wide >= 0 ? wide : known.indexOf(most);
    const header = records[position] ?? [];
    const regular = header.length > 1 ? records.filter((cells) => cells.length === header.length).length : 0;
    return { delimiter, position, header, rank: [most, regular, header.length] };
}

/** Finds the delimiter and the header in the start of a file. `wanted` are the columns that the effect names. */
export function findLayout(sample: string, wanted: readonly string[], given: string | undefined): Layout {
    const [hint = '', declared] = SEPARATOR_HINT.exec(sample) ?? [];
    const chosen = given ?? declared;
    const layouts = (chosen === undefined ? DELIMITERS : [chosen]).map((delimiter) =>
        candidate(sample.slice(hint.length), delimiter, wanted),
    );
    const [best] = layouts.sort(
        (left, right) => right.rank.map((score, index) => score - (left.rank[index] ?? 0)).find(Boolean) ?? 0,
    );
    const names = best?.header.filter((name) => name !== '') ?? [];
    if (best === undefined || names.length === 0) throw new Error('it has no header row');
    const missing = wanted.find((name) => positionOf(names, name) < 0);
    if (missing !== undefined) {
        const hinted = sample.includes('\0')
            ? ' It looks like UTF-16: set "encoding", or save it as CSV in UTF-8.'
            : suggest(missing, names);
        throw new Error(`its header row has no column "${missing}".${hinted}`);
    }
    const twice = names.find((name, index) => names.indexOf(name) !== index);
    if (twice !== undefined) throw new Error(`it has two columns named "${twice}"`);
    return best;
}
