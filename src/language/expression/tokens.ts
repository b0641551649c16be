import type { Operator } from './syntax';

// V8 takes milliseconds to compile each pattern with Unicode's classes, so a keyword is a word, with none of its own.
const PART = String.raw`[\p{L}\p{M}\p{N}_$']`;
const TAIL = `${PART}*(?:-+${PART}+)*`;

export const WORD = new RegExp(String.raw`[\p{L}_$]${TAIL}`, 'uy');

/** After a dot any word will do, as will the `@id` and `#text` of XML. */
export const FIELD = new RegExp(`[@#]?${PART}${TAIL}`, 'uy');

export const NUMBER = /\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

export const DURATION = new RegExp(
    String.raw`P(?=T?\d)(?:\d+(?:WD|[YMWD]))*(?:T(?:\d+(?:\.\d+)?[HMS])+)?(?!${PART})`,
    'uy',
);

/** The operators that are no words. */
export const SYMBOL = /\|\||&&|[=!]==?|<[=>]?|>=?|=(?![>~])|\?\?|\+\+?|\*\*?|[-/%]/y;

const KEYWORDS = new Set(['if', 'then', 'else', 'and', 'or', 'not', 'in', 'true', 'false', 'null']);

const SPELLINGS: Readonly<Record<string, Operator>> = {
    '||': 'or',
    '&&': 'and',
    '==': '=',
    '===': '=',
    '!==': '!=',
    '<>': '!=',
};

export function isKeyword(word: string): boolean {
    return KEYWORDS.has(word.toLowerCase());
}

export function isName(text: string): boolean {
    WORD.lastIndex = 0;
    return WORD.exec(text)?.[0] === text && !isKeyword(text);
}

export function operatorOf(symbol: string): Operator {
    return SPELLINGS[symbol] ?? (symbol as Operator);
}
