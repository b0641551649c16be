import type { Database, SqlValue } from './types';

/** A quick search reads this many of the newest rows. */
export const QUICK_ROWS = 1000;
/** A quick count stops one past this. */
export const QUICK_COUNT = 200;
const MOST_BY_PREFIX = 50;
const INDEXED_LENGTH = 64;
/** Each doubles the ranges that are read. */
const MOST_SPELT_LETTERS = 4;
const LAST_CHARACTER = '\u{10FFFF}';

/** What an index on case ids holds. Both stores fold only ASCII in it, once the column orders by bytes. */
export const FOLDED_CASE = `LOWER(SUBSTR(case_id, 1, ${INDEXED_LENGTH}))`;

export function bytewiseCases(table: string): { postgres: string } {
    return { postgres: `ALTER TABLE ${table} ALTER COLUMN case_id TYPE TEXT COLLATE "C"` };
}

export interface Search {
    readonly search?: string;
    /** Takes the same time in a store of any size, and may miss a match inside the text of an older row. */
    readonly isQuick?: boolean;
}

/** Rows with a `key` and a `case_id`, and with indexes on `time` and on `FOLDED_CASE`. */
export interface Searched {
    readonly table: string;
    readonly where: string;
    /** Among them `key`, `"caseId"`, and `time` as `at`. They may use `$1`, which is `value`. */
    readonly columns: string;
    readonly value: SqlValue;
    readonly time: string;
    /** The text in which any part is found. */
    readonly text: string;
}

interface Match {
    readonly key: string;
    readonly caseId: string;
    readonly at: number;
}

export interface Found<Row> {
    /** Whole case ids first, then their beginnings, then the rest; each newest first. */
    readonly rows: Row[];
    /** A quick search has not read everything. */
    readonly isPartial: boolean;
}

const fold = (text: string): string => text.toLowerCase();

/** The cases of a letter that SQL does not fold. */
function casesOf(letter: string): string[] {
    return letter < '\x80' ? [letter] : [...new Set([letter, letter.toUpperCase()])];
}

/** How the index may spell the beginning of a text that starts with `folded`. */
function spellingsOf(folded: string): string[] {
    let spellings = [''];
    for (const letter of Array.from(folded).slice(0, INDEXED_LENGTH)) {
        const longer = spellings.flatMap((spelling) => casesOf(letter).map((next) => spelling + next));
        if (longer.length > 2 ** MOST_SPELT_LETTERS) break;
        spellings = longer;
    }
    return spellings;
}

/** Finds `search` in any case, alike on both stores: SQL narrows the rows down, and the comparison is made here. */
export async function findMatches<Row extends Match>(
    database: Database,
    { table, where, columns, value, time, text }: Searched,
    { search = '', isQuick = false }: Search,
): Promise<Found<Row>> {
    const wanted = fold(search.trim());
    // PostgreSQL must be told the type of a value that the columns do not use.
    const from = `FROM ${table} WHERE ${where} AND CAST($1 AS BIGINT) IS NOT NULL`;
    const newest = `ORDER BY ${time} DESC`;
    const pattern = `%${literal(wanted).replace(/[^\0-\x7f]+/g, '%')}%`;
    const isAscii = /^[\0-\x7f]*$/.test(wanted);
    const texts = `SELECT key, ${text} AS searched ${from} ${isQuick ? `${newest} LIMIT ${QUICK_ROWS}` : ''}`;
    // Keys first, which an index may give without reading the rows.
    const keys = `SELECT key FROM (${texts}) AS rows WHERE LOWER(searched) LIKE $2 ESCAPE '!'`;
    const byPrefix = `SELECT ${columns} ${from} AND ${FOLDED_CASE} >= $2 AND ${FOLDED_CASE} < $3
        ORDER BY ${FOLDED_CASE} LIMIT ${MOST_BY_PREFIX}`;
    const [inText, byKey, older, ...ranges] = await Promise.all([
        database.read<Row & { searched: string }>(
            `SELECT ${columns}, ${text} AS searched FROM ${table} WHERE key IN (${keys})`,
            [value, pattern],
        ),
        database.read<Row>(`SELECT ${columns} ${from} AND key = $2`, [value, wanted]),
        isQuick ? database.read(`SELECT 1 ${from} ${newest} LIMIT 1 OFFSET ${QUICK_ROWS}`, [value]) : [],
        ...(isQuick ? spellingsOf(wanted) : []).map((start) =>
            database.read<Row>(byPrefix, [value, start, start + LAST_CHARACTER]),
        ),
    ]);
    const matches = [
        ...inText.filter(({ searched }) => isAscii || fold(searched).includes(wanted)),
        ...byKey,
        ...ranges.flat().filter(({ caseId }) => fold(caseId).startsWith(wanted)),
    ];
    const rankOf = ({ key, caseId }: Row): number =>
        key === wanted || fold(caseId) === wanted ? 0 : fold(caseId).startsWith(wanted) ? 1 : 2;
    const ranked = Array.from(new Map(matches.map((row) => [row.key, row])).values(), (row) => ({
        row,
        rank: rankOf(row),
    }));
    ranked.sort(
        (left, right) =>
            left.rank - right.rank || right.row.at - left.row.at || (left.row.key < right.row.key ? 1 : -1),
    );
    return { rows: ranked.map(({ row }) => row), isPartial: older.length > 0 };
}

/** How many rows `from` gives. */
export function counting(from: string, isQuick = false): string {
    return `(SELECT COUNT(*) FROM (SELECT 1 ${from} ${isQuick ? `LIMIT ${QUICK_COUNT + 1}` : ''}) AS rows)`;
}

/** As a part of a pattern for `LIKE … ESCAPE '!'`. */
export function literal(text: string): string {
    return text.replace(/[!%_]/g, '!$&');
}
