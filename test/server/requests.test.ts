import { HEADERS, http, startWorker } from './support';
import { EventEmitter } from 'node:events';
import type { IncomingMessage } from 'node:http';
import fc from 'fast-check';
import { readEnvelope, type Received } from '../../src/orchesty/server/envelope';

const MIB = 1024 * 1024;
const ACTION = '/connector/node/action';

test('a megabyte of Danish text keeps every letter', async () => {
    const body = JSON.stringify({ text: 'æøå€😀'.repeat(80_000) });
    const worker = await startWorker();
    expect((await worker.post(body)).body === body).toBe(true);
});

test('any envelope reads the same wherever its bytes are cut', () => {
    const headers = fc.dictionary(fc.string(), fc.string({ unit: 'grapheme' }), { noNullPrototype: true });
    const property = fc.property(headers, fc.string({ unit: 'grapheme' }), fc.nat(), (headers, body, cut) => {
        const bytes = Buffer.from(JSON.stringify({ headers, body }));
        const request = new EventEmitter();
        let received: Received | undefined;
        readEnvelope(request as IncomingMessage, MIB, (envelope) => (received = envelope));
        request.emit('data', bytes.subarray(0, cut % bytes.length));
        request.emit('data', bytes.subarray(cut % bytes.length));
        request.emit('end');
        expect(received).toEqual({ headers, body });
    });
    fc.assert(property, { seed: 1 });
});

test.each(['hello', 'null', '[]', '{"headers":"x"}', '{"body":{}}'])(
    'the request %s gets 1006, and the worker lives',
    async (text) => {
        const worker = await startWorker();
        expect(await http(worker.url + ACTION, 'POST', text)).toMatchObject({
            status: 400,
            headers: { 'result-code': '1006', 'result-message': expect.stringContaining('must be JSON') },
        });
        expect((await worker.post()).status).toBe(200);
    },
);

test.each([
    ['by one byte', { headers: HEADERS, body: `${'æ'.repeat(500)}x` }],
    ['by far, headers first', { headers: HEADERS, body: 'x'.repeat(8 * MIB) }],
    ['by far, headers last', { body: '{"headers":{"a":1}}'.repeat(MIB / 4), headers: HEADERS }],
    ['by far, all escapes', { headers: HEADERS, body: '\\'.repeat(4 * MIB) }],
])('a message too large %s gets 1006 with its headers', async (_, envelope) => {
    const action = jest.fn();
    const worker = await startWorker(action, { MAX_MESSAGE_BYTES: '1000' });
    expect((await http(worker.url + ACTION, 'POST', JSON.stringify(envelope))).headers).toEqual({
        ...HEADERS,
        'result-code': '1006',
        'result-message': expect.stringContaining('MAX_MESSAGE_BYTES'),
    });
    expect(action).not.toHaveBeenCalled();
});

test("the limit counts the body, not the bridge's escapes", async () => {
    const worker = await startWorker((dto) => dto.setData(String(dto.getData().length)), {
        MAX_MESSAGE_BYTES: String(MIB),
    });
    const reply = await http(worker.url + ACTION, 'POST', `{"headers":{},"body":"${'\\u003c'.repeat(MIB)}"}`);
    expect(reply.body).toBe(String(MIB));
});

test('an address outside WORKER_ALLOW is refused on every route', async () => {
    const [action, route] = [jest.fn(), jest.fn()];
    const worker = await startWorker(action, { WORKER_ALLOW: 'private' }, { route });
    for (const reply of [await worker.post(), await http(`${worker.url}/health`)]) {
        expect(reply.message).toBe('The worker does not answer 127.0.0.1. WORKER_ALLOW lists those it does.');
    }
    expect([action.mock.calls, route.mock.calls]).toEqual([[], []]);
    await expect(startWorker(action, { WORKER_ALLOW: 'bridge' })).rejects.toThrow('WORKER_ALLOW: "bridge"');
});

test.each([
    ['the bridge', { host: 'worker.pipes.svc:8080', 'user-agent': 'Go-http-client/1.1' }, true],
    ["Node's fetch", { host: 'worker.example', 'accept-language': '*', 'sec-fetch-mode': 'cors' }, true],
    ['the address bar', { host: 'localhost:8080', 'user-agent': 'Mozilla/5.0', 'sec-fetch-site': 'none' }, true],
    ['a foreign page', { origin: 'https://page.example' }, false],
    ['a sandboxed page', { origin: 'null' }, false],
    ["a foreign page's image", { 'sec-fetch-site': 'cross-site' }, false],
    ['a page on another port', { 'sec-fetch-site': 'same-site' }, false],
    ['a rebound name that posts', { host: 'page.example', origin: 'http://page.example' }, false],
    ['a rebound name that reads', { host: 'page.example', 'accept-language': 'en' }, false],
])('%s is answered: %j %s', async (_, headers, isAnswered) => {
    const worker = await startWorker();
    expect('list' in (await http(`${worker.url}/connector/list`, 'GET', undefined, headers))).toBe(isAnswered);
});

test("idle connections outlast the bridge's 90 seconds", async () => {
    const worker = await startWorker();
    expect((await fetch(`${worker.url}/connector/list`)).headers.get('keep-alive')).toBe('timeout=120');
});
