import { type Node, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { DEFAULT_NESTING } from '../language/json';
import { numberFrom, setField, type Value, type ValueRecord } from '../language/value';
import type { ParsedText, Span } from './syntax';

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

const EXPLANATIONS: Readonly<Record<string, string>> = {
    InvalidNumberFormat: 'This is not a number.',
    PropertyNameExpected: 'A key in double quotes is expected here.',
    ValueExpected: 'A value is expected here.',
    ColonExpected: 'A ":" is missing before this.',
    CommaExpected: 'A "," is missing before this.',
    CloseBraceExpected: 'A "}" is missing.',
    CloseBracketExpected: 'A "]" is missing.',
    EndOfFileExpected: 'The file should end here; a "}" or "]" above closes too early.',
    UnexpectedEndOfComment: 'This comment is never closed.',
    UnexpectedEndOfString: 'This text has no closing quote on its line.',
    UnexpectedEndOfNumber: 'This number is incomplete.',
    InvalidUnicode: 'A "\\u" in this text is not followed by four hex digits.',
    InvalidEscapeCharacter: 'This text has a "\\" that escapes nothing. Write "\\\\" for a backslash.',
    InvalidCharacter: 'This text holds a tab or another control character. Write it as an escape, such as "\\t".',
};

function explainSymbol(symbol: string): string {
    if (/^[“”„‘’]/.test(symbol)) return 'These are typographic quotes. Use straight double quotes (").';
    if (symbol.startsWith("'")) return 'JSON takes double quotes, not single ones.';
    if (symbol.startsWith('#')) return 'A comment in JSON starts with "//".';
    if (/^[\s\u200B-\u200D]/.test(symbol)) return 'This is a non-breaking or invisible space. Use ordinary spaces.';
    return 'This is not JSON: keys and text need double quotes, and true, false and null are lower case.';
}

class TooDeep extends Error {}

/** JSON with comments and trailing commas. Numbers keep every digit, and a repeated key is a mistake. */
export function parseJsonText(text: string): ParsedText {
    const mistakes: { offset: number; message: string }[] = [];
    const root: Value[] = [];
    const parents: (Value[] | ValueRecord)[] = [];
    let parent: Value[] | ValueRecord = root;
    let key = '';
    let lastBadLine = -1;

    const add = (value: Value): void => {
        if (Array.isArray(parent)) parent.push(value);
        else setField(parent, key, value);
    };
    const open = (container: Value[] | ValueRecord, offset: number): void => {
        if (parents.length >= DEFAULT_NESTING) {
            mistakes.push({ offset, message: `This is nested more than ${DEFAULT_NESTING} levels deep.` });
            throw new TooDeep();
        }
        add(container);
        parents.push(parent);
        parent = container;
    };
    const close = (): void => {
        parent = parents.pop() ?? root;
    };

    try {
        visit(
            text,
            {
                onObjectBegin: (offset) => open({}, offset),
                onArrayBegin: (offset) => open([], offset),
                onObjectEnd: close,
                onArrayEnd: close,
                onObjectProperty: (name, offset) => {
                    key = name;
                    if (Object.hasOwn(parent, name)) mistakes.push({ offset, message: `"${name}" is given twice.` });
                },
                onLiteralValue: (value: Value, offset, length) => {
                    add(typeof value === 'number' ? (numberFrom(text.slice(offset, offset + length)) ?? value) : value);
                },
                onError: (code, offset, length, line) => {
                    // One slip confuses the parser for the rest of its line and the start of the next.
                    const follows = lastBadLine >= 0 && line <= lastBadLine + 1;
                    lastBadLine = line;
                    if (follows) return;
                    const message = EXPLANATIONS[printParseErrorCode(code)];
                    mistakes.push({ offset, message: message ?? explainSymbol(text.slice(offset, offset + length)) });
                },
            },
            OPTIONS,
        );
    } catch (error) {
        if (!(error instanceof TooDeep)) throw error;
    }
    const spans = (): Span | undefined => {
        const tree = parseTree(text, [], OPTIONS);
        return tree && spanOf(tree);
    };
    return { value: root[0] ?? null, mistakes, spans };
}

function spanOf(node: Node, keyStart?: number): Span {
    return {
        start: node.offset,
        end: node.offset + node.length,
        keyStart,
        text: node.type === 'string' ? (node.value as string) : undefined,
        *children() {
            for (const [index, child] of (node.children ?? []).entries()) {
                const [key, value] = child.children ?? [];
                if (child.type !== 'property') yield [index, spanOf(child)];
                else if (key && value) yield [key.value as string, spanOf(value, key.offset)];
            }
        },
    };
}
