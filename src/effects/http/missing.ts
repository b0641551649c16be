import { EffectError } from '../../base/errors';
import type { Scope } from '../../language/scope';
import { type Placeholder, Template } from '../../language/template';
import { isAbsent, isRecord, type Value } from '../../language/value';
import type { EffectContext } from '../define';

type Declared = Pick<EffectContext, 'parameters'>;

/** Says what is wrong with a value that would leave a gap in its place; undefined for one that fills it. */
export type Gap = (value: Value | undefined) => string | undefined;

/** A list's first page has no position yet, and its first run no watermark. */
const LIST_NAMES = ['cursor', 'lastId', 'watermark'];
const MESSAGE_NAMES = ['rest', 'this', 'input'];

/** For JSON and XML, which can carry a null. */
export const whenMissing: Gap = (value) => (value === undefined ? 'missing' : undefined);
export const whenAbsent: Gap = (value) => (value === null ? 'null' : whenMissing(value));

/** For a query or a form, where an empty list or object gives no pair. */
export const whenEmpty: Gap = (value) => {
    if (!isEmpty(value)) return undefined;
    return whenAbsent(value) ?? (Array.isArray(value) ? 'an empty list' : 'an empty object');
};

function isEmpty(value: Value | undefined): boolean {
    if (typeof value !== 'object' || value === null) return isAbsent(value);
    return Array.isArray(value) ? value.every(isEmpty) : isRecord(value) && Object.values(value).every(isEmpty);
}

export function isWholeMessage(placeholder: Placeholder | undefined): boolean {
    return placeholder?.isPart !== true && MESSAGE_NAMES.includes(placeholder?.name ?? '');
}

/** The names that it reads which may have no value. */
export function optionalNames({ reads = [] }: Placeholder, { parameters }: Declared): string[] {
    return reads.filter((name) => {
        const parameter = parameters.find((declared) => declared.name === name);
        return parameter === undefined ? LIST_NAMES.includes(name) : !parameter.mandatory;
    });
}

export function markedOptional({ source }: Placeholder): string {
    return `${source.slice(0, -1)}?)`;
}

/**
 * A request without its filter asks for, or deletes, everything. So a gap is refused, unless the placeholder
 * is marked with "?" or the gap comes from an optional parameter that was left out.
 */
export function required(placeholder: Placeholder, place: string, gap: Gap, context: Declared): Placeholder {
    if (placeholder.isOptional === true || placeholder.origin !== 'message') return placeholder;
    const optional = optionalNames(placeholder, context);
    // The previous effect's reason selects nothing, and most messages have none.
    if (placeholder.name === 'error' && !context.parameters.some(({ name }) => name === 'error')) return placeholder;
    if (optional.length > 0 && placeholder.name !== undefined && placeholder.isPart !== true) return placeholder;
    const read = (scope: Scope): Value | undefined => {
        const value = placeholder.read(scope);
        const fault = gap(value);
        if (fault === undefined || optional.some((name) => isAbsent(scope.get(name)))) return value;
        throw new EffectError(
            'input',
            `${placeholder.source} is ${fault}, and ${place} needs it. To send the request without it, write ${markedOptional(placeholder)}.`,
        );
    };
    return { ...placeholder, read };
}

/** `gap` is for a placeholder that is the whole template. Within text, a null leaves a gap too. */
export function requiredIn(template: Template, place: string, gap: Gap, context: Declared): Template {
    const inPlace = template.whole === undefined ? whenAbsent : gap;
    return new Template(
        template.source,
        template.parts.map((part) => (typeof part === 'string' ? part : required(part, place, inPlace, context))),
    );
}

/** For a placeholder that is a whole body. An empty message is sent as no body. */
export function requiredBody(template: Template, context: Declared): Template {
    return isWholeMessage(template.whole) ? template : requiredIn(template, 'the body', whenAbsent, context);
}
