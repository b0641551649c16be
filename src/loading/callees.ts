import type { Site } from '../config/site';
import type { StartNode } from '../effects/receive/receiver';
import { Parts } from '../language/parts';
import { recording, watching } from '../language/recording';
import { namesOf, type Reader } from '../language/scope';
import type { Value, ValueRecord } from '../language/value';
import { type Callee, type Directory, planOf } from '../runtime/jobs/plan';
import { placeholdersIn } from '../runtime/lists/stream';
import { CASE_NAMES } from '../runtime/running/call';
import type { Effect } from '../runtime/running/effect';
import type { EffectNode } from '../runtime/running/node';
import type { Binding } from '../runtime/running/parameters';
import { compileBindings } from './placement';

const CONFIGURED = /\$\(\s*(?:env|file):/i;

/** How a job comes by the effects that its steps call. Each gives undefined for a mistake, which it has reported. */
export interface Callees {
    readonly directory: Directory;
    named(id: string, site: Site): EffectNode | undefined;
    /** `site.names` are those of the job that it may read. */
    inline(id: string, raw: Value, site: Site): EffectNode | undefined;
    /** The `resume` of an effect that waits, or of the one that it awaits. */
    resumeOf(node: EffectNode): StartNode | undefined;
    /** The effect that it awaits, or else itself. */
    waiterOf(node: EffectNode): EffectNode | undefined;
    /** Notes that a step reads this list, whose watermark no second step can then share. */
    claimList(node: EffectNode, site: Site): void;
}

/** An undo's message is stored, so the `parameters` that may hold a secret are left to be read when it runs. */
export function guardingSecrets(callee: Callee, given: ValueRecord, site: Site): Callee {
    const [bindings, late, names] = [new Map(callee.bindings), new Map<string, Reader>(), new Parts()];
    const declared = namesOf([...bindings.keys()]);
    for (const [written, value] of Object.entries(given)) {
        const [name = '', used] = [declared.resolve(written), new Set<string>()];
        const placeholders = placeholdersIn(value, recording(site.names, used));
        const read = bindings.get(name);
        if (!read || !(used.has('settings') || placeholders.some(({ source }) => CONFIGURED.test(source)))) continue;
        late.set(name, read);
        bindings.set(name, () => undefined);
        placeholdersIn(
            value,
            watching(site.names, (each, path) => each !== 'settings' && names.add([each, ...path])),
        );
    }
    return late.size === 0 ? callee : { ...callee, bindings, late: { bindings: late, names } };
}

/** Its caller would go on as after a success, also after a refusal or a form's "reject". `role` starts a sentence. */
export function checkNoFollower(
    { id, targets }: Effect,
    role: string,
    site: Site,
    fix = 'Give it an effect with no "to".',
): void {
    if (targets.length > 0)
        site.error(`${role} has no followers, so it cannot have "to", which "${id}" has. ${fix}`, 'key');
}

export function readersOf(bindings: ReadonlyMap<string, Binding>): Map<string, Reader> {
    return new Map(Array.from(bindings, ([name, { read }]) => [name, read]));
}

/** The effect `id`, with what `site` gives for its parameters. `passed` are those that come from the caller's message. */
export function namedCallee(
    id: string,
    given: ValueRecord,
    site: Site,
    callees: Callees,
): { callee: Callee; passed: string[] } | undefined {
    const node = callees.named(id, site.at('effect'));
    if (node === undefined) return undefined;
    const { effect } = node;
    const declared = effect.parameters.map(({ definition }) => definition.name);
    const bindings = readersOf(compileBindings(effect.id, [...declared, 'this'], given, site));
    const hasMessage = bindings.has('this');
    // What it reads of the message and the case, the caller reads too.
    if (effect.readsBody && !hasMessage) site.names.resolve('input');
    for (const name of CASE_NAMES) if (effect.uses.has(name)) site.names.resolve(name);
    // An activity's templates and a pipeline's processes may read any field.
    const isOpen = (each: EffectNode): boolean => callees.directory.hasPipeline(each);
    const bodyParts = (): Parts | undefined =>
        node.placement.id !== effect.id || isOpen(node) || planOf(effect)?.called.some(isOpen)
            ? undefined
            : effect.bodyParts;
    return {
        callee: { node, bindings, bodyParts },
        passed: declared.filter((name) => !hasMessage && !bindings.has(name)),
    };
}
