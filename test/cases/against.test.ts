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
