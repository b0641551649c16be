import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startApi, type Answer, type Handler } from '../support/api';
import { afterTest, eventually, tempFolder } from '../support/cleanup';
import { CLI, runCli } from '../support/cli';

const TOKEN = 'token-that-stays-secret';

async function project(answers: Handler | Answer | Answer[], more: object = {}) {
    const api = await startApi(answers);
    const get = {
        implementation: {
            id: 'Http.Get',
            arguments: { url: `${api.url}/things`, headers: { 'x-key': '$(env:TOKEN)' } },
        },
    };
    const effects = { get, list: { ...get, split: 'items' }, ...more };
    const cwd = tempFolder({ 'connectors/a.json': { effects }, 'lines.txt': '\uFEFF# Orders\r\nstart -> get\r\n' });
    const cli = (...args: string[]) => runCli(args, { cwd, env: { TOKEN } });
    const draw = async (...lines: string[]) =>
        expect(await cli('topology', 'new', 'flow', ...lines)).toMatchObject({ code: 0 });
    /** Leaves `run` going, for a test that acts on what it prints. */
    const begin = () => {
        const child = spawn(process.execPath, [CLI, 'run', 'flow', '--data', '{"order":7}'], { cwd, env: { TOKEN } });
        afterTest(() => child.kill('SIGKILL'));
        const running = { child, stdout: '', exited: once(child, 'close') };
        child.stdout.on('data', (chunk) => (running.stdout += chunk));
        return running;
    };
    return { api, cwd, cli, draw, begin };
}

test('topology new writes both formats, which pass the check and are not replaced silently', async () => {
    const { cli, cwd } = await project({});
    const written = await cli('topology', 'new', 'My Orders', '@lines.txt', '--worker', 'crm');
    expect(written).toMatchObject({ code: 0, stdout: 'topologies/my-orders.tplg.json\ntopologies/my-orders.tplg\n' });
    expect(readFileSync(join(cwd, 'topologies/my-orders.tplg'), 'utf8')).toContain('pipes:sdkHost="crm:8080"');
    expect(await cli('check', 'topologies')).toMatchObject({ code: 0 });
    expect(await cli('topology', 'new', 'my-orders', 'list')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('--force'),
    });
    expect(await cli('topology', 'new', 'other', 'start -> gte')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('Did you mean "get"?'),
    });
    expect(readdirSync(join(cwd, 'topologies'))).toHaveLength(2);
});

test('topology convert writes the other format and lists what it cannot hold', async () => {
    const { cli, cwd, draw } = await project({});
    await draw('cron:nightly(0 3 * * *) -> list');
    const converted = await cli('topology', 'convert', 'topologies/flow.tplg', '--out', 'new', '--worker', 'other');
    expect(converted).toMatchObject({
        code: 0,
        stdout: 'new/flow.tplg.json\n',
        stderr: expect.stringContaining('cronTime="0 3 * * *"'),
    });
    const { nodes } = JSON.parse(readFileSync(join(cwd, 'new/flow.tplg.json'), 'utf8'));
    expect(nodes).toMatchObject([{ label: 'Cron' }, { action: { type: 'batch', name: 'list', worker: 'other' } }]);
});

test('run shows a shortened repeat and a failure routed to a user task, with secrets masked', async () => {
    const { cli, draw } = await project([{ status: 503 }, { status: 403, json: { refused: TOKEN } }]);
    await draw('start -> get -> on-fail -> user:review');
    const { code, stdout } = await cli('run', 'flow', '--data', '{"id":12345678901234567890}');
    expect(stdout).toMatch(
        /get +fail 503 repeat in 10 s \(shortened to 0.2 s\)\n[^]*get +fail 403 -> on-fail\n[^]*on-fail +-> review\n/,
    );
    expect(stdout).toMatch(/User tasks\n +review +\{"id":12345678901234567890\}\n.*403.*refused/);
    expect(stdout).not.toContain(TOKEN);
    expect(code).toBe(0);
});

test('run keeps the Retry-After of an API, and gives exit code 1 for the trash', async () => {
    const { cli, draw } = await project([{ status: 503, headers: { 'retry-after': '1' } }, { status: 404 }]);
    await draw('get');
    const { code, stdout } = await cli('run', 'topologies/flow.tplg', '--json', '--user', 'ann', '--data', '{"id":1}');
    expect(JSON.parse(stdout)).toMatchObject({
        trace: [
            { type: 'start' },
            { to: ['get'] },
            { status: 503, next: 'repeat', delayMs: 1000 },
            { code: 1006, status: 404, next: 'trash' },
        ],
        trash: [{ node: 'get', body: { id: 1 }, headers: { user: 'ann' } }],
        ok: false,
    });
    expect(code).toBe(1);
});

test('run counts the steps of a long list instead of printing them', async () => {
    const { cli, draw } = await project({ json: { items: Array.from({ length: 200 }, (_, id) => ({ id })) } });
    await draw('list -> hold');
    const { stdout } = await cli('run', 'flow');
    expect(stdout).toMatch(/200 items -> hold[^]*and 190 more[^]*200 finished/);
    expect(stdout.split('\n').length).toBeLessThan(60);
});

test('run lists the items of a batch that nothing follows', async () => {
    const { cli, draw } = await project({ json: { items: [{ id: 1 }, { id: 2 }] } });
    await draw('start -> list');
    expect(JSON.parse((await cli('run', 'flow', '--json')).stdout).finished).toMatchObject([
        { node: 'list', body: { id: 1 } },
        { node: 'list', body: { id: 2 } },
    ]);
});

test('run --restart-bridge passes on the first result of each node twice, and says so', async () => {
    const { cli, draw, api } = await project({ json: { items: [{ id: 1 }, { id: 2 }] } });
    await draw('list -> hold');
    const { stdout, code } = await cli('run', 'flow', '--restart-bridge');
    expect(stdout).toMatch(/start +the bridge restarts after publishing 1 of 1 message\n/);
    expect(stdout).toMatch(/list +ok 200 the bridge restarts after publishing 2 of 2 messages\n[^]*6 finished/);
    expect([code, api.requests.length]).toEqual([0, 3]);
    const { trace } = JSON.parse((await cli('run', 'flow', '--restart-bridge', '--json')).stdout);
    expect(trace).toContainEqual(expect.objectContaining({ node: 'list', next: 'restart', published: 2, total: 2 }));
});

test('run gives an application the settings on the command line', async () => {
    const api = await startApi();
    const call = { id: 'Http.Get', arguments: { url: api.url, headers: { 'x-key': '$(settings.key)' } } };
    const configuration = {
        applications: { crm: { settings: { key: 'password' } } },
        effects: { get: { application: 'crm', implementation: call } },
    };
    const cwd = tempFolder({ 'connectors/a.json': configuration });
    await runCli(['topology', 'new', 'flow', 'get'], { cwd });
    expect(await runCli(['run', 'flow', '--settings', '{"key":"mine"}'], { cwd })).toMatchObject({ code: 0 });
    expect(api.requests).toMatchObject([{ headers: { 'x-key': 'mine' } }]);
});

test('run sends nothing when the topology has a mistake', async () => {
    const { cli, draw, cwd } = await project({}, { gone: { implementation: { id: 'Const' } } });
    await draw('get -> gone');
    const { api, cwd: other } = await project({});
    const result = await cli('run', join(cwd, 'topologies/flow.tplg'), '--connectors', join(other, 'connectors'));
    expect(result).toMatchObject({
        code: 1,
        stdout: '',
        stderr: expect.stringMatching(/flow.tplg:\d+:\d+ Unknown connector "gone"/),
    });
    expect(api.requests).toEqual([]);
});

test('an interrupted run prints its state so far', async () => {
    const { draw, begin } = await project({ status: 429, headers: { 'retry-after': '3600' } });
    await draw('get');
    const running = begin();
    await eventually(() => running.stdout.includes('repeat in 3600 s\n'));
    running.child.kill('SIGINT');
    expect(await running.exited).toEqual([1, null]);
    expect(running.stdout).toContain('Interrupted after');
});

test.each([
    ['polling', undefined],
    ['resume', { topology: 'flow', node: 'back' }],
])('a run that waits by %s goes on to its end after the callback', async (_, resume) => {
    const wait = {
        implementation: {
            id: 'Receive.Webhook',
            arguments: { app: 'shop', key: 'plain-key', field: 'payment', deadline: 'PT5M', resume },
        },
    };
    const { draw, begin } = await project({}, { wait });
    await draw('wait -> user:paid');
    const running = begin();
    const [url] = await eventually(() => /http:\S+(?=\n)/.exec(running.stdout));
    const response = await fetch(url.replace(/[^/]+$/, 'plain-key'), { method: 'POST', body: 'settled' });
    expect(response.status).toBe(200);
    expect(await running.exited).toEqual([0, null]);
    expect(running.stdout).toMatch(/User tasks\n +paid +\{"order":7,"payment":"settled"\}/);
});

test('topology new draws the followers of a form, and run prints a link that works', async () => {
    const buttons = { approve: { to: 'book' }, reject: { to: 'decline' } };
    const form = {
        implementation: { id: 'Receive.Form', arguments: { title: 'Approve?', buttons, deadline: 'PT5M' } },
    };
    const ask = { await: 'form', implementation: { id: 'Const', arguments: { message: '$(callbackUrl)' } } };
    const { draw, begin } = await project({}, { form, ask });
    await draw('ask');
    const running = begin();
    const [link] = await eventually(() => /http:\S+(?=\n)/.exec(running.stdout));
    expect((await fetch(link, { method: 'POST', body: new URLSearchParams({ decision: 'reject' }) })).status).toBe(200);
    expect(await running.exited).toEqual([0, null]);
    expect(running.stdout).toMatch(/User tasks\n +decline +\{"order":7,"decision":"reject"\}/);
});

test('check warns of a follower that no case of its switch names', async () => {
    const effects = {
        big: { switch: [{ when: 'this.total > 1000', to: 'a' }] },
        a: { map: 'this' },
        b: { map: 'this' },
    };
    const { cli } = await project({}, effects);
    const { stderr } = await cli('topology', 'new', 'main', 'big -> a, b, on-fail');
    expect(stderr.match(/Warning: .*/g)).toEqual([expect.stringMatching(/"b" gets nothing from "big".*"to": "b"/)]);
});
