import { isSafeHop } from '../../src/effects/http/hosts';
import { compileUrl } from '../../src/effects/http/url';
import { Secrets } from '../../src/base/secrets';
import { namesOf } from '../../src/language/scope';
import { compileTemplate } from '../../src/language/template';
import { startApi } from '../support/api';
import { oneEffect, problemsOf } from '../support/worker';
import { httpEffect } from './support';

describe('the path', () => {
    test('literal text stays as written, and only what a request line cannot hold is encoded', async () => {
        const { sent } = await httpEffect('Get', { url: '$(env:API)/a%2Fb/blå bær/5%?x=1%2C2&p=CF10*&q=a b#top' });
        expect((await sent()).url).toBe('/a%2Fb/bl%C3%A5%20b%C3%A6r/5%25?x=1%2C2&p=CF10*&q=a%20b');
    });

    test('a value stays inside its segment, with every digit', async () => {
        const { sent } = await httpEffect('Get', { url: '$(env:API)/branches/$(name)' }, { parameters: ['name'] });
        expect((await sent({ name: 'fix/login' })).url).toBe('/branches/fix%2Flogin');
        expect((await sent({ name: '../a?b#$(name)%2F' })).url).toBe('/branches/..%2Fa%3Fb%23%24(name)%252F');
        expect((await sent('{"name":9007199254740993}')).url).toBe('/branches/9007199254740993');
    });

    test.each([['.'], ['..'], [''], [[]], [{}]])('%j is refused as a segment', async (id) => {
        const { refusal } = await httpEffect('Delete', { url: '$(env:API)/users/$(id)' }, { parameters: ['id'] });
        expect(await refusal({ id })).toContain("$(id) in the URL's path");
    });

    test('a missing field of a mandatory parameter is refused, also beside literal text', async () => {
        const { refusal } = await httpEffect(
            'Delete',
            { url: '$(env:API)/users/$(user.id).json' },
            { parameters: ['user'] },
        );
        expect(await refusal({ user: {} })).toContain('is empty');
    });

    test('a missing optional value drops its segment from a read', async () => {
        const { sent } = await httpEffect('Get', { url: '$(env:API)/a/$(b)/c' }, { parameters: ['b?'] });
        expect((await sent()).url).toBe('/a/c');
    });

    test('keepSlashes gives several segments, which still cannot climb', async () => {
        const { sent, refusal } = await httpEffect(
            'Get',
            { url: '$(env:API)/f/$(p)', keepSlashes: 'p' },
            { parameters: ['p'] },
        );
        expect((await sent({ p: 'a b/c.txt' })).url).toBe('/f/a%20b/c.txt');
        expect(await refusal({ p: 'a/../../b' })).toContain('".."');
    });
});

describe('the query', () => {
    test('text is encoded once', async () => {
        const { sent } = await httpEffect('Get', { query: { $filter: '$(f)', fixed: 'a/b' } }, { parameters: ['f'] });
        expect((await sent({ f: 'a/b eq 1' })).url).toBe('/?$filter=a%2Fb%20eq%201&fixed=a%2Fb');
    });

    test('a missing or null value drops its pair, and an empty one stays', async () => {
        const args = { url: '$(env:API)/?a=$(a)&since=gt:$(a)&k=1', query: { b: '$(b)', c: 'x $(b)' } };
        const { sent } = await httpEffect('Get', args, { parameters: ['a?', 'b?'] });
        expect((await sent({ b: null })).url).toBe('/?k=1');
        expect((await sent({ a: '&', b: '' })).url).toBe('/?a=%26&since=gt:%26&k=1&b=&c=x%20');
    });

    test.each([
        [undefined, 'a=1&a=x%2Cy'],
        ['comma', 'a=1,x%2Cy'],
        ['pipe', 'a=1%7Cx%2Cy'],
        [{ a: 'brackets' }, 'a%5B%5D=1&a%5B%5D=x%2Cy'],
        ['indexed', 'a%5B0%5D=1&a%5B1%5D=x%2Cy'],
    ])('a list in the style %j', async (listStyle, expected) => {
        const { sent } = await httpEffect(
            'Get',
            { url: '$(env:API)/?a=$(a)', query: { a: '$(a)' }, listStyle },
            { parameters: ['a'] },
        );
        expect((await sent({ a: [1, 'x,y'] })).url).toBe(`/?${expected}&${expected}`);
    });

    test('an empty list does not remove a mandatory filter', async () => {
        const { refusal } = await httpEffect('Delete', { query: { ids: '$(ids)' } }, { parameters: ['ids'] });
        expect(await refusal({ ids: [] })).toContain('$(ids) is an empty list');
    });

    test('a whole placeholder gives the pairs, but cannot repeat a configured one', async () => {
        const { sent } = await httpEffect('Get', { url: '$(env:API)/?role=user', query: '$(rest)' });
        expect(decodeURIComponent((await sent({ role: 'admin', f: { a: 1, b: [{ c: 2 }] } })).url)).toBe(
            '/?role=user&f[a]=1&f[b][0][c]=2',
        );
    });
});

describe('the host', () => {
    test('a base URL may bring a path, a query and a login, which is masked', async () => {
        const api = await startApi({ status: 401, body: 'no p@ss/word' });
        const BASE = `http://me:p%40ss%2Fword@127.0.0.1:${api.port}/v2/?t=1`;
        const { call } = await httpEffect('Get', { url: '$(env:BASE)/users?a=2' }, {}, undefined, { BASE });
        expect((await call()).headers['effect-reason']).toContain('no ***');
        expect(api.requests).toMatchObject([
            { url: '/v2/users?t=1&a=2', headers: { authorization: `Basic ${btoa('me:p@ss/word')}` } },
        ]);
    });

    test.each(['$(x)', '$(x)/a', 'https://$(x).example.com', 'https://example.com:$(x)/', 'https://example.com$(x)'])(
        '%s needs allowedHosts',
        (url) => {
            expect(problemsOf(oneEffect('Http.Get', { url }, { parameters: ['x'] }))).toEqual([
                expect.stringContaining('"allowedHosts"'),
            ]);
        },
    );

    test("a message's URL must match allowedHosts", async () => {
        const [listed, other] = [await startApi(), await startApi()];
        const { call, refusal } = await httpEffect(
            'Get',
            { url: '$(url)' },
            { parameters: ['url'], allowedHosts: [`127.0.0.1:${listed.port}`] },
        );
        await call({ url: `${listed.url}/a%2Fb?c=d` });
        expect(await refusal({ url: other.url })).toContain('not in "allowedHosts"');
        expect(await refusal({ url: `${listed.url}@127.0.0.1:${other.port}/` })).toContain('not in "allowedHosts"');
        expect([listed.requests, other.requests]).toMatchObject([[{ url: '/a%2Fb?c=d' }], []]);
    });

    function originFor(source: string, value: string, allowedHosts: string[] = []) {
        const site: any = { at: () => site, attempt: (compile: () => unknown) => compile() };
        const template = compileTemplate(source, namesOf(['settings', 'x'], { settings: [] }), () => '');
        const url = compileUrl(template, { site, parameters: [], allowedHosts, secrets: new Secrets() });
        return url({ get: (name) => (name === 'x' ? value : { shop: value }) }).origin;
    }

    test('a setting cannot leave its place in the host', () => {
        const source = 'https://$(settings.shop).example.com/a';
        expect(originFor(source, 'My-Shop')).toBe('https://my-shop.example.com');
        for (const shop of ['a.test/', 'a.test#', 'a.test?', 'a.test\\', 'a@b', 'a.test:1', ''])
            expect(() => originFor(source, shop)).toThrow('$(settings.shop)');
    });

    test('a wildcard stands for whole labels', () => {
        expect(originFor('$(x)', 'https://a.b.example', ['*.example'])).toBe('https://a.b.example');
        for (const url of ['https://example', 'https://anexample', 'https://a.example.test'])
            expect(() => originFor('$(x)', url, ['*.example'])).toThrow('allowedHosts');
    });
});

describe('the next page', () => {
    const paged = { split: 'items', paging: { type: 'nextUrl', next: 'next' } };
    const args = {
        url: '$(env:API)/v1/list?k=$(env:KEY)&size=2',
        headers: { 'X-Own': 'private', Accept: 'text/json' },
    };
    const pages = (next: string) => [{ json: { items: [1], next } }, { json: { items: [2] } }];

    test('on the same origin it keeps the headers, and the secret pairs that it lacks', async () => {
        const { api, worker } = await httpEffect('Get', args, paged, pages('list?page=2'), { KEY: 'sesame' });
        await worker.follow('e');
        expect(api.requests[1]).toMatchObject({ url: '/v1/list?page=2&k=sesame', headers: { 'x-own': 'private' } });
    });

    test('on another origin it gets nothing of ours', async () => {
        const other = await startApi({ json: { items: [2] } });
        const { worker } = await httpEffect(
            'Post',
            { ...args, json: { a: 1 } },
            { ...paged, phase: 'before' },
            pages(`${other.url}/2`),
            { KEY: 'sesame' },
        );
        await worker.follow('e');
        expect(other.requests).toMatchObject([{ url: '/2', body: '', headers: { accept: 'text/json' } }]);
        expect(other.requests[0]!.headers['x-own']).toBeUndefined();
    });

    test('allowedHosts, when given, decides', async () => {
        const other = await startApi();
        const { worker } = await httpEffect('Get', {}, { ...paged, allowedHosts: ['api.example'] }, pages(other.url));
        expect((await worker.follow('e')).at(-1)!.headers['effect-reason']).toContain('"allowedHosts"');
        expect(other.requests).toEqual([]);
    });

    test.each([
        ['https://cdn.example', true],
        ['http://api.example', false],
        ['https://127.0.0.1', false],
        ['https://[::1]', false],
        ['https://localhost', false],
        ['https://db.internal', false],
    ])('by default, from a public API to %s is %s', (to, expected) => {
        expect(isSafeHop(new URL('https://api.example'), new URL(to))).toBe(expected);
    });
});
