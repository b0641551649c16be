import { ITEM, spend } from '../budget';
import { isNumeric, isRecord, JsonString, kindOf, Scalar, type Value } from '../value';
import { DateTime, parseDate } from './date-time';
import { compareNumbers, toDecimal } from './decimal';
import { Duration } from './duration';
import { fail } from './failure';

/** JSON has no dates, so ISO 8601 text stands for one wherever a date is needed. */
export function asDate(value: Value): DateTime | undefined {
    if (value instanceof DateTime) return value;
    return typeof value === 'string' ? parseDate(value) : undefined;
}

/** Text that `encode-as-json-string` has quoted is, to an operator, that quoted text. */
export function unwrapText(value: Value): Value {
    return value instanceof JsonString ? value.toString() : value;
}

/** Undefined when the two have no order. */
export function tryCompare(left: Value, right: Value): number | undefined {
    if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right);
    if (typeof left === 'string' && typeof right === 'string') {
        spend(Math.min(left.length, right.length) >> 2);
        return left < right ? -1 : Number(left > right);
    }
    if (left instanceof DateTime || right instanceof DateTime) {
        const [first, second] = [asDate(left), asDate(right)];
        return first && second && first.time - second.time;
    }
    if (!(left instanceof Duration && right instanceof Duration)) return undefined;
    // P1Y is longer than P11M, but P1M and P30D have no order.
    const { milliseconds, months, workingDays } = left.plus(right.times(-1));
    const signs = new Set([milliseconds, months, workingDays].filter((part) => part !== 0).map(Math.sign));
    return signs.size > 1 ? undefined : ([...signs][0] ?? 0);
}

/** A sentence to append when one of the two is text and the other a number. */
export function conversionHint(left: Value, right: Value): string {
    const isMixed = [left, right].some(isNumeric) && [left, right].some((side) => typeof side === 'string');
    return isMixed ? ' Convert the text with number(…).' : '';
}

const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:]+(?:\.\d{1,3}(\d*))?(Z|[+-][\d:]+)?$/;

/** The order of two ISO 8601 times whose texts may give another: by their offsets, or their fractions. */
function compareTimestamps(left: Value, right: Value): number | undefined {
    if (typeof left !== 'string' || typeof right !== 'string' || left[10] !== 'T') return undefined;
    const [first, second] = [TIMESTAMP.exec(left), TIMESTAMP.exec(right)];
    if (first === null || second === null || (left.length === right.length && first[2] === second[2])) return undefined;
    spend(ITEM);
    const [start, end] = [parseDate(left), parseDate(right)];
    // A date holds only milliseconds.
    return start && end && (start.time - end.time || Number(`0.${first[1] ?? ''}`) - Number(`0.${second[1] ?? ''}`));
}

export function compare(left: Value, right: Value, who: string): number {
    return (
        compareTimestamps(left, right) ??
        tryCompare(left, right) ??
        fail(`${who} cannot compare ${kindOf(left)} with ${kindOf(right)}.${conversionHint(left, right)}`)
    );
}

export function equals(left: Value, right: Value): boolean {
    if (typeof left === 'string') spend(left.length >> 5);
    if (left === right) return true;
    if (left === null || right === null || (typeof left !== 'object' && typeof right !== 'object')) return false;
    spend(ITEM);
    if (Array.isArray(left)) {
        if (!Array.isArray(right) || left.length !== right.length) return false;
        return left.every((item, index) => equals(item, right[index] ?? null));
    }
    if (isRecord(left)) {
        if (!isRecord(right)) return false;
        const [fields, others] = [Object.keys(left), Object.keys(right)];
        spend((fields.length + others.length) * ITEM);
        return (
            fields.length === others.length &&
            fields.every((field) => Object.hasOwn(right, field) && equals(left[field] ?? null, right[field] ?? null))
        );
    }
    const order = tryCompare(unwrapText(left), unwrapText(right));
    if (order !== undefined) return order === 0;
    return left instanceof Scalar && right instanceof Scalar && identityOf(left) === identityOf(right);
}

/** One text for all values that are equal, so that repeats are found without comparing every pair. */
export function identityOf(value: Value): string {
    spend(ITEM);
    if (Array.isArray(value)) return `[${value.map(identityOf).join()}]`;
    if (isRecord(value)) {
        const fields = Object.keys(value).sort();
        return `{${fields.map((field) => `${identityOf(field)}:${identityOf(value[field] ?? null)}`).join()}}`;
    }
    if (isNumeric(value)) return Number.isSafeInteger(value) ? String(value) : toDecimal(value).toString();
    if (value === null || typeof value === 'boolean') return String(value);
    const text = value.toString();
    spend(text.length);
    return `${kindOf(value)} ${text.length} ${text}`;
}
