import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import { quotedSize } from '../../base/quoted-size';
import { template } from '../../config/fields';
import { duration, millisecondsOf } from '../../config/memory';
import { defineCoreEffect } from '../../effects/define';
import { type Reply, reply } from '../../effects/reply';
import { SECOND } from '../../language/expression/duration';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { DAY_MS, RETRY_WINDOW_MS } from '../../store/retention';
import type { StepRow } from '../../store/steps';
import type { EffectCall } from '../running/call';
import { textHeader } from '../running/headers';
import { Suspension } from '../running/result';
import { Journal, Replay } from '../steps/journal';
import type { StateChange } from '../steps/states';
import { checkKey, entryId, keyReader, messageKey } from './keys';
import { note } from './note';
import { ownCall } from './own-call';

const MAX_SIZE = 10_000;
const MAX_WAIT_DAYS = 31;
const MAX_POLL_SECONDS = 30;
/** A trial's queues end with its process, and a list that it leaves would have no message to take it on. */
const PROCESS_ID = randomUUID();

/** The list that a key's messages are joining, or last joined. */
export interface ListState {
    /** The message that began it. It comes back until the list has gone on, and takes it when its time has passed. */
    readonly first: string;
    readonly count: number;
    readonly bytes: number;
    /** Epoch milliseconds. */
    readonly began: number;
    readonly due: number;
    /** The message that goes on with it. */
    readonly taker?: string;
}

interface Terms {
    readonly size: number;
    readonly waitMs: number;
    readonly id: string;
}

const STORED: Reply = { ...reply(200), dropped: true, reason: 'Its body is in a list that another message takes on.' };

export function parseListState(text: string | undefined): ListState | undefined {
    return text === undefined ? undefined : (JSON.parse(text) as ListState);
}

/** One message at a `Collect`. Joining a list and taking it are recorded steps, so every delivery does the same. */
class Collecting {
    private readonly own: string;
    private journal: Journal;

    public constructor(
        private readonly call: EffectCall,
        private readonly terms: Terms,
    ) {
        const { delivery, name } = call.execution;
        const lastingId = delivery.step?.lastingId;
        const own = (this.own = lastingId === undefined ? messageKey(call.execution) : digest(lastingId, name));
        // The execution's journal starts afresh after a failure, and the message would then leave its list behind.
        this.journal = new Journal(call.execution.host.journals, () => `collect ${own}`);
    }

    public async run(): Promise<Reply> {
        const { own, terms, call } = this;
        await this.journal.load();
        let list = await this.step('joined', this.joining());
        if (list.first === own && list.taker === undefined) {
            const present = parseListState(await call.execution.host.states.read(terms.id));
            const isOpen = present?.first === own && present.taker === undefined;
            if (isOpen && Date.now() < present.due) throw waiting(present);
            list = await this.step('taken', { apply: (text) => this.take(text, list) });
        }
        return list.taker === own ? this.bodiesOf(list) : STORED;
    }

    private joining(): Pick<StateChange, 'apply' | 'rows'> {
        const { own, call } = this;
        const { size, waitMs, id } = this.terms;
        const { settings, collectQuietMs } = call.execution.host;
        const body = stringifyJson(call.input);
        // A list goes on once it has a third, so with its last body, and an `into`, it still fits into a message.
        const room = Math.floor(settings.limits.messageBytes / 3);
        const bytes = quotedSize(body) + 1;
        if (bytes > room && this.journal.get('joined') === undefined)
            throw new EffectError('input', `A body to collect may have ${room} bytes, a third of MAX_MESSAGE_BYTES.`);
        if (!this.journal.hasRecords) note(call, { kind: 'collect', result: 'set', id });
        return {
            apply(text): string {
                const [present, now] = [parseListState(text), Date.now()];
                const fresh = { first: own, count: 0, bytes: 0, began: now, due: now + waitMs };
                const open = present !== undefined && present.taker === undefined ? present : fresh;
                const next = { ...open, count: open.count + 1, bytes: open.bytes + bytes };
                const isComplete = next.count >= size || next.bytes >= room || now >= next.due;
                if (collectQuietMs !== undefined) next.due = Math.min(next.began + waitMs, now + collectQuietMs);
                return JSON.stringify({ ...next, taker: isComplete ? own : undefined });
            },
            rows(text): StepRow[] {
                const { first, count } = parseListState(text) as ListState;
                const keepMs = 2 * waitMs + RETRY_WINDOW_MS;
                return [{ journal: `collected ${first}`, name: String(count), value: body, keepMs }];
            },
        };
    }

    private take(text: string | undefined, joined: ListState): string {
        const present = parseListState(text) ?? { ...joined, taker: '' };
        const isOpen = present.first === this.own && present.taker === undefined;
        return JSON.stringify(isOpen ? { ...present, taker: this.own } : present);
    }

    private async step(name: string, change: Pick<StateChange, 'apply' | 'rows'>): Promise<ListState> {
        const { id: key, waitMs } = this.terms;
        const { states } = this.call.execution.host;
        for (;;) {
            try {
                const keepMs = waitMs + RETRY_WINDOW_MS;
                const text =
                    this.journal.get(name) ?? (await states.update(this.journal, name, { ...change, key, keepMs }));
                return parseListState(text) as ListState;
            } catch (error) {
                if (!(error instanceof Replay)) throw error;
                this.journal = this.journal.forReplay();
            }
        }
    }

    private async bodiesOf({ first, count }: ListState): Promise<Reply> {
        const { store, settings } = this.call.execution.host;
        await store.steps.keep(`collected ${first}`, RETRY_WINDOW_MS);
        const rows = await store.steps.load(`collected ${first}`);
        if (rows.length !== count)
            throw new EffectError('value', `The store has only ${rows.length} of this list's ${count} bodies.`);
        const bodies = rows.sort((left, right) => Number(left.name) - Number(right.name)).map(({ value }) => value);
        return { status: 200, body: Payload.ofText(`[${bodies.join()}]`, true, settings.limits.nesting + 1) };
    }
}

/** It looks less often as the list gets older, since its run cannot end until it has seen the list go. */
function waiting({ began, due }: ListState): Suspension {
    const now = Date.now();
    const seconds = Math.max(1, Math.ceil(Math.min(due - now, now - began, MAX_POLL_SECONDS * SECOND) / SECOND));
    const reason = `It has begun a list, which goes on when it is full, or at ${new Date(due).toISOString()}.`;
    return new Suspension({ kind: 'later', cause: 'waiting', seconds, reason });
}

export const collect = defineCoreEffect({
    id: 'Collect',
    description: 'Gathers the bodies of messages, and passes them on as one list.',
    phase: 'before',
    repeats: false,
    arguments: z.strictObject({
        size: z.int().min(1).max(MAX_SIZE).describe('A list goes on when it has this many bodies.'),
        maxWait: duration()
            .refine(
                (text) => (millisecondsOf(text) ?? 0) <= MAX_WAIT_DAYS * DAY_MS,
                `The limit is ${MAX_WAIT_DAYS} days.`,
            )
            .describe('A list goes on this long after its first body came, such as "PT30S".'),
        key: template().optional().describe('Messages with different keys go into different lists.'),
    }),
    create({ size, maxWait, key }, { site }) {
        if (key !== undefined) checkKey(key, site.at('key'), true);
        const keyOf = key && keyReader(key);
        // So that a job gives this step its whole message.
        site.names.resolve('input');
        const perform = (call: EffectCall): Promise<Reply> => {
            // The list goes where one of its messages would go, as that one's user. So must all of its bodies.
            const { headers } = call.message;
            const topology = textHeader(headers, 'topology-id') ?? '';
            const queues = call.execution.host.states.trial === '' ? topology : topology + PROCESS_ID;
            const place = digest(queues, stringifyJson(headers['worker-followers']));
            const id = entryId('collect', call.node, call.user, `${place.slice(0, 12)}:${keyOf?.(call) ?? ''}`);
            return new Collecting(call, { size, waitMs: millisecondsOf(maxWait) ?? 0, id }).run();
        };
        return { usesOnlySend: true, remembers: true, perform: (call) => perform(ownCall(call)) };
    },
});
