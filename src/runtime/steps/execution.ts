import { digest } from '../../base/digest';
import { hasCode, messageOf } from '../../base/errors';
import type { Reply } from '../../effects/reply';
import type { Host } from '../host';
import { logUncertain } from '../ledger/write';
import {
    type Finished,
    type Interim,
    type Message,
    type Report,
    type Result,
    STILL_RUNNING,
    Suspension,
    unavailable,
} from '../running/result';
import type { Delivery, Progress } from './delivery';
import { Journal, type Memo, Replay } from './journal';
import type { StateChange } from './states';

const MAX_SETTLED = 50;

/** Takes a message to a result. It may throw; `resultOfError` says what a throw means. */
export type Handler = (execution: Execution, message: Message) => Promise<Result>;

export type Middleware = (next: Handler) => Handler;

/** An effect, as a step sees it. */
export interface Runnable {
    readonly writes: boolean;
    readonly run: Handler;
}

/** One call of a core effect. */
export interface Task {
    readonly node: string;
    /** The message, for operators. */
    readonly body: string;
    /** What a write sends, for operators. */
    readonly request?: string;
    readonly writes: boolean;
    readonly resendable: boolean;
    readonly perform: () => Promise<Reply>;
}

/** What all the steps of one delivery share. */
export interface ExecutionState {
    readonly progress: Progress;
    /** The ledger's keys of the writes that this delivery has come to. */
    readonly claims: string[];
    journal?: Journal;
    /** What the store must have before the delivery is answered. */
    listing?: Promise<unknown>;
    suspension?: Suspension;
    /** What must be stored unless the message goes on. */
    holds?: (() => Promise<void>)[];
}

/** One message at one node, across all its deliveries; or a named step of that, such as a process or its effect. */
export class Execution {
    public constructor(
        public readonly host: Host,
        public readonly delivery: Delivery,
        private readonly state: ExecutionState,
        /** The names of the steps that lead here. Empty for the node itself. */
        public readonly name = '',
        private readonly ownId?: string,
    ) {}

    /** The same on every delivery. Claims, waits and idempotency keys are made of it. */
    public get id(): string {
        return this.ownId ?? (this.name === '' ? this.delivery.id : `${this.journal.key} ${this.name}`);
    }

    public get progress(): Progress {
        return this.state.progress;
    }

    /** It is made on first use, for the operation that `progress` then counts. */
    public get journal(): Journal {
        if (this.state.journal !== undefined) return this.state.journal;
        const { operation = 0, restarts = 0 } = this.progress;
        const keyOf = (): string => digest(this.delivery.id, operation, restarts);
        return (this.state.journal = new Journal(this.host.journals, keyOf, this.delivery.step?.pending));
    }

    /** How many of this step's attempts are over. A redelivery repeats the number; a repeat or a retry raises it. */
    public get tries(): number {
        return (this.name === '' ? this.progress.tries : this.progress.steps?.[this.name]?.[0]) ?? 0;
    }

    /** Counts from 1, and again after a retry from the trash. */
    public get attempt(): number {
        return this.name === '' ? this.delivery.attempt : this.repeats + 1;
    }

    public get refusals(): number {
        return this.name === '' ? (this.progress.refusals ?? 0) : this.repeats;
    }

    public get isCollecting(): boolean {
        return this.progress.running === this.name;
    }

    public get claimKey(): string {
        return this.claimKeyAfter(this.tries);
    }

    /** The same through the repeats of this step, and different after a retry from the trash. */
    public get series(): number {
        return this.tries - this.repeats;
    }

    private get repeats(): number {
        return this.progress.steps?.[this.name]?.[1] ?? 0;
    }

    public child(name: string): Execution {
        return new Execution(this.host, this.delivery, this.state, this.nameOf(name));
    }

    /** This step, for a write that the store knows by another id. */
    public withId(id: string, name = this.name): Execution {
        return new Execution(this.host, this.delivery, this.state, name, id);
    }

    /** What an earlier delivery recorded under `name`, as far as this one knows. */
    public recall(name: string): string | undefined {
        return this.journal.get(this.nameOf(name));
    }

    /** It is written with the next claim or change of state. */
    public remember(name: string, memo: Memo): void {
        this.journal.add(this.nameOf(name), memo);
    }

    /** Records one memo in place of all this step's others, whose values need no longer be kept. */
    public collapse(name: string, memo: Memo): Promise<void> {
        return this.journal.collapse(`${this.name}/`, this.nameOf(name), memo);
    }

    /** A text that is the same on every delivery, once a write has depended on it. */
    public memo(name: string, compute: () => string): string {
        const recalled = this.recall(name);
        if (recalled !== undefined) return recalled;
        const text = compute();
        this.remember(name, { text: () => text });
        return text;
    }

    /**
     * Learns what earlier deliveries recorded, before a step that may decide whether a write follows. While the
     * store is down it goes on without, unless there is known to be something: no write can then be claimed either.
     */
    public async load(): Promise<void> {
        this.throwIfSuspended();
        await this.journal.load().catch((error: unknown) => {
            if (this.progress.journal !== undefined || !hasCode(error, 'store')) this.rethrow(error);
        });
    }

    /** Changes durable state once, and gives the state that this change left. */
    public async update(name: string, change: StateChange): Promise<string> {
        this.throwIfSuspended();
        return this.recall(name) ?? this.host.states.update(this.journal, this.nameOf(name), change);
    }

    /**
     * Runs an effect as this step, to its end. While it must be repeated, this rejects with a `Suspension`. A read is
     * made anew for each `generation`.
     */
    public async run(effect: Runnable, message: Message, generation = 0): Promise<Finished | Interim> {
        this.throwIfSuspended();
        const name = `result ${this.series} ${generation}`;
        const recalled = effect.writes ? undefined : this.recall(name);
        if (recalled !== undefined) return JSON.parse(recalled) as Finished;

        const result = await effect.run(this, message);
        if (result.kind === 'later') this.suspend(result);
        if ('report' in result) this.noteAttempt(result.report);
        if (result.kind === 'refused' || result.kind === 'parked') return result;
        if (result.kind !== 'finished') {
            this.count(this.repeats + 1);
            const { reason = '' } = ('report' in result ? result.report : undefined) ?? {};
            this.suspend(unavailable(reason, 'seconds' in result ? result.seconds : 1));
        }
        if (result.report.uncertain) this.progress.uncertain = true;
        // The ledger has a write's reply.
        if (!effect.writes) this.remember(name, { text: () => JSON.stringify({ ...result, parsed: undefined }) });
        return result;
    }

    /** The only way to a core effect. A write is claimed, sent once and recorded. A result means no reply yet. */
    public async perform(task: Task): Promise<Reply | Interim> {
        const { answerBy } = this.delivery;
        const reply = await (task.writes
            ? this.write(task)
            : this.host.slowReads.run(() => this.claimKey, answerBy, task.perform));
        if (reply === undefined) this.progress.running = this.name;
        else if (this.isCollecting && !('kind' in reply)) this.progress.running = undefined;
        return reply ?? STILL_RUNNING;
    }

    /** Should the message go to the trash, this step's claim is kept for the retry. */
    public noteClaim(): void {
        this.state.claims.push(this.claimKey);
    }

    /** `keep` runs before the answer, unless that lets the message go on. */
    public onHold(keep: () => Promise<void>): void {
        (this.state.holds ??= []).push(keep);
    }

    /** Shows operators a write whose recorded reply leaves it uncertain. The message has the mark even if this fails. */
    public listAsUncertain(node: string, body: string, reason: string): void {
        const { store, log } = this.host;
        const write = { key: this.claimKey, node, caseId: this.delivery.caseId };
        const listed = store.ledger.doubt(write.key, body, reason).then(
            (isNew) => isNew && logUncertain(log, write),
            (error: unknown) => log.warn(messageOf(error), write),
        );
        this.state.listing = Promise.all([this.state.listing, listed]);
    }

    /** An idempotent write has succeeded, which settles its earlier attempts that were listed. */
    public dismissEarlier(): void {
        const { store, log } = this.host;
        const keys = Array.from({ length: Math.min(this.tries, MAX_SETTLED) }, (_, back) =>
            this.claimKeyAfter(this.tries - back - 1),
        );
        const dismissed = Promise.all(keys.map((key) => store.ledger.dismiss(key))).catch((error: unknown) =>
            log.warn(messageOf(error)),
        );
        this.state.listing = Promise.all([this.state.listing, dismissed]);
    }

    /** Keeps what the next attempt of this step must know. It is in the report, since that may come from a memo. */
    public noteAttempt({ unanswered, renewsKey, tries = 0 }: Report): void {
        const { progress, name } = this;
        if (unanswered && !progress.unanswered?.includes(name))
            progress.unanswered = [...(progress.unanswered ?? []), name];
        if (renewsKey) progress.keys = { ...progress.keys, [name]: tries };
    }

    /** Takes this step's write off that list, since it is known to have arrived. */
    public async dismiss(): Promise<void> {
        await this.state.listing;
        await this.host.store.ledger.dismiss(this.claimKey);
    }

    /** The next delivery runs this step anew, with all its attempts. */
    public retry(): void {
        this.count(0);
    }

    /** Code that catches a step's `Suspension` or `Replay` cannot make the execution go on. */
    public throwIfSuspended(): void {
        if (this.state.journal?.isStale) throw new Replay();
        if (this.state.suspension !== undefined) throw this.state.suspension;
    }

    /** An outage of the store suspends the execution, and any other error is the caller's. */
    public rethrow(error: unknown): never {
        if (hasCode(error, 'store')) this.suspend(unavailable(error.message));
        throw error;
    }

    private suspend(result: Suspension['result']): never {
        throw (this.state.suspension ??= new Suspension(result));
    }

    private async write({ node, body, request, resendable, perform }: Task): Promise<Reply | Interim | undefined> {
        const journal = this.delivery.step === undefined ? this.state.journal : this.journal;
        const { caseId, answerBy, step } = this.delivery;
        const [key, collecting] = [this.claimKey, this.isCollecting];
        const retryKey = this.claimKeyAfter(this.tries + 1);
        this.state.claims.push(key);
        for (;;) {
            const steps = journal?.hasPending ? journal.pendingRows() : undefined;
            const claim = {
                key,
                retryKey,
                node,
                caseId,
                body,
                request,
                resendable,
                collecting,
                answerBy,
                steps,
                step: step?.place,
            };
            const claimed = await this.host.ledger.once(claim, () => {
                if (steps !== undefined) journal?.confirm(steps);
                return perform();
            });
            if (claimed.state === 'recorded') return claimed.reply;
            if (claimed.state !== 'conflict')
                return claimed.state === 'running' ? undefined : unavailable(claimed.reason);
            await journal?.commit();
        }
    }

    private claimKeyAfter(tries: number): string {
        return digest(this.id, tries);
    }

    private count(repeats: number): void {
        this.progress.steps = { ...this.progress.steps, [this.name]: [this.tries + 1, repeats] };
    }

    private nameOf(name: string): string {
        const own = /[/%]/.test(name) ? encodeURIComponent(name) : name;
        return this.name === '' ? own : `${this.name}/${own}`;
    }
}
