import { digest } from '../../base/digest';
import type { ProcessEventName } from '../../config/pipeline';
import { parseJson, stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import type { Value, ValueRecord } from '../../language/value';
import { CASE_LIFE_MS, RETRY_WINDOW_MS } from '../../store/retention';
import { HEADER, type MessageHeaders, textHeader } from '../running/headers';
import type { EffectNode } from '../running/node';
import { Suspension } from '../running/result';
import type { Execution } from '../steps/execution';
import type { AttachedProcess } from './configured';
import type { ProcessEvent } from './define';
import { FormerSteps } from './format-1';
import type { Changes, EventMessage } from './message';

/** A process that has seen more state than this records what it changed, and no longer the state itself. */
const MAX_RECORDED_STATE = 1024;

/** One event, which its processes handle in turn. */
export interface RaisedEvent {
    readonly name: ProcessEventName;
    readonly execution: Execution;
    readonly message: EventMessage;
    /** Those with which the message reached the node. */
    readonly arrivedHeaders: Readonly<MessageHeaders>;
    readonly error?: string;
    /** What version 0.1.0 knew the event by. */
    formerKey(): string | undefined;
}

/** The message, and a step's input, as they were when the step first ran. */
interface Checkpoint extends Changes {
    /** Absent when it is the body. */
    readonly input?: string;
}

/** One process's view of one event. Its steps are named by what they run, and by how often that has run. */
export class Event implements ProcessEvent {
    private own: Execution | undefined;
    private counts: Map<string, number> | undefined;
    private position = 0;
    private stateLength = 0;
    private failed: Execution[] | undefined;
    private former: FormerSteps | undefined;

    public constructor(
        public readonly operation: string,
        private readonly process: AttachedProcess,
        private readonly raised: RaisedEvent,
        /** Throws when the id names nothing that a process can run. */
        private readonly effects: (id: string) => EffectNode,
    ) {}

    public get name(): ProcessEventName {
        return this.raised.name;
    }

    public get caseId(): string {
        return this.raised.execution.delivery.caseId;
    }

    public get user(): string | undefined {
        return textHeader(this.raised.arrivedHeaders, 'user');
    }

    public get error(): string | undefined {
        return this.raised.error;
    }

    public get headers(): Readonly<Record<string, unknown>> {
        return this.raised.message.headers;
    }

    public get body(): Value {
        return this.raised.message.body;
    }

    public set body(body: Value) {
        this.raised.message.body = body;
    }

    private get execution(): Execution {
        return (this.own ??= this.raised.execution.child(this.name).child(this.process.name));
    }

    public setHeader(name: string, value: string | undefined): void {
        this.raised.message.setHeader(name, value);
    }

    public readState(): Promise<ValueRecord> {
        return this.stateStep('state', async (name) => {
            const { execution } = this;
            const state = execution.recall(name) ?? (await execution.host.states.read(this.stateKey())) ?? '{}';
            return execution.memo(name, () => state);
        });
    }

    public updateState(update: (state: ValueRecord) => ValueRecord): Promise<ValueRecord> {
        const position = this.position++;
        const keepMs = this.process.scope === 'shared' ? undefined : CASE_LIFE_MS;
        const apply = (state = '{}'): string => stringifyJson(update(parseJson(state) as ValueRecord));
        return this.stateStep('update', async (name) => {
            const former = await (await this.formerSteps())?.update(position);
            this.checkpoint(this.execution.child(name));
            return former ?? this.execution.update(name, { key: this.stateKey(), keepMs, apply });
        });
    }

    public async runEffect(id: string, input: Value = this.body): Promise<Value> {
        const node = this.effects(id);
        const { execution, raised } = this;
        const position = this.position++;
        let step = execution.child(this.nextName(`effect ${node.placement.id}`));
        let body = stringifyJson(input);
        try {
            if (this.process.configured === undefined) await execution.load();
            if (node.writes) {
                step = (await (await this.formerSteps())?.write(id, position)) ?? step;
                body = this.checkpoint(step, body) ?? body;
            }
            const { user, [HEADER.role]: role, [HEADER.reason]: reason } = raised.arrivedHeaders;
            const headers = { user, [HEADER.role]: role, [HEADER.reason]: raised.error ?? reason };
            const result = await step.run(node, { body, headers });
            if (result.kind !== 'finished') throw new Error(`Its effect "${id}" failed. ${result.reason}`);
            if (result.report.outcome === 'ok') {
                const { nesting } = execution.host.settings.limits;
                return result.stop ? null : Payload.ofText(result.body ?? body, true, nesting).value();
            }
            (this.failed ??= []).push(step);
            throw new Error(`Its effect "${id}" failed. ${result.report.reason ?? ''}`);
        } catch (error) {
            if (error instanceof Suspension && error.result.cause === 'unavailable')
                throw new Suspension({ ...error.result, reason: `Its effect "${id}" failed. ${error.message}` });
            return execution.rethrow(error);
        }
    }

    /** True when an earlier delivery ran the process to its end; the message is then as that one left it. */
    public replay(): boolean {
        if (this.process.configured?.usesState === false) return false;
        const changes = this.execution.journal.get(this.execution.name);
        if (changes !== undefined) this.raised.message.restore(JSON.parse(changes) as Changes);
        return changes !== undefined;
    }

    /** After a process that gave a promise has run to its end. */
    public async finish(): Promise<void> {
        this.raised.execution.throwIfSuspended();
        if (this.stateLength <= MAX_RECORDED_STATE) return;
        const text = JSON.stringify(this.raised.message.changes());
        await this.execution.journal.collapse(this.execution.name, { text: () => text, keepMs: RETRY_WINDOW_MS });
    }

    /** After it has failed. A step's failure that it caught stays recorded until then, so that a replay meets it too. */
    public retryFailedSteps(): void {
        for (const step of this.failed ?? []) step.retry();
    }

    private async stateStep(kind: string, step: (name: string) => Promise<string>): Promise<ValueRecord> {
        const { execution } = this;
        const name = this.nextName(kind);
        await execution.load();
        const state = await step(name).catch((error: unknown) => execution.rethrow(error));
        this.stateLength += state.length;
        return parseJson(state) as ValueRecord;
    }

    /** Gives the input that the step first had. Processes may have put a `uuid()` or the time into both. */
    private checkpoint(step: Execution, input?: string): string | undefined {
        const { message } = this.raised;
        const name = `before ${step.series}`;
        const recalled = step.recall(name);
        if (recalled === undefined) {
            const text = JSON.stringify({
                ...message.changes(),
                input: input === message.content() ? undefined : input,
            });
            step.remember(name, { text: () => text });
            return input;
        }
        const checkpoint = JSON.parse(recalled) as Checkpoint;
        message.restore(checkpoint);
        return checkpoint.input ?? (message.content() as string);
    }

    private async formerSteps(): Promise<FormerSteps | undefined> {
        const { execution, raised } = this;
        const key = (await execution.host.store.wasFormat1()) ? raised.formerKey() : undefined;
        if (key === undefined) return undefined;
        return (this.former ??= new FormerSteps(execution, key, [this.operation, this.name, this.process.name]));
    }

    private stateKey(): string {
        const { name, scope } = this.process;
        return scope === 'shared' ? `state:${name}` : `state:${name}:${digest(this.caseId)}`;
    }

    private nextName(kind: string): string {
        const count = ((this.counts ??= new Map<string, number>()).get(kind) ?? 0) + 1;
        this.counts.set(kind, count);
        return `${kind} ${count}`;
    }
}
