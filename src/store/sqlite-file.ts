import { chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { EffectError, systemCodeOf } from '../base/errors';
import { loadSqlite, sqliteCodeOf, type SqliteConnection } from '../base/sqlite';
import { VERSION_TABLE } from './migrations';

const SETTINGS = [
    'journal_mode = WAL',
    'synchronous = FULL',
    'wal_autocheckpoint = 4000',
    // In KiB. A commit that has split a page walks the whole cache, and better-sqlite3's 16 MB made that a tenth of a write.
    'cache_size = -4000',
    // One huge message must not leave a huge log behind.
    'journal_size_limit = 33554432',
];

function notAStore(file: string, what: string): EffectError {
    return new EffectError(
        'configuration',
        `${file} is ${what}, not a store of orchesty-effects. Point EFFECTS_STORE at a file of its own.`,
    );
}

function create(file: string): void {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    try {
        // Never opens a file that exists: closing it would drop every lock that this process holds on it.
        writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
    } catch (error) {
        if (systemCodeOf(error) !== 'EEXIST') throw error;
        if (statSync(file).isDirectory()) throw notAStore(file, 'a folder');
    }
}

function refuseForeign(connection: SqliteConnection, file: string): void {
    let names: string[];
    try {
        names = connection
            .prepare('SELECT name FROM sqlite_schema')
            .all()
            .map((row) => (row as { name: string }).name);
    } catch (error) {
        throw sqliteCodeOf(error) === 'SQLITE_NOTADB' ? notAStore(file, 'some other kind of file') : error;
    }
    if (names.length > 0 && !names.includes(VERSION_TABLE)) throw notAStore(file, 'the database of another program');
}

/** A store restored from a backup may have come back readable by all. */
function restrictToOwner(file: string): void {
    for (const path of [file, `${file}-wal`, `${file}-shm`]) {
        try {
            chmodSync(path, 0o600);
        } catch {
            // The log may not be there yet, and some mounted volumes have fixed permissions.
        }
    }
}

/** Opens the file, or a database in memory when there is none. Another program's file is left as it is. */
export function openFile(file: string | undefined): SqliteConnection {
    const { Connection } = loadSqlite();
    if (file === undefined) return new Connection(':memory:');
    create(file);
    const connection = new Connection(file);
    try {
        // SQLite would wait for a lock by sleeping, with the event loop stopped; callers wait on a timer instead.
        connection.exec('PRAGMA busy_timeout = 0');
        refuseForeign(connection, file);
        restrictToOwner(file);
        for (const setting of SETTINGS) connection.exec(`PRAGMA ${setting}`);
        return connection;
    } catch (error) {
        connection.close();
        throw error;
    }
}
