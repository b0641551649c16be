import { EffectError } from '../../base/errors';
import { type DeclaredField, type Receiver, Refusal, type StartNode } from '../../effects/receive/receiver';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { isRecord, kindOf, type Value, type ValueRecord } from '../../language/value';
import type { Ending, FullWait, WaitChange } from '../../store/waits';
import type { ListedWait, WaitFilter, WaitLine, WaitPage } from '../../store/waits-listing';
import type { WaitState } from '../../store/states';
import { mapTexts } from '../redact';
import { checkMessageSize } from '../running/message';
import { CallbackChange, checkRequired } from './callback-change';
import type { WaitContext } from './context';
import { hashOfKey } from './keys';
import { messageIn, parseStored, withFields } from './message';
import { targetOf } from './resuming';
import { finishing, isParked, notesIn, parking, type ResumeTarget, settling, withNotes } from './transitions';

/** A wait as operators see it. Times are epoch milliseconds. */
export interface WaitEntry {
    readonly id: string;
    readonly node: string;
    readonly caseId: string;
    readonly state: WaitState;
    readonly ending: Ending | null;
    readonly mode: 'poll' | 'resume';
    /** Whether a trial run opened it. */
    readonly local: boolean;
    readonly openedAt: number;
    readonly deadline: number;
    readonly finishedAt: number | null;
}

/** With keys and secrets masked. */
export interface WaitDetails extends WaitEntry {
    readonly message: Value;
    /** What callbacks have brought. */
    readonly data: Value;
    readonly notes: Value;
    readonly headers: Value;
    readonly resume: StartNode | null;
    /** Whether its token has been, or is about to be, posted, and has not arrived. */
    readonly isResuming: boolean;
    /** Why the token has not arrived, when that is known. */
    readonly obstacle: string | null;
}

function entryOf(wait: WaitLine): WaitEntry {
    const { key: id, node, caseId, shown: state, ending, openedAt, deadline, finishedAt } = wait;
    const mode = wait.token === null ? 'poll' : 'resume';
    return { id, node, caseId, state, ending, mode, local: wait.isLocal === 1, openedAt, deadline, finishedAt };
}

function refuse(sentence: string): never {
    throw new EffectError('input', sentence);
}

/**
 * What the `waits` command and the console do. An `id` is a wait's id, or a case id with one unfinished wait.
 * What cannot be done rejects with an `EffectError` of code `input`. Nothing here creates the store.
 */
export class WaitOperations {
    public constructor(private readonly context: WaitContext) {}

    public async page(filter: WaitFilter): Promise<Omit<WaitPage, 'waits'> & { readonly entries: WaitEntry[] }> {
        const { waits, ...rest } = await this.context.host.store.waitListing.page(filter);
        return { ...rest, entries: waits.map(entryOf) };
    }

    public async list(filter: WaitFilter): Promise<WaitEntry[]> {
        return (await this.page(filter)).entries;
    }

    public counts(): Promise<Record<WaitState, number>> {
        return this.context.host.store.waitListing.count();
    }

    /** What `complete` takes at a node. Undefined when that is not declared. */
    public fieldsAt(node: string): readonly DeclaredField[] | undefined {
        return this.receiverOf({ node })?.declared;
    }

    /** The start nodes that are known to lead to a node: its `resume`, and those through which its waits have come. */
    public async startsBefore(node: string): Promise<StartNode[]> {
        const proven = await this.context.host.store.waitListing.provenStarts(node);
        const all = [
            this.receiverOf({ node })?.terms.resume,
            ...proven.map((text) => JSON.parse(text) as StartNode | null),
        ];
        return all.flatMap((start) => (start ? { topology: start.topology, node: start.node } : []));
    }

    public async show(id: string): Promise<WaitDetails> {
        const wait = await this.load(id);
        const { secrets } = this.context.host;
        if (wait.secret !== null) secrets.addTemporary(wait.secret);
        const message = Payload.ofText(wait.message ?? wait.body, true, Infinity).value();
        // A key that came from the case is in its message, and is known here only by its hash.
        mapTexts(message, (text) => {
            if (hashOfKey(text) === wait.keyHash) secrets.addTemporary(text);
            return text;
        });
        const masked = (value: Value): Value =>
            mapTexts(value, (text) => (hashOfKey(text) === wait.keyHash ? '***' : secrets.credentials.mask(text)));
        // Version 0.1.0 stored the token among them.
        const headers = Object.entries(parseStored(wait.headers) ?? {}).filter(([name]) => name !== 'effect-wait');
        const resume = targetOf(this.context, wait);
        return {
            ...entryOf(wait),
            resume: resume ? { topology: resume.topology, node: resume.node } : null,
            isResuming: isParked(wait) && wait.dueAt !== null && wait.expectedAt !== null,
            obstacle: wait.state === 'finished' ? null : wait.obstacle,
            message: masked(message),
            data: masked(parseStored(wait.data)),
            notes: masked(notesIn(wait)),
            headers: masked(Object.fromEntries(headers)),
        };
    }

    /** The message with what callbacks have brought, exactly, so that it can start a new run. */
    public async export(id: string): Promise<string> {
        const wait = await this.load(id);
        return messageIn(wait, this.receiverOf(wait));
    }

    /** Ends the wait as a callback would. The fields of `data` are checked as its fields are, and merge into the message. */
    public complete(id: string, data: Value = {}): Promise<WaitEntry> {
        return this.change(id, (wait) => {
            if (!isRecord(data))
                refuse(`The data must be an object whose fields merge into the message, not ${kindOf(data)}.`);
            const receiver = this.receiverOf(open(wait));
            const merged = completed(wait, data, receiver);
            receiver?.followerOf?.(parseStored(merged));
            checkMessageSize(messageIn({ ...wait, data: merged }, receiver), this.context.host.settings.limits);
            return {
                ...settling(wait, 'operator'),
                data: merged,
                notes: withNotes(wait, 'An operator completed the wait.'),
            };
        });
    }

    /** For tests: as the node's own kind of callback would, with its fields, its raw body or a WebApi report. */
    public async answer(id: string, content: Value): Promise<WaitEntry> {
        const { context } = this;
        const found = open(await this.load(id));
        const waiting = context.waitingNodes.get(found.node.toLowerCase()) ?? refuse(`"${found.node}" does not wait.`);
        const accepted = await CallbackChange.prepare(context, waiting, found, { content, isFinal: true });
        return this.change(found.key, (wait) => accepted.changeFor(open(wait)));
    }

    /** Ends the wait with the outcome `timeout`, as if its deadline had passed. */
    public expire(id: string): Promise<WaitEntry> {
        return this.change(id, (wait) => settling(open(wait), 'timeout'));
    }

    /** Ends the wait with the outcome `fail`. */
    public cancel(id: string): Promise<WaitEntry> {
        return this.change(id, (wait) => settling(open(wait), 'cancelled'));
    }

    /** Finishes the wait without resuming its message, which stays in the store as long as any finished one. */
    public async discard(id: string): Promise<WaitEntry> {
        const found = await this.load(id);
        if (found.state === 'early' && (await this.context.rows.remove(found)))
            return { ...entryOf(found), state: 'finished' };
        return this.change(id, (wait) => finishing(unfinished(wait).ending ?? 'cancelled', wait.counter));
    }

    /** Has a running worker restart the message through a start node; by default the one in its `resume`. */
    public resume(id: string, start?: StartNode): Promise<WaitEntry> {
        return this.change(id, (wait) => {
            if (unfinished(wait).started === 0 && wait.state === 'open') {
                refuse(
                    'Its starting call has not succeeded, and a new run might send it twice. Complete or cancel the wait first.',
                );
            }
            const target: ResumeTarget | undefined = start
                ? { ...start, chosen: true }
                : (this.receiverOf(wait)?.terms.resume ?? targetOf(this.context, wait));
            if (target === undefined)
                refuse(`"${wait.node}" has no "resume". Name a topology and a start node that leads straight to it.`);
            // The new run has other ids, so it must not go looking for the starting call.
            return { ...parking(target, Date.now()), expectedAt: Date.now(), started: 1 };
        });
    }

    private receiverOf({ node }: Pick<FullWait, 'node'>): Receiver | undefined {
        return this.context.waitingNodes.get(node.toLowerCase())?.receiver;
    }

    private async change(id: string, plan: (wait: FullWait) => WaitChange): Promise<WaitEntry> {
        const { rows, wake } = this.context;
        let wait = await this.load(id);
        while (!(await rows.change(wait, plan(wait)))) wait = await this.load(wait.key);
        const changed = await this.find(wait.key);
        wake();
        return entryOf(changed);
    }

    private async load(id: string): Promise<FullWait & ListedWait> {
        const listed = await this.find(id);
        const wait = await this.context.rows.load(listed.key);
        return wait === undefined ? this.load(id) : { ...listed, ...wait };
    }

    private async find(id: string): Promise<ListedWait> {
        const { store } = this.context.host;
        const unknown = `No wait has the id or the case "${id}".`;
        if (!(await store.exists())) refuse(unknown);
        const byId = await store.waitListing.find(id.replace(/^(\w{32})\.\w{32}$/, '$1'));
        if (byId !== undefined) return byId;
        const [first, second] = await store.waitListing.ofCase(id);
        if (second !== undefined && second.state !== 'finished')
            refuse(`The case "${id}" has several waits. Name one by its id.`);
        return first ?? refuse(unknown);
    }
}

/** The wait's data with an operator's fields. */
function completed({ data }: FullWait, given: ValueRecord, receiver: Receiver | undefined): string {
    try {
        const merged = withFields(data, stringifyJson(receiver?.readGiven?.(given) ?? given), receiver);
        checkRequired(merged, receiver?.required);
        return merged;
    } catch (error) {
        if (error instanceof Refusal) refuse(error.problems.map(({ detail }) => detail).join(' '));
        throw error;
    }
}

function unfinished(wait: FullWait): FullWait {
    if (wait.state === 'early') refuse('This is an early callback, and its message has not come yet.');
    return wait.state === 'finished' ? refuse(`The wait has finished (${wait.ending ?? ''}).`) : wait;
}

function open(wait: FullWait): FullWait {
    return unfinished(wait).state === 'open' ? wait : refuse(`The wait has ended already (${wait.ending ?? ''}).`);
}
