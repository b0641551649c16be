/** A single value that JSON has no type for. In JSON it is its text, unless the subclass says otherwise. */
export abstract class Scalar {
    /** How an error message names the type: "a date". */
    public abstract readonly kind: string;

    public abstract toString(): string;

    public toJSON(): string {
        return this.toString();
    }
}

/** Set while `stringifyJson` runs, so that a value can leave a mark where its own spelling belongs. */
export const jsonMarks = { prefix: '', used: false, isCompact: false, texts: [] as string[] };

/** A JSON number that a double would not give back digit for digit: `9007199254740993`, `10.50`. */
export class ExactNumber extends Scalar {
    public readonly kind = 'a number';

    /** `digits` is a valid JSON number. Prefer `numberFrom`, which gives a plain number where that is exact. */
    public constructor(public readonly digits: string) {
        super();
    }

    public toString(): string {
        return this.digits;
    }

    public override valueOf(): number {
        return Number(this.digits);
    }

    public override toJSON(): string {
        jsonMarks.used = true;
        return jsonMarks.prefix + this.digits;
    }
}

/** A value that was never parsed, on its way to `stringifyJson`. No expression sees one. */
export class JsonText extends Scalar {
    public readonly kind = 'JSON';

    public constructor(public readonly json: string) {
        super();
    }

    public toString(): string {
        return this.json;
    }

    public override toJSON(): string {
        jsonMarks.used = true;
        return `${jsonMarks.prefix}#${jsonMarks.texts.push(this.json) - 1}`;
    }
}

/** Bytes. As text and in JSON they are base64. */
export class Binary extends Scalar {
    public readonly kind = 'binary data';

    public constructor(public readonly bytes: Buffer) {
        super();
    }

    public toString(): string {
        return this.bytes.toString('base64');
    }
}

/** Text that `encode-as-json-string` has quoted. A JSON destination takes `plain`, so nothing is escaped twice. */
export class JsonString extends Scalar {
    public readonly kind = 'text';

    public constructor(public readonly plain: string) {
        super();
    }

    public toString(): string {
        return JSON.stringify(this.plain);
    }

    public override toJSON(): string {
        return this.plain;
    }
}

/** Every value that a message, reply or expression holds. A missing value is `undefined`, which is not `null`. */
export type Value = null | boolean | number | string | Scalar | Value[] | ValueRecord;

export interface ValueRecord {
    [field: string]: Value;
}

export function isRecord(value: unknown): value is ValueRecord {
    return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Scalar);
}

export function isStructure(value: Value | undefined): value is Value[] | ValueRecord {
    return Array.isArray(value) || isRecord(value);
}

export function isNumeric(value: unknown): value is number | ExactNumber {
    return typeof value === 'number' || value instanceof ExactNumber;
}

export function isAbsent(value: unknown): value is null | undefined {
    return value === undefined || value === null;
}

/** An own field of an object or an item of a list; never anything inherited. */
export function getField(value: Value | undefined, field: string | number): Value | undefined {
    if (Array.isArray(value)) return typeof field === 'number' ? value.at(field) : undefined;
    return isRecord(value) && Object.hasOwn(value, field) ? value[field] : undefined;
}

/** A step in brackets, as RFC 9535 reads it: a number is only an index, and text only a name. */
export function getChild(value: Value | undefined, key: string | number): Value | undefined {
    return typeof key === 'number' && !Array.isArray(value) ? undefined : getField(value, key);
}

/** One step of a path that a user wrote: as `getField`, and a list also has `.0` and `.length`. */
export function getMember(value: Value | undefined, key: string | number): Value | undefined {
    if (typeof key === 'number' || !Array.isArray(value)) return getField(value, key);
    if (key === 'length') return value.length;
    return /^\d+$/.test(key) ? value[Number(key)] : undefined;
}

/** Plain assignment would treat a field called `__proto__` as the object's prototype. */
export function setField<Item>(record: Record<string, Item>, field: string, value: Item): void {
    if (field !== '__proto__') record[field] = value;
    else Object.defineProperty(record, field, { value, enumerable: true, writable: true, configurable: true });
}

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
/** Long ids and prices such as 10.50, which need no trial conversion. */
const SURELY_EXACT = /^-?(?:[1-9]\d{16}\d*|(?:0|[1-9]\d*)\.\d*0)$/;

/** The number that `digits` spells in JSON's notation, with every digit kept; undefined for other text. */
export function numberFrom(digits: string): number | ExactNumber | undefined {
    if (SURELY_EXACT.test(digits)) return new ExactNumber(digits);
    if (!JSON_NUMBER.test(digits)) return undefined;
    const number = Number(digits);
    const isPlain = Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === digits;
    return isPlain ? number : new ExactNumber(digits);
}

/** How an error message names a value's type. */
export function kindOf(value: unknown): string {
    if (value === undefined) return 'nothing';
    if (value === null) return 'null';
    if (value instanceof Scalar) return value.kind;
    if (Array.isArray(value)) return 'a list';
    if (typeof value === 'string') return 'text';
    return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}
