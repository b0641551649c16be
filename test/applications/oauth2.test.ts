import { hash } from 'node:crypto';
import { formOf, startProvider } from '../auth/support';
import { adminOf, crm, FORMS, startPlatform, valuesOf } from './support';

const CLIENT = { client_id: 'client-id', client_secret: 'client-secret' };

/** What the platform's refresh topology does with an install. */
const REFRESH_NODE = `
import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
export class Refresh extends AConnector {
    getName() { return 'refresh'; }
    async processAction(dto) {
        const repository = this.getDbClient().getApplicationRepository();
        for (const install of await repository.findMany({ expires: new Date(Date.now() + 300000), enabled: true })) {
            await repository.update(await this.getDbClient().container.getApplication(install.getName()).refreshAuthorization(install));
        }
        return dto;
    }
}`;

async function setUp(sdk?: string, more: object = {}, { seconds = 3600, files = {} } = {}) {
    const [platform, provider] = [await startPlatform(), await startProvider({ seconds })];
    const oauth2 = {
        authorizeUrl: `${provider.url}/consent?tenant=1`,
        tokenUrl: `${provider.url}/token`,
        scopes: ['read', 'write'],
        keep: ['region'],
        ...more,
    };
    const config = crm({ oauth2 }, `${provider.url}/$(settings.region)`);
    const worker = await platform.start(config, { files });
    const as = (user: string) => adminOf(worker.url, 'crm', user, sdk);
    const call = (user: string, on = worker) => on.call('e', {}, { user, sdk });
    return { platform, provider, config, worker, as, call };
}

describe.each(FORMS)('%s', (_, sdk) => {
    test('a user authorises, and the token is used, renewed and saved back', async () => {
        const { platform, provider, config, as, call } = await setUp(sdk, {
            pkce: true,
            authorizeParameters: { access_type: 'offline' },
        });
        const ann = await as('ann').setUp(CLIENT);
        const redirect_uri = `${platform.url}/api/applications/authorize/token`;
        expect(await ann.detail()).toMatchObject({ authorization_type: 'oauth2', authorized: false });
        expect(valuesOf(await ann.detail())).toEqual({
            client_id: 'client-id',
            client_secret: true,
            redirect_url: redirect_uri,
        });
        expect((await call('ann')).headers['effect-reason']).toContain('not authorised for the user "ann"');

        const { state, code_challenge, ...query } = Object.fromEntries((await ann.consent()).searchParams);
        expect(query).toEqual({
            tenant: '1',
            response_type: 'code',
            client_id: 'client-id',
            redirect_uri,
            scope: 'read write',
            access_type: 'offline',
            code_challenge_method: 'S256',
        });
        expect(Buffer.from(state!, 'base64url').toString().split(':').slice(0, 3)).toEqual(['ann', 'crm', sdk ?? '']);
        expect((await ann.comeBack({ code: 'anns', state: state! })).json).toEqual({
            redirectUrl: 'https://admin.example/back?a=1&b=2',
        });
        const { code_verifier, ...form } = formOf(provider.requests[0]!);
        expect(form).toEqual({ grant_type: 'authorization_code', code: 'anns', redirect_uri, ...CLIENT });
        expect(hash('sha256', code_verifier!, 'base64url')).toBe(code_challenge);

        expect([(await call('ann')).json, provider.calls()[0]!.path]).toEqual([{ account: 'anns' }, '/north']);
        await ann.save({ client_id: 'client-id', client_secret: 'true', redirect_url: redirect_uri });
        provider.revoke();
        expect((await call('ann')).json).toEqual({ account: 'anns' });
        expect((await call('ann', await platform.start(config))).json).toEqual({ account: 'anns' });
        expect(provider.issued).toBe(2);
        expect(JSON.stringify([await platform.documents(), await ann.detail(), await ann.list()])).not.toMatch(
            /access-|refresh-|client-secret/,
        );
    });

    test("two users on two replicas each refresh once, and never get the other's token", async () => {
        const { platform, provider, config, worker, as, call } = await setUp(sdk);
        const users = ['ann', 'urn:b%o'];
        for (const user of users) await (await as(user).setUp(CLIENT)).authorise(user);
        const replicas = [worker, await platform.start(config)];
        provider.revoke();
        const replies = await Promise.all(
            Array.from({ length: 20 }, (_, n) => call(users[n % 2]!, replicas[Number(n < 10)])),
        );
        expect(replies.map(({ json }) => json.account)).toEqual(Array(10).fill(users).flat());
        expect(provider.tokenRequests()).toHaveLength(4);
    });

    test("the code may come by the install's own route, with a plus that the platform left unencoded", async () => {
        const { as, call } = await setUp(sdk);
        const ann = await as('ann').setUp(CLIENT);
        const state = (await ann.consent()).searchParams.get('state');
        await ann.http(
            'GET',
            `/applications/crm/users/ann${sdk ? '/sdk/w1' : ''}/authorize/token?code=a+b&state=${state}`,
        );
        expect((await call('ann')).json).toEqual({ account: 'a+b' });
    });
});

test('a guessed, stateless, used or refused authorisation changes nothing', async () => {
    const { provider, as, call } = await setUp('w1');
    const ann = await as('ann').setUp(CLIENT);
    const state = (await ann.consent()).searchParams.get('state')!;
    expect((await ann.comeBack({ code: 'other', state: btoa('ann:crm:w1') })).json.message).toContain('"state"');
    const stateless = await ann.http('GET', '/applications/crm/users/ann/sdk/w1/authorize/token?code=other');
    expect(stateless.json.message).toContain('"state"');
    expect((await ann.comeBack({ error: 'access_denied', state })).json.message).toContain('access_denied');
    await ann.comeBack({ code: 'anns', state });
    expect((await ann.comeBack({ code: 'other', state })).json.message).toContain('No authorisation');
    expect([(await call('ann')).json, provider.issued]).toEqual([{ account: 'anns' }, 1]);
});

test('a failed refresh keeps the tokens, and what the provider echoes is masked', async () => {
    const { provider, worker, as, call } = await setUp();
    await (await as('ann').setUp(CLIENT)).authorise('anns');
    provider.revoke();
    provider.interfere = ({ path, body }) => (path === '/token' ? { status: 500, json: { error: body } } : undefined);
    const failed = await call('ann');
    expect([failed.code, failed.headers['effect-reason']]).toEqual([
        '1001',
        expect.stringContaining('refresh_token=***'),
    ]);
    expect(JSON.stringify([failed.headers, worker.logs])).not.toMatch(/refresh-1|client-secret/);
    provider.interfere = undefined;
    expect((await worker.again(failed)).json).toEqual({ account: 'anns' });
});

test('with no refresh token, a refused token asks for a new authorisation', async () => {
    const { provider, as, call } = await setUp(undefined, { clientId: 'shared-id', clientSecret: 'shared-secret' });
    provider.interfere = ({ path }) =>
        path === '/token' ? { json: { access_token: 'forever', region: 'r' } } : undefined;
    const ann = await as('ann').setUp({});
    await ann.authorise('anns');
    expect(Object.keys(valuesOf(await ann.detail()))).toEqual(['redirect_url']);
    const { code, headers } = await call('ann');
    expect([code, headers['effect-reason']]).toEqual([
        '1006',
        expect.stringContaining('authorise the application again'),
    ]);
});

test("the platform's refresh topology and the effects keep one chain of tokens", async () => {
    const { provider, worker, as, call } = await setUp(
        'w1',
        {},
        { seconds: 200, files: { 'refresh.ts': REFRESH_NODE } },
    );
    await (await as('ann').setUp(CLIENT)).authorise('anns');
    expect((await worker.call('refresh')).code).toBe('0');
    await call('ann');
    provider.revoke();
    expect((await call('ann')).code).toBe('0');
    expect(provider.calls().map(({ headers }) => headers.authorization)).toEqual([
        'Bearer access-2',
        'Bearer access-2',
        'Bearer access-3',
    ]);
});
