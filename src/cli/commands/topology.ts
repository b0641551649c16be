import { basename, dirname, join } from 'node:path';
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
    readonly poll?: boolean;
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
        .usage("<name> 'start -> a -> b' [line...] [options]")
        .argument('<name>', "the topology's name")
        .argument('<line...>', 'quoted lines, or @FILE with one on each line')
        .option('--out <folder>', 'where to write (default: topologies)')
        .option('--worker <name>', 'the name under which the worker is registered (default: worker)')
        .option('--worker-url <host:port>', 'its address, for 2.1 (default: NAME:8080)')
        .option('--poll', 'give no wait a "resume", and so leave the configuration as it is')
        .option('--force', 'replace files that exist')
        // For an arrow that is an argument of its own.
        .allowUnknownOption()
        .addHelpText('after', EXAMPLES)
        .action((name: string, lines: string[], options: WriteOptions, command: Command) =>
            create(connectorsOf(command), name, lines, options),
        );
    topology
        .command('convert')
        .description('write a .tplg file as .tplg.json, or the reverse')
        .argument('<file>', 'the topology')
        .argument('[target]', 'the file or folder to write (default: beside the file)')
        .option('--out <path>', 'the same as the target')
        .option('--stdout', 'print the result instead')
        .option('--worker <name>', 'move every node to the worker of this name')
        .option('--worker-url <host:port>', 'and of this address, for 2.1')
        .option('--force', 'replace a file that exists')
        .action((file: string, target: string | undefined, options: WriteOptions, command: Command) =>
            convert(connectorsOf(command), file, { ...options, out: target ?? options.out }),
        );
}

function checkWorkerUrl({ workerUrl }: WriteOptions): void {
    if (workerUrl?.includes('/'))
        throw new UsageError('--worker-url is a host and port with no scheme, such as worker:8080.');
}

/** Arguments are lines, unless they are the words of one: nodes in their order, with or without arrows between. */
function sketchText(given: readonly string[]): string {
    const unknown = given.find((word) => /^--?\w/.test(word));
    if (unknown !== undefined) throw new UsageError(`Unknown option ${unknown}. Add --help to list the options.`);
    if (given.includes('->')) return given.join(' ');
    return given.join(given.some((line) => /->|→|\n/.test(line)) ? '\n' : ' -> ');
}

/** The name, or `--out`, may be a file's. */
function destinationOf(given: string, out: string | undefined): { name: string; folder: string } {
    const { isFolder, isTopologyFileName, nameOf, TOPOLOGY_FOLDER } =
        require('../../topology/read') as typeof import('../../topology/read');
    if (out !== undefined && isTopologyFileName(out)) return { name: nameOf(out), folder: dirname(out) };
    const isPath = basename(given) !== given && (isTopologyFileName(given) || isFolder(dirname(given)));
    const name = isTopologyFileName(given) ? nameOf(given) : slug(isPath ? basename(given) : given);
    return { name, folder: out ?? (isPath ? dirname(given) : TOPOLOGY_FOLDER) };
}

async function create(connectors: string, givenName: string, given: string[], options: WriteOptions): Promise<void> {
    const { loadRuntime } = require('../../loading/load') as typeof import('../../loading/load');
    const { checkTopology } = require('../../topology/check') as typeof import('../../topology/check');
    const { FORMATS, readSource, readTopologies, TOPOLOGY_FOLDER, topologyFilesIn } =
        require('../../topology/read') as typeof import('../../topology/read');
    const { parseSketch } = require('../../topology/sketch') as typeof import('../../topology/sketch');
    const { pollingWarnings } = require('../../topology/polling') as typeof import('../../topology/polling');
    const { ResumePlan } = require('../../topology/resume-plan') as typeof import('../../topology/resume-plan');
    const { wire } = require('../../topology/wiring') as typeof import('../../topology/wiring');
    const { losses, saveTopology } = require('../../topology/write') as typeof import('../../topology/write');
    checkWorkerUrl(options);
    const { name, folder } = destinationOf(givenName, options.out);
    if (name === '' || givenName.includes('->'))
        throw new UsageError("The name comes first, as in: topology new orders 'start -> order.get'");
    const file = given.length === 1 && given[0]?.startsWith('@') ? given[0].slice(1) : undefined;
    const lines = (file === undefined ? sketchText(given) : readSource(file)).split(/\r\n?|\n/);
    const runtime = loadRuntime({ connectors });
    await runtime.close();

    const catalogue = new Map(runtime.summaries);
    const sketch = parseSketch(lines, { ...options, name, file: file ?? 'line', catalogue });
    const others = readTopologies(topologyFilesIn(folder)).topologies;
    const resumes = new ResumePlan(runtime.nodes, catalogue);
    const notes = wire(sketch, () => {
        if (!options.poll)
            resumes.plan(sketch.topology, [...others, ...readTopologies(topologyFilesIn(TOPOLOGY_FOLDER)).topologies]);
    });
    const { topology } = sketch;
    const problems = [
        ...checkTopology(topology, catalogue, others),
        ...pollingWarnings(runtime.nodes, resumes.polling(topology)),
    ];
    if (errorsIn(problems).length > 0) throw new ProblemsError(problems);
    const paths = FORMATS.map((format) => join(folder, name + format));
    saveTopology(topology, paths, options.force);
    resumes.save();
    if (name !== givenName) notes.unshift(`Orchesty knows this topology as "${name}".`);
    for (const note of [...resumes.notes, ...notes, ...losses(topology, '.tplg.json')]) tell(note);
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

function convert(connectors: string, given: string, options: WriteOptions): void {
    const { checkReferences } = require('../../topology/check') as typeof import('../../topology/check');
    const { findTopologyFile } = require('../../topology/find') as typeof import('../../topology/find');
    const { formatOf, isTopologyFileName, readTopology } =
        require('../../topology/read') as typeof import('../../topology/read');
    const { losses, saveTopology, writeTopology } =
        require('../../topology/write') as typeof import('../../topology/write');
    checkWorkerUrl(options);
    const file = findTopologyFile(given, connectors);
    const topology = withWorker(readTopology(file), options);
    const problems = checkReferences(topology);
    if (problems.length > 0) throw new ProblemsError(problems);
    const { out = dirname(file) } = options;
    const other = formatOf(file) === '.tplg' ? '.tplg.json' : '.tplg';
    const target = isTopologyFileName(out) ? out : join(out, topology.name + other);
    const format = formatOf(target);
    if (options.stdout || out === '-') {
        process.stdout.write(writeTopology(topology, format));
    } else {
        saveTopology(topology, [target], options.force);
        print(target);
    }
    losses(topology, format).forEach(tell);
}
