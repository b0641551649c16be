import { messageOf } from '../base/errors';
import type { StructurePath } from '../language/structure';
import type { Value } from '../language/value';
import { parseJsonText } from './json-syntax';
import { type Position, positionsIn, ProblemsError } from './problems';
import type { ParsedText, Span } from './syntax';
import { readTextFile } from './text-file';
import { parseYamlText } from './yaml-syntax';

/** `'key'` points at the key that names the value; a number points that far into a string. */
export type Within = 'key' | number | undefined;

/** A parsed JSON or YAML file that can say where each of its values stands. */
export interface Document {
    readonly file: string;
    readonly value: Value;
    /** Keys ignore case, and in a list one finds the item of that name. A path that leaves the document points at the last key that exists. */
    locate(path: StructurePath, within?: Within): Position;
}

const FENCED: ParsedText = {
    value: null,
    mistakes: [{ offset: 0, message: 'The file is wrapped in a Markdown code fence. Remove the lines with "```".' }],
    spans: () => undefined,
};

/** Throws a `ProblemsError` when the file cannot be read or parsed. */
export function readDocument(file: string): Document {
    let text: string;
    try {
        text = readTextFile(file);
    } catch (error) {
        throw new ProblemsError([{ severity: 'error', file, line: 1, column: 1, message: messageOf(error) }]);
    }
    return parseDocument(file, text);
}

/** YAML when `file` ends in `.yaml` or `.yml`, and otherwise JSON with comments. */
export function parseDocument(file: string, text: string): Document {
    const parse = /\.ya?ml$/i.test(file) ? parseYamlText : parseJsonText;
    const { value, mistakes, spans } = /^\s*```/.test(text) ? FENCED : parse(text);
    const positionAt = positionsIn(text);
    if (mistakes.length > 0) {
        throw new ProblemsError(
            mistakes.map(({ offset, message }) => ({ severity: 'error', file, ...positionAt(offset), message })),
        );
    }
    let root: Span | undefined;
    const known = new Map<Span, Map<string | number, Span>>();
    const childOf = (span: Span, step: string | number): Span | undefined => {
        const children = known.get(span) ?? new Map(span.children());
        known.set(span, children);
        const wanted = String(step).toLowerCase();
        return (
            children.get(step) ??
            [...children].find(([key]) => String(key).toLowerCase() === wanted)?.[1] ??
            [...children].find(([key, item]) => typeof key === 'number' && nameOf(item) === step)?.[1]
        );
    };
    const offsetOf = (path: StructurePath, within: Within): number => {
        let span = (root ??= spans());
        if (span === undefined) return 0;
        for (const step of path) {
            const child = childOf(span, step);
            if (child === undefined) return span.keyStart ?? span.start;
            span = child;
        }
        if (within === 'key') return span.keyStart ?? span.start;
        return (
            span.start +
            (within === undefined ? 0 : offsetInString(text.slice(span.start, span.end), span.text, within))
        );
    };
    return { file, value, locate: (path, within) => positionAt(offsetOf(path, within)) };
}

function nameOf(item: Span): string | undefined {
    return item.text ?? [...item.children()].find(([key]) => /^name$/i.test(String(key)))?.[1].text;
}

function offsetInString(written: string, value: string | undefined, offset: number): number {
    if (value === undefined) return 0;
    const escapedPrefix = JSON.stringify(value.slice(0, offset)).slice(0, -1);
    if (written.startsWith(escapedPrefix)) return escapedPrefix.length;
    const start = written.indexOf(value.slice(0, offset + 1));
    return start < 0 ? 0 : start + offset;
}
