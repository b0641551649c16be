import { execFile } from 'node:child_process';
import { appendFileSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSettings } from '../../src/base/settings';
import { tempFolder } from '../support/cleanup';
import { ROOT } from '../support/cli';
import { startEffects } from '../support/worker';

/** Runs `script` beside a copy of the SDK that calls itself 5.9.9, after `change` has been made to its `dist/lib`. */
function besideSdk(change: (lib: string) => void, script: string, env = {}) {
    const cwd = tempFolder();
    const [ours, sdk] = ['orchesty-effects', '@orchesty/nodejs-sdk'].map((name) => join(cwd, 'node_modules', name));
    const isCode = (path: string) => !/\.(ts|map)$/.test(path);
    for (const name of ['package.json', 'dist'])
        cpSync(join(ROOT, name), join(ours!, name), { recursive: true, filter: isCode });
    const installed = join(ROOT, 'node_modules/@orchesty/nodejs-sdk');
    cpSync(join(installed, 'dist/lib'), join(sdk!, 'dist/lib'), { recursive: true, filter: isCode });
    writeFileSync(join(sdk!, 'package.json'), JSON.stringify({ version: '5.9.9', main: 'dist/lib/index.js' }));
    change(join(sdk!, 'dist/lib'));
    const NODE_PATH = [join(installed, 'node_modules'), join(ROOT, 'node_modules')].join(':');
    return new Promise<string>((resolve) =>
        execFile(process.execPath, ['-e', script], { cwd, env: { NODE_PATH, ...env } }, (_, stdout, stderr) =>
            resolve(stdout + stderr),
        ),
    );
}

const LISTEN = `require('orchesty-effects').listen({ port: 0 }).then((worker) => worker.close())`;

test.each([
    ['module Annotation', (lib: string) => rmSync(join(lib, 'Utils/Annotation.js'))],
    ['ABatchNode', (lib: string) => writeFileSync(join(lib, 'Batch/ABatchNode.js'), '')],
    [
        'CurlSender.handleByResultCode',
        (lib: string) =>
            appendFileSync(
                join(lib, 'Transport/Curl/CurlSender.js'),
                '\ndelete exports.default.prototype.handleByResultCode',
            ),
    ],
])('an SDK with no %s stops the start, and its version is named', async (part, change) => {
    expect(await besideSdk(change, LISTEN)).toContain(`@orchesty/nodejs-sdk 5.9.9 has no ${part}. `);
});

test('a worker that expects the tunnel of SDK 5 does not start on a port that nobody calls', async () => {
    expect(await besideSdk(() => {}, LISTEN, { TUNNEL_ENABLED: 'true' })).toContain('opens a tunnel');
});

test("the cloud's default region is the SDK's", async () => {
    const change = (lib: string) =>
        appendFileSync(
            join(lib, 'Config/Config.js'),
            "\nexports.orchestyOptions.workerApi = exports.orchestyOptions.workerApi.replace('eu1', 'eu2')",
        );
    const script = `
        require('./node_modules/orchesty-effects/dist/orchesty/sdk');
        console.log(require('./node_modules/orchesty-effects/dist/base/settings').readSettings(process.env).backendUrl)`;
    expect(await besideSdk(change, script, { TENANT_ID: 'acme' })).toBe('https://api-acme.eu2.cloud.orchesty.io\n');
});

test('the tenants "docker" and "local" are not in the cloud', () => {
    expect(['docker', 'local'].map((TENANT_ID) => readSettings({ TENANT_ID }))).toMatchObject([
        { workerApiUrl: 'http://worker-api:8080', startingPointUrl: 'http://starting-point:8080' },
        { workerApiUrl: 'http://127.0.0.1:8081', backendUrl: 'http://127.0.0.1:8080' },
    ]);
});

test("a hand-written node's audit checkpoint is on its answer, also when it throws", async () => {
    const module = `
        import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
        export default class Audited extends AConnector {
            getName() { return 'audited'; }
            getAuditCheckpoint() { return { role: 'process_exit', fields: ['id'] }; }
            processAction(dto) { if (dto.getJsonData().fails) throw new Error('No.'); return dto; }
        }`;
    const { call } = await startEffects({}, { files: { 'audited.ts': module } });
    const replies = await Promise.all([false, true].map((fails) => call('audited', { fails })));
    expect(replies.map(({ code, headers }) => [code, headers['audit-checkpoint']])).toEqual(
        ['0', '1006'].map((code) => [code, '{"role":"process_exit","fields":["id"]}']),
    );
});

test("the SDK's packages for applications load when they are first used, and then work", async () => {
    const script = `
        const { ApplicationInstall, OAuth2Provider, requireFromSdk } = require('./node_modules/orchesty-effects/dist/orchesty/sdk');
        const loaded = () => ['simple-oauth2', 'luxon'].map((name) => requireFromSdk.resolve(name) in require.cache);
        const before = loaded();
        const { default: Dto } = requireFromSdk('./Authorization/Provider/Dto/OAuth2Dto');
        const install = new ApplicationInstall().setSettings({ authorization_form: { client_id: 'a', client_secret: 'b' } });
        install.toArray();
        const dto = new Dto(install, 'https://login.test/authorize', 'https://login.test/token');
        const url = new OAuth2Provider('https://backend.test').authorize(dto, ['read']);
        console.log(JSON.stringify([before, loaded(), url.split('&', 2)]))`;
    expect(JSON.parse(await besideSdk(() => {}, script))).toEqual([
        [false, false],
        [true, true],
        ['https://login.test/authorize?response_type=code', 'client_id=a'],
    ]);
});
