import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { HandWritten, HEADERS, http, startWorker } from './support';
import OnRepeatException from '@orchesty/nodejs-sdk/dist/lib/Exception/OnRepeatException';
import OnStopAndFailException from '@orchesty/nodejs-sdk/dist/lib/Exception/OnStopAndFailException';
import ProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/ProcessDto';
import { identified } from '../../src/orchesty/items';
import type { Item } from '../../src/runtime/running/result';
import { startApi } from '../support/api';

const throwing = (error: unknown) => (dto: ProcessDto) => {
    dto.setData('changed').addHeader('x-lost', '1').removeHeader('user');
    throw error;
};

test('a success carries the new body and every header with its type', async () => {
    const worker = await startWorker((dto) => dto.setJsonData({ ...(dto.getJsonData() as object), b: 2 }));
    expect(await worker.post('{"a":1}')).toEqual({
        status: 200,
        body: '{"a":1,"b":2}',
        headers: { ...HEADERS, 'result-code': '0', 'result-message': 'Processed successfully.' },
    });
});

test.each([
    [
        new OnRepeatException(1.5, 3, 'later'),
        200,
        { 'result-code': '1001', 'result-message': 'later', 'repeat-interval': '2', 'repeat-max-hops': '3' },
    ],
    [new OnStopAndFailException('no\nway'), 200, { 'result-code': '1006', 'result-message': 'no way' }],
    [new Error('broken'), 400, { 'result-code': '1006', 'result-message': 'Error occurred: broken' }],
    [null, 400, { 'result-code': '1006', 'result-message': 'Error occurred: null' }],
])('a thrown %p gives the message back as it came', async (error, status, result) => {
    const worker = await startWorker(throwing(error));
    expect(await worker.post('original')).toEqual({ status, body: 'original', headers: { ...HEADERS, ...result } });
});

test.each([
    ['is unknown', (dto: ProcessDto) => dto, 'other', '[hbpf.connector.other] does not exist'],
    ['returns nothing', () => undefined, 'node', 'did not return its DTO'],
    ['leaves what JSON cannot hold', (dto: ProcessDto) => dto.addHeader('n', 1n as any), 'node', 'BigInt'],
])('a node that %s fails with the headers and the cause', async (_, action, name, cause) => {
    const worker = await startWorker(action);
    expect(await worker.post('{}', `/connector/${name}/action`)).toMatchObject({
        status: 400,
        headers: { ...HEADERS, 'result-code': '1006', 'result-message': expect.stringContaining(cause) },
    });
});

test('a node may remove a header, but one that drops them all does not break the run', async () => {
    const worker = await startWorker((dto) => (dto.getData() === 'one' ? dto.removeHeader('user') : new ProcessDto()));
    expect((await worker.post('one')).headers).not.toHaveProperty('user');
    expect((await worker.post('all')).headers).toMatchObject(HEADERS);
});

test('every message has a DTO of its own, which is not cleared or reused afterwards', async () => {
    const seen: ProcessDto[] = [];
    const worker = await startWorker((dto) => (seen.push(dto) === 1 ? Promise.reject(new Error('first')) : dto));
    for (const body of ['a', 'b', 'c']) await worker.post(body);
    expect(seen.map((dto) => dto.getData())).toEqual(['a', 'b', 'c']);
});

test('a node sees an empty body as {}, and the limiter gets it back empty', async () => {
    const worker = await startWorker((dto) => dto.setLimitExceeded(dto.getData()));
    expect(await worker.post('')).toMatchObject({
        body: '',
        headers: { 'result-code': '1004', 'result-message': '{}' },
    });
});

test('a batch node answers with its items, but with the original body when it is limited', async () => {
    const worker = await startWorker();
    const batch = (dto: any) =>
        dto.getData() === 'limit' ? dto.addItem('x').setLimitExceeded('slow') : dto.addItem({ a: 1 });
    worker.container.setBatch(new HandWritten(batch).setSender(worker.sender) as any);
    expect((await worker.post('{}', '/batch/node/action')).body).toBe('[{"headers":{},"body":"{\\"a\\":1}"}]');
    expect((await worker.post('limit', '/batch/node/action')).body).toBe('limit');
});

test("a batch's items arrive whole and each with an id of its own, whatever their text and length", async () => {
    const worker = await startWorker();
    let items: { headers: object; body: unknown }[] = [];
    worker.container.setBatch(new HandWritten((dto: any) => dto.setMessages(items)).setSender(worker.sender) as any);
    const piece = fc.oneof(
        fc.string({ unit: 'binary' }),
        fc.string({ unit: 'binary-ascii' }),
        fc.constantFrom('"', '\\', '\\"', '\u0000', '\u001f', '\n', 'ø', '東', '🙂'),
    );
    // Repeats carry each kind of character across the edge of the writer's window.
    const text = fc.array(fc.tuple(piece, fc.constantFrom(1, 1, 1, 11_000, 32_768)), { maxLength: 3 });
    const item = fc.record({
        headers: fc.oneof({ arbitrary: fc.constant({}), weight: 12 }, fc.constant({ user: 'ø"' })),
        body: text.map((parts) => parts.map(([part, times]) => part.repeat(times)).join('')),
    });
    const arrive = async (list: typeof items) => {
        items = list.map(({ headers, body }) => ({ headers: { ...headers }, body }));
        const expected = identified(items as Item[], { 'process-id': 'p' });
        const { body, headers } = await worker.post('{}', '/batch/node/action', { ...HEADERS, 'process-id': 'p' });
        expect([isDeepStrictEqual(JSON.parse(body), expected), headers]).toEqual([
            true,
            expect.objectContaining(HEADERS),
        ]);
        expect(new Set(expected.map((each) => each.headers!['effect-item'])).size).toBe(list.length);
    };
    await fc.assert(fc.asyncProperty(fc.array(item, { maxLength: 5 }), arrive), { seed: 20270101, numRuns: 80 });
    await arrive(Array.from({ length: 20_000 }, (_, index) => ({ headers: {}, body: index % 2 ? '' : '\u0001' })));
    await arrive([{ headers: {}, body: { not: 'text' } }]);
});

test('nodes are listed, tested and called under their decoded names', async () => {
    const worker = await startWorker();
    const application = { getName: () => 'crm' } as any;
    const node = (name: string) =>
        new HandWritten((dto) => dto.setData(dto.getCurrentApp()), name).setSender(worker.sender);
    worker.container.setConnector(node('Crm.Æ').setApplication(application));
    worker.container.setCustomNode(node('custom'));

    expect((await http(`${worker.url}/connector/list`)).list).toEqual([
        { name: 'Crm.Æ', app: 'crm' },
        { name: 'node' },
    ]);
    expect((await http(`${worker.url}/batch/list/?a`)).list).toEqual([]);
    expect((await http(`${worker.url}/custom-node/custom/process/test`)).list).toEqual([]);
    expect((await http(`${worker.url}/batch/node/action/test`)).message).toContain('does not exist');
    expect((await worker.post('{}', '/connector/Crm.%C3%86/action')).body).toBe('crm');
    expect((await worker.post('{}', '/custom-node/custom/process')).headers['result-code']).toBe('0');
});

test('a result message is bounded and masked', async () => {
    const worker = await startWorker((dto) => dto.setStopProcess(1006, `planted-secret ${'x'.repeat(1e6)}`));
    worker.secrets.add('planted-secret');
    expect((await worker.post()).headers['result-message']).toMatch(/^\*\*\* x{2043}…$/);
});

const configs = (enabled: boolean) => ({
    json: [{ systemConfigs: JSON.stringify({ repeater: { enabled, interval: 9, hops: 4 } }) }],
});

test.each([
    ['has repeater settings', configs(true), '9', '4'],
    ['has them switched off', configs(false), '60', '10'],
    ['does not know the node', { json: [] }, '60', '10'],
    ['refuses', { status: 401, body: 'no' }, '60', '10'],
    ['hangs', () => undefined, '60', '10'],
    ['resets', (_: unknown, response: any) => void response.destroy(), '60', '10'],
])('a thrown repeat is a repeat when worker-api %s', async (_, answer, interval, hops) => {
    const api = await startApi(answer);
    const worker = await startWorker(throwing(new OnRepeatException()), {
        WORKER_API_HOST: api.url,
        ORCHESTY_API_KEY: 'k',
    });
    for (const reply of [await worker.post(), await worker.post()]) {
        expect(reply.headers).toMatchObject({
            'result-code': '1001',
            'repeat-interval': interval,
            'repeat-max-hops': hops,
        });
    }
    expect(api.requests).toMatchObject([
        { path: '/document/Node', query: { filter: '{"ids":["node-1"]}' }, headers: { 'orchesty-api-key': 'k' } },
    ]);
});
