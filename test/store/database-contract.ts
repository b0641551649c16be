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
