import { createHash } from 'node:crypto';
import { NOW } from './driver';
import { Locks } from './locks';
import { deleteInBatches } from './prune';
import type { Database, Entries, Entry, EntryChange, SqlValue, Statement } from './types';
import { newVersion } from './versioned';

const LONGEST_KEY = 400;

const GET = `SELECT value, version FROM effects_entries WHERE key = $1 AND (expires_at IS NULL OR expires_at > ${NOW})`;
const SET = `INSERT INTO effects_entries (key, value, version, expires_at) VALUES ($1, $2, $3, ${NOW} + $4)
    ON CONFLICT (key) DO UPDATE SET value = excluded.value, version = excluded.version, expires_at = excluded.expires_at`;
const CREATE = `${SET} WHERE effects_entries.expires_at <= ${NOW}`;
const REPLACE = `UPDATE effects_entries SET value = $2, version = $3, expires_at = ${NOW} + $4
    WHERE key = $1 AND version = $5`;

/** PostgreSQL indexes at most 2,704 bytes, and a key may hold a case id of any length. */
function shorten(key: string): string {
    if (key.length <= LONGEST_KEY) return key;
    return key.slice(0, LONGEST_KEY) + createHash('sha256').update(key, 'utf16le').digest('hex');
}

function rowValues(key: string, value: string, keepMs: number | undefined): SqlValue[] {
    return [shorten(key), value, newVersion(), keepMs === undefined ? null : Math.ceil(keepMs)];
}

export function entryStatement({ key, value, version, keepMs }: EntryChange): Statement {
    const values = rowValues(key, value, keepMs);
    return version === undefined ? { sql: CREATE, values } : { sql: REPLACE, values: [...values, version] };
}

export class StoredEntries implements Entries {
    private readonly locks: Locks;

    public constructor(private readonly database: Database) {
        this.locks = new Locks(database);
    }

    public async get(key: string): Promise<Entry | undefined> {
        return (await this.database.read<Entry>(GET, [shorten(key)]))[0];
    }

    public async set(key: string, value: string, keepMs?: number): Promise<void> {
        await this.database.write(SET, rowValues(key, value, keepMs));
    }

    public async delete(key: string, version?: number): Promise<boolean> {
        const sql = 'DELETE FROM effects_entries WHERE key = $1 AND version = COALESCE($2, version)';
        return (await this.database.change(sql, [shorten(key), version ?? null])) > 0;
    }

    public commit(changes: readonly EntryChange[]): Promise<boolean> {
        // One order for everyone, or two replicas could each hold a row that the other waits for.
        return this.database.writeAll(changes.toSorted((a, b) => (a.key < b.key ? -1 : 1)).map(entryStatement));
    }

    public withLock<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
        return this.locks.with(shorten(key), work);
    }

    public async prune(now: number): Promise<void> {
        for (const table of ['effects_entries', 'effects_locks']) {
            await deleteInBatches(this.database, table, { sql: 'expires_at <= $1', values: [now] });
        }
    }
}
