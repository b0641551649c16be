import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';
import { sqlContract, sqlEffects } from '../effects/sql-contract';
import { startRelay } from '../effects/support';
import { closedUrl } from '../support/api';
import { afterTest, tempFolder } from '../support/cleanup';
import { freshPostgresUrl, onPostgres } from '../support/stores';
import { oneEffect, startEffects } from '../support/worker';

/** A PgBouncer in transaction mode, which reaches a new database through a relay. */
async function startPgBouncer(settings = '') {
    const direct = await freshPostgresUrl();
    const { port: serverPort, pathname, username } = new URL(direct);
    const relay = await startRelay(Number(serverPort));
    const { port } = new URL(await closedUrl());
    const folder = tempFolder();
    chmodSync(folder, 0o755);
    writeFileSync(join(folder, 'users'), '"shop" "open-sesame"\n');
    writeFileSync(
        join(folder, 'pgbouncer.ini'),
        `[databases]
shop = host=127.0.0.1 port=${relay.port} dbname=${pathname.slice(1)} user=${username}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = md5
auth_file = ${join(folder, 'users')}
pool_mode = transaction
${settings}
`,
    );
    // It refuses to run as root.
    const asUser = process.getuid?.() === 0 ? ['-u', 'postgres'] : [];
    const child = spawn('/usr/sbin/pgbouncer', [...asUser, join(folder, 'pgbouncer.ini')]);
    const exited = once(child, 'exit');
    afterTest(async () => void (child.kill('SIGKILL') && (await exited)));
    let log = '';
    await new Promise((resolve, reject) => {
        child.stderr.on('data', (chunk) => (log += chunk).includes('process up') && resolve(undefined));
        exited.then(() => reject(new Error(log)), reject);
    });
    return { url: `postgres://shop:open-sesame@127.0.0.1:${port}/shop`, direct, relay };
}

sqlContract(async () => (await startPgBouncer()).url, 'SELECT pg_sleep(5)');

test('a server that is lost behind the pooler is repeated before the commit, and uncertain after it', async () => {
    const { url, direct, relay } = await startPgBouncer();
    const { call, again } = await sqlEffects(url, {});
    relay.cutAfter = 'COMMIT';
    expect(await call('add', { id: 1 })).toMatchObject({
        code: '1006',
        headers: { 'effect-status': '502', 'effect-uncertain': 'true' },
    });
    relay.cutAfter = 'INSERT';
    const first = await call('add', { id: 2 });
    expect([first.code, (await again(first)).code]).toEqual(['1001', '0']);
    relay.cutAfter = 'SELECT';
    expect((await call('getAll')).code).toBe('1001');
    expect(await onPostgres('SELECT id::int FROM t ORDER BY id', direct)).toEqual([{ id: 1 }, { id: 2 }]);
});

test.each([
    ['default_pool_size = 1\nquery_wait_timeout = 1', 'query_wait_timeout'],
    ['max_client_conn = 1', 'max_client_conn'],
])('a write is repeated while the pooler is full: %j', async (settings, words) => {
    const { url } = await startPgBouncer(settings);
    const holder = new Client(url);
    await holder.connect();
    await holder.query('BEGIN');
    const { call, again } = await startEffects(oneEffect('Sql.Execute', { connection: url, query: 'SELECT 1' }));
    const first = await call('e');
    await holder.query('COMMIT');
    await holder.end();
    expect(first).toMatchObject({ code: '1001', headers: { 'effect-reason': expect.stringContaining(words) } });
    expect((await again(first)).code).toBe('0');
});

test('a login or a database that the pooler refuses is not repeated', async () => {
    const { url } = await startPgBouncer();
    for (const [changes, status] of [
        [{ password: 'wrong' }, '401'],
        [{ username: 'nobody' }, '401'],
        [{ pathname: 'none' }, '400'],
    ] as const) {
        const connection = Object.assign(new URL(url), changes).href;
        const { call } = await startEffects(oneEffect('Sql.Query', { connection, query: 'SELECT 1' }));
        expect(await call('e')).toMatchObject({ code: '1006', headers: { 'effect-status': status } });
    }
});
