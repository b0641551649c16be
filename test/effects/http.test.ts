import { gzipSync } from 'node:zlib';
import { oneEffect, problemsOf, startEffects } from '../support/worker';
import { httpEffect } from './support';

describe('headers', () => {
    test('come from arguments and parameters, and a null optional one is left out', async () => {
        const args = { headers: { 'X-A': 'v $(a)', 'X-List': '$(list)' }, 'header#X-B': '$(a)', accept: 'text/csv' };
        const { sent, refusal } = await httpEffect('Get', args, { parameters: ['a?', 'list?', 'header#X-C'] });
        const { headers } = await sent({ a: null, list: [1, 2], 'header#X-C': 3 });
        expect(
            Object.entries(headers)
                .filter(([name]) => /^(x-|accept$)/.test(name))
                .sort(),
        ).toEqual([
            ['accept', 'text/csv'],
            ['x-c', '3'],
            ['x-list', '1,2'],
        ]);
        expect(await refusal({ 'header#X-C': null })).toContain('"header#X-C" is missing');
    });

    test.each(['a\r\nX-Evil: 1', 'a\0', '€'])('%j is refused by name', async (a) => {
        const { refusal } = await httpEffect('Post', { headers: { 'X-A': '$(a)' } }, { parameters: ['a'] });
        expect(await refusal({ a })).toContain('The header "X-A" must not hold');
    });

    test('the idempotency key is the same on a repeat', async () => {
        const { api, worker } = await httpEffect('Post', {}, { idempotencyHeader: 'Idempotency-Key' }, [
            { status: 503 },
            { status: 201 },
        ]);
        await worker.follow('e');
        const [first, second] = api.requests.map(({ headers }) => headers['idempotency-key']);
        expect([first, second]).toEqual([expect.stringMatching(/^[\da-f-]{36}$/), first]);
    });

    test('literal credentials are masked when a service echoes them', async () => {
        const args = {
            url: '$(env:API)/?key=one-1&sortKey=name',
            headers: { Authorization: 'Bearer two-2' },
            form: { password: 'three-3' },
        };
        const { call } = await httpEffect('Post', args, {}, { status: 400, body: 'one-1 two-2 three-3 name' });
        expect((await call()).headers['effect-reason']).toContain('*** *** *** name');
    });
});

describe('replies', () => {
    const json = { 'content-type': 'application/json' };

    test.each([
        ['a big integer', {}, { headers: json, body: '{"a":9007199254740993}' }, '9007199254740993'],
        ['a byte-order mark', {}, { headers: json, body: '\uFEFF{"a":1}' }, '1'],
        ['a gzip file', { decompress: 'gzip' }, { body: gzipSync('{"a":[1]}') }, '[1]'],
        ['gzip encoding', {}, { headers: { 'content-encoding': 'gzip' }, body: gzipSync('{"a":[1]}') }, '[1]'],
        ['an empty JSON body', {}, { headers: json }, 'null'],
    ])('%s is read', async (_, args, answer, expected) => {
        const { call } = await httpEffect(
            'Get',
            args,
            { outputs: [{ status: [200], transformer: 'json', expression: 'a' }] },
            answer,
        );
        expect(await call()).toMatchObject({ code: '0', body: expected });
    });

    test('an empty reply keeps its headers', async () => {
        const outputs = [{ status: [204], transformer: 'dcr', expression: 'headers.location' }];
        const { call } = await httpEffect('Put', {}, { outputs }, { status: 204, headers: { Location: '/x/7' } });
        expect((await call()).json).toBe('/x/7');
    });

    test.each([
        [{}, json, '{"a":1}', { a: 1 }],
        [{}, {}, '{"a":1}', '{"a":1}'],
        [{ binary: true }, json, Buffer.from([0, 255]), 'AP8='],
    ])('output "json" with %j and %j', async (args, headers, body, expected) => {
        const { call } = await httpEffect(
            'Get',
            { output: 'json', ...args },
            {},
            { headers: { ...headers, 'X-Id': '7' }, body },
        );
        expect((await call()).json).toMatchObject({ status: 200, headers: { 'x-id': '7' }, body: expected });
    });

    test('a reply that cannot be read does not let a retry send the call again', async () => {
        const { api, worker, call } = await httpEffect(
            'Post',
            { output: 'json' },
            {},
            { headers: json, body: '['.repeat(300) + ']'.repeat(300) },
        );
        const first = await call();
        await worker.again(first);
        expect([first.code, api.requests.length]).toEqual(['1006', 1]);
    });

    test('a silent server is a timeout', async () => {
        const { call } = await httpEffect('Head', { timeout: 0.05 }, {}, () => undefined);
        expect(await call()).toMatchObject({ code: '1001', headers: { 'effect-status': '408' } });
    });
});

describe('Const', () => {
    test.each([
        ['ok', '0', '200'],
        ['FAIL', '1006', '400'],
        ['timeout', '1006', '408'],
        [503, '1006', '503'],
    ])('%s has its status and is never repeated', async (status, code, expected) => {
        const { call } = await startEffects(
            oneEffect('Const', { message: { a: '$(status)' }, status: '$(status)' }, { parameters: ['status'] }),
        );
        expect(await call('e', { status })).toMatchObject({ code, headers: { 'effect-status': expected } });
    });

    test('an unknown status is a mistake at load', () => {
        expect(problemsOf(oneEffect('Const', { status: 'okay' }))).toEqual([expect.stringContaining('not "okay"')]);
    });
});
