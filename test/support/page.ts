import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { afterTest, eventually, tempFolder } from './cleanup';
import { CLI, ROOT } from './cli';

const SECTION = /^(authentication|apis|effects|activities|processes|pipelines|applications|callbacks|triggers|mcp):/;

/** A page's whole examples as a project's files: its configuration, and its test cases. Excerpts are left out. */
export function examplesIn(page: string) {
    const fences = readFileSync(join(ROOT, page), 'utf8').matchAll(/^```(yaml|jsonc)\n(.*?)^```/gms);
    return Object.fromEntries(
        Array.from(fences).flatMap(([, language, text], index): [string, string][] => {
            if (text!.startsWith('cases:')) return [[`example-${index}.test.yaml`, text!]];
            return language === 'jsonc' || SECTION.test(text!) ? [[`example-${index}.${language}`, text!]] : [];
        }),
    );
}

/**
 * Does what a page of the manual says, and gives the last commands' output. A fence is a file when "Save … as" leads up
 * to it, commands when it is `sh`, and lines of their output when it is `text`.
 */
export async function followPage(page: string, cwd: string, variables: Record<string, string> = {}) {
    const bin = tempFolder({
        'orchesty-effects': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
        npx: '#!/bin/sh\nexec "$@"\n',
    });
    for (const name of ['orchesty-effects', 'npx']) chmodSync(join(bin, name), 0o755);
    const env: Record<string, string> = { PATH: bin + delimiter + process.env.PATH, ...variables };
    let output = '';
    let background = 0;

    async function run(line: string, status: number) {
        const [, word, rest = ''] = /^(\S+) ?(.*)/.exec(line)!;
        if (word === 'cd') return void (cwd = join(cwd, rest));
        if (word === 'export')
            return void Object.assign(env, Object.fromEntries(rest.split(' ').map((pair) => pair.split('='))));
        const isBackground = line.endsWith('&');
        const child = spawn('sh', ['-c', isBackground ? `exec ${line.slice(0, -1)}` : line], { cwd, env });
        const closed = once(child, 'close');
        afterTest(() => (child.kill('SIGKILL'), closed));
        for (const stream of [child.stdout, child.stderr])
            stream.setEncoding('utf8').on('data', (text) => (output += text));
        if (isBackground) return void background++;
        expect({ line, status: (await closed)[0], output }).toEqual({ line, status, output });
    }

    for (const [, lead, language, text] of page.matchAll(/([^]*?)```(\w+)\n([^]*?)```/g)) {
        const file = /Save \w+ as `([^`]+)`:\s*$/.exec(lead!)?.[1];
        const lines = text!.trim().split('\n');
        if (file !== undefined) {
            mkdirSync(dirname(join(cwd, file)), { recursive: true });
            writeFileSync(join(cwd, file), text!);
        } else if (language === 'sh') {
            if (lead!.includes('`LINK`')) env.LINK = /http:\S+\/form\/\S+/.exec(output)![0];
            output = '';
            for (const line of lines) await run(line, lead!.includes('exits with 1') ? 1 : 0);
        } else if (language === 'text') {
            // The assertion below says more than the timeout would.
            if (background > 0)
                await eventually(() => lines.every((line) => output.includes(line)), 40_000).catch(() => {});
            for (const line of lines) expect(output).toContain(line);
        }
    }
    return output;
}
