import { setTimeout as sleep } from 'node:timers/promises';
import { type Handler, startApi } from '../support/api';
import { oneEffect, startEffects } from '../support/worker';
import { itemsOf, page } from './support';

const NOW = '$(= unix millis(now))';
const paged = { split: 'items', paging: { type: 'page' } };

/** Three pages and an empty one. The clock has moved after each. */
const pages: Handler = async ({ query }) => {
    await sleep(3);
    return Number(query.p) <= 3 ? page(Number(query.p)) : page();
};
const distinct = (values: unknown[]) => new Set(values).size;

describe("every page has the first page's now", () => {
    const get = (url: string, query: object) => ({
        id: 'Http.Get',
        arguments: { url, query: { p: '$(page)', ...query } },
    });
    const direct = (url: string) => ({ implementation: get(url, { to: NOW }), ...paged });
    const given = (url: string, parameter: object = {}) => ({
        implementation: get(url, { to: '$(to)' }),
        parameters: [{ name: 'to', ...parameter }],
        ...paged,
    });
    const job = (step: object) => ({ steps: [{ id: 'all', ...step }], split: '' });

    test.each<[string, (url: string) => object]>([
        ['in an argument', (url) => ({ effects: { e: direct(url) } })],
        ['in a write', (url) => ({ effects: { e: { ...direct(url), phase: 'after' } } })],
        ['in a default', (url) => ({ effects: { e: given(url, { defaultValue: NOW }) } })],
        [
            'in a transformer',
            (url) => {
                const transform = { transformer: 'dcr', expression: 'unix millis(now())' };
                return { effects: { e: given(url, { defaultValue: 1, transform }) } };
            },
        ],
        [
            "in an activity's parameter",
            (url) => ({
                effects: { list: given(url) },
                activities: { e: { effect: 'list', parameters: { to: NOW } } },
            }),
        ],
        ["in a step's effect", (url) => ({ effects: { list: direct(url), e: job({ effect: 'list' }) } })],
        [
            "in a step's parameter",
            (url) => ({ effects: { list: given(url), e: job({ effect: 'list', parameters: { to: NOW } }) } }),
        ],
        ['in a step that is written in place', (url) => ({ effects: { e: job(direct(url)) } })],
    ])('%s', async (_, configure) => {
        const api = await startApi(pages);
        // A job then needs a delivery for each page too.
        const options = { env: { ANSWER_WITHIN_MS: '1' } };
        const worker = await startEffects(configure(api.url), options);
        const replies = [await worker.call('e')];
        while (['1010', '1001'].includes(replies.at(-1)!.code)) replies.push(await worker.again(replies.at(-1)!));
        expect([itemsOf(replies).length, replies.at(-1)!.code]).toEqual([3, '0']);
        expect([api.requests.length, distinct(api.requests.map(({ query }) => query.to))]).toEqual([4, 1]);
    });

    test('when a page comes again to another replica, while a new run has its own', async () => {
        const api = await startApi(pages);
        const config = { effects: { e: direct(api.url) } };
        const [one, other] = [await startEffects(config), await startEffects(config)];
        await other.deliver((await one.again(await one.call('e'))).sent);
        await one.call('e');
        const [first, second, again, fresh] = api.requests.map(({ query }) => Number(query.to));
        expect([second, again]).toEqual([first, first]);
        expect(fresh).toBeGreaterThan(first!);
    });

    test('which is where the next run starts', async () => {
        const api = await startApi(pages);
        const implementation = get(api.url, { from: '$(watermark?)', to: '$(= now)' });
        const watermark = { format: "yyyy-MM-dd'T'HH:mm:ss.SSS" };
        const worker = await startEffects({ effects: { e: { implementation, ...paged, watermark } } });
        await worker.follow('e');
        await worker.call('e');
        expect(Date.parse(`${api.requests[4]!.query.from}Z`)).toBe(Date.parse(api.requests[3]!.query.to!));
    });
});

test('a signature, a header and uuid() are new on each page, but a header that filters is not', async () => {
    const api = await startApi(pages);
    const headers = { 'X-Time': NOW, 'X-Given': '$(at)', 'If-Modified-Since': NOW };
    const query = { p: '$(page)', id: '$(= uuid() + string(now))' };
    const parameters = ['at', 'header#X-Sent'].map((name) => ({ name, defaultValue: NOW }));
    const config: any = oneEffect('Http.Get', { url: api.url, query, headers }, { ...paged, parameters });
    config.effects.e.implementation.authentication = 'signed';
    const signed = {
        type: 'HttpHmacAuthenticator',
        secret: 'the-secret',
        sign: '$(timestamp)',
        timestamp: 'milliseconds',
        query: { stamp: '$(timestamp)', at: NOW, signature: '$(signature)' },
    };
    await (await startEffects({ ...config, authentication: { signed } })).follow('e');
    const counts = (part: 'query' | 'headers', ...names: string[]) =>
        names.map((name) => distinct(api.requests.map((request) => request[part][name])));
    expect(counts('query', 'stamp', 'at', 'id')).toEqual([4, 4, 4]);
    expect(counts('headers', 'x-time', 'x-given', 'x-sent', 'if-modified-since')).toEqual([4, 4, 4, 1]);
});
