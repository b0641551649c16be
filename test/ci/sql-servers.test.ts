import { randomBytes } from 'node:crypto';
import { createConnection } from 'mysql2/promise';
import { sqlContract, sqlEffects } from '../effects/sql-contract';
import { startRelay } from '../effects/support';
import { closedUrl } from '../support/api';
import { afterTest } from '../support/cleanup';
import { freshPostgresUrl } from '../support/stores';
import { oneEffect, startEffects } from '../support/worker';

async function freshMysqlUrl() {
    const url = new URL(process.env.TEST_MYSQL_URL!);
    const connection = await createConnection(url.href);
    const name = `effects_test_${randomBytes(6).toString('hex')}`;
    await connection.query(`CREATE DATABASE ${name} CHARACTER SET utf8mb4`);
    afterTest(() => connection.query(`DROP DATABASE ${name}`).finally(() => connection.end()));
    url.pathname = name;
    return url.href;
}

describe.each([
    { name: 'PostgreSQL', fresh: () => freshPostgresUrl(), sleep: 'pg_sleep', beforeCommit: '1001' },
    { name: 'MariaDB', fresh: freshMysqlUrl, sleep: 'sleep', beforeCommit: '1006' },
])('$name', ({ fresh, sleep, beforeCommit }) => {
    sqlContract(fresh, `SELECT ${sleep}(5)`);

    test('a dropped connection is repeated only when the statement cannot have taken effect', async () => {
        const url = new URL(await fresh());
        const relay = await startRelay(Number(url.port));
        url.port = String(relay.port);
        const { call } = await sqlEffects(url.href, {});
        relay.cutAfter = 'COMMIT';
        expect(await call('add', { id: 1 })).toMatchObject({
            code: '1006',
            headers: { 'effect-status': '502', 'effect-uncertain': 'true' },
        });
        relay.cutAfter = 'INSERT';
        expect((await call('add', { id: 2 })).code).toBe(beforeCommit);
        relay.cutAfter = 'SELECT';
        expect((await call('getAll')).code).toBe('1001');
        expect((await call('getAll')).json).toEqual([{ id: 1, name: null }]);
    });

    test('a server that is down is repeated, and its password is not shown', async () => {
        const url = Object.assign(new URL(await fresh()), {
            port: new URL(await closedUrl()).port,
            password: 'open-sesame',
        });
        const { call, logs } = await startEffects(
            oneEffect('Sql.Execute', { connection: url.href, query: 'SELECT 1' }),
        );
        const reply = await call('e');
        expect(reply).toMatchObject({ code: '1001', headers: { 'effect-reason': expect.stringContaining('refused') } });
        expect(JSON.stringify([reply.headers, logs])).not.toContain('sesame');
    });

    test('the loser of a deadlock is repeated', async () => {
        const lock = (id: string) => `(SELECT id FROM t WHERE id = ${id} FOR UPDATE)`;
        const statement =
            sleep === 'sleep'
                ? `BEGIN NOT ATOMIC UPDATE t SET name = 'a' WHERE id = $(id); DO sleep(1); UPDATE t SET name = 'a' WHERE id = $(v); END`
                : `SELECT ${lock('$(id)')} a, pg_sleep(1), ${lock('$(v)')} b`;
        const { call } = await sqlEffects(await fresh(), { cross: statement });
        for (const id of [1, 2]) await call('add', { id });
        const replies = await Promise.all([call('cross', { id: 1, v: 2 }), call('cross', { id: 2, v: 1 })]);
        expect(replies.map(({ code, headers }) => `${code} ${headers['effect-status']}`).sort()).toEqual([
            '0 200',
            '1001 503',
        ]);
    });
});

test('PostgreSQL gives each type exactly', async () => {
    const columns = `10.50::numeric a, '2024-03-31'::date b, '2024-03-31 02:30:00.123456'::timestamp c, '{"n":9007199254740993}'::jsonb d,
        '\\x00ff'::bytea e, true f, ARRAY[9007199254740993, NULL] g, 'NaN'::float h, $(v)::jsonb i, 2 = ANY($(id)) j`;
    const { call } = await sqlEffects(await freshPostgresUrl(), {
        get: `SELECT ${columns}`,
        getZoned: "SELECT '2024-01-01 12:00+02'::timestamptz a",
    });
    expect((await call('get', { v: [1], id: [1, 2] })).body).toBe(
        '[{"a":10.50,"b":"2024-03-31","c":"2024-03-31T02:30:00.123456","d":{"n":9007199254740993},"e":"AP8=","f":true,"g":[9007199254740993,null],"h":"NaN","i":[1],"j":true}]',
    );
    expect(Date.parse((await call('getZoned')).json[0].a)).toBe(Date.parse('2024-01-01T10:00Z'));
});

test('MariaDB gives each type exactly, and a number never matches other text', async () => {
    const { call } = await sqlEffects(await freshMysqlUrl(), {
        make: 'CREATE TABLE u (a DECIMAL(6, 2), b DATE, c DATETIME(6), d JSON, e BLOB, f FLOAT, g TEXT)',
        fill: `INSERT INTO u VALUES (10.5, '2024-03-31', '2024-03-31 02:30:00.123456', $(v), x'00ff', 0.1, 'token')`,
        get: 'SELECT * FROM u',
        getByText: 'SELECT * FROM u WHERE g = $(v)',
    });
    await call('make');
    await call('fill', '{"v":{"n":9007199254740993}}');
    expect((await call('get')).body).toBe(
        '[{"a":10.50,"b":"2024-03-31","c":"2024-03-31T02:30:00.123456","d":{"n":9007199254740993},"e":"AP8=","f":0.1,"g":"token"}]',
    );
    expect((await call('getByText', { v: 0 })).json).toEqual([]);
});

test('MariaDB never drops the offset of a time without a word, and gives BIT as a number', async () => {
    const { call } = await sqlEffects(await freshMysqlUrl(), {
        make: 'CREATE TABLE u (at DATETIME, flag BIT(1))',
        fill: 'INSERT INTO u VALUES ($(v), $(id) + 0)',
        fillPlainly: 'INSERT INTO u (flag) VALUES ($(id))',
        get: 'SELECT flag FROM u WHERE at = $(v)',
        getText: 'SELECT $(v) v',
    });
    const reason = async (node: string, body: object) => (await call(node, body)).headers['effect-reason'];
    await call('make');
    await call('fill', { v: '2026-01-02T03:04:05', id: true });
    expect((await call('get', { v: '2026-01-02T03:04:05Z' })).json).toEqual([{ flag: 1 }]);
    expect(await reason('get', { v: '2026-01-02T03:04:05+02:00' })).toContain('no zone');
    expect(await reason('fill', { v: '2026-01-02T03:04:05Z' })).toContain('no zone');
    expect(await reason('fillPlainly', { id: true })).toContain('+ 0');
    expect((await call('getText', { v: '2026-01-02T03:04:05+02:00' })).code).toBe('0');
});

test.each(['ssl-mode=REQUIRED', 'sslmode=require', 'ssl=true', 'sslaccept=strict&useSSL=true'])(
    'a MySQL URL with %s never connects in clear text',
    async (query) => {
        const connection = `${process.env.TEST_MYSQL_URL}?${query}`;
        const { call } = await startEffects(oneEffect('Sql.Query', { connection, query: 'SELECT 1' }));
        expect((await call('e')).headers['effect-reason']).toMatch(/secure connection|certificate/);
    },
);

test('PostgreSQL names the placeholder that needs a type', async () => {
    const { call } = await sqlEffects(await freshPostgresUrl(), { get: 'SELECT 1 = $(id) a, $(v) IS NULL b' });
    expect((await call('get', { id: 1 })).headers['effect-reason']).toContain('$(v)::text');
});
