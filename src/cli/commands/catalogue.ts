import type { Command } from 'commander';
import type { Runtime } from '../../loading/load';
import { connectorsOf, json, print } from '../common';
import { nodeNamed } from '../node-named';

interface FormatOptions {
    readonly json?: boolean;
}

export function declare(program: Command): void {
    program
        .command('list')
        .description('list the nodes')
        .option('--json', 'print them as JSON')
        .action((options: FormatOptions, command: Command) => show(command, (runtime) => list(runtime, options.json)));
    program
        .command('describe')
        .description("show a node's parameters, outcomes, routes and callback URL")
        .argument('<id>', 'the node')
        .option('--json', 'print it as JSON')
        .action((id: string, options: FormatOptions, command: Command) =>
            show(command, (runtime) => describe(runtime, id, options.json)),
        );
    program
        .command('schema')
        .description('print the JSON Schema of configuration and test files, with your own extensions')
        .action((_options, command: Command) => schema(connectorsOf(command)));
}

const descriptions = (): typeof import('../../describing/description') =>
    require('../../describing/description') as typeof import('../../describing/description');
const texts = (): typeof import('../catalogue-text') =>
    require('../catalogue-text') as typeof import('../catalogue-text');

async function show(command: Command, text: (runtime: Runtime) => string): Promise<void> {
    const { loadRuntime } = require('../../loading/load') as typeof import('../../loading/load');
    const runtime = loadRuntime({ connectors: connectorsOf(command) });
    await runtime.close();
    print(text(runtime));
}

function list(runtime: Runtime, asJson = false): string {
    const { describeNode } = descriptions();
    const nodes = [...runtime.summaries.keys()].sort().map((id) => describeNode(runtime, id));
    nodes.sort((left, right) => Number(left.origin === 'built-in') - Number(right.origin === 'built-in'));
    return asJson ? json().stringifyJson(nodes, 2) : texts().listText(nodes);
}

function describe(runtime: Runtime, id: string, asJson = false): string {
    const node = descriptions().describeNode(runtime, nodeNamed(runtime, id).id);
    const { nodeView } = require('../../console/node-view') as typeof import('../../console/node-view');
    return asJson ? json().stringifyJson(node, 2) : texts().descriptionText(node, nodeView(runtime, node.id));
}

/** Only modules are loaded: the schema is wanted most while the configuration has mistakes. */
function schema(connectors: string): void {
    const { schemaText } = require('../../cases/editor-schema') as typeof import('../../cases/editor-schema');
    print(schemaText(connectors));
}
