import { join } from 'node:path';
import { parseEnvironmentFile } from '../../src/config/environment-file';
import { runCli } from '../support/cli';
import { tempFolder } from '../support/cleanup';
import { oneEffect } from '../support/worker';

const read = (text: string) => Object.fromEntries(parseEnvironmentFile(join(tempFolder({ '.env': text }), '.env')));

test.each([
    ['A=1', '1'],
    ['\uFEFFA=1\r\n', '1'],
    ['# note\n\n  export A = 1  \n', '1'],
    ['A=pass#word', 'pass#word'],
    ['A=value # note', 'value'],
    ['A= # note', ''],
    ['A="two words" # note', 'two words'],
    ["A='no \\n escape $B'", 'no \\n escape $B'],
    ['A="line\\nbreak \\"q\\" C:\\keys"', 'line\nbreak "q" C:\\keys'],
    ['A="first\r\nsecond"\nB=2', 'first\nsecond'],
    ['A=a=b==', 'a=b=='],
    ["A=it's", "it's"],
])('%j reads as %j', (text, value) => {
    expect(read(text).A).toBe(value);
});

test.each(['A: hunter22', 'A="hunter22', 'A=“hunter22”', 'hunter22'])(
    '%j is refused by line, without quoting it',
    (line) => {
        expect(() => read(`B=1\n\n${line}\nC=2`)).toThrow(/^[^\n]*\.env:3:1 (?!.*hunter22)[^\n]*\n1 problem/);
    },
);

test('commands read .env, and a variable that is already set wins', async () => {
    const cwd = tempFolder({
        '.env': 'A=1\nB=2\n',
        'connectors/e.json': oneEffect('Const', { message: '$(env:A)$(env:B)' }),
    });
    expect(await runCli(['call', 'e'], { cwd, env: { B: '3' } })).toMatchObject({ code: 0, stdout: '13\n' });
});
