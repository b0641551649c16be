import { setTimeout as sleep } from 'node:timers/promises';
import { isInTransaction, sqliteCodeOf, type SqliteConnection, type SqliteStatement } from '../base/sqlite';
import { type Driver, NOW, type Query, type Row } from './driver';
import { GroupCommit, isLocked, LOCK_RETRY_MS, LOCK_WAIT_MS } from './group-commit';
import { openFile } from './sqlite-file';
import type { SqlValue, Statement } from './types';

const CLOCK = "CAST(unixepoch('subsec') * 1000 AS INTEGER)";
const LITERAL_OR_PLACEHOLDER = /'[^']*'|\$(\d+)/g;

interface Prepared {
    readonly statement: SqliteStatement;
    /** Which value each `?` takes. */
    readonly order: readonly number[];
    /** Set when it gives its rows as lists. */
    readonly toRow?: (cells: unknown) => Row;
}

/** better-sqlite3 makes lists in half the time of its objects, which are slow to read and to copy as well. */
function readingLists(statement: SqliteStatement): Prepared['toRow'] {
    const names = statement.reader ? statement.columns?.().map(({ name }) => name) : undefined;
    if (names === undefined) return undefined;
    statement.raw?.();
    const blank: Row = Object.fromEntries(names.map((name) => [name, null]));
    return (cells) => {
        const row = { ...blank };
        names.forEach((name, index) => (row[name] = (cells as SqlValue[])[index] ?? null));
        return row;
    };
}

async function whenUnlocked<Result>(work: () => Result): Promise<Result> {
    const end = performance.now() + LOCK_WAIT_MS;
    for (;;) {
        try {
            return work();
        } catch (error) {
            if (!isLocked(error) || performance.now() > end) throw error;
        }
        await sleep(LOCK_RETRY_MS);
    }
}

class SqliteDriver implements Driver {
    private readonly prepared = new Map<string, Prepared>();
    private readonly writes: GroupCommit;

    public constructor(
        private readonly connection: SqliteConnection,
        private readonly isFile: boolean,
    ) {
        this.writes = new GroupCommit(connection);
    }

    public readonly read: Query = (sql, values) => whenUnlocked(() => this.run(sql, values));

    public readonly write: Query = (sql, values) => this.writes.add(() => this.run(sql, values));

    /** A `RETURNING` would cost SQLite a temporary table. */
    public change(sql: string, values: readonly SqlValue[]): Promise<number> {
        return this.writes.add(() => this.changes(sql, values));
    }

    public writeAll(statements: readonly Statement[]): Promise<boolean> {
        return this.writes.add(() => {
            this.run('SAVEPOINT step');
            let isComplete: boolean;
            try {
                isComplete = statements.every(({ sql, values }) => this.changes(sql, values) > 0);
            } catch (error) {
                if (isInTransaction(this.connection)) this.connection.exec('ROLLBACK TO step; RELEASE step');
                throw error;
            }
            if (!isComplete) this.run('ROLLBACK TO step');
            this.run('RELEASE step');
            return isComplete;
        });
    }

    public async hasTable(name: string): Promise<boolean> {
        return (await this.read('SELECT 1 FROM sqlite_schema WHERE name = $1', [name])).length > 0;
    }

    public async exclusively(work: (query: Query) => Promise<void>): Promise<void> {
        await this.read('BEGIN IMMEDIATE', []);
        try {
            await work(this.read);
            this.run('COMMIT');
        } catch (error) {
            if (isInTransaction(this.connection)) this.run('ROLLBACK');
            throw error;
        }
    }

    /** SQLite opens a file that it cannot write for reading alone, and never tries again. */
    public isSpentBy(error: unknown): boolean {
        return this.isFile && sqliteCodeOf(error)?.startsWith('SQLITE_READONLY') === true;
    }

    public close(): Promise<void> {
        this.writes.flush();
        this.connection.close();
        return Promise.resolve();
    }

    private run(sql: string, values: readonly SqlValue[] = []): Row[] {
        const { statement, order, toRow } = this.prepare(sql);
        // better-sqlite3 refuses to give the rows of a statement that has none.
        if (statement.reader !== false) {
            const rows = statement.all(...order.map((index) => values[index] as SqlValue));
            return toRow ? rows.map(toRow) : (rows as Row[]);
        }
        this.changes(sql, values);
        return [];
    }

    private changes(sql: string, values: readonly SqlValue[]): number {
        const { statement, order } = this.prepare(sql);
        return Number(statement.run(...order.map((index) => values[index] as SqlValue)).changes);
    }

    private prepare(sql: string): Prepared {
        let prepared = this.prepared.get(sql);
        if (prepared === undefined) {
            const order: number[] = [];
            const text = sql.replaceAll(NOW, CLOCK).replace(LITERAL_OR_PLACEHOLDER, (match, position?: string) => {
                if (position === undefined) return match;
                order.push(Number(position) - 1);
                return '?';
            });
            const statement = this.connection.prepare(text);
            prepared = { statement, order, toRow: readingLists(statement) };
            this.prepared.set(sql, prepared);
        }
        return prepared;
    }
}

export async function connectSqlite(file: string | undefined): Promise<Driver> {
    return new SqliteDriver(await whenUnlocked(() => openFile(file)), file !== undefined);
}
