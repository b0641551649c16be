import { SourceError } from '../../src/base/errors';
import { compileExpression } from '../../src/language/expression';
import { parseJson, stringifyJson } from '../../src/language/json';
import { Payload } from '../../src/language/payload';
import { namesOf, type Scope } from '../../src/language/scope';
import type { Value } from '../../src/language/value';

export const SEEDED = { seed: 20240131, numRuns: 500 };

export function scopeOf(values: Record<string, Value>): Scope {
    return { get: (name) => values[name] };
}

/** The result as JSON, for names given as the JSON text of an object. */
export function evaluate(source: string, data = '{}'): string {
    const values = parseJson(data) as Record<string, Value>;
    return stringifyJson(compileExpression(source, namesOf(Object.keys(values)))(scopeOf(values)));
}

/** As in a stanza, where `this` is a reply's body. */
export function onReply(source: string, body: string, declaredJson = true): Value {
    const payload = Payload.ofText(body, declaredJson);
    return compileExpression(source, namesOf(['this']))({ get: () => payload.value(), textOf: () => payload.text() });
}

export function mistakeOf(compile: () => unknown): { offset: number; message: string } {
    try {
        compile();
    } catch (error) {
        if (error instanceof SourceError) return { offset: error.offset, message: error.message };
        throw error;
    }
    throw new Error('It compiled.');
}
