import { EffectError } from '../base/errors';
import { CASES_SCHEMA } from './case-listing';
import { type Driver, NOW, type Query } from './driver';
import { BYTEWISE_KEYS } from './entries-listing';
import { EVENTS_SCHEMA } from './events-schema';
import { IDENTITY_SCHEMA } from './identity';
import { postingSchema } from './outbox';
import { RETRY_WINDOW_MS } from './retention';
import { BATCH_NUMBER_SCHEMA, SEEN_SCHEMA } from './seen';
import { UNCERTAIN_SCHEMA } from './uncertain';
import { WAIT_LISTING_SCHEMA } from './waits-listing';
import { WAITS_SCHEMA } from './waits-schema';

export const VERSION_TABLE = 'effects_schema';

/** An entry that a store has for as long as a message may come back for a record of format 1. */
export const FORMAT_1_ENTRY = 'format-1';

/** Migration N is item N - 1. A released one never changes: add another. */
const MIGRATIONS: readonly (readonly (string | { postgres: string })[])[] = [
    [
        `CREATE TABLE effects_entries (
            key TEXT NOT NULL PRIMARY KEY, version BIGINT NOT NULL, expires_at BIGINT, value TEXT NOT NULL
        )`,
        'CREATE INDEX effects_entries_expiry ON effects_entries (expires_at) WHERE expires_at IS NOT NULL',
        'CREATE TABLE effects_locks (key TEXT NOT NULL PRIMARY KEY, holder TEXT NOT NULL, expires_at BIGINT NOT NULL)',
        `CREATE TABLE effects_owners (
            id TEXT NOT NULL PRIMARY KEY, machine TEXT NOT NULL, pid BIGINT NOT NULL, seen_at BIGINT NOT NULL
        )`,
        // The long texts come last, since SQLite reads a row from its start.
        `CREATE TABLE effects_ledger (
            key TEXT NOT NULL PRIMARY KEY, state TEXT NOT NULL, changed_at BIGINT NOT NULL,
            owner TEXT, attempt BIGINT, resendable INTEGER NOT NULL,
            node TEXT NOT NULL, case_id TEXT NOT NULL, reason TEXT, body TEXT, reply TEXT
        )`,
        'CREATE INDEX effects_ledger_state ON effects_ledger (state, changed_at)',
        ...WAITS_SCHEMA,
    ],
    // It rewrites no row: their keys are digests, so only a message that comes back can find its own.
    [
        `CREATE TABLE effects_steps (
            journal TEXT NOT NULL,
            name TEXT NOT NULL,
            expires_at BIGINT NOT NULL,
            value TEXT NOT NULL,
            PRIMARY KEY (journal, name)
        )`,
        'CREATE INDEX effects_steps_expiry ON effects_steps (expires_at)',
        `INSERT INTO effects_entries (key, version, expires_at, value)
            SELECT '${FORMAT_1_ENTRY}', 0, ${NOW} + ${RETRY_WINDOW_MS}, ''
            WHERE EXISTS (SELECT 1 FROM effects_ledger) OR EXISTS (SELECT 1 FROM effects_entries)`,
    ],
    [
        // Each part of the store brings its own statements.
        ...postingSchema('effects_waits'),
        ...SEEN_SCHEMA,
        BYTEWISE_KEYS,
        ...EVENTS_SCHEMA,
        ...IDENTITY_SCHEMA,
        ...UNCERTAIN_SCHEMA,
        ...WAIT_LISTING_SCHEMA,
        ...CASES_SCHEMA,
    ],
    BATCH_NUMBER_SCHEMA,
];

async function appliedCount(query: Query, storeName: string): Promise<number> {
    const [row] = await query(`SELECT MAX(version) AS version FROM ${VERSION_TABLE}`, []);
    const version = Number(row?.version ?? 0);
    if (version <= MIGRATIONS.length) return version;
    throw new EffectError(
        'configuration',
        `The store ${storeName} was written by a newer version of orchesty-effects (its format is ${version}, and ` +
            `this version reads up to ${MIGRATIONS.length}). Upgrade, or point EFFECTS_STORE at another store.`,
    );
}

export async function migrate(driver: Driver, storeName: string): Promise<void> {
    const isCreated = await driver.hasTable(VERSION_TABLE);
    if (isCreated && (await appliedCount(driver.read, storeName)) === MIGRATIONS.length) return;
    await driver.exclusively(async (query) => {
        await query(`CREATE TABLE IF NOT EXISTS ${VERSION_TABLE} (version INTEGER NOT NULL PRIMARY KEY)`, []);
        let version = await appliedCount(query, storeName);
        for (const statements of MIGRATIONS.slice(version)) {
            for (const sql of statements) {
                if (typeof sql === 'string') await query(sql, []);
                else if (driver.isPostgres) await query(sql.postgres, []);
            }
            await query(`INSERT INTO ${VERSION_TABLE} (version) VALUES ($1)`, [++version]);
        }
    });
}
