import { plainText } from '../../language/json';
import { Binary, type ExactNumber, type Value } from '../../language/value';
import type { Session } from '../sessions';
import type { Rows } from './rows';

export type Dialect = 'sqlite' | 'postgres' | 'mysql';

/** A list that the database takes as an array, where any other list is bound as JSON. */
export class SqlArray {
    public constructor(public readonly value: Value[]) {}
}

/** A value that MySQL takes as a number, where it gets any other as text. */
export class SqlNumber {
    public constructor(public readonly value: number | ExactNumber | boolean) {}
}

export type Bound = Value | SqlArray | SqlNumber;

export function valueOf(bound: Bound): Value {
    return bound instanceof SqlArray || bound instanceof SqlNumber ? bound.value : bound;
}

export interface Statement {
    readonly text: string;
    readonly values: readonly Bound[];
    /** The statement as it was written, with its strings, quoted names and comments blanked. */
    readonly code: string;
    /** The placeholders as they were written. In PostgreSQL each is one parameter. */
    readonly sources?: readonly string[];
}

export interface Changes {
    readonly rowCount: number;
    /** The first id that MySQL generated. */
    readonly insertId?: Value;
}

/** Every statement runs between `begin` and `end`. A session either only reads, or may write. */
export interface SqlSession extends Session {
    begin(timeoutMs: number): Promise<void>;
    run(statement: Statement, rows: Rows): Promise<Changes>;
    end(how: 'COMMIT' | 'ROLLBACK'): Promise<void>;
    /** Set where a rollback may not undo the statement that ran last. It rolls back, and says whether that did. */
    readonly undo?: (error: unknown) => Promise<boolean>;
}

export interface Driver {
    /** How many sessions may be open at once. */
    readonly size: number;
    /** False when a statement can take effect before its commit. */
    readonly isTransactional: boolean;
    create(): SqlSession;
    /** The status for an error by which the database itself said no; undefined when it may not have been heard. */
    statusOf(error: unknown): number | undefined;
    /** A sentence on how to mend the statement, where the database's own words do not say. */
    hintFor?(error: unknown, statement: Statement): string | undefined;
}

export interface DriverOptions {
    /** A URL, or for SQLite a path. */
    readonly address: string;
    readonly readOnly: boolean;
    readonly mostBytes: number;
}

/** For the servers, which convert text to the type that its place needs, with every digit. */
export function asText(value: Value): string | Buffer | null {
    if (value === null) return null;
    return value instanceof Binary ? value.bytes : plainText(value);
}

/** Undefined unless `digits` spell a whole number that fits a signed integer of that size. */
export function integerOf(digits: string, bits: 32 | 64): bigint | undefined {
    if (!/^-?\d{1,19}$/.test(digits)) return undefined;
    const integer = BigInt(digits);
    return BigInt.asIntN(bits, integer) === integer ? integer : undefined;
}

/** From the class of a standard SQLSTATE. 503 and 408 say that the statement was undone and may work later. */
export function statusOfState(state: string): number | undefined {
    if (state.startsWith('08') || state === '40003') return undefined;
    if (state.startsWith('23')) return 409;
    if (state.startsWith('28')) return 401;
    return state.startsWith('40') ? 503 : 400;
}
