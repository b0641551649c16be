import { z } from 'zod';
import { type EffectDefinition, FORMS } from '../config/effect';
import type { Entry } from '../config/sections';
import type { Site } from '../config/site';
import { type CoreEffectDefinition, defineCoreEffect, type Operation } from '../effects/define';
import { holds } from '../language/condition';
import { Payload } from '../language/payload';
import type { Value } from '../language/value';
import type { JobOperation, Plan } from '../runtime/jobs/plan';
import { EffectCall } from '../runtime/running/call';
import { checkFollower } from './stanzas';
import type { Callees } from './callees';
import { compileJob } from './steps';

type Form = (typeof FORMS)[number];

const NO_CASE = { to: null, reason: 'No case holds.' };

/** Keys that speak of one call to another system. */
const CALL_KEYS = [
    'api',
    'phase',
    'idempotent',
    'idempotencyHeader',
    'idempotencyParameter',
    'allowedHosts',
    'reconcile',
] as const;

export function formOf(definition: EffectDefinition, site: Site): Form | undefined {
    const [form, second] = FORMS.filter((key) => definition[key] !== undefined);
    if (form === undefined) site.error('An effect needs "implementation", "steps", "map" or "switch".', 'key');
    else if (second !== undefined)
        site.at(second).error(`An effect cannot have both "${form}" and "${second}".`, 'key');
    if (definition.value !== undefined && form !== 'steps')
        site.at('value').error('"value" needs "steps". An effect that only gives an expression has "map".', 'key');
    for (const key of form === 'implementation' || form === undefined ? [] : CALL_KEYS) {
        if (definition[key] !== undefined)
            site.at(key).error(`"${key}" is for an effect with "implementation", and this one has "${form}".`, 'key');
    }
    if (definition.kind === 'custom' && definition.split !== undefined)
        site.at('kind').error('An effect that splits a list is a batch, and cannot be a custom node.');
    if (form === 'steps' && definition.await !== undefined)
        site.at('await').error('A job cannot have "await". Give it to the step that makes the call.', 'key');
    return second === undefined ? form : undefined;
}

/** What stands for the core effect of `steps`, `map` or `switch`. `passed` is as in a `CompiledJob`. */
export function compileForm(
    form: Exclude<Form, 'implementation'>,
    { id, raw }: Entry,
    definition: EffectDefinition,
    site: Site,
    callees: Callees | undefined,
): { core: CoreEffectDefinition; plan?: Plan; passed: readonly string[] } | undefined {
    const { map = '', switch: cases } = definition;
    if (form !== 'steps')
        return { core: coreOf(form, cases ? compileSwitch(cases, site) : compileMap(map, site)), passed: [] };
    if (callees === undefined) {
        site.at('steps').error('This effect must be one call, with no "steps".', 'key');
        return undefined;
    }
    const job = compileJob(id, definition, raw, site, callees);
    return job && { ...job, core: coreOf(form, { plan: job.plan, usesOnlySend: true, perform: notCalled }) };
}

function notCalled(): never {
    throw new Error('A job makes no call of its own.');
}

/** None of them has a status that is worth a repeat. */
function coreOf(form: Form, operation: JobOperation): CoreEffectDefinition {
    const phase = operation.plan?.records ? 'after' : 'before';
    return defineCoreEffect({
        id: form,
        description: '',
        phase,
        repeats: false,
        arguments: z.unknown(),
        create: () => operation,
    });
}

function compileMap(source: string, site: Site): Operation {
    const read = site.at('map').expression(source);
    return { usesOnlySend: true, perform: (call) => ({ status: 200, body: Payload.ofJson(read(call) ?? null) }) };
}

function compileSwitch(written: NonNullable<EffectDefinition['switch']>, site: Site): Operation {
    const cases = written.map(({ when, to }, index) => {
        const place = site.at('switch', index);
        checkFollower(to, place.at('to'));
        if (when === undefined && index < written.length - 1)
            place.error('This case has no "when", so those after it can never hold. Put it last.');
        return { to, when: when === undefined ? (): Value => true : place.at('when').expression(when) };
    });
    return {
        usesOnlySend: true,
        yieldsMessage: true,
        targets: cases.map(({ to }) => to),
        perform(call) {
            const chosen = cases.find(({ when }, index) => holds(`The "when" of case ${index + 1}`, when, call));
            const text = call instanceof EffectCall ? call.message.body : '';
            return { status: 200, body: Payload.ofText(text, true), ...(chosen ? { to: chosen.to } : NO_CASE) };
        },
    };
}
