import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import type { Document } from '../../config/document';
import { count } from '../../config/problems';
import type { Imported } from '../../importers/layout';
import type { OpenApiImportOptions } from '../../importers/openapi';
import { print, tell, UsageError } from '../common';

interface SharedOptions {
    readonly name?: string;
    readonly yaml?: boolean;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function declare(program: Command): void {
    const command = program
        .command('import')
        .description('write configuration from an OpenAPI description or a curl command');
    command
        .command('openapi')
        .description('one effect for each operation of a Swagger 2.0 or OpenAPI 3 description')
        .argument('<file>', 'a JSON or YAML file, or - for standard input')
        .option('--name <name>', "starts the names of the effects and variables (default: from the API's title)")
        .option('--base-url <url>', "replaces the description's server")
        .option('--tag <tag>', 'only operations with this tag; may be repeated', collect)
        .option('--operation <id>', 'only this operation, by id or as "GET /path"; may be repeated', collect)
        .option('--follow-refs', 'read the other local files that $ref names')
        .option('--yaml', 'write YAML instead of JSON')
        .action(openApi);
    command
        .command('curl')
        .description('an effect that sends what a curl command sends')
        .argument('[command...]', 'the command, in quotes or not; without it, standard input is read')
        .option('--name <id>', 'the id of the effect (default: from the URL)')
        .option('--yaml', 'write YAML instead of JSON')
        .allowUnknownOption()
        .action(curl);
}

function openApi(file: string, options: OpenApiImportOptions & SharedOptions): void {
    const { importOpenApi } = require('../../importers/openapi') as typeof import('../../importers/openapi');
    const { isAbsoluteUrl } =
        require('../../importers/openapi/servers') as typeof import('../../importers/openapi/servers');
    checkName(options);
    if (options.baseUrl !== undefined && !isAbsoluteUrl(options.baseUrl))
        throw new UsageError('--base-url must be a URL such as https://api.example.com/v1.');
    if (/^https?:\/\//i.test(file))
        throw new UsageError('A description is read from a file. Download it first, or pipe it to "import openapi -".');
    report(importOpenApi(readDescription(file), options), options);
}

function readDescription(file: string): Document {
    const { parseDocument, readDocument } = require('../../config/document') as typeof import('../../config/document');
    if (file !== '-') return readDocument(file);
    const text = readInput();
    return parseDocument(/^\s*\{/.test(text) ? 'stdin.json' : 'stdin.yaml', text);
}

function curl(words: string[], options: SharedOptions): void {
    const { importCurl } = require('../../importers/curl') as typeof import('../../importers/curl');
    checkName(options);
    if (words.length === 0 && process.stdin.isTTY) tell('Paste the command, then press Enter and Ctrl-D.');
    const [only = '-'] = words;
    report(importCurl(words.length > 1 ? words : only === '-' ? readInput() : only, options), options);
}

function readInput(): string {
    const bytes = readFileSync(0);
    try {
        return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    } catch {
        throw new Error('Standard input is not UTF-8 text. Save it as UTF-8.');
    }
}

function checkName({ name }: SharedOptions): void {
    if (name !== undefined && !/^[A-Za-z\d][\w.-]*$/.test(name))
        throw new UsageError('--name takes letters, digits and . _ - only, and starts with a letter or digit.');
}

function report({ configuration, notes, variables }: Imported, { yaml }: SharedOptions): void {
    const { asJson, asYaml } = require('../../importers/layout') as typeof import('../../importers/layout');
    print(yaml === true ? asYaml(configuration) : asJson(configuration));
    // Notes quote the description, whose control characters must not reach the terminal.
    for (const note of notes) tell(note.replace(/\p{Cc}/gu, ' '));
    // The description chooses these names, and could choose one that holds another service's secret.
    const named = variables.map((name) => (process.env[name] === undefined ? name : `${name} (already set here)`));
    tell(
        `Imported ${count(Object.keys(configuration.effects ?? {}).length, 'effect')}.${named.length > 0 ? ` Set ${named.join(', ')}.` : ''}`,
    );
}
