import { type Command, Option } from 'commander';
import { abortOnSignals } from '../../base/signals';
import { formatProblems } from '../../config/problems';
import { type Platform, PLATFORMS } from '../../topology/runner/types';
import { connectorsOf, readApplicationSettings, readData, tell } from '../common';

interface RunOptions {
    readonly data?: string;
    readonly text?: boolean;
    readonly json?: boolean;
    readonly verbose?: boolean;
    readonly start?: string;
    readonly user?: string;
    readonly settings?: string;
    readonly offline?: boolean;
    readonly platform: Platform;
    readonly realTime?: boolean;
    readonly restartBridge?: boolean;
}

export function declare(program: Command): void {
    program
        .command('run')
        .description('run a topology on the local runner, with a trace')
        .argument('<topology>', 'a .tplg or .tplg.json file, or the name of one in topologies/')
        .option('--data <json>', 'the body: JSON, @FILE, or @- for standard input (default: {})')
        .option('--text', 'take --data as text that need not be JSON')
        .option('--json', 'print one JSON document instead of the trace')
        .option('--verbose', 'show every step, with its body')
        .option('--start <node>', 'the start node, when there are several')
        .option('--user <name>', 'the user who starts the run (default: orchesty)')
        .option('--settings <json>', "the user's settings for applications: JSON or @FILE")
        .option('--offline', 'call nothing: each request gets its reply from the test cases')
        .addOption(new Option('--platform <version>', 'the Orchesty to behave like').choices(PLATFORMS).default('3.0'))
        .option('--real-time', 'wait as long between repeats as Orchesty does')
        .option('--restart-bridge', "pass on each node's first result twice, as a bridge that restarts does")
        .action((topology: string, options: RunOptions, command: Command) =>
            run(connectorsOf(command), topology, options),
        );
}

async function run(connectors: string, topology: string, options: RunOptions): Promise<void> {
    const body = readData(options.data, options.text);
    const settings = readApplicationSettings(options.settings);
    const { runTopology } = require('../../topology/local-run') as typeof import('../../topology/local-run');
    const { findTopologyFile } = require('../../topology/find') as typeof import('../../topology/find');
    const { JsonPrinter } = require('../../topology/trace/json') as typeof import('../../topology/trace/json');
    const { TextPrinter } = require('../../topology/trace/text') as typeof import('../../topology/trace/text');
    const cases = (): typeof import('../../cases/offline-run') =>
        require('../../cases/offline-run') as typeof import('../../cases/offline-run');
    const write = (text: string): void => void process.stdout.write(text);
    const signal = abortOnSignals();
    const summary = await runTopology({
        ...options,
        connectors,
        topology: findTopologyFile(topology, connectors),
        body,
        settings,
        offline: options.offline ? await cases().offlineRun(connectors, process.env) : undefined,
        printer: options.json ? new JsonPrinter(write) : new TextPrinter(write, options.verbose),
        signal,
        onWarnings: (warnings) => tell(formatProblems(warnings)),
        onEntry: (entry) => {
            // A reader of the document sees nothing until the run ends, and the run cannot end without this URL.
            if (options.json && entry.type === 'wait')
                tell(`${entry.node} waits for a callback at ${entry.callbackUrl}`);
        },
    });
    if (!summary.ok) process.exitCode = 1;
}
