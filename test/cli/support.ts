import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/cleanup';
import { runCli } from '../support/cli';

/** A project with these files. `run` splits nothing, and sends an argument that is no string as JSON. */
export function project(files: Record<string, unknown>, env: Record<string, string> = {}) {
    const cwd = tempFolder(files);
    const run = (...args: unknown[]) =>
        runCli(
            args.map((arg) => (typeof arg === 'string' ? arg : JSON.stringify(arg))),
            { cwd, env },
        );
    return { cwd, env, run, read: (name: string) => readFileSync(join(cwd, name), 'utf8') };
}

export function effect(id: string, args: object, more: object = {}, authentication?: string) {
    return { implementation: { id, arguments: args, authentication }, ...more };
}
