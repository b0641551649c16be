#!/usr/bin/env node
import { type Command, CommanderError, program } from 'commander';
import { messageOf, systemCodeOf } from '../base/errors';
import { loadEnvironmentFile, tell, UsageError } from './common';

// Each file declares its commands, and loads what they need only when one runs.
const COMMAND_FILES = [
    'serve',
    'check',
    'catalogue',
    'call',
    'run',
    'dev',
    'test',
    'waits',
    'import',
    'init',
    'topology',
];

async function main(): Promise<void> {
    const { version } = require('../../package.json') as { version: string };
    program
        .name('orchesty-effects')
        .description('Orchesty connectors written as configuration.')
        .version(version)
        .option('--connectors <path>', 'the folder or file that holds the configuration', 'connectors')
        .configureHelp({ showGlobalOptions: true })
        .exitOverride()
        .hook('preAction', loadEnvironmentFile);
    for (const file of COMMAND_FILES) {
        (require(`./commands/${file}`) as { declare(program: Command): void }).declare(program);
    }
    await program.parseAsync();
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => process.exit(systemCodeOf(error) === 'EPIPE' ? 0 : 1));

main().catch((error: unknown) => {
    if (error instanceof CommanderError) {
        process.exitCode = error.exitCode === 0 ? 0 : 2;
        return;
    }
    tell(messageOf(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
});
