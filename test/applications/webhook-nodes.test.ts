import { type Answer, startApi } from '../support/api';
import { oneEffect, problemsOf } from '../support/worker';
import { adminOf, FORMS, startPlatform, WITH_KEY } from './support';

async function setUp(answers: Answer[], sdk?: string, topology = 'orders') {
    const [platform, api] = [await startPlatform(), await startApi(answers)];
    const webhook = {
        topology,
        subscribe: { implementation: { id: 'Http.Post', arguments: { url: `${api.url}/$(event)` } } },
        unsubscribe: { implementation: { id: 'Http.Delete', arguments: { url: `${api.url}/$(id)` } } },
    };
    const node = (id: string, args = {}) => ({ application: 'crm', implementation: { id, arguments: args } });
    const worker = await platform.start({
        applications: { crm: { ...WITH_KEY, webhooks: { made: webhook, paid: webhook } } },
        effects: {
            on: node('Webhook.Subscribe'),
            off: node('Webhook.Unsubscribe'),
            'off.one': node('Webhook.Unsubscribe', { event: '$(this.event)' }),
        },
    });
    for (const user of ['ann', 'bob']) await adminOf(worker.url, 'crm', user, sdk).setUp({ key: `${user}-key` });
    return {
        call: (id: string, user = 'ann', body = {}) => worker.call(id, body, { user, sdk }),
        sent: () => api.requests.map(({ method, url, headers }) => `${method} ${url} ${headers['x-key']}`),
        hooks: () => platform.documents('Webhook'),
    };
}

const made = (...ids: number[]) => ids.map((id) => ({ json: { id } }));

test.each(FORMS)("on %s nodes subscribe once, and remove only their user's webhooks", async (_, sdk) => {
    const { call, sent, hooks } = await setUp(made(1, 2, 3, 4), sdk);
    const replies = [await call('on'), await call('on'), await call('on', 'bob')];
    replies.push(await call('off.one', 'ann', { event: 'paid' }), await call('off'));
    expect(replies.map(({ json }) => json.count)).toEqual([2, 2, 2, 1, 1]);
    expect(sent()).toEqual([
        'POST /made ann-key',
        'POST /paid ann-key',
        'POST /made bob-key',
        'POST /paid bob-key',
        'DELETE /2 ann-key',
        'DELETE /1 ann-key',
    ]);
    expect(await hooks()).toMatchObject(Array(2).fill({ user: 'bob', ...(sdk && { sdk }) }));
});

test('a refusal is a failure with its cause, and the next message makes only what is missing', async () => {
    const { call, sent } = await setUp([...made(1), { status: 403 }, ...made(2)]);
    expect(await call('on')).toMatchObject({
        code: '1006',
        headers: { 'effect-reason': expect.stringContaining('403') },
    });
    expect((await call('on')).code).toBe('0');
    expect(sent()).toEqual(['POST /made ann-key', 'POST /paid ann-key', 'POST /paid ann-key']);
});

test('an empty event does not remove all', async () => {
    const { call, hooks } = await setUp(made(1, 2));
    await call('on');
    expect([(await call('off.one')).code, (await hooks()).length]).toEqual(['1006', 2]);
});

test('subscribing to all fails when no webhook has a topology', async () => {
    const { call } = await setUp([{}], undefined, '');
    expect((await call('on')).headers['effect-reason']).toContain('has a "topology"');
});

test('they need an application', () => {
    expect(problemsOf(oneEffect('Webhook.Subscribe', {}))).toEqual([expect.stringContaining('needs an "application"')]);
});
