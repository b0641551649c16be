import { HEADERS, http } from './support';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startApi } from '../support/api';
import { afterTest, eventually } from '../support/cleanup';

async function spawnWorker(env: Record<string, string> = {}, ...flags: string[]) {
    const child = spawn(process.execPath, [join(__dirname, 'hand-written-worker.cjs'), ...flags], { env });
    const closed = once(child, 'close');
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    afterTest(() => child.kill('SIGKILL'));
    const [url] = await eventually(() => /^http:\S+(?=\n)/m.exec(output), 40_000);
    const forward = (target: string) => {
        const body = JSON.stringify({ url: target, note: 'planted-body' });
        return http(`${url}/connector/forward/action`, 'POST', JSON.stringify({ headers: HEADERS, body }));
    };
    const stop = async () => (child.kill('SIGTERM'), { exitCode: (await closed)[0], output });
    return { url, forward, stop };
}

const platform = (url: string) => ({
    CRYPT_SECRET: 'secret',
    WORKER_API_HOST: url,
    BACKEND_URL: url,
    STARTING_POINT_URL: url,
});

test('with no variable set the worker runs, and what needs one names it', async () => {
    const { url } = await spawnWorker();
    const { message } = await http(`${url}/applications/crm/users/ann/install`, 'POST');
    expect(message).toContain('CRYPT_SECRET, WORKER_API_HOST');
    expect((await http(`${url}/encrypt`)).message).toContain('CRYPT_SECRET is not set');
    expect((await http(`${url}/installs`)).message).toContain('worker-api-host-is-not-set');
    expect(await http(`${url}/applications`)).toEqual({ status: 200, items: [] });
    expect(Object.keys(await http(`${url}/settings`)).join()).not.toMatch(/Url|Secret/);
});

test("the SDK's and the user's routes work, survive any body and log none", async () => {
    const workerApi = await startApi({ json: [] });
    const { url, stop } = await spawnWorker(platform(workerApi.url), 'sdk-first');
    const danish = `planted ${'æøå'.repeat(200_000)}`;
    const secretly = (path: string, body: string) =>
        http(`${url}${path}?key=planted`, 'POST', body, { authorization: 'planted' });

    expect((await secretly('/echo', danish)).echo === danish).toBe(true);
    expect((await secretly('/nowhere', 'planted')).message).toBe('There is no POST /nowhere.');
    expect((await secretly('/parse', 'planted')).message).toContain('not valid JSON');
    expect((await secretly('/applications/limits', 'planted')).message).toContain('JSON');
    expect((await http(`${url}/echo`, 'POST', '', { 'content-length': 2e7 })).message).toContain('MAX_MESSAGE_BYTES');
    expect(await http(`${url}/health`)).toEqual({ status: 200, health: 'good' });
    expect(await http(`${url}/applications/users/ann/sdk/worker`)).toEqual({ status: 200, items: [] });
    expect((await http(`${url}/encrypt`)).text).toMatch(/^002_/);

    const { exitCode, output } = await stop();
    expect(exitCode).toBe(0);
    expect(output).not.toContain('planted');
    expect(workerApi.requests.map(({ path }) => path)).toEqual(['/document/ApplicationInstall']);
});

test.each(['our-sender', 'stock-sender'])(
    "on %s a call logs no header, body or query, but the connector's own line",
    async (flag) => {
        const reply = { headers: { 'set-cookie': 'planted' }, body: 'planted-reply' };
        const api = await startApi([reply, { ...reply, status: 404 }]);
        const worker = await spawnWorker({}, flag);
        expect((await worker.forward(`${api.url}/?key=planted`)).body).toBe('planted-reply');
        if (flag === 'our-sender') expect((await worker.forward(api.url)).headers['result-code']).toBe('1006');
        const { output } = await worker.stop();
        expect(output).toContain('a line of my own');
        expect(output).not.toContain('planted');
    },
);

test('on SIGTERM every message in flight is answered and its metric posted', async () => {
    const [workerApi, api] = [
        await startApi(),
        await startApi(() => eventually(() => isStopping).then(() => sleep(200, { body: 'paid' }))),
    ];
    const worker = await spawnWorker({ WORKER_API_HOST: workerApi.url });
    let isStopping = false;
    const replies = Promise.all(Array.from({ length: 50 }, () => worker.forward(api.url)));
    isStopping = await eventually(() => api.requests.length === 50);

    expect((await worker.stop()).exitCode).toBe(0);
    expect((await replies).map(({ body }) => body)).toEqual(Array(50).fill('paid'));
    expect(workerApi.requests).toHaveLength(50);
});
