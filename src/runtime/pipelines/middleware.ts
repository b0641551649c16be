import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import type { ProcessEventName } from '../../config/pipeline';
import { CASE_LIFE_MS, RETRY_WINDOW_MS } from '../../store/retention';
import {
    changeHeaders,
    copyHeaders,
    HEADER,
    headerChanges,
    type MessageHeaders,
    removeHeaders,
} from '../running/headers';
import { reported } from '../running/report';
import {
    type Finished,
    type Interim,
    type Message,
    type Reported,
    type Result,
    resultOfError,
} from '../running/result';
import type { Progress } from '../steps/delivery';
import type { Execution, Handler, Middleware } from '../steps/execution';
import type { Attachment } from './attachment';
import { formerEventKey, formerInput } from './format-1';
import { type Changes, EventMessage } from './message';

/** What a pipeline must know of the node that it wraps. */
export interface Wrapped {
    readonly isBatch: boolean;
    readonly waits: boolean;
    /** What it sends is in no ledger, so it must not be called a second time. */
    readonly isHandWritten: boolean;
}

const STARTED = 'Started';
const ANSWER = 'answer';
const MAX_FAILURE_LENGTH = 2048;
const LOST =
    'The node has already run, but its answer was lost while the store was down, so it is not called again. ' +
    'A retry from the trash calls it all the same.';

/** Raises `Started` before the node, and `EventProcessed`, `Ended` or `Exception` on its result. */
export function pipelineMiddleware(attachment: Attachment, node: Wrapped): Middleware {
    return (next) => (execution, message) => new WrappedDelivery(attachment, node, execution, message).run(next);
}

/** Undefined while the operation goes on: a repeat, a limit, a poll, or a wait that has parked. */
function eventOf(result: Result): ProcessEventName | undefined {
    if (result.kind !== 'finished') return result.kind === 'refused' ? 'Exception' : undefined;
    if (result.cursor !== undefined) return 'EventProcessed';
    return result.report.outcome === 'ok' ? 'Ended' : 'Exception';
}

function recovered({ report }: Finished, body: string, failed: MessageHeaders): Result {
    const headers = copyHeaders(failed);
    // A hand-written node's result is in its headers.
    removeHeaders(headers, ['result-code', 'result-message']);
    headers[HEADER.outcome] &&= 'ok';
    return { kind: 'finished', report: { ...report, outcome: 'ok' }, body, headers };
}

/** The next delivery has a journal of its own, so its processes run anew. */
function restart(progress: Progress): void {
    progress.restarts = (progress.restarts ?? 0) + 1;
    progress.started = progress.steps = progress.journal = progress.body = progress.formerAnswer = undefined;
}

/** One delivery at a node that pipelines wrap. */
class WrappedDelivery {
    private readonly progress: Progress;
    /** The message once `Started` has run. */
    private input: Message | undefined;
    private answer: (Result & Reported) | undefined;

    public constructor(
        private readonly attachment: Attachment,
        private readonly node: Wrapped,
        private readonly execution: Execution,
        private readonly arrived: Message,
    ) {
        const progress = (this.progress = execution.progress);
        if (progress.body === undefined) return;
        if (progress.body !== digest(arrived.body)) restart(progress);
        else if (typeof progress.started !== 'string') progress.body = undefined;
    }

    public async run(next: Handler): Promise<Result> {
        const { attachment, execution, progress } = this;
        if (progress.failure !== undefined) return this.fail(progress.failure);
        let event: ProcessEventName | undefined;
        try {
            const opensWait = this.node.waits && progress.started === undefined && attachment.handles(STARTED);
            if (attachment.records || opensWait || progress.journal !== undefined) await execution.load();
            const starting = this.start();
            const input = (this.input = starting instanceof Promise ? await starting : starting);
            const result =
                this.recalledAnswer(input) ?? this.keep(input, await next(execution, input).catch(resultOfError));
            execution.throwIfSuspended();
            event = eventOf(result);
            if (event === undefined) {
                await (result.kind === 'parked' ? this.park() : this.keepInput());
                // The limiter brings back the reply's body, which must be the one that `Started` is known to have had.
                return result.kind === 'again' && input.body !== this.arrived.body
                    ? { ...result, body: undefined }
                    : result;
            }
            const ending = this.end(event, input, (this.answer = result));
            let ended = ending instanceof Promise ? await ending : ending;
            if (event === 'Exception' && eventOf(ended) === 'Ended')
                ended = await this.end((event = 'Ended'), input, ended as Result & Reported);
            if (event === 'EventProcessed') await this.keepInputForPages();
            else this.finish(ended, event);
            return ended;
        } catch (error) {
            if (execution.journal.isStale) throw error;
            const result = resultOfError(error);
            if (result.kind !== 'refused') return this.interrupt(result);
            if (event !== 'Exception') return this.fail(result.reason);
            const cause = this.answer?.description ?? 'The operation had failed.';
            return this.interrupt({
                ...result,
                reason: `${result.reason} A retry only finishes this failure: ${cause}`,
            });
        }
    }

    private raise(
        name: ProcessEventName,
        message: EventMessage,
        error?: string,
        execution = this.execution,
    ): void | Promise<void> {
        const { arrived, progress } = this;
        const formerKey = (): string | undefined => formerEventKey(execution.delivery, progress, name, arrived.body);
        return this.attachment.raise({ name, execution, message, arrivedHeaders: arrived.headers, error, formerKey });
    }

    private start(): Message | Promise<Message> {
        const { started } = this.progress;
        if (started === true || !this.attachment.attends(STARTED)) return this.arrived;
        return started === undefined ? this.raiseStarted() : this.storedInput(started);
    }

    private raiseStarted(): Message | Promise<Message> {
        const { execution, arrived } = this;
        const message = new EventMessage(arrived.body, arrived.headers, execution.host.settings.limits);
        const isHandled = this.attachment.handles(STARTED);
        const recalled = isHandled ? execution.recall(STARTED) : undefined;
        if (recalled !== undefined) message.restore(JSON.parse(recalled) as Changes);
        const input = (): Message => {
            const { content, headers } = message.changes();
            const text = (): string => JSON.stringify({ content, headers });
            if (isHandled && recalled === undefined) execution.remember(STARTED, { text });
            return { body: (content ?? arrived.body) as string, headers: message.headers };
        };
        const running = recalled === undefined ? this.raise(STARTED, message) : undefined;
        return running ? running.then(input) : input();
    }

    /** The headers have travelled with the message. A body that the store has lost is made again, which counts once. */
    private async storedInput(journal: string): Promise<Message> {
        const { journals, entries } = this.execution.host;
        const text = await journals.find(journal, STARTED);
        const body =
            text === undefined
                ? await formerInput(entries, journal)
                : (((JSON.parse(text) as Changes).content ?? this.arrived.body) as string);
        if (body !== undefined) return { body, headers: this.arrived.headers };
        this.progress.started = undefined;
        return this.raiseStarted();
    }

    /** The bridge brings back the body that it sent, so what `Started` made of it must wait in the store. */
    private async keepInput(): Promise<void> {
        const { input, progress, arrived } = this;
        if (input === undefined || progress.started !== undefined) return;
        if (input.body === arrived.body) return void (progress.started = true);
        const { journal } = this.execution;
        await journal.save(CASE_LIFE_MS, STARTED);
        progress.started = journal.key;
        progress.body = digest(arrived.body);
    }

    /** A later page has a journal of its own, in which `Started` would run as if for the first time. */
    private async keepInputForPages(): Promise<void> {
        const { execution, progress } = this;
        await this.keepInput();
        const isHere = typeof progress.started === 'string' && progress.started === execution.journal.key;
        if (isHere && !(await execution.journal.save(CASE_LIFE_MS, STARTED)))
            throw new EffectError('store', 'The next page needs the store, which is not available.');
    }

    /** A job that is resumed comes to its step as for the first time, and only the journal says that it is not. */
    private get startsAgain(): boolean {
        return this.node.waits && this.execution.delivery.step !== undefined && this.attachment.handles(STARTED);
    }

    /** A node's message is in the store as `Started` left it, and has no next delivery in this run. */
    private async park(): Promise<void> {
        if (this.startsAgain) await this.execution.journal.save(CASE_LIFE_MS, STARTED);
        else this.releaseInput();
    }

    /** The last delivery may still come again, so the body stays for a while. */
    private releaseInput(): void {
        const started = this.startsAgain ? this.execution.journal.key : this.progress.started;
        if (typeof started === 'string')
            this.execution.host.store.steps.release(started, RETRY_WINDOW_MS).catch(() => undefined);
    }

    private recalledAnswer(input: Message): (Result & Reported) | undefined {
        const text = this.execution.recall(ANSWER);
        if (text !== undefined) {
            const result = JSON.parse(text) as Result;
            if (result.kind === 'finished' && result.report.tries !== undefined) this.execution.noteClaim();
            const headers = result.headers && changeHeaders(copyHeaders(input.headers), result.headers);
            return reported(this.execution, input, { ...result, headers });
        }
        if (this.progress.journal !== 'answer' || !this.node.isHandWritten) return undefined;
        this.progress.journal = 'steps';
        this.progress.uncertain = true;
        throw new Error(LOST);
    }

    /** A process may write what it saw of the result, or hold it up, and the node's next result might differ. */
    private keep(input: Message, given: Result): Result & Reported {
        const result = this.attachment.failureMask?.apply(given, [this.arrived.body, input.body]) ?? given;
        const { headers } = result;
        const text = (): string =>
            JSON.stringify({ ...result, parsed: undefined, headers: headers && headerChanges(input.headers, headers) });
        if (result.kind === 'finished') this.execution.remember(ANSWER, { text, isCostly: this.node.isHandWritten });
        return reported(this.execution, input, result);
    }

    private end(event: ProcessEventName, input: Message, result: Result & Reported): Result | Promise<Result> {
        const { body = input.body, items = [], parsed } = result.kind === 'finished' ? result : {};
        const isPage = this.node.isBatch && event !== 'Exception';
        if (!this.attachment.attends(event)) return result.kind === 'finished' ? { ...result, body } : result;
        const message = new EventMessage(
            isPage ? items : body,
            result.headers,
            this.execution.host.settings.limits,
            parsed,
        );
        // What may have happened, or can only go to the trash, is for a stanza or an operator to judge.
        const isPlainFailure =
            result.kind === 'finished' &&
            event === 'Exception' &&
            result.report.uncertain !== true &&
            result.stop !== true;
        if (isPlainFailure && !this.node.isBatch) message.recovery = 'possible';
        const ended = (): Result => {
            const content = message.content();
            if (message.recovery === 'chosen' && result.kind === 'finished')
                return recovered(result, content as string, message.headers);
            const isKept = result.kind === 'finished' && (result.items !== undefined || !isPage);
            const changed = typeof content === 'string' ? { body: content } : { items: content };
            return Object.assign({}, result, isKept ? changed : undefined, { headers: message.headers });
        };
        const running = this.raise(event, message, event === 'Exception' ? result.description : undefined);
        return running ? running.then(ended) : ended();
    }

    private finish(result: Result, event: ProcessEventName): void {
        const { progress } = this;
        this.releaseInput();
        // The retry of a write that has happened must go on with the input that the write had.
        if (result.kind === 'refused' && progress.unusable !== undefined) progress.body = digest(this.arrived.body);
        else if (event === 'Exception') restart(progress);
    }

    /** A process has failed. `Exception` gets no body: that process may have been the one to mask it. */
    private async fail(reason: string): Promise<Result> {
        const { execution, progress } = this;
        const { limits } = execution.host.settings;
        let result: Interim = { kind: 'refused', reason };
        try {
            if (progress.failure !== undefined) await execution.load();
            // Its steps are not those of a later failure, which has another body.
            const own = execution.child(`failure ${progress.failures ?? 0}`);
            await this.raise('Exception', new EventMessage('{}', this.arrived.headers, limits), reason, own);
        } catch (error) {
            const second = resultOfError(error);
            result = second.kind === 'later' ? second : { kind: 'refused', reason: `${reason} ${second.reason}` };
        }
        progress.failure =
            result.kind === 'later' ? execution.host.secrets.mask(reason, MAX_FAILURE_LENGTH) : undefined;
        if (result.kind !== 'later') progress.failures = (progress.failures ?? 0) + 1;
        return this.interrupt(result);
    }

    /** Nothing of the node's answer goes on, and the next delivery does not call the node again. */
    private async interrupt(result: Interim): Promise<Result> {
        const { execution, progress, arrived } = this;
        const { journal } = execution;
        if (journal.isStale) return result;
        const goesOn = result.kind === 'later' && progress.failure === undefined;
        if (goesOn) await this.keepInput();
        if ((goesOn && journal.hasPending) || this.answer !== undefined) await journal.save();
        if (this.answer?.kind === 'finished') progress.journal = 'answer';
        else if (journal.hasRecords) progress.journal ??= 'steps';
        progress.body = digest(arrived.body);
        return reported(execution, (goesOn ? this.input : undefined) ?? arrived, result);
    }
}
