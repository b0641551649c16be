import { type Answer, startApi } from '../support/api';
import { oneEffect, problemsOf, startEffects } from '../support/worker';

async function post(shared: object, args: object, base = '', answer?: Answer) {
    const api = await startApi(answer);
    const worker = await startEffects(
        {
            apis: { shop: { baseUrl: api.url + base, ...shared } },
            effects: { e: { api: 'shop', implementation: { id: 'Http.Post', arguments: args } } },
        },
        { env: { KEY: 'k' } },
    );
    const reply = await worker.call('e');
    return { reply, ...api.requests[0]! };
}

test.each([
    ['application/json', { form: { a: 1 } }, 'application/x-www-form-urlencoded'],
    ['application/json', { xml: { a: 1 } }, 'application/xml'],
    ['application/json', { body: 'a', contentType: 'text/csv' }, 'text/csv'],
    ['text/xml', { json: {} }, 'application/json'],
    ['text/xml', { xml: { a: 1 } }, 'text/xml'],
    ['text/xml', { body: '<a/>' }, 'text/xml'],
    ['application/x-amz-json-1.1', { json: {} }, 'application/x-amz-json-1.1'],
    ['text/plain', { json: {} }, 'text/plain'],
])("under an API's %s, the body %j goes as %s", async (type, args, sent) => {
    expect((await post({ headers: { 'Content-Type': type } }, args)).headers['content-type']).toBe(sent);
});

test("the effect's accept and the pairs in its URL win over the API's", async () => {
    const shared = { headers: { Accept: 'application/json' }, query: { limit: 100, v: 2 } };
    const { url, headers } = await post(shared, { url: '/a?limit=5', accept: 'text/csv' });
    expect([url, headers.accept]).toEqual(['/a?limit=5&v=2', 'text/csv']);
});

test.each([
    ['/v2?key=$(env:KEY)', '/a?b=1', '/v2/a?key=k&b=1'],
    ['/v2/?v=1', 'a', '/v2/a?v=1'],
    ['/v2?v=1', '?b=1', '/v2?v=1&b=1'],
    ['/v2/', '', '/v2/'],
    ['/$(env:PART:-what?)', '/a', '/what%3F/a'],
])('the base %s and the URL %s give %s', async (base, url, sent) => {
    expect((await post({}, { url }, base)).url).toBe(sent);
});

test.each([
    [[{ transformer: 'json', expression: 'data' }], 7],
    [[{ continuation: 'fail', transformer: 'json', expression: 'error' }], { data: 7 }],
    [[{ result: 'repeat' }], { data: 7 }],
])("an API's stanzas %j make a 200 give %j", async (outputs, value) => {
    const { reply } = await post({ outputs }, {}, '', { json: { data: 7 } });
    expect([reply.code, reply.json]).toEqual(['0', value]);
});

describe('a URL that starts with a placeholder', () => {
    const under = (baseUrl: string, url: string) => ({
        apis: { a: { baseUrl } },
        ...oneEffect('Http.Get', { url }, { api: 'a', parameters: ['link?'] }),
    });

    test.each([
        ['$(env:OTHER)/files', '/other/files'],
        ['$(env:VERSION)/files', '/base/v2/files'],
        ['$(link)', '/base/http%3A%2F%2Fa.test'],
    ])('%s leads to %s', async (url, path) => {
        const api = await startApi();
        const env = { OTHER: `${api.url}/other`, VERSION: 'v2' };
        await (await startEffects(under(`${api.url}/base`, url), { env })).call('e', { link: 'http://a.test' });
        expect(api.requests).toMatchObject([{ url: path }]);
    });

    test('a variable that is not set is one warning', () => {
        expect(problemsOf(under('http://127.0.0.1', '$(env:OTHER)/files'))).toEqual([
            expect.stringContaining('OTHER is not set'),
        ]);
    });
});

test('a "?" in an expression starts no query, whatever parentheses and quotes come before it', async () => {
    const api = await startApi();
    const url = `/x/$(= lower(a) ?? ")?")/y?b=1`;
    const { call } = await startEffects({
        apis: { shop: { baseUrl: `${api.url}/?k=1` } },
        effects: { e: { api: 'shop', parameters: ['a?'], implementation: { id: 'Http.Get', arguments: { url } } } },
    });
    await call('e');
    expect(api.requests[0]?.url).toBe('/x/)%3F/y?k=1&b=1');
});
