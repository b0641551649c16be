import { digest } from '../../base/digest';
import { KeyedMutex } from '../../base/keyed-mutex';
import { millisecondsOf } from '../../config/memory';
import type { Site } from '../../config/site';
import { builtInEffects } from '../../effects';
import { stringifyJson } from '../../language/json';
import type { Value } from '../../language/value';
import { planOf } from '../jobs/plan';
import type { EffectCall } from '../running/call';
import type { Effect } from '../running/effect';
import { collect } from './collect';
import type { KeyEntry } from './entry';
import { KeyedCall, type KeyRules, waitingFor } from './keyed-call';
import { canonicalJson, checkKey, entryId, keyReader, type KeyReader } from './keys';

export const CACHE_TTL = 'PT1H';
const USER_NAMES = ['Role', 'User', 'UserId'];
/** What a call can read of its message, other than through a parameter. */
const MESSAGE_NAMES = ['this', 'input', 'rest', 'error', 'CaseId', ...USER_NAMES];

/** `cache` or `once`, around an effect's call. `site` has the names that a key may use. */
export function compileMemory(effect: Effect, site: Site, reads: ReadonlySet<string | undefined>): Effect['memory'] {
    const { cache, once } = effect.definition;
    if (effect.core === collect) {
        checkCollect(effect, site);
        return undefined;
    }
    const options = once ?? cache;
    if (options === undefined) return undefined;
    const kind = once === undefined ? 'cache' : 'once';
    checkUse(effect, kind, site);
    const template = options.key === undefined ? undefined : site.at(kind, 'key').template(options.key);
    if (template !== undefined) checkKey(template, site.at(kind, 'key'), kind === 'cache');
    const keyOf = template === undefined ? defaultKey(effect, reads) : keyReader(template);
    const rules = rulesOf(effect, kind, options.ttl ?? (kind === 'cache' ? CACHE_TTL : undefined));
    const mutex = new KeyedMutex();

    return async (call, node) => {
        const { host, delivery, name } = call.execution;
        if (delivery.step?.isPolled && name === '') return node.respond(call);
        const id = entryId(kind, effect.id, userOf(effect, call), keyOf(call));
        const keyed = new KeyedCall(rules, id, call, node);
        const replayed = rules.writes ? await keyed.replay() : undefined;
        if (replayed !== undefined) return replayed;

        const read = async (): Promise<KeyEntry | undefined> => (await keyed.read()).entry;
        // An undo removes a write's value, and each offline case starts with an empty store.
        const entry = await (rules.writes || host.offline ? read() : host.localCache.get(id, read));
        if (entry !== undefined && entry.holder === undefined) return keyed.hit(entry);
        return (await mutex.take(id, delivery.answerBy, () => keyed.contend())) ?? waitingFor(1);
    };
}

function userOf(effect: Effect, call: EffectCall): string | undefined {
    return effect.application !== undefined || effect.isPersonal === true ? (call.user ?? '') : undefined;
}

function rulesOf(effect: Effect, kind: KeyRules['kind'], ttl: string | undefined): KeyRules {
    const { definition, phase, resendable } = effect;
    const isSingle = definition.steps === undefined;
    const steps = planOf(effect)?.called.map((node) => shapeOf(node.effect));
    const shape = { ...shapeOf(effect), called: steps };
    return {
        kind,
        writes: phase === 'after',
        isSingle,
        isLostWithWorker: isSingle && !resendable,
        madeBy: kind === 'cache' ? digest(stringifyJson(shape)).slice(0, 12) : undefined,
        lifetime: () => (ttl === undefined ? undefined : millisecondsOf(ttl)),
    };
}

/** The part of an effect's configuration that its value depends on. */
function shapeOf({ definition, arguments: merged }: Effect): object {
    return { ...definition, cache: undefined, description: undefined, arguments: merged };
}

/** All that the call reads of its message, so that two messages share a value only if they would get the same. */
function defaultKey(effect: Effect, reads: ReadonlySet<string | undefined>): KeyReader {
    let names: readonly string[] | undefined;
    return (scope) => {
        // Pipelines are compiled after effects.
        names ??= namesRead(effect, reads);
        return canonicalJson(Object.fromEntries(names.map((name) => [name, scope.get(name)])) as Value);
    };
}

function namesRead(effect: Effect, reads: ReadonlySet<string | undefined>): string[] {
    const { parameters, core, definition } = effect;
    const declared = parameters.map((parameter) => parameter.definition.name);
    const read = MESSAGE_NAMES.filter((name) => reads.has(name));
    // Code may read any of the message, and with no parameters it has nothing else to go by.
    const isUnknown =
        declared.length === 0 && definition.implementation !== undefined && !builtInEffects.includes(core);
    const plan = planOf(effect);
    // A hit passes over a step's pipeline, which may show each user something else.
    const ofSteps = plan?.called.flatMap((node) => [
        ...node.effect.headerNames,
        ...(plan.directory.hasPipeline(node) ? USER_NAMES : []),
    ]);
    return [...new Set([...declared, ...read, ...(isUnknown ? ['input'] : []), ...(ofSteps ?? [])])].sort();
}

/** Each would answer for a message in its place, and keep it from joining its list or from taking that on. */
function checkCollect({ definition: { cache, once, phase } }: Effect, site: Site): void {
    const given = { cache, once, phase: phase === 'after' ? phase : undefined };
    for (const [key, value] of Object.entries(given))
        if (value !== undefined) site.at(key).error(`Collect stores each message once, and takes no "${key}".`, 'key');
}

function checkUse(effect: Effect, kind: KeyRules['kind'], site: Site): void {
    const { definition, phase, list, operation, core } = effect;
    const refuse = (sentence: string): void => site.at(kind).error(sentence, 'key');
    const advice = `Make it a step of an effect that has "${kind}".`;
    if (definition.once !== undefined && definition.cache !== undefined)
        refuse('An effect has "cache" or "once", not both.');
    else if (list !== undefined) refuse(`An effect that splits a list has no one value to keep. ${advice}`);
    else if (phase === 'wait' || definition.await !== undefined)
        refuse(`An effect that waits cannot have "${kind}". ${advice}`);
    else if (operation.yieldsMessage === true)
        refuse(`${core.id} gives the whole message, so it cannot have "${kind}".`);
    else if (kind === 'once' && phase !== 'after') refuse('"once" is for a write. For a read, use "cache".');
    else if (effect.isInline && definition[kind]?.key === undefined)
        refuse(`An effect written in the place of a step has no parameters, so its "${kind}" needs a "key".`);
}
