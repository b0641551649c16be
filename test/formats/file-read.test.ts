import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FORMAT_NAMES, writeRows } from '../../src/formats';
import type { Value } from '../../src/language/value';
import { itemsOf, reasonOf } from '../lists/support';
import { tempFolder } from '../support/cleanup';
import { type NodeReply, oneEffect, problemsOf, startEffects } from '../support/worker';
import { products } from './support';

const ROWS = products(3500);

/** `replica` starts another worker on the same file and store. */
async function reading(name: string, content: string | Buffer, more: object = {}, args: object = {}) {
    const folder = tempFolder({ [name]: Buffer.from(content) });
    const path = join(folder, name);
    const config = oneEffect('File.Read', { url: `file://${path}`, ...args }, more);
    const replica = () => startEffects(config, { env: { EFFECTS_STORE: `sqlite:${join(folder, 'store.db')}` } });
    return { ...(await replica()), replica, path };
}

const ofRows = (name: string, more?: object, rows = ROWS) => reading(name, writeRows(rows, name, {}), more);
const sizesOf = (replies: NodeReply[]) => itemsOf(replies).map(({ length }) => length);

describe.each([...FORMAT_NAMES.map((name) => `a.${name}`), 'a.csv.gz'])('%s', (name) => {
    test('every row is one message, whichever replica gets a page and however often', async () => {
        const one = await ofRows(name);
        const other = await one.replica();
        const replies = [await one.call('e')];
        for (const worker of [other, one, one]) {
            const reply = await worker.again(replies.at(-1)!);
            const redelivered = await other.deliver(reply.sent);
            expect([redelivered.body, redelivered.headers.cursor]).toEqual([reply.body, reply.headers.cursor]);
            replies.push(reply);
        }
        expect(replies.map(({ code }) => code)).toEqual(['1010', '1010', '1010', '0']);
        expect(JSON.stringify(itemsOf(replies))).toBe(JSON.stringify(ROWS));
    });
});

test('a chunk is filled across pages, and the cursor holds no row', async () => {
    const more = { where: "item.stock = '3'", each: 'item.sku', chunk: 200 };
    const one = await ofRows('a.csv', more);
    const first = await one.call('e');
    const second = await (await one.replica()).again(first);
    const replies = [first, second, await one.again(second)];
    expect(sizesOf(replies)).toEqual([200, 200, 100]);
    expect(itemsOf(replies).flat()).toEqual(ROWS.filter(({ stock }) => stock === '3').map(({ sku }) => sku));
    expect(first.headers.cursor).not.toMatch(/"S\d|Čaj/);
});

test.each([
    [{ chunk: 1500 }, [1500, 1500, 500]],
    [{ chunk: 700 }, [700, 700, 700, 700, 700]],
    [{ chunk: 2, where: "item.sku in ['S5', 'S2500', 'S3499']" }, [2, 1]],
    [{ chunk: 2, where: 'false' }, []],
])('with %j only the last chunk is short', async (more, sizes) => {
    const replies = await (await ofRows('a.jsonl', more)).follow('e');
    expect([replies.at(-1)!.code, sizesOf(replies)]).toEqual(['0', sizes]);
});

test('changedOnly gives full chunks of the changed rows, which count as seen only after a whole read', async () => {
    const { follow, call, deliver, path } = await ofRows('a.csv', { changedOnly: { key: 'item.sku' }, chunk: 100 });
    const unfinished = await call('e');
    const again = await deliver(unfinished.sent);
    expect(JSON.parse(again.headers.cursor)).toEqual({
        ...JSON.parse(unfinished.headers.cursor),
        now: expect.any(Number),
    });
    expect(itemsOf(await follow('e')).flat()).toHaveLength(ROWS.length);
    expect(itemsOf(await follow('e'))).toEqual([]);

    const edited = ROWS.map((row, index) => (index % 14 === 0 ? { ...row, stock: '99' } : row));
    writeFileSync(path, writeRows(edited, 'a.csv', {}));
    const replies = await follow('e');
    expect(sizesOf(replies)).toEqual([100, 100, 50]);
    expect(itemsOf(replies).flat()).toEqual(edited.filter(({ stock }) => stock === '99'));
    expect(itemsOf(await follow('e'))).toEqual([]);
});

test.each([
    ['changed', (path: string) => writeFileSync(path, `${readFileSync(path, 'utf8')}X,new,1\r\n`)],
    ['been removed', (path: string) => rmSync(path)],
])('a file that has %s in mid-read fails by name, whatever the stanzas say', async (what, change) => {
    const outputs = [{ status: [200] }, { status: ['4xx'], continuation: 'ok', result: 'stop' }];
    const { call, again, path } = await ofRows('a.csv', { outputs });
    const first = await call('e');
    change(path);
    const failed = await again(first);
    expect([failed.code, reasonOf([failed])]).toEqual(['1006', expect.stringContaining(`a.csv has ${what} while`)]);
});

test('a missing file is a 404, and a bad row a 422 that names it', async () => {
    const { follow, path } = await reading('a.csv', `a,b\n${'1,2\n'.repeat(1500)}1,2,3\n`);
    const replies = await follow('e');
    expect(itemsOf(replies)).toHaveLength(1000);
    expect(replies.at(-1)!.headers['effect-status']).toBe('422');
    expect(reasonOf(replies)).toMatch(/Cannot read .*a\.csv: row 1502 has 3 cells/);
    rmSync(path);
    expect((await follow('e'))[0]!.headers['effect-status']).toBe('404');
});

describe('a column that an expression reads', () => {
    const FILE = 'Prices\nSKU;Unit Price\nA;1\nB;0\n';

    test('is found in any spelling', async () => {
        const more = { where: "item.unit_price != '0' and 'item.x' != ''", each: "[item['sku'], item.note ?? 'none']" };
        expect((await (await reading('a.csv', FILE, more)).call('e')).items).toEqual([['A', 'none']]);
    });

    test('must be there, or "where" would drop every row', async () => {
        const replies = await (await reading('a.csv', FILE, { where: "item.skus = 'A'" })).follow('e');
        expect(reasonOf(replies)).toContain('no column "skus". Did you mean "SKU"?');
    });
});

test.each([
    ['a.jsonl', 'line 2'],
    ['a.json', 'item 2'],
    ['a.xml', 'the item that ends at line 2'],
])('a field of %s in another case is not taken for a missing one', async (name, place) => {
    const rows: Value[] = [{ sku: 'A', SKU: 'x' }, { SKU: 'B' }, { _sku: 'C' }];
    const read = async (each: string) => (await reading(name, writeRows(rows, name, {}), { each })).follow('e');
    expect(reasonOf(await read('item.sku'))).toContain(`${place} has "SKU", but the effect reads "sku"`);
    expect(itemsOf(await read('[item.sku ?? item.SKU]'))).toEqual([['A'], ['B'], [null]]);
});

test('a "where" that fails names the item', async () => {
    const replies = await (await reading('a.jsonl', '{"n":1}\n{"n":"x"}\n', { where: 'item.n > 0' })).follow('e');
    expect(reasonOf(replies)).toContain('"where" fails for item 2');
});

test('a message may choose the sheet', async () => {
    const file = readFileSync(join(__dirname, 'prices.xlsx'));
    const { call } = await reading('a.xlsx', file, { parameters: ['sheet'] }, { sheet: '$(sheet)' });
    expect((await call('e', { sheet: 'Notes' })).items).toEqual([{ Note: 'two\nlines' }]);
});

test.each([
    [{ url: 'file:a.dat' }, {}, 'does not show a format'],
    [{ url: 'file:a.json', path: 'a[?@.b]' }, {}, 'takes only names and [*]'],
    [{ url: 'file:a.csv', headerRow: 0 }, {}, '"columns" must name'],
    [{ url: 'file:a.csv', encoding: 'ansi' }, {}, 'encoding is not known'],
    [{ url: 'file:a.json' }, { split: 'items' }, 'Remove "split"'],
])('check refuses %j with %j', (args, more, cause) => {
    expect(problemsOf(oneEffect('File.Read', args, more))).toEqual([expect.stringContaining(cause)]);
});

test('check warns of an argument that the format does not take', () => {
    expect(problemsOf(oneEffect('File.Read', { url: 'file:a.json', path: 'rows', columns: ['sku'] }))).toEqual([
        expect.stringContaining('Warning: "columns" does nothing for json. It is for csv and xlsx.'),
    ]);
});
