import { DatabaseError, Pool, type PoolClient, type QueryResult, TypeOverrides, types } from 'pg';
import { EffectError, messageOf, systemCodeOf } from '../base/errors';
import { settledWithin } from '../base/timers';
import { Batches, type Member, rejectAll } from './batches';
import { type Driver, NOW, type Query, type Row } from './driver';
import type { SqlValue, Statement } from './types';

const CONNECT_MS = 5000;
const STATEMENT_MS = 8000;
/** A migration indexes whole tables, and the other replicas wait for it. */
const MIGRATION_MS = 3_600_000;
const CLOCK = 'CAST(EXTRACT(EPOCH FROM statement_timestamp()) * 1000 AS BIGINT)';
/** Any number that other programs are unlikely to lock. */
const MIGRATION_LOCK = 7_305_521_119;
const DUPLICATE_TABLE = '42P07';

// A server or role may be set up to acknowledge before the disk has the data, or with stricter isolation.
const SESSION = `
    SET statement_timeout = ${STATEMENT_MS};
    SET idle_in_transaction_session_timeout = ${STATEMENT_MS};
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

// Writes that share a transaction lock their rows in any order, and must not wait long for one member's row.
const BEGIN_SHARED = 'BEGIN; SET LOCAL lock_timeout = 100';
/** A statement's time runs from when it is sent, so few may stand before it. */
const MOST_UNANSWERED = 500;

/** Results look as they do from SQLite. */
function plainTypes(): TypeOverrides {
    const overrides = new TypeOverrides();
    overrides.setTypeParser(types.builtins.INT8, Number);
    overrides.setTypeParser(types.builtins.NUMERIC, Number);
    overrides.setTypeParser(types.builtins.BOOL, (text) => Number(text === 't'));
    return overrides;
}

function ignore(): void {
    // A lost connection also fails the statement that was using it, and the pool opens another.
}

/** It is answered with its rows, or with undefined when it was undone because a statement changed no row. */
interface Write extends Member<Row[] | undefined> {
    readonly mustChange: boolean;
}

/** Why a transaction was rolled back: the server's error, or undefined for a statement that changed no row. */
interface Undone {
    readonly error: DatabaseError | undefined;
}

/** The statements that `send` starts leave in one write to the socket, before any is answered. */
function sendTogether<Item, Answer>(
    client: PoolClient,
    items: readonly Item[],
    send: (item: Item) => Promise<Answer>,
): Promise<Answer>[] {
    const { stream } = client.connection;
    stream.cork();
    const answers = items.map(send);
    stream.uncork();
    return answers;
}

class PostgresDriver implements Driver {
    public readonly isPostgres = true;
    private readonly prepared = new Map<string, { name: string; text: string }>();
    private readonly reads = new Batches<Member<Row[]>>((batch) => this.readAll(batch));
    private readonly writes = new Batches<Write>((batch) => this.commit(batch));

    public constructor(private readonly pool: Pool) {}

    public readonly read: Query = (sql, values) =>
        new Promise((resolve, reject) => this.reads.add({ statements: [{ sql, values }], resolve, reject }));

    public readonly write: Query = async (sql, values) => (await this.enqueue([{ sql, values }], false)) ?? [];

    public async change(sql: string, values: readonly SqlValue[]): Promise<number> {
        return (await this.write(`${sql} RETURNING 1`, values)).length;
    }

    public async writeAll(statements: readonly Statement[]): Promise<boolean> {
        return (await this.enqueue(statements, true)) !== undefined;
    }

    public async hasTable(name: string): Promise<boolean> {
        return (await this.read('SELECT 1 WHERE to_regclass($1) IS NOT NULL', [name])).length > 0;
    }

    public async exclusively(work: (query: Query) => Promise<void>): Promise<void> {
        const [{ server_encoding: encoding } = {}] = await this.read('SHOW server_encoding', []);
        if (encoding !== 'UTF8' && encoding !== 'SQL_ASCII') {
            const sentence = `The database of EFFECTS_STORE has the encoding ${String(encoding)}, which cannot hold every message.`;
            throw new EffectError('configuration', `${sentence} Use one created with ENCODING 'UTF8'.`);
        }
        try {
            await this.withClient(async (client) => {
                const query: Query = async (sql, values) => {
                    const text = sql.replaceAll(NOW, CLOCK);
                    const config = { text, values: [...values], query_timeout: MIGRATION_MS };
                    return (await client.query<Row>(config)).rows;
                };
                await client.query(`BEGIN; SET LOCAL statement_timeout = ${MIGRATION_MS}`);
                await query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
                await work(query);
                await query('COMMIT', []);
            });
        } catch (error) {
            if (systemCodeOf(error) !== DUPLICATE_TABLE) throw error;
            const sentence = `The database of EFFECTS_STORE holds another program's tables (${messageOf(error)}).`;
            throw new EffectError('configuration', `${sentence} Use another database or schema.`);
        }
    }

    public close(): Promise<void> {
        const drained = Promise.all([this.reads.drain(), this.writes.drain()]);
        return settledWithin(
            CONNECT_MS,
            drained.then(() => this.pool.end()),
        );
    }

    private enqueue(statements: readonly Statement[], mustChange: boolean): Promise<Row[] | undefined> {
        return new Promise((resolve, reject) => this.writes.add({ statements, mustChange, resolve, reject }));
    }

    /** A connection for each kind of statement, so that an operator's slow search holds up no message. */
    private async readAll(batch: readonly Member<Row[]>[]): Promise<void> {
        const sqlOf = ({ statements }: Member<Row[]>): string | undefined => statements[0]?.sql;
        const kinds = [...new Set(batch.map(sqlOf))].map((sql) => batch.filter((read) => sqlOf(read) === sql));
        await Promise.all(
            kinds.map((reads) => this.runApart(reads).catch((error: unknown) => rejectAll(reads, error))),
        );
    }

    /** Each member is one statement, and a transaction by itself. */
    private runApart(batch: readonly Member<Row[]>[]): Promise<void> {
        return this.withClient(async (client) => {
            const answers = sendTogether(client, batch, async ({ statements, resolve, reject }) => {
                try {
                    for (const statement of statements) resolve((await this.run(client, statement)).rows);
                } catch (error) {
                    reject(error);
                    throw error;
                }
            });
            await Promise.allSettled(answers);
            // A connection that has failed any of them is not used again.
            await Promise.all(answers);
        });
    }

    /** The writes share a transaction. When that is known to be rolled back, each is tried by itself. */
    private async commit(batch: readonly Write[]): Promise<void> {
        const alone = batch.length === 1 ? batch[0] : undefined;
        if (alone?.mustChange === false) return this.runApart(batch);
        const outcome = await this.withClient(async (client) => {
            // It is awaited, since statements that were sent behind a failed BEGIN would each commit.
            await client.query(alone ? 'BEGIN' : BEGIN_SHARED);
            const attempt = await this.attempt(client, batch);
            await client.query(attempt instanceof Map ? 'COMMIT' : 'ROLLBACK');
            return attempt;
        });
        if (outcome instanceof Map) batch.forEach((write) => write.resolve(outcome.get(write) ?? []));
        else if (alone === undefined) await Promise.all(batch.map((write) => this.commit([write]).catch(write.reject)));
        else if (outcome.error === undefined) alone.resolve(undefined);
        else alone.reject(outcome.error);
    }

    /** Gives the rows of each write. */
    private async attempt(client: PoolClient, batch: readonly Write[]): Promise<Map<Write, Row[]> | Undone> {
        const all = batch.flatMap((write) => write.statements.map((statement) => ({ write, statement })));
        const rows = new Map<Write, Row[]>();
        for (let start = 0; start < all.length; start += MOST_UNANSWERED) {
            const answers = sendTogether(
                client,
                all.slice(start, start + MOST_UNANSWERED),
                async ({ write, statement }) => {
                    const result = await this.run(client, statement);
                    rows.set(write, result.rows);
                    return !write.mustChange || result.rowCount !== 0;
                },
            );
            for (const answer of await Promise.allSettled(answers)) {
                if (answer.status === 'rejected') {
                    if (answer.reason instanceof DatabaseError) return { error: answer.reason };
                    throw answer.reason;
                }
                if (!answer.value) return { error: undefined };
            }
        }
        return rows;
    }

    private run(client: PoolClient, { sql, values }: Statement): Promise<QueryResult<Row>> {
        let prepared = this.prepared.get(sql);
        if (prepared === undefined) {
            prepared = { name: `effects_${this.prepared.size}`, text: sql.replaceAll(NOW, CLOCK) };
            this.prepared.set(sql, prepared);
        }
        return client.query<Row>({ name: prepared.name, text: prepared.text, values: values as SqlValue[] });
    }

    private async withClient<Result>(work: (client: PoolClient) => Promise<Result>): Promise<Result> {
        const client = await this.pool.connect();
        try {
            const result = await work(client);
            client.release();
            return result;
        } catch (error) {
            // Closing the connection rolls back, even when the server no longer answers.
            client.release(true);
            throw error;
        }
    }
}

export function connectPostgres(url: string): Driver {
    const pool = new Pool({
        connectionString: url,
        fallback_application_name: 'orchesty-effects',
        connectionTimeoutMillis: CONNECT_MS,
        // For a server that has gone silent, and so cannot report its own timeout.
        query_timeout: STATEMENT_MS + 1000,
        keepAlive: true,
        pipeline: true,
        allowExitOnIdle: true,
        types: plainTypes(),
        // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits it, despite its type
        onConnect: (client) => client.on('error', ignore).query(SESSION),
    });
    return new PostgresDriver(pool.on('error', ignore));
}
