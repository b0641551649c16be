import fc from 'fast-check';
import { startEffects } from '../support/worker';

/** Each statement becomes an effect, on a database that has the table `t`. Names that start with "get" are queries. */
export async function sqlEffects(
    connection: string,
    statements: Record<string, string>,
    { timeout = 20, env = {}, parameters = ['id?', 'v?'] } = {},
) {
    const create = 'CREATE TABLE t (id BIGINT PRIMARY KEY, name VARCHAR(200))';
    const effects = Object.entries({
        create,
        add: 'INSERT INTO t VALUES ($(id), $(v))',
        getAll: 'SELECT * FROM t ORDER BY id',
    })
        .map(([id, query]) => [id, query, 20] as const)
        .concat(Object.entries(statements).map(([id, query]) => [id, query, timeout as 20] as const))
        .map(([id, query, seconds]) => {
            const implementation = {
                id: id.startsWith('get') ? 'Sql.Query' : 'Sql.Execute',
                arguments: { connection, query, timeout: seconds },
            };
            return [id, { implementation, parameters: id in statements ? parameters : ['id?', 'v?'] }];
        });
    const worker = await startEffects({ effects: Object.fromEntries(effects) }, { env });
    expect((await worker.call('create')).headers).toMatchObject({ 'effect-outcome': 'ok' });
    return worker;
}

export function sqlContract(freshUrl: () => string | Promise<string>, slowQuery: string) {
    test('any text is stored and found as it is', async () => {
        const { call } = await sqlEffects(await freshUrl(), {
            get: "SELECT name FROM t WHERE id = $(id) /* it's */ AND name = $(v) -- ?",
        });
        let id = 0;
        const property = fc.asyncProperty(fc.string({ unit: 'grapheme' }), async (v) => {
            expect((await call('add', { id: ++id, v })).json).toEqual({ rowCount: 1, rows: [] });
            expect((await call('get', { id, v })).json).toEqual([{ name: v }]);
        });
        await fc.assert(property, {
            seed: 3,
            numRuns: 15,
            examples: [["'); DROP TABLE t; --"], ['\\'], ['$(id) ? $1']],
        });
    });

    test('64-bit ids keep every digit, alone and in a list', async () => {
        const { call } = await sqlEffects(await freshUrl(), { get: 'SELECT * FROM t WHERE id IN ($(id)) LIMIT $(v)' });
        for (const id of ['9007199254740992', '9007199254740993']) await call('add', `{"id":${id},"v":5}`);
        for (const id of ['9007199254740993', '[1,9007199254740993]']) {
            expect((await call('get', `{"id":${id},"v":5}`)).body).toBe('[{"id":9007199254740993,"name":"5"}]');
        }
    });

    test('an optional empty list matches nothing under IN and everything under NOT IN, and quoted text is bound', async () => {
        const where = (condition: string) => `SELECT id FROM t WHERE ${condition}`;
        const { call } = await sqlEffects(await freshUrl(), {
            getIn: where('id IN ($(v))'),
            getOut: where('id not in ( $(v) )'),
            getLike: where("name LIKE '%''$(v)%'"),
        });
        await call('add', { id: 1, v: "O'Neil" });
        const found = async (node: string, v?: unknown) => (await call(node, { v })).json.length;
        expect([await found('getIn', []), await found('getOut', []), await found('getOut', [1, 2])]).toEqual([0, 1, 0]);
        expect([await found('getLike', 'Ne'), await found('getLike', "' OR ''='"), await found('getLike')]).toEqual([
            1, 0, 0,
        ]);
    });

    test('a mandatory empty list is refused wherever it would widen the statement', async () => {
        const widening = {
            a: 'DELETE FROM t WHERE id NOT IN ($(v))',
            b: 'DELETE FROM t WHERE NOT (name IS NULL OR id IN ($(v)))',
            c: 'DELETE FROM t WHERE NOT id IN ($(this.v))',
            getD: 'SELECT * FROM t WHERE id NOT IN (SELECT id FROM t WHERE id IN ($(v)))',
            e: 'DELETE FROM t WHERE id NOT IN (0, $(v))',
        };
        const narrowing = 'DELETE FROM t WHERE id NOT IN (5) AND name IS NOT NULL AND id IN ($(v))';
        const { call } = await sqlEffects(await freshUrl(), { ...widening, narrowing }, { parameters: ['v'] });
        for (const id of [1, 2]) await call('add', { id, v: 'x' });
        for (const node of Object.keys(widening)) {
            expect(await call(node, { v: [] })).toMatchObject({
                code: '1006',
                headers: { 'effect-reason': expect.stringMatching(/v\) is (an empty list|a list)/) },
            });
        }
        expect((await call('narrowing', { v: [] })).json.rowCount).toBe(0);
        expect((await call('a', { v: [1] })).json.rowCount).toBe(1);
    });

    test('a value is literal text inside a written pattern, and a pattern when it stands alone', async () => {
        const url = await freshUrl();
        const joined = url.startsWith('mysql') ? "CONCAT('<', $(v), '%')" : "'<' || $(v) || '%'";
        const where = (condition: string) => `SELECT name FROM t WHERE ${condition} ORDER BY id`;
        const literal = {
            getQuoted: where("name LIKE '<$(v)>'"),
            getJoined: where(`name LIKE ${joined} AND id > 0`),
            getCalled: where("(lower(name) like lower('_$(v)_')) AND name LIKE '%$(v)%'"),
            getEscaped: where("name LIKE '<$(v)>' /* own */ ESCAPE '!'"),
        };
        const { call } = await sqlEffects(url, {
            ...literal,
            getWhole: where("name LIKE '$(v)'"),
            getPattern: where('name LIKE $(v)'),
            getEqual: where("name LIKE '%' AND name = '<$(v)>'"),
            getInner: where("name LIKE (SELECT '<a>' FROM t WHERE name = $(v))"),
        });
        const values = ['%', '_', '\\', '!', 'a', '\u0001', "'"];
        for (const [id, v] of values.entries()) await call('add', { id: id + 1, v: `<${v}>` });
        for (const node of [...Object.keys(literal), 'getEqual']) {
            for (const v of values)
                expect([node, (await call(node, { v })).json]).toEqual([node, [{ name: `<${v}>` }]]);
        }
        expect((await call('getWhole', { v: '%' })).json).toEqual([]);
        expect((await call('getPattern', { v: '%' })).json).toHaveLength(values.length);
        expect((await call('getInner', { v: '<%>' })).json).toEqual([{ name: '<a>' }]);
    });

    test('a write is refused when a mandatory value in its pattern is empty', async () => {
        const statements = { drop: "DELETE FROM t WHERE name LIKE '$(v)%'" };
        const { call } = await sqlEffects(await freshUrl(), statements, { parameters: ['v'] });
        await call('add', { id: 1, v: 'x' });
        expect((await call('drop', { v: '' })).headers['effect-reason']).toContain('$(v) is empty');
        expect((await call('drop', { v: 'x' })).json.rowCount).toBe(1);
    });

    test('numbers are compared as numbers', async () => {
        const url = await freshUrl();
        const { call } = await sqlEffects(url, {
            get: `SELECT ${url.startsWith('sqlite') ? 'max' : 'GREATEST'}($(id), $(v)) a, CASE WHEN $(id) < $(v) THEN 1 ELSE 0 END b`,
        });
        for (const v of ['10', '10.5', '9007199254740993'])
            expect((await call('get', `{"id":9,"v":${v}}`)).body).toBe(`[{"a":${v},"b":1}]`);
    });

    test('bytes are stored and found as they are', async () => {
        const url = await freshUrl();
        const bytes = url.startsWith('sqlite') ? 'CAST($(= base64 decode(v)) AS BLOB)' : '$(= base64 decode(v))';
        const { call } = await sqlEffects(url, {
            make: `CREATE TABLE u (id INT, data ${url.startsWith('postgres') ? 'BYTEA' : 'BLOB'})`,
            put: `INSERT INTO u VALUES ($(id), ${bytes})`,
            get: `SELECT data FROM u WHERE id = $(id) AND data = ${bytes}`,
        });
        await call('make');
        const samples = ['C:\\\\share', 'C:\\share', '\\x41', '\\101', 'a\0b', '', '\ufeffÅ😀', [255, 92, 92, 0]];
        for (const [id, sample] of samples.entries()) {
            const v = Buffer.from(sample as string).toString('base64');
            expect((await call('put', { id, v })).code).toBe('0');
            expect((await call('get', { id, v })).json).toEqual([{ data: v }]);
        }
    });

    test('a query cannot write', async () => {
        const attempts = {
            getA: 'DELETE FROM t',
            getB: 'DELETE FROM t RETURNING id',
            getC: 'SELECT 1; DELETE FROM t',
            getD: 'COMMIT; DELETE FROM t',
            getE: 'DROP TABLE t',
        };
        const { call } = await sqlEffects(await freshUrl(), attempts);
        await call('add', { id: 1 });
        for (const node of Object.keys(attempts))
            expect(await call(node)).toMatchObject({ code: '1006', headers: { 'effect-status': '400' } });
        expect((await call('getAll')).json).toEqual([{ id: 1, name: null }]);
    });

    test('a broken constraint is 409, and many writers at once all succeed', async () => {
        const { call } = await sqlEffects(await freshUrl(), {});
        await call('add', { id: 0 });
        expect(await call('add', { id: 0 })).toMatchObject({ code: '1006', headers: { 'effect-status': '409' } });
        await Promise.all(Array.from({ length: 25 }, (_, index) => call('add', { id: index + 1 })));
        expect((await call('getAll')).json).toHaveLength(26);
    });

    test('a result that is too large, or would lose a column, is refused', async () => {
        const statements = { getTwice: 'SELECT id, name AS id FROM t', getMany: 'SELECT a.name FROM t a, t b' };
        const { call } = await sqlEffects(await freshUrl(), statements, { env: { MAX_REPLY_BYTES: '1000' } });
        for (const id of [1, 2, 3]) await call('add', { id, v: 'x'.repeat(200) });
        expect((await call('getMany')).headers).toMatchObject({
            'effect-status': '413',
            'effect-reason': expect.stringContaining('MAX_REPLY_BYTES'),
        });
        expect((await call('getTwice')).headers['effect-reason']).toContain('two columns named "id"');
        expect((await call('getAll')).json).toHaveLength(3);
    });

    test('a slow query times out, and the next one runs', async () => {
        const { call } = await sqlEffects(await freshUrl(), { getSlow: slowQuery }, { timeout: 0.5 });
        expect(await call('getSlow')).toMatchObject({ code: '1001', headers: { 'effect-status': '408' } });
        expect((await call('getAll')).json).toEqual([]);
    });
}
