import { setTimeout as sleep } from 'node:timers/promises';
import { type Received, startApi } from '../support/api';
import {
    awaiting,
    caseOf,
    KEY,
    notesOf,
    postJson,
    receive,
    RESUME,
    send,
    skipAhead,
    startWaits,
    withBody,
} from './support';

const notifyOf = (request: Received): string => JSON.parse(request.body).notify;

test('one call, then the input goes on with the callback; items of a batch each have a URL', async () => {
    const api = await startApi({ status: 202, json: { charge: 1 } });
    const worker = await startWaits(awaiting(api.url));
    const first = await worker.call('start', { id: 1 });
    const second = await worker.call('start', { id: 2 }, { 'correlation-id': caseOf(first) });
    expect([
        first.code,
        second.code,
        (await worker.deliver(first.sent)).code,
        (await worker.again(first)).code,
    ]).toEqual(Array(4).fill('1001'));
    const [one, two] = api.requests.map(notifyOf) as [string, string];
    expect((await postJson(one.replace(/\w+$/, two.slice(-32)))).status).toBe(403);
    await postJson(two, '2');
    await postJson(one, '1');
    expect((await worker.again(first)).json).toEqual({ id: 1, payment: '1' });
    expect((await worker.again(second)).json).toEqual({ id: 2, payment: '2' });
    expect(api.requests).toHaveLength(2);
});

describe.each([undefined, RESUME])('a callback that overtakes the reply, with resume %j', (resume) => {
    test.each([202, 400, 503, 'no reply'])('resumes the message once when the call ends in %s', async (status) => {
        const api = await startApi(async (request, response) => {
            expect((await postJson(notifyOf(request), '"paid"')).status).toBe(200);
            return typeof status === 'number' ? { status } : void response.destroy();
        });
        const worker = await startWaits(awaiting(api.url, { resume }));
        const reply = await worker.call('start', { id: 1 });
        expect(reply).toMatchObject({ code: '0', json: { id: 1, payment: '"paid"' } });
        expect(notesOf(reply)).toHaveLength(status === 202 ? 0 : 1);
        expect((await worker.deliver(reply.sent)).body).toBe(reply.body);
        expect([api.requests.length, worker.posts.length, await worker.runtime.host.store.uncertain.count()]).toEqual([
            1, 0, 0,
        ]);
    });
});

test('a failed call ends the wait; a redelivery repeats the answer, and only a retry sends again', async () => {
    const api = await startApi([{ status: 400, body: 'no funds' }, { status: 202 }]);
    const worker = await startWaits(awaiting(api.url));
    const failed = await worker.call('start', { id: 1 });
    expect(failed).toMatchObject({
        code: '1006',
        headers: { 'effect-status': '400', 'effect-reason': expect.stringContaining('no funds') },
    });
    expect((await postJson(notifyOf(api.requests[0]!))).status).toBe(409);
    expect((await worker.deliver(failed.sent)).headers).toEqual(failed.headers);
    expect(api.requests).toHaveLength(1);

    const retried = await worker.again(failed);
    expect(api.requests[1]!.body).toBe(api.requests[0]!.body);
    await postJson(notifyOf(api.requests[1]!));
    expect((await worker.again(retried)).code).toBe('0');
});

test('an uncertain call is routed and not sent again, unless a stanza says to wait on', async () => {
    const api = await startApi((_request, response) => void response.destroy());
    const routing = await startWaits(awaiting(api.url));
    expect((await routing.call('start')).headers).toMatchObject({ 'result-code': '1006', 'effect-uncertain': 'true' });
    const outputs = [{ status: ['2xx'] }, { status: [408, 502], result: 'ignore' }];
    const patient = await startWaits(awaiting(api.url, {}, { outputs }));
    const first = await patient.call('start');
    await postJson(notifyOf(api.requests[1]!));
    expect([first.code, (await patient.again(first)).code, api.requests.length]).toEqual(['1001', '0', 2]);
});

test('repeats send one URL, and stop once the callback has come', async () => {
    const api = await startApi({ status: 503 });
    const worker = await startWaits(awaiting(api.url, {}, { idempotencyHeader: 'Idempotency-Key' }));
    const first = await worker.call('start');
    const second = await worker.again(first);
    expect(api.requests[1]).toMatchObject({ body: api.requests[0]!.body });
    await postJson(notifyOf(api.requests[0]!), '1');
    // A stale copy of the first delivery must not make the real one look like a retry.
    expect((await worker.deliver(first.sent)).code).toBe('0');
    expect((await worker.again(second)).json).toEqual({ payment: '1' });
    expect(api.requests).toHaveLength(2);
});

test('a slow call is collected, and its value is kept where "into" says', async () => {
    const api = await startApi(() => sleep(300).then(() => ({ json: { charge: 9 } })));
    const worker = await startWaits(awaiting(api.url, {}, { into: 'started' }), { env: { ANSWER_WITHIN_MS: '100' } });
    let reply = await worker.call('start', { id: 1 });
    await postJson(worker.lastUrl(), '1');
    while (reply.code === '1001') reply = await worker.again(reply);
    expect(reply.json).toEqual({ id: 1, started: { charge: 9 }, payment: '1' });
    expect(api.requests).toHaveLength(1);
});

test('after a timeout nothing is sent until an operator retries', async () => {
    const api = await startApi();
    const worker = await startWaits(awaiting(api.url, { deadline: 'PT5S' }, { idempotent: true }));
    const first = await worker.call('start');
    skipAhead(5000);
    const trashed = await worker.again(first);
    expect([trashed.code, (await worker.deliver(trashed.sent)).code, api.requests.length]).toEqual(['1006', '1006', 1]);
    expect([(await worker.again(trashed)).code, api.requests.length]).toEqual(['1001', 2]);
});

test("the awaited effect's routes apply to the node", async () => {
    const config = awaiting((await startApi()).url, { deadline: 'PT5S' });
    Object.assign(config.effects.wait, { ContinueOnTimeout: 'remind' });
    const worker = await startWaits(config);
    const first = await worker.call('start', {}, {}, ['next', 'remind']);
    skipAhead(5000);
    expect((await worker.again(first)).headers['force-target-queue']).toBe('id-remind');
});

test('the call takes one turn, before its wait opens, and the polls take none', async () => {
    const api = await startApi();
    const worker = await startWaits(awaiting(api.url, {}, { rateLimit: { amount: 1, seconds: 3600 } }));
    const polled = await worker.again(await worker.call('start'));
    const paced = await worker.call('start');
    expect([polled, paced].map(({ headers }) => headers['effect-reason'])).toEqual([
        expect.stringContaining('Waiting for a callback'),
        expect.stringContaining('Waiting for its turn'),
    ]);
    expect([api.requests.length, worker.observations.filter(({ type }) => type === 'wait').length]).toEqual([1, 1]);
});

test('a message that cannot be sent leaves no open wait, and can be corrected', async () => {
    const api = await startApi();
    const worker = await startWaits(awaiting(`${api.url}/$(id)`, {}, { parameters: [{ name: 'id' }] }));
    expect((await worker.call('start', {})).code).toBe('1006');
    const refused = await worker.call('start', { id: '..' });
    expect([refused.code, await worker.operations.list({ limit: 9 })]).toEqual(['1006', []]);
    expect((await worker.again(withBody(refused, '{"id":1}'))).code).toBe('1001');
    expect(api.requests).toMatchObject([{ path: '/1' }]);
});

test('a random key that the API echoes is masked', async () => {
    const api = await startApi((request) => ({ status: 400, body: request.body }));
    const worker = await startWaits(awaiting(api.url));
    const failed = await worker.call('start');
    expect(failed.headers['effect-reason']).toContain('/webhook/shop/start/');
    expect(JSON.stringify([failed.headers, worker.logs])).not.toContain(notifyOf(api.requests[0]!).slice(-32));
});

test('a call that hands out no URL is called back by its case', async () => {
    const api = await startApi();
    const start = {
        await: 'wait',
        implementation: { id: 'Http.Post', arguments: { url: api.url, json: { case: '$(CaseId)' } } },
    };
    const worker = await startWaits({ effects: { wait: receive(), start } });
    const first = await worker.call('start');
    expect((await send(`${worker.urlFor(caseOf(first), 'start', KEY)}&pages=1`)).status).toBe(200);
    expect((await worker.again(first)).json).toEqual({ pages: 1 });
});

test("an activity whose call fails does not pass on its field's earlier value", async () => {
    const worker = await startWaits({
        ...awaiting((await startApi({ status: 404 })).url),
        activities: { task: { effect: 'start' } },
    });
    expect((await worker.call('task', { task: 'earlier' }, {}, ['on-fail'])).json).toEqual({ task: null });
});

test.each([undefined, RESUME])(
    'a response rule of the call that has "to" ends the wait, with resume %j',
    async (resume) => {
        const api = await startApi({ status: 402, json: { code: 'no funds' } });
        const outputs = [{ status: [402], to: 'declined' }, { status: ['2xx'] }];
        const worker = await startWaits(awaiting(api.url, { resume }, { outputs, into: 'charge' }));
        const reply = await worker.call('start', { id: 1 }, {}, ['declined', 'paid']);
        for (const { headers, json } of [reply, await worker.deliver(reply.sent)])
            expect([headers['force-target-queue'], json]).toEqual([
                'id-declined',
                { id: 1, charge: { code: 'no funds' } },
            ]);
        expect([api.requests.length, (await postJson(notifyOf(api.requests[0]!))).status]).toEqual([1, 409]);
    },
);

test('a key that is new each time it is read is the one in the URL, also on a repeat', async () => {
    const api = await startApi([{ status: 429, headers: { 'retry-after': '1' } }, {}]);
    const worker = await startWaits(awaiting(api.url, { key: '$(=uuid())' }));
    const waiting = await worker.again(await worker.call('start'));
    const [url, repeated] = api.requests.map(notifyOf);
    expect([repeated, (await postJson(url!, '1')).status]).toEqual([url, 200]);
    expect((await worker.again(waiting)).json).toEqual({ payment: '1' });
});
