import { ok } from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startServices } from '../examples/services';
import { type Figure, information, median, type Options, whole } from './harness/figure';
import { CLI, ROOT } from './harness/workers';

/** The arguments, and what the command must print. */
const COMMANDS: [string[], RegExp][] = [
    [['--help'], /Usage:/],
    [['check'], /No mistakes/],
    [['list'], /company\.name/],
    [['call', 'company.name', '--data', '{"cvr":"10000001"}'], /A\/S|ApS/],
    [['run', 'company-lookup', '--data', '{"customer":{"cvr":"10000001"}}'], /A\/S|ApS/],
    [['test'], /\d+ passed/],
];

/** How long each command takes on the example connectors, TypeScript extensions included. */
export async function run({ rounds }: Options): Promise<Figure[]> {
    const services = await startServices();
    const env = { ...services.environment, EFFECTS_STORE: 'sqlite::memory:' };
    const times = COMMANDS.map((): number[] => []);
    try {
        for (let round = 0; round < rounds; round++) {
            for (const [position, [args, expected]] of COMMANDS.entries()) {
                const startedAt = performance.now();
                const { stdout, stderr } = await promisify(execFile)(process.execPath, [CLI, ...args], {
                    cwd: ROOT,
                    env,
                });
                times[position]!.push(performance.now() - startedAt);
                ok(expected.test(stdout + stderr), stdout + stderr);
            }
        }
    } finally {
        await services.close();
    }
    return COMMANDS.map(([[name]], position) =>
        information(`Command ${name}`, `${whole(median(times[position]!))} ms`),
    );
}
