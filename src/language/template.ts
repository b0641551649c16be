import { SourceError } from '../base/errors';
import { suggest } from '../base/suggest';
import { compileExpression } from './expression';
import { toText } from './json';
import { recording } from './recording';
import type { Names, Reader, Scope } from './scope';
import { getMember, type Value } from './value';

export interface Placeholder {
    /** As written, `$(cvr)`: safe to show in an error. */
    readonly source: string;
    /** Who decides the value. Only `configuration` and `settings` may choose a host or a file. */
    readonly origin: 'configuration' | 'settings' | 'message';
    /** The declared name that it reads; undefined for `env:`, `file:` and expressions. */
    readonly name: string | undefined;
    /** The value of `$(env:…)` or `$(file:…)`, when it was there at load. */
    readonly fixed: string | undefined;
    /** Every name that it reads, also in an expression. */
    readonly reads?: readonly string[];
    /** Whether it reads only a part of its name's value, as `$(customer.id)` does. */
    readonly isPart?: boolean;
    /** Whether its author allows it to have no value, as with `$(customer.id?)`. */
    readonly isOptional?: boolean;
    readonly read: Reader;
}

export type TemplatePart = string | Placeholder;

/** Finds `$(env:…)` and `$(file:…)`. A function stands for a value that is not there, and throws on use. */
export type ConfiguredValues = (kind: 'env' | 'file', argument: string, offset: number) => string | (() => never);

function constantOf(parts: readonly TemplatePart[]): string | undefined {
    let constant = '';
    for (const part of parts) {
        const text = typeof part === 'string' ? part : part.fixed;
        if (text === undefined) return undefined;
        constant += text;
    }
    return constant;
}

/** Text with `$(name)` placeholders. Each destination escapes `parts` in its own way; `render` escapes nothing. */
export class Template {
    /** The text, when no part of it depends on a message. */
    public readonly constant: string | undefined;
    /** The placeholder, when it is the whole template. */
    public readonly whole: Placeholder | undefined;

    public constructor(
        public readonly source: string,
        public readonly parts: readonly TemplatePart[],
    ) {
        this.constant = constantOf(parts);
        this.whole = parts.length === 1 && typeof parts[0] === 'object' ? parts[0] : undefined;
    }

    public get placeholders(): Placeholder[] {
        return this.parts.filter((part) => typeof part === 'object');
    }

    public render(scope: Scope): string {
        if (this.constant !== undefined) return this.constant;
        let text = '';
        for (const part of this.parts) text += typeof part === 'string' ? part : toText(part.read(scope));
        return text;
    }

    /** Typed, or missing, when the placeholder is the whole template; otherwise the text. */
    public value(scope: Scope): Value | undefined {
        return this.whole === undefined ? this.render(scope) : this.whole.read(scope);
    }
}

/** Throws an `AggregateError` of `SourceError`s, one for each bad placeholder. */
export function compileTemplate(source: string, names: Names, configured: ConfiguredValues): Template {
    const parts: TemplatePart[] = [];
    const mistakes: SourceError[] = [];
    let text = '';
    let copied = 0;
    for (let start = source.indexOf('$('); start >= 0; start = source.indexOf('$(', copied)) {
        if (start > copied && source[start - 1] === '$') {
            text += `${source.slice(copied, start)}(`;
            copied = start + 2;
            continue;
        }
        const end = closingParenthesis(source, start + 2);
        if (end < 0) {
            mistakes.push(new SourceError('"$(" is never closed. Add ")", or write "$$(" for the text "$(".', start));
            break;
        }
        text += source.slice(copied, start);
        if (text !== '') parts.push(text);
        [text, copied] = ['', end + 1];
        try {
            parts.push(compilePlaceholder(source.slice(start, end + 1), start, names, configured));
        } catch (error) {
            if (!(error instanceof SourceError)) throw error;
            mistakes.push(new SourceError(error.message, start + error.offset));
        }
    }
    if (mistakes.length > 0) throw new AggregateError(mistakes);
    text += source.slice(copied);
    if (text !== '') parts.push(text);
    return new Template(source, parts);
}

/** The first `character` in a template's source that is in no placeholder, or -1. */
export function indexInText(source: string, character: string): number {
    for (let index = 0; index < source.length; index++) {
        if (source[index] === character) return index;
        if (source.startsWith('$$(', index)) index += 2;
        else if (source.startsWith('$(', index)) index = Math.max(index, closingParenthesis(source, index + 2));
    }
    return -1;
}

function closingParenthesis(source: string, from: number): number {
    const isExpression = source[from] === '=';
    let depth = 0;
    let quote: string | undefined;
    for (let index = from; index < source.length; index++) {
        const character = source[index];
        if (quote !== undefined) {
            if (character === '\\') index++;
            else if (character === quote) quote = undefined;
        } else if (isExpression && (character === '"' || character === "'")) quote = character;
        else if (character === '(') depth++;
        else if (character === ')' && depth-- === 0) return index;
    }
    return -1;
}

const OPTIONAL_MARK = /\?\s*$/;
/** A null that is written out is no accident. */
const NULL_BRANCH = /\b(?:then|else)\s+null\b/i;

function compilePlaceholder(source: string, offset: number, names: Names, configured: ConfiguredValues): Placeholder {
    const written = source.slice(2, -1);
    // A variable's default and a declared name may end in "?" themselves.
    const isLiteral = !written.includes('?') || /^\s*(?:env|file):/i.test(written) || names.list().includes(written);
    const inner = isLiteral ? written : written.replace(OPTIONAL_MARK, '');
    const isMarked = inner !== written;
    if (inner.startsWith('=')) {
        try {
            const used = new Set<string | undefined>();
            const read = compileExpression(inner.slice(1), recording(names, used));
            const reads = [...used].filter((name) => name !== undefined);
            const origin = originOf(reads, names);
            const isOptional = isMarked || NULL_BRANCH.test(inner);
            return { source, origin, name: undefined, fixed: undefined, reads, isOptional, read };
        } catch (error) {
            throw error instanceof SourceError ? new SourceError(error.message, error.offset + 3) : error;
        }
    }
    const reference = inner.trim();
    const kind = /^(?:env|file)(?=:)/i.exec(reference)?.[0].toLowerCase();
    if (kind === 'env' || kind === 'file') {
        const found = configured(kind, reference.slice(kind.length + 1).trim(), offset);
        const [fixed, read] = typeof found === 'string' ? [found, (): string => found] : [undefined, found];
        return { source, origin: 'configuration', name: undefined, fixed, read };
    }
    const { name, steps } = resolveReference(reference, source, names);
    const read: Reader =
        steps.length === 0 ? (scope) => scope.get(name) : (scope) => steps.reduce(getMember, scope.get(name));
    const reads = [name];
    const origin = originOf(reads, names);
    return { source, origin, name, fixed: undefined, reads, isPart: steps.length > 0, isOptional: isMarked, read };
}

/** A parameter may be called "settings" too, but only an application's have fields. */
function originOf([name, other]: (string | undefined)[], names: Names): Placeholder['origin'] {
    return name === 'settings' && other === undefined && names.fieldsOf?.(name) !== undefined ? 'settings' : 'message';
}

const FIELDS = /^(?:\.[^.[\]]+)+/;
const STEP = /\.([^.[\]]+)|\[(-?\d+)\]|\['([^']*)'\]|\["([^"]*)"\]/y;

function resolveReference(
    reference: string,
    source: string,
    names: Names,
): { name: string; steps: (string | number)[] } {
    if (reference === '') throw new SourceError('"$()" names nothing. Write "$$(" for the text "$(".');
    // A declared name may itself hold dots or brackets, as `page[size]` does.
    const end = reference.search(/[.[]/);
    const isDeclared = (name: string | undefined): boolean => name !== undefined && names.list().includes(name);
    const head = end < 0 || isDeclared(names.resolve(reference)) ? reference : reference.slice(0, end);
    const name = names.resolve(head, FIELDS.exec(reference.slice(head.length))?.[0].slice(1).split('.'));
    if (name === undefined || head === '') {
        throw new SourceError(`Unknown parameter "${head}" in ${source}.${suggest(head, names.list())}`);
    }
    const steps: (string | number)[] = [];
    for (STEP.lastIndex = head.length; STEP.lastIndex < reference.length;) {
        const step = STEP.exec(reference);
        if (step === null) throw new SourceError(`${source} is not a path like $(order.lines[0].name).`);
        steps.push(step[2] === undefined ? (step[1] ?? step[3] ?? step[4] ?? '') : Number(step[2]));
    }
    const fields = names.fieldsOf?.(name) ?? [];
    const [field] = steps;
    if (field !== undefined && fields.length > 0 && !fields.includes(String(field))) {
        throw new SourceError(`Unknown field "${field}" in ${source}.${suggest(String(field), fields)}`);
    }
    return { name, steps };
}
