import { EffectError } from '../../base/errors';
import { getField, isRecord, kindOf, setField, type Value, type ValueRecord } from '../../language/value';

/** Writes `a.b`, creating `a` when it is not there. */
export function compileWriter(path: string): (target: Value, value: Value) => void {
    const steps = path.split('.');
    const last = steps.pop() ?? '';
    const asRecord = (value: Value): ValueRecord => {
        if (isRecord(value)) return value;
        throw new EffectError('value', `"${path}" cannot be set in ${kindOf(value)}.`);
    };
    return (target, value) => {
        let parent = asRecord(target);
        for (const step of steps) {
            const inner = asRecord(getField(parent, step) ?? {});
            setField(parent, step, inner);
            parent = inner;
        }
        setField(parent, last, value);
    };
}

/** Removes `a.b`, through every item of the lists on its way; `..b` removes the field at any depth. */
export function compileRemover(path: string): (target: Value) => void {
    const anywhere = /^\$?\.\./.test(path);
    const steps = path
        .replace(/^\$?\.{1,2}/, '')
        .replaceAll('[*]', '')
        .split('.');
    if (steps.some((step) => step === '' || /[[\]*]/.test(step))) {
        throw new Error(`"${path}" is not a field such as "cpr", "customers.cpr" or "..cpr". Lists need no index.`);
    }
    const remove = (value: Value | undefined, depth: number): void => {
        if (Array.isArray(value)) for (const item of value) remove(item, depth);
        if (!isRecord(value)) return;
        // The last step, or a field whose own name holds the dots.
        Reflect.deleteProperty(value, depth === steps.length - 1 ? (steps[depth] ?? '') : steps.slice(depth).join('.'));
        if (depth < steps.length - 1) remove(getField(value, steps[depth] ?? ''), depth + 1);
        if (anywhere && depth === 0) for (const inner of Object.values(value)) remove(inner, 0);
    };
    return (target) => {
        // Text could hold the field in a form that cannot be seen here, and a mask must not pass it on.
        if (typeof target === 'string' && target.includes(steps.at(-1) ?? '')) {
            throw new EffectError('value', `"${path}" cannot be removed from a body that is text.`);
        }
        remove(target, 0);
    };
}
