import fc from 'fast-check';
import { NOW } from '../../src/store/driver';
import { deleteInBatches } from '../../src/store/prune';
import { openStore } from '../support/stores';

const INSERT = 'INSERT INTO things (key, amount) VALUES ($1, $2)';

export function databaseContract(freshUrl: () => string | Promise<string>) {
    async function withTable() {
        const url = await freshUrl();
        const store = openStore(url);
        await store.database.write('CREATE TABLE things (key TEXT PRIMARY KEY, amount BIGINT)');
        const keys = async () =>
            (await store.database.read<{ key: string }>('SELECT key FROM things ORDER BY key')).map(({ key }) => key);
        return { ...store, url, keys };
    }

    test('asking whether the store exists, or pruning it, does not create it', async () => {
        const url = await freshUrl();
        const store = openStore(url);
        await store.prune();
        expect([await store.database.exists(), await store.database.exists()]).toEqual([false, false]);
        await store.entries.get('a');
        expect(await openStore(url).database.exists()).toBe(true);
    });

    test('several processes may create the store at once', async () => {
        const url = await freshUrl();
        const stores = Array.from({ length: 6 }, () => openStore(url));
        await Promise.all(stores.map(({ entries }, index) => entries.set(`k${index}`, 'v')));
        expect(await stores[0]!.database.read('SELECT COUNT(*) AS n FROM effects_entries')).toEqual([{ n: 6 }]);
    });

    test('a store from a newer version is refused, and a failed open is tried again', async () => {
        const url = await freshUrl();
        const newer = openStore(url).database;
        await newer.write('INSERT INTO effects_schema (version) VALUES (99)');
        const { entries } = openStore(url);
        await expect(entries.get('a')).rejects.toMatchObject({
            code: 'configuration',
            message: expect.stringMatching(/newer version .* format is 99/),
        });
        await newer.write('DELETE FROM effects_schema WHERE version = 99');
        expect(await entries.get('a')).toBeUndefined();
    });

    test('a store of format 3 keeps its completed runs of changedOnly', async () => {
        const url = await freshUrl();
        const { database, seen } = openStore(url);
        const [marks, batch] = [new Map([['a', 1]]), { key: 'k', run: 'r', number: 0 }];
        await seen.mark('s', marks, 1e9, batch);
        await seen.complete(batch);
        await database.write('DROP INDEX effects_seen_batches_run');
        await database.write('ALTER TABLE effects_seen_batches DROP COLUMN number');
        await database.write('CREATE INDEX effects_seen_batches_run ON effects_seen_batches (run)');
        await database.write('DELETE FROM effects_schema WHERE version > 3');
        const later = openStore(url);
        expect(await later.database.read('SELECT number, state FROM effects_seen_batches')).toEqual([
            { number: 0, state: 'seen' },
        ]);
    });

    test('values may repeat and come in any order, and times come back as numbers', async () => {
        const { database } = await withTable();
        const sql = `INSERT INTO things (amount, key) VALUES ($2, $1 || '$2' || $1) RETURNING key, amount, ${NOW} AS now`;
        const [row] = await database.write<any>(sql, ['k', Number.MAX_SAFE_INTEGER]);
        expect(row).toMatchObject({ key: 'k$2k', amount: Number.MAX_SAFE_INTEGER });
        expect(Math.abs(row.now - Date.now())).toBeLessThan(60_000);
    });

    test('any text survives, NUL and half surrogate pairs included', async () => {
        const { database } = await withTable();
        const unit = fc.constantFrom(
            '\0',
            '\ud800',
            '\udc00',
            '\uffff',
            '0000',
            'd800',
            'æ',
            '😀',
            "'",
            '\\',
            '\ufeff',
        );
        const property = fc.asyncProperty(fc.string({ unit }), async (key) => {
            await database.writeAll([{ sql: INSERT, values: [key, 1] }]);
            expect(await database.write('DELETE FROM things WHERE key = $1 RETURNING key', [key])).toEqual([{ key }]);
        });
        await fc.assert(property, { seed: 1, numRuns: 100 });
    });

    test('a failing statement does not fail those written with it', async () => {
        const { database, keys } = await withTable();
        const results = await Promise.allSettled([
            database.write(INSERT, ['a', 1]),
            database.write('INSERT INTO things (key) VALUES ($1), ($1)', ['twice']),
            database.write('INSERT INTO nowhere VALUES (1)'),
            database.write(INSERT, ['b', 1]),
        ]);
        const codes = results.map((result) => (result.status === 'rejected' ? result.reason.code : 'ok'));
        expect(codes).toEqual(['ok', 'store', 'store', 'ok']);
        expect(await keys()).toEqual(['a', 'b']);
    });

    test('change counts the rows that it changed, and none for an insert that met a row', async () => {
        const { database } = await withTable();
        const insert = (key) => database.change(`${INSERT} ON CONFLICT DO NOTHING`, [key, 1]);
        expect(await Promise.all(['a', 'b', 'a'].map(insert))).toEqual([1, 1, 0]);
        expect(await database.change('DELETE FROM things WHERE amount = $1', [1])).toBe(2);
    });

    test('writeAll takes effect whole or not at all', async () => {
        const { database, keys } = await withTable();
        const insert = (key: string) => ({ sql: INSERT, values: [key, 1] });
        const results = await Promise.all([
            database.writeAll([insert('a'), { sql: 'UPDATE things SET amount = 2 WHERE key = $1', values: ['none'] }]),
            database.writeAll([insert('b'), { sql: `${INSERT} RETURNING key`, values: ['c', 1] }]),
            database.writeAll([insert('d'), insert('d')]).catch((error) => error.code),
        ]);
        expect(results).toEqual([false, true, 'store']);
        expect(await keys()).toEqual(['b', 'c']);
    });

    test('writes made at once each get their own result, and take effect once', async () => {
        const { database, keys } = await withTable();
        const claim = `${INSERT} ON CONFLICT DO NOTHING RETURNING key`;
        const kind = fc.constantFrom('one', 'all', 'taken', 'broken', 'empty');
        const property = fc.asyncProperty(fc.array(kind, { maxLength: 6 }), async (kinds) => {
            await database.write('DELETE FROM things');
            await database.write(INSERT, ['count', 0]);
            const add = { sql: `UPDATE things SET amount = amount + 1 WHERE key = 'count'`, values: [] };
            const results = kinds.map((kind, index) => {
                const own = { sql: claim, values: [`k${index}`, 1] };
                if (kind === 'one') return database.write(own.sql, own.values);
                const taken = { sql: claim, values: ['count', 1] };
                const broken = { sql: INSERT, values: ['count', 1] };
                const statements = {
                    all: [own, add],
                    taken: [own, add, taken, broken],
                    broken: [own, add, broken],
                    empty: [],
                };
                return database.writeAll(statements[kind]).catch((error) => error.code);
            });
            const expected = kinds.map(
                (kind, index) =>
                    ({ one: [{ key: `k${index}` }], all: true, taken: false, broken: 'store', empty: true })[kind],
            );
            expect(await Promise.all(results)).toEqual(expected);
            const written = kinds.flatMap((kind, index) => (kind === 'one' || kind === 'all' ? `k${index}` : []));
            expect(await keys()).toEqual(['count', ...written]);
            const amount = kinds.filter((kind) => kind === 'all').length;
            expect(await database.read(`SELECT amount FROM things WHERE key = 'count'`)).toEqual([{ amount }]);
        });
        await fc.assert(property, { seed: 1, numRuns: 60 });
    });

    test('a long writeAll is undone by its last statement', async () => {
        const { database, keys } = await withTable();
        const inserts = Array.from({ length: 1200 }, (_, n) => ({ sql: INSERT, values: [`k${n}`, n] }));
        expect(await database.writeAll([...inserts, { sql: 'DELETE FROM things WHERE amount < 0', values: [] }])).toBe(
            false,
        );
        expect(await keys()).toEqual([]);
        expect(await database.writeAll(inserts)).toBe(true);
        expect(await keys()).toHaveLength(1200);
    });

    test('reads made at once each get their own rows or error', async () => {
        const { database } = await withTable();
        await database.writeAll([1, 2].map((n) => ({ sql: INSERT, values: [`k${n}`, n] })));
        const find = (key: string) => database.read('SELECT amount FROM things WHERE key = $1', [key]);
        const broken = () => database.read('SELECT 1 FROM nowhere').catch((error) => error.code);
        const results = await Promise.all([find('k2'), broken(), find('none'), broken(), find('k1')]);
        expect(results).toEqual([[{ amount: 2 }], 'store', [], 'store', [{ amount: 1 }]]);
    });

    test('pruning goes through every batch, and one failing task does not stop the next', async () => {
        const { database, keys, onPrune, prune, lines } = await withTable();
        await database.writeAll(Array.from({ length: 451 }, (_, n) => ({ sql: INSERT, values: [`k${n}`, n] })));
        onPrune(() => Promise.reject(new Error('broken task')));
        onPrune(() => deleteInBatches(database, 'things', { sql: 'amount < $1', values: [450] }));
        await prune();
        expect(await keys()).toEqual(['k450']);
        expect(lines.join()).toContain('broken task');
    });

    test('a closed store refuses work, and what it acknowledged is there for the next', async () => {
        const { url, entries, close } = await withTable();
        await entries.set('a', '1');
        await close();
        await expect(entries.get('a')).rejects.toMatchObject({ code: 'store' });
        expect(await openStore(url).entries.get('a')).toMatchObject({ value: '1' });
    });
}
