import type { z } from 'zod';
import { closest, suggest } from '../base/suggest';
import {
    getField,
    isRecord,
    isStructure,
    kindOf,
    numberFrom,
    setField,
    type Value,
    type ValueRecord,
} from '../language/value';
import type { Within } from './document';
import { compiledFieldOf, type FieldCompiler } from './fields';

export interface Place extends FieldCompiler {
    readonly label: string;
    at(step: string | number): Place;
    error(message: string, within?: Within): void;
    /** Notes that a bad `key` somewhere within this place is left out, so that its absence is not reported too. */
    leaveOut(key: string): void;
}

type Schema = z.core.$ZodType;

/** What stands inside a schema's `optional`, `default` and the like. */
interface Unwrapped {
    readonly inner: Schema;
    readonly def: z.core.$ZodTypes['_zod']['def'];
    readonly takesNull: boolean;
}

const unwrapped = new WeakMap<Schema, Unwrapped>();

function unwrap(schema: Schema): Unwrapped {
    let found = unwrapped.get(schema);
    if (found !== undefined) return found;
    const { def } = (schema as z.core.$ZodTypes)._zod;
    if (def.type === 'nullable') found = { ...unwrap(def.innerType), takesNull: true };
    else if ('innerType' in def) found = unwrap(def.innerType);
    else if (def.type === 'pipe') found = unwrap(def.in);
    else if (def.type === 'lazy') found = unwrap(def.getter());
    else found = { inner: schema, def, takesNull: def.type === 'unknown' || def.type === 'any' };
    unwrapped.set(schema, found);
    return found;
}

/**
 * Brings what the user wrote to the form that `schema` expects: keys and choices in any case, numbers and
 * booleans as text, null for absent, one item for a list. It reports unknown keys and compiles marked fields.
 */
export function normalise(schema: Schema, raw: Value | undefined, place: Place): unknown {
    if (raw === undefined) return undefined;
    const { inner, def, takesNull } = unwrap(schema);
    if (raw === null) return takesNull ? null : undefined;

    switch (def.type) {
        case 'object':
            return isRecord(raw) ? normaliseObject(def, raw, place) : raw;
        case 'record': {
            if (!isRecord(raw)) return raw;
            const record: Record<string, unknown> = {};
            for (const key of Object.keys(raw)) {
                const item = normalise(def.valueType, raw[key], place.at(key));
                if (item !== undefined) setField(record, key, item);
            }
            return record;
        }
        case 'array':
            if (!Array.isArray(raw)) return [normalise(def.element, raw, place)];
            return raw.map((item, index) => normalise(def.element, item, place.at(index)));
        case 'union': {
            const option = def.options.find((candidate) => fits(candidate, raw)) ?? def.options[0];
            return option === undefined ? raw : normalise(option, raw, place);
        }
        case 'string':
            return scalarText(raw) ?? raw;
        case 'number': {
            if (typeof raw === 'number') return raw;
            const number = numberFrom(settingText(raw, place) ?? '');
            return number === undefined ? raw : Number(number);
        }
        case 'boolean':
            return BOOLEANS.get(settingText(raw, place)?.toLowerCase()) ?? raw;
        case 'enum':
            return choose(Object.values(def.entries), raw) ?? raw;
        case 'literal':
            return choose(def.values, raw) ?? raw;
        default:
            return compileField(inner, raw, place);
    }
}

const BOOLEANS = new Map<string | undefined, boolean>([
    ['true', true],
    ['yes', true],
    ['false', false],
    ['no', false],
]);

function scalarText(raw: Value): string | undefined {
    return isStructure(raw) ? undefined : String(raw);
}

function settingText(raw: Value, place: Place): string | undefined {
    const text = scalarText(raw);
    return (text?.includes('$(') ? place.setting(text) : text)?.trim();
}

function choose(values: readonly unknown[], raw: Value): unknown {
    if (values.includes(raw)) return raw;
    const wanted = scalarText(raw)?.trim().toLowerCase();
    return values.find((value) => String(value).toLowerCase() === wanted);
}

function compileField(schema: Schema, raw: Value, place: Place): unknown {
    const field = compiledFieldOf(schema);
    if (field === undefined) return raw;
    if (field.takes === 'any') return field.compile(raw, place);
    const text = scalarText(raw);
    if (text === undefined) place.error(`${place.label} must be text, not ${kindOf(raw)}.`);
    return field.compile(text ?? '', place);
}

/** Whether a union's option is the one that a value of this shape means. */
function fits(schema: Schema, raw: Value): boolean {
    const { inner, def } = unwrap(schema);
    const text = scalarText(raw);
    switch (def.type) {
        case 'union':
            return def.options.some((option) => fits(option, raw));
        case 'object':
        case 'record':
            return isRecord(raw);
        case 'array':
            return Array.isArray(raw);
        case 'number':
            return typeof raw === 'number' || numberFrom(text ?? '') !== undefined;
        case 'boolean':
            return BOOLEANS.has(text?.toLowerCase());
        case 'enum':
            return choose(Object.values(def.entries), raw) !== undefined;
        case 'literal':
            return choose(def.values, raw) !== undefined;
        default:
            return text !== undefined || (def.type !== 'string' && compiledFieldOf(inner)?.takes !== 'text');
    }
}

function normaliseObject(def: z.core.$ZodObjectDef, raw: ValueRecord, place: Place): Record<string, unknown> {
    const { shape, catchall } = def;
    const result: Record<string, unknown> = {};
    for (const written of Object.keys(raw)) {
        const item = raw[written];
        let key = Object.hasOwn(shape, written) ? written : findKey(shape, written);
        if (key === undefined && catchall !== undefined && catchall._zod.def.type !== 'never') {
            setField(result, written, normalise(catchall, item, place.at(written)));
            continue;
        }
        if (key === undefined) {
            place.at(written).error(`Unknown key "${written}".${suggest(written, Object.keys(shape))}`, 'key');
            // Reading it as the key that was meant spares the user a second report about the same slip.
            key = closest(written, Object.keys(shape));
            if (key === undefined || findKey(raw, key) !== undefined) continue;
        } else if (Object.hasOwn(result, key)) {
            place.at(written).error(`"${written}" is given twice; keys ignore case.`, 'key');
        }
        const field = shape[key];
        const value = field && normalise(field, item, place.at(written));
        if (value !== undefined) result[key] = value;
    }
    return result;
}

/** The key of `record` that is `wanted` but for case. */
export function findKey(record: object, wanted: string): string | undefined {
    if (Object.hasOwn(record, wanted)) return wanted;
    const lowerCase = wanted.toLowerCase();
    return Object.keys(record).find((key) => key.length === wanted.length && key.toLowerCase() === lowerCase);
}

/** The value under a key in any case, in what the user wrote. */
export function fieldIn(raw: Value | undefined, key: string): Value | undefined {
    return isRecord(raw) ? getField(raw, findKey(raw, key) ?? key) : undefined;
}
