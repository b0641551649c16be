import type { HttpResponse } from './types';

/** The wait that a reply asks for, in whole seconds and at least one, as Orchesty's repeater needs it. */
export function retryAfterSeconds(headers: HttpResponse['headers'], now = Date.now()): number | undefined {
    const text = String(headers['retry-after'] ?? '').trim();
    // Date.parse would read "-5" or "soon 1" as a date.
    const date = /\d:\d\d:\d\d/.test(text) ? Date.parse(text) : NaN;
    const seconds = /^\d+(?:\.\d+)?$/.test(text) ? Number(text) : (date - now) / 1000;
    return Number.isNaN(seconds) ? undefined : Math.max(1, Math.ceil(seconds));
}
