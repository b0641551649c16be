import type { Site } from '../config/site';
import { STEP_KEYS, type StepDefinition } from '../config/steps';
import { isName } from '../language/expression/tokens';
import { isRecord, type Value } from '../language/value';

export const LOOP_NAMES = ['item', 'index'];

export function isStepKey(key: string): boolean {
    return STEP_KEYS.some((known) => known.toLowerCase() === key.toLowerCase());
}

export function checkId(id: string, site: Site): void {
    if (!isName(id) || !/^[\w-]+$/.test(id))
        site.at('id').error(`"${id}" cannot name a step. Use one word of A-Z, a-z, 0-9, "_" and "-".`);
    else if (site.names.list().includes(id) || LOOP_NAMES.includes(id))
        site.at('id').error(`"${id}" already names something else here. Choose another id.`);
}

export function checkKeys(definition: StepDefinition, site: Site): void {
    const has = (key: keyof StepDefinition): boolean => definition[key] !== undefined;
    const kinds = (['effect', 'implementation', 'steps', 'value'] as const).filter(has);
    const [first, second] = has('steps') ? kinds.filter((key) => key !== 'value') : kinds;
    if (second !== undefined) site.at(second).error(`A step cannot have both "${first ?? ''}" and "${second}".`, 'key');
    const needs = [
        ['concurrency', has('forEach'), '"forEach"'],
        ['every', has('until'), '"until"'],
        ['deadline', has('until'), '"until"'],
        ['parameters', has('effect') || has('implementation'), '"effect"'],
    ] as const;
    for (const [key, isMet, needed] of needs)
        if (has(key) && !isMet) site.at(key).error(`"${key}" needs ${needed}.`, 'key');
    if (first === 'steps' || first === 'value') checkNotInline(definition as unknown as Value, site);
}

export function checkNotInline(raw: Value | undefined, site: Site): void {
    for (const [key, value] of Object.entries(isRecord(raw) ? raw : {})) {
        if (isStepKey(key) || /^description$/i.test(key) || value === null) continue;
        site.at(key).error(`"${key}" belongs to an effect, so a step can have it only beside "implementation".`, 'key');
    }
}
