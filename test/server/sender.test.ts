import { calling, openSender, requestTo, startWorker } from './support';
import { Readable } from 'node:stream';
import logger from '@orchesty/nodejs-sdk/dist/lib/Logger/Logger';
import CurlSender from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/CurlSender';
import ResponseDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/ResponseDto';
import { continueOnNotFoundRanges } from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/ResultCodeRange';
import ProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/ProcessDto';
import MockAdapter from 'axios-mock-adapter';
import { gzipSync } from 'node:zlib';
import { requireFromSdk } from '../../src/orchesty/sdk';
import { sendThrough } from '../../src/orchesty/sender';
import { closedUrl, type Handler, startApi } from '../support/api';
import { afterTest } from '../support/cleanup';

function stockSender() {
    const log = jest.spyOn(CurlSender as any, 'log').mockImplementation(() => undefined);
    const errors = jest.spyOn(logger, 'error').mockImplementation(() => undefined);
    afterTest(() => [log, errors].forEach((spy) => spy.mockRestore()));
    return new CurlSender({ sendCurlMetrics: async () => true } as any);
}

function form(Form: any) {
    const data = new Form();
    data.append('name', 'Ærø');
    return data;
}

const FORM_TYPE = { 'CONTENT-TYPE': 'application/x-www-form-urlencoded' };

test.each([
    ['nothing', () => undefined, {}],
    ['a string', () => 'a=æ', {}],
    ['JSON text', () => '{"n":9007199254740993}', { 'Content-Type': 'application/json' }],
    ['a Buffer', () => Buffer.from([0, 255]), { 'Content-Type': 'image/png' }],
    ['an ArrayBuffer', () => new Uint8Array([1, 2]).buffer, {}],
    ['an object', () => ({ a: [1] }), { 'X-Count': 5, 'X-None': undefined }],
    ['an object as a form', () => ({ a: { b: 'c d' } }), FORM_TYPE],
    ['an object as multipart', () => ({ a: 'b' }), { 'Content-Type': 'multipart/form-data' }],
    ['URLSearchParams', () => new URLSearchParams({ a: 'b c' }), {}],
    ['FormData', () => form(FormData), {}],
    ['form-data', () => form(requireFromSdk('form-data')), {}],
    ['a Blob', () => new Blob(['text'], { type: 'text/csv' }), {}],
    ['a stream', () => Readable.from([Buffer.from('a'), Buffer.from('b')]), {}],
])('%s arrives as it does from the stock sender', async (_, body, headers) => {
    const api = await startApi();
    for (const sender of [stockSender(), openSender().sender]) {
        await sender.send(requestTo(`${api.url}/a b?q=æ%2F`, 'POST', body(), headers));
    }
    const [stock, ours] = api.requests.map(({ url, bytes, headers }) => {
        const seen = [
            url,
            bytes.toString('latin1'),
            headers['content-type'],
            headers.accept,
            headers['x-count'],
            headers['x-none'],
        ];
        const boundary = /boundary=(.+)/.exec(headers['content-type']!)?.[1];
        return seen.map((part) => (boundary ? (part as string)?.replaceAll(boundary, '').trimEnd() : part));
    });
    expect(ours).toEqual(stock);
});

test('setAuth outranks a login in the URL, which outranks the header', async () => {
    const api = await startApi();
    const { sender } = openSender();
    const request = requestTo(api.url.replace('//', '//ann:p%40ss@'), 'GET', undefined, { Authorization: 'x' });
    await sender.send(request);
    request.setAuth('bo', 'word');
    await sender.send(request);
    expect(api.requests.map(({ headers }) => atob(headers.authorization!.slice(6)))).toEqual(['ann:p@ss', 'bo:word']);
});

test('code ranges, repeat settings and the message callback work as in the SDK', async () => {
    const api = await startApi({ status: 404, headers: { 'X-Id': '7' }, body: 'gone' });
    const { sender } = openSender();
    for (const ranges of [continueOnNotFoundRanges, [404], null]) {
        const reply = await sender.send(requestTo(api.url), ranges);
        expect([reply.getResponseCode(), reply.getReason(), reply.getHeaders()['x-id']]).toEqual([
            404,
            'Not Found',
            '7',
        ]);
    }
    await expect(
        sender.send(requestTo(api.url), [200], 5, 2, async (reply, body) => `${reply.status} ${body}`),
    ).rejects.toMatchObject({ interval: 5, maxHops: 2, message: '404 gone' });
});

const reset: Handler = (_, response) => void response.destroy();
const silence: Handler = () => new Promise(() => undefined);
const drip: Handler = (_, response) => {
    const timer = setInterval(() => response.write('x'), 20);
    response.on('close', () => clearInterval(timer));
};
const LATIN_1 = { headers: { 'content-type': 'text/plain; charset=ISO-8859-1' }, body: Buffer.from('æøå', 'latin1') };

test.each([
    ['ISO-8859-1', 'GET', LATIN_1, '0', 'æøå'],
    ['a byte-order mark', 'GET', { body: '\ufeff{"a":1}' }, '0', '{"a":1}'],
    ['a 64-bit id', 'GET', { body: '{"id":9007199254740993}' }, '0', '{"id":9007199254740993}'],
    ['a 404', 'GET', { status: 404, body: 'gone' }, '1006', 'status: 404, body: gone'],
    ['a 503', 'GET', { status: 503 }, '1001', 'status: 503'],
    ['a drip', 'GET', drip, '1001', 'timeout'],
    ['a drip', 'POST', drip, '1006', 'timeout'],
    ['silence after a read', 'GET', silence, '1001', 'timeout'],
    ['silence after an idempotent write', 'PUT', silence, '1001', 'timeout'],
    ['silence after a payment', 'POST', silence, '1006', 'timeout'],
    ['a 504 to a read', 'GET', { status: 504 }, '1001', 'status: 504'],
    ['a 504 to a payment', 'POST', { status: 504 }, '1006', 'not repeated: status: 504'],
    ['a 502 to a change', 'PATCH', { status: 502 }, '1006', 'not repeated: status: 502'],
    ['a 503 to a payment', 'POST', { status: 503 }, '1001', 'status: 503'],
    ['a reset after a read', 'GET', reset, '1001', 'No whole reply'],
    ['a reset after a payment', 'POST', reset, '1006', 'No whole reply'],
    [
        'a gzip bomb',
        'GET',
        { headers: { 'content-encoding': 'gzip' }, body: gzipSync(Buffer.alloc(2e7)) },
        '1006',
        'MAX_REPLY_BYTES',
    ],
])('a hand-written connector meets %s', async (_, method, answer, code, text) => {
    const api = await startApi(answer);
    const worker = await startWorker(calling(requestTo(api.url, method).setTimeout(1000)));
    const { headers, body } = await worker.post();
    expect(headers['result-code']).toBe(code);
    expect(code === '0' ? body : headers['result-message']).toContain(text);
    expect(api.requests).toHaveLength(1);
});

test('a refused connection repeats, even for a POST', async () => {
    const worker = await startWorker(calling(requestTo(await closedUrl(), 'POST', 'x')));
    expect((await worker.post()).headers).toMatchObject({ 'result-code': '1001', 'repeat-interval': '60' });
});

test('Retry-After sets the interval', async () => {
    const api = await startApi({ status: 429, headers: { 'retry-after': '7' } });
    const worker = await startWorker(calling(requestTo(api.url)));
    expect((await worker.post()).headers).toMatchObject({ 'result-code': '1001', 'repeat-interval': '7' });
});

test('a key header does not follow a redirect', async () => {
    const other = await startApi();
    const api = await startApi({ status: 307, headers: { location: other.url } });
    await openSender().sender.send(requestTo(api.url, 'GET', undefined, { 'X-Api-Key': 'planted' }));
    expect(JSON.stringify(other.requests[0]!.headers)).not.toContain('planted');
});

test("an error page is cut short, and loses the request's credentials that it echoes", async () => {
    const api = await startApi(({ url, headers }) => ({
        status: 401,
        body: `${url} ${headers.authorization!.slice(7)} ${'x'.repeat(1e6)}`,
    }));
    const request = requestTo(`${api.url}/?api_key=planted-1&pwd=planted-3&sig=planted-4`, 'GET', undefined, {
        Authorization: 'Bearer planted-2',
    });
    await expect(openSender().sender.send(request)).rejects.toThrow(
        /^status: 401, body: \/\?api_key=\*\*\*&pwd=\*\*\*&sig=\*\*\* \*\*\* x{1900,2048}…$/,
    );
});

const exchange = (origin: string) => ({
    method: 'POST',
    origin,
    path: '/a?b',
    headers: { 'x-a': '1' },
    body: 'text',
    timeoutMs: 500,
});

test.each(['ours', 'stock', 'taken over'])(
    'sendThrough gives replies and exact failures on a sender that is %s',
    async (kind) => {
        const ours = openSender().sender;
        const sender = kind === 'ours' ? ours : stockSender();
        if (kind === 'taken over') ours.takeOver(sender);
        const down = await closedUrl();
        const api = await startApi([
            { status: 503, body: 'busy' },
            () => undefined,
            { status: 303, headers: { location: down } },
        ]);
        const send = (origin: string) => sendThrough(sender, exchange(origin), new ProcessDto());

        expect(await send(api.url)).toMatchObject({ status: 503, body: Buffer.from('busy') });
        await expect(send(api.url)).rejects.toMatchObject({ stage: 'unanswered', timedOut: true });
        await expect(send(api.url)).rejects.toMatchObject({ stage: 'unanswered', timedOut: false });
        await expect(send(down)).rejects.toMatchObject({ stage: 'unsent' });
        expect(api.requests[0]).toMatchObject({ url: '/a?b', body: 'text', headers: { 'x-a': '1' } });
        expect(api.requests[0]!.headers['user-agent'] === 'orchesty-effects').toBe(kind !== 'stock');
    },
);

test('the stock sender is never left to skip a pin', async () => {
    const request = { ...exchange(await closedUrl()), tls: { thumbprint: 'ab' } };
    await expect(sendThrough(stockSender(), request, new ProcessDto())).rejects.toMatchObject({
        code: 'configuration',
    });
});

test('sendThrough honours a mock of send', async () => {
    const { sender } = openSender();
    jest.spyOn(sender, 'send').mockResolvedValue(new ResponseDto('mocked', 201, { 'X-A': 'b' }, Buffer.alloc(0)));
    const reply = await sendThrough(sender, exchange(await closedUrl()), new ProcessDto());
    expect(reply).toMatchObject({ status: 201, headers: { 'x-a': 'b' }, body: Buffer.from('mocked') });
});

test("while axios is mocked, as under the SDK's NodeTester, nothing reaches the network", async () => {
    const api = await startApi();
    const { sender } = openSender({ WORKER_API_HOST: api.url });
    const mock = new MockAdapter(requireFromSdk('axios'));
    afterTest(() => mock.restore());
    stockSender();
    mock.onPost(`${api.url}/a?b`).reply(200, Buffer.from('mocked'));
    const request = requestTo(`${api.url}/a?b`, 'POST');

    expect((await sender.send(request)).getBody()).toBe('mocked');
    expect((await sendThrough(sender, exchange(api.url), request.getDebugInfo())).body.toString()).toBe('mocked');
    sender.report('info', 'line', request.getDebugInfo());
    await sender.close();
    expect(api.requests).toEqual([]);
});
