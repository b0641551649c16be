import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import type { Figure, Options } from './harness/figure';
import { CLI, ROOT } from './harness/workers';
import { CASES, runCases } from './messages';

/** Each is a file here that exports `run`. */
const GROUPS =
    'library pipelines jobs peers floor features embedded mcp cli inbound cache paging sizes xml start callbacks triggers commands language ledger csv files copies waits operations lists import tracing memory'.split(
        ' ',
    );
const NAMES = [...Object.keys(CASES), ...GROUPS];
const USAGE = `Usage: npm run bench -- [all | NAME...] [--rounds N]\nNames: ${NAMES.join(' ')}`;

function report({ name, figure, target, holds }: Figure): void {
    console.log(`${name.padEnd(50)} ${figure}${target && `  [target: ${target}; ${holds ? 'holds' : 'MISSED'}]`}`);
}

async function main(): Promise<void> {
    const { values, positionals } = parseArgs({
        options: { rounds: { type: 'string', default: '5' } },
        allowPositionals: true,
    });
    const options: Options = { rounds: Number(values.rounds) };
    const names = positionals.includes('all') ? NAMES : positionals.length === 0 ? ['lookup'] : positionals;
    if (!Number.isInteger(options.rounds) || options.rounds < 1 || names.some((name) => !NAMES.includes(name))) {
        console.error(USAGE);
        process.exitCode = 2;
        return;
    }
    if (!existsSync(CLI)) execSync('npm run build', { cwd: ROOT, stdio: ['ignore', 2, 2] });
    const machine = `Node ${process.version}, ${availableParallelism()} ${process.arch} cores`;
    console.error(`${machine}, load ${loadavg()[0]?.toFixed(1)}. µs are the worker's CPU for one message.`);
    if (names.some((name) => name in CASES)) await runCases(names, options, report);
    for (const group of GROUPS.filter((name) => names.includes(name))) {
        const { run } = require(`./${group}`) as { run(options: Options): Promise<Figure[]> };
        for (const figure of await run(options)) report(figure);
    }
}

main().catch((error: unknown) => {
    console.error(error);
    process.exitCode = 1;
});
