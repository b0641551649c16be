import { type Command, Option } from 'commander';
import type { Runtime } from '../../loading/load';
import type { EventEntry } from '../../runtime/triggers/operations';
import { EVENT_STATES, type EventState } from '../../store/states';
import { connectorsOf, json, print, readApplicationSettings, readData, tell } from '../common';
import { addHeader, portNumber, wholeNumber } from '../options';
import { printTable, storeCommands, time } from '../stored';

interface Options {
    readonly trigger?: string;
    readonly state?: EventState;
    readonly id?: string;
    readonly before?: string;
    readonly limit: number;
    readonly json?: boolean;
    readonly force?: boolean;
    readonly data?: string;
    readonly text?: boolean;
    readonly header?: Record<string, string>;
    readonly query?: string;
    readonly user?: string;
    readonly settings?: string;
    readonly port?: number;
}

const ID = ['<id>', "the event's id, its sender's id for it, or the token in its run"] as const;

export function declare(program: Command): void {
    const events = program.command('events').description('list, show or resend the events that came to triggers');
    const add = storeCommands(events);

    add('list', 'list the stored events, newest first', list)
        .option('--trigger <name>', 'only those of this trigger')
        .addOption(new Option('--state <state>', 'only those in this state').choices(EVENT_STATES))
        .option('--id <id>', 'only those to which their sender gave this id')
        .option('--limit <count>', 'the most to list', wholeNumber, 50)
        .option('--before <id>', 'the next page: only those older than this event')
        .option('--json', 'print JSON');
    add('show', 'print an event with its headers and body, secrets masked', show).argument(...ID);
    add('export', "print an event's body, exactly as a run gets it", exportBody).argument(...ID);
    add('resend', "take an event through its trigger's routes again", resend)
        .argument(...ID)
        .option('--force', 'also one that has started a run or ended a wait');
    add('dismiss', 'give up an event that has not gone on', dismiss).argument(...ID);
    events
        .command('send')
        .description('sign an event as its sender would, and post it to the worker on this machine')
        .argument('<trigger>', 'the trigger')
        .option('--data <json>', 'the body: JSON, @FILE, or @- for standard input (default: {})')
        .option('--text', 'take --data as text that need not be JSON')
        .option('--header <header>', 'a header, as "X-GitHub-Event: push"; may be repeated', addHeader)
        .option('--query <pairs>', 'the query, as a=1&b=2')
        .option('--user <name>', 'for a trigger with an application (default: orchesty)')
        .option('--settings <json>', "that user's settings, when the secret is one of them: JSON or @FILE")
        .option('--port <port>', "the callback server's port (default: CALLBACK_PORT)", portNumber)
        .action((name: string, options: Options, command: Command) => send(connectorsOf(command), name, options));
}

function withTime(entry: EventEntry): object {
    return { ...entry, receivedAt: time(entry.receivedAt) };
}

function destinationOf({ start, run, wait, caseId, reason }: EventEntry): string {
    if (start !== null) return `${start.topology}/${start.node}${run ? `, run ${run}` : ''}`;
    return reason ?? (wait === null ? '' : `${wait}, case ${caseId ?? ''}`);
}

async function list({ triggers }: Runtime, options: Options): Promise<void> {
    const { events, next } = await triggers.operations.list({ ...options, eventId: options.id });
    if (options.json) print(JSON.stringify(events.map(withTime), null, 2));
    else {
        printTable(
            ['ID', 'STATE', 'TRIGGER', 'RECEIVED', "SENDER'S ID", 'ROUTE'],
            events.map((event) => [
                event.id,
                event.state + (event.local ? ', trial' : ''),
                event.trigger + (event.user === null ? '' : `/${event.user}`),
                time(event.receivedAt),
                event.eventId,
                destinationOf(event),
            ]),
        );
        if (events.length === 0) tell('No events.');
    }
    if (next !== null) tell(`There are more. Add --before ${next}`);
}

async function show({ triggers }: Runtime, _options: Options, id: string): Promise<void> {
    print(json().stringifyJson(withTime(await triggers.operations.show(id)), 2));
}

async function exportBody({ triggers }: Runtime, _options: Options, id: string): Promise<void> {
    print(await triggers.operations.export(id));
}

async function resend({ triggers }: Runtime, options: Options, id: string): Promise<void> {
    const event = await triggers.operations.resend(id, options);
    tell(`A running worker now sends the event ${event.id} to ${destinationOf(event)}.`);
}

async function dismiss({ triggers }: Runtime, _options: Options, id: string): Promise<void> {
    tell(`Dismissed the event ${(await triggers.operations.dismiss(id)).id}.`);
}

async function send(connectors: string, name: string, options: Options): Promise<void> {
    const { loadRuntime } = require('../../loading/load') as typeof import('../../loading/load');
    const { postSampleEvent } = require('../../cases/event') as typeof import('../../cases/event');
    const sample = {
        body: readData(options.data, options.text),
        headers: options.header ?? {},
        query: Object.fromEntries(new URLSearchParams(options.query)),
    };
    const runtime = loadRuntime({ connectors });
    await runtime.close();
    const sender = { user: options.user ?? 'orchesty', settings: readApplicationSettings(options.settings) ?? {} };
    const port = options.port ?? runtime.host.settings.callbackPort;
    const { status, result, text } = await postSampleEvent(runtime, name, sender, sample, port);
    tell(`The worker answered ${status}${result ? `: ${result}` : ''}.`);
    if (text !== '') print(text);
    if (status !== 200) process.exitCode = 1;
}
