/* istanbul ignore file -- the function's own source is what the other process runs */
import type * as Fs from 'node:fs';
import type Sqlite from 'better-sqlite3';
import type { DriverOptions } from './driver';

export type Cell = string | number | bigint | Uint8Array | null;

export interface Request {
    readonly text: string;
    readonly values: Cell[];
}

export interface Result {
    readonly columns: string[];
    readonly rows: Cell[][];
    readonly changes: number;
}

export type Answer = Result | { readonly code: string; readonly message: string };

/** Answers requests from the parent process. It can use nothing from outside its own body. */
export function serveSqlite(library: string, { address, readOnly, mostBytes }: DriverOptions): void {
    const Connection = require(library) as typeof Sqlite;
    const { statSync } = require('node:fs') as typeof Fs;
    const prepared = new Map<string, Sqlite.Statement<Cell[], Cell[]>>();
    let current: { connection: Sqlite.Database; inode: number | undefined } | undefined;
    const refusal = (code: string, message: string): Error => Object.assign(new Error(message), { code });

    // A file that is replaced as a whole, as a nightly export is, must be opened anew.
    const open = (): Sqlite.Database => {
        const inodeNow = (): number | undefined => statSync(address, { throwIfNoEntry: false })?.ino;
        if (current !== undefined && (current.connection.inTransaction || current.inode === inodeNow()))
            return current.connection;
        current?.connection.close();
        current = undefined;
        prepared.clear();
        if (readOnly && address !== ':memory:' && inodeNow() === undefined)
            throw refusal('SQLITE_CANTOPEN', `there is no file ${address}`);
        // Not `readonly`: such a connection cannot recover the file after a writer was killed.
        const connection = new Connection(address).defaultSafeIntegers();
        connection.pragma(`query_only = ${String(readOnly)}`);
        current = { connection, inode: inodeNow() };
        return connection;
    };

    const run = ({ text, values }: Request): Result => {
        const connection = open();
        const statement = prepared.get(text) ?? connection.prepare<Cell[], Cell[]>(text);
        if (prepared.size >= 100) prepared.clear();
        prepared.set(text, statement);
        if (readOnly && !(statement.reader && statement.readonly))
            throw refusal('SQLITE_READONLY', 'Sql.Query cannot write; use Sql.Execute');
        if (!statement.reader) return { columns: [], rows: [], changes: statement.run(...values).changes };
        const rows: Cell[][] = [];
        let size = 0;
        for (const row of statement.raw().iterate(...values)) {
            for (const cell of row)
                size += 6 + (typeof cell === 'string' || cell instanceof Uint8Array ? cell.length : 0);
            if (size > mostBytes) throw refusal('TOO_LARGE', '');
            rows.push(row);
        }
        return { columns: statement.columns().map(({ name }) => name), rows, changes: rows.length };
    };

    process.on('message', (request: Request) => {
        let answer: Answer;
        try {
            answer = run(request);
        } catch (error) {
            const { code = 'SQLITE_ERROR', message } = error as NodeJS.ErrnoException;
            answer = { code, message };
        }
        process.send?.(answer);
    });
    process.on('disconnect', () => current?.connection.close());
}
