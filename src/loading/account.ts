import type { Caller } from '../auth/define';
import { EffectError } from '../base/errors';
import type { ApplicationDefinition, Choice } from '../config/application';
import type { Site } from '../config/site';
import { toText } from '../language/json';
import { getField, isRecord, isStructure, kindOf, type Value, type ValueRecord } from '../language/value';
import { compileApplicationEffect } from './application-effect';
import type { Authenticators, InnerEffect } from './authenticators';

/** What an application asks its API about a user's account. Each throws when the API does not do as asked. */
export interface AccountCalls {
    /** Gives the settings that `lookUp` keeps. `claims` are those of the access token. */
    readonly lookUp: ((caller: Caller, claims?: ValueRecord) => Promise<ValueRecord>) | undefined;
    readonly revoke: InnerEffect | undefined;
    /** By the name of each setting that has `choicesFrom`. */
    readonly choices: ReadonlyMap<string, (caller: Caller) => Promise<Choice[]>>;
}

const isPlain = (value: Value | undefined): boolean => !isStructure(value) && toText(value) !== '';

/** The same shapes as `choices` has in the configuration. */
function choicesIn(given: Value): Choice[] {
    const listed = isRecord(given) ? Object.entries(given).map(([value, label]) => ({ value, label })) : given;
    const form = 'a list of values, or of objects with "value" and "label"';
    if (!Array.isArray(listed)) throw new EffectError('value', `"choicesFrom" gave ${kindOf(given)}, not ${form}.`);
    return listed.map((item) => {
        const value = isRecord(item) ? getField(item, 'value') : item;
        if (!isPlain(value)) throw new EffectError('value', `"choicesFrom" must give ${form}.`);
        return { value: toText(value), label: toText(getField(item, 'label')) || toText(value) };
    });
}

export function compileAccountCalls(
    application: string,
    { lookUp, revoke, settings, oauth2 }: ApplicationDefinition,
    site: Site,
    authenticators: Authenticators,
): AccountCalls {
    const compile = (effect: Value, place: [string, ...string[]], aim: string, granted: string[] = []): InnerEffect => {
        const purpose = { application, key: place[0], given: oauth2 === undefined ? [] : granted, aim };
        return compileApplicationEffect(effect, purpose, site.at(...place), authenticators);
    };
    const ask = lookUp && compile(lookUp.effect, ['lookUp', 'effect'], 'look up the account', ['claims?']);
    const choices = Object.entries(settings).flatMap(([name, { choicesFrom }]) => {
        if (choicesFrom === undefined) return [];
        const list = compile(choicesFrom, ['settings', name, 'choicesFrom'], 'list the choices');
        return [[name, async (caller: Caller): Promise<Choice[]> => choicesIn((await list(caller)).value)] as const];
    });
    return {
        lookUp:
            ask &&
            (async (caller, claims = {}): Promise<ValueRecord> => {
                const { value } = await ask(caller, { claims });
                const kept = Object.entries(lookUp.keep).map(([name, path]) => {
                    if (isPlain(path(value))) return [name, path(value)];
                    throw new EffectError('value', `The look-up of "${application}" gave no value for "${name}".`);
                });
                return Object.fromEntries(kept) as ValueRecord;
            }),
        revoke:
            revoke === undefined
                ? undefined
                : compile(revoke, ['revoke'], 'revoke its access', ['accessToken?', 'refreshToken?']),
        choices: new Map(choices),
    };
}
