import { EffectError } from '../../base/errors';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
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
        if (!anywhere || depth > 0) return;
        for (const [field, inner] of Object.entries(value)) {
            if (typeof inner !== 'string') remove(inner, 0);
            else if (inText.test(inner)) setField(value, field, removeFromText(inner));
        }
    };
    // A field may hold a whole document as text, as a webhook's does.
    const name = (steps.at(-1) ?? '').replace(/\W/g, '\\$&');
    const inText = new RegExp(`"${name}"\\s*:|[<:]${name}[\\s>]`);
    const removeFromText = (text: string): string => {
        const document = Payload.ofText(text).value();
        if (typeof document === 'string')
            throw new EffectError('value', `"${path}" cannot be removed from a field that holds it as text.`);
        remove(document, 0);
        return stringifyJson(document);
    };
    return (target) => {
        // Text could hold the field in a form that cannot be seen here, and a mask must not pass it on.
        if (typeof target === 'string' && target.includes(steps.at(-1) ?? '')) {
            throw new EffectError('value', `"${path}" cannot be removed from a body that is text.`);
        }
        remove(target, 0);
    };
}
