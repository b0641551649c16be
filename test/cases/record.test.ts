import { effect, project } from '../cli/support';
import { closedUrl, startApi } from '../support/api';

const passes = (count: number) => ({ code: 0, stdout: expect.stringContaining(`\n${count} passed, 0 failed\n`) });

test('a recorded case holds no secret, and passes as written although its request differs on each run', async () => {
    const api = await startApi(({ headers, body }) => ({
        headers: { 'set-cookie': 'session=hidden-cookie' },
        body: `{"id":9007199254740993,"access_token":"hidden-fresh","echo":${JSON.stringify([headers.authorization, JSON.parse(body).password])}}`,
    }));
    const authentication = {
        Both: {
            type: 'HttpCombinedAuthenticator',
            authenticators: [
                { type: 'HttpBasicAuthenticator', username: '$(env:LOGIN)', password: '$(file:password.txt)' },
                { type: 'HttpWsseAuthenticator', username: 'ada', password: 'hidden-wsse' },
            ],
        },
    };
    const args = {
        url: '$(env:SHOP)/orders?key=hidden-literal',
        json: { password: '$(password)', at: '$(=now())', case: '$(CaseId)', sku: 'A1' },
    };
    const more = { parameters: ['password'], idempotencyHeader: 'Idempotency-Key' };
    const { run, read } = project(
        {
            'connectors/shop.json': { authentication, effects: { e: effect('Http.Post', args, more, 'Both') } },
            'connectors/password.txt': 'hidden-file\n',
        },
        { SHOP: api.url, LOGIN: 'hidden-login' },
    );
    const { code, stderr } = await run('call', 'e', '--data', { password: 'hidden-input' }, '--record');
    expect([code, stderr.split('\n').at(-2)]).toEqual([0, 'Added a case to connectors/shop.test.json.']);
    const text = read('connectors/shop.test.json');
    expect(text).not.toMatch(/hidden|aGlkZGVu|127\.0\.0\.1/);
    expect(text).toContain('9007199254740993');
    expect(JSON.parse(text).cases[0].expect.requests).toMatchObject([
        {
            url: '$(env:SHOP)/orders',
            headers: { 'idempotency-key': '***' },
            body: { at: '***', case: '***', sku: 'A1' },
        },
    ]);
    expect(await run('test')).toMatchObject(passes(1));
    expect(api.requests).toHaveLength(1);
});

test('a token request is left out, and a failure, a first page and all pages are recorded', async () => {
    const api = await startApi(({ path, query, headers }) => {
        if (path === '/token') return { json: { access_token: 'hidden-token', expires_in: 60 } };
        return query.page === '9'
            ? { status: 404 }
            : { json: { items: [query.page], next: query.page === '1' ? `http://${headers.host}/list?page=2` : null } };
    });
    const authentication = {
        Api: {
            type: 'HttpTokenAuthenticator',
            tokenEffect: effect(
                'Http.Get',
                { url: '$(env:API_URL:-http://api.test)/token' },
                { outputs: [{ transformer: 'json', expression: 'access_token' }] },
            ),
        },
    };
    const list = { parameters: ['from'], split: 'items', paging: { type: 'nextUrl', next: 'next' } };
    const effects = {
        e: effect('Http.Get', { url: '$(env:API_URL:-http://api.test)/list?page=$(from)' }, list, 'Api'),
    };
    const { run, read } = project(
        { 'connectors/a.json': { authentication, effects }, 'connectors/a.test.yaml': '# Mine\ncases: []\n' },
        { API_URL: api.url },
    );
    for (const args of [[{ from: 9 }], [{ from: 1 }], [{ from: 1 }, '--all-pages']]) {
        expect((await run('call', 'e', '--record', '--data', ...args)).stderr).toMatch(
            /Added a case to connectors.a\.test\.yaml\.\n$/,
        );
    }
    expect(read('connectors/a.test.yaml')).toMatch(/^# Mine\n[^]*gives fail on 404[^]*gives ok on 200 \(2\)/);
    expect(read('connectors/a.test.yaml')).not.toContain('hidden');
    expect(await run('test')).toMatchObject(passes(3));
});

test("a hand-written node's call is recorded too", async () => {
    const api = await startApi({
        body: Buffer.from('Århus', 'latin1'),
        headers: { 'content-type': 'text/plain; charset=iso-8859-1' },
    });
    const module = `
        import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
        import RequestDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/RequestDto';
        import logger from '@orchesty/nodejs-sdk/dist/lib/Logger/Logger';
        export default class extends AConnector {
            getName() { return 'town'; }
            async processAction(dto) { logger.info('Asking', dto); return dto.setJsonData({ town: (await this.getSender().send(new RequestDto('${api.url}', 'GET', dto))).getBody() }); }
        }`;
    const { run, read } = project({ 'connectors/town.ts': module });
    expect((await run('call', 'town', '--record', '--name', 'reads Latin-1')).stdout).toBe('{"town":"Århus"}\n');
    expect(JSON.parse(read('connectors/town.test.json')).cases).toMatchObject([
        { name: 'reads Latin-1', expect: { body: { town: 'Århus' } } },
    ]);
    expect(await run('test')).toMatchObject(passes(1));
});

test('a file that cannot take the case is refused before anything is sent', async () => {
    const api = await startApi();
    const { run, read } = project({
        'connectors/a.json': { effects: { e: effect('Http.Post', { url: api.url }) } },
        'connectors/a.test.json': '{ "cases": [ }',
    });
    expect(await run('call', 'e', '--record')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('a.test.json:1:'),
    });
    expect(await run('call', 'e', '--record', 'connectors/a.json')).toMatchObject({ code: 2 });
    expect([api.requests, read('connectors/a.test.json')]).toEqual([[], '{ "cases": [ }']);
});

test("a query, a mail that fails, a user's settings and a call that waits are recorded", async () => {
    const api = await startApi(async ({ body }) => {
        if (body !== '') await fetch(JSON.parse(body).notify, { method: 'POST', body: 'paid' });
        return { json: {} };
    });
    const authentication = { type: 'HttpTokenAuthenticator', header: 'x-k', token: '$(settings.k)' };
    const effects = {
        sql: effect('Sql.Query', { connection: 'sqlite:empty.db', query: 'SELECT 9007199254740993 AS n' }),
        mail: effect('Mail', { from: 'a@example.test', to: 'b@example.test', subject: 'Hi', body: 'There' }),
        mine: effect('Http.Get', { url: api.url }, { application: 'crm' }),
        paid: effect('Receive.Webhook', { field: 'payment' }),
        pay: effect('Http.Post', { url: api.url, json: { notify: '$(callbackUrl)' } }, { await: 'paid' }),
    };
    const applications = { crm: { settings: { k: 'password' }, authentication } };
    const { run, read } = project(
        { 'connectors/a.json': { applications, effects }, 'connectors/empty.db': '' },
        { SMTP_URL: (await closedUrl()).replace('http', 'smtp') },
    );
    for (const node of ['sql', 'mail', 'mine', 'pay'])
        await run('call', node, '--record', '--settings', { k: 'hidden-setting' });
    const text = read('connectors/a.test.json');
    expect(JSON.parse(text).cases).toMatchObject([
        { expect: { requests: [{ query: expect.any(String) }], outcome: 'ok' } },
        { replies: [{ error: 'refused' }], expect: { requests: [{ subject: 'Hi' }], result: 'repeat' } },
        { settings: { k: '***' }, expect: { outcome: 'ok' } },
        { expect: { requests: [{ body: { notify: expect.stringMatching(/webhook.*\*\*\*$/) } }], result: 'waiting' } },
    ]);
    expect(text).not.toContain('hidden');
    expect(await run('test')).toMatchObject(passes(4));
});

test('a secret that a reply has as the name of a field is not recorded', async () => {
    const api = await startApi(({ headers }) => ({ json: { keys: { [String(headers['x-key'])]: 'valid' } } }));
    const e = effect('Http.Get', { url: '$(env:SHOP)/keys', headers: { 'x-key': '$(env:SHOP_KEY)' } });
    const env = { SHOP: api.url, SHOP_KEY: 'hidden-key-of-the-shop' };
    const { run, read } = project({ 'connectors/a.json': { effects: { e } } }, env);
    await run('call', 'e', '--record');
    expect(JSON.parse(read('connectors/a.test.json')).cases[0]).toMatchObject({
        replies: [{ body: { keys: { '$(env:SHOP_KEY)': 'valid' } } }],
        expect: { body: { keys: { '$(env:SHOP_KEY)': 'valid' } } },
    });
    expect(await run('test')).toMatchObject(passes(1));
});
