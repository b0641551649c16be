import { EffectError } from '../../src/base/errors';
import { type Handler, startApi } from '../support/api';
import { eventually, tempFolder } from '../support/cleanup';
import { oneEffect, problemsOf, startEffects } from '../support/worker';
import { itemsOf, listing, page, reasonOf, records } from './support';

const byPage = { p: '$(page)', n: '$(size)' };
const mistakes = (more: object) =>
    problemsOf(
        oneEffect('Http.Get', { url: 'http://127.0.0.1', query: { at: '$(= 1)', p: `$(${nameFor(more)})` } }, more),
    );
const nameFor = ({ paging }: any) => ({ link: 'this', nextUrl: 'this' })[paging.type as string] ?? paging.type;

describe('a filter', () => {
    test.each([
        [{ split: 'data[?(@.active == true)]' }],
        [{ split: 'data[0:5]' }],
        [{ split: 'data[*].lines[*]' }],
        [{ split: '', outputs: [{ transformer: 'json', expression: 'data[?(@.active == true)]' }] }],
        [{ split: '', outputs: [{ transformer: 'dcr', expression: 'map(filter(this.data, x => x.on), x => x.id)' }] }],
    ])('%j is refused where paging counts items', (more) => {
        for (const type of ['page', 'offset', 'lastId'])
            expect(mistakes({ ...more, paging: { type } })).toEqual([expect.stringContaining('"where"')]);
        expect(mistakes({ ...more, paging: { type: 'cursor', next: 'next' } })).toEqual([]);
    });

    test('inside each item is no concern of paging', () => {
        const outputs = [{ transformer: 'dcr', expression: 'map(this.data, o => filter(o.lines, l => l.on))' }];
        expect(mistakes({ split: '', outputs, paging: { type: 'offset' } })).toEqual([]);
    });

    test('that empties a page does not end a list whose pages the API counts', async () => {
        const answers = [1, 2, 3].map((id) => ({ json: { items: [{ id }], pages: 3 } }));
        const more = { split: 'items[?(@.id != 2)]', paging: { type: 'page', totalPages: 'pages' } };
        const worker = await listing(answers, { p: '$(page)' }, more);
        expect(itemsOf(await worker.follow('e'))).toEqual([{ id: 1 }, { id: 3 }]);
    });
});

describe('"where"', () => {
    test('drops items after paging and the watermark have counted them, and before "each" and "chunk"', async () => {
        const worker = await listing(
            ({ query }) => page(...records(8).slice(Number(query.at), Number(query.at) + 3)),
            { at: '$(offset)', since: '$(watermark)' },
            {
                paging: { type: 'offset', size: 3 },
                watermark: { field: 'id' },
                parameters: ['least'],
                where: 'item.id >= least and item.id < 8',
                each: 'item.id',
                chunk: 2,
            },
        );
        expect(itemsOf(await worker.follow('e', { least: 4 }))).toEqual([[4, 5], [6], [7]]);
        await worker.call('e', { least: 4 });
        expect(worker.api.requests.at(-1)!.query.since).toBe('8');
    });

    test('takes a missing value for false, fails on any other type, and needs "split"', async () => {
        const worker = await listing([page({}, { on: true }), page({ on: 'no' })], {}, { where: 'item.on' });
        expect(itemsOf(await worker.follow('e'))).toEqual([{ on: true }]);
        expect(reasonOf(await worker.follow('e'))).toContain('"where" gives text');
        expect(problemsOf(oneEffect('Const', {}, { where: 'true' }))).toEqual([expect.stringContaining('"split"')]);
    });
});

describe('a short page', () => {
    const paging = { type: 'page', size: 100 };

    test('ends the run only after a longer one, since the API may cap the size', async () => {
        const worker = await listing(
            ({ query }) => page(...records(230).slice((Number(query.p) - 1) * 50, Number(query.p) * 50)),
            byPage,
            { paging },
        );
        expect(itemsOf(await worker.follow('e'))).toEqual(records(230));
        expect(worker.api.requests).toHaveLength(5);
    });

    test.each([[page()], [{ status: 404 }], [{ status: 400 }], [page({ id: 1 })]])(
        'is the last when %j follows it, and the watermark moves',
        async (answer) => {
            const query = { ...byPage, since: '$(watermark)' };
            const worker = await listing([page({ id: 1 }), answer], query, { paging, watermark: { field: 'id' } });
            const replies = await worker.follow('e');
            expect([itemsOf(replies), replies.at(-1)!.code]).toEqual([[{ id: 1 }], '0']);
            await worker.call('e');
            expect(worker.api.requests[2]!.query.since).toBe('1');
        },
    );

    test.each([401, 403, 500])('is not known to be the last when a %i follows it', async (status) => {
        const worker = await listing([page(1), { status }], byPage, { paging, retry: { attempts: 1 } });
        expect((await worker.follow('e')).at(-1)!.code).toBe('1006');
    });
});

test.each([
    [
        { type: 'offset', more: 'more' },
        { items: [], more: true },
    ],
    [
        { type: 'cursor', next: 'nxet', total: 'total' },
        { items: [1], next: 'a', total: 2 },
    ],
])('paging by %j fails when more remain and it cannot go on', async (paging, json) => {
    const worker = await listing({ json }, { at: `$(${paging.type})` }, { paging });
    expect(reasonOf(await worker.follow('e'))).toContain('more pages remain');
});

describe('each key of "paging" counts', () => {
    test('"start" with an API that sends the last item again', async () => {
        const worker = await listing(
            ({ query }) => page(...records(6).slice(Number(query.at) - 1, Number(query.at) + 2)),
            { at: '$(lastId)' },
            { paging: { type: 'lastId', start: 2 } },
        );
        const replies = await worker.follow('e');
        expect([itemsOf(replies), replies.at(-1)!.code]).toEqual([records(6).slice(1), '0']);
    });

    test.each([
        ['offset', 10, '10'],
        ['page', '5', '5'],
        ['offset', 'token', 'token'],
        ['offset', 'https://api.example/list?offset=1', '1'],
        ['page', true, '2'],
    ])('"next" with paging by %s, when it finds %j', async (type, next, asked) => {
        const answers = [{ json: { items: [1], next } }, page(2)];
        const worker = await listing(answers, { at: `$(${type})` }, { paging: { type, next: 'next' } });
        expect([itemsOf(await worker.follow('e')), worker.api.requests[1]!.query.at]).toEqual([[1, 2], asked]);
    });

    test('or the load says that it does not', () => {
        expect(mistakes({ split: '', paging: { type: 'link', start: 2, size: 5 } })).toEqual([
            expect.stringContaining('Remove "start"'),
            expect.stringContaining('"size" does nothing'),
        ]);
    });
});

describe('a cursor that never changes', () => {
    const scroll = (...items: number[]) => ({ json: { items, id: 'same' } });
    const more = { paging: { type: 'cursor', next: 'id' } };

    test('is followed to an empty page', async () => {
        const replies = await (
            await listing([scroll(1), scroll(2), scroll(3), scroll()], { c: '$(cursor)' }, more)
        ).follow('e');
        expect([itemsOf(replies), replies.at(-1)!.code]).toEqual([[1, 2, 3], '0']);
    });

    test('is not asked again after a lost reply, which would skip that page', async () => {
        const worker = await listing([scroll(1), scroll(2), { status: 502 }, scroll()], { c: '$(cursor)' }, more);
        expect(reasonOf(await worker.follow('e'))).toContain('may have moved its cursor');
    });

    test.each([2, 3])("fails when the worker's answer with page %i is lost, and can start again", async (lost) => {
        let at = 0;
        const answer: Handler = ({ query }) => ((at = query.c ? at + 1 : 1) <= 4 ? scroll(at) : scroll());
        const worker = await listing(answer, { c: '$(cursor)' }, more);
        let reply = await worker.call('e');
        while (at < lost) reply = await worker.again(reply);
        reply = await worker.deliver(reply.sent);
        expect([reply.code, reasonOf([reply])]).toEqual(['1006', expect.stringContaining('may have moved its cursor')]);

        const replies = [await worker.again({ ...reply, headers: { ...reply.headers, cursor: undefined } })];
        while (replies.at(-1)!.code === '1010') replies.push(await worker.again(replies.at(-1)!));
        expect([itemsOf(replies), replies.at(-1)!.code]).toEqual([[1, 2, 3, 4], '0']);
    });

    describe.each([
        ['more pages', [scroll(3), scroll()]],
        ['only the empty page', [scroll()]],
    ])("with %s behind the second, fails when that one's reply", (_, behind) => {
        const LOST = 'may have moved its cursor';

        test.each([{}, { phase: 'after', idempotent: true }])('is lost on the way, for %j', async (kind) => {
            const answers = [scroll(1), { status: 504 }, ...behind];
            const worker = await listing(answers, { c: '$(cursor)' }, { ...more, ...kind });
            expect(reasonOf(await worker.follow('e'))).toContain(LOST);
        });

        test('goes to a worker that never answers with it', async () => {
            let release!: (answer: object) => void;
            const answers = [scroll(1), new Promise((resolve) => (release = resolve)), ...behind];
            const api = await startApi(() => answers.shift() as never);
            const config = oneEffect(
                'Http.Get',
                { url: api.url, query: { c: '$(cursor)' } },
                { split: 'items', ...more },
            );
            const env = { EFFECTS_STORE: `sqlite:${tempFolder()}/store.db` };
            const [stuck, other] = [await startEffects(config, { env }), await startEffects(config, { env })];
            const first = await stuck.call('e');
            const unheard = stuck.again(first);
            await eventually(() => api.requests.length === 2);
            const reply = await other.again(first);
            release(scroll(2));
            await unheard;
            expect([reply.code, reasonOf([reply])]).toEqual(['1006', expect.stringContaining(LOST)]);
        });
    });

    test('is not suspected of a cursor that moves, whose pages are noted only until that shows', async () => {
        const moving = (at: number) => ({ json: { items: [at], id: at < 3 ? `after ${at}` : null } });
        const answers = [moving(1), { status: 504 }, moving(2), moving(3), moving(1), moving(2), moving(3)];
        const worker = await listing(answers, { c: '$(cursor)' }, more);
        const commit = jest.spyOn(worker.runtime.host.entries, 'commit');
        expect(itemsOf(await worker.follow('e'))).toEqual([1, 2, 3]);
        expect(commit).toHaveBeenCalled();
        commit.mockClear();
        expect([itemsOf(await worker.follow('e')), commit.mock.calls]).toEqual([[1, 2, 3], []]);
    });

    test('fails rather than ask again while the store is down, which a cursor that moves does not need', async () => {
        const worker = await listing([scroll(1), scroll(2)], { c: '$(cursor)' }, more);
        const other = await listing([scroll(1), { json: { items: [2] } }], { c: '$(cursor)' }, more);
        for (const { runtime } of [worker, other])
            jest.spyOn(runtime.host.entries, 'commit').mockRejectedValue(new EffectError('store', 'It is down.'));
        const second = await worker.again(await worker.call('e'));
        expect([second.code, itemsOf(await other.follow('e'))]).toEqual(['1006', [1, 2]]);
    });

    test('can be read again by a job that is delivered again', async () => {
        const api = await startApi([scroll(1), scroll(2), scroll(), scroll(1), scroll(2), scroll()]);
        const { e: list } = oneEffect(
            'Http.Get',
            { url: api.url, query: { c: '$(cursor)' } },
            { split: 'items', ...more },
        ).effects;
        const worker = await startEffects({ effects: { list, e: { steps: [{ id: 'all', effect: 'list' }] } } });
        expect((await worker.deliver((await worker.call('e')).sent)).json).toEqual([1, 2]);
    });

    test('is asked again after a refusal, also from the trash', async () => {
        const answers = [scroll(1), scroll(2), { status: 429 }, { status: 401 }, scroll(3), scroll()];
        const worker = await listing(answers, { c: '$(cursor)' }, more);
        const retried = await worker.again((await worker.follow('e')).at(-1)!);
        expect(retried.items).toEqual([3]);
    });
});

describe.each([
    ['cursor', { type: 'cursor', next: 'next' }],
    ['lastId', { type: 'lastId' }],
])('a count that falls while a list is paged by %s', (_, paging) => {
    /** Counts what lies after the position, as an API does that takes it for a filter. */
    const remaining: Handler = ({ query }) => {
        const rest = records(7).filter(({ id }) => id > Number(query.c ?? 0));
        const [items, next] = [rest.slice(0, 2), rest.length > 2 ? rest[1]!.id : null];
        return { json: { items, next, total: rest.length, totalPages: Math.ceil(rest.length / 2) } };
    };

    test.each(['total', 'totalPages'])('does not end it early, for "%s"', async (key) => {
        const worker = await listing(remaining, { c: '$(cursor)' }, { paging: { ...paging, [key]: key } });
        expect([itemsOf(await worker.follow('e')), worker.api.requests.length]).toEqual([records(7), 4]);
    });

    test('still ends it at an empty page', async () => {
        const counted = (total: number, next: number, ...ids: number[]) => ({
            json: { items: ids.map((id) => ({ id })), total, next },
        });
        const answers = [counted(9, 1, 1, 2), counted(3, 2, 3), counted(3, 3), { status: 400 }];
        const worker = await listing(answers, { c: '$(cursor)' }, { paging: { ...paging, total: 'total' } });
        const replies = await worker.follow('e');
        expect([itemsOf(replies), replies.at(-1)!.code]).toEqual([records(3), '0']);
    });
});

describe('a Link header', () => {
    async function urlsAfter(...links: string[]) {
        const answers = links.map((link, index) => ({ ...page(index), headers: { link } }));
        const api = await startApi([...answers, page()]);
        const config = oneEffect('Http.Get', { url: `${api.url}/list` }, { split: 'items', paging: { type: 'link' } });
        const replies = await (await startEffects(config)).follow('e');
        return replies.at(-1)!.code === '0' ? api.requests.slice(1).map(({ url }) => url) : reasonOf(replies);
    }

    test('is relative to the page that gave it', async () => {
        const links = ['a/pages/2', '3', '?n=4', '../b/5', './6', '/c', 'd'].map((target) => `<${target}>; rel=next`);
        expect(await urlsAfter(...links)).toEqual([
            '/a/pages/2',
            '/a/pages/3',
            '/a/pages/3?n=4',
            '/a/b/5',
            '/a/b/6',
            '/c',
            '/d',
        ]);
    });

    test('is relative to where a redirect led', async () => {
        const moved = { status: 307, headers: { location: '/v2/pages/1?sig=x' } };
        const api = await startApi([moved, { ...page(1), headers: { link: '<2>; rel=next' } }, page(2)]);
        const config = oneEffect('Http.Get', { url: `${api.url}/list` }, { split: 'items', paging: { type: 'link' } });
        const replies = await (await startEffects(config)).follow('e');
        expect([replies.at(-1)!.code, api.requests.at(-1)!.url]).toEqual(['0', '/v2/pages/2']);
    });

    test.each([
        ['</2>; title="a < b"; rel="next"', '/2'],
        ['</1>; title="x; rel=next, \\"</3>"; rel=prev, </2>; REL="last NEXT"', '/2'],
        ['</1>; rel=prev; rel=next, </3>; rel=next; anchor="/other", </2>; rel=next', '/2'],
        [Buffer.from('</ž?q=é>; rel=next').toString('latin1'), '/%C5%BE?q=%C3%A9'],
    ])('%s leads to %s', async (link, url) => {
        expect(await urlsAfter(link)).toEqual([url]);
    });

    test('that cannot be read is a failure, not the end', async () => {
        expect(await urlsAfter('/2; rel="next"')).toContain('Link header cannot be read');
    });
});

describe('XML gives one shape however often an element occurs', () => {
    const order = (id: string) => `<order><id>${id}</id><name>Tea</name></order>`;
    const bodies = [[], ['01'], ['01', '02']].map((ids) => ({
        body: `<orders n="1">${ids.map(order).join('')}</orders>`,
    }));

    test.each([
        ['orders.order[*]', { transformer: 'xml' }],
        ['orders.order', { transformer: 'xml' }],
        ['orders.*', { transformer: 'xml' }],
        ['$..order', { transformer: 'xml' }],
        ["orders.order[?(@.name = 'Tea')]", { transformer: 'xml' }],
        ['orders.order[*]', { transformer: 'xml', arguments: { lists: ['order'] } }],
        ['order[0:]', { transformer: 'xml', expression: 'orders' }],
        ['', { transformer: 'xml', expression: 'orders.order[*]' }],
        ['orders.order[*]', { transformer: 'dcr', expression: 'xml parse(this)' }],
    ])('at %j after %j', async (split, stanza) => {
        const worker = await listing(bodies, {}, { split, outputs: [stanza], each: 'item.id' });
        for (const ids of [[], ['01'], ['01', '02']])
            expect(await worker.call('e')).toMatchObject({ code: '0', items: ids });
    });

    test.each([
        ['orders.order[0].id', ['null', '"01"', '"01"']],
        ['orders.order[*].id', ['[]', '["01"]', '["01","02"]']],
        ['orders.order.id', ['null', '"01"', expect.stringContaining('expects one <order>')]],
    ])('at %s in a stanza', async (expression, values) => {
        const worker = await listing(bodies, {}, { split: undefined, outputs: [{ transformer: 'xml', expression }] });
        for (const value of values) {
            const { code, body, headers } = await worker.call('e');
            expect(code === '0' ? body : headers['result-message']).toEqual(value);
        }
    });
});
