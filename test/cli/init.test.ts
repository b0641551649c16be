import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { installedFrom } from '../../src/cli/project';
import { tempFolder } from '../support/cleanup';
import { ROOT, runCli } from '../support/cli';
import { project } from './support';

test('a new project checks, tests and runs at once, with no settings and nothing installed', async () => {
    const { run, read, cwd } = project({});
    expect((await run('init', 'Mine Ærø')).code).toBe(0);
    const inside = (...args: string[]) => runCli(args, { cwd: join(cwd, 'Mine Ærø') });
    expect(readdirSync(join(cwd, 'Mine Ærø'), { recursive: true })).toEqual(
        expect.arrayContaining([
            '.gitignore',
            '.env.example',
            'Dockerfile',
            'README.md',
            'topologies/welcome.tplg',
            'topologies/welcome.tplg.json',
        ]),
    );
    expect(JSON.parse(read('Mine Ærø/package.json'))).toMatchObject({
        name: expect.stringMatching(/^[a-z-]+$/),
        dependencies: { 'orchesty-effects': `file:${ROOT}` },
    });
    expect(
        await Promise.all([
            inside('check', 'topologies'),
            inside('test'),
            inside('run', 'welcome'),
            inside('run', 'topologies/welcome.tplg'),
        ]),
    ).toMatchObject([
        { code: 0, stderr: 'No mistakes in 2 nodes and 2 topology files.\n' },
        { code: 0, stdout: expect.stringContaining('4 passed, 0 failed') },
        { code: 0, stdout: expect.stringContaining('Hello, world!'), stderr: '' },
        { code: 0 },
    ]);
});

test('no file is replaced', async () => {
    const { run, read, cwd } = project({ 'package.json': 'mine', 'connectors/example.json': 'mine' });
    const { stderr } = await run('init');
    expect([read('package.json'), read('connectors/example.json'), existsSync(join(cwd, 'Dockerfile'))]).toEqual([
        'mine',
        'mine',
        true,
    ]);
    expect(stderr).toMatch(/left as they are: package\.json, connectors.example\.json\.[^]*npm install "file:/);
});

test.each([
    ['git+ssh://git@example.test/effects.git#abc', 'git+ssh://git@example.test/effects.git#abc'],
    ['git+https://ada:token@example.test/effects.git#abc', 'git+https://example.test/effects.git#abc'],
    ['file:effects.tgz', 'file:HOST/effects.tgz'],
    ['file:gone.tgz', 'file:HOST/node_modules/orchesty-effects'],
    [undefined, 'file:HOST/node_modules/orchesty-effects'],
])('a copy that npm took from %s gives the dependency %s', (resolved, dependency) => {
    const host = tempFolder({
        'effects.tgz': '',
        'node_modules/.package-lock.json': { packages: { 'node_modules/orchesty-effects': { resolved } } },
    });
    expect(installedFrom(join(host, 'node_modules/orchesty-effects'))).toBe(dependency.replace('HOST', host));
});
