import { z } from 'zod';
import { EffectError } from '../../base/errors';
import { anyValue } from '../../config/fields';
import type { Site } from '../../config/site';
import { toText } from '../../language/json';
import type { Scope } from '../../language/scope';
import { compileStructure } from '../../language/structure';
import type { Template } from '../../language/template';
import { isAbsent, isRecord, isStructure, kindOf, type Value, type ValueRecord } from '../../language/value';
import { percentEncode } from '../escape';
import { isWholeMessage, required, requiredIn, whenAbsent, whenEmpty } from './missing';
import { type Adapt, compileShape, PairTemplate, type RequestContext, SPREAD } from './optional';

const style = z.enum(['repeat', 'comma', 'space', 'pipe', 'brackets', 'indexed', 'json']);
export const listStyles = z.union([style, z.record(z.string(), style)]);
export type ListStyle = z.output<typeof style>;
export type ListStyles = z.output<typeof listStyles>;

/** Names and values, or one placeholder that holds them. */
export const namedValues = z.union([z.record(z.string(), anyValue()), z.string()]);
export type NamedValues = z.output<typeof namedValues>;

const SEPARATORS: Partial<Record<ListStyle, string>> = { comma: ',', space: '%20', pipe: '%7C' };

export function styleOf(styles: ListStyles | undefined, name: string): ListStyle {
    if (typeof styles !== 'object') return styles ?? 'repeat';
    return (Object.hasOwn(styles, name) ? styles[name] : undefined) ?? 'repeat';
}

/** Some OData servers know `$filter` only with a plain dollar sign. */
function encodeName(name: string): string {
    return percentEncode(name).replace(/^%24/, '$$');
}

/** Adds `name=value` to `pairs`: nothing for a missing value, and several pairs for a list or an object. */
export function addPairs(pairs: string[], encodedName: string, value: Value | undefined, listStyle: ListStyle): void {
    if (isAbsent(value)) return;
    if (listStyle === 'json' || !isStructure(value)) {
        pairs.push(`${encodedName}=${percentEncode(toText(value))}`);
    } else if (isRecord(value)) {
        for (const [field, item] of Object.entries(value))
            addPairs(pairs, `${encodedName}%5B${percentEncode(field)}%5D`, item, listStyle);
    } else if (listStyle === 'indexed' || value.some(isStructure)) {
        value.forEach((item, index) => addPairs(pairs, `${encodedName}%5B${index}%5D`, item, listStyle));
    } else if (SEPARATORS[listStyle] === undefined) {
        for (const item of value)
            addPairs(pairs, listStyle === 'brackets' ? `${encodedName}%5B%5D` : encodedName, item, listStyle);
    } else {
        const items = value.filter((item) => item !== null).map((item) => percentEncode(toText(item)));
        if (items.length > 0) pairs.push(`${encodedName}=${items.join(SEPARATORS[listStyle])}`);
    }
}

export function encodePairs(fields: Iterable<[string, Value]>, styles?: ListStyles): string[] {
    const pairs: string[] = [];
    for (const [name, value] of fields) addPairs(pairs, encodeName(name), value, styleOf(styles, name));
    return pairs;
}

/** Unlike `join`, adding copies nothing, so a huge text can be refused by its length. */
export function joinPairs(pairs: readonly string[]): string {
    return pairs.reduce((text, pair, index) => (index === 0 ? pair : `${text}&${pair}`), '');
}

/** The fields of an object from a message, but for those whose names the configuration has taken. */
export function spreadFields(value: Value | undefined, label: string, taken: ReadonlySet<string>): [string, Value][] {
    if (isAbsent(value)) return [];
    if (!isRecord(value))
        throw new EffectError('input', `${label} needs an object of names and values, not ${kindOf(value)}.`);
    return Object.entries(value).filter(([name]) => !taken.has(name));
}

export function namesIn(shape: NamedValues | undefined): string[] {
    return typeof shape === 'object' ? Object.keys(shape).filter((name) => name !== SPREAD) : [];
}

/** The value of the pair `name` in a query or a form. */
export function pairValue(
    template: Template,
    name: string,
    place: string,
    style: ListStyle,
    context: RequestContext,
): Template {
    const gap = style === 'json' ? whenAbsent : whenEmpty;
    const parts = template.parts.map((part) => (typeof part === 'string' ? part : required(part, place, gap, context)));
    return new PairTemplate(name, { source: name, parts });
}

/** A placeholder that holds the pairs. The message itself may have none to add. */
export function spreadValue(template: Template, place: string, context: RequestContext): Template {
    return isWholeMessage(template.whole) ? template : requiredIn(template, place, whenEmpty, context);
}

export function compileNamedValues(
    shape: NamedValues,
    site: Site,
    context: RequestContext,
    adapt: Adapt,
    taken: ReadonlySet<string> = new Set(namesIn(shape)),
): (scope: Scope) => [string, Value][] {
    const { [SPREAD]: spread, ...own } = typeof shape === 'string' ? { [SPREAD]: shape } : shape;
    const readOwn = compileShape(own, site, context, adapt);
    if (spread === undefined) return (scope) => Object.entries(readOwn(scope) as ValueRecord);
    if (typeof spread === 'string' && !/^\$\(.*\)$/s.test(spread)) {
        site.error(`${site.label} must be an object, or one placeholder that holds an object, such as $(rest).`);
    }
    const { label } = site;
    const spreadSite = typeof shape === 'string' ? site : site.at(SPREAD);
    const readSpread = compileStructure(spread, (source, path) =>
        spreadValue(spreadSite.at(...path).template(source), label, context),
    );
    return (scope) => [
        ...Object.entries(readOwn(scope) as ValueRecord),
        ...spreadFields(readSpread(scope), label, taken),
    ];
}
