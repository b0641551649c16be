import { ITEM, spend } from '../../budget';
import type { Value } from '../../value';
import { asDate } from '../compare';
import { addDuration, addMonths, addWorkingDays, type DateTime, dayNumberOf } from '../date-time';
import { divide } from '../decimal';
import { DAY, Duration, parseDuration, SECOND } from '../duration';
import { onWallClock, toWallClock, type Zone } from '../zones';
import { zone } from './dates';
import { defineFunction } from './define';
import { date, integer, optional, parameterKind } from './parameters';

const duration = parameterKind('a duration such as P3D', (value) => {
    if (typeof value === 'string') return parseDuration(value);
    return value instanceof Duration ? value : undefined;
})('duration');

function asDates(value: Value): DateTime[] | undefined {
    if (!Array.isArray(value)) return undefined;
    spend(value.length * ITEM * 5);
    const days = value.map(asDate);
    return days.every((day) => day !== undefined) ? days : undefined;
}

/** A date with no time is midnight UTC, and means that day in any zone. */
function dayIn({ time }: DateTime, where: Zone | undefined): number {
    return dayNumberOf(time % DAY === 0 ? time : toWallClock(time, where));
}

function wholeMonths(from: number, to: number): number {
    if (to < from) return -wholeMonths(to, from);
    const [start, end] = [new Date(from), new Date(to)];
    const months = (end.getUTCFullYear() - start.getUTCFullYear()) * 12 + end.getUTCMonth() - start.getUTCMonth();
    return addMonths(from, months) > to ? months - 1 : months;
}

export const durationFunctions = [
    defineFunction({
        name: 'duration',
        description: 'The duration that ISO 8601 text spells.',
        takes: [duration],
        run: (value) => value,
        examples: [['duration("PT90M")', '"PT1H30M"']],
    }),
    defineFunction({
        name: 'datediff',
        description: 'The duration `end - start`.',
        takes: [date('end'), date('start')],
        run: (end, start) => new Duration(end.time - start.time),
        examples: [['datediff(date(2024, 3, 1), date(2024, 2, 1))', '"P29D"']],
    }),
    defineFunction({
        name: 'years and months duration',
        description: 'The whole years and months from one date to another.',
        takes: [date('start'), date('end')],
        run: (start, end) => new Duration(0, wholeMonths(start.time, end.time)),
        examples: [['years and months duration("2011-12-22", "2013-08-24")', '"P1Y8M"']],
    }),
    defineFunction({
        name: 'total days',
        description: 'The length of the duration in days.',
        takes: [duration],
        run: (value) => divide(value.length(), DAY),
        examples: [['total days(P1DT12H)', '1.5']],
    }),
    defineFunction({
        name: 'total seconds',
        description: 'The length of the duration in seconds.',
        takes: [duration],
        run: (value) => divide(value.length(), SECOND),
        examples: [['total seconds(PT2M)', '120']],
    }),
    defineFunction({
        name: 'add duration',
        description: "As `+`, but on the zone's calendar and clock, so that a day later is the same time of day.",
        takes: [date('date'), duration, zone],
        run: ({ time }, length, where) => onWallClock(time, where, (start) => addDuration(start, length)),
        examples: [['add duration("2024-03-30T12:00+01:00", P1D, "Europe/Prague")', '"2024-03-31T10:00:00Z"']],
    }),
    defineFunction({
        name: 'add working days',
        description: 'The date that many working days later, or earlier, skipping weekends and the holidays.',
        takes: [date('date'), integer('days'), optional(parameterKind('a list of dates', asDates)('holidays')), zone],
        run: ({ time }, days, holidays, where) => {
            const closed = new Set(holidays?.map((holiday) => dayIn(holiday, where)));
            return onWallClock(time, where, (start) => addWorkingDays(start, days, closed));
        },
        examples: [
            ['add working days("2022-07-04", 7)', '"2022-07-13T00:00:00Z"'],
            ['add working days("2024-12-24", 1, ["2024-12-25", "2024-12-26"])', '"2024-12-27T00:00:00Z"'],
        ],
    }),
];
