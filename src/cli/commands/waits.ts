import { type Command, Option } from 'commander';
import type { Runtime } from '../../loading/load';
import type { WaitEntry, WaitState } from '../../runtime/waits';
import { WAIT_STATES } from '../../store/states';
import { json, print, readData, tell, UsageError } from '../common';
import { wholeNumber } from '../options';
import { printTable, storeCommands, time } from '../stored';

interface Options {
    readonly state?: WaitState | 'all';
    readonly search?: string;
    readonly limit: number;
    readonly offset: number;
    readonly json?: boolean;
    readonly data?: string;
    readonly discard?: boolean;
    readonly topology?: string;
    readonly node?: string;
    readonly settled?: boolean;
    readonly happened?: boolean;
    readonly notHappened?: boolean;
    readonly note?: string;
    readonly value?: string;
}

const ID = ['<id>', "a wait's id, or a case id with one unfinished wait"] as const;

export function declare(program: Command): void {
    const waits = program.command('waits').description('list, show, complete, cancel, export or resume waits');
    const add = storeCommands(waits);

    paged(add('list', 'list the unfinished waits, newest first', list)).addOption(
        new Option('--state <state>', 'only waits in this state').choices([...WAIT_STATES, 'all']),
    );
    add('show', "print a wait with its message and its callbacks' data, keys masked", show)
        .argument(...ID)
        .option('--json', 'the default');
    add('complete', 'end a wait as a callback would', complete)
        .argument(...ID)
        .option('--data <json>', "the wait's fields, checked as a callback's are: JSON, @FILE or @-");
    add('cancel', 'end a wait with the outcome fail', cancel)
        .argument(...ID)
        .option('--discard', 'finish it without resuming its message');
    add('export', "print a wait's message, with its callbacks' data merged in", exportMessage).argument(...ID);
    add('resume', 'have the worker restart the message through a start node', resume)
        .argument(...ID)
        .option('--topology <name>', 'default: the one in the effect\'s "resume"')
        .option('--node <name>', 'a start node that leads straight to the waiting node');
    paged(add('uncertain', 'list the writes that may or may not have happened', listUncertain)).option(
        '--settled',
        'list those that have been settled',
    );
    add('settle', 'say whether an uncertain write happened, so that its message can go on', settle)
        .argument('<key>', 'its key')
        .option('--happened', 'its message then goes on, and nothing is sent')
        .option('--not-happened', 'a retry of its message then sends it')
        .option('--note <text>', 'how you know')
        .option('--value <json>', "with --happened, the node's value: JSON, @FILE or @-");
    add('dismiss', 'take an uncertain write off that list, with no outcome', dismiss).argument('<key>', 'its key');
}

function paged(command: Command): Command {
    return command
        .option('--search <text>', 'part of a case id, node or id')
        .option('--limit <count>', 'the most to list', wholeNumber, 50)
        .option('--offset <count>', 'how many to skip', wholeNumber, 0)
        .option('--json', 'print JSON');
}

function withTimes(entry: WaitEntry): object {
    const { openedAt, deadline, finishedAt } = entry;
    return { ...entry, openedAt: time(openedAt), deadline: time(deadline), finishedAt: finishedAt && time(finishedAt) };
}

async function list({ waits, host }: Runtime, options: Options): Promise<void> {
    const { entries, counts: all } = await waits.operations.page(options);
    if (options.json) {
        print(JSON.stringify(entries.map(withTimes), null, 2));
        return;
    }
    const stateOf = ({ state, ending, local }: WaitEntry): string =>
        `${state}${ending ? ` (${ending})` : ''}${local ? ', trial' : ''}`;
    printTable(
        ['ID', 'STATE', 'NODE', 'OPENED', 'DEADLINE', 'CASE'],
        entries.map((entry) => [
            entry.id,
            stateOf(entry),
            entry.node,
            time(entry.openedAt),
            time(entry.deadline),
            entry.caseId,
        ]),
    );
    const counts = Object.entries(all).filter(([, count]) => count > 0);
    tell(
        counts.length === 0 ? 'No waits.' : `Waits: ${counts.map(([state, count]) => `${count} ${state}`).join(', ')}.`,
    );
    await host.ledger.noticeDead();
    const uncertain = await host.store.uncertain.count();
    if (uncertain > 0) tell(`Uncertain writes: ${uncertain}. "waits uncertain" lists them.`);
}

async function show({ waits }: Runtime, _options: Options, id: string): Promise<void> {
    print(json().stringifyJson(withTimes(await waits.operations.show(id)), 2));
}

function tellEnded(verb: string, { id, state, mode }: WaitEntry): void {
    const next = mode === 'resume' ? 'A running worker resumes its message.' : 'Its message goes on at the next poll.';
    const stuck = 'Orchesty no longer asks for its message: use "waits resume" or "waits export".';
    tell(`${verb} the wait ${id}. ${state === 'abandoned' ? stuck : next}`);
}

async function complete({ waits, host }: Runtime, options: Options, id: string): Promise<void> {
    const data = json().parseJson(readData(options.data), host.settings.limits.nesting);
    tellEnded('Completed', await waits.operations.complete(id, data));
}

async function cancel({ waits }: Runtime, options: Options, id: string): Promise<void> {
    if (options.discard) tell(`Discarded the wait ${(await waits.operations.discard(id)).id}.`);
    else tellEnded('Cancelled', await waits.operations.cancel(id));
}

async function exportMessage({ waits }: Runtime, _options: Options, id: string): Promise<void> {
    print(await waits.operations.export(id));
}

async function resume({ waits }: Runtime, { topology, node }: Options, id: string): Promise<void> {
    const start = topology !== undefined && node !== undefined ? { topology, node } : undefined;
    if (start === undefined && (topology ?? node) !== undefined)
        throw new UsageError('Give both --topology and --node.');
    const { id: wait } = await waits.operations.resume(id, start);
    tell(`A running worker now restarts the message of the wait ${wait}. If it cannot, "waits show" says why.`);
}

function settling(): typeof import('../../runtime/ledger/settling') {
    return require('../../runtime/ledger/settling') as typeof import('../../runtime/ledger/settling');
}

async function listUncertain({ host }: Runtime, options: Options): Promise<void> {
    const { redactText } = require('../../runtime/redact-text') as typeof import('../../runtime/redact-text');
    const mask = (text: string): string => redactText(text, host.secrets.credentials);
    await host.ledger.noticeDead();
    const found = await host.store.uncertain.list({ ...options, state: options.settled ? 'settled' : 'uncertain' });
    const effects = found.map((effect) => ({
        key: effect.key,
        node: effect.node,
        caseId: effect.caseId,
        at: time(effect.sentAt ?? effect.at),
        reason: mask(effect.reason),
        request: effect.request === null ? null : effect.request.replace(/^.*|(?<=\n)[^]+/g, mask),
        body: mask(effect.body),
        settlement: settling().settlementOf(effect),
    }));
    if (options.json) {
        print(JSON.stringify(effects, null, 2));
        return;
    }
    printTable(
        ['KEY', 'NODE', 'AT', 'CASE', options.settled ? 'OUTCOME' : 'REASON'],
        effects.map(({ key, node, at, caseId, reason, settlement }) => {
            const outcome = settlement && `${settlement.hasHappened ? 'Happened' : 'Not happened'}. ${settlement.note}`;
            return [key, node, at, caseId, outcome ?? reason];
        }),
    );
    if (effects.length === 0) tell(`No ${options.settled ? 'settled' : 'uncertain'} writes.`);
}

async function settle(
    { host }: Runtime,
    { happened = false, notHappened = false, ...options }: Options,
    key: string,
): Promise<void> {
    if (happened === notHappened) throw new UsageError('Give either --happened or --not-happened.');
    const { note = '' } = options;
    const value =
        options.value === undefined
            ? undefined
            : json().parseJson(readData(options.value), host.settings.limits.nesting);
    const { node, caseId, sequel } = await settling().settle(host, key, { hasHappened: happened, note, value });
    tell(`Settled the call of "${node}" in the case ${caseId}. ${sequel}`);
}

async function dismiss({ host }: Runtime, _options: Options, key: string): Promise<void> {
    if (!(await host.store.ledger.dismiss(key))) throw new Error(`No uncertain write has the key "${key}".`);
    tell(`Dismissed ${key}. It is still never sent again by a redelivery.`);
}
