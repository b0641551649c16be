import { EffectError } from '../base/errors';

const TAB = 0x09;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const PLUS = 0x2b;
const COMMA = 0x2c;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_LIST = 0x5b;
const BACKSLASH = 0x5c;
const LETTER_E = 0x65;
const OPEN_OBJECT = 0x7b;
/** What each closing bracket's code is above that of its opening one. */
const TO_CLOSING = 2;
const LOWER_CASE = 0x20;
const ALWAYS_SAFE_DIGITS = 15;

/** A shorter list costs less to parse than to put off. */
export const LONG_LIST = 2048;
/** A regular expression is quicker than a loop over more characters than this. */
const SHORT_STRING = 32;
const SHORT_NUMBER = 4;

// In these patterns, the counts bound the engine's stack.
const UNESCAPED = String.raw`[^"\\\x00-\x1f]*`;
const ESCAPED = String.raw`(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${UNESCAPED})`;
const STRING_PART = new RegExp(`${UNESCAPED}${ESCAPED}{0,1000}`, 'y');
const FRACTION = String.raw`\.\d{0,5}[1-9]`;
const PLAIN_NUMBER = String.raw`(?!\d{15})(?:-?[1-9]\d{0,6}(?:${FRACTION})?|-?0${FRACTION}|0|[1-9]\d{7,13})`;
const PLAIN_VALUE = `(?:"${UNESCAPED}"|${PLAIN_NUMBER}|true|false|null)`;

/**
 * From a name on, the fields that change nothing in the outline, which a pattern checks in a third of the loop's time.
 * It ends behind a colon or behind an object's last value.
 */
function plainFields(space: string, crossesItems = false): RegExp {
    const name = String.raw`"(?!\d)${UNESCAPED}"${space}:`;
    const between = crossesItems ? String.raw`(?:,|\}${space},${space}\{)` : ',';
    const field = String.raw`${space}${PLAIN_VALUE}(?:${space}${between}${space}${name}|(?=${space}\}))`;
    return new RegExp(`${name}(?:${field}){0,500}`, 'y');
}

const SPACES = String.raw`[ \n\r\t]*`;
const [COMPACT_FIELDS, FIELDS, ITEMS_FIELDS] = [plainFields(''), plainFields(SPACES), plainFields(SPACES, true)];

/** A stretch of a JSON text. */
export interface Span {
    readonly start: number;
    readonly end: number;
}

/** A long list that is inside no other. */
export interface ListSpan extends Span {
    /** Where each item ends. Undefined when it has spaces, or a name that JavaScript would move to the front. */
    readonly itemEnds: readonly number[] | undefined;
    /** Its part of `Outline.numbers`. */
    readonly numbers: Span;
}

/** What one pass over a valid text has found. */
export interface Outline {
    /** The start and the end of each number that a double might not give back as it is written. */
    readonly numbers: readonly number[];
    readonly lists: readonly ListSpan[];
}

export class NestingError extends EffectError {
    public constructor(nesting: number) {
        super('value', `it is nested more than ${nesting} levels deep (MAX_NESTING)`);
    }
}

function afterSpaces(text: string, from: number): number {
    let at = from;
    for (; at < text.length; at++) {
        const code = text.charCodeAt(at);
        if (code !== SPACE && code !== LINE_FEED && code !== RETURN && code !== TAB) break;
    }
    return at;
}

/** Each `after…` gives the position behind what starts at `from`, or -1 if that is not valid. */
function afterString(text: string, from: number): number {
    let at = from + 1;
    for (const last = Math.min(from + SHORT_STRING, text.length); at < last; at++) {
        const code = text.charCodeAt(at);
        if (code === QUOTE) return at + 1;
        if (code === BACKSLASH || code < SPACE) break;
    }
    for (let before = -1; at !== before && at < text.length; at = STRING_PART.lastIndex) {
        if (text.charCodeAt(at) === QUOTE) return at + 1;
        STRING_PART.lastIndex = before = at;
        STRING_PART.test(text);
    }
    return -1;
}

/** Reading past the end would make V8 discard the compiled loop. */
function codeAt(text: string, at: number): number {
    return at < text.length ? text.charCodeAt(at) : 0xffff;
}

function isDigit(code: number): boolean {
    return code >= ZERO && code <= NINE;
}

function afterDigits(text: string, from: number): number {
    let at = from;
    while (at < text.length && isDigit(text.charCodeAt(at))) at++;
    return at === from ? -1 : at;
}

/** Whether a number with no exponent is sure to print as it was written. Most are, and so are never converted. */
function isSurelyPlain(text: string, start: number, point: number, end: number): boolean {
    if (end - start > ALWAYS_SAFE_DIGITS) return false;
    if (point === end) return text.charCodeAt(start) !== MINUS || text.charCodeAt(start + 1) !== ZERO;
    // 10.50 would lose its zero, and 0.0000001 would become 1e-7.
    return text.charCodeAt(end - 1) !== ZERO && (end - point < 8 || !text.startsWith('000000', point + 1));
}

function afterNumber(text: string, from: number, doubtful: number[]): number {
    const first = text.charCodeAt(from) === MINUS ? from + 1 : from;
    const point = codeAt(text, first) === ZERO ? first + 1 : afterDigits(text, first);
    if (point < 0) return -1;
    let end = codeAt(text, point) === POINT ? afterDigits(text, point + 1) : point;
    if (end < 0) return -1;
    if ((codeAt(text, end) | LOWER_CASE) === LETTER_E) {
        const sign = codeAt(text, end + 1);
        end = afterDigits(text, sign === PLUS || sign === MINUS ? end + 2 : end + 1);
    } else if (isSurelyPlain(text, from, point, end)) return end;
    doubtful.push(from, end);
    return end;
}

function afterWord(text: string, from: number): number {
    if (text.startsWith('true', from) || text.startsWith('null', from)) return from + 4;
    return text.startsWith('false', from) ? from + 5 : -1;
}

/** All that changes neither a digit nor the depth, such as the step from one item to the next. */
const UNEVENTFUL = new RegExp(
    String.raw`(?:"[^"\\]*"|[^"\d[\]{}-]|${PLAIN_NUMBER}(?![\d.eE])|\},\{|\],\[){1,2000}`,
    'y',
);

/** The outline of a text that is parsed whole. It checks only the numbers and the nesting, and so is quicker. */
export function numbersOf(text: string, nesting: number): Outline | undefined {
    const numbers: number[] = [];
    for (let at = 0, depth = 0; at < text.length;) {
        const code = text.charCodeAt(at);
        if (code === QUOTE) {
            UNEVENTFUL.lastIndex = at;
            at = UNEVENTFUL.test(text) ? UNEVENTFUL.lastIndex : afterString(text, at);
        } else if (code === MINUS || isDigit(code)) {
            const start = at;
            const found = numbers.length;
            UNEVENTFUL.lastIndex = at = afterNumber(text, at, numbers);
            // Long lists of numbers have long ones, and each is mostly like its neighbours.
            if (at - start > SHORT_NUMBER && numbers.length === found && UNEVENTFUL.test(text))
                at = UNEVENTFUL.lastIndex;
        } else {
            if ((code | LOWER_CASE) === OPEN_OBJECT && ++depth > nesting) throw new NestingError(nesting);
            if ((code | LOWER_CASE) === OPEN_OBJECT + TO_CLOSING) depth--;
            at++;
        }
        if (at < 0) return undefined;
    }
    return { numbers, lists: [] };
}

/** What may come next. */
const [VALUE, NAME, AFTER_NAME, AFTER_VALUE] = [0, 1, 2, 3] as const;

/** Checks a text by RFC 8259 and bounds its nesting, without building a value. Undefined when it is not JSON. */
export function outlineOf(text: string, nesting: number): Outline | undefined {
    const numbers: number[] = [];
    const lists: ListSpan[] = [];
    /** The opening brackets around the innermost, which is `inside`. */
    const around: number[] = [];
    let inside = 0;
    let next: number = VALUE;
    let isEmpty = false;
    // The outermost list that is open.
    let listDepth = -1;
    let listStart = 0;
    let listNumbers = 0;
    let itemEnds: number[] | undefined;
    for (let at = 0; at < text.length;) {
        const code = text.charCodeAt(at);
        if (code <= SPACE) {
            const start = at;
            at = afterSpaces(text, at);
            if (at === start) return undefined;
            itemEnds = undefined;
            continue;
        }
        if (code === inside + TO_CLOSING && (next === AFTER_VALUE || isEmpty)) {
            if (around.length === listDepth) {
                itemEnds?.push(at);
                const own = { start: listNumbers, end: numbers.length };
                if (at - listStart >= LONG_LIST) lists.push({ start: listStart, end: at + 1, itemEnds, numbers: own });
                listDepth = -1;
            }
            inside = around.pop() as number;
            next = AFTER_VALUE;
            at++;
        } else if (next === AFTER_VALUE) {
            if (code !== COMMA || inside === 0) return undefined;
            if (around.length === listDepth) itemEnds?.push(at);
            next = inside === OPEN_OBJECT ? NAME : VALUE;
            at++;
        } else if (next === AFTER_NAME) {
            if (code !== COLON) return undefined;
            next = VALUE;
            at++;
        } else if (code === QUOTE) {
            // Behind a number that the pattern has left, it would most likely fail again.
            if (next === NAME && (isEmpty || !isDigit(text.charCodeAt(at - 2)))) {
                const fields = itemEnds
                    ? COMPACT_FIELDS
                    : around[around.length - 1] === OPEN_LIST
                      ? ITEMS_FIELDS
                      : FIELDS;
                fields.lastIndex = at;
                if (fields.test(text)) {
                    at = fields.lastIndex;
                    next = text.charCodeAt(at - 1) === COLON ? VALUE : AFTER_VALUE;
                    isEmpty = false;
                    continue;
                }
            }
            if (next === NAME && isDigit(codeAt(text, at + 1))) itemEnds = undefined;
            next = next === NAME ? AFTER_NAME : AFTER_VALUE;
            at = afterString(text, at);
        } else if (next === NAME) {
            return undefined;
        } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
            if (around.push(inside) > nesting) throw new NestingError(nesting);
            if (code === OPEN_LIST && listDepth < 0) {
                listDepth = around.length;
                listStart = at;
                listNumbers = numbers.length;
                itemEnds = [];
            }
            inside = code;
            next = code === OPEN_LIST ? VALUE : NAME;
            isEmpty = true;
            at++;
            continue;
        } else {
            next = AFTER_VALUE;
            at = code <= NINE ? afterNumber(text, at, numbers) : afterWord(text, at);
        }
        if (at < 0) return undefined;
        isEmpty = false;
    }
    return next === AFTER_VALUE && inside === 0 ? { numbers, lists } : undefined;
}
