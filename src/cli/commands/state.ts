import type { Command } from 'commander';
import type { Value } from '../../language/value';
import type { Runtime } from '../../loading/load';
import type { StateEntry, StateOperations } from '../../runtime/memory/operations';
import { json, print, readData, tell } from '../common';
import { wholeNumber } from '../options';
import { printTable, time, withStore } from '../stored';

interface Options {
    readonly limit: number;
    readonly after?: string;
    readonly ttl?: string;
    readonly all?: boolean;
    readonly json?: boolean;
}

type Work = (state: StateOperations, options: Options, given: readonly string[], runtime: Runtime) => Promise<void>;

const ID = ['<id>', 'an id that "state list" shows, such as once:invoice.create:A-17'] as const;
const MAX_SHOWN = 80;

export function declare(program: Command): void {
    const state = program
        .command('state')
        .description('show and change watermarks, caches, once keys, maps and the state of processes');
    const add = (name: string, description: string, work: Work): Command => {
        const command = state.command(name).description(description);
        return command.action(() =>
            withStore(command, (runtime, options: Options) => {
                const { StateOperations } =
                    require('../../runtime/memory/operations') as typeof import('../../runtime/memory/operations');
                return work(new StateOperations(runtime.host), options, command.args, runtime);
            }),
        );
    };
    add('list', 'list entries, in the order of their ids', list)
        .argument('[prefix]', 'how their ids start, such as cache or watermark:orders')
        .option('--limit <count>', 'the most to list, up to 1000', wholeNumber, 50)
        .option('--after <id>', 'go on from this id')
        .option('--json', 'print JSON');
    add('get', "print an entry's value as JSON", get)
        .argument(...ID)
        .option('--json', 'print the whole entry');
    add('set', "change an entry's value, or add an entry", set)
        .argument(...ID)
        .argument('<value>', 'JSON, plain text, @FILE or @-')
        .option('--ttl <duration>', 'how long it is kept, such as P30D');
    add('delete', 'remove an entry', remove)
        .argument(...ID)
        .option('--all', 'remove every entry whose id starts so');
}

function withTime(entry: StateEntry): object {
    return { ...entry, expiresAt: entry.expiresAt && time(entry.expiresAt) };
}

function shown({ status, caseId = '', value }: StateEntry): string {
    if (status !== undefined) return `(${status}, case ${caseId})`;
    const text = value === undefined ? '(long; see "state get")' : json().stringifyJson(value);
    return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

const list: Work = async (state, options, [prefix]) => {
    const { entries, next } = await state.list({ ...options, prefix });
    if (options.json) print(json().stringifyJson(entries.map(withTime), 2));
    else {
        const expiry = ({ expiresAt }: StateEntry): string => (expiresAt === undefined ? 'never' : time(expiresAt));
        printTable(
            ['ID', 'EXPIRES', 'VALUE'],
            entries.map((entry) => [entry.id, expiry(entry), shown(entry)]),
        );
        if (entries.length === 0) tell('No entries.');
    }
    if (next !== undefined) tell('There are more. Give the last id to --after.');
};

const get: Work = async (state, options, [id = '']) => {
    const entry = await state.get(id);
    if (!options.json && entry.status !== undefined) throw new Error(`"${entry.id}" has no value ${shown(entry)}.`);
    print(json().stringifyJson(options.json ? withTime(entry) : entry.value, 2));
};

function valueOf(given: string): Value {
    const { parseJson } = json();
    // A slip in a structure must not be stored as text.
    if (/^\s*[@[{"]/.test(given)) return parseJson(readData(given, false, 'The value'));
    try {
        return parseJson(given);
    } catch {
        return given;
    }
}

const set: Work = async (state, { ttl }, [id = '', value = ''], { nodes }) => {
    const [, kind, name = ''] = /^(cache|once):([\w.-]+)[:@]/.exec(id) ?? [];
    const definition = nodes.get(name)?.node.effect.definition;
    const own = kind === undefined ? undefined : definition?.[kind as 'cache' | 'once'];
    tell(`Set ${await state.set(id, valueOf(value), ttl ?? own?.ttl)}.`);
    if (kind !== undefined && own === undefined) tell(`Warning: no effect "${name}" here has "${kind}".`);
};

const remove: Work = async (state, { all }, [id = '']) => {
    tell(all ? `Entries deleted: ${await state.deleteAll(id)}.` : `Deleted ${await state.delete(id)}.`);
};
