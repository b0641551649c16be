import { z } from 'zod';
import type { Reader } from '../language/scope';
import type { Template } from '../language/template';
import type { Value } from '../language/value';

/** How a place in the configuration compiles the fields below. */
export interface FieldCompiler {
    template(source: string): Template;
    structure(shape: Value): Reader;
    expression(source: string): Reader;
    path(source: string): (value: Value) => Value | undefined;
    secret(source: string): Template;
    setting(source: string): string;
}

export interface CompiledField {
    /** `text` fields take any scalar as written; `any` fields take a structure. */
    readonly takes: 'text' | 'any';
    readonly compile: (raw: Value, place: FieldCompiler) => unknown;
}

// Keyed by the check function, which survives `.describe()` and other copies of a schema.
const COMPILED_FIELDS = new WeakMap<object, CompiledField>();

export function compiledFieldOf(schema: z.core.$ZodType): CompiledField | undefined {
    const { fn } = schema._zod.def as { fn?: object };
    return fn && COMPILED_FIELDS.get(fn);
}

function field<Compiled>(
    takes: CompiledField['takes'],
    compile: (raw: Value, place: FieldCompiler) => Compiled,
): z.ZodType<Compiled> {
    const isPresent = (value: unknown): boolean => value !== undefined;
    COMPILED_FIELDS.set(isPresent, { takes, compile });
    return z.custom<Compiled>(isPresent);
}

/** Text with `$(name)` placeholders, compiled at load. */
export function template(): z.ZodType<Template> {
    return field('text', (raw, place) => place.template(raw as string));
}

/** A template that holds a credential: its literal text is masked wherever it might be shown. */
export function secret(): z.ZodType<Template> {
    return field('text', (raw, place) => place.secret(raw as string));
}

/** Text that is needed at load: it may hold `$(env:…)` and `$(file:…)`, but nothing from a message. */
export function setting(): z.ZodType<string> {
    return field('text', (raw, place) => place.setting(raw as string));
}

/** Any JSON structure whose strings are templates. A whole placeholder keeps its type. */
export function structure(): z.ZodType<Reader> {
    return field('any', (raw, place) => place.structure(raw));
}

/** An expression, compiled at load. */
export function expression(): z.ZodType<Reader> {
    return field('text', (raw, place) => place.expression(raw as string));
}

/** A JSON path, compiled at load. */
export function jsonPath(): z.ZodType<(value: Value) => Value | undefined> {
    return field('text', (raw, place) => place.path(raw as string));
}

/** Any value, left as written. */
export function anyValue(): z.ZodType<Value> {
    return field('any', (raw) => raw);
}
