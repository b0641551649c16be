import { startApi } from '../support/api';
import { problemsOf } from '../support/worker';
import { awaiting, postForm, receive, send, startWaits } from './support';

const keyless = (args: object = {}) => receive({ key: undefined, ...args });

test.each([
    [{ allow: 'any' }, {}, {}],
    [{ allow: '0.0.0.0/0' }, {}, {}],
    [{}, { shop: { allow: 'any' } }, {}],
    [{}, {}, { CALLBACK_ALLOW: 'any' }],
])('a wait with no key that anyone may reach is refused at load: %j %j %j', (args, callbacks, env) => {
    expect(problemsOf({ effects: { wait: keyless(args) }, callbacks }, { env })).toEqual([
        expect.stringMatching(/:\d+ This wait has no key and allows any address/),
    ]);
    expect(problemsOf({ effects: { wait: receive(args) }, callbacks }, { env })).toEqual([]);
});

test('a wait with no key may be kept to some addresses', () => {
    const effects = { wait: keyless({ allow: ['private', '203.0.113.0/24'] }) };
    expect(problemsOf({ effects }, { env: { CALLBACK_ALLOW: 'any' } })).toEqual([]);
});

test('an awaited effect that anyone may reach gets a random key, and cannot wait alone', async () => {
    const api = await startApi();
    const worker = await startWaits({ effects: { ...awaiting(api.url).effects, wait: keyless({ allow: 'any' }) } });
    await worker.call('start');
    expect((await send(JSON.parse(api.requests[0]!.body).notify)).status).toBe(200);
    expect((await worker.call('wait')).code).toBe('1006');
});

test('a wait ends only once its required fields have a value, which saveOnly may have brought', async () => {
    const fields = { text: { type: 'string', required: true }, paid: { type: 'boolean', required: true } };
    const worker = await startWaits({ effects: { wait: receive({ fields }) } });
    const first = await worker.call('wait');
    expect(await send(worker.lastUrl())).toMatchObject({ status: 400, keys: ['text', 'paid'] });
    expect((await postForm(worker.lastUrl(), { paid: 'no', saveOnly: 'true' })).status).toBe(200);
    expect(await postForm(worker.lastUrl(), { text: '' })).toMatchObject({ status: 400, keys: ['text'] });
    await postForm(worker.lastUrl(), { text: 'a' });
    expect((await worker.again(first)).json).toEqual({ text: 'a', paid: false });
});

test('resume reads the environment, and nothing from a message', async () => {
    const config = (topology: string) => ({ effects: { wait: receive({ resume: { topology, node: 'resume' } }) } });
    const worker = await startWaits(config('$(env:TOPOLOGY)'), { env: { TOPOLOGY: 'orders' } });
    await worker.call('wait');
    await send(worker.lastUrl());
    await worker.nextToken();
    expect(worker.posts[0]!.path).toContain('/topologies/orders/');
    expect(problemsOf(config('$(this.topology)'))[0]).toContain('$(this.topology)');
});

test('a key whose secret part is missing from the message opens no wait', async () => {
    const worker = await startWaits({ effects: { wait: receive({ key: 'shop-$(this.secret)$(this.more?)' }) } });
    expect((await worker.call('wait', { secret: ' ' })).headers).toMatchObject({
        'result-code': '1006',
        'result-message': expect.stringContaining('$(this.secret)'),
    });
    expect((await worker.call('wait', { secret: 'a-secret' })).code).toBe('1001');
});

test('a wait that anyone could end is reported once, in the place of a step and under an activity', () => {
    const open = keyless({ allow: 'any' });
    const config = {
        effects: { wait: open, job: { steps: [{ id: 'a', ...open }] } },
        activities: { again: { effect: 'wait' } },
    };
    expect(problemsOf(config)).toEqual(Array(2).fill(expect.stringContaining('This wait has no key')));
});
