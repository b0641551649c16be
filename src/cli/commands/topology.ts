import { dirname } from 'node:path';
import type { Command } from 'commander';
import { errorsIn, formatProblems, ProblemsError } from '../../config/problems';
import { isAction, slug, type Topology } from '../../topology/model';
import { connectorsOf, print, tell, UsageError } from '../common';

interface WriteOptions {
    readonly out?: string;
    readonly worker?: string;
    readonly workerUrl?: string;
    readonly force?: boolean;
    readonly stdout?: boolean;
}

const EXAMPLES = `
Examples:
  topology new orders 'start -> order.get -> order.send' 'order.get -> on-fail -> user:review'
  topology new nightly 'cron:nightly(0 3 * * *) -> users.list -> user.save, user.mail'
  topology new orders @orders.txt`;

export function declare(program: Command): void {
    const topology = program.command('topology').description('write topology files, and convert between their formats');
    topology
        .command('new')
        .description('write NAME.tplg (2.1) and NAME.tplg.json (3.0) from lines of nodes joined by ->')
        .argument('<name>', "the topology's name")
        .argument('<line...>', 'quoted lines, or @FILE with one on each line')
        .option('--out <folder>', 'where to write (default: topologies)')
        .option('--worker <name>', 'the name under which the worker is registered (default: worker)')
        .option('--worker-url <host:port>', 'its address, for 2.1 (default: NAME:8080)')
        .option('--force', 'replace files that exist')
        .addHelpText('after', EXAMPLES)
        .action((name: string, lines: string[], options: WriteOptions, command: Command) =>
            create(connectorsOf(command), name, lines, options),
        );
    topology
        .command('convert')
        .description('write a .tplg file as .tplg.json, or the reverse')
        .argument('<file>', 'the topology')
        .option('--out <folder>', 'where to write (default: beside the file)')
        .option('--stdout', 'print the result instead')
        .option('--worker <name>', 'move every node to the worker of this name')
        .option('--worker-url <host:port>', 'and of this address, for 2.1')
        .option('--force', 'replace a file that exists')
        .action(convert);
}

function checkWorkerUrl({ workerUrl }: WriteOptions): void {
    if (workerUrl?.includes('/'))
        throw new UsageError('--worker-url is a host and port with no scheme, such as worker:8080.');
}

async function create(connectors: string, givenName: string, given: string[], options: WriteOptions): Promise<void> {
    const { loadRuntime } = require('../../runtime/load') as typeof import('../../runtime/load');
    const { checkTopology } = require('../../topology/check') as typeof import('../../topology/check');
    const { FORMATS, readSource, readTopologies, TOPOLOGY_FOLDER, topologyFilesIn } =
        require('../../topology/read') as typeof import('../../topology/read');
    const { parseSketch } = require('../../topology/sketch') as typeof import('../../topology/sketch');
    const { longWaitWarnings, wire } = require('../../topology/wiring') as typeof import('../../topology/wiring');
    const { losses, saveTopology } = require('../../topology/write') as typeof import('../../topology/write');
    checkWorkerUrl(options);
    const name = slug(givenName);
    if (name === '' || givenName.includes('->'))
        throw new UsageError("The name comes first, as in: topology new orders 'start -> order.get'");
    const file = given.length === 1 && given[0]?.startsWith('@') ? given[0].slice(1) : undefined;
    const lines = (file === undefined ? given.join('\n') : readSource(file)).split(/\r\n?|\n/);
    const runtime = loadRuntime({ connectors });
    await runtime.close();

    const sketch = parseSketch(lines, { ...options, name, file: file ?? 'line', catalogue: runtime.summaries });
    const notes = wire(sketch);
    const { topology } = sketch;
    const folder = options.out ?? TOPOLOGY_FOLDER;
    const others = readTopologies(topologyFilesIn(folder)).topologies;
    const problems = [...checkTopology(topology, runtime.summaries, others), ...longWaitWarnings(sketch)];
    if (errorsIn(problems).length > 0) throw new ProblemsError(problems);
    const paths = saveTopology(topology, FORMATS, folder, options.force);
    if (name !== givenName) notes.unshift(`Orchesty knows this topology as "${name}".`);
    for (const note of [...notes, ...losses(topology, '.tplg.json')]) tell(note);
    if (problems.length > 0) tell(formatProblems(problems));
    paths.forEach(print);
}

function withWorker(topology: Topology, { worker, workerUrl }: WriteOptions): Topology {
    if (worker === undefined && workerUrl === undefined) return topology;
    const nodes = topology.nodes.map((node) =>
        (node.worker ?? node.workerUrl ?? isAction(node))
            ? { ...node, worker: worker ?? node.worker, workerUrl }
            : node,
    );
    return { ...topology, nodes };
}

function convert(file: string, options: WriteOptions): void {
    const { checkReferences } = require('../../topology/check') as typeof import('../../topology/check');
    const { formatOf, readTopology } = require('../../topology/read') as typeof import('../../topology/read');
    const { losses, saveTopology, writeTopology } =
        require('../../topology/write') as typeof import('../../topology/write');
    checkWorkerUrl(options);
    const topology = withWorker(readTopology(file), options);
    const problems = checkReferences(topology);
    if (problems.length > 0) throw new ProblemsError(problems);
    const format = formatOf(file) === '.tplg' ? '.tplg.json' : '.tplg';
    if (options.stdout) process.stdout.write(writeTopology(topology, format));
    else saveTopology(topology, [format], options.out ?? dirname(file), options.force).forEach(print);
    losses(topology, format).forEach(tell);
}
