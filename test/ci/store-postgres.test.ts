import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { reply } from '../../src/effects/reply';
import { faultsContract } from '../ledger/faults-contract';
import { ledgerContract } from '../ledger/ledger-contract';
import { modelContract } from '../ledger/model-contract';
import { claim, recorded, sender, slowSender, startReplica } from '../ledger/replica';
import { databaseContract } from '../store/database-contract';
import { entriesContract } from '../store/entries-contract';
import { afterTest, eventually } from '../support/cleanup';
import { freshPostgresUrl, onPostgres, openStore } from '../support/stores';

describe.each([
    ['Database', databaseContract],
    ['Entries', entriesContract],
    ['Ledger', ledgerContract],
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

test('commits are durable even where the database is set to acknowledge early', async () => {
    const url = await freshPostgresUrl();
    await onPostgres(`ALTER DATABASE ${new URL(url).pathname.slice(1)} SET synchronous_commit = off`);
    expect(await openStore(url).database.read('SHOW synchronous_commit')).toEqual([{ synchronous_commit: 'on' }]);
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
