import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { Client } from 'pg';
import { reply } from '../../src/effects/reply';
import { faultsContract } from '../ledger/faults-contract';
import { ledgerContract } from '../ledger/ledger-contract';
import { modelContract } from '../ledger/model-contract';
import { settlingContract } from '../ledger/settling-contract';
import { claim, recorded, sender, slowSender, startReplica } from '../ledger/replica';
import { databaseContract } from '../store/database-contract';
import { entriesContract } from '../store/entries-contract';
import { afterTest, eventually } from '../support/cleanup';
import { freshPostgresUrl, onPostgres, openStore } from '../support/stores';

describe.each([
    ['Database', databaseContract],
    ['Entries', entriesContract],
    ['Ledger', ledgerContract],
    ['Settling', settlingContract],
    ['Faults', faultsContract],
    ['Model', modelContract],
])('%s on PostgreSQL', (_, contract) => contract(freshPostgresUrl));

/** A new database behind a relay. `down` cuts and refuses connections; `mute` drops the server's answers. */
async function relayedDatabase() {
    const direct = await freshPostgresUrl();
    const target = new URL(direct);
    const sockets = new Set<Socket>();
    let mode = 'up';
    const server = createServer((client) => {
        if (mode === 'down') return void client.destroy();
        const upstream = connect(Number(target.port || 5432), target.hostname);
        client.pipe(upstream).on('data', (bytes) => mode === 'up' && client.write(bytes));
        for (const socket of [client, upstream]) {
            sockets.add(socket);
            socket.on('error', () => undefined).on('close', () => (client.destroy(), upstream.destroy()));
        }
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const set = (next: 'up' | 'down' | 'mute') => {
        mode = next;
        if (next === 'down') for (const socket of sockets) socket.destroy();
    };
    afterTest(() => (set('down'), server.close()));
    const url = new URL(direct);
    url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    url.password ||= 'hunter2';
    return { url: url.href, password: url.password, direct, set };
}

test('a store that is down at first opens later, and its error has no password', async () => {
    const { url, password, set } = await relayedDatabase();
    const { entries } = openStore(url);
    set('down');
    const error = await entries.get('a').catch((failure) => failure);
    expect(error).toMatchObject({ code: 'store', message: expect.stringContaining('postgres://127.0.0.1') });
    expect(error.message).not.toContain(`:${password}@`);
    set('up');
    expect(await entries.get('a')).toBeUndefined();
});

test('a restart of the store in mid-call loses nothing and doubles nothing', async () => {
    const { url, set } = await relayedDatabase();
    const { ledger } = startReplica(url);
    const { send, started, finish } = slowSender();
    void ledger.once(claim(), send);
    await started;
    set('down');
    finish(reply(201));
    expect(await ledger.once(claim({ answerBy: Date.now() + 200 }), send)).toEqual({ state: 'running' });
    expect(await ledger.once(claim({ key: 'other' }), send)).toMatchObject({ state: 'unavailable' });
    set('up');
    expect(await startReplica(url).ledger.once(claim({ collecting: true }), send)).toMatchObject(recorded(201));
    expect(send).toHaveBeenCalledTimes(1);
});

test('a claim whose answer never comes times out, and another replica then sends it once', async () => {
    const { url, direct, set } = await relayedDatabase();
    const { ledger } = startReplica(url, { leaseMs: 30_000 });
    await ledger.once(claim({ key: 'first' }), sender());
    const send = sender();
    set('mute');
    expect(await ledger.once(claim(), send)).toMatchObject({
        state: 'unavailable',
        reason: expect.stringContaining('timeout'),
    });
    expect(await onPostgres(`SELECT state FROM effects_ledger WHERE key = 'k'`, direct)).toEqual([
        { state: 'running' },
    ]);
    set('up');
    expect(await startReplica(direct, { leaseMs: 30_000 }).ledger.once(claim(), send)).toMatchObject(recorded(201));
    expect(send).toHaveBeenCalledTimes(1);
});

test('connections that the server ends, idle or in a transaction, do not crash the process', async () => {
    const url = await freshPostgresUrl();
    const { entries, database } = openStore(url);
    await Promise.all(['a', 'b', 'c'].map((key) => entries.set(key, '1')));
    const interrupted = database.writeAll([{ sql: 'SELECT pg_sleep(5)', values: [] }]).catch((error) => error.code);
    const others = 'FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()';
    await eventually(async () => (await onPostgres(`SELECT 1 ${others} AND wait_event = 'PgSleep'`, url)).length);
    await onPostgres(`SELECT pg_terminate_backend(pid) ${others}`, url);
    expect(await interrupted).toBe('store');
    expect(await eventually(() => entries.get('a').catch(() => undefined))).toMatchObject({ value: '1' });
});

const SET_AMOUNT = 'UPDATE things SET amount = amount + 1 WHERE key = $1 RETURNING xmin::text AS transaction';

async function storeWithThings() {
    const url = await freshPostgresUrl();
    await onPostgres(`CREATE TABLE things AS SELECT unnest('{a,b,c}'::text[]) AS key, 0 AS amount`, url);
    const { database } = openStore(url);
    const amounts = async () =>
        (await onPostgres('SELECT amount FROM things ORDER BY key', url)).map((row) => row.amount);
    return { url, database, amounts, add: (key: string) => database.write(SET_AMOUNT, [key]) };
}

test('writes made at once share a transaction', async () => {
    const { add } = await storeWithThings();
    const [first, ...others] = await Promise.all(['a', 'b', 'c'].map(add));
    expect(first).toEqual([{ transaction: expect.any(String) }]);
    expect(others).toEqual([first, first]);
});

test('a locked row holds up only the write and the read that need it', async () => {
    const { url, database, add, amounts } = await storeWithThings();
    const holder = new Client(url);
    await holder.connect();
    afterTest(() => holder.end());
    await holder.query(`BEGIN; SELECT pg_advisory_xact_lock(1); SELECT FROM things WHERE key = 'b' FOR UPDATE`);
    const [first, held, last] = ['a', 'b', 'c'].map(add);
    const heldRead = database.read('SELECT pg_advisory_xact_lock(1)');
    await Promise.all([first, last, database.read('SELECT 1')]);
    expect(await amounts()).toEqual([1, 0, 1]);
    await holder.query('COMMIT');
    await Promise.all([held, heldRead]);
    expect(await amounts()).toEqual([1, 1, 1]);
});

test('replicas that write the same rows in opposite orders all succeed, once', async () => {
    const { url, database, amounts } = await storeWithThings();
    const other = openStore(url).database;
    await Promise.all([database.read('SELECT 1'), other.read('SELECT 1')]);
    const slowly = (on: typeof database, keys: string[]) =>
        keys.flatMap((key) => [on.write(SET_AMOUNT, [key]), on.write('SELECT pg_sleep(0.1)')]);
    await Promise.all([...slowly(database, ['a', 'b']), ...slowly(other, ['b', 'a'])]);
    expect(await amounts()).toEqual([2, 2, 0]);
});

test('writes whose shared commit fails are all refused, and none is tried again', async () => {
    const { url, database, add, amounts } = await storeWithThings();
    await onPostgres('ALTER TABLE things ADD UNIQUE (key) DEFERRABLE INITIALLY DEFERRED', url);
    const results = await Promise.allSettled([add('a'), database.write(`INSERT INTO things VALUES ('b', 0)`)]);
    expect(results).toMatchObject([{ reason: { code: 'store' } }, { reason: { code: 'store' } }]);
    expect(await amounts()).toEqual([0, 0, 0]);
});

test('commits are durable even where the database is set to acknowledge early', async () => {
    const url = await freshPostgresUrl();
    await onPostgres(`ALTER DATABASE ${new URL(url).pathname.slice(1)} SET synchronous_commit = off`);
    expect(await openStore(url).database.read('SHOW synchronous_commit')).toEqual([{ synchronous_commit: 'on' }]);
});

test('a migration may take longer than a statement, as one that indexes a large store does', async () => {
    const url = await freshPostgresUrl();
    await onPostgres(
        `CREATE FUNCTION dawdle() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN
            IF current_query() LIKE ''%effects_ledger_case%'' THEN PERFORM pg_sleep(9.5); END IF;
        END';
        CREATE EVENT TRIGGER slow ON ddl_command_start EXECUTE FUNCTION dawdle()`,
        url,
    );
    const stores = [openStore(url), openStore(url)];
    const limits = await Promise.all(stores.map(({ database }) => database.read('SHOW statement_timeout')));
    expect(limits).toEqual(Array(2).fill([{ statement_timeout: '8s' }]));
});

test("other programs' tables are left alone, unless one has a name of ours", async () => {
    const url = await freshPostgresUrl();
    await onPostgres('CREATE TABLE effects_ledger (id INT)', url);
    const { entries } = openStore(url);
    await expect(entries.get('a')).rejects.toMatchObject({ code: 'configuration' });
    await onPostgres('ALTER TABLE effects_ledger RENAME TO ledger', url);
    expect(await entries.get('a')).toBeUndefined();
});

test('a database that cannot hold every character is refused', async () => {
    const { entries } = openStore(await freshPostgresUrl("ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0"));
    await expect(entries.get('a')).rejects.toMatchObject({
        code: 'configuration',
        message: expect.stringContaining('LATIN1'),
    });
});
