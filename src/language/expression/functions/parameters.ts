import { messageOf, SourceError } from '../../../base/errors';
import { compilePattern } from '../../../base/regexp';
import { ITEM, spend } from '../../budget';
import { Binary, isNumeric, isRecord, isStructure, kindOf, type Value, type ValueRecord } from '../../value';
import { asDate } from '../compare';
import type { Context } from '../context';
import type { DateTime } from '../date-time';
import { isWhole, type Numeric } from '../decimal';
import { fail } from '../failure';

export type Lambda = (item: Value, index: number) => Value;

export interface Parameter<Type> {
    readonly name: string;
    /** Completes "needs …" in an error. */
    readonly wants: string;
    /** Undefined for a value of the wrong type. A parameter without it takes nothing that a message can supply. */
    readonly convert?: (value: Value, called: string) => Type | undefined;
    /** Takes the place of `convert` for text in quotes, once, at load. */
    readonly prepare?: (literal: string, context: Context) => Type;
    /** Whether a name with this value is read as the text that it was parsed from. */
    readonly needsOriginal?: (value: Value) => boolean;
    /** Without it, a null argument makes the call null. */
    readonly whenNull?: 'keep' | 'omit';
    readonly isOptional?: boolean;
    readonly repeats?: boolean;
    /** The function does not go through all of the value, and pays for what it does visit. */
    readonly isUnscanned?: boolean;
}

export function parameterKind<Type>(
    wants: string,
    convert: Parameter<Type>['convert'],
    more: Partial<Parameter<Type>> = {},
): (name: string) => Parameter<Type> {
    return (name) => ({ name, wants, convert, ...more });
}

export function optional<Type>(parameter: Parameter<Type>): Parameter<Type | undefined> {
    return { ...parameter, isOptional: true, whenNull: 'omit' };
}

export function unscanned<Type>(parameter: Parameter<Type>): Parameter<Type> {
    return { ...parameter, isUnscanned: true };
}

/** Numbers, booleans and dates have one obvious text; lists and objects do not. */
export function asText(value: Value): string | undefined {
    if (typeof value === 'string') return value;
    return value === null || isStructure(value) ? undefined : value.toString();
}

export function fieldNameOf(key: Value): string {
    return asText(key) ?? fail(`The name of a field must be text, not ${kindOf(key)}.`);
}

function asBytes(value: Value): Buffer | undefined {
    if (value instanceof Binary) return value.bytes;
    const written = asText(value);
    return written === undefined ? undefined : Buffer.from(written);
}

function asInteger(value: Value): number | undefined {
    return isNumeric(value) && isWhole(value) && Number.isSafeInteger(Number(value)) ? Number(value) : undefined;
}

function asObject(value: Value): ValueRecord | undefined {
    if (!isRecord(value)) return undefined;
    spend(Object.keys(value).length * ITEM);
    return value;
}

function preparePattern(source: string): RegExp {
    try {
        return compilePattern(source, 'g');
    } catch (error) {
        throw new SourceError(`${messageOf(error)}.`);
    }
}

const always = (): boolean => true;

export const present = parameterKind<Value>('a value', (value) => value);
export const anything = parameterKind<Value>('a value', (value) => value, { whenNull: 'keep' });
export const original = parameterKind<Value>('a value', (value) => value, { needsOriginal: always });
export const text = parameterKind('text', asText, { needsOriginal: always });
export const bytes = parameterKind('text or binary data', asBytes, {
    needsOriginal: (value) => !(value instanceof Binary),
});
export const number = parameterKind<Numeric>('a number', (value) => (isNumeric(value) ? value : undefined));
export const integer = parameterKind('a whole number', asInteger);
export const list = parameterKind('a list', (value) => (Array.isArray(value) ? value : undefined));
export const object = parameterKind('an object', asObject);
export const date = parameterKind<DateTime>('a date or ISO 8601 text such as 2024-01-31T12:00:00Z', asDate);
export const lambda = parameterKind<Lambda>('a lambda such as x => x.id', undefined, { whenNull: 'keep' });

/** Only a literal, since a pattern from a message could be made to backtrack for hours. */
export const pattern = parameterKind('a regular expression in quotes', undefined, { prepare: preparePattern });

export function oneOf<const Word extends string>(name: string, words: readonly Word[]): Parameter<Word> {
    return parameterKind(`"${words.join('" or "')}"`, (value) => words.find((word) => word === value))(name);
}
