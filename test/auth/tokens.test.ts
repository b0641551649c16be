import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tokenOf } from '../../src/auth/lifetime';
import { reply } from '../../src/effects/reply';
import { closedUrl, startApi } from '../support/api';
import { startEffects } from '../support/worker';
import { skipAhead } from '../waits/support';
import { configWith, formOf, oauth2At, startProvider } from './support';

const ALWAYS_OK = { outputs: [{ status: [], continuation: 'ok' }] };

function loginAt(url: string, more: object = {}) {
    const implementation = { id: 'Http.Post', arguments: { url: `${url}/token`, form: { code: '$(UserId)' } } };
    const outputs = [{ status: [200], transformer: 'json', expression: 'access_token' }];
    return { type: 'HttpTokenAuthenticator', tokenEffect: { implementation, outputs }, ...more };
}

describe.each([
    ['a token effect', loginAt],
    ['client credentials', oauth2At],
])('%s', (_, authenticatorAt) => {
    async function setUp(providing: Parameters<typeof startProvider>[0] = {}, more: object = {}, id = 'Http.Get') {
        const provider = await startProvider(providing);
        const worker = await startEffects(
            configWith(authenticatorAt(provider.url, more), provider.url, id, {}, ALWAYS_OK),
            { env: { LOG_LEVEL: 'debug' } },
        );
        const burst = () => Promise.all(Array.from({ length: 10 }, async () => (await worker.call('e')).code));
        return { provider, worker, burst };
    }

    test('concurrent callers share one fetch and one renewal, with no store', async () => {
        const { provider, worker, burst } = await setUp();
        const codes = await burst();
        provider.revoke();
        expect([...codes, ...(await burst())]).toEqual(Array(20).fill('0'));
        expect(provider.issued).toBe(2);
        expect(existsSync(join(worker.folder, '.data'))).toBe(false);
    });

    test('users of one set of credentials share its token', async () => {
        const tokenEffect = (url: string) => ({
            implementation: { id: 'Http.Post', arguments: { url: `${url}/token` } },
            outputs: [{ transformer: 'json', expression: 'access_token' }],
        });
        const provider = await startProvider({});
        const authenticator = authenticatorAt(
            provider.url,
            authenticatorAt === loginAt ? { tokenEffect: tokenEffect(provider.url) } : {},
        );
        const worker = await startEffects(configWith(authenticator, provider.url, 'Http.Get', {}, ALWAYS_OK));
        await Promise.all(['ann', 'bo', 'cy'].map((user) => worker.call('e', {}, { user })));
        expect([provider.issued, provider.calls().length]).toEqual([1, 3]);
    });

    test('two users never share a token whose login names the user', async () => {
        const { provider, worker } = await setUp({}, authenticatorAt === loginAt ? {} : { scopes: ['$(UserId)'] });
        for (const user of ['ann', 'bo', 'ann']) await worker.call('e', {}, { user });
        expect(provider.calls().map(({ headers }) => headers.authorization)).toEqual([
            'Bearer access-1',
            'Bearer access-2',
            'Bearer access-1',
        ]);
    });

    test('a token that lives 2 s is reused, and renewed before the API refuses it', async () => {
        const { provider, worker } = await setUp({ seconds: 2, refusal: { status: 403 } });
        await worker.call('e');
        await worker.call('e');
        await sleep(1600);
        await worker.call('e');
        expect(provider.requests.map(({ path }) => path)).toEqual(['/token', '/', '/', '/token', '/']);
    });

    test.each([
        ['401', { status: 401 }, []],
        ['a configured 403', { status: 403 }, [403]],
        [
            'a rule on a 200',
            { json: { ok: false, reason: 'expired' } },
            { status: 200, match: 'this.reason = "expired"' },
        ],
    ])('%s renews and resends once, and a second one fails', async (_name, refusal, renewOn) => {
        const { provider, worker } = await setUp({ refusal }, { renewOn }, 'Http.Post');
        await worker.call('e');
        provider.revoke();
        expect((await worker.call('e')).json).toHaveProperty('account');
        expect([provider.issued, provider.calls().length]).toEqual([2, 3]);

        provider.interfere = ({ path }) => (path === '/token' ? undefined : refusal);
        const { code, headers } = await worker.call('e');
        expect([code, headers['effect-outcome'], headers['effect-reason']]).toEqual([
            '1006',
            'fail',
            expect.stringContaining('refused a new token'),
        ]);
        expect([provider.issued, provider.calls().length]).toEqual([3, 5]);
    });

    test('a POST is not resent for a 401 from where it was redirected', async () => {
        const { provider, worker } = await setUp({}, {}, 'Http.Post');
        const elsewhere = await startApi({ status: 401 });
        provider.interfere = ({ path }) =>
            path === '/token' ? undefined : { status: 303, headers: { location: elsewhere.url } };
        await worker.call('e');
        expect(provider.calls()).toHaveLength(1);
    });

    test.each([
        [{ status: 400, json: { error: 'invalid_client' } }, '1006'],
        [{ status: 404 }, '1006'],
        [{ json: { nothing: 'here' } }, '1006'],
        [{ body: '<html>' }, '1006'],
        [{ status: 503 }, '1001'],
        [{ status: 429 }, '1001'],
    ])("the token reply %j is never taken for the effect's own", async (answer, code) => {
        const { provider, worker } = await setUp({}, {}, 'Http.Post');
        provider.interfere = () => answer;
        const first = await worker.call('e');
        expect([first.code, first.headers['effect-reason'], provider.calls()]).toEqual([
            code,
            expect.stringContaining('"A" could not get a token'),
            [],
        ]);
        provider.interfere = undefined;
        skipAhead((answer as { status?: number }).status === 503 ? 0 : 30_000);
        expect((await worker.again(first)).code).toBe('0');
    });

    test.each(['Http.Get', 'Http.Post'])("a provider's delay holds for every message of an %s", async (id) => {
        const { provider, worker } = await setUp({}, {}, id);
        provider.interfere = () => ({ status: 429, headers: { 'retry-after': '900' } });
        const replies = [];
        for (let count = 0; count < 20; count++) replies.push(await worker.call('e'));
        const delays = replies.map(({ headers }) => Number(headers['repeat-interval']));
        expect([provider.requests.length, delays[0], Math.min(...delays) > 800]).toEqual([1, 900, true]);
        provider.interfere = undefined;
        skipAhead(900_000);
        expect((await worker.again(replies[19]!)).code).toBe('0');
    });

    test("a refused client is not tried again for each message, and each gets the provider's words", async () => {
        const { provider, worker } = await setUp();
        provider.interfere = () => ({ status: 401, json: { message: 'The client is locked', session: 'private' } });
        for (let count = 0; count < 20; count++) {
            const { code, headers } = await worker.call('e');
            expect([code, headers['effect-reason']]).toEqual([
                '1006',
                expect.stringContaining('(The client is locked)'),
            ]);
        }
        expect(provider.requests).toHaveLength(1);
    });

    test('a token whose end is a Unix time is renewed before then', async () => {
        const { provider, worker } = await setUp({}, { expiresIn: 'exp' });
        provider.interfere = ({ path }) => ({
            json: path === '/token' ? { access_token: 'opaque', exp: Math.floor(Date.now() / 1000) + 600 } : {},
        });
        for (const seconds of [0, 400, 200]) {
            skipAhead(seconds * 1000);
            await worker.call('e');
        }
        expect(provider.requests.map(({ path }) => path)).toEqual(['/token', '/', '/', '/token', '/']);
    });

    test('a token request that gets no answer leaves a POST certain, and is repeated', async () => {
        const [api, dropping] = [await startApi(), await startApi((_request, response) => void response.destroy())];
        for (const url of [dropping.url, await closedUrl()]) {
            const { code, headers } = await (
                await startEffects(configWith(authenticatorAt(url), api.url, 'Http.Post'))
            ).call('e');
            expect([code, headers['effect-uncertain'], api.requests]).toEqual(['1001', undefined, []]);
        }
    });

    test('a token that still works is used when its early renewal fails', async () => {
        const { provider, worker } = await setUp({ seconds: 200 });
        await worker.call('e');
        provider.interfere = ({ path }) => (path === '/token' ? { status: 503 } : undefined);
        const realNow = Date.now;
        const clock = jest.spyOn(Date, 'now').mockImplementation(() => realNow() + 160_000);
        const { code } = await worker.call('e').finally(() => clock.mockRestore());
        expect([code, provider.tokenRequests().length]).toEqual(['0', 2]);
    });

    test('an echoed token reaches no log and no header', async () => {
        const provider = await startProvider();
        const worker = await startEffects(configWith(authenticatorAt(provider.url), provider.url), {
            env: { LOG_LEVEL: 'debug' },
        });
        provider.interfere = ({ path, headers }) => (path === '/token' ? undefined : { status: 400, json: headers });
        const { headers } = await worker.call('e');
        expect(headers['effect-reason']).toContain('Bearer ***');
        expect(JSON.stringify([headers, worker.logs])).not.toContain('access-1');
    });

    test('offline, a stand-in takes the place of the token', async () => {
        const provider = await startProvider();
        await (
            await startEffects(configWith(authenticatorAt(provider.url), provider.url), { standIn: () => reply(200) })
        ).call('e');
        expect(provider.requests).toMatchObject([{ path: '/', headers: { authorization: 'Bearer stand-in-token' } }]);
    });
});

test('the client proves itself in a header or the body, with its scopes and parameters', async () => {
    const provider = await startProvider();
    const more = { clientSecret: 's+é', scopes: ['read', 'write'], parameters: { audience: 'crm' } };
    for (const clientAuthentication of ['header', 'body']) {
        await (
            await startEffects(configWith(oauth2At(provider.url, { ...more, clientAuthentication }), provider.url))
        ).call('e');
    }
    const fields = { grant_type: 'client_credentials', scope: 'read write', audience: 'crm' };
    expect(provider.tokenRequests().map((request) => [request.headers.authorization, formOf(request)])).toEqual([
        [`Basic ${btoa('client-id:s%2B%C3%A9')}`, fields],
        [undefined, { ...fields, client_id: 'client-id', client_secret: 's+é' }],
    ]);
});

test("a provider's complaint is shown, without the secrets that it quotes", async () => {
    const provider = await startApi(({ headers, body }) => ({
        status: 400,
        json: { error: 'invalid_client', error_description: `${headers.authorization} ${body} client-secret` },
    }));
    const worker = await startEffects(configWith(oauth2At(provider.url, { refreshToken: 'planted' }), provider.url));
    expect((await worker.call('e')).headers['effect-reason']).toContain(
        'answered 400 (invalid_client: Basic *** grant_type=refresh_token&refresh_token=*** ***)',
    );
});

test('a token reply may be a form', async () => {
    const api = await startApi([{ body: 'access_token=a%2Bb&token_type=bearer' }, { json: {} }]);
    await (await startEffects(configWith(oauth2At(api.url), api.url))).call('e');
    expect(api.requests[1]!.headers.authorization).toBe('Bearer a+b');
});

const jwt = (exp: number) => `h.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.s`;

test.each([
    ['expires_in', 'opaque', 2, undefined, 1.5],
    ['expires_in as text', 'opaque', '3600', undefined, 3540],
    ["a JWT's exp", jwt(1600), undefined, undefined, 540],
    ['the shortest of all', jwt(1600), 3600, 100, 75],
    ['an hour, when a JWT seems expired by our clock', jwt(10), null, undefined, 3540],
])('a token is renewed by %s', (_, value, expiresIn, lifetime, seconds) => {
    expect(tokenOf(value, 1_000_000, expiresIn, lifetime).renewAt).toBe(1_000_000 + seconds * 1000);
});

test("an OAuth2 token is one user's own when the token request is authenticated as that user", async () => {
    const api = await startApi(({ path, headers }) => ({
        json: path === '/token' ? { access_token: `for-${headers['x-user']}` } : headers.authorization,
    }));
    const tokenAuthentication = { type: 'HttpTokenAuthenticator', header: 'X-User', token: '$(UserId)' };
    const worker = await startEffects(configWith(oauth2At(api.url, { tokenAuthentication }), api.url));
    const replies = await Promise.all(['ann', 'bob', 'ann'].map((user) => worker.call('e', {}, { user })));
    expect(replies.map(({ json }) => json)).toEqual(['Bearer for-ann', 'Bearer for-bob', 'Bearer for-ann']);
    expect(api.requests).toHaveLength(5);
});

test.each([1_800_000_600, 1_800_000_600_000, '2027-01-15T08:10:00Z'])('%j is read as the end of a token', (end) => {
    expect(tokenOf('opaque', 1_800_000_000_000, end, undefined).expiresAt).toBe(1_800_000_600_000);
});

test('a nested token is used with the refresh token and the lifetime beside it', async () => {
    const bot = { access_token: 'of-the-bot', refresh_token: 'refresh-bot', expires_in: 9000 };
    const user = { access_token: 'of-the-user', refresh_token: 'refresh-user', expires_in: 60 };
    const provider = await startApi([{ json: { ...bot, authed_user: user } }, { json: { access_token: 'renewed' } }]);
    const api = await startApi();
    const more = { tokenPath: 'authed_user.access_token', refreshToken: 'refresh-0' };
    const worker = await startEffects(configWith(oauth2At(provider.url, more), api.url));
    await worker.call('e');
    skipAhead(60_000);
    await worker.call('e');
    expect(api.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer of-the-user', 'Bearer renewed']);
    expect(formOf(provider.requests[1]!).refresh_token).toBe('refresh-user');
});
