import { HEADER, type MessageHeaders, removeHeaders, textHeader } from '../headers';

/** What a message carries while a process, rather than the node, holds it up. */
interface Pause {
    readonly node: string;
    /** The headers that the pause overwrote, as they were; null for one that was absent. */
    readonly overwritten: MessageHeaders;
    /** A process has failed, and only `Exception` remains to be raised. */
    readonly failure?: string;
}

/** Runs `answer`, and notes what it changes, so that the node never sees a reply that was not its own. */
export function pause(node: string, headers: MessageHeaders, answer: () => void, failure: string | undefined): void {
    const before = { ...headers };
    answer();
    const overwritten: MessageHeaders = {};
    for (const name of new Set([...Object.keys(before), ...Object.keys(headers)])) {
        if (before[name] !== headers[name] && !name.startsWith('result-')) overwritten[name] = before[name] ?? null;
    }
    // The bridge raises it after a repeat, and a pause must use none of the node's attempts.
    if (headers['repeat-interval'] !== undefined && headers[HEADER.outcome] === 'waiting') {
        overwritten['repeat-hops'] = before['repeat-hops'] ?? null;
    }
    headers[HEADER.paused] = JSON.stringify({ node, overwritten, failure } satisfies Pause);
}

/** Undoes `pause`, and gives its `failure`. */
export function unpause(node: string, headers: MessageHeaders): string | undefined {
    const text = textHeader(headers, HEADER.paused);
    if (text === undefined) return undefined;
    removeHeaders(headers, [HEADER.paused]);
    const paused = JSON.parse(text) as Pause;
    if (paused.node !== node) return undefined;
    for (const [name, value] of Object.entries(paused.overwritten)) {
        if (value === null) removeHeaders(headers, [name]);
        else headers[name] = value;
    }
    return paused.failure;
}
