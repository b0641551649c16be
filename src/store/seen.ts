import { NOW } from './driver';
import { deleteInBatches } from './prune';
import type { Database, SqlValue, Statement } from './types';

/*
 * An item's row holds the fingerprint with which it was last sent on, and the batch that it was sent in. It counts as
 * seen only once that batch does, so one write makes a whole run count, however long. The states of a batch:
 * - made: its page may never have reached the queue.
 * - sent: the run has gone on from it, and not from another delivery's batch of that number.
 * - seen: its run is complete.
 */
export const SEEN_SCHEMA = [
    `CREATE TABLE effects_seen (
        stream TEXT NOT NULL, item TEXT NOT NULL, mark BIGINT NOT NULL, batch TEXT, expires_at BIGINT NOT NULL,
        PRIMARY KEY (stream, item)
    )`,
    'CREATE INDEX effects_seen_expiry ON effects_seen (expires_at)',
    `CREATE TABLE effects_seen_batches (
        key TEXT NOT NULL PRIMARY KEY, run TEXT NOT NULL, state TEXT NOT NULL, expires_at BIGINT NOT NULL
    )`,
    'CREATE INDEX effects_seen_batches_run ON effects_seen_batches (run)',
    'CREATE INDEX effects_seen_batches_expiry ON effects_seen_batches (expires_at)',
];

export const BATCH_NUMBER_SCHEMA = [
    'ALTER TABLE effects_seen_batches ADD COLUMN number BIGINT NOT NULL DEFAULT 0',
    'DROP INDEX effects_seen_batches_run',
    'CREATE INDEX effects_seen_batches_run ON effects_seen_batches (run, number)',
];

/** Fingerprints of up to 52 bits, by the item's key, which is plain ASCII. */
export type Marks = ReadonlyMap<string, number>;

/** Of an item that needs a write. `aging`: seen, and its row should be renewed. */
export type Standing = 'unknown' | 'aging' | 'changed';

export interface Batch {
    readonly key: string;
    readonly run: string;
    /** Its place in the run, from 0. */
    readonly number: number;
}

/** So that no statement nears PostgreSQL's time limit, or holds SQLite's worker for long. */
const MAX_ITEMS = 5000;

// Both databases have `json_each`, and agree on a number's text. A subquery makes each item one look-up in the index,
// also in a plan that was made while the table was empty.
const MARK = 'CAST(CAST(given.value AS TEXT) AS BIGINT)';
const STANDINGS = `SELECT given.key AS item, COALESCE((
        SELECT CASE
            WHEN mark <> ${MARK} THEN 'changed'
            WHEN batch IS NOT NULL AND COALESCE((SELECT state FROM effects_seen_batches AS its WHERE its.key = batch), '') <> 'seen' THEN 'changed'
            WHEN expires_at < ${NOW} + $3 THEN 'aging' ELSE 'seen' END
        FROM effects_seen WHERE stream = $1 AND item = given.key
    ), 'unknown') AS standing FROM json_each($2) AS given`;
// Most items are seen, and a row for each would cost more than its look-up. The limit keeps that from being made twice.
const COMPARE = `SELECT item, standing FROM (${STANDINGS} LIMIT ${MAX_ITEMS}) AS found WHERE standing <> 'seen'`;
// One order for everyone, or two runs could each hold a row that the other waits for.
const MARK_ITEMS = `INSERT INTO effects_seen (stream, item, mark, batch, expires_at)
    SELECT $1, given.key, ${MARK}, $3, ${NOW} + $4 FROM json_each($2) AS given WHERE true ORDER BY given.key
    ON CONFLICT (stream, item) DO UPDATE SET mark = excluded.mark, batch = excluded.batch, expires_at = excluded.expires_at`;
const OPEN_BATCH = `INSERT INTO effects_seen_batches (key, run, number, state, expires_at)
    VALUES ($1, $2, $3, 'made', ${NOW} + $4)
    ON CONFLICT (key) DO UPDATE SET expires_at = excluded.expires_at`;
const CONFIRM = `UPDATE effects_seen_batches SET state = CASE WHEN key = $1 THEN 'sent' ELSE 'made' END
    WHERE run = $2 AND number = $3 AND state <> 'seen'`;
const COMPLETE = `UPDATE effects_seen_batches SET state = 'seen'
    WHERE run = $2 AND (key = $1 OR (state = 'sent' AND number < $3))`;

function valuesOf({ key, run, number }: Batch): SqlValue[] {
    return [key, run, number];
}

function inParts(marks: Marks): string[] {
    const fields = Array.from(marks, ([item, mark]) => `${JSON.stringify(item)}:${mark}`);
    const count = Math.ceil(fields.length / MAX_ITEMS);
    return Array.from({ length: count }, (_, at) => `{${fields.slice(at * MAX_ITEMS, (at + 1) * MAX_ITEMS).join()}}`);
}

/** What `changedOnly` remembers of each list's items. */
export class SeenRows {
    public constructor(private readonly database: Database) {}

    /** It leaves out the items that are seen. A row that has less than `renewMs` to live is `aging`. */
    public async compare(stream: string, marks: Marks, renewMs: number): Promise<Map<string, Standing>> {
        const standings = new Map<string, Standing>();
        for (const part of inParts(marks)) {
            const values = [stream, part, renewMs];
            const rows = await this.database.read<{ item: string; standing: Standing }>(COMPARE, values);
            for (const { item, standing } of rows) standings.set(item, standing);
        }
        return standings;
    }

    /** Without a `batch` the items count as seen at once. */
    public async mark(stream: string, marks: Marks, keepMs: number, batch?: Batch): Promise<void> {
        const opening: Statement[] = batch ? [{ sql: OPEN_BATCH, values: [...valuesOf(batch), keepMs] }] : [];
        for (const part of inParts(marks))
            await this.database.writeAll([
                ...opening,
                { sql: MARK_ITEMS, values: [stream, part, batch?.key ?? null, keepMs] },
            ]);
    }

    public async confirm(batch: Batch): Promise<void> {
        await this.database.write(CONFIRM, valuesOf(batch));
    }

    /** Makes the batches of a run count, up to its `last`. */
    public async complete(last: Batch): Promise<void> {
        await this.database.write(COMPLETE, valuesOf(last));
    }

    public forget(stream: string): Promise<void> {
        return deleteInBatches(this.database, 'effects_seen', { sql: 'stream = $1', values: [stream] }, 'stream, item');
    }

    public async prune(now: number): Promise<void> {
        const where = { sql: 'expires_at <= $1', values: [now] };
        await deleteInBatches(this.database, 'effects_seen', where, 'stream, item');
        await deleteInBatches(this.database, 'effects_seen_batches', where);
    }
}
