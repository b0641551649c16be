import { formOf, startProvider } from '../auth/support';
import { type Answer, startApi } from '../support/api';
import { problemsOf } from '../support/worker';
import { adminOf, crm, FORMS, startPlatform, WITH_KEY } from './support';

const CLIENT = { client_id: 'client-id', client_secret: 'client-secret' };
const get = (url: string, more: object = {}) => ({ implementation: { id: 'Http.Get', arguments: { url } }, ...more });
const fieldOf = (answer: any, key: string) =>
    answer.applicationSettings.authorization_form.fields.find((field: any) => field.key === key);

async function withOAuth2(more: (url: string) => object, path = '/x', sdk?: string) {
    const [platform, provider] = [await startPlatform(), await startProvider()];
    const { url } = provider;
    const config = {
        ...crm({ oauth2: { authorizeUrl: `${url}/consent`, tokenUrl: `${url}/token` }, ...more(url) }, url + path),
        authentication: {
            Client: {
                type: 'HttpBasicAuthenticator',
                username: '$(settings.client_id)',
                password: '$(settings.client_secret)',
            },
        },
    };
    const worker = await platform.start(config);
    const ann = await adminOf(worker.url, 'crm', 'ann', sdk).setUp(CLIENT);
    return { platform, provider, config, worker, ann, call: (on = worker) => on.call('e', {}, { user: 'ann', sdk }) };
}

async function withKey(answers: Answer[], more: (url: string) => object, path = '/x') {
    const [platform, api] = [await startPlatform(), await startApi(answers)];
    const worker = await platform.start(crm({ ...WITH_KEY, ...more(api.url) }, api.url + path));
    const ann = await adminOf(worker.url, 'crm', 'ann').setUp({});
    return { api, ann, call: () => worker.call('e', {}, { user: 'ann' }) };
}

describe('a look-up', () => {
    const lookUp = (url: string) => ({ lookUp: { effect: get(`${url}/me`), keep: { 'Tenant-Id': 'account' } } });

    test.each(FORMS)(
        'on %s runs once after an authorisation, and outlives a saved form and the worker',
        async (_, sdk) => {
            const { platform, provider, config, ann, call } = await withOAuth2(lookUp, '/$(settings.Tenant-Id)', sdk);
            await ann.authorise('north');
            await ann.save(CLIENT);
            await call(await platform.start(config));
            await ann.authorise('south');
            await call();
            expect(provider.calls().map(({ path }) => path)).toEqual(['/me', '/north', '/me', '/south']);
            expect((await ann.detail()).authorized).toBe(true);
        },
    );

    test("that fails leaves the earlier account's token with the earlier settings", async () => {
        const { provider, ann, call } = await withOAuth2(lookUp, '/$(settings.Tenant-Id)');
        await ann.authorise('north');
        provider.interfere = ({ path }) => (path === '/me' ? { json: { account: [] } } : undefined);
        expect((await ann.authorise('south')).json.message).toContain('gave no value for "Tenant-Id"');
        expect([(await call()).json, provider.calls().at(-1)!.path]).toEqual([{ account: 'north' }, '/north']);
    });

    test('keeps a credential masked however many tokens have come since', async () => {
        const platform = await startPlatform();
        const api = await startApi([{ json: { key: 'planted' } }, { status: 400, body: 'planted' }]);
        const more = { lookUp: { effect: get(api.url), keep: { apiKey: 'key' } } };
        const worker = await platform.start(crm({ ...WITH_KEY, ...more }, `${api.url}/$(settings.apiKey)`));
        const ann = await adminOf(worker.url, 'crm', 'ann').setUp({ key: 'anns-key' });
        await worker.call('e', {}, { user: 'ann' });
        for (let n = 0; n < 20_000; n++) worker.runtime.host.secrets.addTemporary(`token-${n}`);
        // Any write has installs read again, as the next second would.
        await ann.enable();
        expect((await worker.call('e', {}, { user: 'ann' })).headers['effect-reason']).toMatch(/\*\*\*$/);
    });

    test("sees the access token's claims", async () => {
        const more = (url: string) => ({ lookUp: { effect: get(`${url}/events/$(claims.event)`), keep: { t: 'id' } } });
        const { provider, ann } = await withOAuth2(more);
        const access_token = `e30.${Buffer.from('{"event":"e-7"}').toString('base64url')}.c2ln`;
        provider.interfere = () => ({ json: { access_token, id: 1 } });
        await ann.authorise('north');
        expect(provider.calls()).toMatchObject([
            { path: '/events/e-7', headers: { authorization: `Bearer ${access_token}` } },
        ]);
    });

    test('without OAuth2 follows each change of a complete form, and refuses a key that the API refuses', async () => {
        const answers = [{ status: 401 }, { json: { account: 'north' } }, {}, { json: { account: 'south' } }];
        const { api, ann, call } = await withKey(answers, lookUp, '/$(settings.Tenant-Id)');
        expect((await ann.save({ key: 'wrong-key' })).json.message).toContain('could not look up the account');
        expect((await ann.detail()).authorized).toBe(false);
        await ann.save({ key: 'first-key', 'Tenant-Id': 'chosen' });
        await call();
        await ann.password('key', 'second-key');
        await call();
        expect(api.requests.map(({ path, headers }) => `${path} ${headers['x-key']}`)).toEqual([
            '/me wrong-key',
            '/me first-key',
            '/north first-key',
            '/me second-key',
            '/south second-key',
        ]);
    });

    test('that an older install has not had keeps its requests from leaving', async () => {
        const { platform, provider, config, ann, call } = await withOAuth2(() => ({}));
        await ann.authorise('north');
        Object.assign(config.applications!.crm, lookUp(provider.url));
        const reply = await call(await platform.start(config));
        expect([reply.headers['effect-reason'], provider.calls()]).toEqual([
            expect.stringContaining('"Tenant-Id" has not been looked up'),
            [],
        ]);
    });

    test('cannot keep a name that the form has', () => {
        const config = crm(
            { ...WITH_KEY, lookUp: { effect: get('https://a.example'), keep: { key: 'k' } } },
            'https://a.example',
        );
        expect(problemsOf(config)).toEqual([expect.stringContaining('already a setting "key"')]);
    });
});

describe('uninstalling', () => {
    const revoke = (url: string) => ({
        revoke: {
            implementation: {
                id: 'Http.Post',
                arguments: { url: `${url}/revoke`, form: { token: '$(refreshToken)' } },
                authentication: 'Client',
            },
        },
    });

    test.each([200, 500])('revokes the latest token, and goes on after a %i', async (status) => {
        const { provider, ann, call } = await withOAuth2(revoke);
        await ann.authorise('north');
        provider.revoke();
        await call();
        provider.interfere = () => ({ status });
        expect([(await ann.uninstall()).status, await ann.list()]).toEqual([200, []]);
        const sent = provider.requests.at(-1)!;
        expect([sent.path, formOf(sent), sent.headers.authorization]).toEqual([
            '/revoke',
            { token: 'refresh-2' },
            `Basic ${btoa('client-id:client-secret')}`,
        ]);
    });

    test('revokes nothing for a user who never signed in', async () => {
        const { provider, ann } = await withOAuth2(revoke);
        expect([(await ann.uninstall()).status, provider.requests]).toEqual([200, []]);
    });
});

describe('choices', () => {
    test.each([
        [
            ['a', 'b'],
            [{ a: 'a' }, { b: 'b' }],
        ],
        [{ a: 'First', b: 'Second' }, [{ a: 'First' }, { b: 'Second' }]],
        [
            [{ value: 2, label: 'Two' }, 'a'],
            [{ 2: 'Two' }, { a: 'a' }],
        ],
    ])('%j are shown with their labels, whether written or fetched', async (choices, shown) => {
        const settings = (url: string) => ({
            settings: {
                key: 'password',
                written: { type: 'select', choices },
                fetched: { type: 'select', choicesFrom: get(url) },
            },
        });
        const { ann } = await withKey([{ json: choices }], settings);
        const { json } = await ann.save({ key: 'anns-key', written: 'a' });
        expect([fieldOf(json, 'written').choices, fieldOf(json, 'fetched').choices]).toEqual([shown, shown]);
        expect((await ann.save({ written: 'First' })).json.message).toContain('"written" must be');
    });

    test('from the API follow the authorisation, renew its token, and keep what was chosen when the API fails', async () => {
        const outputs = [{ status: [200], transformer: 'dcr', expression: '[{value: 7, label: this.account}]' }];
        const more = (url: string) => ({
            settings: { org: { type: 'select', choicesFrom: get(`${url}/orgs`, { outputs }) } },
        });
        const { provider, ann, call } = await withOAuth2(more, '/$(settings.org)');
        expect([fieldOf(await ann.detail(), 'org').choices, provider.requests]).toEqual([[], []]);
        await ann.authorise('North');
        expect(await ann.detail()).toMatchObject({ authorized: false });
        expect((await call()).headers['effect-reason']).toContain('These settings are empty: "org"');

        provider.revoke();
        const { json } = await ann.save({ org: '7' });
        expect([json.authorized, fieldOf(json, 'org').choices]).toEqual([true, [{ 7: 'North' }]]);
        expect([(await call()).code, provider.calls().at(-1)!.path, provider.issued]).toEqual(['0', '/7', 2]);

        provider.interfere = () => ({ status: 503 });
        expect(fieldOf(await ann.detail(), 'org')).toMatchObject({
            value: '7',
            choices: [{ 7: '7' }],
            description: expect.stringContaining('could not list the choices'),
        });
    });

    test('of another shape are explained in the form', async () => {
        const more = (url: string) => ({
            settings: { key: 'password', org: { type: 'select', choicesFrom: get(url) } },
        });
        const { ann } = await withKey([{ json: [{ id: 1 }] }], more);
        expect(fieldOf((await ann.save({ key: 'anns-key' })).json, 'org').description).toContain('"value" and "label"');
    });
});
