import type { Slot } from '../pieces';
import type { Part } from './part';
import type { Schema } from './schema';

export interface Style {
    readonly name: string;
    readonly explodes: boolean;
    readonly shape: 'single' | 'array' | 'object' | 'json';
}

const SWAGGER_STYLES = new Map([
    ['ssv', 'spaceDelimited'],
    ['pipes', 'pipeDelimited'],
    ['tsv', 'tabDelimited'],
]);
const SEPARATORS = new Map([
    ['spaceDelimited', ' '],
    ['pipeDelimited', '|'],
    ['tabDelimited', '\\t'],
]);

/** `owner` is a parameter, or the encoding of a form's field. */
export function styleOf(owner: Part, schema: Schema, place: string, isJson = false): Style {
    const { type } = schema;
    const shape = isJson ? 'json' : type === 'array' || type === 'object' ? type : 'single';
    const usual = place === 'path' || place === 'header' ? 'simple' : 'form';
    // Only in Swagger 2.0 does a parameter have a type of its own; there a list is joined by commas by default.
    if (owner.raw('type') !== undefined) {
        const format = owner.text('collectionFormat') ?? '';
        return { name: SWAGGER_STYLES.get(format) ?? usual, explodes: format === 'multi', shape };
    }
    const name = owner.text('style') ?? usual;
    return { name, explodes: owner.flag('explode') ?? (name === 'form' || name === 'deepObject'), shape };
}

/** An expression for the parameter `name` as one text. */
export function joinedExpression(name: string, { name: style, explodes, shape }: Style): string {
    if (shape === 'single') return name;
    if (shape === 'json') return `if ${name} = null then null else json stringify(${name})`;
    const separator = SEPARATORS.get(style) ?? (style === 'label' && explodes ? '.' : ',');
    const pair = explodes ? "e.key ++ '=' ++ e.value" : `e.key ++ '${separator}' ++ e.value`;
    return `join(${shape === 'array' ? name : `map(entries(${name}), e => ${pair})`}, '${separator}')`;
}

/** Whether a path or a header needs an expression for it. Both join a list with commas themselves. */
export function isComputed({ name, explodes, shape }: Style): boolean {
    return shape === 'array' ? SEPARATORS.has(name) || (name === 'label' && explodes) : shape !== 'single';
}

export function joinedSlot(name: string, style: Style): Slot {
    return { slot: isComputed(style) ? `= ${joinedExpression(name, style)}` : name };
}
