import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'undici';
import { closedUrl, startApi } from '../support/api';
import { afterTest, eventually, tempFolder } from '../support/cleanup';
import { ROOT } from '../support/cli';
import { bridgeTo } from '../support/worker';

/** An SDK worker with one hand-written connector, in a process of its own. */
async function startExistingWorker(listen: string, operations = ['mine'], before = '') {
    const api = await startApi(({ path }) => ({ status: path === '/busy' ? 429 : 200, json: { path, cpr: 1 } }));
    const platform = await startApi({ json: [] });
    const implementation = { id: 'Http.Get', arguments: { url: `${api.url}/$(id)` } };
    const connectors = tempFolder({
        'e.json': {
            effects: {
                e: { implementation, parameters: ['id'] },
                list: { implementation, parameters: ['id'], split: 'path[*]' },
            },
            processes: { mask: { on: ['Ended'], remove: ['cpr'] } },
            pipelines: { p: { processes: ['mask'], operations } },
        },
    });
    const script = `
        const effects = require('./dist');
        ${before}
        const sdk = require('@orchesty/nodejs-sdk');
        const RequestDto = require('@orchesty/nodejs-sdk/dist/lib/Transport/Curl/RequestDto').default;
        class Mine extends require('@orchesty/nodejs-sdk/dist/lib/Connector/AConnector').default {
            getName() { return 'mine'; }
            async processAction(dto) { return dto.setData((await this.getSender().send(new RequestDto('${api.url}/mine', 'GET', dto))).getBody()); }
        }
        sdk.initiateContainer();
        effects.registerEffects(sdk.container, { connectors: ${JSON.stringify(connectors)} });
        sdk.container.setNode(new Mine());
        sdk.expressApp.get('/health', (_, response) => response.send('mine'));
        ${listen}.listen();`;
    const url = await closedUrl();
    const env = {
        APP_PORT: new URL(url).port,
        APP_HOST: '127.0.0.1',
        CALLBACK_HOST: '127.0.0.1',
        CALLBACK_PORT: '0',
        CRYPT_SECRET: 'test-secret',
        EFFECTS_STORE: 'sqlite::memory:',
    };
    const urls = { WORKER_API_HOST: platform.url, BACKEND_URL: platform.url, STARTING_POINT_URL: platform.url };
    const child = spawn(process.execPath, ['-e', script], { cwd: ROOT, env: { ...env, ...urls } });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const exited = once(child, 'close');
    afterTest(() => (child.kill('SIGKILL'), exited));
    await eventually(() => /Server is running|worker listens/.test(output) || child.exitCode !== null, 50_000);
    return {
        url,
        child,
        exited,
        platform,
        output: () => output,
        ...bridgeTo(url, (node) => (node === 'list' ? 'batch' : 'connector')),
    };
}

test.each(['sdk', 'effects'])(
    'generated and hand-written connectors run side by side under %s.listen()',
    async (listen) => {
        const worker = await startExistingWorker(listen);
        const listed = (await (await request(`${worker.url}/connector/list`)).body.json()) as { name: string }[];
        expect(listed.map(({ name }) => name)).toEqual([
            'e',
            'hold',
            'mine',
            'on-fail',
            'on-ok',
            'on-timeout',
            'on-uncertain',
        ]);
        expect(await worker.call('e', { id: 'æ' })).toMatchObject({ code: '0', json: { path: '/%C3%A6', cpr: 1 } });
        expect(await worker.call('e', {})).toMatchObject({ code: '1006', body: '{}' });
        expect((await worker.call('mine')).json).toEqual({ path: '/mine' });
        expect(await worker.call('list', { id: 'busy' })).toMatchObject({ code: '1004', body: '{"id":"busy"}' });
        expect(await worker.call('list', { id: 'a' })).toMatchObject({ code: '0', body: '[]' });
        await eventually(
            () => worker.platform.requests.filter(({ path }) => path === '/metrics/connectors').length === 4,
        );
    },
);

test('a worker with its own copy of the SDK keeps its nodes and its routes, and is told of the copies', async () => {
    const forgetSdk = `
        require('./dist/orchesty/embedding');
        for (const file of Object.keys(require.cache)) if (file.includes('nodejs-sdk')) delete require.cache[file];`;
    const worker = await startExistingWorker('effects', ['mine'], forgetSdk);
    expect([(await worker.call('e', { id: 1 })).code, (await worker.call('mine')).json]).toEqual([
        '0',
        { path: '/mine' },
    ]);
    expect(await (await request(`${worker.url}/health`)).body.text()).toBe('mine');
    expect(worker.output()).toContain('different copies of the SDK');
});

test("importing the package loads no part of the SDK, so a user's dotenv may come after it", async () => {
    const check = `if (Object.keys(require.cache).some((file) => file.includes('nodejs-sdk'))) process.exit(3);`;
    const worker = await startExistingWorker('effects', ['mine'], check);
    expect([worker.child.exitCode, worker.output().includes('middleware')]).toEqual([null, false]);
});

test('registering before initiateContainer() is named as the mistake', async () => {
    const early = `effects.registerEffects(require('@orchesty/nodejs-sdk').container, { connectors: [] });`;
    const worker = await startExistingWorker('effects', ['mine'], early);
    expect([await worker.exited, worker.output()]).toEqual([
        [1, null],
        expect.stringContaining('Call initiateContainer() before registerEffects()'),
    ]);
});

test('our listen() ends cleanly on SIGTERM', async () => {
    const worker = await startExistingWorker('effects');
    worker.child.kill('SIGTERM');
    expect(await worker.exited).toEqual([0, null]);
});

test('our listen() refuses a pipeline that matches no node of the container', async () => {
    const worker = await startExistingWorker('effects', ['mien']);
    expect([await worker.exited, worker.output()]).toEqual([
        [1, null],
        expect.stringContaining('"mien" matches no node. Did you mean "mine"?'),
    ]);
});
