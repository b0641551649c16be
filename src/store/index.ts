import type { Log } from '../base/log';
import { LazyDatabase } from './database';
import { StoredEntries } from './entries';
import { parseLocation } from './location';
import { Pruner, type PruneTask } from './prune';
import type { Database, Entries } from './types';

export interface Store {
    readonly database: Database;
    readonly entries: Entries;
    /** Adds a task that runs once a minute while the store exists. `now` is the store's clock. */
    onPrune(task: PruneTask): void;
    /** Runs those tasks at once. A failure is logged, not thrown. */
    prune(): Promise<void>;
    close(): Promise<void>;
}

/** Touches nothing and loads no driver: the store opens on first use. */
export function createStore(url: string, log: Log): Store {
    const database = new LazyDatabase(parseLocation(url));
    const entries = new StoredEntries(database);
    const pruner = new Pruner(database, log);
    pruner.add((now) => entries.prune(now));
    return {
        database,
        entries,
        onPrune: (task) => pruner.add(task),
        prune: () => pruner.run(),
        close: () => {
            pruner.stop();
            return database.close();
        },
    };
}
