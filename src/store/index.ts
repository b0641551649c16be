import type { Log } from '../base/log';
import { loadSqlite } from '../base/sqlite';
import { AllowanceRows } from './allowances';
import { CaseListing } from './case-listing';
import { LazyDatabase } from './database';
import { Encryption } from './encryption';
import { StoredEntries } from './entries';
import { EventRows } from './events';
import { EntryListing } from './entries-listing';
import { LedgerRows } from './ledger';
import { parseLocation } from './location';
import { FORMAT_1_ENTRY, VERSION_TABLE } from './migrations';
import { Pruner, type PruneTask } from './prune';
import { SeenRows } from './seen';
import { StepRows } from './steps';
import type { Database, Entries } from './types';
import { UncertainRows } from './uncertain';
import { WaitRows } from './waits';
import { WaitListing } from './waits-listing';

/** All that survives a restart, as operations. Each rejects with an `EffectError` of code `store` in an outage. */
export interface Store {
    readonly steps: StepRows;
    readonly ledger: LedgerRows;
    readonly caseListing: CaseListing;
    readonly uncertain: UncertainRows;
    readonly waits: WaitRows;
    readonly waitListing: WaitListing;
    readonly events: EventRows;
    readonly entries: Entries;
    readonly entryListing: EntryListing;
    readonly seen: SeenRows;
    readonly allowances: AllowanceRows;
    /** `KIND:NAME`, the same for all who share the store. Undefined until something has opened it. */
    readonly id: string | undefined;
    /** Opens the store, and reads its id anew. */
    readId(): Promise<string>;
    /** Throws, and says what to run, when the driver is not installed. It opens nothing. */
    loadDriver(): void;
    /** False while nothing has created the store; asking does not create it. */
    exists(): Promise<boolean>;
    /** Rejects unless a write works. A store that nothing has needed is `unused`, and is not created. */
    probe(): Promise<'ok' | 'unused'>;
    /** Whether messages may still come for what version 0.1.0 recorded in it. */
    wasFormat1(): Promise<boolean>;
    /** Empties a SQLite store. */
    clear(): Promise<void>;
    /** Adds a task that runs once a minute while the store exists. `now` is the store's clock. */
    onPrune(task: PruneTask): void;
    /** Runs those tasks at once. A failure is logged, not thrown. */
    prune(): Promise<void>;
    close(): Promise<void>;
}

const PROBE_KEY = 'probe';
/** It needs pages of its own: on a full disk, a small row still fits into a page that is there. */
const PROBE_VALUE = ' '.repeat(16_384);

async function clear(database: Database): Promise<void> {
    if (!(await database.exists())) return;
    const sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name <> $1";
    for (const { name } of await database.read<{ name: string }>(sql, [VERSION_TABLE]))
        await database.write(`DELETE FROM ${name}`);
}

async function probe(database: LazyDatabase, entries: Entries): Promise<'ok' | 'unused'> {
    if (!database.isNeeded && !(await database.exists())) return 'unused';
    await entries.set(PROBE_KEY, PROBE_VALUE, 0);
    await entries.delete(PROBE_KEY);
    return 'ok';
}

/** Touches nothing and loads no driver: the store opens on first use. */
export function createStore(
    url: string,
    log: Log,
    encryption = new Encryption(),
): Store & { readonly database: Database } {
    const location = parseLocation(url);
    const database = new LazyDatabase(location);
    const entries = new StoredEntries(database);
    const steps = new StepRows(database, encryption);
    const events = new EventRows(database);
    const seen = new SeenRows(database);
    const pruner = new Pruner(database, log);
    pruner.add((now) => entries.prune(now));
    pruner.add((now) => steps.prune(now));
    pruner.add((now) => events.prune(now));
    pruner.add((now) => seen.prune(now));
    // A database that is emptied under a running worker gets a new id.
    pruner.add(async () => {
        await database.readId();
    });
    let wasFormat1: boolean | undefined;
    pruner.add(async () => {
        if (wasFormat1) wasFormat1 = (await entries.get(FORMAT_1_ENTRY)) !== undefined;
    });
    return {
        database,
        steps,
        ledger: new LedgerRows(database, steps),
        caseListing: new CaseListing(database, encryption),
        uncertain: new UncertainRows(database),
        waits: new WaitRows(database),
        waitListing: new WaitListing(database),
        events,
        entries,
        entryListing: new EntryListing(database),
        seen,
        allowances: new AllowanceRows(database),
        get id() {
            return database.id;
        },
        readId: () => database.readId(),
        loadDriver() {
            if (location.kind === 'sqlite') loadSqlite();
        },
        exists: () => database.exists(),
        probe: () => probe(database, entries),
        wasFormat1: async () => (wasFormat1 ??= (await entries.get(FORMAT_1_ENTRY)) !== undefined),
        clear: () => clear(database),
        onPrune: (task) => pruner.add(task),
        prune: () => pruner.run(),
        close: () => {
            pruner.stop();
            return database.close();
        },
    };
}
