import fc from 'fast-check';
import { request } from 'undici';
import { toolNames } from '../../src/mcp/names';
import { startApi } from '../support/api';
import { eventually, tempFolder } from '../support/cleanup';
import { runCli } from '../support/cli';
import { examplesIn } from '../support/page';
import { problemsOf } from '../support/worker';
import { startCollector, treeOf } from '../tracing/collector';
import { effect, get, overHttp, overStdio, post, projectOf, TOKEN } from './support';

const PASS = { map: 'this' };

describe.each([
    ['stdio', overStdio],
    ['HTTP', overHttp],
])('the official client over %s', (_, start) => {
    test('lists only the named nodes, with their schemas and hints', async () => {
        const parameters = [
            { name: 'email', type: 'text', description: 'Whose it is.', pattern: '@', maxLength: 99 },
            { name: 'limit', type: 'integer', minimum: 1, defaultValue: 10 },
            { name: 'state?', values: ['open', 'won'] },
            { name: 'tags?', type: 'list', maxLength: 3 },
            { name: 'since', type: 'date', defaultValue: '$(= today)' },
            { name: 'api_key', defaultValue: 'planted-key' },
        ];
        const effects = {
            'crm.find': get('https://crm.example/$(email)', { description: 'Finds a customer.', parameters }),
            'crm.add': effect('Http.Post', { url: 'https://crm.example', json: { n: '$(n)' } }, { parameters: ['n'] }),
            'crm.wait': effect('Receive.Http', { key: 'node-key-1234' }),
            'bank.pay': post('https://bank.example'),
        };
        const activities = { 'crm.own': { effect: 'crm.add', parameters: { n: '$(customer.id)' } } };
        const { list, call, faults } = await start(projectOf(effects, { activities, mcp: { tools: ['CRM.*'] } }));
        const [find, add, own, ...others] = await list();
        expect(find).toEqual({
            name: 'crm_find',
            title: 'crm.find',
            description: 'Finds a customer.',
            annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true },
            inputSchema: {
                type: 'object',
                additionalProperties: false,
                required: ['email'],
                properties: {
                    email: { type: 'string', description: 'Whose it is.', pattern: '@', maxLength: 99 },
                    limit: { type: 'integer', minimum: 1, default: 10 },
                    state: { enum: ['open', 'won'] },
                    tags: { type: 'array', items: {}, maxItems: 3 },
                    since: { type: 'string', format: 'date' },
                    api_key: {},
                },
            },
        });
        expect(add).toMatchObject({
            annotations: { readOnlyHint: false, destructiveHint: true },
            inputSchema: { required: ['n', 'requestId'] },
        });
        expect(Object.keys(own!.inputSchema.properties!)).toEqual(['customer', 'requestId']);
        expect(others).toEqual([]);
        await expect(call('bank_pay', { requestId: 'a' })).rejects.toThrow('There is no tool "bank_pay"');
        expect(faults).toEqual([]);
    });

    test('gives each of three calls its own result, when they are answered in reverse order', async () => {
        const answers = new Map<string, () => void>();
        const api = await startApi(
            ({ query }) => new Promise((done) => answers.set(query.n!, () => done({ json: query }))),
        );
        const { call } = await start(projectOf({ echo: get(`${api.url}?n=$(n)`, { parameters: ['n'] }) }));
        const calls = new Map(['1', '2', '3'].map((n) => [n, call('echo', { n })]));
        await eventually(() => answers.size === 3);
        for (const n of ['3', '2', '1']) {
            answers.get(n)!();
            expect(await calls.get(n)).toEqual({ isError: false, text: `{"n":"${n}"}`, value: { n } });
        }
    });

    test('calls nodes whose ids collide, or have 90 characters, by distinct names', async () => {
        const ids = ['a.b', 'a_b', `${'x'.repeat(89)}1`, `${'x'.repeat(89)}2`];
        const { list, call } = await start(
            projectOf(Object.fromEntries(ids.map((id) => [id, { map: `{id: '${id}'}` }]))),
        );
        const names = (await list()).map(({ name }) => name);
        expect(names).toEqual([
            'a_b_2e7336dc',
            'a_b_648fa9b3',
            `${'x'.repeat(55)}_21405bdc`,
            `${'x'.repeat(55)}_8eceb9e4`,
        ]);
        for (const [index, name] of names.entries()) expect((await call(name)).value).toEqual({ id: ids[index] });
    });
});

test('names are distinct, short enough, and the same in any order', () => {
    const id = fc
        .tuple(fc.constantFrom('', 'x'.repeat(60)), fc.stringMatching(/^[a._]{1,6}$/), fc.constantFrom('', '_2e7336dc'))
        .map((parts) => parts.join(''));
    fc.assert(
        fc.property(fc.uniqueArray(id, { maxLength: 40 }), (some) => {
            const ids = [...some, 'a.b', 'a_b', 'a_b_2e7336dc'];
            const names = toolNames(ids);
            expect(new Set(names.values()).size).toBe(ids.length);
            for (const name of names.values()) expect(name).toMatch(/^[\w-]{1,64}$/);
            expect(toolNames(ids.toReversed())).toEqual(names);
        }),
        { seed: 22 },
    );
});

test('check says which names cannot be tools, and takes those of every file', () => {
    const effects = {
        find: PASS,
        wait: effect('Receive.Http', { key: 'node-key-1234' }),
        collect: effect('Collect', { size: 2, maxWait: 'PT1M' }),
        changed: get('https://a.example', { split: '', changedOnly: { key: 'item.id' } }),
        sync: { steps: [{ id: 'changed', effect: 'changed' }] },
    };
    const files = { 'more.yaml': 'mcp: { tools: ["*"], tool: [] }' };
    expect(problemsOf({ effects, mcp: { tools: ['wait', 'collect', 'sync', 'on-fail', 'fnd'] } }, { files })).toEqual([
        expect.stringMatching(/^effects.json:\d+:\d+ "wait" cannot be a tool: it waits for a callback/),
        expect.stringContaining('"collect" cannot be a tool: it waits for other messages'),
        expect.stringContaining('"sync" cannot be a tool: a step of it has a watermark'),
        expect.stringContaining('"on-fail" cannot be a tool'),
        expect.stringContaining('"fnd" matches no node. Did you mean "find"?'),
        expect.stringMatching(/^more.yaml:1:\d+ Unknown key "tool"/),
    ]);
});

test.each([
    [[], { tools: [] }, 1, 'No node is a tool.'],
    [['--port', '0'], { tools: ['e'] }, 1, '--port needs MCP_TOKEN'],
    [['--port', 'x'], { tools: ['e'] }, 2, 'from 0 to 65535'],
    [['--host', '127.0.0.1'], { tools: ['e'] }, 2, '--host needs --port'],
])('mcp %j with %j does not start', async (args, mcp, code, sentence) => {
    expect(await runCli(['mcp', ...args], projectOf({ e: PASS }, { mcp }))).toEqual({
        code,
        stdout: '',
        stderr: expect.stringContaining(sentence),
    });
});

test('stdout holds only the protocol, and a call is answered although the input has ended', async () => {
    const api = await startApi({ json: { id: 7 } });
    const files = { 'connectors/noise.js': 'console.log("noise"); setInterval(() => {}, 1000);' };
    const params = { name: 'e', arguments: { requestId: 'a' } };
    const input = `not JSON\n${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`;
    const { code, stdout, stderr } = await runCli(['mcp'], { ...projectOf({ e: post(api.url) }, {}, files), input });
    expect([code, JSON.parse(stdout).result.structuredContent]).toEqual([0, { id: 7 }]);
    expect(stderr).toContain('noise');
});

test('the example in the docs works', async () => {
    const api = await startApi({ json: { id: 7 } });
    const [config] = Object.values(examplesIn('docs/mcp.md'));
    const { call } = await overStdio({ cwd: tempFolder({ 'connectors/crm.yaml': config }), env: { CRM_URL: api.url } });
    await call('crm_find', { email: 'a@b.example' });
    await call('crm_note', { customer: 7, text: 'Hi', requestId: 'a' });
    expect(api.requests.map(({ url, body }) => url + body)).toEqual([
        '/customers?email=a%40b.example',
        '/customers/7/notes{"text":"Hi"}',
    ]);
});

test('over HTTP it listens on loopback, needs its token and checks Origin', async () => {
    const api = await startApi();
    const env = { MCP_ORIGINS: 'https://Agent.example/', MAX_MESSAGE_BYTES: '2000' };
    const { url } = await overHttp({ ...projectOf({ e: get(api.url) }), env });
    const statusOf = async (headers: Record<string, string | undefined>, padding = '') => {
        const usual = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
        const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'e' } }) + padding;
        const all = { ...usual, authorization: `Bearer ${TOKEN}`, ...headers };
        return (await request(url, { method: 'POST', headers: all, body })).statusCode;
    };
    const { origin, port } = new URL(url);
    expect(origin).toBe(`http://127.0.0.1:${port}`);
    for (const authorization of [undefined, 'Bearer wrong', TOKEN]) expect(await statusOf({ authorization })).toBe(401);
    for (const foreign of ['https://other.example', 'null', 'http://localhost:1'])
        expect(await statusOf({ origin: foreign })).toBe(403);
    expect(await statusOf({ origin: `http://other.example:${port}`, host: `other.example:${port}` })).toBe(403);
    expect(await statusOf({}, ' '.repeat(2000))).toBe(413);
    expect(api.requests).toEqual([]);
    for (const allowed of [undefined, origin, 'https://agent.example'])
        expect(await statusOf({ origin: allowed })).toBe(200);
    expect(api.requests).toHaveLength(3);
});

test("a call is a span in its caller's trace", async () => {
    const [api, collector] = [await startApi(), await startCollector()];
    const { call, client } = await overStdio({ ...projectOf({ e: get(api.url) }), env: collector.env });
    await call('e', {}, { traceparent: `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01` });
    await client.close();
    await eventually(() => collector.requests[0]);
    expect(treeOf(collector.spans(), 'b'.repeat(16))).toEqual(['e ok', '  GET 200']);
});
