import type { Command } from 'commander';
import { count, errorsIn, formatProblems } from '../../config/problems';
import { connectorsOf, tell } from '../common';

export function declare(program: Command): void {
    program
        .command('check')
        .description('report every mistake in the configuration and in the topologies given')
        .argument('[topology...]', 'topology files or folders')
        .action((topologies: string[], _options, command: Command) => check(connectorsOf(command), topologies));
}

async function check(connectors: string, topologies: string[]): Promise<void> {
    const { inspectRuntime } = require('../../runtime/load') as typeof import('../../runtime/load');
    const runtime = inspectRuntime({ connectors });
    const problems = [...runtime.problems];
    const checked = [count(runtime.nodes.size, 'node')];
    if (topologies.length > 0) {
        const { checkTopologyFiles } = require('../../topology/check') as typeof import('../../topology/check');
        const found = checkTopologyFiles(topologies, runtime.summaries);
        problems.push(...found.problems);
        checked.push(count(found.files.length, 'topology file'));
    }
    await runtime.close();
    if (problems.length > 0) tell(formatProblems(problems));
    if (errorsIn(problems).length > 0) process.exitCode = 1;
    else tell(`No mistakes in ${checked.join(' and ')}.`);
}
