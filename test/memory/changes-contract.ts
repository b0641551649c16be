import { get } from '../steps/support';
import { startApi } from '../support/api';
import { eventually } from '../support/cleanup';
import { bridgeHeaders, startEffects } from '../support/worker';

const rows = (...texts: string[]) => texts.map((text) => ({ id: text[0], v: text.slice(1) }));

export function changesContract(freshUrl: () => string | Promise<string>) {
    /** Pages of two. */
    async function setUp(more: object = {}, size = 2) {
        const list: { items: unknown[]; failsAt?: string } = { items: [] };
        const api = await startApi(({ query }) =>
            query.o === list.failsAt
                ? { status: 400 }
                : { json: list.items.slice(Number(query.o), Number(query.o) + size) },
        );
        const paged = { split: '', paging: { type: 'offset', size }, changedOnly: { key: 'item.id' }, ...more };
        const config = {
            effects: {
                e: get(`${api.url}/$(shop?)?o=$(offset)`, {
                    parameters: [{ name: 'shop', mandatory: false }],
                    ...paged,
                }),
            },
        };
        const env = { EFFECTS_STORE: await freshUrl() };
        const worker = await startEffects(config, { env, trial: '' });
        const run = async (items: unknown[], body = {}, on = worker) => {
            list.items = items;
            const replies = await on.follow('e', body);
            return replies.flatMap((reply) => (reply.code === '1006' ? ['trashed'] : reply.items));
        };
        return { list, worker, run, trial: () => startEffects(config, { env }) };
    }

    test('only new and changed items go on', async () => {
        const { run } = await setUp();
        expect(await run(rows('a1', 'b1', 'c1'))).toEqual(rows('a1', 'b1', 'c1'));
        expect(await run(rows('a1', 'b1', 'c1'))).toEqual([]);
        expect(await run([{ v: '1', id: 'c' }, ...rows('b2', 'd1', 'a1')])).toEqual(rows('b2', 'd1'));
        expect(await run(rows('a1', 'b1'))).toEqual(rows('b1'));
    });

    test('the items of a run that fails do not count as seen, and one that changes back is sent', async () => {
        const { run, list } = await setUp();
        await run(rows('a1'));
        list.failsAt = '2';
        expect(await run(rows('a2', 'b1', 'c1'))).toEqual([...rows('a2', 'b1'), 'trashed']);
        list.failsAt = undefined;
        expect(await run(rows('a1', 'b1', 'c1'))).toEqual(rows('a1', 'b1', 'c1'));
    });

    test('a page that is delivered again has its items again, and those of a lost answer do not count', async () => {
        const { run, list, worker } = await setUp();
        list.items = rows('a1', 'b1');
        const lost = await worker.call('e');
        list.items = rows('a1');
        let reply = await worker.deliver(lost.sent);
        expect(reply.items).toEqual(rows('a1'));
        while (reply.code !== '0') reply = await worker.again(reply);
        expect(await run(rows('a1', 'b1'))).toEqual(rows('b1'));
    });

    test.each([0, 2])('item %i, which only an interrupted read of a job has met, does not count', async (missed) => {
        const all = rows('a1', 'b1', 'c1', 'd1', 'e1', 'f1');
        let items = all;
        let fail: (() => void) | undefined;
        const api = await startApi(({ query: { o } }) =>
            o === '6' && fail === undefined
                ? new Promise((resolve) => (fail = () => resolve({ status: 400 })))
                : { json: items.slice(Number(o), Number(o) + 2) },
        );
        const list = { split: '', paging: { type: 'offset', size: 2 }, changedOnly: { key: 'item.id' } };
        const config = { effects: { e: { steps: [{ id: 'all', ...get(`${api.url}/?o=$(offset)`), ...list }] } } };
        const options = { env: { EFFECTS_STORE: await freshUrl() }, trial: '' };
        const [stalled, other] = [await startEffects(config, options), await startEffects(config, options)];
        const sent = { node: 'e', body: '{}', headers: bridgeHeaders() };
        const lost = stalled.deliver(sent);
        await eventually(() => fail !== undefined);

        items = [...all.slice(0, missed), ...rows('x1', 'y1')];
        expect((await other.deliver(sent)).json).toEqual(items);
        items = all;
        expect((await other.call('e')).json).toEqual(all.slice(missed));
        fail!();
        await lost;
    });

    test('an item goes on when it passes "where" again, and "each" and "chunk" see only what goes on', async () => {
        const { run } = await setUp({ where: "item.v = 'open'", each: 'item.id', chunk: 2 }, 10);
        expect(await run([...rows('aopen', 'bopen', 'cshut'), { v: 'no key' }])).toEqual([['a', 'b']]);
        expect(await run(rows('ashut', 'bopen', 'copen'))).toEqual([['c']]);
        expect(await run(rows('aopen', 'bopen', 'copen'))).toEqual([['a']]);
    });

    test('items that share a key are all sent, once', async () => {
        const { run } = await setUp();
        expect(await run(rows('a1', 'a2'))).toHaveLength(2);
        expect(await run(rows('a1', 'a2'))).toEqual([]);
    });

    test('any text is a key, and an item with none fails its page', async () => {
        const { run } = await setUp();
        const odd = ['\0', '\ud800', '\ud801', '"\\', '#', 'é'.repeat(5000), '__proto__', 7].map((id) => ({ id }));
        expect(await run(odd)).toEqual(odd);
        expect(await run(odd)).toEqual([]);
        expect(await run([{}])).toEqual(['trashed']);
    });

    test('lists that the message tells apart are compared apart, unless "stream" joins them', async () => {
        for (const [stream, count] of [
            [undefined, 1],
            ['all', 0],
        ] as const) {
            const { run } = await setUp({ changedOnly: { key: 'item.id', stream } });
            await run(rows('a1'), { shop: 'x' });
            expect(await run(rows('a1'), { shop: 'y' })).toHaveLength(count);
        }
    });

    test("a trial starts from the worker's items, and takes none from it", async () => {
        const { run, trial } = await setUp();
        await run(rows('a1'));
        expect(await run(rows('a1', 'b1'), {}, await trial())).toEqual(rows('b1'));
        expect(await run(rows('a1', 'b1'))).toEqual(rows('b1'));
    });

    test('a page costs a few calls to the store, however many items it has', async () => {
        const { run, worker } = await setUp({}, 6000);
        const { database } = worker.runtime.host.store as any;
        const spies = ['read', 'write', 'change', 'writeAll'].map((method) => jest.spyOn(database, method));
        expect(await run(Array.from({ length: 11_000 }, (_, id) => ({ id })))).toHaveLength(11_000);
        expect(spies.flatMap(({ mock }) => mock.calls).length).toBeLessThan(20);
    });
}
