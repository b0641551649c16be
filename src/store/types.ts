export type SqlValue = string | number | null;

/** SQL that SQLite and PostgreSQL both accept, with `$1`, `$2` for its values. */
export interface Statement {
    readonly sql: string;
    readonly values: readonly SqlValue[];
}

/**
 * The one thing that differs between SQLite and PostgreSQL. It opens and migrates on first use.
 * Times are epoch milliseconds in BIGINT columns, and come back as numbers.
 * Every method rejects with an `EffectError` of code `store` when the database does not answer.
 */
export interface Database {
    read<Row>(sql: string, values?: readonly SqlValue[]): Promise<Row[]>;
    /** One atomic statement, durable when the promise resolves. Gives the rows of its `RETURNING`. */
    write<Row>(sql: string, values?: readonly SqlValue[]): Promise<Row[]>;
    /** As `write`, for a statement with no `RETURNING`. Gives how many rows it changed. */
    change(sql: string, values: readonly SqlValue[]): Promise<number>;
    /** All or nothing: each statement must change a row, or none takes effect and the result is false. */
    writeAll(statements: readonly Statement[]): Promise<boolean>;
    /** False while nothing has created the store; asking does not create it. */
    exists(): Promise<boolean>;
    /** False when it is certain, without connecting, that nothing is there. */
    mayExist(): boolean;
    close(): Promise<void>;
}

export interface Entry {
    readonly value: string;
    readonly version: number;
}

export interface EntryChange {
    readonly key: string;
    readonly value: string;
    /** The version that was read, or undefined when there was no entry. */
    readonly version: number | undefined;
    /** Pruned this long after the write; kept for good when absent. */
    readonly keepMs?: number;
}

/** Durable text by key: tokens, watermarks and the state of processes. */
export interface Entries {
    get(key: string): Promise<Entry | undefined>;
    set(key: string, value: string, keepMs?: number): Promise<void>;
    /** With `version`, only if the entry is still as it was read. False when nothing was deleted. */
    delete(key: string, version?: number): Promise<boolean>;
    /** Writes all changes at once, or none (false) when any entry has changed since it was read. */
    commit(changes: readonly EntryChange[]): Promise<boolean>;
    /** Runs `work` while no other caller, here or on another replica, holds `key`. A dead holder's lock expires. */
    withLock<Result>(key: string, work: () => Promise<Result>): Promise<Result>;
}
