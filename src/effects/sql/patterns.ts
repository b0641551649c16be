import { SourceError } from '../../base/errors';
import { MARK } from '../marked';
import type { Dialect } from './driver';
import { withoutGroups } from './place';

/** The right side of LIKE or a similar operator, when the configuration wrote a part of it. */
export interface Pattern {
    readonly start: number;
    readonly end: number;
    /** Makes a value match only itself. */
    readonly escape: (value: string) => string;
    /** The SQL that must follow the pattern. */
    readonly clause: string;
}

const WORDS = String.raw`\b(?:I?LIKE|GLOB|SIMILAR\s+TO|REGEXP|RLIKE)\b(?:\s+BINARY\b)?`;
const TERM = new RegExp(String.raw`\s*(?:'_*'|${MARK}|[\w.]+(?:'_*'|\s*(?=\())?|(?=\())`, 'y');
const JOINER = /\s*(?:\|\||::|COLLATE\b)/iy;
/** In MySQL `||` is OR, unless the server is set otherwise. */
const MYSQL_JOINER = new RegExp(String.raw`\s*(?:\|\|(?=\s*(?:'|${MARK}\s*\|\|))|COLLATE\b)`, 'iy');
const ESCAPE = /^\s*ESCAPE\b\s*(?:E?'([^'\\]|\\\\?)')?/i;
const OWN_ESCAPING = /\bREPLACE\s*\(.*,\s*'%'\s*,\s*E?'[^']+%'/is;

/** The escape character of LIKE where none is written, and the clause that makes it so. */
const DEFAULT_ESCAPES: Record<Dialect, [character: string, clause: string]> = {
    postgres: ['\\', ''],
    // Under NO_BACKSLASH_ESCAPES there would be none.
    mysql: ['\\', " ESCAPE X'5C'"],
    // SQLite has none, and a backslash would change the meaning of those that are written.
    sqlite: ['\u0001', " ESCAPE '\u0001'"],
};

function endOfMatch(sticky: RegExp, code: string, from: number): number | undefined {
    sticky.lastIndex = from;
    return sticky.test(code) ? sticky.lastIndex : undefined;
}

/** Strings, placeholders, names and calls, joined by `||`. */
function endOfOperand(code: string, start: number, joiner: RegExp): number {
    let end = endOfMatch(TERM, code, start) ?? start;
    for (let depth = 0; end < code.length && (depth > 0 || code[end] === '('); end++)
        depth += Number(code[end] === '(') - Number(code[end] === ')');
    const next = endOfMatch(joiner, code, end);
    return next === undefined ? end : endOfOperand(code, next, joiner);
}

function escaping(specials: string, character: string): Pattern['escape'] {
    const all = new RegExp(`[${specials}\\u{${(character.codePointAt(0) ?? 0).toString(16)}}]`, 'gu');
    return (value) => value.replace(all, (special) => character + special);
}

function escapingOf(operator: string, following: string, dialect: Dialect): Pick<Pattern, 'escape' | 'clause'> {
    if (/GLOB/i.test(operator)) return { escape: (value) => value.replace(/[*?[]/g, '[$&]'), clause: '' };
    const specials = String.raw`|*+?{}()[\]`;
    if (/^(?:R|~\*?$)/i.test(operator)) return { escape: escaping(`.^$${specials}`, '\\'), clause: '' };
    const [written, own] = ESCAPE.exec(following) ?? [];
    if (written !== undefined && own === undefined)
        throw new SourceError("ESCAPE after a pattern with a placeholder needs one character, as in ESCAPE '!'.");
    const [character, clause] = own === undefined ? DEFAULT_ESCAPES[dialect] : [own, ''];
    return { escape: escaping(/SIMILAR/i.test(operator) ? `%_${specials}` : '%_', character.charAt(0)), clause };
}

/** `code` is `text` with its strings, quoted names and comments blanked. */
export function findPatterns(text: string, code: string, dialect: Dialect): Pattern[] {
    const operators = new RegExp(dialect === 'postgres' ? String.raw`${WORDS}|~~?\*?` : WORDS, 'gi');
    const patterns = [...code.matchAll(operators)].flatMap(({ 0: operator, index }) => {
        const start = index + operator.length;
        const end = endOfOperand(code, start, dialect === 'mysql' ? MYSQL_JOINER : JOINER);
        const operand = text.slice(start, end);
        const isWritten = code.slice(start, end).includes("'") && !OWN_ESCAPING.test(operand);
        if (!isWritten || !new RegExp(MARK).test(operand)) return [];
        const next = end + code.slice(end).search(/\S|$/);
        return { start, end, ...escapingOf(operator, text.slice(next), dialect) };
    });
    return patterns.sort((a, b) => a.end - b.end);
}

/** The pattern that a placeholder at `position` is a part of. One in a subquery only helps to find it. */
export function patternAt(patterns: readonly Pattern[], code: string, position: number): Pattern | undefined {
    const pattern = patterns.find(({ start, end }) => start <= position && position < end);
    return pattern && !/\bSELECT\b/i.test(withoutGroups(code.slice(pattern.start, position))) ? pattern : undefined;
}
