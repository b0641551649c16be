import { certificates, issueCertificate, startTlsApi } from '../support/certificates';
import { eventually } from '../support/cleanup';
import { openTransport, startRawServer } from './support';

const { ca, server, client } = certificates();
const CLOSE = { connection: 'close' };

test.each([
    ['PEM', { cert: client.cert, key: client.key }],
    ['PKCS#12', { pfx: client.pfx, passphrase: client.passphrase }],
])('a client certificate in %s is presented, and its connection serves no other request', async (_, identity) => {
    const api = await startTlsApi();
    const send = openTransport();
    await send(api.url, { tls: { ...identity, ca: ca.cert } });
    await send(api.url, { tls: { ca: ca.cert } });
    expect(api.requests.map((request) => request.client)).toEqual(['test-client', null]);
});

test.each([
    ['an unknown authority', undefined, /certificate/],
    ['a wrong pin, though the chain is good', { ca: ca.cert, thumbprint: client.sha256 }, /thumbprint/],
    ["the authority's thumbprint as the pin", { thumbprint: ca.sha1 }, /thumbprint/],
    ['a wrong password', { pfx: client.pfx, passphrase: 'wrong' }, /password/],
])('with %s not a byte is sent', async (_, tls, cause) => {
    const api = await startTlsApi();
    await expect(openTransport()(api.url, { method: 'POST', body: 'x', tls })).rejects.toMatchObject({
        stage: 'unsent',
        message: expect.stringMatching(cause),
    });
    expect(api.bytes()).toBe(0);
});

test('a certificate for another name is refused, unless it is the pinned one', async () => {
    const stranger = issueCertificate(['other.example'], ca);
    const api = await startTlsApi(stranger);
    const send = openTransport();
    await expect(send(api.url, { tls: { ca: ca.cert } })).rejects.toMatchObject({ stage: 'unsent' });
    expect((await send(api.url, { tls: { thumbprint: stranger.sha1 } })).status).toBe(200);
});

test('sessions are resumed, except that a pinned server shows its certificate on every connection', async () => {
    const api = await startTlsApi();
    const send = openTransport();
    const [trusting, pinning] = [{ ca: ca.cert }, { thumbprint: server.sha256 }];
    for (const tls of [trusting, trusting, pinning, pinning]) await send(api.url, { tls, headers: CLOSE });
    expect(api.requests.map((request) => request.resumed)).toEqual([false, true, false, false]);
});

test('the client certificate does not follow a redirect to another origin', async () => {
    const [first, other] = [await startTlsApi(), await startTlsApi()];
    const tls = { ca: ca.cert, cert: client.cert, key: client.key };
    await openTransport()(`${first.url}/redirect?to=${other.url}`, { tls });
    expect([first.requests[0]!.client, other.requests[0]!.client]).toEqual(['test-client', null]);
});

test('a pin is never skipped because the URL is plain HTTP', async () => {
    const api = await startRawServer(() => undefined);
    await expect(openTransport()(api.url, { tls: { thumbprint: server.sha1 } })).rejects.toThrow('https://');
    expect(api.sockets).toEqual([]);
});

test('the oldest pools close when there are too many', async () => {
    const api = await startRawServer((socket) => socket.write('HTTP/1.1 204 OK\r\nkeep-alive: timeout=60\r\n\r\n'));
    const send = openTransport();
    await send(api.url);
    const unusable = () =>
        send(api.url.replace('http', 'https'), { tls: { pfx: Buffer.alloc(1) } }).catch(() => undefined);
    for (let pools = 0; pools < 256; pools++) await unusable();
    await eventually(() => api.sockets[0]!.destroyed, 2000);
    expect((await send(api.url)).status).toBe(204);
});
