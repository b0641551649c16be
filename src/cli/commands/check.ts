import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { count, errorsIn, formatProblems } from '../../config/problems';
import { connectorsOf, isWithin, tell, UsageError } from '../common';

export function declare(program: Command): void {
    program
        .command('check')
        .description('report every mistake in the configuration and in the topologies given')
        .argument('[topology...]', 'topology files or folders')
        .action((topologies: string[], _options, command: Command) => check(connectorsOf(command), topologies));
}

/** None for a part of the configuration, which is checked anyway. Other configuration must not pass unread. */
function topologiesAt(given: string, connectors: string): string[] {
    const { findTopologyFile } = require('../../topology/find') as typeof import('../../topology/find');
    const { isFolder, TOPOLOGY_FOLDER, topologyFilesIn } =
        require('../../topology/read') as typeof import('../../topology/read');
    const { findConnectorFiles } = require('../../config/files') as typeof import('../../config/files');
    const isConfiguration = existsSync(given) && isWithin(connectors, given) && !/\.tplg(?:\.json)?$/i.test(given);
    if (!isFolder(given)) return isConfiguration ? [] : [findTopologyFile(given, connectors)];
    const folder = [given, join(given, TOPOLOGY_FOLDER)].find((path) => topologyFilesIn(path).length > 0);
    if (folder !== undefined) return [folder];
    if (isConfiguration) return [];
    if (findConnectorFiles([given]).documents.length === 0) return [given];
    throw new UsageError(`"${given}" holds no topology. To check its configuration, use --connectors ${given}.`);
}

async function check(connectors: string, topologies: string[]): Promise<void> {
    const { inspectRuntime } = require('../../loading/load') as typeof import('../../loading/load');
    const paths = topologies.flatMap((given) => topologiesAt(given, connectors));
    const runtime = inspectRuntime({ connectors });
    const { pollingWarnings } = require('../../topology/polling') as typeof import('../../topology/polling');
    const problems = [...runtime.problems, ...pollingWarnings(runtime.nodes)];
    const checked = [count(runtime.nodes.size, 'node')];
    if (paths.length > 0) {
        const { checkTopologyFiles } = require('../../topology/check') as typeof import('../../topology/check');
        const found = checkTopologyFiles(paths, runtime.summaries);
        problems.push(...found.problems);
        checked.push(count(found.files.length, 'topology file'));
    }
    await runtime.close();
    if (problems.length > 0) tell(formatProblems(problems));
    if (errorsIn(problems).length > 0) process.exitCode = 1;
    else tell(`No mistakes in ${checked.join(' and ')}.`);
}
