import { z } from 'zod';
import { toText } from '../language/json';
import type { Value, ValueRecord } from '../language/value';

/** Times are epoch milliseconds. */
export interface Token {
    readonly value: string;
    readonly renewAt: number;
    readonly expiresAt: number;
    /** What its login said beside it. */
    readonly kept?: ValueRecord;
}

/** Takes a fetched token's place in dry runs and offline tests. */
export const STAND_IN_TOKEN = 'stand-in-token';

const DEFAULT_SECONDS = 3600;
const LONGEST_SECONDS = 10 * 365 * 86_400;
const LONGEST_MARGIN_MS = 60_000;

export const lifetimeKey = z
    .number()
    .positive()
    .optional()
    .describe(
        'The most seconds that a fetched token is kept. Default: until it expires, or an hour when that is not known.',
    );

/** The signature is not checked: only the API needs to trust the token. */
function jwtExpiry(value: string): number {
    try {
        const claims = JSON.parse(Buffer.from(value.split('.')[1] ?? '', 'base64url').toString()) as { exp?: unknown };
        return Number(claims.exp) * 1000;
    } catch {
        return NaN;
    }
}

/** The shortest of the known lifetimes holds, counted from when the token was asked for. */
export function tokenOf(
    value: string,
    askedAt: number,
    expiresIn: Value | undefined,
    lifetime: number | undefined,
): Token {
    const known = [Number(toText(expiresIn)), (jwtExpiry(value) - askedAt) / 1000, lifetime ?? NaN].filter(
        (seconds) => seconds > 0,
    );
    const lifeMs = 1000 * (known.length === 0 ? DEFAULT_SECONDS : Math.min(...known, LONGEST_SECONDS));
    const expiresAt = askedAt + lifeMs;
    return { value, expiresAt, renewAt: expiresAt - Math.min(lifeMs / 4, LONGEST_MARGIN_MS) };
}
