import { reply } from '../../src/effects/reply';
import { loadRuntime } from '../../src/loading/load';
import { closedUrl, startApi } from '../support/api';
import { afterTest, eventually, tempFolder } from '../support/cleanup';
import { problemsOf, startEffects } from '../support/worker';
import { adminOf, crm, FORMS, startPlatform, valuesOf, WITH_KEY } from './support';

async function setUp(application: object = WITH_KEY, args: object = {}) {
    const [platform, api] = [await startPlatform(), await startApi()];
    const config = crm(application, api.url, args);
    const worker = await platform.start(config);
    const reasonFor = async (user: string) => (await worker.call('e', {}, { user })).headers['effect-reason'];
    return { platform, api, config, worker, reasonFor, ann: adminOf(worker.url, 'crm', 'ann') };
}

test('a double click installs once', async () => {
    const { ann } = await setUp();
    const answers = await Promise.all([ann.install(), ann.install()]);
    expect([answers.filter(({ status }) => status < 300).length, (await ann.list()).length]).toEqual([1, 1]);
});

test('with no application and no variable the admin gets empty lists', async () => {
    const admin = adminOf((await startEffects({})).url, 'crm', 'ann', 'w1');
    expect(await admin.http('GET', '/applications')).toEqual({ status: 200, json: { items: [] } });
    expect(await admin.list()).toEqual([]);
    expect((await admin.install()).json.message).toContain('no application "crm"');
});

describe.each(FORMS)('%s', (_, sdk) => {
    test('a user installs, fills in, enables, uses and removes an application', async () => {
        const settings = {
            key: { type: 'password', label: 'API key' },
            site: 'url',
            size: { type: 'number', defaultValue: 50 },
            region: { type: 'select', choices: ['eu', 'us'] },
            test: 'checkbox',
            note: { required: false },
        };
        const [platform, api] = [await startPlatform(), await startApi()];
        const worker = await platform.start(
            crm(
                { ...WITH_KEY, name: 'The CRM', settings },
                '$(settings.site)/v1',
                { json: '$(= omit(settings, "key"))' },
                'Http.Post',
            ),
        );
        const admin = adminOf(worker.url, 'crm', 'ann', sdk);
        const call = () => worker.call('e', {}, { user: 'ann', sdk });
        expect((await admin.http('GET', '/applications')).json.items).toMatchObject([
            { key: 'crm', name: 'The CRM', authorization_type: 'basic', isInstallable: true },
        ]);
        expect((await call()).headers['effect-reason']).toContain('not installed for the user "ann"');

        const { json } = await admin.install();
        expect(json.applicationSettings.authorization_form.fields.map(({ type }: any) => type)).toEqual([
            'password',
            'url',
            'number',
            'selectbox',
            'checkbox',
            'text',
        ]);
        expect((await admin.install()).status).toBe(400);
        expect(
            (await admin.http('POST', '/applications/crm/sync/afterInstallCallback', { user: 'ann', name: 'crm', sdk }))
                .status,
        ).toBe(200);
        expect((await call()).headers['effect-reason']).toContain('not enabled');
        await admin.enable();
        expect((await call()).headers['effect-reason']).toMatch(/not authorised.*"key", "site", "region"/);

        await admin.save({ site: ` ${api.url}/ `, region: 'eu', test: 'false', size: '' });
        expect(valuesOf((await admin.password('key', 'anns-key')).json)).toMatchObject({ key: true, region: 'eu' });
        expect((await call()).code).toBe('0');
        expect(api.requests).toMatchObject([{ url: '/v1', headers: { 'x-key': 'anns-key' } }]);
        expect(JSON.parse(api.requests[0]!.body)).toEqual({ site: api.url, size: 50, region: 'eu', test: false });
        expect(await admin.list()).toMatchObject([{ key: 'crm', enabled: true, authorized: true }]);
        expect(await admin.detail()).toMatchObject({
            authorized: true,
            enabled: true,
            webhookSettings: [],
            customActions: [],
        });
        const [document] = await platform.documents();
        expect([document.sdk, JSON.stringify(document).includes('anns-key')]).toEqual([sdk, false]);

        await admin.enable(false);
        await admin.uninstall();
        expect([await admin.list(), (await call()).code]).toEqual([[], '1006']);
    });

    test('the limiter form gives the key that the bridge looks for, and never one that would crash the limiter', async () => {
        const { worker } = await setUp({ ...WITH_KEY, rateLimit: { amount: 9 } });
        const admin = await adminOf(worker.url, 'crm', 'a;b|c', sdk).setUp({ key: 'the-key' });
        const name = `a%3Bb%7Cc|${sdk ? 'w1:' : ''}crm`;
        const limitsAfter = async (limiter_form: object) => [
            (await admin.save({}, { limiter_form })).status,
            await admin.limits(),
        ];
        expect(await limitsAfter({ useLimit: 'false', time: '60', value: '5' })).toEqual([200, [`${name};1;9`]]);
        expect(await limitsAfter({ useLimit: true, time: '60', value: '5' })).toEqual([200, [`${name};60;5`]]);
        for (const time of ['0', 0.5, '']) expect(await limitsAfter({ time })).toEqual([400, [`${name};60;5`]]);
    });
});

test('saving the form as the admin showed it keeps the password', async () => {
    const { api, worker, ann } = await setUp();
    await ann.setUp({ key: 'anns-key' });
    await ann.save({ key: String(valuesOf(await ann.detail()).key) });
    await worker.call('e', {}, { user: 'ann' });
    expect(api.requests[0]!.headers['x-key']).toBe('anns-key');
});

test('a bad value is refused by name, and nothing is saved', async () => {
    const { ann } = await setUp({ settings: { n: 'number', u: 'url', s: { type: 'select', choices: ['a'] } } });
    await ann.install();
    for (const name of ['n', 'u', 's'])
        expect((await ann.save({ [name]: 'x' })).json.message).toContain(`The setting "${name}" must be`);
    expect(valuesOf(await ann.detail())).toEqual({ n: null, u: null, s: null });
});

test('a URL loses only the slashes at its end, however many it has', () => {
    const site = `https://a.test${'/'.repeat(1_000_000)}x`;
    const runtime = loadRuntime({
        connectors: tempFolder({ 'a.json': { applications: { a: { settings: { site: 'url' } } } } }),
        environment: {},
    });
    afterTest(() => runtime.close());
    expect(runtime.applications.configured[0]?.form.read({ site: `${site}//` }).site === site).toBe(true);
});

test("no user's name reaches another user's install", async () => {
    const { api, worker, reasonFor } = await setUp();
    const users = ['ann', 'a&b#c', 'a+b', 'a b', 'æ/ø', 'x%22,%22ann', '"]}'];
    for (const [n, user] of users.entries()) await adminOf(worker.url, 'crm', user).setUp({ key: `key-${n}` });
    for (const user of users) await worker.call('e', {}, { user });
    expect(api.requests.map(({ headers }) => headers['x-key'])).toEqual(users.map((_, n) => `key-${n}`));
    expect(await reasonFor('ann%22,%22y')).toContain('not installed');
    expect(await reasonFor('')).toContain('no "user" header');
});

test('each worker has its own install, and one from before 3.0 serves the first to ask', async () => {
    const { api, worker, ann } = await setUp();
    await ann.setUp({ key: 'old-key' });
    await worker.call('e', {}, { user: 'ann', sdk: 'w1' });
    await adminOf(worker.url, 'crm', 'ann', 'w1').save({ key: 'key-1' });
    await adminOf(worker.url, 'crm', 'ann', 'w2').setUp({ key: 'key-2' });
    for (const sdk of ['w1', 'w2']) await worker.call('e', {}, { user: 'ann', sdk });
    expect(api.requests.map(({ headers }) => headers['x-key'])).toEqual(['old-key', 'key-1', 'key-2']);
});

test('messages share one reading of the install, and a change on another replica is seen soon', async () => {
    const { platform, api, config, ann } = await setUp();
    await ann.setUp({ key: 'first-key' });
    const workerApi = await startApi(async () => ({ json: await platform.documents() }));
    const replica = await platform.start(config, { env: { WORKER_API_HOST: workerApi.url } });
    await Promise.all(Array.from({ length: 20 }, () => replica.call('e', {}, { user: 'ann' })));
    expect(workerApi.requests.filter(({ method }) => method === 'GET').length).toBeLessThan(4);
    await ann.save({ key: 'second-key' });
    await eventually(
        async () =>
            (await replica.call('e', {}, { user: 'ann' })) && api.requests.at(-1)!.headers['x-key'] === 'second-key',
    );
});

test('what keeps an install from being read is named, and only an outage is repeated', async () => {
    const { platform, api, config, ann } = await setUp();
    await ann.setUp({ key: 'the-key' });
    const cases = [
        [{ CRYPT_SECRET: undefined, WORKER_API_HOST: undefined }, '1006', 'CRYPT_SECRET, WORKER_API_HOST'],
        [{ CRYPT_SECRET: 'changed-secret' }, '1006', 'another CRYPT_SECRET'],
        [{ WORKER_API_HOST: (await startApi({ status: 401 })).url }, '1006', 'ORCHESTY_API_KEY'],
        [{ WORKER_API_HOST: (await startApi({ status: 500 })).url }, '1001', 'worker-api is not available'],
        [{ WORKER_API_HOST: await closedUrl() }, '1001', 'worker-api is not available'],
    ] as const;
    for (const [env, code, cause] of cases) {
        const answer = await (await platform.start(config, { env })).call('e', {}, { user: 'ann' });
        expect([answer.code, answer.headers['result-message']]).toEqual([code, expect.stringContaining(cause)]);
    }
    expect(api.requests).toEqual([]);
});

test.each(['password', 'text'])('a key in a %s field that the API echoes reaches no log and no header', async (key) => {
    const [platform, api] = [await startPlatform(), await startApi(({ url }) => ({ status: 400, json: { url } }))];
    const worker = await platform.start(crm({ settings: { key } }, `${api.url}/$(settings.key)`));
    await adminOf(worker.url, 'crm', 'ann').setUp({ key: 'planted/key' });
    const { headers } = await worker.call('e', {}, { user: 'ann' });
    expect(headers['effect-reason']).toContain('"url"');
    expect(JSON.stringify([headers, worker.logs])).not.toContain('planted');
});

test("each user logs in with the application's token effect, and a changed password logs in again", async () => {
    const [platform, api] = [
        await startPlatform(),
        await startApi(({ path, body }) => (path === '/login' ? { body: `for-${body}` } : { json: {} })),
    ];
    const tokenEffect = {
        application: 'crm',
        implementation: { id: 'Http.Post', arguments: { url: `${api.url}/login`, form: { k: '$(settings.key)' } } },
    };
    const worker = await platform.start({
        ...crm({ ...WITH_KEY, authentication: 'Login' }, api.url),
        authentication: { Login: { type: 'HttpTokenAuthenticator', tokenEffect } },
    });
    const ann = await adminOf(worker.url, 'crm', 'ann').setUp({ key: 'a1' });
    await adminOf(worker.url, 'crm', 'bo').setUp({ key: 'b1' });
    for (const user of ['ann', 'bo', 'ann']) await worker.call('e', {}, { user });
    await ann.save({ key: 'a2' });
    await worker.call('e', {}, { user: 'ann' });
    expect(api.requests.map(({ headers }) => headers.authorization?.slice(-2) ?? 'login')).toEqual([
        'login',
        'a1',
        'login',
        'b1',
        'a1',
        'login',
        'a2',
    ]);
});

test('supplied settings need no platform, and offline a password has a stand-in', async () => {
    const api = await startApi();
    const worker = await startEffects(crm(WITH_KEY, api.url));
    worker.runtime.applications.useSettings({ key: 'supplied' });
    await worker.call('e');
    await (await startEffects(crm(WITH_KEY, api.url), { standIn: () => reply(200) })).call('e');
    expect(api.requests.map(({ headers }) => headers['x-key'])).toEqual(['supplied', 'stand-in-key']);
});

test.each([
    [crm(WITH_KEY, 'https://a.example/$(settings.kye)'), 'Did you mean "key"'],
    [crm({ ...WITH_KEY, settings: { apiKey: 'text' } }, 'https://a.example'), 'Unknown field "key"'],
    [crm(undefined, 'https://a.example'), 'Unknown application "crm"'],
    [crm({ settings: { a: 'pasword' } }, 'https://a.example'), 'must be "text"'],
    [crm({ settings: { a: 'select' } }, 'https://a.example'), 'needs "choices"'],
    [crm({ settings: { a: { type: 'number', defaultValue: 'many' } } }, 'https://a.example'), 'must be a number'],
    [crm({ oauth2: { authorizeUrl: 'https://a.example' } }, 'https://a.example'), '"tokenUrl" is missing'],
])('mistake %# is reported at load: %j', (config, message) => {
    expect(problemsOf(config)).toEqual([expect.stringContaining(message)]);
});

test('a password in use stays masked, however many tokens have come since it was first read', async () => {
    const [platform, api] = [await startPlatform(), await startApi(({ url }) => ({ status: 400, json: { url } }))];
    const worker = await platform.start(crm({ settings: { word: 'password' } }, `${api.url}/$(settings.word)`));
    const ann = await adminOf(worker.url, 'crm', 'ann').setUp({ word: 'planted' });
    await worker.call('e', {}, { user: 'ann' });
    for (let n = 0; n < 20_000; n++) worker.runtime.host.secrets.addTemporary(`token-${n}`);
    // Any write has installs read again, as the next second would.
    await ann.enable();
    expect((await worker.call('e', {}, { user: 'ann' })).headers['effect-reason']).toContain('"/***"');
});

test('an install that was saved under a lost secret is listed, and can be replaced', async () => {
    const { platform, config, ann } = await setUp();
    await ann.setUp({ key: 'the-key' });
    const later = adminOf((await platform.start(config, { env: { CRYPT_SECRET: 'new-secret' } })).url, 'crm', 'ann');
    expect(await later.list()).toMatchObject([{ key: 'crm', authorized: false }]);
    expect((await later.save({ key: 'overwritten' })).status).toBe(400);
    expect((await later.uninstall()).status).toBe(200);
    await later.setUp({ key: 'new-key' });
});

test('a password that was left empty or cleared is not shown as set', async () => {
    const { ann } = await setUp();
    await ann.setUp({ key: 'anns-key' });
    await ann.save({ key: '' });
    const detail = await ann.detail();
    expect([valuesOf(detail), detail.authorized]).toEqual([{ key: null }, false]);
});

test("a login that names another application never gets this one's settings", async () => {
    const [platform, api] = [await startPlatform(), await startApi()];
    const { applications, effects } = crm(
        { ...WITH_KEY, authentication: { type: 'HttpTokenAuthenticator', tokenEffect: 'login' } },
        api.url,
    );
    const login = { ...crm(undefined, `${api.url}/$(settings.key)`).effects.e, application: 'other' };
    const worker = await platform.start({
        applications: { ...applications, other: WITH_KEY },
        effects: { ...effects, login },
    });
    await adminOf(worker.url, 'crm', 'ann').setUp({ key: 'crm-key' });
    const { headers } = await worker.call('e', {}, { user: 'ann' });
    expect([headers['effect-reason'], api.requests]).toEqual([expect.stringContaining('cannot run for "crm"'), []]);
});
