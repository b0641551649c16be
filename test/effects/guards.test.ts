import { adminOf, startPlatform } from '../applications/support';
import { configWith } from '../auth/support';
import { effect } from '../cli/support';
import { type Handler, startApi } from '../support/api';
import { oneEffect, problemsOf, startEffects } from '../support/worker';
import { httpEffect } from './support';

const TOKEN = 'XkQpLmZrTvWbNcYhGdFsJaEu';
const echoPath: Handler = ({ url }) => ({ status: 404, body: `No inventory at ${url}` });

describe('masking', () => {
    test.each([
        ['from the environment', () => '$(env:HOOK)'],
        ['written out', (url: string) => url],
    ])("the token in a webhook's URL %s is masked when only the path is echoed", async (_, written) => {
        const HOOK = `${(await startApi(echoPath)).url}/hooks/inventory/${TOKEN}?auth=true`;
        const { call } = await startEffects(oneEffect('Http.Post', { url: written(HOOK) }), { env: { HOOK } });
        expect((await call('e')).headers['effect-reason']).toContain('No inventory at /hooks/inventory/***?auth=');
    });

    test('a base URL from a listed setting may pass through an expression, and its credentials are masked', async () => {
        const [platform, api] = [await startPlatform(), await startApi(echoPath)];
        const worker = await platform.start({
            applications: { chat: { settings: [{ name: 'url', type: 'string' }, 'room'] } },
            effects: {
                e: effect('Http.Get', { url: '$(= trim(settings.url))/$(settings.room)' }, { application: 'chat' }),
            },
        });
        await adminOf(worker.url, 'chat', 'ann').setUp({ url: `${api.url}/${TOKEN}?api_key=k3y-1&v=2`, room: 'hall' });
        const { headers } = await worker.call('e', {}, { user: 'ann' });
        expect(headers['effect-reason']).toContain('at /***/hall?api_key=***&v=2');
    });

    test.each([
        { json: { user: 'robot', pass: 'open sesame' } },
        { json: { user: 'robot', pin: 80417 } },
        { body: '{"user": "robot", "case": "$(CaseId)", "password": "open \\u0073esame"}' },
        { body: 'user=robot&password=open+sesame', contentType: 'application/x-www-form-urlencoded' },
        { xml: '<login user="robot"><w:Password Type="text">open sesame</w:Password></login>' },
        { xml: { login: { user: 'robot', Password: { '@Type': 'text', '#text': 'open sesame' } } } },
    ])('a literal password in the login %j is masked', async (body) => {
        const api = await startApi([{ body: 'token-1' }, { status: 403, body: 'robot: open sesame, 80417' }]);
        const tokenEffect = effect('Http.Post', { url: api.url, ...body });
        const { call } = await startEffects(configWith({ type: 'HttpTokenAuthenticator', tokenEffect }, api.url));
        expect((await call('e')).headers['effect-reason']).toMatch(/robot: (?:\*\*\*, 80417|open sesame, \*\*\*)$/);
    });

    test("a fault's text is for the message, and not for the log", async () => {
        const answer = { json: { errors: [{ message: 'Ann is 010101-1234' }] } };
        const { call, worker } = await httpEffect('Post', { graphql: { query: '{ a }' } }, {}, answer);
        expect((await call()).headers['effect-reason']).toContain('010101-1234');
        expect(worker.logs.join()).toContain('GraphQL error');
        expect(worker.logs.join()).not.toContain('010101-1234');
    });
});

test('an expression that also reads the message may not choose the host', () => {
    const args = { url: '$(= settings.url + v)' };
    const config = oneEffect('Http.Get', args, { application: 'a', parameters: ['v'] });
    expect(problemsOf({ ...config, applications: { a: { settings: ['url'] } } })).toEqual([
        expect.stringContaining('beside "url", as in "allowedHosts"'),
    ]);
});

test('a setting that is listed twice is reported', () => {
    expect(problemsOf({ applications: { a: { settings: ['url', { name: 'url' }] } } })).toEqual([
        expect.stringContaining('"url" is given twice'),
    ]);
});

test.each(['Http.Get', 'WebApi'])('%s follows a host that a message chose only to allowed hosts', async (id) => {
    const [listed, other] = [await startApi(), await startApi()];
    const first = await startApi(({ query }) => ({ status: 303, headers: { location: query.to! } }));
    const allowedHosts = [first.url, listed.url];
    const { call } = await startEffects(oneEffect(id, { url: '$(link)', allowedHosts }, { parameters: ['link'] }));
    expect((await call('e', { link: `${first.url}?to=${listed.url}` })).code).toBe('0');
    const { code, headers } = await call('e', { link: `${first.url}?to=${other.url}` });
    expect([code, headers['effect-reason']]).toEqual(['1006', expect.stringContaining('not in "allowedHosts"')]);
    expect([listed.requests.length, other.requests.length]).toEqual([1, 0]);
});

test.each([{ form: '$(this)' }, { query: '$(this)' }, { multipart: '$(this)' }, { xml: { a: '$(this)' } }])(
    'a request %j that repeats a long name is refused, and is not uncertain',
    async (args) => {
        const { call, api } = await httpEffect('Post', args, {}, undefined, { MAX_MESSAGE_BYTES: '10000' });
        const { headers } = await call({ ['k'.repeat(1000)]: Array(100).fill(1) });
        expect(headers['effect-reason']).toContain('4 times MAX_MESSAGE_BYTES');
        expect([headers['effect-uncertain'], api.requests]).toEqual([undefined, []]);
    },
);

test('a MySQL option for TLS that is not understood is refused at load', () => {
    const args = { connection: 'mysql://db.example/shop?tlsVersion=1.3', query: 'SELECT 1' };
    expect(problemsOf(oneEffect('Sql.Query', args))).toEqual([expect.stringContaining('"tlsVersion"')]);
});

test('file: names a SQLite database', async () => {
    const { call } = await startEffects(oneEffect('Sql.Execute', { connection: 'file:a.db', query: 'SELECT 1 a' }));
    expect((await call('e')).json.rows).toEqual([{ a: 1 }]);
});
