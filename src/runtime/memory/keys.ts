import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import type { Site } from '../../config/site';
import { stringifyJson, toText } from '../../language/json';
import type { Scope } from '../../language/scope';
import type { Placeholder, Template } from '../../language/template';
import { isRecord, setField, type Value, type ValueRecord } from '../../language/value';
import type { Execution } from '../steps/execution';

const MAX_SHOWN = 160;
const FIRST_NAME = /^[\w-]+/;

export type KeyReader = (scope: Scope) => string;

/** The start of the ids of one effect's or one map's entries. */
function prefixOf(kind: string, name: string, user?: string): string {
    return `${kind}:${name}${user === undefined ? '' : `@${shortened(encodeURIComponent(user), 60)}`}:`;
}

/** What the store and the `state` command know an entry by, such as `once:invoice.create:A-17`. */
export function entryId(kind: string, name: string, user: string | undefined, key: string): string {
    return prefixOf(kind, name, user) + shortKey(key);
}

export function shortKey(key: string): string {
    return shortened(key, MAX_SHOWN);
}

/** The same for one message at one step, also when a retry from the trash starts it afresh. */
export function messageKey({ delivery, name }: Execution): string {
    return digest(delivery.id, name);
}

function shortened(text: string, length: number): string {
    return text.length <= length ? text : `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '')}#${digest(text)}`;
}

/** JSON that does not depend on the order of fields. */
export function canonicalJson(value: Value | undefined): string {
    return stringifyJson(sortedFields(value ?? null));
}

export function sortedFields(value: Value): Value {
    if (Array.isArray(value)) return value.map(sortedFields);
    if (!isRecord(value)) return value;
    const record: ValueRecord = {};
    for (const field of Object.keys(value).sort()) setField(record, field, sortedFields(value[field] as Value));
    return record;
}

/** With a part missing, the keys of different messages would be equal, and one would get the other's value. */
export function keyReader({ parts, source }: Template): KeyReader {
    const textOf = ({ read, isOptional, source: part }: Placeholder, scope: Scope): string => {
        const text = toText(read(scope));
        if (text === '' && isOptional !== true)
            throw new EffectError('input', `The key needs ${part}, which has no value.`);
        return text;
    };
    return (scope) => {
        let key = '';
        for (const part of parts) key += typeof part === 'string' ? part : textOf(part, scope);
        if (key === '') throw new EffectError('input', `The key "${source}" is empty for this message.`);
        return key;
    };
}

/** A key with no placeholder is the same for all messages, which is seldom meant where it keeps them from going on. */
export function checkKey({ constant }: Template, site: Site, mayBeFixed: boolean): void {
    if (constant === undefined) return;
    const name = FIRST_NAME.exec(constant)?.[0];
    if (constant === '') site.error('"key" is empty.');
    else if (name !== undefined && site.names.resolve(name) !== undefined)
        site.error(`"key" is a template, and this one is the same for every message. Write "$(${constant})".`);
    else if (!mayBeFixed) site.warn('This key is the same for every message, so only the first one will count.');
}
