import { oneEffect, problemsOf } from '../support/worker';
import { httpEffect } from './support';

const customer = { parameters: ['customer'] };
const graphql = (owner: string) => ({ query: 'mutation($owner: ID) { purge(owner: $owner) }', variables: { owner } });

/** Places that cannot carry a null. */
const TEXT_PLACES: [string, (value: string) => object][] = [
    ['the query of the URL', (value) => ({ url: `$(env:API)/files?owner=${value}` })],
    ['text in the query of the URL', (value) => ({ url: `$(env:API)/files?q=owner:${value}` })],
    ['a whole pair of the URL', (value) => ({ url: `$(env:API)/files?${value}` })],
    ['"query"', (value) => ({ query: { owner: value } })],
    ['a nested pair', (value) => ({ query: { filter: { owner: value, state: 'old' } } })],
    ['a header', (value) => ({ headers: { 'X-Owner': value } })],
    ['a form', (value) => ({ form: { owner: value } })],
    ['a multipart field', (value) => ({ multipart: { owner: value } })],
    ['text in JSON', (value) => ({ json: { q: `owner:${value}` } })],
    ['the name of a field', (value) => ({ json: { [value]: true } })],
    ['a whole JSON body', (value) => ({ json: value })],
    ['a whole text body', (value) => ({ body: value })],
    ['a string in a text body', (value) => ({ body: `{"owner": "${value}"}` })],
    ['XML text', (value) => ({ xml: `<purge owner="${value}"/>` })],
    ['SOAP text', (value) => ({ soap: { body: `<purge>${value}</purge>` } })],
    ['a body of bytes', (value) => ({ bodyBase64: value })],
];
const TYPED_PLACES: typeof TEXT_PLACES = [
    ['JSON', (value) => ({ json: { filter: { owner: value } } })],
    ['a JSON list', (value) => ({ json: { owners: [value] } })],
    ['a value in a text body', (value) => ({ body: `{"owner": ${value}}` })],
    ['GraphQL variables', (value) => ({ graphql: graphql(value) })],
];

describe('a missing value never widens a request', () => {
    test.each(TEXT_PLACES)('in %s, a missing or null one is refused and named', async (_, args) => {
        const { refusal, sent } = await httpEffect('Delete', args('$(customer.id)'), customer);
        expect(await refusal({ customer: {} })).toContain('$(customer.id) is missing');
        expect(await refusal({ customer: { id: null } })).toContain('$(customer.id) is null');
        await sent({ customer: { id: 'YWJj' } });
    });

    test.each(TYPED_PLACES)('in %s, a missing one is refused and a null is sent', async (_, args) => {
        const { refusal, sent } = await httpEffect('Post', args('$(customer.id)'), customer);
        expect(await refusal({ customer: {} })).toContain('write $(customer.id?)');
        expect((await sent({ customer: { id: null } })).body).toContain('null');
    });

    test.each([...TEXT_PLACES, ...TYPED_PLACES])('in %s, one marked with "?" is left out', async (_, args) => {
        const { sent } = await httpEffect('Post', args('$(customer.id?)'), customer);
        expect(await sent({ customer: {} })).toMatchObject({ url: expect.not.stringContaining('owner') });
    });

    test.each(['$(this.owner)', '$(this.items[0].id)', '$(= upper(this.owner))', '$(UserId)', '$(Role)'])(
        'a read without %s is refused too',
        async (owner) => {
            const { call, api, worker } = await httpEffect('Get', { query: { owner } });
            const reply = owner === '$(UserId)' ? await worker.call('e', {}, { user: undefined }) : await call({});
            expect([reply.code, api.requests]).toEqual(['1006', []]);
            expect(reply.headers['effect-reason']).toContain(owner);
        },
    );

    test.each(['query', 'form'])('an empty list or object does not remove a filter from the %s', async (kind) => {
        const { refusal } = await httpEffect('Delete', { [kind]: { f: '$(this.f)' } });
        expect(await refusal({ f: [null] })).toContain('is an empty list');
        expect(await refusal({ f: { owner: null } })).toContain('is an empty object');
        const spread = await httpEffect('Delete', { [kind]: '$(filter)' }, { parameters: ['filter'] });
        expect(await spread.refusal({ filter: {} })).toContain('$(filter) is an empty object');
    });

    test('an empty list is sent where the style can write it', async () => {
        const { sent } = await httpEffect('Get', { query: { ids: '$(this.ids)' }, listStyle: 'json' });
        expect((await sent({ ids: [] })).query).toEqual({ ids: '[]' });
    });

    test('an optional parameter drops its pairs when it is left out, but not when it lacks a field', async () => {
        const query = { a: '$(customer.id)', b: '$(= upper(customer.id))' };
        const { sent, refusal } = await httpEffect('Get', { query }, { parameters: ['customer?'] });
        expect((await sent({})).url).toBe('/');
        expect(await refusal({ customer: { name: 'Bo' } })).toContain('$(customer.id) is missing');
    });

    test('an expression drops its pair when it is marked, or gives null in so many words', async () => {
        const query = { a: '$(= upper(this.a)?)', b: '$(= if this.all then 1 else null)' };
        expect((await (await httpEffect('Get', { query })).sent()).url).toBe('/');
    });
});

describe('a write keeps its whole path', () => {
    const optional = { parameters: ['id?'] };

    test.each(['/files/$(id)', '/files/$(id)/tags', '/files/all$(id)', '/files/$(= upper(id)).json'])(
        '%s is refused without its optional value',
        async (path) => {
            const { refusal } = await httpEffect('Delete', { url: `$(env:API)${path}` }, optional);
            for (const id of [undefined, null]) expect(await refusal({ id })).toContain("in the URL's path is empty");
        },
    );

    test('one value in a segment does not make up for another', async () => {
        const { refusal } = await httpEffect('Delete', { url: '$(env:API)/files/$(this.a)$(this.b)' });
        expect(await refusal({ a: 'x' })).toContain("$(this.b) in the URL's path is empty");
    });

    test('the load points at it, unless the parameter has a default or a mark', async () => {
        const problems = (url: string, more: object) => problemsOf(oneEffect('Http.Delete', { url }, more));
        expect(problems('https://api.example/$(id)', optional)).toEqual([expect.stringContaining('$(id?)')]);
        expect(problems('https://api.example/$(id?)', optional)).toEqual([]);
        const parameters = [{ name: 'id', mandatory: false, defaultValue: 'me' }];
        expect(problems('https://api.example/$(id)', { parameters })).toEqual([]);
        expect((await (await httpEffect('Put', { url: '$(env:API)/a/$(id?)' }, optional)).sent()).url).toBe('/a');
    });

    test('keepSlashes keeps every slash, since each names another object', async () => {
        const args = { url: '$(env:API)/bucket/$(key)', keepSlashes: ['key'] };
        const { sent, refusal } = await httpEffect('Delete', args, { parameters: ['key'] });
        for (const key of ['reports/', 'a//b', '/a']) expect((await sent({ key })).url).toBe(`/bucket/${key}`);
        expect(await refusal({ key: '/' })).toContain('is empty');
    });
});
