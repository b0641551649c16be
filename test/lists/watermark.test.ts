import { join } from 'node:path';
import { checkTopologyFiles } from '../../src/topology/check';
import { parseSketch } from '../../src/topology/sketch';
import { saveTopology } from '../../src/topology/write';
import { startApi } from '../support/api';
import { tempFolder } from '../support/cleanup';
import { freshSqliteUrl } from '../support/stores';
import { oneEffect, startEffects } from '../support/worker';
import { itemsOf, listing, page, reasonOf } from './support';

const since = { since: '$(watermark)' };
const ago = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString();
const dated = (...values: unknown[]) => page(...values.map((at) => ({ at })));

/** The `$(watermark)` that the next run asks with. */
async function nextSince(worker: Awaited<ReturnType<typeof listing>>, body = {}) {
    await worker.call('e', body);
    return worker.api.requests.at(-1)!.query.since;
}

async function after(values: unknown[], watermark: object = {}) {
    const worker = await listing(dated(...values), since, { watermark: { field: 'at', ...watermark } });
    const replies = await worker.follow('e');
    return replies.at(-1)!.code === '0' ? nextSince(worker) : reasonOf(replies);
}

test.each([
    [{ status: 500 }, { result: 'ignore' }, '0'],
    [{ status: 500 }, { continuation: 'ok' }, '0'],
    [{ status: 500 }, { result: 'stop' }, '0'],
    [{ status: 400 }, { result: 'ignore' }, '0'],
    [{ status: 401 }, { result: 'stop' }, '0'],
    [
        { status: 200, json: { items: [], error: 1 } },
        { match: 'this.error = 1', continuation: 'fail', result: 'ignore' },
        '0',
    ],
    [{ status: 200, json: { error: 1 } }, { match: 'this.error = 1', result: 'stop' }, '0'],
    [{ status: 200, json: { items: [] } }, { match: 'count(this.items) = 0', result: 'stop' }, '7'],
    [{ status: 404 }, { result: 'stop' }, '7'],
    [{ status: 404 }, { result: 'ignore' }, '7'],
    [{ status: 400 }, { continuation: 'ok' }, '7'],
])('it moves only when the list has ended: %j under %j leaves %s', async (answer, stanza, expected) => {
    const worker = await listing(
        [dated(7), answer],
        { ...since, p: '$(page)' },
        {
            paging: { type: 'page' },
            watermark: { field: 'at', initial: 0 },
            outputs: [{ status: [answer.status], ...stanza }, { status: [200] }],
        },
    );
    await worker.follow('e');
    expect(await nextSince(worker)).toBe(expected);
});

describe('a time', () => {
    test.each([
        ['2020-01-01T00:00:00Z', '2099-01-01T00:00:00Z'],
        [1577836800, 4070908800],
        ['1577836800000', '4070908800000'],
    ])("never passes the run's start: %s stays before %s", async (past, future) => {
        expect(await after([past, future])).toBe(String(past));
    });

    test('is not seen in an id', async () => {
        const worker = await listing(page({ id: 4070908800 }), since, { watermark: { field: 'id' } });
        await worker.follow('e');
        expect(await nextSince(worker)).toBe('4070908800');
    });

    test('in the future sends its item once, and again when that changes', async () => {
        const [item, changed] = [1, 2].map((n) => ({ at: '2099-01-01', n }));
        const worker = await listing([page(item), page(item), page(changed)], since, { watermark: { field: 'at' } });
        for (const items of [[item], [], [changed], []]) expect(itemsOf(await worker.follow('e'))).toEqual(items);
    });

    test("goes by the API's clock when that is behind", async () => {
        const [old, recent] = [ago(7200), ago(60)];
        const answer = { ...dated(old, recent), headers: { date: new Date(ago(600)).toUTCString() } };
        const worker = await listing(answer, since, { watermark: { field: 'at' } });
        await worker.follow('e');
        expect(await nextSince(worker)).toBe(old);
    });

    test('with no offset is read in "zone"', async () => {
        const [old, recent] = [ago(20 * 3600), ago(3600)].map((time) => time.slice(0, 19));
        expect([await after([old, recent]), await after([old, recent], { zone: '-05:00' })]).toEqual([recent, old]);
    });

    test('that was stored from the future gives way to "initial"', async () => {
        const [api, env] = [
            await startApi([dated('2099-01-01'), dated('2021-01-01')]),
            { EFFECTS_STORE: freshSqliteUrl() },
        ];
        for (const format of ['text', undefined, undefined]) {
            const more = { split: 'items', watermark: { field: 'at', initial: '2020-01-01', format } };
            await (
                await startEffects(oneEffect('Http.Get', { url: api.url, query: since }, more), { env })
            ).follow('e');
        }
        expect(api.requests.map(({ query }) => query.since)).toEqual(['2020-01-01', '2020-01-01', '2021-01-01']);
    });
});

test('without "field", it goes back a second for an API that dates to the second', async () => {
    const worker = await listing([page({ updated: '2020-01-01T00:00:00Z' }), page()], since, { watermark: {} });
    for (let run = 0; run < 2; run++) await worker.follow('e');
    expect((await nextSince(worker))! <= ago(1)).toBe(true);
});

test('a computed "initial" holds for later runs that find nothing', async () => {
    const worker = await listing(page(), since, { watermark: { field: 'at', initial: '$(= uuid())' } });
    await worker.follow('e');
    expect(await nextSince(worker)).toBe(worker.api.requests[0]!.query.since);
});

describe('"overlap" with "field"', () => {
    test("brings an item of the watermark's own second, and none twice", async () => {
        const items = [{ id: 1, at: '2020-01-01T10:00:00Z' }];
        const worker = await listing(
            ({ query }) => page(...items.filter(({ at }) => at > (query.since ?? ''))),
            since,
            {
                watermark: { field: 'at', overlap: 5 },
            },
        );
        await worker.follow('e');
        items.push({ id: 2, at: '2020-01-01T10:00:00Z' });
        expect([itemsOf(await worker.follow('e')), itemsOf(await worker.follow('e'))]).toEqual([[items[1]], []]);
    });

    test.each([
        ['2020-01-01 00:00:10.123456+02:00', '2019-12-31 23:59:10.123456+02:00', undefined],
        ['2020-01-02', '2020-01-01', undefined],
        ['Wed, 01 Jan 2020 10:00:00 GMT', 'Wed, 01 Jan 2020 09:59:00 GMT', undefined],
        [1577836860, '1577836800', undefined],
        [1577836860000, '1577836800000', undefined],
        ['02.01.2020 10:00', '02.01.2020 09:59', 'dd.MM.yyyy HH:mm'],
        [7, expect.stringContaining('"overlap" needs a time'), undefined],
    ])("keeps the API's form of %s", async (value, expected, format) => {
        expect(await after([value], { overlap: 60, format })).toEqual(expected);
    });
});

describe('values', () => {
    test.each([
        ['Mon, 02 Mar 2020 10:00:00 GMT', 'Wed, 26 Feb 2020 10:00:00 GMT', undefined],
        ['01.02.2020', '31.01.2020', 'dd.MM.yyyy'],
        ['2020-01-01T00:00:00.000002Z', '2020-01-01T01:00:00.000001+01:00', undefined],
        ['2020-01-01T00:00:00.0001Z', '2020-01-01T00:00:00Z', undefined],
        ['10', '9', undefined],
        ['01HB', '01HA', 'text'],
    ])('%s is later than %s', async (later, earlier, format) => {
        expect([await after([later, earlier], { format }), await after([earlier, later], { format })]).toEqual([
            later,
            later,
        ]);
    });

    test.each(['N/A', '31.01.2020', '7'])('%s among times is a failure that names it', async (value) => {
        expect(await after(['2020-01-01', value])).toContain(`is "${value}"`);
    });
});

describe('streams', () => {
    const more = { watermark: { field: 'at', initial: 0 } };

    test.each(['$(this.shop)', '$(= join([this.shop, watermark], "-"))', 'x$(input.shop)'])(
        'are apart by %s, and not by the rest of the message',
        async (shop) => {
            const worker = await listing(dated(5), { ...since, shop }, more);
            await worker.follow('e', { shop: 'a', tick: 1 });
            expect([await nextSince(worker, { shop: 'b' }), await nextSince(worker, { shop: 'a', tick: 2 })]).toEqual([
                '0',
                '5',
            ]);
        },
    );

    test('that shared a stored watermark leave it to the first', async () => {
        const options = { env: { EFFECTS_STORE: freshSqliteUrl() } };
        await (await listing(dated(5), since, more, options)).follow('e');
        const worker = await listing(page(), { ...since, shop: '$(this.shop)' }, more, options);
        for (const shop of ['a', 'b', 'a']) await worker.follow('e', { shop });
        expect(worker.api.requests.map(({ query }) => query.since)).toEqual(['5', '0', '5']);
    });

    test.each([
        [undefined, 2],
        ['all', 0],
    ])('of two topologies need a key: with %s, check finds %i mistakes', async (key, count) => {
        const { runtime } = await listing(page(), since, { watermark: { key } });
        const folder = tempFolder({});
        for (const name of ['one', 'two']) {
            const file = join(folder, `${name}.tplg.json`);
            saveTopology(parseSketch(['start -> e'], { name, file, catalogue: runtime.summaries }).topology, [file]);
        }
        const { problems } = checkTopologyFiles([folder], runtime.summaries);
        expect(problems.map(({ message }) => message)).toEqual(
            Array(count).fill(expect.stringContaining('one watermark')),
        );
    });
});

test('a redelivered page of a write gives the same cursor when the clock has passed its items', async () => {
    const at = new Date(Date.now() + 60_000).toISOString();
    const api = await startApi([page({ id: 1, at }), page({ id: 2, at }), page()]);
    const list = { split: 'items', paging: { type: 'page', size: 1 }, watermark: { field: 'at' } };
    const json = { page: '$(page)', since: '$(watermark?)' };
    const { call } = await startEffects(oneEffect('Http.Post', { url: api.url, json }, list));
    const ids = { 'correlation-id': 'run', 'process-id': 'one' };
    const first = await call('e', {}, ids);
    const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 120_000);
    const again = await call('e', {}, ids).finally(() => clock.mockRestore());
    expect([first.code, again.headers.cursor, api.requests.length]).toEqual(['1010', first.headers.cursor, 1]);
});
