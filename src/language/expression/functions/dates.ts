import { sampleTime } from '../../samples';
import { isNumeric, type Value } from '../../value';
import { DateTime, dayNumberOf, midnightOf, parseDate, weekdayOf } from '../date-time';
import { multiply, type Numeric, parseNumber, round } from '../decimal';
import { DAY, SECOND } from '../duration';
import { fail } from '../failure';
import { checkFormat, formatDate, fromWallClock, parseFormatted, toWallClock, type Zone, zoneNamed } from '../zones';
import { defineFunction, type FunctionDefinition } from './define';
import { date, integer, optional, parameterKind, present, text } from './parameters';

export const zone = optional(
    parameterKind<Zone>('a time zone such as "Europe/Prague" or "+02:00"', (value) =>
        typeof value === 'string' ? zoneNamed(value) : undefined,
    )('zone'),
);

const format = parameterKind('text', (value) => (typeof value === 'string' ? checkFormat(value) : undefined))('format');

// Headers and XML hold their timestamps as text.
const timestamp = parameterKind<Numeric>('a number', (value) => {
    if (typeof value === 'string') return parseNumber(value);
    return isNumeric(value) ? value : undefined;
});

function readDate(value: Value, where?: Zone): DateTime {
    if (value instanceof DateTime) return value;
    const found = typeof value === 'string' ? parseDate(value, (time) => fromWallClock(time, where)) : undefined;
    return found ?? fail('A date must be ISO 8601 text such as 2024-01-31T12:00:00Z. For others, use parse date().');
}

function buildDate(first: Value, month?: number, day?: number): DateTime {
    if (month === undefined && day === undefined) return readDate(first);
    const midnight =
        isNumeric(first) && Number.isInteger(Number(first))
            ? midnightOf(Number(first), month ?? NaN, day ?? NaN)
            : undefined;
    return new DateTime(midnight ?? fail('date() needs the year, month and day of a date that exists.'));
}

function part(
    name: string,
    description: string,
    read: (wallClock: Date) => number,
    result: string,
): FunctionDefinition {
    return defineFunction({
        name,
        description,
        takes: [date('date'), zone],
        run: ({ time }, where) => read(new Date(toWallClock(time, where))),
        examples: [[`${name}("2023-12-31T23:30:00Z", "Europe/Prague")`, result]],
    });
}

export const dateFunctions = [
    defineFunction({
        name: 'now',
        description: 'The current time. The parentheses may be left out.',
        takes: [],
        run: () => new DateTime(sampleTime()),
        examples: [['now() > date(2024, 1, 1)', 'true']],
    }),
    defineFunction({
        name: 'today',
        description: 'The midnight that began the current day. The parentheses may be left out.',
        takes: [zone],
        run: (where) => new DateTime(fromWallClock(dayNumberOf(toWallClock(sampleTime(), where)) * DAY, where)),
        examples: [['format date(today("Asia/Tokyo"), "HH:mm", "Asia/Tokyo")', '"00:00"']],
    }),
    defineFunction({
        name: 'date',
        description: 'Midnight UTC of a year, month and day, or the date that ISO 8601 text spells.',
        takes: [
            present('year or text'),
            { ...integer('month'), isOptional: true },
            { ...integer('day'), isOptional: true },
        ],
        run: buildDate,
        examples: [
            ['date(2024, 2, 29)', '"2024-02-29T00:00:00Z"'],
            ['date("2024-02-29T12:00:00+01:00")', '"2024-02-29T11:00:00Z"'],
        ],
    }),
    defineFunction({
        name: 'date and time',
        description: 'The date that ISO 8601 text spells, where a time with no offset is in the zone.',
        takes: [present('text'), zone],
        run: readDate,
        examples: [['date and time("2024-07-01 12:00", "Europe/Copenhagen")', '"2024-07-01T10:00:00Z"']],
    }),
    defineFunction({
        name: 'parse date',
        description: 'The date that text spells in a [format](expressions.md#date-formats).',
        takes: [text('text'), format, zone],
        run: (written, layout, where) =>
            parseFormatted(written.trim(), layout, where) ??
            fail('parse date() got text that does not fit its format.'),
        examples: [
            ['parse date("31.1.2024", "d.M.yyyy", "Europe/Prague")', '"2024-01-30T23:00:00Z"'],
            ['parse date("Wed, 31 Jan 2024 12:00:00 GMT", "http")', '"2024-01-31T12:00:00Z"'],
        ],
    }),
    defineFunction({
        name: 'format date',
        description: 'The date as text in a [format](expressions.md#date-formats).',
        takes: [date('date'), format, zone],
        run: formatDate,
        examples: [
            ['format date(date(2024, 1, 31), "d MMM yyyy")', '"31 Jan 2024"'],
            ['format date("2024-07-01T10:00:00Z", "HH:mmZZ", "America/New_York")', '"06:00-04:00"'],
        ],
    }),
    defineFunction({
        name: 'unix time',
        description: 'Whole seconds since 1970.',
        takes: [date('date')],
        run: (instant) => instant.unixSeconds,
        examples: [['unix time("2024-01-02T03:04:05Z")', '1704164645']],
    }),
    defineFunction({
        name: 'unix millis',
        description: 'Milliseconds since 1970.',
        takes: [date('date')],
        run: (instant) => instant.time,
        examples: [['unix millis("1970-01-01T00:00:01.5Z")', '1500']],
    }),
    defineFunction({
        name: 'from unix time',
        description: 'The date that many seconds after 1970.',
        takes: [timestamp('seconds')],
        run: (seconds) => new DateTime(Number(round(multiply(seconds, SECOND), 0, 'floor'))),
        examples: [['from unix time(1704164645)', '"2024-01-02T03:04:05Z"']],
    }),
    defineFunction({
        name: 'from unix millis',
        description: 'The date that many milliseconds after 1970.',
        takes: [timestamp('milliseconds')],
        run: (milliseconds) => new DateTime(Math.floor(Number(milliseconds))),
        examples: [['from unix millis(1500)', '"1970-01-01T00:00:01.500Z"']],
    }),
    part('year', 'The year of the date.', (clock) => clock.getUTCFullYear(), '2024'),
    part('month', 'The month, from 1 to 12.', (clock) => clock.getUTCMonth() + 1, '1'),
    part('day', 'The day of the month.', (clock) => clock.getUTCDate(), '1'),
    part('weekday', '1 for Monday to 7 for Sunday.', (clock) => weekdayOf(clock.getTime()), '1'),
    part('hour', 'The hour, from 0 to 23.', (clock) => clock.getUTCHours(), '0'),
];
