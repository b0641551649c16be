import type { Secrets } from '../../base/secrets';
import { count } from '../../config/problems';
import { HEADER } from '../../runtime/running/headers';
import { header } from '../../topology/runner/headers';
import type { Message, RunnerEvent, StepEvent } from '../../topology/runner/types';
import { entryOfEvent, type Step } from '../../topology/trace/entries';
import { messageView } from '../masking';
import type { MessageView } from '../views';
import type { RunRow, RunView, StepRow, StepView } from './views';

const MOST_STEPS = 500;
const MOST_CHARACTERS = 4 * 1024 * 1024;

function sequelOf({ next, to = [], items = 0, more, seconds = 0, outcome }: Step): string {
    if (outcome === 'waiting') return 'Waits';
    return {
        followers: `On to ${to.join(', ')}`,
        items: `${count(items, 'item')}${to.length > 0 ? ` to ${to.join(', ')}` : ''}${more ? ', and more pages' : ''}`,
        end: 'The branch ends',
        stop: 'Stopped',
        repeat: `Repeats; Orchesty would pause ${seconds} s`,
        limit: 'Held back by the limiter',
        redeliver: 'No answer; it is delivered again',
        restart: 'The bridge restarts; it is delivered again',
        userTask: 'Waits for a person',
        trash: 'To the trash',
    }[next];
}

function stateOf({ next, outcome }: Step): string {
    if (next === 'trash') return next;
    if (next === 'userTask') return 'held';
    if (outcome === 'waiting') return outcome;
    return next === 'repeat' || next === 'limit' || next === 'redeliver' ? 'repeat' : (outcome ?? 'ok');
}

/** One case's way through a topology, together with the runs that resumed it. */
export class Run {
    public readonly steps: StepView[] = [];
    /** The correlation ids that still have a message in the runner. */
    private readonly open = new Set<string>();
    /** Branches that poll a wait. */
    private readonly polling = new Set<string>();
    private readonly visits = new Map<string, RunView['visits'][number]>();
    private readonly path = new Map<string, RunView['path'][number]>();
    private readonly hazards = new Set<string>();
    /** Messages that left the runner for a wait with `resume`. */
    private parked = 0;
    private unlisted = 0;
    private characters = 0;
    public tasks = 0;
    public trashed = 0;

    public constructor(
        public readonly id: string,
        public readonly topology: string,
        private readonly at: number,
        private readonly secrets: Secrets,
    ) {}

    public get row(): RunRow {
        return { id: this.id, at: this.at, state: this.state };
    }

    public get view(): RunView {
        const steps = this.steps.map((step): StepRow => ({ ...step, ...{ received: undefined, answered: undefined } }));
        const { unlisted, visits, path, hazards } = this;
        return {
            ...this.row,
            steps,
            unlisted,
            visits: [...visits.values()],
            path: [...path.values()],
            hazards: [...hazards],
        };
    }

    private get state(): RunRow['state'] {
        if (this.tasks > 0) return 'held';
        if (this.polling.size + this.parked > 0) return 'waiting';
        if (this.open.size > 0) return 'running';
        return this.trashed > 0 ? 'failed' : 'finished';
    }

    public cameBack(): void {
        this.parked = Math.max(0, this.parked - 1);
    }

    public reopen(correlationId: string): void {
        this.open.add(correlationId);
    }

    public note(event: RunnerEvent): void {
        if (event.type === 'started') this.open.add(event.correlationId);
        else if (event.type === 'finished') this.open.delete(event.correlationId);
        else if (event.type === 'hazard') this.hazards.add(`${event.node.name}: ${event.text}`);
        else this.noteStep(event);
    }

    private noteStep(event: StepEvent): void {
        const step = entryOfEvent(event, this.secrets);
        // Further polls of a wait give none.
        if (step?.type !== 'step') return;
        const { node, next, message, reply, at } = event;
        const id = node.schemaId;
        const state = stateOf(step);
        const branch = `${id} ${header(message.headers, 'process-id')}`;
        if (state === 'waiting' && next.kind === 'repeat') this.polling.add(branch);
        else this.polling.delete(branch);
        if (next.kind === 'stop' && reply?.headers[HEADER.outcome] === 'waiting') this.parked++;
        if (next.kind === 'userTask') this.tasks++;
        if (next.kind === 'trash') this.trashed++;

        this.visits.set(id, {
            id,
            state,
            count:
                (this.visits.get(id)?.count ?? 0) + Number(state === 'ok' || state === 'fail' || state === 'timeout'),
        });
        const targets = next.kind === 'followers' || (next.kind === 'items' && next.count > 0) ? next.nodes : [];
        for (const { schemaId: to } of targets) this.path.set(`${id} ${to}`, { from: id, to });
        if (this.steps.length >= MOST_STEPS) {
            this.unlisted++;
            return;
        }
        const { status, reason } = step;
        const messages = { received: this.keep(message), answered: reply && this.keep(reply) };
        this.steps.push({ id, node: node.name, state, status, at, sequel: sequelOf(step), reason, ...messages });
    }

    private keep({ body, headers }: Message): MessageView | undefined {
        if (this.characters >= MOST_CHARACTERS) return undefined;
        const view = messageView(body, headers, this.secrets);
        this.characters += view.body.length;
        return view;
    }
}
