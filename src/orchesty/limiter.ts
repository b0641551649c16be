import type { RateLimitDefinition } from '../config/effect';
import { digest } from '../runtime/running/call';
import { HEADER, type MessageHeaders, removeHeaders, textHeader } from './headers';

const LIMITER_KEY = 'limiter-key';
const OUR_PREFIX = 'effect:';
const ONE_A_SECOND = { amount: 1, seconds: 1, key: undefined };

/**
 * One `name|;seconds;amount` triple. A malformed one crashes Orchesty's limiter for the whole installation,
 * so the numbers come from the validated configuration and the name holds no separator.
 */
export function limiterTriple(
    effect: string,
    limit: RateLimitDefinition | undefined,
    user: string | undefined,
): string {
    const { key = effect, seconds, amount } = limit ?? ONE_A_SECOND;
    const bucket = `${key.replace(/[|;]/g, '_')}${user === undefined ? '' : `:${digest(user).slice(0, 16)}`}`;
    return `${OUR_PREFIX}${bucket}|;${seconds};${amount}`;
}

/** Puts `ours` beside the keys that earlier nodes left; with none, only theirs remain. */
export function setLimiterKey(headers: MessageHeaders, ours: string | undefined): void {
    const present = textHeader(headers, LIMITER_KEY) ?? textHeader(headers, HEADER.limiterKey);
    if (present === undefined && ours === undefined) return;
    const triples = (present?.match(/[^;]*;[^;]*;[^;]*;?/g) ?? []).map((triple) => triple.replace(/;$/, ''));
    const kept = [...triples.filter((triple) => !triple.startsWith(OUR_PREFIX)), ...(ours === undefined ? [] : [ours])];
    removeHeaders(headers, [LIMITER_KEY, HEADER.limiterKey]);
    if (kept.length > 0) headers[LIMITER_KEY] = kept.join(';');
}

/** A 1001 with a key waits for its bucket too, and a poll calls no API. */
export function setLimiterKeyAside(headers: MessageHeaders): void {
    setLimiterKey(headers, undefined);
    const theirs = headers[LIMITER_KEY];
    removeHeaders(headers, [LIMITER_KEY]);
    if (theirs !== undefined) headers[HEADER.limiterKey] = theirs;
}

/** Without these, a message that is trashed after its return from the limiter is lost when accepted. */
export function setReturnAddress(headers: MessageHeaders): void {
    headers['limit-return-exchange'] = `node.${textHeader(headers, 'node-id') ?? ''}.hx`;
    headers['limit-return-routing-key'] = '1';
}
