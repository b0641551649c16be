import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { effect, project } from './support';

const effects = { a: effect('Const', { message: 'A' }), b: effect('Const', { message: 'B' }) };
const start = (folder = 'connectors') => project({ [`${folder}/c.json`]: { effects } });

test.each([[['a', 'b']], [['start', '->', 'a', '->', 'b']], [['start -> a; a -> b']]])(
    'topology new reads %j as a chain',
    async (words) => {
        const { run, read } = start();
        expect((await run('topology', 'new', 'flow', ...words)).code).toBe(0);
        expect(JSON.parse(read('topologies/flow.tplg.json')).connections).toHaveLength(2);
    },
);

test('a file name stands for that file, in topology new and convert', async () => {
    const { run, read } = start();
    expect((await run('topology', 'new', 'own/flow.tplg', 'a')).stdout).toBe('own/flow.tplg.json\nown/flow.tplg\n');
    expect((await run('topology', 'convert', 'own/flow.tplg', 'x.tplg.json')).stdout).toBe('x.tplg.json\n');
    await run('topology', 'convert', 'x', '--out', 'y.tplg');
    expect(read('y.tplg')).toMatch(/^<\?xml/);
});

test('a bare name finds the topologies beside the connectors, and a wrong one gets a suggestion', async () => {
    const { run } = start('shop/connectors');
    const at = ['--connectors', 'shop/connectors'];
    await run('topology', 'new', 'orders', 'a', '--out', 'shop/topologies', ...at);
    expect(await Promise.all([run(...at, 'run', 'orders'), run('check', 'orders', ...at)])).toMatchObject([
        { code: 0 },
        { code: 0 },
    ]);
    for (const command of ['run', 'check']) {
        const stderr = 'There is no topology "ordres". Did you mean "orders"?\n';
        expect(await run(command, 'ordres', ...at)).toMatchObject({ code: 1, stderr });
    }
});

test('check passes no configuration that it has not read', async () => {
    const { run } = project({ 'connectors/c.json': { effects }, 'other/d.json': { efects: {} } });
    expect(await Promise.all([run('check', 'connectors/c.json'), run('check', 'other')])).toMatchObject([
        { code: 0, stderr: 'No mistakes in 2 nodes.\n' },
        { code: 2, stderr: expect.stringContaining('--connectors other') },
    ]);
});

test('--record may stand before the id, and its file may be given to test as --connectors', async () => {
    const { run, cwd } = start();
    await run('call', '--record', 'a');
    expect(existsSync(join(cwd, 'connectors/c.test.json'))).toBe(true);
    expect((await run('test', '--connectors', 'connectors/c.test.json')).stdout).toContain('1 passed');
});

test.each([
    [['call'], 'Usage: orchesty-effects call <id>'],
    [['call', 'a', '{}'], '--data JSON'],
    [['call', 'a', '--name', 'x'], 'needs --record'],
    [['import', 'api.yaml'], 'import openapi|postman|curl'],
    [['topology', 'new', 'flow'], "'start -> a -> b'"],
    [['topology', 'new', 'flow', 'a', '--froce'], 'Unknown option --froce'],
    [['waits', 'shwo', '1'], 'no command "shwo"'],
    [['list', '--connectors', 'a', '--connectors', 'b'], 'given once'],
])('%j is wrong usage, and the right one is shown', async (words, hint) => {
    expect(await start().run(...words)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(hint) });
});

test('the options of waits may stand before "list"', async () => {
    expect(await start().run('waits', '--json', 'list')).toMatchObject({ code: 0, stdout: '[]\n' });
});

test.each([
    ['/hooks/catch/12/a8Kd93LmQz7XbV2nRt5YwP0c', false],
    ['/trigger/door/with/key/a8Kd93LmQz7XbV2nRt5YwP0c', false],
    ['/orders/a8Kd93LmQz7XbV2nRt5YwP0c', true],
])('import curl tells the key of a hook from the id of a record: %s', async (path, isKept) => {
    const { code, stdout } = await start().run('import', 'curl', `curl https://shop.example${path}`);
    expect([code, stdout.includes('a8Kd93')]).toEqual([0, isKept]);
});
