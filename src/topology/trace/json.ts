import { parseJson, stringifyJson } from '../../language/json';
import type { Value } from '../../language/value';
import type { Entry } from './entries';
import type { Endings, Heading, Printer, Summary } from './summary';

function bodyValue(body: string): Value {
    try {
        return parseJson(body);
    } catch {
        return body;
    }
}

function listOf({ listed }: Endings): string {
    return `[${listed.map((ending) => `\n${stringifyJson({ ...ending, body: bodyValue(ending.body) })}`).join(',')}]`;
}

/** One JSON document, written as the run goes so that its steps are never held in memory. */
export class JsonPrinter implements Printer {
    private separator = '';

    public constructor(private readonly write: (text: string) => void) {}

    public begin({ topology, platform, shortened }: Heading): void {
        this.write(`${JSON.stringify({ topology, platform, shortened }).slice(0, -1)},"trace":[\n`);
    }

    public entry(entry: Entry, ms: number): void {
        const body = 'body' in entry && entry.body !== undefined ? bodyValue(entry.body) : undefined;
        this.write(`${this.separator}${stringifyJson({ ms, ...entry, body })}\n`);
        this.separator = ',';
    }

    public end({ finished, userTasks, trash, stopped, interrupted, ok }: Summary, ms: number): void {
        const counts = { finished: finished.count, stopped, userTasks: userTasks.count, trash: trash.count };
        this.write(
            `],\n"finished":${listOf(finished)},\n"userTasks":${listOf(userTasks)},\n"trash":${listOf(trash)},\n`,
        );
        this.write(`${JSON.stringify({ counts, interrupted, ok, ms }).slice(1)}\n`);
    }
}
