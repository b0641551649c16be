import type { SqlValue, Statement } from './types';

export type Row = Record<string, SqlValue>;
export type Query = (sql: string, values: readonly SqlValue[]) => Promise<Row[]>;

/**
 * The store's own clock in epoch milliseconds, for use inside SQL. Replicas may disagree about the time,
 * so leases and ages are measured by this.
 */
export const NOW = '$now';

/** A connection to one kind of database. It rejects with the errors of its library. */
export interface Driver {
    readonly isPostgres?: true;
    readonly read: Query;
    readonly write: Query;
    change(sql: string, values: readonly SqlValue[]): Promise<number>;
    writeAll(statements: readonly Statement[]): Promise<boolean>;
    hasTable(name: string): Promise<boolean>;
    /** One transaction that no other process runs at the same time, and that may change tables. */
    exclusively(work: (query: Query) => Promise<void>): Promise<void>;
    /** Whether only a new connection can get past this error. */
    isSpentBy?(error: unknown): boolean;
    close(): Promise<void>;
}

/** Where a store is. Having one touches nothing. */
export interface Location {
    readonly kind: 'sqlite' | 'postgres';
    /** For messages; it holds no credential. */
    readonly name: string;
    /** False when it is certain, without connecting, that nothing is there. */
    mayExist(): boolean;
    connect(): Driver | Promise<Driver>;
}
