import { NOW } from './driver';
import type { Database, Entry } from './types';

/** In a language's order, the keys that start alike are not together. SQLite orders by bytes already. */
export const BYTEWISE_KEYS = { postgres: 'ALTER TABLE effects_entries ALTER COLUMN key TYPE TEXT COLLATE "C"' };

export interface ListedEntry {
    readonly key: string;
    readonly value: string;
    readonly expiresAt: number | null;
}

export type FoundEntry = ListedEntry & Entry;

export const LAST_CHARACTER = '\u{10FFFF}';
const COLUMNS = 'key, expires_at AS "expiresAt"';
const IS_LIVE = `(expires_at IS NULL OR expires_at > ${NOW})`;

/** Entries as operators look through them. Looking does not create the store. */
export class EntryListing {
    public constructor(private readonly database: Database) {}

    public async find(key: string): Promise<FoundEntry | undefined> {
        if (!(await this.database.exists())) return undefined;
        const sql = `SELECT ${COLUMNS}, value, version FROM effects_entries WHERE key = $1 AND ${IS_LIVE}`;
        return (await this.database.read<FoundEntry>(sql, [key]))[0];
    }

    /** In the order of their keys, from the one that follows `after`. Each value is cut to `length` characters. */
    public async page(prefix: string, after: string, limit: number, length: number): Promise<ListedEntry[]> {
        if (!(await this.database.exists())) return [];
        const isWithin = Buffer.compare(Buffer.from(after), Buffer.from(prefix)) >= 0;
        return this.database.read(
            `SELECT ${COLUMNS}, SUBSTR(value, 1, $4) AS value FROM effects_entries
            WHERE key ${isWithin ? '>' : '>='} $1 AND key < $2 AND ${IS_LIVE} ORDER BY key LIMIT $3`,
            [isWithin ? after : prefix, prefix + LAST_CHARACTER, limit, length],
        );
    }
}
