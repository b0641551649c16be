import type * as Luxon from 'luxon';
import { spend } from '../budget';
import { DateTime } from './date-time';
import { MINUTE } from './duration';
import { fail } from './failure';

export type Zone = Luxon.Zone;

let loaded: typeof Luxon | undefined;
const luxon = (): typeof Luxon => (loaded ??= require('luxon') as typeof Luxon);

/** Asking `Intl` about a zone takes as long as fifty other steps. */
const INTL_COST = 1000;
const LONGEST_ZONE = 64;
const HTTP_FORMAT = 'http';

const spellings = new Map<string, string>();

/** An IANA name, `UTC` or an offset. Never the machine's own zone, so every worker computes the same. */
export function zoneNamed(name: string): Zone | undefined {
    if (name.length > LONGEST_ZONE) return undefined;
    const { FixedOffsetZone, IANAZone } = luxon();
    const fixed = FixedOffsetZone.parseSpecifier(/^[+-]/.test(name) ? `UTC${name}` : name) as Zone | null;
    if (fixed !== null) return fixed;
    // Luxon keeps each name that it sees for good, so it gets only real zones, each in one spelling.
    const key = name.toLowerCase();
    if (!spellings.has(key)) {
        try {
            spellings.set(key, new Intl.DateTimeFormat('en-US', { timeZone: name }).resolvedOptions().timeZone);
        } catch {
            return undefined;
        }
    }
    return IANAZone.create(spellings.get(key) ?? name);
}

/** What a clock in the zone shows, as if that were UTC. */
export function toWallClock(time: number, zone: Zone | undefined): number {
    if (zone === undefined) return time;
    spend(INTL_COST);
    return time + zone.offset(time) * MINUTE;
}

export function fromWallClock(wallClock: number, zone: Zone | undefined): number {
    if (zone === undefined) return wallClock;
    spend(INTL_COST);
    const shown = luxon().DateTime.fromMillis(wallClock, { zone: 'utc' });
    return shown.setZone(zone, { keepLocalTime: true }).toMillis();
}

/** Moves a time on the zone's clock. In the hour that the clock shows twice, it keeps the offset that it had. */
export function onWallClock(time: number, zone: Zone | undefined, move: (wallClock: number) => number): DateTime {
    const start = toWallClock(time, zone);
    const reached = new DateTime(move(start)).time;
    const atSameOffset = time + reached - start;
    return new DateTime(toWallClock(atSameOffset, zone) === reached ? atSameOffset : fromWallClock(reached, zone));
}

const LETTERS =
    /^(?:yy?|yyyy|M{1,4}|L{1,4}|dd?|E|E{3,4}|c|c{3,4}|HH?|hh?|mm?|ss?|a|S|SSS|u{1,3}|Z{2,5}|z|kk|kkkk|WW?|o|ooo|qq?|G|x)$/;

/** Other libraries' `YYYY`, `fff` and `XXX` mean something else here, and would quietly give the wrong text. */
export function checkFormat(format: string): string {
    if (format.length > 200) fail('A date format is limited to 200 characters.');
    const runs = format === HTTP_FORMAT ? [] : format.replace(/'[^']*'/g, ' ').match(/([a-zA-Z%])\1*/g);
    const odd = runs?.find((letters) => !LETTERS.test(letters));
    if (odd === undefined) return format;
    return fail(
        `"${odd}" has no meaning in a date format. One is written like yyyy-MM-dd'T'HH:mm:ss.SSSZZ, with other letters in single quotes.`,
    );
}

export function formatDate({ time }: DateTime, format: string, zone: Zone | undefined): string {
    if (format === HTTP_FORMAT) return new Date(time).toUTCString();
    spend(INTL_COST);
    return luxon()
        .DateTime.fromMillis(time, { zone: zone ?? 'utc', locale: 'en-US' })
        .toFormat(format);
}

export function parseFormatted(text: string, format: string, zone: Zone | undefined): DateTime | undefined {
    spend(INTL_COST);
    const options = { zone: zone ?? 'utc', locale: 'en-US' };
    try {
        const { DateTime: Parsed } = luxon();
        const date = format === HTTP_FORMAT ? Parsed.fromHTTP(text, options) : Parsed.fromFormat(text, format, options);
        return date.isValid ? new DateTime(date.toMillis()) : undefined;
    } catch {
        // Luxon throws for a format that contradicts itself, such as one with both `HH` and `a`.
        return undefined;
    }
}
