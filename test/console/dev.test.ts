import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { startApi } from '../support/api';
import { eventually, tempFolder } from '../support/cleanup';
import { clientOf, effect, startProject, topologyOf } from './support';

const CONFIG = 'connectors/effects.json';
const MAIN = 'topologies/main.tplg.json';
const saying = (message: string) => ({ effects: { a: effect('Const', { message }) } });

describe('reloading', () => {
    test('a mistake is shown while the last good configuration keeps running', async () => {
        const { save, call, told } = await startProject({ [CONFIG]: saying('one') });
        const { problems } = await save(CONFIG, { effects: { a: effect('Cosnt', {}) } });
        expect(problems).toEqual([
            {
                severity: 'error',
                place: expect.stringMatching(/effects\.json:5:\d+$/),
                message: expect.stringContaining('Const'),
            },
        ]);
        expect(told.join()).toContain('keeps running');
        expect((await call('a')).body).toContain('one');
        expect((await save(CONFIG, saying('two'))).problems).toEqual([]);
        expect((await call('a')).body).toContain('two');
    });

    test('it starts with a mistake, so that the mistake can be seen and mended', async () => {
        const { get, save, call } = await startProject({ [CONFIG]: '{ "effects": ', [MAIN]: topologyOf('start -> a') });
        expect((await get('state')).dev.problems.length).toBeGreaterThan(0);
        await save(CONFIG, saying('mended'));
        expect((await call('a')).body).toContain('mended');
        expect(await get('topologies')).toEqual([{ name: 'main' }]);
    });

    test('a call in flight finishes, once, while new ones already get the new configuration', async () => {
        let release = () => {};
        const api = await startApi(() => new Promise((resolve) => (release = () => resolve({ json: { paid: true } }))));
        const { save, call } = await startProject({
            [CONFIG]: { effects: { a: effect('Http.Post', { url: api.url, json: {} }) } },
        });
        const inFlight = call('a');
        await eventually(() => api.requests.length);
        await save(CONFIG, saying('new'));
        expect((await call('a')).body).toContain('new');
        release();
        expect(await inFlight).toMatchObject({ code: '0', body: '{"paid":true}' });
        expect(api.requests).toHaveLength(1);
    });

    test('no message is refused across reloads', async () => {
        const { save, call } = await startProject({ [CONFIG]: saying('v0') });
        const codes = new Set<string>();
        let isOver = false;
        const senders = [1, 2, 3].map(async () => {
            while (!isOver) codes.add((await call('a')).code);
        });
        for (const version of ['v1', 'v2', 'v3']) await save(CONFIG, saying(version));
        isOver = true;
        await Promise.all(senders);
        expect([...codes]).toEqual(['0']);
    });

    test('an idle connection outlasts a slow reload, which would otherwise reset the next request on it', async () => {
        const { ask } = await startProject({ [CONFIG]: saying('x') });
        expect((await ask('/api/state')).headers['keep-alive']).toBe('timeout=120');
    });

    test('.env is read again, and the shell still wins', async () => {
        const files = { [CONFIG]: saying('$(env:A:-none) $(env:B)'), '.env': 'A=first\nB=file' };
        const { save, call } = await startProject(files, { B: 'shell' });
        await save('.env', 'A=second\nB=file');
        expect((await call('a')).body).toContain('second shell');
        expect((await save('.env', 'A="open')).problems).toMatchObject([
            { place: expect.stringMatching(/\.env:1:1$/) },
        ]);
        expect((await save('.env', 'MAX_PAGES=many')).problems).toMatchObject([
            { place: '', message: expect.stringContaining('MAX_PAGES') },
        ]);
        await save('.env', '');
        expect((await call('a')).body).toContain('none shell');
    });

    test('a module is loaded again', async () => {
        const moduleOf = (
            word: string,
        ) => `import { defineCoreEffect, reply } from 'orchesty-effects'; import { z } from 'zod';
            export const own = defineCoreEffect({ id: 'Own', description: '', phase: 'before', arguments: z.object({}), create: () => () => reply(200, '${word}') });`;
        const { save, call } = await startProject({
            [CONFIG]: { effects: { a: effect('Own', {}) } },
            'connectors/own.ts': moduleOf('old'),
        });
        await save('connectors/own.ts', moduleOf('new'));
        expect((await call('a')).body).toContain('new');
    });

    test('a CommonJS module is loaded again too', () => {
        const folder = tempFolder();
        // Jest has a module cache of its own.
        const script = `for (const word of ['old', 'new']) {
            require('node:fs').writeFileSync(process.argv[2] + '/own.cjs', 'console.log("' + word + '")');
            require(process.argv[1]).loadRuntime({ connectors: process.argv[2], environment: {} });
        }`;
        const load = join(__dirname, '../../dist/loading/load.js');
        expect(execFileSync(process.execPath, ['-e', script, load, folder]).toString()).toBe('old\nnew\n');
    });

    test("the admin's routes serve the new applications", async () => {
        const { save, workerUrl } = await startProject({ [CONFIG]: { applications: { first: {} } } });
        const listed = async () => (await clientOf(workerUrl).ask('/applications')).text;
        expect(await listed()).toContain('first');
        await save(CONFIG, { applications: { second: {} } });
        expect(await listed()).toContain('second');
    });

    test("settings given with a try stand in for a user's install, also after a reload", async () => {
        const applications = { shop: { settings: { region: { type: 'text' } } } };
        const effects = { a: effect('Const', { message: '$(settings.region)' }, { application: 'shop' }) };
        const { save, post, attempt } = await startProject({ [CONFIG]: { applications, effects } });
        await post('nodes/a/try', { dryRun: true, settings: '{"region":"north"}' });
        await save('connectors/more.json', {});
        expect((await attempt('a', '{}')).ending).toMatchObject({ message: { body: 'north' } });
    });

    test('a topology with a mistake keeps its last good version', async () => {
        const { save, get } = await startProject({ [CONFIG]: saying('x'), [MAIN]: topologyOf('start -> a') });
        expect((await save(MAIN, topologyOf('start -> b'))).problems).toMatchObject([
            { message: expect.stringContaining('"b"') },
        ]);
        expect((await get('topologies/main')).shapes.map(({ name }: any) => name)).toEqual(['start', 'a']);
    });
});

describe('trying a node', () => {
    async function startTrying(answers: Parameters<typeof startApi>[0], more = {}) {
        const api = await startApi(answers);
        const outputs = [{ status: [200] }, { status: [404], continuation: 'ok', result: 'stop' }];
        const args = { url: `${api.url}/orders`, headers: { 'x-tenant': '$(env:TENANT)' }, json: { id: '$(id)' } };
        const config = { effects: { a: effect('Http.Post', args, { parameters: ['id'], outputs, ...more }) } };
        return { api, ...(await startProject({ [CONFIG]: config }, { TENANT: 'tenant-secret' })) };
    }

    test('it shows the request, the reply and the stanza, masked and with every digit', async () => {
        const { attempt, responses } = await startTrying(
            { status: 404, json: { echo: 'tenant-secret' } },
            { rateLimit: { amount: 1 } },
        );
        expect(await attempt('a', '{"id":12345678901234567891}')).toMatchObject({
            requests: [
                { title: expect.stringMatching(/^POST .*\/orders$/), request: { body: '{"id":12345678901234567891}' } },
            ],
            reply: { status: 404, stanza: 1, message: { body: '{"echo":"$(env:TENANT)"}' } },
            ending: { outcome: 'ok', sequel: 'The branch would end here.' },
        });
        expect(responses.join()).not.toContain('tenant-secret');
    });

    test('a dry run sends nothing, and a try must say which it is', async () => {
        const { attempt, api, post, responses } = await startTrying({ json: {} });
        expect((await attempt('a', '{"id":7}', true)).requests).toMatchObject([{ request: { body: '{"id":7}' } }]);
        expect((await attempt('a', '{}', true)).ending).toMatchObject({
            outcome: 'fail',
            reason: expect.stringContaining('id'),
        });
        expect((await post('nodes/a/try', { body: '{"id":7}', dryrun: true })).status).toBe(400);
        expect(api.requests).toEqual([]);
        expect(responses.join()).not.toContain('tenant-secret');
    });

    test('a repeat is reported and not made', async () => {
        const { attempt, api } = await startTrying({ status: 503 }, { idempotent: true });
        expect((await attempt('a', '{"id":7}')).ending.sequel).toContain('again');
        expect(api.requests).toHaveLength(1);
    });

    test('a callback URL outlives a reload, and its key is never shown', async () => {
        const api = await startApi();
        const wait = effect('Receive.Webhook', { app: 'shop', contentType: 'application/json', field: 'payment' });
        const effects = {
            wait,
            a: effect('Http.Post', { url: api.url, json: { notify: '$(callbackUrl)' } }, { await: 'wait' }),
        };
        const { attempt, save, until, responses, callbackUrl } = await startProject({ [CONFIG]: { effects } });
        const { id, pause } = await attempt('a', '{}', false, 'waiting');
        expect([pause, api.requests.length]).toEqual([expect.stringMatching(/wait/i), 1]);
        const { notify } = JSON.parse(api.requests[0]!.body);
        expect(notify).toContain(callbackUrl);
        await save('connectors/more.json', {});
        await clientOf(notify).ask('', {
            method: 'POST',
            headers: { 'content-type': 'application/json' },
            body: '"paid"',
        });
        const { ending } = await until(`trials/${id}`, (trial) => trial.ending);
        expect(ending).toMatchObject({ message: { body: expect.stringContaining('paid') } });
        expect(responses.join()).not.toContain(notify.split('/').at(-1));
    });
});

test("a form's link is told in the terminal alone, and its button routes the try", async () => {
    const api = await startApi();
    const effects = {
        form: effect('Receive.Form', { title: 'Approve?', buttons: { yes: { to: 'book' }, no: { to: 'decline' } } }),
        a: effect('Http.Post', { url: api.url, json: { link: '$(callbackUrl)' } }, { await: 'form' }),
    };
    const { attempt, until, told, responses } = await startProject({ [CONFIG]: { effects } });
    const { id } = await attempt('a', '{}', false, 'waiting');
    const { link } = JSON.parse(api.requests[0]!.body);
    expect(told).toContain(`a waits at the form ${link}`);
    await fetch(link, { method: 'POST', body: new URLSearchParams({ decision: 'no' }) });
    const { ending } = await until(`trials/${id}`, (trial) => trial.ending);
    expect(ending.sequel).toBe('The message would go on to decline.');
    expect(responses.join()).not.toContain(link.split('/').at(-1));
});
