import { digest } from '../../base/digest';
import { stringifyJson } from '../../language/json';
import type { Parts } from '../../language/parts';
import { withFixedSamples } from '../../language/samples';
import type { Scope } from '../../language/scope';
import { getField, isRecord, setField, type Value, type ValueRecord } from '../../language/value';
import type { EffectCall } from '../running/call';
import type { Frame } from './frame';
import { ofText } from './outcome';
import type { Callee } from './plan';

function put(record: ValueRecord, name: string, value: Value | undefined): void {
    if (value !== undefined) setField(record, name, value);
}

/**
 * The body of the message that a step's effect gets: its parameters, and of the job's message only what the
 * effect reads. A loop would otherwise copy the whole list for each of its items.
 */
export function inputOf({ node, bindings, bodyParts }: Callee, scope: Scope, job: EffectCall): string {
    const { effect } = node;
    const whole = bindings.get('this');
    const source = whole === undefined ? job.input : (whole(scope) ?? null);
    const isWhole = whole !== undefined || effect.readsBody;
    if (isWhole && !isRecord(source) && bindings.size === Number(whole !== undefined)) {
        if (whole === undefined) return job.message.body;
        return effect.definition.input === 'text' && typeof source === 'string' ? source : stringifyJson(source);
    }
    const body: ValueRecord =
        isWhole && isRecord(source) ? { ...((bodyParts?.()?.of(source) ?? source) as ValueRecord) } : {};
    for (const { definition } of effect.parameters) {
        const { name } = definition;
        const binding = bindings.get(name);
        if (binding === undefined) {
            put(
                body,
                name,
                whole === undefined && job.values.has(name)
                    ? (job.asWritten(name) ?? job.get(name))
                    : getField(source, name),
            );
        } else {
            Reflect.deleteProperty(body, name);
            put(body, name, binding(scope));
        }
    }
    return stringifyJson(body);
}

/** An effect written in place reads the job's names directly. Its message tells an operator what it was for. */
export function inlineInputOf({ scope, index }: Frame, job: EffectCall): string {
    return index === undefined ? job.message.body : stringifyJson({ index, item: scope.get('item') ?? null });
}

/** Its `parameters` are further names. */
export function inlineScope({ bindings }: Callee, scope: Scope): Scope {
    if (bindings.size === 0) return scope;
    const values = new Map(Array.from(bindings, ([name, read]) => [name, read(scope)]));
    return { get: (name) => (values.has(name) ? values.get(name) : scope.get(name)) };
}

/** For a call that is made when the values around its step are gone. One written in place takes along those it reads. */
export function storedInputOf(callee: Callee, scope: Scope, job: EffectCall): string {
    if (callee.inline === undefined) return inputOf(callee, scope, job);
    return valuesText(callee.inline.names, inlineScope(callee, scope));
}

function valuesText(names: Parts, scope: Scope): string {
    return stringifyJson(names.from((name) => scope.get(name)));
}

export function lateValuesOf({ late }: Callee, scope: Scope): string | undefined {
    return late && valuesText(late.names, scope);
}

/** A stored message, with the parameters that were kept out of the store. */
export function completedInput({ node, late }: Callee, body: string, scope: Scope): string {
    if (late === undefined) return body;
    const whole = late.bindings.get('this')?.(scope);
    const stored = ofText(body).value();
    if (whole !== undefined && !isRecord(whole) && !isRecord(stored) && late.bindings.size === 1)
        return node.effect.definition.input === 'text' && typeof whole === 'string' ? whole : stringifyJson(whole);
    const values: ValueRecord = { ...(isRecord(whole) && whole), ...(isRecord(stored) && stored) };
    for (const [name, read] of late.bindings) if (name !== 'this') put(values, name, read(scope));
    return stringifyJson(values);
}

export function storedScope(body: string): Scope {
    const values = ofText(body);
    return { get: (name) => getField(values.value(), name) };
}

/** Differs when the call would. */
export function fingerprintOf(callee: Callee, scope: Scope, job: EffectCall): string {
    try {
        return withFixedSamples(() =>
            digest(
                callee.inline === undefined
                    ? inputOf(callee, scope, job)
                    : stringifyJson(callee.inline.placeholders.map((read) => read(inlineScope(callee, scope)) ?? null)),
            ),
        );
    } catch {
        // The call itself reports it.
        return '';
    }
}
