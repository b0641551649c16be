import { EffectError } from '../base/errors';
import { Binary, ExactNumber, JsonString, Scalar, type Value } from './value';

/** What one run of an expression or path may use. A character built costs 1, so this is many times any message. */
const ALLOWANCE = 200_000_000;

/** The cost of an item built or visited, which keeps a run within ten million of them. */
export const ITEM = 20;

export class LimitError extends EffectError {
    public constructor() {
        super('value', 'The computation is too large: one run may build 200 million characters or 10 million items.');
    }
}

// Runs are synchronous, so one counter serves them all. Between runs nothing is limited.
let left = Infinity;

/** Gives `run` a fresh allowance, unless it is part of a larger run. */
export function limited<Input, Output>(run: (input: Input) => Output): (input: Input) => Output {
    return (input) => {
        if (left !== Infinity) return run(input);
        left = ALLOWANCE;
        try {
            return run(input);
        } finally {
            left = Infinity;
        }
    };
}

export function spend(cost: number): void {
    if ((left -= cost) < 0) throw new LimitError();
}

/** Pays for one pass over a value's top level. Scanning text is far cheaper than building it. */
export function spendOnReading(value: Value): void {
    if (typeof value === 'string') spend(value.length >> 2);
    else if (Array.isArray(value)) spend(value.length * 2);
    else if (value instanceof Binary) spend(value.bytes.length >> 2);
}

/** Pays for a value's whole size. A list that holds one object a million times is cheap to build, but not to send. */
export function spendOnKeeping(value: Value): Value {
    spend(ITEM);
    if (typeof value === 'string') spend(value.length);
    else if (typeof value !== 'object' || value === null) return value;
    else if (Array.isArray(value)) for (const item of value) spendOnKeeping(item);
    else if (value instanceof Binary) spend(value.bytes.length);
    else if (value instanceof ExactNumber) spend(value.digits.length);
    else if (value instanceof JsonString) spend(value.plain.length);
    else if (!(value instanceof Scalar)) {
        for (const field of Object.keys(value)) {
            spend(field.length);
            spendOnKeeping(value[field] ?? null);
        }
    }
    return value;
}
