import { randomBytes } from 'node:crypto';
import { createConnection } from 'mysql2/promise';
import { sqlContract, sqlEffects } from '../effects/sql-contract';
import { startRelay } from '../effects/support';
import { closedUrl } from '../support/api';
import { afterTest } from '../support/cleanup';
import { freshPostgresUrl, onPostgres } from '../support/stores';
import { type NodeReply, oneEffect, startEffects } from '../support/worker';

async function freshMysqlUrl() {
    const url = new URL(process.env.TEST_MYSQL_URL!);
    const connection = await createConnection(url.href);
    const name = `effects_test_${randomBytes(6).toString('hex')}`;
    await connection.query(`CREATE DATABASE ${name} CHARACTER SET utf8mb4`);
    afterTest(() => connection.query(`DROP DATABASE ${name}`).finally(() => connection.end()));
    url.pathname = name;
    return url.href;
}

/** A connection of the test's own. */
async function mysqlSession(url: string) {
    const connection = await createConnection(url);
    afterTest(() => connection.end());
    return async (sql: string) => (await connection.query(sql))[0] as any[];
}

const ending = ({ code, headers }: NodeReply) =>
    `${code} ${headers['effect-status']}${headers['effect-uncertain'] ? ' uncertain' : ''}`;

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

test('MariaDB computes with exact numbers, and never takes text for one', async () => {
    const { call } = await sqlEffects(await freshMysqlUrl(), {
        make: "CREATE TABLE u (price DECIMAL(6, 2), code VARCHAR(9), size ENUM('2', '1'))",
        fill: "INSERT INTO u VALUES (0.30, '007', $(v)), (5, 'token', $(v))",
        getAtLeast: 'SELECT price FROM u WHERE price - $(id) >= $(v) LIMIT 1',
        getExactly: 'SELECT price FROM u WHERE price - $(id) = $(v) AND $(v) = price - 0.1',
        getByCode: 'SELECT 1 FROM u WHERE code = $(v) OR $(v) = code OR code IN ($(v), $(v)) OR code IN ($(v))',
        getSize: 'SELECT size FROM u WHERE size = $(v) LIMIT $(v)',
        getEither: "SELECT code FROM u WHERE code LIKE '$(v)%' || price = $(id)",
        getSum: 'SELECT $(id) + $(v) sum',
        getLoosely: 'SELECT 1 FROM u WHERE code = COALESCE($(v), 1)',
        dropLoosely: 'DELETE FROM u WHERE code = COALESCE($(v), 1)',
    });
    await call('make');
    await call('fill', { v: 1 });
    for (const node of ['getAtLeast', 'getExactly'])
        expect((await call(node, { id: 0.1, v: 0.2 })).body).toBe('[{"price":0.30}]');
    for (const v of [0, 7, false]) expect((await call('getByCode', { v })).json).toEqual([]);
    for (const node of ['getLoosely', 'dropLoosely'])
        expect((await call(node, { v: 0 })).headers['effect-reason']).toContain('takes text for a number');
    expect((await call('getEither', { v: 0, id: 5 })).json).toHaveLength(2);
    expect((await call('getSize', { v: 1 })).json).toEqual([{ size: '1' }]);
    for (const [v, sum] of [
        ['9007199254740993', '9007199254740994'],
        ['18446744073709551616', '18446744073709551617'],
        ['1e-7', '1.0000001'],
        ['1e300', '1e+300'],
    ])
        expect((await call('getSum', `{"id":1,"v":${v}}`)).body).toBe(`[{"sum":${sum}}]`);
});

test('MariaDB gives the id of a new row, with every digit', async () => {
    const { call } = await sqlEffects(await freshMysqlUrl(), {
        make: 'CREATE TABLE u (id BIGINT AUTO_INCREMENT PRIMARY KEY)',
        put: 'INSERT INTO u VALUES ($(id))',
    });
    await call('make');
    expect((await call('put')).json).toEqual({ rowCount: 1, insertId: 1, rows: [] });
    await call('put', '{"id":9007199254740992}');
    expect((await call('put')).body).toContain('"insertId":9007199254740993,');
});

test('on MariaDB a failed write is uncertain when a part of it may have stayed', async () => {
    const url = await freshMysqlUrl();
    const other = await mysqlSession(url);
    const { call } = await sqlEffects(
        url,
        {
            run: 'CALL p($(id), $(v))',
            update: "/* plain */ UPDATE t SET name = 'x' WHERE id = 0",
            fillLog: 'INSERT INTO log VALUES (1), (1)',
            emptyLog: "DELETE FROM log RETURNING repeat('x', 2000)",
            empty: "DELETE FROM t WHERE id = 9 RETURNING repeat('x', 2000)",
        },
        { env: { MAX_REPLY_BYTES: '1000' } },
    );
    await other('CREATE TABLE log (id INT PRIMARY KEY) ENGINE = MyISAM');
    await other(`CREATE PROCEDURE p(n INT, how TEXT) BEGIN
        SET innodb_lock_wait_timeout = 1;
        INSERT INTO t VALUES (n, how);
        IF how LIKE 'commit%' THEN COMMIT; ELSEIF how = 'create' THEN CREATE TABLE u (a INT); END IF;
        IF how LIKE '%refuse' THEN SIGNAL SQLSTATE '45000'; END IF;
        UPDATE t SET name = 'x' WHERE id = 0;
    END`);
    for (const id of [0, 9]) await call('add', { id });
    await other('START TRANSACTION');
    await other('SELECT * FROM t WHERE id = 0 FOR UPDATE');
    const endings = [];
    for (const [id, v] of ['commit', 'create', 'commit, refuse', 'wait', 'refuse'].entries())
        endings.push(ending(await call('run', { id: id + 1, v })));
    for (const node of ['update', 'fillLog', 'emptyLog', 'empty']) endings.push(ending(await call(node)));
    const uncertain = '1006 502 uncertain';
    expect(endings).toEqual([
        uncertain,
        uncertain,
        uncertain,
        '1001 503',
        '1006 400',
        '1001 503',
        uncertain,
        uncertain,
        '1006 413',
    ]);
    expect((await call('getAll')).json.map(({ id }: any) => id)).toEqual([0, 1, 2, 3, 9]);
});

test.each([
    ['committed', 'INSERT INTO t VALUES ($(id) + 10, NULL); COMMIT; START TRANSACTION'],
    ['written to MyISAM', 'INSERT INTO log VALUES ($(id))'],
])('on MariaDB the loser of a deadlock is uncertain once it has %s', async (_, first) => {
    const { call } = await sqlEffects(await freshMysqlUrl(), {
        make: 'CREATE TABLE log (id INT) ENGINE = MyISAM',
        cross: `BEGIN NOT ATOMIC ${first}; UPDATE t SET name = 'a' WHERE id = $(id); DO sleep(1); UPDATE t SET name = 'a' WHERE id = $(v); END`,
    });
    await call('make');
    for (const id of [1, 2]) await call('add', { id });
    const replies = await Promise.all([call('cross', { id: 1, v: 2 }), call('cross', { id: 2, v: 1 })]);
    expect(replies.map(ending).sort()).toEqual(['0 200', '1006 502 uncertain']);
});

test('a write is uncertain when a proxy says that it has lost MariaDB', async () => {
    const query = "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 2013";
    const { call } = await startEffects(oneEffect('Sql.Execute', { connection: await freshMysqlUrl(), query }));
    expect(ending(await call('e'))).toBe('1006 502 uncertain');
});

test("a write is repeated while MariaDB's user has all the connections that it may", async () => {
    const url = new URL(await freshMysqlUrl());
    const admin = await mysqlSession(url.href);
    const user = `${url.pathname.slice(1)}@'127.0.0.1'`;
    await admin(`CREATE USER ${user} WITH MAX_USER_CONNECTIONS 1`);
    afterTest(() => admin(`DROP USER ${user}`));
    Object.assign(url, { username: url.pathname.slice(1), password: '', pathname: '' });
    await mysqlSession(url.href);
    const { call } = await startEffects(oneEffect('Sql.Execute', { connection: url.href, query: 'SELECT 1' }));
    const reply = await call('e');
    expect([ending(reply), reply.headers['effect-reason']]).toEqual([
        '1001 503',
        expect.stringContaining('max_user_connections'),
    ]);
});

test('PostgreSQL takes text as bytes in arrays and domains too, and as text elsewhere', async () => {
    const url = await freshPostgresUrl();
    await onPostgres('CREATE DOMAIN file AS bytea; CREATE TABLE u (a file, b bytea[], c text, d jsonb)', url);
    const { call } = await sqlEffects(url, {
        put: 'INSERT INTO u VALUES ($(v), $(= [v])::bytea[], $(v), $(= {v: v})) RETURNING *',
        getBroken: 'SELECT nothing FROM u WHERE a = $(v)',
        getIn: 'SELECT c FROM u WHERE a IN ($(v))',
    });
    const v = 'C:\\\\share';
    const bytes = Buffer.from(v).toString('base64');
    expect((await call('put', { v })).json.rows).toEqual([{ a: bytes, b: [bytes], c: v, d: { v } }]);
    expect(ending(await call('getBroken', { v }))).toBe('1006 400');
    expect((await call('getIn', { v: [v] })).json).toEqual([{ c: v }]);
});

test('in PostgreSQL a value widens no regular expression, SIMILAR TO or ALL', async () => {
    const { call } = await sqlEffects(
        await freshPostgresUrl(),
        {
            get: "SELECT id FROM t WHERE name ~* '^$(v)$' OR name SIMILAR TO '$(v)' OR name ILIKE ANY (ARRAY['$(v)%'])",
            drop: 'DELETE FROM t WHERE id <> ALL($(v))',
        },
        { parameters: ['v'] },
    );
    const values = ['.*', '%', '(a|b)', 'a'];
    for (const [id, v] of values.entries()) await call('add', { id, v });
    for (const [id, v] of values.entries()) expect((await call('get', { v })).json).toEqual([{ id }]);
    expect((await call('drop', { v: [] })).headers['effect-reason']).toContain('empty list');
});

test('PostgreSQL refuses a wrong number of parameters, and an unknown database or user, for good', async () => {
    const url = await freshPostgresUrl();
    for (const [changes, query, expected] of [
        [{}, 'SELECT $1::int', '1006 400'],
        [{ pathname: 'effects_test_none' }, 'SELECT 1', '1006 400'],
        [{ username: 'effects_test_none' }, 'SELECT 1', '1006 401'],
    ] as const) {
        const connection = Object.assign(new URL(url), changes).href;
        const { call } = await startEffects(oneEffect('Sql.Execute', { connection, query }));
        expect(ending(await call('e'))).toBe(expected);
    }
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
