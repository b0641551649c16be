import { setTimeout as sleep } from 'node:timers/promises';
import { closedUrl, startApi } from '../support/api';
import { openTransport } from './support';

const CREDENTIALS = { authorization: 'Bearer t', 'x-api-key': 'k', 'private-token': 'p', cookie: 'c=1' };
const POST = { method: 'POST', body: 'card=1', headers: { ...CREDENTIALS, 'content-type': 'text/plain' } };
const to = (location: string, status = 302) => ({ status, headers: { location }, body: 'moved' });

test('credentials do not follow a redirect to another origin, nor come back with the next one', async () => {
    const other = await startApi(() => to(`${first.url}/back`));
    const first = await startApi([to(other.url.replace('//', '//user:password@')), { body: 'done' }]);
    const reply = await openTransport()(first.url, { headers: { ...CREDENTIALS, accept: 'text/csv' } });
    expect(reply.body.toString()).toBe('done');
    for (const { headers } of [other.requests[0]!, first.requests[1]!]) {
        expect(Object.keys(headers).sort()).toEqual(['accept', 'accept-encoding', 'connection', 'host', 'user-agent']);
    }
});

test.each([
    [302, 'GET', ''],
    [303, 'GET', ''],
    [307, 'POST', 'card=1'],
    [308, 'POST', 'card=1'],
])('within one origin a POST answered %i goes on as %s with its credentials', async (status, method, body) => {
    const api = await startApi([to('next?a=1', status), { body: 'done' }]);
    await openTransport()(`${api.url}/v1/pay`, POST);
    expect(api.requests[1]).toMatchObject({ method, body, url: '/v1/next?a=1', headers: CREDENTIALS });
    expect('content-type' in api.requests[1]!.headers).toBe(body !== '');
});

test.each([
    ['POST', 307],
    ['POST', 308],
    ['PUT', 302],
    ['POST', 301],
])('a body is not sent on to another origin: %s answered %i is the reply', async (method, status) => {
    const other = await startApi();
    const api = await startApi(to(other.url, status));
    expect((await openTransport()(api.url, { ...POST, method })).status).toBe(status);
    expect(other.requests).toEqual([]);
});

test.each(['file:///etc/hosts', 'http://['])('a redirect to %s is the reply', async (location) => {
    const api = await startApi(to(location));
    expect((await openTransport()(api.url)).status).toBe(302);
});

test('a location in raw UTF-8 keeps its letters', async () => {
    const api = await startApi([{ status: 302, headers: { location: Buffer.from('/æ b').toString('latin1') } }, {}]);
    await openTransport()(api.url);
    expect(decodeURIComponent(api.requests[1]!.url)).toBe('/æ b');
});

test('a loop ends at the limit, which the failure names', async () => {
    const api = await startApi(to('/again'));
    await expect(openTransport({ MAX_REDIRECTS: '3' })(api.url)).rejects.toMatchObject({
        stage: 'unreadable',
        message: expect.stringContaining('MAX_REDIRECTS'),
    });
    expect(api.requests).toHaveLength(4);
});

test('a POST that was redirected to a dead host has still been sent', async () => {
    const api = await startApi(to(await closedUrl(), 303));
    await expect(openTransport()(api.url, POST)).rejects.toMatchObject({ stage: 'unanswered' });
});

test('one deadline covers all redirects', async () => {
    const api = await startApi(() => sleep(200, to('/again')));
    await expect(openTransport()(api.url, { timeoutMs: 500 })).rejects.toMatchObject({ timedOut: true });
});
