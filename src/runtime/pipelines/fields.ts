import { EffectError } from '../../base/errors';
import { literalPattern } from '../../base/regexp';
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

/** The name of the field that a path of `remove` ends in. */
export function lastField(path: string): string {
    return path.replaceAll('[*]', '').split('.').at(-1) ?? '';
}

/** Removes `a.b`, through every item of the lists on its way; `..b` removes the field at any depth. */
export function compileRemover(path: string): (target: Value) => Value {
    const anywhere = /^\$?\.\./.test(path);
    const steps = path
        .replace(/^\$?\.{1,2}/, '')
        .replaceAll('[*]', '')
        .split('.');
    if (steps.some((step) => step === '' || /[[\]*]/.test(step))) {
        throw new Error(`"${path}" is not a field such as "cpr", "customers.cpr" or "..cpr". Lists need no index.`);
    }
    const last = lastField(path);
    // At each depth, the rest of the path: its last step, or a field whose own name holds the dots.
    const names = steps.map((_, depth) => steps.slice(depth).join('.'));
    const name = literalPattern(last);
    const inText = new RegExp(
        [
            String.raw`"${name}\\*"\s*:`,
            String.raw`[<:]${name}[\s>]`,
            // An attribute of XML, and a field of a form. A mail's HTML has these tags with a "name".
            String.raw`<(?!(?:a|meta|input)\s)[^<>]*[\s:]${name}=["']`,
            String.raw`^(?:[^\s?]*&)?${name}=`,
        ].join('|'),
    );

    // It builds new objects, since one that has had a field deleted is slow to read and to write out.
    const remove = (value: Value, depth: number): Value => {
        if (Array.isArray(value)) return value.map((item) => remove(item, depth));
        if (typeof value === 'string' && (anywhere || depth > 0)) return removeFromText(value, depth);
        if (!isRecord(value)) return value;
        const kept: ValueRecord = {};
        for (const field of Object.keys(value)) {
            if (field === names[depth]) continue;
            let inner = value[field] ?? null;
            if (field === steps[depth]) inner = remove(inner, depth + 1);
            setField(kept, field, anywhere && depth === 0 ? remove(inner, 0) : inner);
        }
        return kept;
    };
    // A field may hold a whole document as text, as a webhook's does.
    const removeFromText = (text: string, depth: number): string => {
        // JSON may spell the name with escapes.
        if (!text.includes(last) && !text.includes('\\')) return text;
        const document = Payload.ofText(text).value();
        if (typeof document !== 'string') {
            const left = stringifyJson(remove(document, depth));
            return left === stringifyJson(document) ? text : left;
        }
        if (!inText.test(text)) return text;
        throw new EffectError('value', `"${path}" cannot be removed from a field that holds it as text.`);
    };
    return (target) => {
        // Text could hold the field in a form that cannot be seen here, and a mask must not pass it on.
        if (typeof target === 'string' && target.includes(last)) {
            throw new EffectError('value', `"${path}" cannot be removed from a body that is text.`);
        }
        return remove(target, 0);
    };
}
