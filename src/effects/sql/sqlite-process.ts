/* istanbul ignore file -- the function's own source is what the other process runs */
import type * as Fs from 'node:fs';
import type { SqliteClass, SqliteConnection, SqliteStatement, SqliteValue } from '../../base/sqlite';
import type { DriverOptions } from './driver';

export type Cell = SqliteValue;

export interface Request {
    readonly text: string;
    readonly values: Cell[];
}

export interface Result {
    readonly columns: string[];
    readonly rows: Cell[][];
    readonly changes: number;
}

export interface Failure {
    readonly code: string | undefined;
    readonly errcode: number | undefined;
    readonly message: string;
}

interface Prepared {
    readonly statement: SqliteStatement;
    /** How many columns its rows have. */
    readonly width: number;
}

/** Answers requests from the parent process. It can use nothing from outside its own body. */
export function serveSqlite(library: string, { address, readOnly, mostBytes }: DriverOptions): void {
    const loaded = require(library) as SqliteClass & { DatabaseSync?: SqliteClass };
    const Connection = loaded.DatabaseSync ?? loaded;
    const { statSync } = require('node:fs') as typeof Fs;
    const prepared = new Map<string, Prepared>();
    let current: { connection: SqliteConnection; inode: number | undefined } | undefined;
    const refusal = (code: string, message: string): Error => Object.assign(new Error(message), { code });

    // A file that is replaced as a whole, as a nightly export is, must be opened anew, but not inside a transaction.
    const open = (text: string): SqliteConnection => {
        const inodeNow = (): number | undefined => statSync(address, { throwIfNoEntry: false })?.ino;
        const isInTransaction = !readOnly && text !== 'BEGIN IMMEDIATE';
        if (current !== undefined && (isInTransaction || current.inode === inodeNow())) return current.connection;
        current?.connection.close();
        current = undefined;
        prepared.clear();
        if (readOnly && address !== ':memory:' && inodeNow() === undefined)
            throw refusal('SQLITE_CANTOPEN', `there is no file ${address}`);
        // Not opened for reading alone: such a connection cannot recover the file after a writer was killed.
        const connection = new Connection(address);
        connection.exec(`PRAGMA busy_timeout = 5000; PRAGMA query_only = ${String(readOnly)}`);
        current = { connection, inode: inodeNow() };
        return connection;
    };

    // For Node.js before 22.16, which cannot list a statement's columns.
    const widthOf = (connection: SqliteConnection, text: string): number => {
        const program = connection.prepare(`EXPLAIN ${text}`).all() as { opcode: string; p2: number }[];
        return program.find(({ opcode }) => opcode === 'ResultRow')?.p2 ?? 0;
    };

    const prepare = (connection: SqliteConnection, text: string): Prepared => {
        const statement = connection.prepare(text);
        // node:sqlite would run the first statement and drop the others.
        const rest = text.slice(statement.sourceSQL?.length ?? text.length);
        if (/[^\s;]/.test(rest.replace(/--.*|\/\*[^]*?(?:\*\/|$)/g, '')))
            throw refusal('SQLITE_ERROR', 'The supplied SQL string contains more than one statement');
        const width = statement.reader === false ? 0 : (statement.columns?.().length ?? widthOf(connection, text));
        if (readOnly && width === 0) throw refusal('SQLITE_READONLY', '');
        statement.safeIntegers?.();
        statement.setReadBigInts?.(true);
        if (width > 0) statement.raw?.();
        statement.setReturnArrays?.(true);
        return { statement, width };
    };

    const run = ({ text, values }: Request): Result => {
        const connection = open(text);
        const { statement, width } = prepared.get(text) ?? prepare(connection, text);
        if (prepared.size >= 100) prepared.clear();
        prepared.set(text, { statement, width });
        if (width === 0) return { columns: [], rows: [], changes: Number(statement.run(...values).changes) };
        let keys: string[] | undefined;
        const rows: Cell[][] = [];
        let size = 0;
        for (const row of statement.iterate(...values)) {
            keys ??= Object.keys(row);
            const cells = Object.values(row);
            // Such a Node.js gives rows by name. The table may have changed since `width` was found.
            if (
                !Array.isArray(row) &&
                rows.length === 0 &&
                cells.length < width &&
                cells.length < widthOf(connection, text)
            )
                throw refusal('SQLITE_ERROR', 'Two columns have one name. Rename one with AS');
            for (const cell of cells)
                size += 6 + (typeof cell === 'string' || cell instanceof Uint8Array ? cell.length : 0);
            if (size > mostBytes) throw refusal('TOO_LARGE', '');
            rows.push(cells);
        }
        return { columns: statement.columns?.().map(({ name }) => name) ?? keys ?? [], rows, changes: rows.length };
    };

    process.on('message', (request: Request) => {
        let answer: Result | Failure;
        try {
            answer = run(request);
        } catch (error) {
            const { code, errcode, message } = error as Failure;
            answer = { code, errcode, message };
        }
        process.send?.(answer);
    });
    process.on('disconnect', () => current?.connection.close());
}
