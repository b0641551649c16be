import { EffectError, SourceError } from '../../base/errors';
import { plainText } from '../../language/json';
import type { Reader, Scope } from '../../language/scope';
import type { Placeholder, Template, TemplatePart } from '../../language/template';
import { isAbsent, isNumeric, type Value } from '../../language/value';
import { MARK, MarkedText } from '../marked';
import { type Bound, type Dialect, integerOf, SqlArray, SqlNumber, type Statement } from './driver';
import { findPatterns, type Pattern, patternAt } from './patterns';
import { Place } from './place';

type Piece = string | ((scope: Scope, values: Bound[]) => string);

export interface StatementOptions {
    readonly dialect: Dialect;
    readonly readOnly: boolean;
    /** The names of the optional parameters. */
    readonly optional: ReadonlySet<string | undefined>;
}

const STANDARD = String.raw`'(?:[^']|'')*'|"[^"]*"|--[^\n]*`;
const BLOCK_COMMENT = String.raw`/\*.*?\*/`;
/** Strings, quoted names and comments. */
const QUOTED: Record<Dialect, string> = {
    sqlite: String.raw`${STANDARD}|${BLOCK_COMMENT}|\x60[^\x60]*\x60|\[[^\]]*\]`,
    postgres: String.raw`\bE'(?:[^'\\]|''|\\.)*'|${STANDARD}|/\*(?:${BLOCK_COMMENT}|.)*?\*/|(?<![\w$])(?<tag>\$(?:[a-z_]\w*)?\$).*?\k<tag>`,
    mysql: String.raw`'(?:[^'\\]|''|\\.)*'|"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60|(?:--\s|#)[^\n]*|${BLOCK_COMMENT}`,
};
const COMMENT = /^[-/#]/;
const IN_LIST = String.raw`\b(?<not>NOT\s+)?IN\s*\(\s*(?<list>${MARK})\s*\)`;
const ONLY_A_VALUE = new RegExp(String.raw`\bLIKE\s*'(${MARK})'(?!\s*\|\|)`, 'i');

/** The same length, so that positions hold: a comment becomes spaces, a string `'__'` and a quoted name `____`. */
function blanked(text: string, dialect: Dialect): string {
    return text.replace(new RegExp(QUOTED[dialect], 'gis'), (token) => {
        if (COMMENT.test(token)) return ' '.repeat(token.length);
        const isName = /^[`[]/.test(token) || (token.startsWith('"') && dialect !== 'mysql');
        return isName ? '_'.repeat(token.length) : `'${'_'.repeat(token.length - 2)}'`;
    });
}

function slot(dialect: Dialect, values: Bound[], value: Bound | undefined): string {
    const position = values.push(value ?? null);
    return dialect === 'postgres' ? `$${position}` : '?';
}

function itemsOf(value: Value | undefined): Value[] {
    return Array.isArray(value) ? value : [value ?? null];
}

function refusing(read: Reader, isBad: (value: Value | undefined) => boolean, message: string): Reader {
    return (scope) => {
        const value = read(scope);
        if (isBad(value)) throw new EffectError('input', message);
        return value;
    };
}

/** `NOT IN ($(ids))` with no ids would read, or delete, everything. */
function listReader(
    { read, name, source, isOptional }: Placeholder,
    isNegated: boolean,
    { optional }: StatementOptions,
): Reader {
    if (!isNegated || isOptional === true || optional.has(name)) return read;
    return refusing(
        read,
        (value) => Array.isArray(value) && value.length === 0,
        `${source} is an empty list, so no row would be left out. To allow that, use an optional parameter.`,
    );
}

/** Inside a written pattern, a value stands for itself. */
function literalReader(
    { read, name, source, isOptional }: Placeholder,
    { escape }: Pattern,
    options: StatementOptions,
): Reader {
    const message = `${source} is empty, so its pattern could match every row. To allow that, use an optional parameter.`;
    const checked =
        options.readOnly || isOptional === true || options.optional.has(name)
            ? read
            : refusing(read, (value) => value === '', message);
    return (scope) => {
        const value = checked(scope);
        return isAbsent(value) ? value : escape(plainText(value));
    };
}

/** An empty list matches nothing under IN and everything under NOT IN, which `IN (NULL)` would not. */
function inList(dialect: Dialect, isNegated: boolean, read: Reader): Piece {
    return (scope, values) => {
        const items = itemsOf(read(scope));
        if (dialect === 'postgres')
            return `${isNegated ? '<> ALL' : '= ANY'}(${slot(dialect, values, new SqlArray(items))})`;
        const slots = items.map((item) => slot(dialect, values, item)).join(', ');
        return `${isNegated ? 'NOT IN' : 'IN'} (${slots || (dialect === 'mysql' ? 'SELECT NULL FROM DUAL WHERE 0' : '')})`;
    };
}

/** The type that PostgreSQL gives the same number when it is written out. */
function postgresTypeOf(digits: string): string {
    if (integerOf(digits, 32) !== undefined) return 'int';
    return integerOf(digits, 64) === undefined ? 'numeric' : 'bigint';
}

function valuePiece(placeholder: Placeholder, place: Place, options: StatementOptions): Piece {
    const { dialect } = options;
    const { source } = placeholder;
    const takesArray = dialect === 'postgres' && place.takesArray;
    // MySQL would find 0 equal to every word and 7 to "007", and take a number for a position in an ENUM.
    const takesNumber = dialect === 'mysql' && !place.meetsColumn;
    // PostgreSQL would compare 9 and 10 as text.
    const needsType = dialect === 'postgres' && place.mayLackType;
    let read = listReader(placeholder, (takesArray || place.unpacksJson) && place.isNegated, options);
    if (place.list === 'IN')
        read = refusing(read, Array.isArray, `${source} is a list, so it must stand alone: IN (${source}).`);
    return (scope, values) => {
        const value = read(scope);
        if (takesArray && Array.isArray(value)) return slot(dialect, values, new SqlArray(value));
        if (takesNumber && (isNumeric(value) || typeof value === 'boolean'))
            return slot(dialect, values, new SqlNumber(value));
        const parameter = slot(dialect, values, value);
        return needsType && isNumeric(value) ? `${parameter}::${postgresTypeOf(String(value))}` : parameter;
    };
}

/** `'%$(name)%'` is bound as one text. As in SQL's own joining, a missing value makes it NULL. */
function boundString(dialect: Dialect, parts: TemplatePart[]): Piece {
    return (scope, values) => {
        const filled = parts.map((part) => (typeof part === 'string' ? part.replaceAll("''", "'") : part.read(scope)));
        return slot(dialect, values, filled.some(isAbsent) ? null : filled.map(plainText).join(''));
    };
}

function checkQuoted(dialect: Dialect, token: string, before: string, placeholder: Placeholder, source: string): void {
    // A prefix, as in X'…' or INTERVAL '…', needs a literal after it.
    const isPlain =
        token.startsWith("'") &&
        !(dialect === 'mysql' && token.includes('\\')) &&
        !/(?:[\w&]|\b(?:INTERVAL|DATE|TIME|TIMESTAMP)\s+)$/i.test(before);
    if (isPlain) return;
    const fix = COMMENT.test(token)
        ? 'is inside a comment. Remove it, or write "$$(" for the text "$("'
        : 'is inside quotes, where it cannot be a bound parameter. Write it without quotes, with CAST if it needs a type. It can never name a table or a column';
    throw new SourceError(`${placeholder.source} ${fix}.`, source.indexOf(placeholder.source));
}

function warningsOf(marked: MarkedText, code: string): string[] {
    const warnings: string[] = [];
    if (/;\s*[^\s;]/.test(code) && !/^\s*(?:CREATE|BEGIN\s+NOT\s+ATOMIC)\b/i.test(code))
        warnings.push('"query" holds several statements, which the database will refuse. Use one effect for each.');
    const [{ source } = { source: '' }] = marked.partsOf(ONLY_A_VALUE.exec(marked.text)?.[1] ?? '') as Placeholder[];
    if (source !== '')
        warnings.push(
            `In LIKE '${source}', % and _ in the value are no wildcards. Write LIKE ${source} to take the value as a pattern, or compare with =.`,
        );
    return warnings;
}

export interface CompiledStatement {
    readonly bind: (scope: Scope) => Statement;
    readonly warnings: readonly string[];
    /** Its first word, such as `SELECT`. */
    readonly verb: string | undefined;
}

/** Every placeholder becomes a bound parameter, so no value is ever part of the SQL. */
export function compileStatement(query: Template, options: StatementOptions): CompiledStatement {
    const { dialect } = options;
    const marked = new MarkedText(query.whole?.fixed === undefined ? query.parts : [query.whole.fixed]);
    const { text } = marked;
    if (query.whole?.origin === 'message')
        throw new SourceError(`${query.source} would be the whole statement, but a message can only give values.`);
    const code = blanked(text, dialect);
    const patterns = findPatterns(text, code, dialect);
    const pieces: Piece[] = [];
    const sources: string[] = [];
    let copied = 0;
    const copyUpTo = (position: number): void => {
        for (const { end, clause } of patterns) {
            if (end < copied || end > position) continue;
            pieces.push(text.slice(copied, end), clause);
            copied = end;
        }
        pieces.push(text.slice(copied, position));
    };
    for (const match of text.matchAll(new RegExp(`${QUOTED[dialect]}|${IN_LIST}|(?<mark>${MARK})`, 'gis'))) {
        const { 0: token, index, groups: { list, mark, not } = {} } = match;
        const pattern = patternAt(patterns, code, index);
        const parts = marked
            .partsOf(list ?? mark ?? token.replace(/^'(.*)'$/s, '$1'))
            .map((part) =>
                typeof part === 'string' || pattern === undefined
                    ? part
                    : { ...part, read: literalReader(part, pattern, options) },
            );
        const placeholder = parts.find((part) => typeof part === 'object');
        if (placeholder === undefined) continue;
        copyUpTo(index);
        copied = index + token.length;
        sources.push(placeholder.source);
        if (list !== undefined) {
            const { isNegated } = new Place(code, index + token.indexOf(list), copied);
            pieces.push(inList(dialect, not !== undefined, listReader(placeholder, isNegated, options)));
        } else if (mark !== undefined) pieces.push(valuePiece(placeholder, new Place(code, index, copied), options));
        else {
            checkQuoted(dialect, token, code.slice(0, index), placeholder, query.source);
            pieces.push(boundString(dialect, parts));
        }
    }
    copyUpTo(text.length);
    return {
        warnings: warningsOf(marked, code),
        verb: /^[\s(]*([a-z]+)/i.exec(code)?.[1]?.toUpperCase(),
        bind(scope) {
            const values: Bound[] = [];
            return {
                text: pieces.map((piece) => (typeof piece === 'string' ? piece : piece(scope, values))).join(''),
                values,
                sources,
                code,
            };
        },
    };
}
