import { proxyFor } from '../../src/http/proxy';
import { closedUrl, startApi } from '../support/api';
import { certificates, startTlsApi } from '../support/certificates';
import { eventually } from '../support/cleanup';
import { openTransport, startProxy, startRawServer } from './support';

test.each([
    ['HTTP_PROXY', 'NO_PROXY'],
    ['http_proxy', 'no_proxy'],
])('%s and %s are applied per request, and the login goes to the proxy only', async (variable, exemptions) => {
    const [proxy, listed, unlisted] = [await startProxy(), await startApi(), await startApi()];
    const send = openTransport({ [variable]: proxy.url, [exemptions]: `LOCALHOST, 127.0.0.1:${listed.port}` });

    await send(`${listed.url}/direct`);
    await send(`${unlisted.url}/far?a=1`, { method: 'POST', body: 'text' });

    expect(proxy.seen).toMatchObject([{ method: 'POST', url: `${unlisted.url}/far?a=1` }]);
    expect(unlisted.requests).toMatchObject([{ body: 'text', headers: { host: `127.0.0.1:${unlisted.port}` } }]);
    expect(listed.requests[0]!.headers).not.toHaveProperty('proxy-authorization');
});

test('HTTPS is tunnelled, with the client certificate inside and the login outside', async () => {
    const { ca, client } = certificates();
    const [proxy, api] = [await startProxy(), await startTlsApi()];
    const tls = { ca: ca.cert, cert: client.cert, key: client.key };
    await openTransport({ HTTPS_PROXY: proxy.url })(api.url, { tls, headers: { authorization: 'mine' } });
    expect(proxy.seen).toMatchObject([{ method: 'CONNECT', url: `127.0.0.1:${api.port}` }]);
    expect(proxy.seen[0]!.headers).not.toHaveProperty('authorization');
    expect(api.requests).toMatchObject([{ client: 'test-client' }]);
    expect(api.requests[0]!.headers).not.toHaveProperty('proxy-authorization');
});

test('a pin is checked inside the tunnel', async () => {
    const { server, client } = certificates();
    const [proxy, api] = [await startProxy(), await startTlsApi()];
    const send = openTransport({ HTTPS_PROXY: proxy.url });
    await expect(send(api.url, { tls: { thumbprint: client.sha256 } })).rejects.toMatchObject({ stage: 'unsent' });
    expect(api.bytes()).toBe(0);
    expect((await send(api.url, { tls: { thumbprint: server.sha256 } })).status).toBe(200);
});

test('a proxy that is down, refuses the login, is not trusted or is not HTTP leaves the request unsent', async () => {
    const [proxy, untrusted, api] = [await startProxy(), await startProxy('https'), await startTlsApi()];
    const cases = [
        [await closedUrl(), /the proxy .* failed/],
        [proxy.url.replace('p%40ss', 'hidden'), /407/],
        [untrusted.url, /certificate/],
        ['socks5://ann:hidden@127.0.0.1:1', /HTTPS_PROXY must be/],
    ] as const;
    for (const [url, cause] of cases) {
        const error = await openTransport({ HTTPS_PROXY: url })(api.url, { method: 'POST' }).catch((e) => e);
        expect(error).toMatchObject({ stage: 'unsent', message: expect.stringMatching(cause) });
        expect(error.message).not.toContain('hidden');
    }
    expect(untrusted.seen).toEqual([]);
});

test('a deadline that passes while a proxy is silent leaves the request unsent and closes the socket', async () => {
    const [silent, api] = [await startRawServer(() => undefined), await startTlsApi()];
    const sending = openTransport({ HTTPS_PROXY: silent.url })(api.url, { method: 'POST', timeoutMs: 300 });
    await expect(sending).rejects.toMatchObject({ stage: 'unsent', timedOut: true });
    await eventually(() => silent.sockets[0]?.destroyed);
});

test.each([
    ['*', 'http://a.example', true],
    ['Example', 'http://a.example', true],
    ['.a.example', 'http://a.example', true],
    ['*.example', 'http://b.a.example', true],
    ['a.example', 'http://ba.example', false],
    ['a.example:80', 'http://a.example', true],
    ['a.example:81', 'http://a.example', false],
    ['a.example 10.0.0.0/8', 'http://10.1.2.3', true],
    ['2.3', 'http://10.1.2.3', false],
    ['::1', 'http://[::1]:8', true],
    ['[::1]:8', 'http://[::1]:8', true],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, url, isExempt) => {
    expect(proxyFor(new URL(url), { ALL_PROXY: 'proxy.example:3128', NO_PROXY }) === undefined).toBe(isExempt);
});
