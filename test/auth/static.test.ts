import fc from 'fast-check';
import { withBodyField, withQuery } from '../../src/auth/request';
import { passwordDigest } from '../../src/auth/wsse';
import { startApi } from '../support/api';
import { problemsOf, startEffects } from '../support/worker';
import { configWith, formOf, sentWith } from './support';

const token = (more: object) => ({ type: 'HttpTokenAuthenticator', token: 'a+b/c=&d', ...more });

test('Anonymous adds nothing', async () => {
    expect((await sentWith({ type: 'Anonymous' })).headers.authorization).toBeUndefined();
});

test.each([
    ['Åse', 'pæss:word'],
    ['sk_key', ''],
])('Basic sends %s and "%s" in UTF-8', async (username, password) => {
    const { headers } = await sentWith({ type: 'HttpBasicAuthenticator', username, password });
    expect(headers.authorization).toBe(`Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`);
});

test.each([
    [{}, { authorization: 'Bearer a+b/c=&d' }],
    [{ bearer: 'true' }, { authorization: 'Bearer a+b/c=&d' }],
    [{ bearer: false }, { authorization: 'a+b/c=&d' }],
    [{ header: 'X-Key' }, { 'x-key': 'a+b/c=&d' }],
    [{ header: 'X-Key', bearer: true }, { 'x-key': 'Bearer a+b/c=&d' }],
    [{ prefix: 'Token' }, { authorization: 'Token a+b/c=&d' }],
    [{ prefix: 'Token token=' }, { authorization: 'Token token=a+b/c=&d' }],
    [{ cookie: 'sid' }, { cookie: 'lang=da; sid=a+b/c=&d' }],
    [{ token: ' pasted\r\n' }, { authorization: 'Bearer pasted' }],
])('a token with %j goes in its header', async (options, expected) => {
    expect((await sentWith(token(options), { args: { headers: { Cookie: 'lang=da' } } })).headers).toMatchObject(
        expected,
    );
});

test('a token in the query is encoded once, replaces its namesake and leaves the rest as written', async () => {
    const { url } = await sentWith(token({ queryParameter: 'key' }), { path: '/x?a=b%2Fc&key=old&d=e*' });
    expect(url).toBe('/x?a=b%2Fc&d=e*&key=a%2Bb%2Fc%3D%26d');
});

test('a token joins a JSON, form or multipart body', async () => {
    const post = (bodyField: string, args: object) => sentWith(token({ bodyField }), { id: 'Http.Post', args });
    expect((await post('auth.key', { body: '{"id":9007199254740993}' })).body).toBe(
        '{"id":9007199254740993,"auth":{"key":"a+b/c=&d"}}',
    );
    expect((await post('key', {})).body).toBe('{"key":"a+b/c=&d"}');
    expect(formOf(await post('key', { form: { a: 'b c' } }))).toEqual({ a: 'b c', key: 'a+b/c=&d' });
    const { bytes, headers } = await post('key', { multipart: { a: 'b' } });
    const parts = await new Response(bytes, { headers: { 'content-type': headers['content-type']! } }).formData();
    expect(Object.fromEntries(parts)).toEqual({ a: 'b', key: 'a+b/c=&d' });
});

test('any token stays one value in a query, a form and JSON', () => {
    const request = { method: 'POST', origin: 'http://a', path: '/?a=1', headers: {}, timeoutMs: 1 };
    const form = { ...request, body: 'a=1', headers: { 'content-type': 'application/x-www-form-urlencoded' } };
    const property = fc.property(fc.string({ unit: 'grapheme' }), (k) => {
        expect(Object.fromEntries(new URL(withQuery(request, 'k', k).path, 'http://a').searchParams)).toEqual({
            a: '1',
            k,
        });
        expect(Object.fromEntries(new URLSearchParams(withBodyField(form, 'k', k).body as string))).toEqual({
            a: '1',
            k,
        });
        expect(JSON.parse(withBodyField(request, 'k', k).body as string)).toEqual({ k });
    });
    fc.assert(property, { seed: 3 });
});

test('the WSSE digest is SHA-1 over nonce, time and secret', () => {
    expect(passwordDigest('abcdefgh12345678', '2024-01-02T03:04:05Z', 'secret')).toBe('U2Zyd1tXPb8QK/sW/I0DPE3Fbww=');
});

test('WSSE proves the secret with a new nonce each time', async () => {
    const pattern = /^UsernameToken Username="ann", PasswordDigest="(.+)", Nonce="(.+)", Created="([\d-]+T[\d:]+Z)"$/;
    const api = await startApi();
    const worker = await startEffects(
        configWith({ type: 'HttpWsseAuthenticator', username: 'ann', password: 'secret' }, api.url),
    );
    await worker.call('e');
    await worker.call('e');
    const nonces = api.requests.map(({ headers }) => {
        const [, digest, nonce, created] = pattern.exec(headers['x-wsse'] as string)!;
        expect(digest).toBe(passwordDigest(atob(nonce!), created!, 'secret'));
        expect(headers.authorization).toBe('WSSE profile="UsernameToken"');
        return nonce;
    });
    expect(new Set(nonces).size).toBe(2);
});

test('combined authenticators, named or inline, all apply', async () => {
    const authenticators = [
        'Anonymous',
        token({ header: 'X-Key' }),
        { type: 'HttpBasicAuthenticator', username: 'a', password: 'b' },
    ];
    const { headers } = await sentWith({ type: 'HttpCombinedAuthenticator', authenticators });
    expect(headers).toMatchObject({ 'x-key': 'a+b/c=&d', authorization: 'Basic YTpi' });
});

test.each([
    [{ type: 'HttpBasicAuthenticator', username: 'a', password: null }, 'password'],
    [{ type: 'HttpBasicAuthenticator', username: null, password: 'b' }, 'username'],
    [{ type: 'HttpTokenAuthenticator', token: null }, 'token'],
    [{ type: 'HttpTokenAuthenticator', token: ' ' }, 'token'],
    [{ type: 'HttpTokenAuthenticator', token: 'x-$(env:UNSET)' }, 'UNSET'],
    [{ type: 'HttpWsseAuthenticator', username: 'a' }, 'password'],
    [{ type: 'HttpCertificateAuthenticator', certificate: null, passphrase: 'foo' }, 'certificate'],
    [{ type: 'HttpCertificateAuthenticator', file: 'gone.pfx' }, 'gone.pfx'],
    [{ type: 'HttpHmacAuthenticator', sign: '$(path)', headers: { s: '$(signature)' } }, 'secret'],
    [{ type: 'HttpOAuth2Authenticator', tokenUrl: 'URL', clientId: 'a', clientSecret: null }, 'clientSecret'],
    [
        { type: 'HttpOAuth2Authenticator', tokenUrl: 'URL', clientId: 'a', clientSecret: 'b', refreshToken: null },
        'refreshToken',
    ],
])('%j is a warning at load and sends nothing', async (authenticator, named) => {
    const api = await startApi();
    const config = configWith(JSON.parse(JSON.stringify(authenticator).replace('URL', api.url)), api.url);
    expect(problemsOf(config)).toEqual([expect.stringMatching(new RegExp(`Warning: .*${named}`))]);
    const reply = await (await startEffects(config)).call('e');
    expect([reply.code, reply.headers['effect-reason']]).toEqual(['1006', expect.stringContaining(named)]);
    expect(api.requests).toEqual([]);
});

test.each([
    [token({ token: 'line\nbreak' }), 'line break'],
    [token({ bodyField: 'key' }), 'a GET has none'],
])('%j cannot be sent, and says why', async (authenticator, cause) => {
    const api = await startApi();
    const reply = await (await startEffects(configWith(authenticator, api.url))).call('e');
    expect([reply.code, reply.headers['effect-reason'], api.requests]).toEqual([
        '1006',
        expect.stringContaining(cause),
        [],
    ]);
});

test.each([
    [token({ header: 'A', queryParameter: 'b' }), 'either "header" or "queryParameter"'],
    [token({ value: 'other' }), 'either "token" or "value"'],
    [token({ renewOn: [403] }), 'cannot be renewed'],
    [{ type: 'HttpTokenAuthenticator', tokenEffect: 'e' }, 'needs itself'],
    [{ type: 'HttpCombinedAuthenticator', authenticators: ['A'] }, 'needs itself'],
    [
        { type: 'HttpOAuth2Authenticator', tokenUrl: 'https://$(UserId)/t', clientId: 'a', clientSecret: 'b' },
        'but not $(UserId)',
    ],
    [
        { type: 'HttpOAuth2Authenticator', tokenUrl: 'id.example/t', clientId: 'a', clientSecret: 'b' },
        'starts with http',
    ],
    [
        { type: 'HttpHmacAuthenticator', secret: 's', sign: '$(pth)', query: { s: '$(signature)' } },
        'Did you mean "path"',
    ],
    [{ type: 'HttpHmacAuthenticator', secret: 's', sign: '$(path)' }, 'Put $(signature)'],
    [
        { type: 'HttpHmacAuthenticator', secret: 's', sign: '$(path)', hmac: false, query: { s: '$(signature)' } },
        'must hold $(secret)',
    ],
])('%j is refused at load', (authenticator, message) => {
    expect(problemsOf(configWith(authenticator, 'https://api.example'))).toEqual([expect.stringContaining(message)]);
});

test.each([
    [{ type: 'HttpBasicAuthenticator', username: 'ann', password: 'planted-password' }, btoa('ann:planted-password')],
    [{ type: 'HttpBasicAuthenticator', username: 'planted-key', password: 'x' }, btoa('planted-key:x')],
    [token({ token: 'planted/+key', queryParameter: 'k' }), 'planted'],
    [token({ token: '$(env:KEY)', cookie: 'k' }), 'planted'],
])('what the API echoes of %j reaches no log and no header', async (authenticator, derived) => {
    const api = await startApi(({ url, headers }) => ({
        status: 400,
        json: { url, headers, decoded: atob(headers.authorization?.slice(6) ?? '') },
    }));
    const worker = await startEffects(configWith(authenticator, api.url), {
        env: { KEY: 'planted-env', LOG_LEVEL: 'debug' },
    });
    const { headers } = await worker.call('e');
    expect(headers['effect-reason']).toContain('decoded');
    for (const secret of ['planted', derived]) expect(JSON.stringify([headers, worker.logs])).not.toContain(secret);
});
