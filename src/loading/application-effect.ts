import type { InnerResult } from '../auth/define';
import { EffectError } from '../base/errors';
import { fieldIn, findKey } from '../config/normalise';
import type { Site } from '../config/site';
import { toText } from '../language/json';
import { isRecord, type Value } from '../language/value';
import type { Authenticators, InnerEffect } from './authenticators';

export interface Purpose {
    readonly application: string;
    /** The key under which the effect stands. */
    readonly key: string;
    /** The names of the values that it is given. One that ends in "?" may be missing. */
    readonly given: readonly string[];
    /** Follows "could not" in the error. */
    readonly aim: string;
    /** Statuses that are as good as `ok`. */
    readonly tolerated?: readonly number[];
}

/** The API has not done as an application asked. */
export class ApplicationCallError extends EffectError {
    /** No refusal came, so the call may have had its effect. */
    public readonly isUncertain: boolean;

    public constructor(message: string, status: number) {
        super('value', message);
        this.isUncertain = status === 408 || status >= 500;
    }
}

const bare = (name: Value | undefined): string => toText(name).replace(/\?$/, '');

/** An effect written in place need not declare what it is given. */
function withParameters(effect: Value, names: readonly string[]): Value {
    if (!isRecord(effect)) return effect;
    const key = findKey(effect, 'parameters') ?? 'parameters';
    const own = [effect[key] ?? []].flat();
    const declared = own.map((parameter) => bare(isRecord(parameter) ? fieldIn(parameter, 'name') : parameter));
    return { ...effect, [key]: [...own, ...names.filter((name) => !declared.includes(bare(name)))] };
}

/** An effect that an application runs for itself, with a user's credentials. It throws unless the API does as asked. */
export function compileApplicationEffect(
    effect: Value,
    { application, key, given, aim, tolerated = [] }: Purpose,
    site: Site,
    authenticators: Authenticators,
): InnerEffect {
    const run = authenticators.inner(`${application}.${key}`, withParameters(effect, given), site, true);
    const checked: InnerEffect = async (caller, values): Promise<InnerResult> => {
        const result = await run(caller, values);
        if (result.outcome === 'ok' || tolerated.includes(result.status)) return result;
        throw new ApplicationCallError(`"${application}" could not ${aim}: ${result.reason ?? ''}`, result.status);
    };
    return Object.assign(checked, { uses: run.uses });
}
