import type { ProcessEventName } from '../../config/pipeline';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import type { Value, ValueRecord } from '../../language/value';
import { claimKeyOf, digest } from '../running/call';
import type { Delivery } from '../delivery';
import { CASE_LIFE_MS } from '../lifetimes';
import type { EffectNode } from '../running/node';
import type { ProcessDefinition, ProcessEvent } from './define';
import type { States } from './state';

/** The message that one event is about. Processes change it in turn. */
export interface Occasion {
    readonly event: ProcessEventName;
    /** The same for a redelivery of this event, and different for any other event. */
    readonly key: string;
    readonly error?: string;
    /** Whether the body is a batch's items. */
    readonly isPage?: boolean;
    body: Value;
    readonly headers: Readonly<Record<string, unknown>>;
    setHeader(name: string, value: string | undefined): void;
    /** How often each effect of a process has failed for this event. The host keeps it across repeats. */
    readonly failures: Record<string, number>;
    /** Collects the ledger's keys of the after effects that processes have run. */
    readonly claims?: string[];
    readonly delivery: Pick<Delivery, 'caseId' | 'user' | 'role' | 'error' | 'answerBy' | 'send' | 'install'>;
}

/** A process's effect asks to be tried again. The operation waits for it rather than fail. */
export class ProcessDeferred extends Error {
    public override readonly name = 'ProcessDeferred';

    public constructor(
        message: string,
        public readonly seconds: number,
    ) {
        super(message);
    }
}

export interface EventTools {
    readonly states: States;
    readonly nesting: number;
    /** Throws when `id` names nothing that a process can run. */
    node(id: string): EffectNode;
}

/** One process's view of one event. */
export class Event implements ProcessEvent {
    private steps = 0;

    public constructor(
        public readonly operation: string,
        private readonly process: ProcessDefinition,
        private readonly occasion: Occasion,
        private readonly tools: EventTools,
    ) {}

    public get name(): ProcessEventName {
        return this.occasion.event;
    }

    public get caseId(): string {
        return this.occasion.delivery.caseId;
    }

    public get user(): string | undefined {
        return this.occasion.delivery.user;
    }

    public get error(): string | undefined {
        return this.occasion.error;
    }

    public get headers(): Readonly<Record<string, unknown>> {
        return this.occasion.headers;
    }

    public get body(): Value {
        return this.occasion.body;
    }

    public set body(body: Value) {
        this.occasion.body = body;
    }

    public setHeader(name: string, value: string | undefined): void {
        this.occasion.setHeader(name, value);
    }

    public readState(): Promise<ValueRecord> {
        return this.tools.states.read(this.stateKey());
    }

    public updateState(update: (state: ValueRecord) => ValueRecord): Promise<ValueRecord> {
        const keepMs = this.process.scope === 'shared' ? undefined : CASE_LIFE_MS;
        return this.tools.states.update(this.stateKey(), keepMs, `receipt:${this.nextStep('state')}`, update);
    }

    public async runEffect(id: string, input: Value = this.body): Promise<Value> {
        const node = this.tools.node(id);
        const { delivery, failures, error } = this.occasion;
        const identity = this.nextStep(id);
        const failed = failures[identity] ?? 0;
        const body = stringifyJson(input);
        const result = await node.run({
            body,
            headers: {},
            caseId: delivery.caseId,
            user: delivery.user,
            role: delivery.role,
            error: error ?? delivery.error,
            identity,
            counter: failed,
            attempt: failed + 1,
            refusals: failed,
            paced: true,
            // A slow before effect is found only by a collect; an after effect is found by its claim.
            collecting: node.effect.phase === 'before',
            cursor: undefined,
            answerBy: delivery.answerBy,
            send: delivery.send,
            install: (application) => delivery.install(application),
        });
        if (node.effect.phase === 'after') this.occasion.claims?.push(claimKeyOf({ identity, counter: failed }));
        if (result.kind === 'later') throw new ProcessDeferred(result.reason, result.seconds);
        if (result.kind === 'refused' || result.kind === 'parked')
            throw new Error(`Its effect "${id}" failed. ${result.reason}`);
        if (result.kind === 'finished' && result.report.outcome === 'ok') {
            return result.stop ? null : Payload.ofText(result.body ?? body, true, this.tools.nesting).value();
        }
        failures[identity] = failed + 1;
        const reason = `Its effect "${id}" failed. ${result.report?.reason ?? ''}`;
        if (result.kind === 'finished') throw new Error(reason);
        throw new ProcessDeferred(reason, result.kind === 'repeat' ? result.seconds : 1);
    }

    private stateKey(): string {
        const { name, scope } = this.process;
        return scope === 'shared' ? `state:${name}` : `state:${name}:${digest(this.caseId)}`;
    }

    private nextStep(kind: string): string {
        return digest(this.occasion.key, this.operation, this.name, this.process.name, kind, this.steps++);
    }
}
