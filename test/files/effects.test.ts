import { readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { fits } from '../../src/effects/file/list';
import { startApi } from '../support/api';
import { tempFolder } from '../support/cleanup';
import { ROOT, runCli } from '../support/cli';
import { seeded } from '../support/crash';
import { type NodeReply, problemsOf, startEffects } from '../support/worker';
import { fileEffect, localFolder, onDisk, s3Folder, sftpFolder } from './folders';
import { startProxy } from './proxy';
import { KEY } from './s3-server';
import { newKey, PASSWORD, startSftp } from './sftp-server';

const reasonOf = ({ headers }: NodeReply): string => headers['effect-reason'] ?? headers['result-message'];
const textOf = ({ json }: NodeReply) => Buffer.from(json.base64, 'base64').toString();
const one = (id: string, args: object, more?: object) => ({ effects: { e: fileEffect(id, args, more) } });
const aws = {
    type: 'HttpAwsAuthenticator',
    accessKeyId: KEY.keyId,
    secretAccessKey: KEY.secret,
    region: 'eu-west-1',
    service: 's3',
};
const basic = { type: 'HttpBasicAuthenticator', username: 'shop', password: PASSWORD };

describe('a URL', () => {
    const LEAVING = [
        '../secret.txt',
        'a/../../secret.txt',
        '..',
        '.',
        '',
        '/secret.txt',
        'a/',
        '..\\secret.txt',
        '.. /secret.txt',
        'a\0',
        null,
        ['..'],
        {},
    ];

    test.each([localFolder, sftpFolder, s3Folder])('keeps a value inside its folder: %p', async (start) => {
        const { url, args, put, names } = await start();
        await put('secret.txt', 'secret');
        await put('in/a.txt', 'a');
        const inside = { ...args, url: `${url}/in/$(name)` };
        const { call } = await startEffects({
            effects: {
                get: fileEffect('Get', inside),
                list: fileEffect('List', { ...args, url: `${url}/in/$(name)/*` }),
                put: fileEffect('Put', { ...inside, text: 'x' }),
                delete: fileEffect('Delete', inside),
                move: fileEffect('Move', { ...args, url: `${url}/in/a.txt`, to: inside.url }),
            },
        });
        for (const node of ['get', 'list', 'put', 'delete', 'move'])
            for (const name of LEAVING)
                expect(reasonOf(await call(node, { name }))).toMatch(/\$\(name\) in "(url|to)"/);
        for (const name of ['%2e%2e%2fsecret.txt', '*', 'sub/b.txt']) await call('put', { name });
        expect(await names()).toEqual(['in/%2e%2e%2fsecret.txt', 'in/*', 'in/a.txt', 'in/sub/b.txt', 'secret.txt']);
    });

    test.each([localFolder, sftpFolder])('follows no link out of its folder: %p', async (start) => {
        const folder = await start();
        const root = 'server' in folder ? folder.server.root : folder.path;
        await folder.put('in/a.txt', 'a');
        await folder.put('private/secret.txt', 'secret');
        symlinkSync('../private', join(root, 'in/out'));
        symlinkSync('a.txt', join(root, 'in/latest.txt'));
        const inside = { ...folder.args, url: `${folder.url}/in/$(name)` };
        const { call } = await startEffects({
            effects: { get: fileEffect('Get', inside), put: fileEffect('Put', { ...inside, text: 'x' }) },
        });
        expect(textOf(await call('get', { name: 'latest.txt' }))).toBe('a');
        expect(reasonOf(await call('get', { name: 'out/secret.txt' }))).toContain('out of the folder');
        expect(reasonOf(await call('put', { name: 'out/new/b.txt' }))).toContain('out of the folder');
    });

    test('that a message gives whole must lie in a listed folder', async () => {
        const { url, put } = await localFolder();
        for (const name of ['in/a.txt', 'inbox/a.txt', 'secret.txt']) await put(name, name);
        const { call } = await startEffects({
            effects: {
                get: fileEffect('Get', { url: '$(this.url)' }),
                list: fileEffect('List', { url: `${url}/in/*.txt` }),
            },
        });
        expect(textOf(await call('get', { url: `${url}/in/a.txt` }))).toBe('in/a.txt');
        for (const other of [
            '/secret.txt',
            '/inbox/a.txt',
            '/in/../secret.txt',
            '/in/%2e%2e/secret.txt',
            '/in%2F..%2Fsecret.txt',
        ])
            expect(reasonOf(await call('get', { url: url + other }))).toMatch(
                /not in a folder that a File.List|must stay inside/,
            );
    });

    test.each([
        ['file:data/a b.txt', {}],
        ['file:./data/a%20b.txt', {}],
        ['file://$(env:DIR)/a b.txt', { DIR: 'data' }],
        ['$(env:BASE)/a b.txt', { BASE: 'file:data/' }],
        ['$(env:BASE)$(name)', { BASE: 'FILE:data/' }],
    ])('%s is relative to the configuration', async (url, env) => {
        const { call } = await startEffects(one('Get', { url }), { env, files: { 'data/a b.txt': 'here' } });
        expect(textOf(await call('e', { name: 'a b.txt' }))).toBe('here');
    });

    test.each([
        ['Get', { url: '/data/a.csv' }, 'must start with file:, sftp://, s3:// or https://'],
        ['Get', { url: 'ftp://files.test/a.csv' }, 'must start with file:, sftp://, s3:// or https://'],
        ['Put', { url: 'https://files.test/a.csv', text: '' }, 'must start with file:, sftp:// or s3://'],
        ['Move', { url: 'https://files.test/a.csv', to: 'file:in/' }, 'must start with file:, sftp:// or s3://'],
        ['Get', { url: 'file:$(name)' }, 'needs a folder before it'],
        ['Get', { url: 'file:///$(name)' }, 'needs a folder before it'],
        ['Get', { url: 's3://$(name)/a.csv' }, 'lets a message choose the server'],
        ['Get', { url: '$(name)/a.csv' }, 'lets a message choose the folder'],
        ['Get', { url: 'file:in/$(name)/../a' }, 'cannot have ".." after'],
        ['Get', { url: 's3://b/a', endpoint: '$(name)' }, '"endpoint" cannot depend on $(name)'],
        ['Get', { url: 's3://b/a', endpoint: 'minio:9000' }, 'The endpoint must be a URL'],
        ['Get', { url: 'sftp://u@files.test/a', hostKey: 'yes' }, 'A host key must be a fingerprint'],
        ['Get', { url: 'sftp://u@files.test/a' }, 'Warning: SFTP needs "hostKey"'],
        ['Get', { url: 's3://key:ab/cd@bucket/a' }, 'Write "/" in a password as %2F'],
        ['Delete', { url: 'file:in/*.csv' }, 'cannot hold "*"'],
        ['Delete', { url: 'file:in/' }, 'must name a file, not a folder'],
        ['List', { url: 'file:*/a.csv' }, 'only in the name'],
        ['Put', { url: 'file:a.txt' }, 'File.Put needs one of'],
        ['Put', { url: 'file:a.txt', text: '', format: 'csv' }, '"format" goes with "rows"'],
        ['Put', { url: 'file:out/$(name).dat', rows: [] }, 'does not show a format'],
        ['Copy', { url: 'file:a', to: 's3://b/', toAuthentication: 'none' }, 'Unknown authenticator "none"'],
    ])('File.%s with %j is reported at load', (id, args, message) => {
        const problems = problemsOf(one(id, args));
        expect(problems).toEqual([expect.stringContaining(message)]);
        expect(problems[0]).toMatch(/^effects.json:\d+:\d+ /);
    });
});

describe('an SFTP login', () => {
    test('is never offered to a server with no or another hostKey, and the refusal prints its key', async () => {
        const server = await startSftp({ 'a.txt': 'a' });
        for (const hostKey of [undefined, newKey().fingerprint]) {
            const { call } = await startEffects(one('Put', { url: `${server.url}/a.txt`, hostKey, text: 'b' }));
            const refusal = await call('e');
            expect([refusal.code, refusal.headers['effect-uncertain']]).toEqual(['1006', undefined]);
            expect(reasonOf(refusal)).toContain(`is ${server.hostKey} (ecdsa-sha2-nistp256)`);
        }
        expect(server.logins).toBe(0);
    });

    test("takes any of the server's keys, as a fingerprint or as a line of known_hosts", async () => {
        const server = await startSftp({ 'a.txt': 'a' });
        const [first, second] = server.hostKeys;
        for (const hostKey of [
            second!.fingerprint,
            `# comment\n[127.0.0.1]:22 ${first!.line}`,
            `${newKey().line}, ${second!.line}`,
        ]) {
            const { call } = await startEffects(one('Get', { url: `${server.url}/~/a.txt`, hostKey }));
            expect(textOf(await call('e'))).toBe('a');
        }
    });

    test('comes from an authenticator, a key or the URL, and one serves many messages', async () => {
        const server = await startSftp({ 'a.txt': 'a' });
        const { hostKey, port } = server;
        const get = (user: string, authentication?: string) =>
            fileEffect('Get', { url: `sftp://${user}127.0.0.1:${port}/a.txt`, hostKey }, { authentication });
        const { call } = await startEffects(
            {
                authentication: { basic, key: { type: 'SshKeyAuthenticator', privateKey: '$(env:KEY)' } },
                effects: { basic: get('', 'basic'), key: get('shop@', 'key'), url: get('shop:$(env:PASSWORD)@') },
            },
            { env: { PASSWORD, KEY: server.userKey.pem.replaceAll('\n', ' \\n  ') } },
        );
        const replies = await Promise.all(Array.from({ length: 30 }, (_, index) => call(index % 2 ? 'basic' : 'url')));
        expect([replies.map(textOf).join(''), server.logins]).toEqual(['a'.repeat(30), 1]);
        expect([textOf(await call('key')), server.openHandles]).toEqual(['a', 0]);
    });

    test('takes a key whose line breaks a form has turned into spaces', async () => {
        const { hostKey, port, userKey } = await startSftp({ 'a.txt': 'a' });
        const url = `sftp://shop@127.0.0.1:${port}/a.txt`;
        const { call } = await startEffects({
            authentication: { key: { type: 'SshKeyAuthenticator', privateKey: userKey.pem.replaceAll('\n', ' ') } },
            effects: { e: fileEffect('Get', { url, hostKey }, { authentication: 'key' }) },
        });
        expect(textOf(await call('e'))).toBe('a');
    });

    test('answers a prompt for the password', async () => {
        const server = Object.assign(await startSftp({ 'a.txt': 'a' }), { methods: ['keyboard-interactive'] });
        const { call } = await startEffects(one('Get', { url: `${server.url}/a.txt`, hostKey: server.hostKey }));
        expect(textOf(await call('e'))).toBe('a');
    });

    test('that is refused is a 401, is not repeated, and shows no password', async () => {
        const { hostKey, port } = await startSftp();
        const { call, logs } = await startEffects(
            one('List', { url: `sftp://shop:wrong%2Fword@127.0.0.1:${port}/`, hostKey }),
        );
        const reply = await call('e');
        expect([reply.code, reply.headers['effect-status']]).toEqual(['1006', '401']);
        expect(JSON.stringify([reply.headers, reply.body, logs])).not.toMatch(/wrong.{1,3}word/);
    });
});

describe('two places', () => {
    test('each get their own credentials', async () => {
        const [sftp, s3] = [await sftpFolder(), await s3Folder()];
        await sftp.put('a.txt', 'a');
        const args = {
            ...sftp.args,
            ...s3.args,
            url: `${sftp.server.shown}/a.txt`,
            to: 's3://files/in/',
            toAuthentication: 'aws',
        };
        const { call } = await startEffects({
            authentication: { basic, aws },
            ...one('Move', args, { authentication: 'basic' }),
        });
        expect((await call('e')).json).toEqual({ url: 's3://files/in/a.txt', name: 'a.txt', size: 1 });
        expect([await sftp.names(), await s3.names()]).toEqual([[], ['in/a.txt']]);
        expect(s3.server.requests[0]!.headers.authorization).toContain('/eu-west-1/s3/');
    });

    test('that are one bucket under two names keep a file that is moved onto itself', async () => {
        const { url, args, server, put, get } = await s3Folder();
        await put('a.txt', 'a');
        const toEndpoint = (await startProxy(server.port)).url;
        const { call } = await startEffects(one('Move', { ...args, url: `${url}/a.txt`, to: `${url}/`, toEndpoint }));
        expect([(await call('e')).headers['effect-notes'], String(await get('a.txt'))]).toEqual([
            expect.stringContaining('is left there'),
            'a',
        ]);
    });

    test("never get each other's", async () => {
        const [first, second, s3, api] = [
            await sftpFolder(),
            await sftpFolder(),
            await s3Folder(),
            await startApi({ body: 'a' }),
        ];
        await first.put('a.txt', 'a');
        const copy = (args: object) => fileEffect('Copy', { ...first.args, ...args }, { authentication: 'basic' });
        const source = `${first.server.shown}/a.txt`;
        const { call } = await startEffects({
            authentication: { basic },
            effects: {
                web: copy({ url: `${api.url}/b.txt`, to: `${first.server.shown}/` }),
                sftp: copy({ url: source, to: `${second.server.shown}/`, toHostKey: second.server.hostKey }),
                s3: copy({ url: source, to: 's3://files/', ...s3.args }),
            },
        });
        expect([(await call('web')).code, api.requests[0]!.headers.authorization]).toEqual(['0', undefined]);
        expect(reasonOf(await call('sftp'))).toContain('needs "toAuthentication"');
        expect(reasonOf(await call('s3'))).toContain('must be an HttpAwsAuthenticator');
        expect([second.server.logins, s3.server.requests]).toEqual([0, []]);
    });
});

describe('File.List', () => {
    test('a pattern matches as its regular expression would', () => {
        const random = seeded(19);
        const word = (letters: string) =>
            Array.from({ length: Math.floor(random() * 7) }, () => letters[Math.floor(random() * letters.length)]).join(
                '',
            );
        for (let round = 0; round < 5000; round++) {
            const [name, pattern] = [word('ab'), word('ab*')];
            if (fits(name, pattern.split('*')) !== new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name))
                throw new Error(`${pattern} and ${name}`);
        }
        expect(fits('.1.part', ['', ''])).toBe(false);
    });

    test.each([
        ['in/*.csv', ['a.csv', 'b.csv']],
        ['in/', ['a.csv', 'b.csv', 'c.txt']],
        ['in', ['a.csv', 'b.csv', 'c.txt']],
        ['in/c.txt', ['c.txt']],
        ['in/*.xml', []],
    ])('%s gives %j', async (path, names) => {
        const { url, put } = await localFolder();
        for (const name of ['b.csv', 'a.csv', 'c.txt', '.hidden.csv', 'folder.csv/d.csv']) await put(`in/${name}`, '');
        const { call } = await startEffects(one('List', { url: `${url}/${path}` }));
        expect((await call('e')).json.map(({ name }: { name: string }) => name)).toEqual(names);
    });

    test.each([{}, { field: 'url', format: 'text' }, { field: 'name' }, { field: 'modified', format: 'unix' }])(
        'refuses the watermark %j, by which it cannot tell new files',
        (watermark) =>
            expect(problemsOf(one('List', { url: 'file:in/' }, { split: '', watermark }))).toEqual([
                expect.stringContaining('The watermark of File.List must be'),
            ]),
    );

    test('leaves young files for later with the "where" that the docs give', async () => {
        const { url, path, put } = await localFolder();
        await Promise.all([put('old.csv', ''), put('young.csv', '')]);
        utimesSync(join(path, 'old.csv'), 1e9, 1e9);
        const [, where] = /`"?where"?: "(.*?)"/.exec(readFileSync(join(ROOT, 'docs/files.md'), 'utf8'))!;
        const { call } = await startEffects(one('List', { url }, { split: '', where, each: 'item.name' }));
        expect((await call('e')).items).toEqual(['old.csv']);
    });

    const MEMORIES = [
        { watermark: { field: 'modified' } },
        { watermark: { field: 'name', format: 'text' } },
        { changedOnly: { key: 'item.name' } },
    ];
    describe.each([localFolder, sftpFolder, s3Folder])('%p', (start) =>
        test.each(MEMORIES)('with %j gives each file once', async (memory) => {
            const folder = await start();
            const { follow } = await startEffects(
                one(
                    'List',
                    { ...folder.args, url: `${folder.url}/*.csv` },
                    { split: '', each: 'item.name', ...memory },
                ),
            );
            const run = async () => (await follow('e')).flatMap(({ items }) => items);
            const runs = [await run()];
            await folder.put('a.csv', 'a');
            if (start === localFolder) utimesSync(join(folder.path, 'a.csv'), 1e9, 1e9);
            runs.push(await run(), await run());
            await folder.put('b.csv', 'b');
            runs.push(await run(), await run());
            expect(runs).toEqual([[], ['a.csv'], [], ['b.csv'], []]);
        }),
    );
});

describe('File.Put', () => {
    test('writes text, bytes and rows, and a redelivery writes nothing', async () => {
        const { url, get, put } = await localFolder();
        const effect = (content: object) => fileEffect('Put', { url: `${url}/$(name)`, ...content });
        const { call, deliver } = await startEffects({
            effects: {
                text: effect({ text: 'Ahoj $(this.value)' }),
                bytes: effect({ base64: '$(this.value)' }),
                rows: effect({ rows: '$(this.value)' }),
            },
        });
        await call('bytes', { name: 'b', value: '/wA=' });
        await call('rows', { name: 'r.csv.gz', value: [{ sku: '=1+1', price: 2 }] });
        const written = await call('text', { name: 't', value: 'světe' });
        expect([String(await get('t')), [...(await get('b'))!]]).toEqual(['Ahoj světe', [255, 0]]);
        expect(String(gunzipSync((await get('r.csv.gz'))!))).toMatch(/sku,price\r\n"?'=1\+1"?,2\r\n$/);
        await put('t', 'edited');
        expect([(await deliver(written.sent)).json, String(await get('t'))]).toEqual([written.json, 'edited']);
        for (const node of ['text', 'bytes', 'rows'])
            expect(reasonOf(await call(node, { name: 't' }))).toMatch(/has no value|is missing/);
        expect(String(await get('t'))).toBe('edited');
    });

    test("writes again on a loop's next pass", async () => {
        const { url, names } = await localFolder();
        const { call, deliver } = await startEffects(one('Put', { url: `${url}/$(name)`, text: 'x' }));
        const { headers } = await call('e', { name: 'a' });
        const next = Object.entries(headers).filter(([name]) => !name.startsWith('result-'));
        await deliver({ node: 'e', body: '{"name":"b"}', headers: Object.fromEntries(next) });
        expect(await names()).toEqual(['a', 'b']);
    });

    test.each([localFolder, sftpFolder, s3Folder])(
        'with overwrite false, one of many at once gets the name: %p',
        async (start) => {
            const { url, args, get, names } = await start();
            const { call } = await startEffects(
                one('Put', { ...args, url: `${url}/new/f`, text: '$(name)', overwrite: false }),
            );
            const statuses = await Promise.all(
                [...'abcdefgh'].map(async (name) => (await call('e', { name })).headers['effect-status']),
            );
            expect(statuses.toSorted()).toEqual(['200', ...Array(7).fill('409')]);
            expect([await names(), String(await get('new/f'))]).toEqual([
                ['new/f'],
                'abcdefgh'[statuses.indexOf('200')],
            ]);
        },
    );
});

describe('a web server', () => {
    test('gets the query and the credentials, and a file that holds them keeps its bytes', async () => {
        const api = await startApi({ body: `the password is ${PASSWORD}`, headers: { 'content-type': 'text/x-note' } });
        const { call } = await startEffects({
            authentication: { basic },
            ...one('Get', { url: `${api.url}/a.txt?of=$(name)` }, { authentication: 'basic' }),
        });
        const reply = await call('e', { name: 'a&b' });
        expect([reply.json.filename, reply.json.contentType, textOf(reply)]).toEqual([
            'a.txt',
            'text/x-note',
            `the password is ${PASSWORD}`,
        ]);
        expect(api.requests).toMatchObject([
            { url: '/a.txt?of=a%26b', headers: { authorization: expect.stringMatching(/^Basic /) } },
        ]);
    });

    test('that gives only whole files is asked once for all pages', async () => {
        const api = await startApi({ body: `id\n${'1\n'.repeat(30_000)}` });
        const { follow } = await startEffects(one('Read', { url: `${api.url}/a.csv` }));
        const pages = await follow('e');
        expect([pages.length > 1, pages.flatMap(({ items }) => items).length, api.requests.length]).toEqual([
            true,
            30_000,
            1,
        ]);
    });

    test('that never ends is cut off at the limit, and its Retry-After is kept', async () => {
        const api = await startApi(({ path }, response) => {
            if (path === '/busy') return { status: 429, headers: { 'retry-after': '77' } };
            response.write(Buffer.alloc(100_000));
        });
        const { call } = await startEffects(one('Get', { url: `${api.url}/$(name)` }), {
            env: { MAX_MESSAGE_BYTES: '10000' },
        });
        expect((await call('e', { name: 'endless' })).headers['effect-status']).toBe('413');
        expect((await call('e', { name: 'busy' })).headers['repeat-interval']).toBe('77');
    });
});

describe('offline', () => {
    const config = {
        effects: {
            list: fileEffect(
                'List',
                { url: '$(env:BANK_SFTP_URL)/in/*.csv', hostKey: '$(env:BANK_HOST_KEY)' },
                { split: '' },
            ),
            put: fileEffect('Put', { url: 'file:out/$(name)', rows: [{ a: 1 }] }),
            move: fileEffect('Move', {
                url: '$(env:BUCKET)/$(name)',
                to: '$(env:BUCKET)/done/',
                endpoint: '$(env:ENDPOINT)',
            }),
            get: fileEffect('Get', { url: '$(env:BUCKET)/$(name)', endpoint: '$(env:ENDPOINT)' }),
        },
    };

    test('a dry run says what would be done, with no password, and touches nothing', async () => {
        const [cwd, server] = [tempFolder({ 'connectors/files.json': config }), await startSftp()];
        const dry = (node: string) =>
            runCli(['call', node, '--dry-run', '--data', '{"name":"a.csv"}'], {
                cwd,
                env: { BANK_SFTP_URL: server.url },
            });
        const [list, put] = await Promise.all([dry('list'), dry('put')]);
        expect(list.stdout).toContain(`${server.shown}/in/*.csv`);
        expect(put.stdout).toMatch(/file:out\/a.csv[^]*text/);
        expect([server.logins, await onDisk(cwd).names()]).toEqual([0, ['connectors/files.json']]);
    });

    test('describe and check show no password, written or from a variable', async () => {
        const copy = fileEffect('Copy', { url: 'sftp://shop:first%2Fword@files.test/a', to: '$(env:BUCKET)/in/' });
        const options = {
            cwd: tempFolder({ 'connectors/files.json': { effects: { copy } } }),
            env: { BUCKET: 's3://key:second-word@b' },
        };
        const outputs = await Promise.all(
            [['describe', 'copy'], ['describe', 'copy', '--json'], ['check'], ['call', 'copy', '--dry-run']].map(
                (args) => runCli(args, options),
            ),
        );
        expect(outputs[0]!.stdout).toMatch(/File.Copy.*files.test\/a\n.*goes on from where it was cut off/);
        expect(outputs[3]!.stdout).toContain('s3://b/in/');
        expect(JSON.stringify(outputs)).not.toMatch(/(first|second).{1,3}word/);
    });

    test('recorded calls pass as cases with no server, and hold no credential', async () => {
        const [cwd, sftp, s3] = [tempFolder({ 'connectors/files.json': config }), await sftpFolder(), await s3Folder()];
        await Promise.all([sftp.put('in/a.csv', 'a'), s3.put('a.csv', 'a')]);
        const env = {
            BANK_SFTP_URL: sftp.url,
            BANK_HOST_KEY: sftp.server.hostKey,
            BUCKET: s3.url,
            ENDPOINT: s3.args.endpoint,
        };
        for (const node of ['list', 'get', 'move', 'put']) {
            const { code, stderr } = await runCli(['call', node, '--record', '--data', '{"name":"a.csv"}'], {
                cwd,
                env,
            });
            expect([code, stderr]).toEqual([0, expect.not.stringMatching(/does not pass|Check it/)]);
        }
        const cases = readFileSync(join(cwd, 'connectors/files.test.json'), 'utf8');
        expect(cases).toContain('"base64": "YQ=="');
        expect(cases).not.toMatch(/pass.{1,3}word|secret.{1,3}key/);
        expect(JSON.stringify(JSON.parse(cases).cases.map(({ expect }: any) => expect.requests))).not.toContain(cwd);
        expect((await runCli(['test'], { cwd })).stdout).toContain('4 passed, 0 failed');
    });
});
