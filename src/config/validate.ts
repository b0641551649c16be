import { z } from 'zod';
import { choices } from '../base/suggest';
import { isRecord, kindOf, type Value } from '../language/value';
import { normalise, type Place } from './normalise';

type Issue = z.core.$ZodIssue;
type Container = Record<PropertyKey, unknown>;

const EXPECTED: Readonly<Record<string, string>> = {
    string: 'text',
    int: 'a whole number',
    boolean: 'true or false',
    array: 'a list',
    object: 'an object',
    record: 'an object',
};

const MOST_REPAIRS = 4;
/** Most schemas run too seldom for generated code to pay. With `async` given, zod's copy of this is cheap. */
const WITHOUT_JIT = { jitless: true, async: false };

/**
 * Reads `raw` by `schema` and reports every mistake. A bad value is then left out, so that the caller can go on
 * to find the mistakes in the rest; the result is undefined only when too little remains.
 */
export function validate<Schema extends z.ZodType>(
    schema: Schema,
    raw: Value | undefined,
    place: Place,
): z.output<Schema> | undefined {
    const input = normalise(schema, raw ?? {}, place);
    for (let round = 0; round < MOST_REPAIRS; round++) {
        const result = narrowed(schema, input).safeParse(input, WITHOUT_JIT);
        if (result.success) return result.data;
        const issues = result.error.issues.flatMap(innermost);
        if (round === 0) for (const issue of issues) report(issue, input, place);
        if (!issues.toReversed().every(({ path }) => leaveOut(input, path, place))) break;
    }
    return undefined;
}

/** zod compiles a schema in the time that it takes to run it this often. */
const RUNS_BEFORE_COMPILING = 25;

interface Narrowing {
    schema: z.ZodType;
    runs: number;
}

const narrowings = new WeakMap<z.ZodType, Map<string, Narrowing>>();

/** `schema` without the optional keys that `input` lacks, since zod would go through all forty of an effect's. */
function narrowed<Schema extends z.ZodType>(schema: Schema, input: unknown): Schema {
    if (schema._zod.def.type !== 'object' || !isRecord(input)) return schema;
    let known = narrowings.get(schema);
    if (known === undefined) narrowings.set(schema, (known = new Map<string, Narrowing>()));
    const keys = Object.keys(input);
    const signature = keys.join('\0');
    let narrowing = known.get(signature);
    if (narrowing === undefined) {
        const whole = schema as z.ZodType as z.ZodObject<Record<string, z.ZodType>>;
        const isNeeded = ([key, field]: [string, z.ZodType]): boolean =>
            keys.includes(key) || field._zod.optin !== 'optional' || field._zod.optout !== 'optional';
        const shape = Object.fromEntries(Object.entries(whole.shape).filter(isNeeded));
        known.set(signature, (narrowing = { schema: whole.clone({ ...whole.def, shape }), runs: 0 }));
    }
    if (++narrowing.runs === RUNS_BEFORE_COMPILING) narrowing.schema = z.compile(narrowing.schema);
    return narrowing.schema as Schema;
}

/** Of a union's options, only the one whose type was right has anything to say. */
function innermost(issue: Issue): Issue[] {
    if (issue.code !== 'invalid_union') return [issue];
    const having = (test: (inner: Issue) => boolean): Issue[] | undefined =>
        issue.errors.find((issues) => issues.some(test));
    // A choice of words objects to an object too, so a mistake inside the value comes first.
    const telling =
        having(({ path, code }) => path.length > 0 || code === 'invalid_union') ??
        having(({ code }) => code !== 'invalid_type');
    return (telling ?? issue.errors[0] ?? [{ ...issue, code: 'custom' }]).flatMap((inner) =>
        innermost({ ...inner, path: [...issue.path, ...inner.path] }),
    );
}

function valueAt(input: unknown, path: readonly PropertyKey[]): unknown {
    return path.reduce((value, step) => (value as Container | null | undefined)?.[step], input);
}

/** False when that would move an object in its list, or take one away that the rest may refer to. */
function leaveOut(input: unknown, path: readonly PropertyKey[], place: Place): boolean {
    const last = path.at(-1);
    if (last === undefined) return false;
    const parent = valueAt(input, path.slice(0, -1));
    if (Array.isArray(parent)) {
        if (parent.some(isRecord)) return false;
        parent.splice(Number(last), 1);
    } else if (valueAt(input, path) === undefined) return leaveOut(input, path.slice(0, -1), place);
    else Reflect.deleteProperty(parent as Container, last);
    for (const step of path.slice(-2)) if (typeof step === 'string') place.leaveOut(step);
    return true;
}

function report(issue: Issue, input: unknown, root: Place): void {
    const place = issue.path.reduce((parent, step) => parent.at(typeof step === 'number' ? step : String(step)), root);
    const value = valueAt(input, issue.path);
    if (value === undefined) place.error(`${place.label} is missing.`);
    else if (issue.code === 'custom') place.error(issue.message, 'key');
    else place.error(`${place.label} ${explain(issue, value)}.`);
}

function explain(issue: Issue, value: unknown): string {
    const isShown = (typeof value === 'string' && value.length <= 40) || typeof value === 'number';
    const given = isShown ? JSON.stringify(value) : kindOf(value);
    switch (issue.code) {
        case 'invalid_type':
            return `must be ${EXPECTED[issue.expected] ?? `a ${issue.expected}`}, not ${given}`;
        case 'invalid_value':
            return `must be ${choices(issue.values.map(String))}, not ${given}`;
        case 'too_small':
            if (issue.origin !== 'number' && issue.minimum === 1) return 'must not be empty';
            return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unitOf(issue.origin)}`;
        case 'too_big':
            return `must be ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${unitOf(issue.origin)}`;
        default:
            return `is not valid: ${issue.message.replace(/\.$/, '')}`;
    }
}

function unitOf(origin: string): string {
    if (origin === 'string') return ' characters long';
    return origin === 'array' ? ' items long' : '';
}
