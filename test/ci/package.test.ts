import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/cleanup';
import { ROOT } from '../support/cli';

const NOWHERE = 'http://127.0.0.1:9';
const PLATFORM = {
    CRYPT_SECRET: 'test-secret',
    WORKER_API_HOST: NOWHERE,
    BACKEND_URL: NOWHERE,
    STARTING_POINT_URL: NOWHERE,
};
const USE = `
    const shout = defineTransformer({ name: 'shout', description: 'Upper case.', arguments: z.strictObject({}), create: () => (input) => input.text().toUpperCase() });
    const effects = registerEffects(container, { connectors: 'project/connectors', extensions: [shout] });
    // @ts-expect-error The types are real: a port is a number.
    const wrong: Parameters<typeof listen>[0] = { port: 'any' };
    void listen({ local: true }).then(async (worker) => {
        const listed = (await (await fetch(worker.url + '/connector/list')).json()) as { name: string }[];
        console.log(effects.names.length > 0 && effects.names.every((name) => listed.some((node) => node.name === name)));
        await worker.close();
    });`;
const IMPORTS = `
    import { defineTransformer, listen, registerEffects, z } from 'orchesty-effects';
    import { container, initiateContainer } from '@orchesty/nodejs-sdk';
    initiateContainer();`;

test('the packed package installs elsewhere, its new project runs, and the library loads with types from CommonJS and ES modules', () => {
    const home = tempFolder({
        'package.json': { private: true },
        'common.cts': IMPORTS + USE,
        'module.mts': IMPORTS + USE,
    });
    const run = (command: string, args: string[], cwd = home, env = {}) =>
        execFileSync(command, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' });

    const [{ filename, files }] = JSON.parse(
        run('npm', ['pack', '--ignore-scripts', '--json', '--pack-destination', home], ROOT).replace(/^[^[]*/, ''),
    );
    const paths: string[] = files.map(({ path }: { path: string }) => path);
    expect(paths).toEqual(
        expect.arrayContaining(['LICENSE', 'schema.json', 'dist/index.d.ts', 'dist/console/public/main.js']),
    );
    expect(paths.filter((path) => /^(src|test|bench|\.ci|\.data)\/|\.env$/.test(path))).toEqual([]);
    run('npm', ['install', `./${filename}`, '@types/node@20']);

    const command = join(home, 'node_modules/.bin/orchesty-effects');
    const project = join(home, 'project');
    run(command, ['init', 'project']);
    run(command, ['check', 'topologies'], project);
    expect(run(command, ['test'], project)).toMatch(/[1-9]\d* passed, 0 failed/);
    expect(run(command, ['run', `topologies/${readdirSync(join(project, 'topologies'))[0]}`], project)).toContain(
        '0 in the trash',
    );
    expect(run(command, ['waits', 'list', '--json'], project)).toContain('[]');

    run(join(ROOT, 'node_modules/.bin/tsc'), [
        '--strict',
        '--skipLibCheck',
        '--module',
        'node16',
        '--target',
        'es2022',
        'common.cts',
        'module.mts',
    ]);
    for (const file of ['common.cjs', 'module.mjs'])
        expect(run(process.execPath, [file], home, PLATFORM).trim()).toBe('true');
}, 1_200_000);
