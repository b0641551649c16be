import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './support/cleanup';
import { ROOT, runCli } from './support/cli';

const SDK = '@orchesty/nodejs-sdk';
const HEAVY = [SDK, 'better-sqlite3', 'pg', 'mysql2', 'undici', 'nodemailer', 'zod'];

const LIST_MODULES = `process.on('exit', () =>
    require('node:fs').writeFileSync('modules.txt', Object.keys(require.cache).join('\\n')));`;

const query = (connection: string) => ({
    implementation: { id: 'Sql.Query', arguments: { connection, query: 'SELECT 1' } },
});

const effects = {
    postgres: query('postgres://127.0.0.1/shop'),
    mysql: query('mysql://127.0.0.1/shop'),
    sqlite: query('sqlite:shop.db'),
    constant: { implementation: { id: 'Const', arguments: { message: 'Hello' } } },
};

/** The files that a command has loaded when it ends. */
async function modulesOf(...args: string[]) {
    const cwd = tempFolder({ 'list-modules.js': LIST_MODULES, 'connectors/effects.json': { effects } });
    const { code, stderr } = await runCli(args, { cwd, env: { NODE_OPTIONS: '--require ./list-modules.js' } });
    expect({ code, stderr }).toMatchObject({ code: 0 });
    return readFileSync(join(cwd, 'modules.txt'), 'utf8').replaceAll('\\', '/');
}

async function packagesOf(...args: string[]) {
    return [...new Set((await modulesOf(...args)).match(/(?<=node_modules\/)(?:@[^/]+\/)?[^/]+/g))];
}

test('--help loads only the argument parser, and no table of the store', async () => {
    expect((await modulesOf('--help')).match(/dist\/(?:store|runtime)\/.*/g)).toEqual(['dist/store/states.js']);
    expect(await packagesOf('--help')).toEqual(['commander']);
});

test.each([
    ['SQL effects for every database', []],
    ['the examples', ['--connectors', join(ROOT, 'connectors'), join(ROOT, 'topologies/company-lookup.tplg')]],
])('check of %s loads neither the SDK nor a driver', async (_, args) => {
    const packages = await packagesOf('check', ...args);
    expect(packages).toContain('commander');
    expect(packages.filter((name) => HEAVY.includes(name))).toEqual([]);
});

test('a command that runs a node loads the SDK, and nothing for traces, metrics, MCP or OAuth2', async () => {
    const packages = await packagesOf('call', 'constant');
    expect(packages).toContain(SDK);
    expect(packages.filter((name) => /opentelemetry|prom-client|modelcontextprotocol|oauth2/.test(name))).toEqual([]);
});

test("a package that requires the library gets the command's own classes", async () => {
    const cwd = tempFolder({
        'node_modules/helper/index.js': `module.exports = require(${JSON.stringify(join(ROOT, 'dist'))});`,
        'connectors/same.ts': `
            import { EffectError } from 'orchesty-effects';
            if (require('helper').EffectError !== EffectError) throw new Error('There are two copies.');`,
        'connectors/effects.json': { effects },
    });
    expect(await runCli(['check'], { cwd })).toMatchObject({ code: 0, stderr: expect.not.stringContaining('copies') });
});

test("a module has all of zod, and the same as the library's", async () => {
    const cwd = tempFolder({
        'connectors/same.ts': `
            import { z } from 'zod';
            import { z as ours } from 'orchesty-effects';
            const { error } = z.email().safeParse('a', { error: z.locales.de().localeError });
            console.error(z === ours, error.issues[0].message);`,
        'connectors/effects.json': { effects },
    });
    expect(await runCli(['check'], { cwd })).toMatchObject({
        code: 0,
        stderr: expect.stringContaining('true Ungültig'),
    });
});
