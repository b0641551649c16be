import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { maskReplyText } from '../../src/orchesty/sender-failure';
import { openSender, requestTo } from './support';
import { closedUrl, startApi } from '../support/api';
import { eventually } from '../support/cleanup';

const dto = () => requestTo('').getDebugInfo();

test('each call posts one metric, with no query, login or secret in its URL', async () => {
    const [workerApi, api, down] = [
        await startApi(),
        await startApi([{ status: 404 }, () => undefined]),
        await closedUrl(),
    ];
    const { sender, secrets } = openSender({ WORKER_API_HOST: `${workerApi.url}/base/`, ORCHESTY_API_KEY: 'api-key' });
    secrets.add('planted');
    const first = requestTo(`${api.url.replace('//', '//ann:word@')}/bot-planted/x?key=1`);
    first.getDebugInfo().setCurrentApp('crm');
    for (const request of [first, requestTo(api.url).setTimeout(100), requestTo(down)])
        await sender.send(request).catch(() => undefined);
    await sender.close();

    const metrics = workerApi.requests.map(({ body }) => JSON.parse(body));
    expect(metrics.map(({ fields }) => fields.response_code)).toEqual([404, 408, 502]);
    expect(workerApi.requests[0]).toMatchObject({
        path: '/base/metrics/connectors',
        headers: { 'orchesty-api-key': 'api-key', 'content-type': 'application/json' },
    });
    expect(metrics[0]).toEqual({
        fields: {
            created: expect.stringMatching(/^\d{4}-.*Z$/),
            sent_request_total_duration: expect.any(Number),
            response_code: 404,
        },
        tags: {
            user_id: 'ann',
            node_id: 'node-1',
            application_id: 'crm',
            correlation_id: 'run-1',
            url: `${api.url}/bot-***/x`,
        },
    });
});

test("a report reaches the admin's log masked, with no empty field for worker-api to refuse", async () => {
    const workerApi = await startApi();
    const { sender, secrets } = openSender({ WORKER_API_HOST: workerApi.url });
    secrets.add('planted');
    sender.report('error', 'bad planted', dto());
    const { path, body } = await eventually(() => workerApi.requests[0]);
    expect(path).toBe('/logger/logs');
    expect(JSON.parse(body)).toMatchObject({
        message: 'bad ***',
        levelName: 'error',
        isForUi: true,
        service: 'sdk',
        nodeId: 'node-1',
    });
    expect(Object.values(JSON.parse(body))).not.toContain('');
});

test.each<[string, (sender: any, text: string) => void, number]>([
    ['log line', (sender, text) => sender.report('error', text, dto()), 100_000],
    ['URL', (sender, text) => sender.measure({ origin: 'http://api', path: `/?${text}` }, 200, 0, dto()), 100_000],
    [
        'error',
        (sender, text) => {
            const [request, named] = [{ origin: 'http://api', path: '/', headers: {} }, dto()];
            named.addHeader('node-name', 'e');
            sender.measure(request, 500, 0, named, () => maskReplyText(text, request as never, sender.secrets));
        },
        14_000,
    ],
])('a waiting post does not hold all of a long %s in memory', async (_, post, length) => {
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    const heap = () => (collect(), process.memoryUsage().heapUsed);
    const workerApi = await startApi();
    const { sender } = openSender({ WORKER_API_HOST: workerApi.url });
    const before = heap();
    for (let index = 0; index < 500; index++) post(sender, Buffer.alloc(length, `${index} `).toString());
    expect((heap() - before) / 500).toBeLessThan(10_000);
    await eventually(() => workerApi.requests.length === 500);
});

test('a burst arrives whole and once, on one connection', async () => {
    const sockets = new Set();
    const workerApi = await startApi((_, response) => (sockets.add(response.req.socket), { json: {} }));
    const { sender } = openSender({ WORKER_API_HOST: workerApi.url });
    const lines = Array.from({ length: 1000 }, (_, index) => String(index));
    for (const line of lines) sender.report('info', line, dto());
    await eventually(() => workerApi.requests.length >= lines.length);
    await sender.close();
    expect(workerApi.requests.map(({ body }) => JSON.parse(body).message)).toEqual(lines);
    expect(sockets.size).toBe(1);
});

test('a hanging worker-api holds up no call and no shutdown, and the queue is bounded', async () => {
    const [workerApi, api] = [await startApi(() => undefined), await startApi()];
    const { sender, lines } = openSender({ WORKER_API_HOST: workerApi.url });
    await sender.send(requestTo(api.url));
    await eventually(() => workerApi.requests.length === 1);
    expect((await sender.send(requestTo(api.url))).getResponseCode()).toBe(200);
    for (let count = 0; count < 10_100; count++) sender.report('info', 'line', dto());
    await sender.close();
    expect(lines).toEqual([expect.stringContaining('too slow')]);
    expect(workerApi.requests).toHaveLength(1);
});

test.each([
    ['refuses the key', { status: 401 }, 'answered 401'],
    ['resets', (_: unknown, response: any) => void response.destroy(), 'connection was'],
])('posting goes on after worker-api %s, with one warning', async (_, fault, cause) => {
    const workerApi = await startApi([fault, {}]);
    const { sender, lines } = openSender({ WORKER_API_HOST: workerApi.url });
    sender.report('info', 'lost', dto());
    await eventually(() => lines.length);
    sender.report('info', 'kept', dto());
    await sender.close();
    expect(lines).toEqual([expect.stringContaining(cause)]);
    expect(workerApi.requests.map(({ body }) => JSON.parse(body).message)).toEqual(['lost', 'kept']);
});
