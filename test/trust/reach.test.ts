import { adminOf, startPlatform, WITH_KEY } from '../applications/support';
import { effect } from '../cli/support';
import { startApi } from '../support/api';
import { problemsOf, startEffects } from '../support/worker';
import { caseOf, KEY, postForm, postJson, receive, RESUME, startWaits, webhook } from '../waits/support';
import { leaksIn, plant } from './planted';

test('a placeholder in a message, a header or a reply stays text', async () => {
    const text = '$(env:WORD) $(file:word.txt) $(=1+1)';
    const api = await startApi({ json: { items: [text], next: text } });
    const args = {
        url: `${api.url}/$(v)`,
        query: { v: '$(v)', c: '$(cursor)' },
        headers: { v: '$(v)' },
        json: ['$(input)', '$(User)', '$(Role)', '$(error)', '$(= v + "")'],
    };
    const list = { parameters: ['v'], split: 'items', paging: { type: 'cursor', next: 'next' } };
    const config = {
        effects: { e: effect('Http.Post', args, list) },
        activities: { a: { effect: 'e', parameters: { v: '$(v)' } } },
    };
    const { follow } = await startEffects(config, {
        env: { WORD: plant('Env') },
        files: { 'word.txt': plant('File') },
    });
    const replies = await follow('a', { v: text }, { user: text, 'effect-role': text, 'effect-reason': text });
    expect(api.requests[1]).toMatchObject({ query: { v: text, c: text }, headers: { v: text } });
    expect(JSON.parse(api.requests[0]!.body)).toEqual([{ v: text }, text, text, text, text]);
    expect(leaksIn(JSON.stringify([api.requests, replies.map(({ body, headers }) => [body, headers])]))).toEqual([]);
});

test.each([
    ['a database', effect('Sql.Query', { connection: 'sqlite:$(v)', query: 'SELECT 1' })],
    ['a database by its user', effect('Sql.Query', { connection: 'sqlite:$(User).db', query: 'SELECT 1' })],
    ['a variable', effect('Const', { message: '$(env:$(v))' })],
    ['a file', effect('Const', { message: '$(file:$(v))' })],
    ['a host', effect('Http.Get', { url: 'http://$(v)/' })],
    ['a host by its user', effect('Http.Get', { url: 'http://$(User)/' })],
    ['a port', effect('Http.Get', { url: 'http://127.0.0.1:$(v)/' })],
    ['a host through an expression', effect('Http.Get', { url: '$(= "http://" + v)/' })],
    ["an action's host", effect('WebApi', { url: '$(v)' })],
    ['a route', effect('Const', { message: 'x' }, { ContinueOnOk: '$(v)' })],
])('configuration that would let a message choose %s is reported at load', (_, e) => {
    expect(problemsOf({ effects: { e: { ...e, parameters: ['v'] } } })).not.toEqual([]);
});

test('a value right after the base URL cannot lead to another host', async () => {
    const [api, other] = [await startApi(), await startApi()];
    const host = new URL(other.url).host;
    const effects = { e: effect('Http.Get', { url: '$(env:API)/$(v)', keepSlashes: ['v'] }, { parameters: ['v'] }) };
    const { call } = await startEffects({ effects }, { env: { API: api.url } });
    for (const v of [`/${host}`, `//${host}`, `@${host}`, `\\${host}`, other.url, 'fine']) await call('e', { v });
    expect([other.requests, api.requests.at(-1)!.url]).toEqual([[], '/fine']);
});

test.each(['../../other', 'a?b#c', '..', 'a%2Fb', 'a\\..\\b'])(
    'the user %j cannot choose where a wait resumes',
    async (user) => {
        const { call, urlFor, nextToken, posts } = await startWaits({ effects: { wait: receive({ resume: RESUME }) } });
        await postForm(urlFor(caseOf(await call('wait', { user: 'bob' }, { user }))), { text: 'done' });
        expect(await nextToken()).not.toContain('bob');
        expect(posts[0]!.url).toMatch(/^\/topologies\/orders\/nodes\/resume\/user\/(?!\.)[\w%.]+\/run-by-name$/);
    },
);

test("a body cannot choose the user, the user's settings or the route", async () => {
    const [platform, api] = [await startPlatform(), await startApi({ json: { ContinueOnOk: 'on-fail' } })];
    const e = effect(
        'Http.Get',
        { url: api.url, query: { user: '$(User)', key: '$(settings.key)' } },
        { application: 'crm' },
    );
    const worker = await platform.start({
        applications: { crm: WITH_KEY },
        effects: { e },
        activities: { a: { effect: 'e' } },
    });
    for (const user of ['ann', 'bob']) await adminOf(worker.url, 'crm', user).setUp({ key: `${user}-key` });
    const claims = {
        user: 'bob',
        User: 'bob',
        settings: { key: 'bob-key' },
        ContinueOnOk: 'on-fail',
        'force-target-queue': 'id-on-fail',
    };
    for (const node of ['e', 'a']) {
        const { headers } = await worker.call(
            node,
            { ...claims, headers: claims },
            { user: 'ann', 'force-target-queue': 'id-on-fail' },
            ['next', 'on-fail'],
        );
        expect(headers).toMatchObject({ user: 'ann', 'force-target-queue': 'id-next' });
        expect(api.requests.at(-1)).toMatchObject({
            query: { user: 'ann', key: 'ann-key' },
            headers: { 'x-key': 'ann-key' },
        });
    }
});

describe('__proto__ and its kin are plain fields', () => {
    const KIN =
        '"__proto__":{"admin":1.0},"constructor":{"prototype":{"admin":1}},"toString":1,"toJSON":2,"then":3,"hasOwnProperty":4';
    afterEach(() => expect(['admin' in {}, 'admin' in [], 'admin' in Object]).toEqual([false, false, false]));

    test('in a message, a reply and a process', async () => {
        const api = await startApi(({ body }) => ({ headers: { 'content-type': 'application/json' }, body }));
        const args = { url: api.url, query: { admin: '$(admin)', valueOf: '$(valueOf)' }, json: '$(rest)' };
        const { call, deliver } = await startEffects({
            effects: { e: effect('Http.Post', args, { parameters: ['admin?', 'valueOf?'], into: 'echo' }) },
            processes: { mark: { on: ['Started', 'Ended'], remove: ['cpr'], state: { last: 'this' } } },
            pipelines: { all: { processes: ['mark'], operations: ['e'] } },
        });
        const first = await call('e', `{${KIN},"cpr":1}`);
        for (const { body } of [first, await deliver(first.sent)]) expect(body).toBe(`{${KIN},"echo":{${KIN}}}`);
        expect(api.requests).toMatchObject([{ url: '/', body: `{${KIN}}` }]);
    });

    test.each([
        ['a query', { query: '$(this)' }],
        ['a form', { form: '$(this)' }],
        ['multipart', { multipart: '$(this)' }],
        ['XML', { xml: { a: '$(this)' } }],
    ])('in %s', async (_, args) => {
        const api = await startApi();
        const { call } = await startEffects({ effects: { e: effect('Http.Post', { url: api.url, ...args }) } });
        expect((await call('e', '{"__proto__":"one","constructor":"two","toString":"three"}')).code).toBe('0');
        expect(api.requests[0]!.url + api.requests[0]!.body).toMatch(
            /__proto__[^]*one[^]*constructor[^]*two[^]*toString[^]*three/,
        );
    });

    test("in a reply's headers and XML", async () => {
        const headers = JSON.parse('{"__proto__":"one","constructor":"two"}');
        const api = await startApi({
            headers,
            body: '<a><__proto__><admin>1</admin></__proto__><constructor>2</constructor></a>',
        });
        const { call } = await startEffects({
            effects: {
                xml: effect('Http.Get', { url: api.url }, { outputs: [{ transformer: 'xml' }] }),
                whole: effect('Http.Get', { url: api.url, output: 'json' }),
            },
        });
        expect((await call('xml')).body).toBe('{"a":{"__proto__":{"admin":"1"},"constructor":"2"}}');
        expect((await call('whole')).json.headers.constructor).toBe('two');
    });

    test("in a callback and a task's report", async () => {
        const api = await startApi({
            headers: { 'content-type': 'application/json' },
            body: `{"ExtendedInfo":{${KIN}}}`,
        });
        const effects = {
            hook: webhook({ key: KEY, parse: true }),
            wait: receive(),
            task: effect('WebApi', { url: api.url }),
        };
        const { call, again, callbackUrl, urlFor } = await startWaits({ effects });
        expect((await call('task')).body).toBe(`{${KIN}}`);

        const hooked = await call('hook', `{${KIN}}`);
        await postJson(`${callbackUrl}/webhook/shop/hook/${caseOf(hooked)}/${KEY}`, `{${KIN}}`);
        expect((await again(hooked)).body).toBe(`{${KIN},"payment":{${KIN}}}`);

        const waiting = await call('wait');
        for (const name of ['__proto__', '__proto__[admin]', 'constructor', 'toString']) {
            expect((await postForm(urlFor(caseOf(waiting)), `${name}=1`)).keys).toEqual([name]);
            expect((await postForm(urlFor(caseOf(waiting), name), '')).status).toBe(404);
        }
        expect((await again(waiting)).code).toBe('1001');
    });
});
