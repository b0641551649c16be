import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { startApi } from '../support/api';
import { afterTest, eventually, tempFolder } from '../support/cleanup';
import { CLI, runCli, startServe } from '../support/cli';
import { clientOf, TOKEN } from './support';

const FREE_PORTS = { APP_PORT: '0', CALLBACK_PORT: '0', CONSOLE_PORT: '0' };
const project = (more = {}) => tempFolder({ 'connectors/effects.json': {}, ...more });

test('serve refuses CONSOLE_PORT without CONSOLE_TOKEN', async () => {
    expect(await runCli(['serve'], { cwd: project(), env: FREE_PORTS })).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('CONSOLE_TOKEN'),
    });
});

test('serve opens the console when it is asked to', async () => {
    const { output } = await startServe({ cwd: project(), env: { CONSOLE_PORT: '0', CONSOLE_TOKEN: TOKEN } });
    const url = `http://127.0.0.1:${/"consolePort":(\d+)/.exec(output())![1]}`;
    expect((await clientOf(url).ask('/api/nodes')).status).toBe(401);
    expect((await clientOf(url, TOKEN).ask('/api/nodes')).status).toBe(200);
});

test("without CONSOLE_PORT, serve loads none of the console's code", async () => {
    const cwd = project({
        // The bundle would hide which of its modules have run.
        'loaded.js': `
            require.cache[${JSON.stringify(join(CLI, '../bundle.js'))}] = {
                loaded: true,
                get exports() { return require(${JSON.stringify(join(CLI, '../program.js'))}); },
            };
            process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));`,
    });
    const { kill, output } = await startServe({
        cwd,
        env: { CONSOLE_TOKEN: TOKEN, NODE_OPTIONS: `-r ${join(cwd, 'loaded.js')}` },
    });
    await kill('SIGTERM');
    expect(output()).toContain(join('dist', 'orchesty', 'worker.js'));
    expect(output()).not.toContain(join('dist', 'console'));
});

test('dev prints its URLs, stays on loopback whatever APP_HOST says, and stops on a signal', async () => {
    const child = spawn(process.execPath, [CLI, 'dev'], {
        cwd: project(),
        env: { ...FREE_PORTS, APP_HOST: 'nowhere.invalid' },
    });
    afterTest(() => child.kill('SIGKILL'));
    let told = '';
    child.stderr.on('data', (chunk) => (told += chunk));
    const [, consoleUrl, workerUrl] = await eventually(() =>
        /Console +(http:\/\/127\.0\.0\.1:\d+)\nWorker +(http:\/\/127\.0\.0\.1:\d+)\nCallbacks +http:\/\/127\.0\.0\.1:/.exec(
            told,
        ),
    );
    expect((await clientOf(consoleUrl!).ask('/')).status).toBe(200);
    expect((await clientOf(workerUrl!).ask('/health')).status).toBe(200);
    child.kill('SIGINT');
    expect((await once(child, 'exit'))[0]).toBe(0);
});

test.each(['dev', 'serve'])('%s ends with a sentence when the port of the console is taken', async (command) => {
    const env = {
        ...FREE_PORTS,
        APP_HOST: '127.0.0.1',
        CONSOLE_TOKEN: TOKEN,
        CONSOLE_PORT: String((await startApi()).port),
    };
    expect(await runCli([command], { cwd: project(), env })).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('the port is in use. Choose another with CONSOLE_PORT.'),
    });
});
