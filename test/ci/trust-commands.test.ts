import { project } from '../cli/support';
import { leaksBy, plantedProject } from '../trust/planted-project';

test('no command prints or records a secret', async () => {
    const { files, env, kinds } = await plantedProject();
    const { run, read } = project(files, env);
    const sending = kinds.filter((kind) => !['Key', 'Postgres', 'Mysql'].includes(kind));
    expect(await run('topology', 'new', 'all', ...sending.map((kind) => `start -> ${kind}`))).toMatchObject({
        code: 0,
    });
    const commands = [
        ['check'],
        ['list', '--json'],
        ['run', 'all'],
        ['run', 'all', '--json'],
        ...kinds.flatMap((kind) => [
            ['describe', kind],
            ['describe', kind, '--json'],
            ['call', kind, '--dry-run'],
            ...(kind === 'Key' ? [] : [['call', kind, '--record']]),
        ]),
    ];
    const texts: Record<string, string> = {};
    for (const command of commands) {
        const { code, stdout, stderr } = await run(...command);
        expect([command, code < 2]).toEqual([command, true]);
        texts[command.join(' ')] = stdout + stderr;
    }
    expect(leaksBy({ ...texts, recorded: read('connectors/a.test.json') })).toEqual({});
});
