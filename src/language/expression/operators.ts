import { ITEM, LimitError, spend, spendOnKeeping } from '../budget';
import { toText } from '../json';
import { isNumeric, isRecord, kindOf, type Value } from '../value';
import { asDate, compare, conversionHint, equals, unwrapText } from './compare';
import { addDuration, DateTime } from './date-time';
import * as decimal from './decimal';
import { Duration } from './duration';
import { fail } from './failure';
import type { Operator } from './syntax';

export type Operation = (left: Value, right: Value) => Value;

const LONGEST_TEXT = 200_000_000;

/** Null counts as false. Anything else that is not a boolean is a mistake, not a guess. */
export function isTrue(value: Value, who: string): boolean {
    if (typeof value === 'boolean') return value;
    return value === null ? false : fail(`${who} needs true or false, not ${kindOf(value)}.`);
}

function joinText(left: Value, right: Value): string {
    const [first, second] = [toText(left), toText(right)];
    const length = first.length + second.length;
    if (length > LONGEST_TEXT) throw new LimitError();
    // Joining two texts copies neither; writing a structure as text does.
    spend((typeof left === 'string' ? 0 : first.length) + (typeof right === 'string' ? 0 : second.length));
    return first + second;
}

function shift(date: Value, duration: Duration): Value | undefined {
    const start = asDate(date);
    return start && new DateTime(addDuration(start.time, duration));
}

function sum(left: Value, right: Value): Value | undefined {
    if (right instanceof Duration) return left instanceof Duration ? left.plus(right) : shift(left, right);
    if (left instanceof Duration) return shift(right, left);
    const isText = typeof unwrapText(left) === 'string' && typeof unwrapText(right) === 'string';
    return isText ? joinText(left, right) : undefined;
}

function difference(left: Value, right: Value): Value | undefined {
    if (right instanceof Duration) return sum(left, right.times(-1));
    const [end, start] = [asDate(left), asDate(right)];
    return end && start && new Duration(end.time - start.time);
}

function product(left: Value, right: Value): Value | undefined {
    if (left instanceof Duration && isNumeric(right)) return left.times(Number(right));
    return right instanceof Duration && isNumeric(left) ? right.times(Number(left)) : undefined;
}

function ratio(left: Value, right: Value): Value | undefined {
    if (!(left instanceof Duration)) return undefined;
    if (right instanceof Duration) return decimal.divide(left.length(), right.length());
    return isNumeric(right) ? left.dividedBy(Number(right)) : undefined;
}

function arithmetic(
    symbol: string,
    onNumbers: (left: decimal.Numeric, right: decimal.Numeric) => Value,
    otherwise?: (left: Value, right: Value) => Value | undefined,
): Operation {
    return (left, right) => {
        if (isNumeric(left) && isNumeric(right)) return onNumbers(left, right);
        if (left === null || right === null) return null;
        return (
            otherwise?.(left, right) ??
            fail(`"${symbol}" cannot take ${kindOf(left)} and ${kindOf(right)}.${conversionHint(left, right)}`)
        );
    };
}

function concatenate(left: Value, right: Value): Value {
    if (left === null || right === null) return null;
    return Array.isArray(left) && Array.isArray(right) ? spendOnKeeping(left.concat(right)) : joinText(left, right);
}

export function isIn(item: Value, collection: Value): boolean {
    if (Array.isArray(collection)) {
        const index = collection.findIndex((other) => equals(item, other));
        spend(index < 0 ? collection.length : index);
        return index >= 0;
    }
    if (collection === null) return false;
    if (!isRecord(collection)) fail(`"in" needs a list or an object on its right, not ${kindOf(collection)}.`);
    spend(ITEM);
    return item !== null && Object.hasOwn(collection, toText(item));
}

function ordering(symbol: string, holds: (order: number) => boolean): Operation {
    const who = `"${symbol}"`;
    return (left, right) => left !== null && right !== null && holds(compare(left, right, who));
}

export const OPERATIONS: Readonly<Record<Exclude<Operator, 'and' | 'or' | '??'>, Operation>> = {
    '=': equals,
    '!=': (left, right) => !equals(left, right),
    '<': ordering('<', (order) => order < 0),
    '<=': ordering('<=', (order) => order <= 0),
    '>': ordering('>', (order) => order > 0),
    '>=': ordering('>=', (order) => order >= 0),
    in: isIn,
    'not in': (left, right) => !isIn(left, right),
    '+': arithmetic('+', decimal.add, sum),
    '-': arithmetic('-', decimal.subtract, difference),
    '++': concatenate,
    '*': arithmetic('*', decimal.multiply, product),
    '/': arithmetic('/', decimal.divide, ratio),
    '%': arithmetic('%', decimal.remainder),
    '**': arithmetic('**', decimal.power),
};

export function negate(value: Value): Value {
    if (value === null) return null;
    if (value instanceof Duration) return value.times(-1);
    return isNumeric(value) ? decimal.subtract(0, value) : fail(`"-" needs a number, not ${kindOf(value)}.`);
}
