import type { HttpResponse } from './types';

/** No API asks for a wait of 30 years, so a number from here on is a Unix time. */
const FIRST_UNIX_SECONDS = 1e9;
const FIRST_UNIX_MS = 1e12;
const MAX_SECONDS = 86_400;
const RESET_HEADERS = ['ratelimit-reset', 'x-ratelimit-reset', 'x-rate-limit-reset'];
const REMAINING_HEADERS = ['ratelimit-remaining', 'x-ratelimit-remaining', 'x-rate-limit-remaining'];

function instantOf(text: string): number {
    // Date.parse would read "-5" or "soon 1" as a date.
    if (!/\d:\d\d:\d\d/.test(text)) return NaN;
    // HTTP's asctime form names no zone, and is in GMT (RFC 9110, 5.6.7).
    const hasZone = /(?:GMT|UTC?|Z|[+-]\d\d:?\d\d)$/i.test(text);
    return Date.parse(hasZone ? text : /^\d{4}-/.test(text) ? `${text}Z` : `${text} GMT`);
}

/** Seconds, a Unix time or a date, as whole seconds from now: at least one, as Orchesty's repeater needs it. */
export function secondsUntil(written: string, now = Date.now()): number | undefined {
    const text = written.trim();
    const number = /^\d+(?:\.\d+)?$/.test(text) ? Number(text) : undefined;
    const instant = number === undefined ? instantOf(text) : number * (number < FIRST_UNIX_MS ? 1000 : 1);
    const seconds = number !== undefined && number < FIRST_UNIX_SECONDS ? number : (instant - now) / 1000;
    return Number.isNaN(seconds) ? undefined : Math.min(Math.max(1, Math.ceil(seconds)), MAX_SECONDS);
}

/** The wait that a reply's `Retry-After` asks for. */
export function retryAfterSeconds(headers: HttpResponse['headers'], now = Date.now()): number | undefined {
    return secondsUntil(String(headers['retry-after'] ?? ''), now);
}

/** When a rate limit that is used up starts again. Some APIs name that time in every reply. */
export function resetSeconds(headers: HttpResponse['headers'], status: number): number | undefined {
    const first = (names: readonly string[]): string => String(names.map((name) => headers[name]).find(Boolean) ?? '');
    const isUsedUp = status === 429 || (status === 403 && Number(first(REMAINING_HEADERS)) === 0);
    return isUsedUp ? secondsUntil(first(RESET_HEADERS)) : undefined;
}
