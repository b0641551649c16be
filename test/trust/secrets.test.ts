import { request } from 'undici';
import { Secrets } from '../../src/base/secrets';
import { maskReplyText } from '../../src/orchesty/sender-failure';
import { adminOf, startPlatform } from '../applications/support';
import { effect, project } from '../cli/support';
import { clientOf, startProject, topologyOf } from '../console/support';
import { closedUrl, startApi } from '../support/api';
import { eventually } from '../support/cleanup';
import { startServe } from '../support/cli';
import { bridgeTo, startEffects } from '../support/worker';
import { caseOf, postForm } from '../waits/support';
import { base64, echoOf, leaksIn, plant } from './planted';
import { ASCII, encoded, leaksBy, PLACES, plantedProject } from './planted-project';

test('no secret reaches a header, a log, a metric or the console of a worker, wherever the API echoes it', async () => {
    const { api, files, env, kinds } = await plantedProject();
    const workerApi = await startApi();
    const consoleUrl = await closedUrl();
    const serve = await startServe(
        project(files, {
            ...env,
            WORKER_API_HOST: workerApi.url,
            CONSOLE_HOST: '127.0.0.1',
            CONSOLE_PORT: new URL(consoleUrl).port,
        }),
    );
    const { call, follow } = bridgeTo(serve.url, (node) => (node === 'next' ? 'batch' : 'connector'));
    const texts: Record<string, string> = {};
    for (const kind of kinds) {
        const reply = await call(kind);
        texts[`request of ${kind}`] = JSON.stringify(reply.headers);
        if (kind !== 'Key') continue;
        const address = `${serve.callbackUrl}/receive/shop/Key?processInstanceId=${caseOf(reply)}&key=${encoded('Key')}`;
        texts.callback = (await postForm(address, { pages: plant('Key') })).text;
    }
    expect(leaksIn(JSON.stringify(api.requests.map(({ url, headers, body }) => [url, headers, body])))).toHaveLength(
        16,
    );
    for (const place of PLACES) {
        const all = [...new Set([...kinds, ...ASCII, 'Crypt'])];
        const replies = await Promise.all(all.map((kind) => follow(place, { kind })));
        texts[place] = JSON.stringify(replies.flat().map(({ headers }) => headers));
    }
    const client = clientOf(consoleUrl, env.CONSOLE_TOKEN);
    for (const path of ['nodes', 'operations', ...kinds.map((kind) => `nodes/${kind}`)])
        expect((await client.ask(`/api/${path}`)).status).toBe(200);
    texts.console = client.responses.join();
    texts.metrics = await (await request(`${serve.url}/metrics`)).body.text();
    await serve.kill('SIGTERM');
    texts.log = serve.output();
    for (const path of ['/metrics/connectors', '/logger/logs']) {
        texts[path] = workerApi.requests.flatMap((sent) => (sent.path === path ? sent.body : [])).join();
        expect(texts[path]).not.toBe('');
    }
    expect(leaksBy(texts)).toEqual({});
});

test('no secret shows in the trials and runs of dev', async () => {
    const { files, env, kinds } = await plantedProject();
    const calling = kinds.filter((kind) => kind !== 'Key');
    const dev = await startProject(
        { ...files, 'topologies/main.tplg.json': topologyOf('start -> Env', 'Env') },
        { ...env, CONSOLE_TOKEN: '' },
    );
    const texts: Record<string, string> = {};
    for (const kind of calling) {
        const trials = [await dev.attempt(kind, '{}', true), await dev.attempt(kind, '{}')];
        expect(trials).toMatchObject([{ state: 'done' }, { state: 'done' }]);
        texts[kind] = JSON.stringify(trials);
    }
    const run = await dev.run('main', '{}');
    const [held] = await dev.until('held', (rows) => rows.length > 0);
    texts.run = JSON.stringify(
        await Promise.all([run, `${run}/step?index=0`, `${run}/step?index=1`, `held/${held.id}`].map(dev.get)),
    );
    expect(leaksBy({ ...texts, told: dev.told.join() })).toEqual({});
});

test("a user's password, the proxy's login and the store's password are masked too", async () => {
    const platform = await startPlatform();
    const kinds = ['Setting', 'Proxy', 'Store'];
    const proxy = await startApi(({ headers }) => ({
        status: 400,
        body: `${headers['proxy-authorization']} ${kinds.map(plant).map(echoOf)}`,
    }));
    const config = {
        applications: { crm: { settings: { key: 'password' } } },
        effects: {
            e: effect('Http.Get', { url: await closedUrl(), query: { a: '$(settings.key)' } }, { application: 'crm' }),
        },
    };
    const env = {
        HTTP_PROXY: proxy.url.replace('//', `//ada:${encoded('Proxy')}@`),
        NO_PROXY: new URL(platform.url).host,
        EFFECTS_STORE: `postgres://ada:${encoded('Store')}@${new URL(await closedUrl()).host}/db`,
    };
    const worker = await platform.start(config, { env });
    await adminOf(worker.url, 'crm', 'ann').setUp({ key: plant('Setting') });
    const { headers } = await worker.call('e', {}, { user: 'ann' });
    await eventually(() => proxy.requests.length === 1);
    expect(leaksIn(JSON.stringify([headers, worker.logs]))).toEqual([]);
});

const hex = (code: number, width: number) => code.toString(16).padStart(width, '0');
const escaping =
    (pattern: RegExp, change = (digits: string) => digits) =>
    (text: string) =>
        text
            .replace(/\\/g, '\\\\')
            .replace(pattern, (letter) => `\\u${change(hex(letter.charCodeAt(0), 4))}`)
            .replace(/"/g, '\\"');
const strictly = (text: string) =>
    encodeURIComponent(text).replace(/[!'()*]/g, (letter) => `%${hex(letter.charCodeAt(0), 2).toUpperCase()}`);

test.each<[string, (secret: string) => string]>([
    ['by RFC 3986', strictly],
    ['percent-encoded in lower case', (text) => encodeURIComponent(text).replace(/%../g, (code) => code.toLowerCase())],
    ['percent-encoded but for slashes', (text) => strictly(text).replaceAll('%2F', '/')],
    ['percent-encoded twice', (text) => encodeURIComponent(encodeURIComponent(text))],
    ["in Python's JSON", escaping(/[^ -~]/g)],
    ["in PHP's JSON", (text) => escaping(/[^ -~]/g)(text).replaceAll('/', '\\/')],
    ["in Go's JSON", escaping(/[<>&]/g)],
    ["in .NET's JSON", escaping(/[^ -~]|["'+<>&]/g, (digits) => digits.toUpperCase())],
    ['in HTML', (text) => text.replace(/["'<>&]/g, (letter) => `&#${letter.charCodeAt(0)};`)],
    ['in URL-safe base64', (text) => Buffer.from(text).toString('base64url')],
    [
        'inside a longer base64 text',
        (text) => ['a', 'ab', 'abc'].map((before) => base64(`${before}${text}!`)).join(' '),
    ],
    ['read as Latin-1', (text) => Buffer.from(text).toString('latin1')],
])('a secret that is echoed %s is masked', async (_, spell) => {
    const api = await startApi(({ query }) => ({ status: 401, body: `Bad key ${spell(query.key!)}` }));
    const effects = { e: effect('Http.Get', { url: api.url, query: { key: '$(env:KEY)' } }) };
    const { call } = await startEffects({ effects }, { env: { KEY: plant('Env') } });
    const reason = (await call('e')).headers['effect-reason'];
    expect(reason).toContain('Bad key');
    expect(leaksIn(reason)).toEqual([]);
});

test.each([
    ['JSON', '{"error":"taken","user":{"password":"hunter2 two"},"access_token":"abc.def"}'],
    ['XML', '<error>taken<password>hunter2 two</password><token>abc.def</token></error>'],
    ['a form', 'error=taken&password=hunter2&access_token=abc.def'],
])('a credential that a failed reply in %s names is in no header, metric or error of a job', async (_, body) => {
    const api = await startApi(() => ({ status: 400, body }));
    const workerApi = await startApi();
    const get = { implementation: { id: 'Http.Get', arguments: { url: api.url } } };
    const job = { steps: [{ id: 'a', effect: 'get', onFail: 'continue' }], value: 'errors' };
    const serve = await startServe(
        project({ 'connectors/a.json': { effects: { get, job } } }, { WORKER_API_HOST: workerApi.url }),
    );
    const { call } = bridgeTo(serve.url);
    const { headers } = await call('get', {}, { 'node-name': 'get' });
    const errors = (await call('job')).body;
    const metric = () => workerApi.requests.find(({ url }) => url === '/metrics/connectors');
    await eventually(metric);
    for (const text of [headers['effect-reason'], headers['result-message'], errors, String(metric()!.body)]) {
        expect(text).toContain('taken');
        expect(text).not.toMatch(/hunter2|abc\.def/);
    }
});

test("a request's credential is masked whole when its name would hide only its start", () => {
    const request: any = { headers: { 'x-api-key': 'first;second-half' }, path: '/' };
    expect(maskReplyText('token=first;second-half is wrong', request, new Secrets())).toBe('token=*** is wrong');
});
