import { existsSync } from 'node:fs';
import { problemsOf } from '../support/worker';
import { caseOf, KEY, postJson, receive, send, startWaits, webhook } from './support';

test('the raw body lands in the field, the query is ignored, and the response is escaped', async () => {
    const response = { contentType: 'application/json', body: '{"order": "$(this.orderNo)"}' };
    const worker = await startWaits({ effects: { wait: webhook({ key: KEY, response }) } });
    const first = await worker.call('wait', { orderNo: 'a"b' });
    const url = `${worker.callbackUrl}/webhook/shop/wait/${caseOf(first)}/${KEY}`;
    expect(await send(url, 'PUT')).toMatchObject({ status: 405, headers: { allow: 'POST' } });
    expect(await send(url, 'POST', '<a/>', { 'content-type': 'text/xml' })).toMatchObject({ status: 415 });
    expect(await send(url, 'POST', Buffer.from([0xe5]), { 'content-type': 'application/json' })).toMatchObject({
        status: 400,
    });
    expect(await postJson(`${url}x`)).toMatchObject({ status: 403 });

    const answer = await postJson(`${url}?key=x`, '{ "paid": 1.50 }');
    expect(answer).toMatchObject({
        status: 200,
        text: '{"order": "a\\"b"}',
        headers: { 'content-type': 'application/json; charset=utf-8' },
    });
    expect((await worker.again(first)).json).toEqual({ orderNo: 'a"b', payment: '{ "paid": 1.50 }' });
});

test('each case has its own key, which is never logged or shown', async () => {
    const worker = await startWaits(
        { effects: { wait: webhook({ key: '$(this.key)', caseId: '$(this.id)' }) } },
        { env: { LOG_LEVEL: 'debug' } },
    );
    const url = (id: number, key: string) => `${worker.callbackUrl}/webhook/shop/wait/${id}/${key}`;
    expect(await postJson(url(1, 'first-key'))).toMatchObject({ status: 409, headers: { 'retry-after': '5' } });
    expect(existsSync(`${worker.folder}/.data`)).toBe(false);
    await worker.call('wait', { id: 1, key: 'first-key' });
    await worker.call('wait', { id: 2, key: 'second-key' });
    expect((await postJson(url(1, 'second-key'))).status).toBe(403);
    expect((await postJson(url(1, 'first-key'))).status).toBe(200);
    expect(JSON.stringify([worker.logs, await worker.operations.show('2')])).not.toMatch(/first-key|second-key/);
    expect(await worker.call('wait', { id: 3 })).toMatchObject({
        code: '1006',
        headers: { 'effect-reason': expect.stringContaining('"key"') },
    });
});

test('a parsed body can be matched by stanzas, and "repeat" listens again', async () => {
    const outputs = [
        { status: [200], match: 'this.payment.state = "pending"', continuation: 'fail', result: 'repeat' },
        { status: [200], continuation: 'ok' },
    ];
    const worker = await startWaits({ effects: { wait: webhook({ key: KEY, parse: true }, { outputs }) } });
    const first = await worker.call('wait');
    expect((await postJson(worker.lastUrl(), '{')).status).toBe(400);
    await postJson(worker.lastUrl(), { state: 'pending' });
    const listening = await worker.again(await worker.again(first));
    expect(listening.headers['effect-outcome']).toBe('waiting');
    await postJson(worker.lastUrl(), { state: 'paid' });
    expect((await worker.again(listening)).json).toEqual({ payment: { state: 'paid' } });
});

describe('addresses', () => {
    async function statusFor(config: object, args: object, env: Record<string, string> = {}, headers = {}) {
        const worker = await startWaits({ ...config, effects: { wait: receive(args) } }, { env });
        await worker.call('wait');
        return (await send(worker.lastUrl(), 'GET', undefined, headers)).status;
    }
    const closedApp = { callbacks: { shop: { allow: ['10.0.0.0/8'] } } };

    test("a node's rule outranks its app's, and that the setting", async () => {
        expect(await statusFor({}, {}, { CALLBACK_ALLOW: '10.0.0.0/8' })).toBe(403);
        expect(await statusFor(closedApp, {}, { CALLBACK_ALLOW: 'any' })).toBe(403);
        expect(await statusFor(closedApp, { allow: ['127.0.0.1'] })).toBe(200);
        expect(await statusFor({}, { allow: [] })).toBe(403);
    });

    test('X-Forwarded-For counts only as far as trusted proxies wrote it', async () => {
        const proxy = { TRUSTED_PROXIES: 'loopback' };
        expect(await statusFor(closedApp, {}, {}, { 'x-forwarded-for': '10.1.1.1' })).toBe(403);
        expect(await statusFor(closedApp, {}, proxy, { 'x-forwarded-for': '10.1.1.1:5000' })).toBe(200);
        expect(await statusFor(closedApp, {}, proxy, { 'x-forwarded-for': '10.1.1.1, 203.0.113.9' })).toBe(403);
        expect(await statusFor({}, {}, proxy, { 'x-forwarded-for': '203.0.113.9' })).toBe(403);
    });

    test('a proxy that nobody listed does not make every caller local', async () => {
        const worker = await startWaits({ effects: { wait: receive() } });
        await worker.call('wait');
        const from = (address: string) => send(worker.lastUrl(), 'GET', undefined, { 'x-forwarded-for': address });
        expect((await from('127.0.0.1, 203.0.113.9')).status).toBe(403);
        expect(worker.logs.join()).toContain('TRUSTED_PROXIES');
        expect((await from('127.0.0.1')).status).toBe(200);
    });
});

test("a callback is found with or without CALLBACK_URL's path", async () => {
    const env = { CALLBACK_URL: 'https://hooks.example/in/', CALLBACK_PORT: '0' };
    const worker = await startWaits({ effects: { wait: receive() } }, { env });
    const first = await worker.call('wait');
    const url = worker.lastUrl();
    expect((await send(`${url.replace('https://hooks.example', worker.callbackUrl!)}&saveOnly=true`)).status).toBe(200);
    expect((await send(url.replace('https://hooks.example/in', worker.callbackUrl!))).status).toBe(200);
    expect((await worker.again(first)).code).toBe('0');
});

test('mistakes in waits are found at load', () => {
    const post = { id: 'Http.Post', arguments: { url: 'http://127.0.0.1/' } };
    const problems = problemsOf({
        callbacks: { shpo: { allow: ['10.0.0.0/33'] } },
        effects: {
            a: receive({
                deadline: '2 days',
                acceptEarly: 'soon',
                fields: { key: 'string', n: { type: 'date', decimals: 1 } },
            }),
            b: webhook(),
            c: { await: 'd', implementation: post },
            d: { await: 'nothing', implementation: post },
            e: receive({ key: '$(this.key)', acceptEarly: 'PT1M' }, { split: 'items' }),
        },
    }).join('\n');
    for (const part of [
        '"deadline" must be',
        '"acceptEarly" must be',
        'cannot name a field',
        '"decimals" is only',
        'With no "key"',
        '"await" must name',
        'Unknown effect or activity "nothing"',
        'cannot split',
        'no early callback',
        'Did you mean "shop"',
        '10.0.0.0/33',
    ]) {
        expect(problems).toContain(part);
    }
});

test('the summary shows how to call back, without the key', async () => {
    const worker = await startWaits({ effects: { wait: receive({ deadline: 'PT10M' }) } });
    expect(worker.runtime.summaries.get('wait')).toMatchObject({
        longWait: false,
        callback: {
            url: 'http://localhost:8081/receive/shop/wait?processInstanceId={case}&key={key}',
            fields: { pages: 'number' },
        },
    });
});
