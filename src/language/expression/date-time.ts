import { spend } from '../budget';
import { Scalar } from '../value';
import { DAY, type Duration, HOUR, MINUTE, SECOND } from './duration';
import { fail } from './failure';

const EARLIEST = Date.parse('0000-01-01T00:00:00Z');
const LATEST = Date.parse('9999-12-31T23:59:59.999Z');
const OUT_OF_RANGE = 'The date is outside the years 0 to 9999.';

/** An instant, in milliseconds since 1970. Its text is ISO 8601 in UTC. */
export class DateTime extends Scalar {
    public readonly kind = 'a date';

    public constructor(public readonly time: number) {
        super();
        if (!(time >= EARLIEST && time <= LATEST)) fail(OUT_OF_RANGE);
    }

    public get unixSeconds(): number {
        return Math.floor(this.time / SECOND);
    }

    public toString(): string {
        return new Date(this.time).toISOString().replace('.000Z', 'Z');
    }
}

/** Midnight UTC, or undefined for a day that the calendar does not have. */
export function midnightOf(year: number, month: number, day: number): number | undefined {
    const date = new Date(0);
    date.setUTCFullYear(year, month - 1, day);
    return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() : undefined;
}

const CLOCK = String.raw`([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,3})\d{0,9})?)?`;
const OFFSET = String.raw`(Z|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)`;
const ISO_DATE = new RegExp(String.raw`^(\d{4})-(\d\d)-(\d\d)(?:[T ]${CLOCK} ?${OFFSET}?)?$`, 'i');

/** ISO 8601 only: `01/02/2024` is refused rather than guessed. `place` finds the instant of a time with no offset. */
export function parseDate(text: string, place = (wallClock: number): number => wallClock): DateTime | undefined {
    const match = ISO_DATE.exec(text.trim());
    if (match === null) return undefined;
    const part = (group: number): number => Number(match[group] ?? 0);
    const midnight = midnightOf(part(1), part(2), part(3));
    if (midnight === undefined) return undefined;
    const fraction = Number((match[7] ?? '').padEnd(3, '0'));
    const wallClock = midnight + part(4) * HOUR + part(5) * MINUTE + part(6) * SECOND + fraction;
    const offset = (part(10) * HOUR + part(11) * MINUTE) * (match[9] === '-' ? -1 : 1);
    return new DateTime(match[8] === undefined ? place(wallClock) : wallClock - offset);
}

/** The 31st plus a month is the last day of a shorter month. */
export function addMonths(time: number, months: number): number {
    const date = new Date(time);
    const day = date.getUTCDate();
    date.setUTCMonth(date.getUTCMonth() + months);
    if (date.getUTCDate() !== day) date.setUTCDate(0);
    return date.getTime();
}

export const dayNumberOf = (time: number): number => Math.floor(time / DAY);

/** 1 for Monday to 7 for Sunday. Day 0 was a Thursday. */
export const weekdayOf = (time: number): number => (((dayNumberOf(time) % 7) + 10) % 7) + 1;

export function addWorkingDays(time: number, days: number, holidays?: ReadonlySet<number>): number {
    if (Math.abs(days) * DAY > LATEST - EARLIEST) fail(OUT_OF_RANGE);
    spend(Math.abs(days) * 10);
    let reached = time;
    for (let left = Math.abs(days); left > 0;) {
        reached += Math.sign(days) * DAY;
        if (weekdayOf(reached) <= 5 && holidays?.has(dayNumberOf(reached)) !== true) left--;
    }
    return reached;
}

export function addDuration(time: number, { months, workingDays, milliseconds }: Duration): number {
    return addWorkingDays(new DateTime(addMonths(time, months)).time, workingDays) + milliseconds;
}
