import { Runner } from '../../src/topology/runner/runner';
import { type Answer, type Received, startApi } from '../support/api';
import { afterTest } from '../support/cleanup';
import { drawn } from '../topology/support';
import { adminOf, FORMS, startPlatform, WITH_KEY } from './support';

async function setUp(sdk: string | undefined, answers: Answer[], more: object = {}) {
    const [platform, api] = [await startPlatform(), await startApi(answers)];
    const order = {
        description: 'A new order',
        parameters: { shop: 'main' },
        subscribe: {
            implementation: {
                id: 'Http.Post',
                arguments: { url: `${api.url}/hooks`, json: { to: '$(url)', on: '$(event)', shop: '$(shop)' } },
            },
        },
        id: 'hook.id',
        unsubscribe: 'unhook',
        ...more,
    };
    const unhook = {
        implementation: { id: 'Http.Delete', arguments: { url: `${api.url}/hooks/$(id)` } },
        parameters: [{ name: 'id' }],
    };
    const config = { applications: { crm: { ...WITH_KEY, webhooks: { order } } }, effects: { unhook } };
    const worker = await platform.start(config);
    return {
        config,
        api,
        platform,
        hooks: () => platform.documents('Webhook'),
        ann: await adminOf(worker.url, 'crm', 'ann', sdk).setUp({ key: 'anns-key' }),
    };
}

const CREATED = { status: 201, body: '{"hook":{"id":9007199254740993}}' };
const ORDER = { name: 'order', topology: 'new orders' };

test.each(FORMS)("on %s a webhook is registered once at the starting point's route, and removed", async (_, sdk) => {
    const { api, platform, hooks, ann } = await setUp(sdk, [CREATED, { status: 204 }]);
    const wanted = sdk ? { ...ORDER, node: 'in', parameters: { shop: 'outlet' } } : ORDER;
    const node = sdk ? 'in' : 'Webhook';
    const [first, second] = await Promise.all([ann.webhook('subscribe', wanted), ann.webhook('subscribe', wanted)]);
    const [hook] = await hooks();
    expect([first.json, second.json]).toEqual([[hook._id], [hook._id]]);
    expect(hook).toMatchObject({
        ...ORDER,
        node,
        user: 'ann',
        application: 'crm',
        webhookId: '9007199254740993',
        deleted: false,
        ...(sdk && { sdk }),
    });
    const to = `${platform.url}/topologies/new%20orders/nodes/${node}/token/${hook.token}/run`;
    expect(JSON.parse(api.requests[0]!.body)).toEqual({ to, on: 'order', shop: sdk ? 'outlet' : 'main' });
    expect(await ann.detail()).toMatchObject({
        application_type: 'webhook',
        webhookSettings: [{ ...ORDER, enabled: true }],
    });

    expect((await ann.webhook('unsubscribe', { ...ORDER, node: 'another' })).json).toEqual([]);
    expect((await ann.webhook('unsubscribe', wanted)).json).toEqual([hook._id]);
    expect(await hooks()).toEqual([]);
    expect(api.requests.map(({ method, url, headers }) => `${method} ${url} ${headers['x-key']}`)).toEqual([
        'POST /hooks anns-key',
        'DELETE /hooks/9007199254740993 anns-key',
    ]);
});

test('the URL of a webhook that was removed, or that the API refused, starts no run', async () => {
    const { api, platform, ann } = await setUp('w1', [CREATED, { status: 204 }, { status: 422 }]);
    const runner = new Runner({ workerUrl: api.url, topologies: [drawn('webhook:in -> user:seen')] });
    platform.attach(runner);
    afterTest(() => runner.close());
    const wanted = { name: 'order', topology: 'main', node: 'in' };
    const send = async (request: number) =>
        (await fetch(JSON.parse(api.requests[request]!.body).to, { method: 'POST', body: '{}' })).status;
    await ann.webhook('subscribe', wanted);
    expect(await send(0)).toBe(200);
    await ann.webhook('unsubscribe', wanted);
    await ann.webhook('subscribe', wanted);
    expect([await send(0), await send(2)]).toEqual([404, 404]);
});

describe('an uninstall', () => {
    async function subscribed(answer: Answer) {
        const own = await setUp('w1', [CREATED, answer]);
        const runner = new Runner({ workerUrl: own.api.url, topologies: [drawn('webhook:in -> user:seen')] });
        own.platform.attach(runner);
        afterTest(() => runner.close());
        await own.ann.webhook('subscribe', { name: 'order', topology: 'main', node: 'in' });
        const { to } = JSON.parse(own.api.requests[0]!.body);
        const send = async () => (await fetch(to, { method: 'POST', body: '{}' })).status;
        expect(await send()).toBe(200);
        return { ...own, send };
    }

    test.each(['the API will not remove it', 'the configuration has lost it'])(
        "closes a webhook's URL when %s, and logs its id",
        async (cause) => {
            const { platform, config, hooks, send } = await subscribed({ status: 403 });
            const worker = await platform.start(cause.includes('API') ? config : { applications: { crm: WITH_KEY } });
            expect((await adminOf(worker.url, 'crm', 'ann', 'w1').uninstall()).status).toBe(200);
            expect([await send(), await hooks()]).toEqual([404, []]);
            expect(worker.logs.join()).toContain('9007199254740993');
        },
    );

    test('fails, and can be made again, while the URL cannot be closed', async () => {
        const { platform, config, ann, send } = await subscribed({ status: 404 });
        const failing = await startApi(async ({ method, url, body }) =>
            url.includes('Webhook') && method !== 'GET'
                ? { status: 503 }
                : { body: await (await fetch(platform.url + url, { method, body: body || undefined })).text() },
        );
        const replica = await platform.start(config, { env: { WORKER_API_HOST: failing.url } });
        expect((await adminOf(replica.url, 'crm', 'ann', 'w1').uninstall()).status).not.toBe(200);
        expect([(await ann.uninstall()).status, await send()]).toEqual([200, 404]);
    });
});

test("the editor's list of events is served", async () => {
    const { ann } = await setUp('w1', [{}]);
    const { json } = await ann.http('GET', '/applications/crm/sync/listWebhookEvents?user=system&sdk=w1');
    expect(json).toEqual([{ name: 'order', description: 'A new order', parameters: { shop: 'main' } }]);
});

test('a subscription that fails says why and leaves nothing behind', async () => {
    const { hooks, ann } = await setUp('w1', [{ status: 422 }, { json: {} }]);
    expect((await ann.webhook('subscribe', ORDER)).json.message).toContain('status 422');
    expect((await ann.webhook('subscribe', ORDER)).json.message).toContain('has no id');
    expect((await ann.webhook('subscribe', { ...ORDER, name: 'ordr' })).json.message).toContain('Did you mean "order"');
    expect(await hooks()).toEqual([]);
});

test('a webhook that the API will not remove stays marked, and one that is gone goes with the install', async () => {
    const { api, hooks, ann } = await setUp('w1', [CREATED, { status: 500 }, { status: 404 }]);
    await ann.webhook('subscribe', ORDER);
    expect((await ann.webhook('unsubscribe', ORDER)).status).toBe(400);
    expect(await hooks()).toMatchObject([{ unsubscribeFailed: true }]);
    await ann.uninstall();
    expect([await hooks(), api.requests.length]).toEqual([[], 3]);
});

test("a webhook's token is masked by a worker that did not make it", async () => {
    const echo = ({ query }: Received) => ({ status: 400, json: { error: `Cannot remove ${query.to}` } });
    const unsubscribe = { implementation: { id: 'Http.Delete', arguments: { url: '$(env:API)?to=$(url)' } } };
    const [platform, api] = [await startPlatform(), await startApi(echo)];
    const subscribe = { implementation: { id: 'Const', arguments: { message: '1' } } };
    const config = { applications: { crm: { ...WITH_KEY, webhooks: { order: { subscribe, unsubscribe } } } } };
    const start = async () => adminOf((await platform.start(config, { env: { API: api.url } })).url, 'crm', 'ann');
    await (await (await start()).setUp({ key: 'anns-key' })).webhook('subscribe', ORDER);
    expect((await (await start()).webhook('unsubscribe', ORDER)).json.message).toContain('/token/***/run');
});

test.each([
    ['subscribe', [{ webhookId: '9007199254740993' }], ['POST']],
    ['unsubscribe', [], []],
])(
    'a subscription that was cut short before the API had it is not taken for made by %s',
    async (action, left, sent) => {
        const { api, platform, config, hooks, ann } = await setUp('w1', [CREATED]);
        const dying = await startApi(async ({ method, url, body }) =>
            (await hooks()).length > 0
                ? { status: 503 }
                : { body: await (await fetch(platform.url + url, { method, body: body || undefined })).text() },
        );
        const replica = await platform.start(config, { env: { WORKER_API_HOST: dying.url } });
        await adminOf(replica.url, 'crm', 'ann', 'w1').webhook('subscribe', ORDER);
        expect([(await hooks()).length, api.requests]).toEqual([1, []]);

        expect((await ann.webhook(action, ORDER)).status).toBe(200);
        expect([await hooks(), api.requests.map(({ method }) => method)]).toMatchObject([left, sent]);
    },
);

test.each([[{ hook: { id: 1 } }], [[{ id: 1 }]]])(
    'the reply %j, which leaves nothing to unsubscribe by, is refused at once',
    async (json) => {
        const { hooks, ann } = await setUp('w1', [{ json }], { id: undefined });
        expect((await ann.webhook('subscribe', ORDER)).json.message).toContain('has no id');
        expect(await hooks()).toEqual([]);
    },
);

describe('a subscription whose reply has no id', () => {
    const find = {
        implementation: { id: 'Http.Get', arguments: { url: '$(env:API)/hooks' } },
        outputs: [{ status: [200], transformer: 'dcr', expression: 'filter(this, hook => hook.to = url)' }],
    };

    async function withHooks(more: object) {
        const held = [{ id: 1, to: 'https://other.example' }];
        const state = { status: 200, subscribing: 200 };
        const api = await startApi(({ method, body }) => {
            if (method === 'POST') held.push({ id: held.length + 1, to: JSON.parse(body).to });
            return method === 'GET' ? { json: held, status: state.status } : { body: 'OK', status: state.subscribing };
        });
        const subscribe = { implementation: { id: 'Http.Post', arguments: { url: api.url, json: { to: '$(url)' } } } };
        const unsubscribe = { implementation: { id: 'Http.Delete', arguments: { url: `${api.url}/hooks/$(id)` } } };
        const platform = await startPlatform();
        const webhooks = { order: { subscribe, unsubscribe, ...more } };
        const worker = await platform.start(
            { applications: { crm: { ...WITH_KEY, webhooks } } },
            { env: { API: api.url } },
        );
        const ann = await adminOf(worker.url, 'crm', 'ann').setUp({ key: 'anns-key' });
        expect((await ann.webhook('subscribe', ORDER)).status).toBe(200);
        const deleted = () => api.requests.filter(({ method }) => method === 'DELETE');
        return { platform, ann, held, state, deleted };
    }

    test('is removed by its URL', async () => {
        const unsubscribe = { implementation: { id: 'Http.Delete', arguments: { url: '$(env:API)/hooks?to=$(url)' } } };
        const { ann, held, deleted } = await withHooks({ unsubscribe });
        await ann.webhook('unsubscribe', ORDER);
        expect(deleted().map(({ query }) => query.to)).toEqual([held[1]!.to]);
    });

    test('is found and then removed, and stays while the search fails', async () => {
        const { platform, ann, state, deleted } = await withHooks({ find });
        state.status = 404;
        expect((await ann.webhook('unsubscribe', ORDER)).json.message).toContain('could not find "order"');
        state.status = 200;
        await ann.webhook('unsubscribe', ORDER);
        expect([deleted().map(({ path }) => path), await platform.documents('Webhook')]).toEqual([['/hooks/2'], []]);
    });

    test.each([504, 502])(
        'and whose subscribing got %s is removed at the API before it is made anew',
        async (status) => {
            const { ann, held, state, deleted } = await withHooks({ find });
            const other = { ...ORDER, topology: 'other' };
            state.subscribing = status;
            expect((await ann.webhook('subscribe', other)).status).toBe(400);
            state.subscribing = 200;
            await ann.webhook('subscribe', other);
            expect([deleted().map(({ path }) => path), held.length]).toEqual([['/hooks/3'], 4]);
        },
    );

    test('and that was cut short is removed at the API before it is made anew', async () => {
        const { platform, ann, held, deleted } = await withHooks({ find });
        const [{ _id }] = await platform.documents('Webhook');
        await fetch(`${platform.url}/document/Webhook`, {
            method: 'POST',
            body: JSON.stringify({ _id, pending: true }),
        });
        await ann.webhook('subscribe', ORDER);
        expect([deleted().map(({ path }) => path), held.length]).toEqual([['/hooks/2'], 3]);
    });
});
