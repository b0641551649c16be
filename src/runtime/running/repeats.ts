import type { RetryDefinition, StanzaDefinition } from '../../config/effect';
import type { Reply } from '../../effects/reply';
import { retryAfterSeconds } from '../../http/retry-after';

/** What decides whether an effect may be repeated. */
export interface Repeatable {
    readonly core: { readonly repeats?: boolean };
    readonly resendable: boolean;
}

export const MAX_REFUSALS = 20;
const DEFAULT_RETRY = { attempts: 5, interval: 10, factor: 2, maxInterval: 3600 };
const PASSING_STATUSES = new Set([408, 500, 502, 503, 504]);

export function attemptsOf(retry: RetryDefinition | undefined): number {
    return retry?.attempts ?? DEFAULT_RETRY.attempts;
}

/** What a `fail` or `timeout` leads to when no stanza says. */
export function defaultResult(effect: Repeatable, reply: Reply): StanzaDefinition['result'] {
    const stage = reply.failure?.stage;
    if (effect.core.repeats === false || stage === 'unreadable') return undefined;
    if ((reply.redirected ?? reply.partial) && !effect.resendable) return undefined;
    if (reply.status === 429) return retryAfterOf(reply) === undefined ? 'limit' : 'repeat';
    const isSafe = effect.resendable || stage === 'unsent' || stage === 'credentials';
    return isSafe && PASSING_STATUSES.has(reply.status) ? 'repeat' : undefined;
}

/** Whole seconds, at least 1, as the bridge demands. */
export function secondsBeforeRepeat(retry: RetryDefinition | undefined, attempt: number, reply: Reply): number {
    const { interval, factor, maxInterval } = { ...DEFAULT_RETRY, ...retry };
    const backoff = Math.min(interval * factor ** (attempt - 1), Math.max(maxInterval, interval));
    return Math.max(1, Math.ceil(retryAfterOf(reply) ?? backoff));
}

export function retryAfterOf({ headers }: Reply): number | undefined {
    return headers && retryAfterSeconds(headers);
}
