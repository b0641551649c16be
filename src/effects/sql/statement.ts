import { SourceError } from '../../base/errors';
import type { Reader, Scope } from '../../language/scope';
import type { Placeholder, Template, TemplatePart } from '../../language/template';
import { isAbsent, type Value } from '../../language/value';
import { plainText } from '../escape';
import { MARK, MarkedText } from '../marked';
import { type Dialect, SqlArray, type Statement } from './driver';

type Values = (Value | SqlArray)[];
type Piece = string | ((scope: Scope, values: Values) => string);

const STANDARD = String.raw`'(?:[^']|'')*'|"[^"]*"|--[^\n]*`;
const BLOCK_COMMENT = String.raw`/\*.*?\*/`;
/** Strings, quoted names and comments. */
const QUOTED: Record<Dialect, string> = {
    sqlite: String.raw`${STANDARD}|${BLOCK_COMMENT}|\x60[^\x60]*\x60|\[[^\]]*\]`,
    postgres: String.raw`\bE'(?:[^'\\]|''|\\.)*'|${STANDARD}|/\*(?:${BLOCK_COMMENT}|.)*?\*/|(?<![\w$])(?<tag>\$(?:[a-z_]\w*)?\$).*?\k<tag>`,
    mysql: String.raw`'(?:[^'\\]|''|\\.)*'|"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60|(?:--\s|#)[^\n]*|${BLOCK_COMMENT}`,
};
const IN_LIST = String.raw`\b(?<not>NOT\s+)?IN\s*\(\s*(?<list>${MARK})\s*\)`;
const BEFORE_ARRAY = /\b(?:ANY|ALL|unnest)\s*\(\s*$/i;
const AFTER_ARRAY = /^\s*::\s*[\w ]+\[\]/;

function slot(dialect: Dialect, values: Values, value: Value | SqlArray | undefined): string {
    const position = values.push(value ?? null);
    return dialect === 'postgres' ? `$${position}` : '?';
}

function itemsOf(value: Value | undefined): Value[] {
    return Array.isArray(value) ? value : [value ?? null];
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

/** `'%$(name)%'` is bound as one text. As in SQL's own joining, a missing value makes it NULL. */
function boundString(dialect: Dialect, parts: TemplatePart[]): Piece {
    return (scope, values) => {
        const filled = parts.map((part) => (typeof part === 'string' ? part.replaceAll("''", "'") : part.read(scope)));
        return slot(dialect, values, filled.some(isAbsent) ? null : filled.map(plainText).join(''));
    };
}

function quotedPiece(dialect: Dialect, token: string, before: string, marked: MarkedText, source: string): Piece {
    const placeholder = marked.partsOf(token).find((part) => typeof part === 'object');
    if (placeholder === undefined) return token;
    // A prefix, as in X'…' or INTERVAL '…', needs a literal after it.
    const isPlain =
        token.startsWith("'") &&
        !(dialect === 'mysql' && token.includes('\\')) &&
        !/(?:[\w&]|\b(?:INTERVAL|DATE|TIME|TIMESTAMP)\s+)$/i.test(before);
    if (isPlain) return boundString(dialect, marked.partsOf(token.slice(1, -1)));
    const fix = /^[-/#]/.test(token)
        ? 'is inside a comment. Remove it, or write "$$(" for the text "$("'
        : 'is inside quotes, where it cannot be a bound parameter. Write it without quotes, with CAST if it needs a type. It can never name a table or a column';
    throw new SourceError(`${placeholder.source} ${fix}.`, source.indexOf(placeholder.source));
}

export interface CompiledStatement {
    readonly bind: (scope: Scope) => Statement;
    readonly isStacked: boolean;
}

/** Every placeholder becomes a bound parameter, so no value is ever part of the SQL. */
export function compileStatement(query: Template, dialect: Dialect): CompiledStatement {
    const marked = new MarkedText(query.whole?.fixed === undefined ? query.parts : [query.whole.fixed]);
    const { text } = marked;
    if (query.whole?.origin === 'message')
        throw new SourceError(`${query.source} would be the whole statement, but a message can only give values.`);
    const pieces: Piece[] = [];
    const sources: string[] = [];
    let code = '';
    let copied = 0;
    for (const match of text.matchAll(new RegExp(`${QUOTED[dialect]}|${IN_LIST}|(?<mark>${MARK})`, 'gis'))) {
        const [token] = match;
        const { list, mark, not } = match.groups ?? {};
        const before = text.slice(copied, match.index);
        copied = match.index + token.length;
        code += before;
        pieces.push(before);
        const [placeholder] = marked.partsOf(list ?? mark ?? '') as Placeholder[];
        const first = marked.partsOf(token).find((part) => typeof part === 'object');
        if (first !== undefined) sources.push(first.source);
        if (placeholder === undefined) pieces.push(quotedPiece(dialect, token, before, marked, query.source));
        else if (list !== undefined) pieces.push(inList(dialect, not !== undefined, placeholder.read));
        else {
            const takesArray =
                dialect === 'postgres' && (BEFORE_ARRAY.test(before) || AFTER_ARRAY.test(text.slice(copied)));
            pieces.push((scope, values) => {
                const value = placeholder.read(scope);
                return slot(dialect, values, takesArray && Array.isArray(value) ? new SqlArray(value) : value);
            });
        }
    }
    pieces.push(text.slice(copied));
    return {
        isStacked: /;\s*[^\s;]/.test(code + text.slice(copied)) && !/^CREATE\b/i.test(text),
        bind(scope) {
            const values: Values = [];
            return {
                text: pieces.map((piece) => (typeof piece === 'string' ? piece : piece(scope, values))).join(''),
                values,
                sources,
            };
        },
    };
}
