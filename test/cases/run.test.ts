import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseXml } from '../../src/language/xml';
import { effect, project } from '../cli/support';
import { startApi } from '../support/api';

test('cases cover every kind of node', async () => {
    const { code, stdout, stderr } = await project({}).run('test', '--connectors', join(__dirname, 'kinds'));
    expect([stdout.replace(/^pass .*\n/gm, ''), stderr, code]).toEqual(['22 passed, 0 failed\n', '', 0]);
});

const order = {
    authentication: { Api: { type: 'HttpTokenAuthenticator', bearer: true, token: '$(file:token.txt)' } },
    effects: {
        send: effect(
            'Http.Post',
            { url: 'http://shop.test/orders', headers: { 'x-shop': 'dk' }, json: '$(this)' },
            {},
            'Api',
        ),
    },
};
const sent = { name: 'sends <it> & "all"', node: 'send', input: { lines: [{ n: 1 }] }, replies: [{ body: { id: 1 } }] };

function withCases(...cases: object[]) {
    return project({
        'connectors/a.json': order,
        'connectors/token.txt': 'hidden-token',
        'connectors/a.test.json': { cases },
    });
}

test('a failure shows each difference at its place, with no secret, here and in the JUnit report', async () => {
    const requests = [
        {
            url: 'http://shop.test/orders?draft=1',
            headers: { Authorization: 'Bearer other' },
            body: { lines: [{ n: '1' }] },
        },
    ];
    const good = {
        ...sent,
        name: 'good',
        expect: { requests: [{ headers: { authorization: 'Bearer $(file:token.txt)', 'x-shop': 'dk' } }] },
    };
    const { run, read } = withCases({ ...sent, expect: { requests, body: { id: 2 } } }, good);
    const { code, stdout } = await run('test', '--junit', 'out/junit.xml');
    expect(code).toBe(1);
    expect(stdout).toBe(`FAIL  send: sends <it> & "all" (connectors/a.test.json:3)
      requests[0].headers.authorization
        expected  "Bearer other"
        got       "Bearer $(file:token.txt)"
      requests[0].headers.x-shop
        expected  nothing
        got       "dk"
      requests[0].body.lines[0].n
        expected  "1"
        got       1
      requests[0].query.draft
        expected  "1"
        got       nothing
      body.id
        expected  2
        got       1
pass  send: good
1 passed, 1 failed
`);
    expect(parseXml(read('out/junit.xml'))).toMatchObject({
        testsuites: {
            '@tests': '2',
            '@failures': '1',
            testsuite: { testcase: [{ '@name': sent.name, failure: expect.anything() }, { '@name': 'good' }] },
        },
    });
    expect(read('out/junit.xml')).not.toContain('hidden');
});

test('a case fails when its outcome is not ok, or when a reply is lacking or left over', async () => {
    const { stdout } = await withCases(
        { ...sent, replies: [{ status: 400 }] },
        { ...sent, replies: [] },
        { ...sent, replies: [{}, {}] },
        { ...sent, callback: {} },
    ).run('test');
    expect(stdout).toMatch(
        /status 400[^]*1 request, but the case has replies for 0[^]*replies for 2[^]*did not wait[^]*\n0 passed, 4 failed\n$/,
    );
});

test('a case that expects a body, or no result at all, fails when the message does not go on', async () => {
    const rule = (result: string) => ({ outputs: [{ status: 200, continuation: 'ok', result }] });
    const effects = {
        big: { switch: [{ when: 'this.total > 1000', to: 'ask' }] },
        repeats: effect('Http.Get', { url: 'http://shop.test' }, rule('repeat')),
    };
    const small = { node: 'big', input: { total: 5 } };
    const cases = [
        { name: 'is dropped', ...small, expect: { body: { total: 5 } } },
        { name: 'comes again', node: 'repeats', replies: [{}] },
        { name: 'is ok', ...small },
        { name: 'says so', ...small, expect: { result: 'stop', body: { total: 5 } } },
    ];
    const { stdout } = await project({ 'connectors/a.json': { effects }, 'connectors/a.test.json': { cases } }).run(
        'test',
    );
    expect(stdout).toMatch(/^FAIL.*dropped[^]*got +"stop"\nFAIL.*again[^]*got +"repeat"\n[^]*2 passed, 2 failed/);
});

test('a word that names no case is a failure, also beside one that does', async () => {
    const { code, stderr } = await withCases(sent).run('test', 'send', 'sned');
    expect([code, stderr]).toEqual([1, 'No test case matches "sned".\n']);
});

test('cases are chosen by file, node or words, and running none is a failure', async () => {
    const { run } = withCases(sent, { ...sent, name: 'Another one' });
    const filters = [['connectors/a.test.json'], ['connectors/a.json'], ['send'], ['another'], ['nothing']];
    const runs = await Promise.all(filters.map((filter) => run('test', ...filter)));
    expect(runs.map(({ code, stdout }) => [code, /(\d+) passed/.exec(stdout)?.[1]])).toEqual([
        [0, '2'],
        [0, '2'],
        [0, '2'],
        [0, '1'],
        [1, '0'],
    ]);
});

test('a mistake in a file of cases is named at its place', async () => {
    const { code, stdout } = await withCases({ ...sent, expcet: {} }).run('test');
    expect(code).toBe(1);
    expect(stdout).toMatch(/a\.test\.json:\d+:7 Unknown key "expcet"\. Did you mean "expect"\?/);
});

test('nothing real is reached: no variable, no store and no server, not even from a module', async () => {
    const api = await startApi();
    const module = `
        import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
        import CurlSender from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/CurlSender';
        import RequestDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/RequestDto';
        export default class extends AConnector {
            getName() { return 'own'; }
            async processAction(dto) {
                for (const sender of [this.getSender(), new CurlSender({})]) await sender.send(new RequestDto('${api.url}', 'GET', dto));
                const fetched = await fetch('${api.url}').then(() => true, () => false);
                return dto.setJsonData({ fetched, real: process.env.REAL ?? null, given: process.env.GIVEN });
            }
        }`;
    const cases = [
        {
            name: 'module',
            node: 'own',
            replies: [{}, {}],
            expect: { body: { fetched: false, real: null, given: 'yes' } },
        },
        { name: 'effect', node: 'e', replies: [{}], expect: { requests: [{ url: `${api.url}/test-real` }] } },
    ];
    const files = {
        '.env': 'REAL=from-file',
        'connectors/own.ts': module,
        'connectors/a.json': { effects: { e: effect('Http.Post', { url: `${api.url}/$(env:REAL)` }) } },
        'connectors/a.test.json': { env: { GIVEN: 'yes' }, cases },
    };
    const { run, cwd } = project(files, { WORKER_API_HOST: api.url });
    expect((await run('test')).stdout).toBe('pass  own: module\npass  e: effect\n2 passed, 0 failed\n');
    expect([api.requests, existsSync(join(cwd, '.data'))]).toEqual([[], false]);
});
