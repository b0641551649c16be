import { effect, project } from '../cli/support';

const sdk = '@orchesty/nodejs-sdk/dist/lib';
const handWritten = {
    'old/application.ts': `
        import { ABasicApplication } from '${sdk}/Authorization/Type/Basic/ABasicApplication';
        import RequestDto from '${sdk}/Transport/Curl/RequestDto';
        import FormStack from '${sdk}/Application/Model/Form/FormStack';
        export default class extends ABasicApplication {
            getName() { return 'crm'; }
            getFormStack() { return new FormStack(); }
            getRequestDto(dto, install, method, path, data) {
                const headers = { 'X-Key': install.getSettings().authorization_form.key, 'Content-Type': 'application/json' };
                return new RequestDto('https://crm.test' + path, method, dto, data && JSON.stringify(data), headers);
            }
        }`,
    'old/create.ts': `
        import AConnector from '${sdk}/Connector/AConnector';
        export default class extends AConnector {
            getName() { return 'crm-create'; }
            async processAction(dto) {
                const request = this.getApplication().getRequestDto(dto, await this.getApplicationInstallFromProcess(dto), 'POST', '/people', { name: dto.getJsonData().name, at: new Date().toISOString().slice(14, 23) });
                return dto.setData((await this.getSender().send(request)).getBody());
            }
        }`,
    'old/list.ts': `
        import ABatchNode from '${sdk}/Batch/ABatchNode';
        export default class extends ABatchNode {
            getName() { return 'list'; }
            async processAction(dto) {
                const page = Number(dto.getBatchCursor('1'));
                const request = this.getApplication().getRequestDto(dto, await this.getApplicationInstallFromProcess(dto), 'GET', '/people?page=' + page);
                const people = (await this.getSender().send(request)).getJsonBody();
                if (people.length === 2) dto.setBatchCursor(String(page + 1));
                return dto.setItemList(people);
            }
        }`,
    'other/application.ts': `
        import { ABasicApplication } from '${sdk}/Authorization/Type/Basic/ABasicApplication';
        export default class extends ABasicApplication { getName() { return 'other'; } }`,
    'old/index.ts': "export { default as Create } from './create';",
};

function migration(create: object, header = 'x-key') {
    const applications = {
        crm: {
            settings: { key: 'password' },
            authentication: { type: 'HttpTokenAuthenticator', header, token: '$(settings.key)' },
        },
    };
    const effects = {
        create: effect('Http.Post', { url: 'https://crm.test/people', ...create }, { application: 'crm' }),
        list: effect(
            'Http.Get',
            { url: 'https://crm.test/people?page=$(page)' },
            { application: 'crm', split: '', paging: { type: 'page', size: 2 } },
        ),
        alone: effect('Const', { message: 'x' }),
    };
    const settings = { key: 'key-1234' };
    const cases = [
        {
            name: 'creates',
            node: 'create',
            twin: 'crm-create',
            settings,
            input: { name: 'Ada', age: 36 },
            replies: [{ body: { id: 1 } }],
        },
        { name: 'lists', node: 'list', settings, replies: [{ body: [{ id: 1 }, { id: 2 }] }, { body: [{ id: 3 }] }] },
        { name: 'has no twin', node: 'alone' },
    ];
    return project({
        ...handWritten,
        'connectors/crm.json': { applications, effects },
        'connectors/crm.test.json': { cases },
    });
}

test('a connector and a batch pass against twins that do the same', async () => {
    expect(
        await migration({ json: { name: '$(this.name)', at: '$(=format date(now(), "mm:ss.SSS", "UTC"))' } }).run(
            'test',
            '--against',
            'other',
            '--against',
            'old',
        ),
    ).toEqual({
        code: 0,
        stdout: 'pass  create: creates\npass  list: lists\n2 passed, 0 failed\n',
        stderr: expect.stringMatching(/^Not compared.*: alone\.\n$/),
    });
});

test('differences in headers and bodies are shown side by side', async () => {
    const { code, stdout } = await migration({ json: '$(this)' }, 'x-other').run(
        'test',
        'create',
        '--against',
        'old/create.ts',
        '--against',
        'old/application.ts',
    );
    expect(code).toBe(1);
    expect(stdout).toMatch(/requests\[0\]\.headers\.x-key\n +hand-written +"\*\*\*"\n +configured +nothing/);
    expect(stdout).toMatch(/requests\[0\]\.body\.age\n +hand-written +nothing\n +configured +36/);
});

test('a module or a twin that is not there is named', async () => {
    const { run } = migration({});
    expect(await run('test', '--against', 'olds')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('"olds"'),
    });
    expect((await run('test', 'create', '--against', 'old/list.ts')).stdout).toContain(
        '--against has no node "crm-create"',
    );
});

function twins(application: string, headers: object, more: object = {}) {
    const effects = { get: effect('Http.Get', { url: 'https://crm.test/me', headers }) };
    const item = { name: 'gets', node: 'get', replies: [{ body: { id: 1 } }], ...more };
    return project({
        'old/application.ts': `
            import { ABasicApplication } from '${sdk}/Authorization/Type/Basic/ABasicApplication';
            import AOAuth2Application from '${sdk}/Authorization/Type/OAuth2/AOAuth2Application';
            import RequestDto from '${sdk}/Transport/Curl/RequestDto';
            import FormStack from '${sdk}/Application/Model/Form/FormStack';
            ${application.replace('getName()', 'getFormStack() { return new FormStack(); } getName()')}`,
        'old/get.ts': `
            import AConnector from '${sdk}/Connector/AConnector';
            import RequestDto from '${sdk}/Transport/Curl/RequestDto';
            export default class extends AConnector {
                getName() { return 'get'; }
                async processAction(dto) {
                    const headers = await this.getApplication().headers(dto, await this.getApplicationInstallFromProcess(dto));
                    const request = new RequestDto('https://crm.test/me', 'GET', dto, undefined, headers);
                    return dto.setData((await this.getSender().send(request)).getBody());
                }
            }`,
        'connectors/crm.json': { effects },
        'connectors/crm.test.json': { cases: [item, item] },
    }).run('test', '--against', 'old');
}

test("an OAuth2 Application is made with the SDK's services, also when it inherits its constructor", async () => {
    const application = `
        abstract class Base extends AOAuth2Application {
            public constructor(private readonly sender: unknown, provider: unknown, private readonly db: any) { super(provider); }
            async headers(_dto, install) {
                const again = await this.db.getApplicationRepository().findByNameAndUser('crm', install.getUser());
                return { 'x-token': this.getAccessToken(again), 'x-sends': typeof this.sender.send };
            }
        }
        export default class extends Base { getName() { return 'crm'; } }`;
    const headers = { 'x-token': 'given', 'x-sends': 'function' };
    expect(await twins(application, headers, { settings: { accessToken: 'given' } })).toMatchObject({ code: 0 });
});

test('a login through the cache takes the reply under "login", and without one is pointed out', async () => {
    const application = `export default class extends ABasicApplication {
        constructor(private readonly cache: any) { super(); }
        getName() { return 'crm'; }
        async headers(dto) {
            const request = new RequestDto('https://crm.test/login?v=1', 'POST', dto);
            return { 'x-token': await this.cache.entry('key', request, (reply) => ({ expire: 60, dataToStore: reply.getJsonBody().token })) };
        }
    }`;
    const login = { url: '/login', body: { token: 'fetched' } };
    expect(await twins(application, { 'x-token': 'fetched' }, { login })).toMatchObject({ code: 0 });
    expect((await twins(application, { 'x-token': 'fetched' })).stdout).toContain('under "login"');
});

test.each([
    ['v1 $(=uuid())', 0],
    ['v2 $(=uuid())', 1],
    ['v1 fixed', 1],
])('a nonce is no difference only when both sides make one: %s', async (nonce, code) => {
    const application = `export default class extends ABasicApplication {
        getName() { return 'crm'; }
        headers() { return { 'x-once': 'v1 ' + Math.random() }; }
    }`;
    expect(await twins(application, { 'x-once': nonce })).toMatchObject({ code, stderr: '' });
});

function againstCode(action: string, get: object, item: object) {
    return project({
        'old/get.ts': `
            import AConnector from '${sdk}/Connector/AConnector';
            export default class extends AConnector {
                getName() { return 'get'; }
                processAction(dto) { ${action} }
            }`,
        'connectors/a.json': { effects: { get } },
        'connectors/a.test.json': { cases: [{ name: 'gets', node: 'get', ...item }] },
    }).run('test', '--against', 'old');
}

test('two nodes that both fail before their request do not pass for equal', async () => {
    const get = effect('Http.Get', { url: 'https://crm.test/$(this.missing)' });
    const { code, stdout } = await againstCode("throw new Error('No key.');", get, { replies: [{}] });
    expect([code, stdout]).toEqual([1, expect.stringMatching(/Neither node made a request[^]*No key/)]);
});

test.each([
    ['left', 0],
    ['right', 1],
])('a follower that the hand-written node chooses is compared: %s', async (to, code) => {
    const get = { switch: [{ to }] };
    const item = { followers: ['left', 'right'] };
    expect(await againstCode("return dto.setForceFollowers('left');", get, item)).toMatchObject({ code, stderr: '' });
});
