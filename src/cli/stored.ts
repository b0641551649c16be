import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { Runtime } from '../loading/load';
import { connectorsOf, print, tell, UsageError } from './common';
import { table } from './table';

type Work = (runtime: Runtime, options: never, id: string) => Promise<void>;

const NO_STORE = "There is no store here yet. For a worker's store, use its folder or its EFFECTS_STORE.";

export function time(milliseconds: number): string {
    return new Date(milliseconds).toISOString().replace(/\.\d+/, '');
}

export function printTable(head: string[], rows: string[][]): void {
    if (rows.length > 0) print(table([head, ...rows]));
}

/** `list` is the default command, so it also gets the words that name no other. */
function refuseStrayWord({ args, parent }: Command): void {
    const word = args.find((given) => given !== 'list');
    if (word === undefined || parent === null) return;
    const names = parent.commands.map((command) => command.name());
    if (names.includes(word))
        throw new UsageError(`Options follow the command, as in: ${parent.name()} ${word} --help`);
    throw new UsageError(
        `"${parent.name()}" has no command "${word}". Use ${names.join(', ')}; "list" takes options such as --state.`,
    );
}

/** Runs a command that works on the store, which must be within reach when the configuration is broken or elsewhere. */
export async function withStore(command: Command, work: Work): Promise<void> {
    const { inspectRuntime } = require('../loading/load') as typeof import('../loading/load');
    const connectors = connectorsOf(command);
    const isAbsent = command.getOptionValueSourceWithGlobals('connectors') === 'default' && !existsSync(connectors);
    const runtime = inspectRuntime({ connectors: isAbsent ? [] : connectors });
    try {
        // The default store is relative, so the wrong folder would look like a worker with nothing in it.
        if (!(await runtime.host.store.exists())) tell(NO_STORE);
        await work(runtime, command.opts<never>(), command.args[0] ?? '');
    } finally {
        await runtime.close();
    }
}

/** Gives the function that adds such a command to `parent`. The one named `list` is the default. */
export function storeCommands(parent: Command): (name: string, description: string, work: Work) => Command {
    return (name, description, work) => {
        const isDefault = name === 'list';
        const command = parent.command(name, { isDefault }).description(description).allowExcessArguments(isDefault);
        return command.action(() => {
            if (isDefault) refuseStrayWord(command);
            return withStore(command, work);
        });
    };
}
