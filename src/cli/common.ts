import { existsSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import type { Command } from 'commander';
import { messageOf } from '../base/errors';
import { readStandardInput, readTextFile } from '../config/text-file';
import { isRecord, kindOf, type ValueRecord } from '../language/value';
import type { Runtime } from '../loading/load';

/** The command line is wrong. The exit code is 2. */
export class UsageError extends Error {
    public override readonly name = 'UsageError';
}

export interface CommonOptions {
    readonly connectors: string;
}

export function connectorsOf(command: Command): string {
    return command.optsWithGlobals<CommonOptions>().connectors;
}

export function json(): typeof import('../language/json') {
    return require('../language/json') as typeof import('../language/json');
}

/** Data goes to stdout. */
export function print(text: string): void {
    process.stdout.write(`${text}\n`);
}

/** Everything else goes to stderr. */
export function tell(text: string): void {
    process.stderr.write(`${text}\n`);
}

/** Adds `.env` to the environment; a variable that is already set wins. */
export function loadEnvironmentFile(): void {
    if (!existsSync('.env')) return;
    const { parseEnvironmentFile } =
        require('../config/environment-file') as typeof import('../config/environment-file');
    for (const [name, value] of parseEnvironmentFile('.env')) process.env[name] ??= value;
}

/** The text of `--data`: JSON, `@FILE`, or `@-` for standard input. It is checked, and passed on as written. */
export function readData(data = '{}', isText = false, option = '--data'): string {
    const { parseJson } = require('../language/json') as typeof import('../language/json');
    const file = data.startsWith('@') ? data.slice(1) : undefined;
    let text: string;
    try {
        text = file === undefined ? data : file === '-' ? readStandardInput() : readTextFile(file);
    } catch (error) {
        throw new UsageError(messageOf(error));
    }
    try {
        // The node applies the configured limit on nesting.
        if (!isText) parseJson(text, Infinity);
        return text;
    } catch (error) {
        throw new UsageError(
            `${file === '-' ? 'Standard input' : (file ?? option)} cannot be used: ${messageOf(error)}.`,
        );
    }
}

export function readApplicationSettings(given: string | undefined): ValueRecord | undefined {
    if (given === undefined) return undefined;
    const { parseJson } = require('../language/json') as typeof import('../language/json');
    const settings = parseJson(readData(given, false, '--settings'));
    if (isRecord(settings)) return settings;
    throw new UsageError(`--settings must be an object, not ${kindOf(settings)}.`);
}

export function isWithin(folder: string, path: string): boolean {
    const way = relative(folder, path);
    return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

export function tellWarnings({ problems }: Runtime): void {
    const { formatProblems } = require('../config/problems') as typeof import('../config/problems');
    if (problems.length > 0) tell(formatProblems(problems));
}

const SHORTEST_GOOD_TOKEN = 16;

export function warnOfShortToken(name: string, token: string, warn: (sentence: string) => void): void {
    if (token.length < SHORTEST_GOOD_TOKEN)
        warn(`${name} is easy to guess. Give it at least ${SHORTEST_GOOD_TOKEN} random characters.`);
}
