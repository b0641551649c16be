import { startApi } from '../support/api';
import { startEffects } from '../support/worker';
import { configWith } from './support';

const KEY = 'k3y/Of+the=Api-0123456789';
const inQuery = (token = KEY) => ({ type: 'HttpTokenAuthenticator', queryParameter: 'key', token });

test('a key that a 200 echoes does not go on, however it is escaped', async () => {
    const api = await startApi(({ url, query }) => ({
        headers: { 'content-type': 'application/json', 'content-location': url },
        body: JSON.stringify({ self: url, key: query.key, name: 'Žofie' }).replaceAll('/', '\\/'),
    }));
    const reply = await (await startEffects(configWith(inQuery(), api.url, 'Http.Post', { output: 'json' }))).call('e');
    expect(reply.json).toMatchObject({
        headers: { 'content-location': '/?key=***' },
        body: { self: '/?key=***', key: '***', name: 'Žofie' },
    });
});

test('an echoed password does not go on', async () => {
    const api = await startApi(({ headers }) => ({
        json: [headers.authorization, atob(headers.authorization!.slice(6))],
    }));
    const basic = { type: 'HttpBasicAuthenticator', username: 'robot', password: 'corr3ct-horse' };
    expect((await (await startEffects(configWith(basic, api.url))).call('e')).json).toEqual(['Basic ***', 'robot:***']);
});

test.each(['demo', 'password', 12345678])('the key %j, which could be data, is masked in a link alone', async (key) => {
    const api = await startApi(({ url }) => ({ json: { self: url, value: key, other: `?q=${key}s` } }));
    const reply = await (await startEffects(configWith(inQuery(String(key)), api.url))).call('e');
    expect(reply.json).toEqual({ self: '/?key=***', value: key, other: `?q=${key}s` });
});

test('a file keeps its bytes', async () => {
    const body = Buffer.from(`\0${KEY}`);
    const api = await startApi({ body });
    const reply = await (await startEffects(configWith(inQuery(), api.url, 'Http.Get', { binary: true }))).call('e');
    expect(reply.body).toContain(body.toString('base64'));
});

test.each([
    [inQuery(), { page: '2', key: KEY }],
    [{ type: 'HttpTokenAuthenticator', token: KEY }, { page: '2' }],
])('a next link that held the key is followed with the real credential', async (authenticator, query) => {
    const link = `</?key=${encodeURIComponent(KEY)}&page=2>; rel="next"`;
    const api = await startApi([{ headers: { link }, json: [1] }, { json: [2] }]);
    const list = { split: '$', paging: { type: 'link' } };
    const replies = await (await startEffects(configWith(authenticator, api.url, 'Http.Get', {}, list))).follow('e');
    expect([replies.flatMap(({ items }) => items), api.requests[1]!.query]).toEqual([[1, 2], query]);
    expect(JSON.stringify(replies.map(({ headers }) => headers))).not.toContain('0123456789');
});
