import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { openSqlite } from '../support/sqlite';
import { oneEffect, problemsOf, startEffects } from '../support/worker';
import { sqlContract, sqlEffects } from './sql-contract';

describe('SQLite', () => {
    sqlContract(
        () => 'sqlite:shop.db',
        'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3e8) SELECT count(*) FROM n',
    );

    test('values keep their types, and RETURNING gives rows', async () => {
        const { call } = await sqlEffects('sqlite:shop.db', {
            get: "SELECT 0.1 a, x'00ff' b, '007' c, $(v) d",
            put: 'INSERT INTO t VALUES (1, 2) RETURNING id',
        });
        expect((await call('get', { v: true })).json).toEqual([{ a: 0.1, b: 'AP8=', c: '007', d: 1 }]);
        expect((await call('put')).json).toEqual({ rowCount: 1, rows: [{ id: 1 }] });
    });

    test('unusual text, blobs and names come back as they went in', async () => {
        const { call } = await sqlEffects('sqlite:shop.db', {
            get: "SELECT $(v) a, x'' b, typeof($(= base64 decode(''))) c, 9007199254740993 - 1 > 0 \"1\", 2 __proto__ -- ; end",
        });
        expect((await call('get', { v: 'a\0b😀' })).body).toBe(
            '[{"1":1,"a":"a\\u0000b😀","b":"","c":"text","__proto__":2}]',
        );
    });

    test.each([
        ['INSERT INTO t VALUES (1, 2), (1, 3)', 'SQLITE_CONSTRAINT_PRIMARYKEY'],
        ['INSERT INTO t VALUES (1, 2); INSERT INTO t VALUES (2, 3)', 'more than one statement'],
        ['INSERT INTO t VALUES (?, $(v))', '\\"?\\" in the query has no value'],
        ['INSERT INTO t VALUES ($(v), :name)', '\\":name\\" in the query has no value'],
        ['INSERT INTO t VALUES (1, 2) RETURNING id, name id', 'Rename one with AS'],
    ])('%s is refused, and changes nothing', async (put, expected) => {
        const { call } = await sqlEffects('sqlite:shop.db', { put });
        const answer = await call('put', { v: 1 });
        expect(answer.code).toBe('1006');
        expect(answer.body + JSON.stringify(answer.headers)).toContain(expected);
        expect((await call('getAll')).json).toEqual([]);
    });

    test('a value is literal text in GLOB, a written backslash stays one, and a JSON list cannot widen', async () => {
        const statements = {
            getGlob: "SELECT id FROM t WHERE name GLOB '*$(v)'",
            getLike: "SELECT id FROM t WHERE name LIKE 'C:\\$(v)'",
            drop: 'DELETE FROM t WHERE id NOT IN (SELECT value FROM json_each($(v)))',
        };
        const { call } = await sqlEffects('sqlite:shop.db', statements, { parameters: ['v'] });
        for (const [id, v] of ['C:\\[*]', 'C:\\*'].entries()) await call('add', { id, v });
        expect((await call('getGlob', { v: '[*]' })).json).toEqual([{ id: 0 }]);
        expect((await call('getLike', { v: '*' })).json).toEqual([{ id: 1 }]);
        expect((await call('drop', { v: [] })).headers['effect-reason']).toContain('empty list');
    });

    test('SELECT * follows a table that has lost a column', async () => {
        const { call } = await sqlEffects('sqlite:shop.db', {
            get: 'SELECT * FROM t',
            alter: 'ALTER TABLE t DROP COLUMN name',
        });
        await call('add', { id: 1, v: 'a' });
        expect((await call('get')).json).toEqual([{ id: 1, name: 'a' }]);
        await call('alter');
        expect((await call('get')).json).toEqual([{ id: 1 }]);
    });

    test('a query does not create a missing file, and follows one that is replaced', async () => {
        const { call, folder } = await startEffects(
            oneEffect('Sql.Query', { connection: 'sqlite:a.db', query: 'SELECT * FROM t' }),
        );
        expect((await call('e')).headers['effect-reason']).toContain('there is no file');
        expect(existsSync(join(folder, 'a.db'))).toBe(false);
        for (const n of [1, 2]) {
            openSqlite(join(folder, 'new.db'), `CREATE TABLE t AS SELECT ${n} n`).close();
            renameSync(join(folder, 'new.db'), join(folder, 'a.db'));
            expect((await call('e')).json).toEqual([{ n }]);
        }
    });
});

test.each([
    [{ connection: 'sqlite:$(v).db' }, 'cannot depend on $(v)'],
    [{ connection: 'oracle://db' }, 'must start with sqlite:'],
    [{ connection: 'postgres://me:pa/ss@db/shop' }, 'percent-encoded'],
    [{ query: 'SELECT "$(v)" FROM t' }, 'inside quotes'],
    [{ query: "SELECT now() - INTERVAL '$(v) days'" }, 'inside quotes'],
    [{ query: 'SELECT $a$ $(v) $a$' }, 'inside quotes'],
    [{ query: 'SELECT 1 -- $(v)' }, 'inside a comment'],
    [{ query: "SELECT 1 WHERE a LIKE '$(v)'" }, 'Write LIKE $(v) to take the value as a pattern'],
    [{ query: "SELECT 1 WHERE a LIKE '%$(v)' ESCAPE ''" }, 'needs one character'],
    [{ query: '$(v)' }, 'whole statement'],
    [{ query: 'SELECT 1; SELECT 2' }, 'several statements'],
])('%j is reported at load', (args, expected) => {
    const config = oneEffect(
        'Sql.Query',
        { connection: 'postgres://db/shop', query: "SELECT ';a';", ...args },
        { parameters: ['v'] },
    );
    expect(problemsOf(config)).toEqual([expect.stringContaining(expected)]);
});
