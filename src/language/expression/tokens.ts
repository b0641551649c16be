import type { Operator } from './syntax';

const PART = String.raw`[\p{L}\p{M}\p{N}_$']`;
const TAIL = `${PART}*(?:-+${PART}+)*`;
const WORD = String.raw`[\p{L}_$]${TAIL}`;
const END = `(?!-*${PART})`;
const RESERVED = `(?:if|then|else|and|or|not|in|true|false|null)${END}`;

const token = (source: string, flags = 'i'): RegExp => new RegExp(source, `uy${flags}`);

export const NAME = token(`(?!${RESERVED})${WORD}`);
/** After a dot any word will do, as will the `@id` and `#text` of XML. */
export const FIELD = token(`[@#]?${PART}${TAIL}`);
/** A function's name may be several words, and only the first cannot be a keyword: `years and months duration`. */
export const CALL = token(String.raw`(?!${RESERVED})(${WORD}(?:\s+${WORD}){0,4})\s*\(`);
export const LAMBDA = token(String.raw`(?:(${WORD})|\(\s*(${WORD})\s*(?:,\s*(${WORD})\s*)?\))\s*=>`);
export const NUMBER = /\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
export const DURATION = token(String.raw`P(?=T?\d)(?:\d+(?:WD|[YMWD]))*(?:T(?:\d+(?:\.\d+)?[HMS])+)?(?!${PART})`, '');
export const CONSTANT = token(`(?:true|false|null)${END}`);
export const IF = token(`if${END}`);
export const THEN = token(`then${END}`);
export const ELSE = token(`else${END}`);
export const NOT = token(`not${END}`);
export const KEYWORD = new RegExp(`^${RESERVED}$`, 'iu');

export const OPERATOR = token(
    String.raw`\|\||&&|[=!]==?|<[=>]?|>=?|=(?![>~])|\?\?|\+\+?|\*\*?|[-/%]|(?:or|and|in|not\s+in)${END}`,
);

const SPELLINGS: Readonly<Record<string, Operator>> = {
    '||': 'or',
    '&&': 'and',
    '==': '=',
    '===': '=',
    '!==': '!=',
    '<>': '!=',
};

/** Lower case, with one space between words. */
export function normalise(words: string): string {
    return words.toLowerCase().replace(/\s+/g, ' ');
}

export function operatorOf(spelling: string): Operator {
    return SPELLINGS[spelling] ?? (normalise(spelling) as Operator);
}
