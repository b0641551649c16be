import { createHmac, hash } from 'node:crypto';
import { startApi } from '../support/api';
import { startEffects } from '../support/worker';
import { configWith, sentWith } from './support';

const signing = (more: object) => ({ type: 'HttpHmacAuthenticator', secret: 'Jefe', ...more });
const mac = (text: string | Buffer, encoding: 'hex' | 'base64' = 'hex') =>
    createHmac('sha256', 'Jefe').update(text).digest(encoding);

test.each([
    ['utf8', 'Jefe'],
    ['hex', '4a656665'],
    ['base64', 'SmVmZQ=='],
])('a secret in %s gives the vector of RFC 4231', async (secretEncoding, secret) => {
    const authenticator = signing({ secret, secretEncoding, sign: '$(body)', headers: { 'X-Sig': '$(signature)' } });
    const { headers } = await sentWith(authenticator, {
        id: 'Http.Post',
        args: { body: 'what do ya want for nothing?', contentType: 'text/plain' },
    });
    expect(headers['x-sig']).toBe('5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843');
});

test('the server can check a signature over method, path, sorted query, body hash, time and nonce', async () => {
    const authenticator = signing({
        keyId: 'key-1',
        encoding: 'base64',
        sign: '$(method)\n$(path)\n$(sortedQuery)\n$(headers.content-type)\n$(bodyHash)\n$(timestamp)\n$(nonce)',
        headers: { Authorization: 'HMAC $(keyId):$(signature)', 'X-Time': '$(timestamp)', 'X-Nonce': '$(nonce)' },
    });
    const { headers, body } = await sentWith(authenticator, {
        path: '/a%2Fb?b=2&a-b=3&a=1',
        id: 'Http.Put',
        args: { json: { æ: 1 } },
    });
    const text = [
        'PUT',
        '/a%2Fb',
        'a=1&a-b=3&b=2',
        headers['content-type'],
        hash('sha256', body),
        headers['x-time'],
        headers['x-nonce'],
    ];
    expect(headers.authorization).toBe(`HMAC key-1:${mac(text.join('\n'), 'base64')}`);
    expect(Math.abs(Number(headers['x-time']) - Date.now() / 1000)).toBeLessThan(60);
});

test('what is added beside the signature is signed too, also when an expression holds the signature', async () => {
    const query = { signature: '$(= "v1-" + signature)', timestamp: '$(timestamp)' };
    const request = await sentWith(signing({ sign: '$(query)', timestamp: 'milliseconds', query }), { path: '/x?a=1' });
    const signed = `a=1&timestamp=${request.query.timestamp}`;
    expect(request.url).toBe(`/x?${signed}&signature=v1-${mac(signed)}`);
});

test('a binary body is signed byte for byte', async () => {
    const args = { bodyBase64: '/wD+' };
    const { headers, bytes } = await sentWith(signing({ sign: '$(body)', headers: { s: '$(signature)' } }), {
        id: 'Http.Post',
        args,
    });
    expect([bytes.toString('hex'), headers.s]).toEqual(['ff00fe', mac(bytes)]);
});

test('a plain hash with the secret goes into the body', async () => {
    const bodyFields = { time: '$(timestamp)', proof: '$(signature)' };
    const authenticator = signing({ hmac: false, algorithm: 'md5', sign: '$(timestamp)$(secret)', bodyFields });
    const sent = JSON.parse((await sentWith(authenticator, { id: 'Http.Post', args: { json: { a: 1 } } })).body);
    expect(sent).toEqual({ a: 1, time: expect.stringMatching(/^\d+$/), proof: hash('md5', `${sent.time}Jefe`) });
});

test('a header is signed however its name is spelled', async () => {
    const authenticator = signing({ sign: '$(headers.X-Date)', headers: { 'X-Date': 'now', 'X-Sig': '$(signature)' } });
    expect((await sentWith(authenticator)).headers['x-sig']).toBe(mac('now'));
});

test.each([
    ['hex', '0x4a656665'],
    ['hex', '4a65666'],
    ['base64', 'Jefe!'],
])('a secret that is not %s, such as %s, signs nothing', async (secretEncoding, secret) => {
    const api = await startApi();
    const authenticator = signing({ secret, secretEncoding, sign: '$(path)', headers: { 'X-Sig': '$(signature)' } });
    const { headers } = await (await startEffects(configWith(authenticator, api.url))).call('e');
    expect([headers['effect-reason'], api.requests]).toEqual([expect.stringContaining(`is not ${secretEncoding}`), []]);
});
