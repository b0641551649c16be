import { toText } from './json';
import type { Reader } from './scope';
import type { Template } from './template';
import { isAbsent, isRecord, setField, type Value, type ValueRecord } from './value';

export type StructurePath = readonly (string | number)[];

/**
 * A JSON structure whose strings and keys are templates. A whole placeholder keeps its type,
 * and a missing one drops its key or its item. So does a key that is missing or null.
 */
export function compileStructure(
    shape: Value,
    templateAt: (source: string, path: StructurePath) => Template,
    path: StructurePath = [],
): Reader {
    if (typeof shape === 'string') {
        const template = templateAt(shape, path);
        return (scope) => template.value(scope);
    }
    if (Array.isArray(shape)) {
        const items = shape.map((item, index) => compileStructure(item, templateAt, [...path, index]));
        return (scope) => items.map((read) => read(scope)).filter((item) => item !== undefined);
    }
    if (!isRecord(shape)) return () => shape;
    const fields = Object.keys(shape).map((key) => {
        const inner = [...path, key];
        return { key: templateAt(key, inner), read: compileStructure(shape[key] ?? null, templateAt, inner) };
    });
    return (scope) => {
        const record: ValueRecord = {};
        for (const { key, read } of fields) {
            const value = read(scope);
            const name = key.constant ?? key.value(scope);
            if (value !== undefined && !isAbsent(name)) setField(record, toText(name), value);
        }
        return record;
    };
}
