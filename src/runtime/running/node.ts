import { asSentence, EffectError, messageOf } from '../../base/errors';
import { sendsIdempotencyKey } from '../../config/effect';
import type { Reply } from '../../effects/reply';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { type Sample, withSamples } from '../../language/samples';
import { isRecord, kindOf, type Value, type ValueRecord } from '../../language/value';
import { withXmlParsed } from '../../language/xml-parse';
import type { Host } from '../host';
import { maskText } from '../redact-text';
import type { Execution, Handler, Runnable } from '../steps/execution';
import { tracedCall } from '../tracing/spans';
import { EffectCall } from './call';
import type { Effect, Placement, Responder } from './effect';
import { HEADER } from './headers';
import { checkMessageSize, fitsInMessage, pageSizeCheck, parseMessage, withField } from './message';
import { outgoingRecord } from './outgoing';
import { readParameters } from './parameters';
import { forWrite } from './perform';
import { attemptsOf, MAX_REFUSALS, secondsBeforeRepeat } from './repeats';
import type { Finished, Interim, Item, Message, Report, Result } from './result';
import { structureOf, Verdict, xmlReadingsOf } from './verdict';

const HAS_HAPPENED =
    'The call has happened, and a retry does not send it again. To let the message go on without the reply, ' +
    `set the header "${HEADER.outcome}" to "ok" and retry it.`;

/** An effect or activity, ready for messages: parameters, then the core effect, then the stanzas. */
export class EffectNode implements Runnable, Responder {
    public readonly writes: boolean;
    /** Whether a parameter may be a `uuid()` or the time. */
    private readonly computesParameters: boolean;
    private readonly readsXml: boolean;

    public constructor(
        public readonly effect: Effect,
        public readonly placement: Placement,
        private readonly host: Host,
    ) {
        this.writes = effect.phase === 'after';
        this.readsXml = effect.stanzas.some(({ xml }) => xml !== undefined);
        this.computesParameters =
            placement.bindings.size > 0 ||
            effect.parameters.some(({ readDefault, transform }) => readDefault ?? transform);
    }

    public readonly run: Handler = async (execution, message) => {
        const call = await this.open(execution, message);
        return this.effect.memory?.(call, this) ?? this.respond(call);
    };

    public async respond(call: EffectCall): Promise<Result> {
        const { list, definition, reconcile } = this.effect;
        const early = (list && (await list.open(call))) ?? (definition.rateLimit && (await this.pace(call)));
        if (early !== undefined) return early;
        const reply = await this.attempt(call);
        if ('kind' in reply) return reply;
        let result = await this.conclude(call, reply);
        if (reconcile !== undefined) return reconcile(call, reply, result, this);
        if (list !== undefined) result = await list.finish(call, reply, result);
        const { deferred } = call;
        return deferred === undefined || result.kind !== 'finished' ? result : { ...result, deferred };
    }

    public finish(call: EffectCall, given: Report, value?: Value | Payload): Finished {
        // The claims of later nodes are made of `tries`, so it must be what a call would have left.
        const report = { ...given, tries: this.triesAfter(call) };
        const { into, thisField } = this.placement;
        const field = report.outcome !== 'ok' && thisField !== undefined ? (into ?? undefined) : undefined;
        if (field !== undefined) return { kind: 'finished', report, field, body: this.bodyWith(call, null) };
        if (value === undefined || into === null) return { kind: 'finished', report };
        const body = this.bodyWith(call, value);
        checkMessageSize(body, this.host.settings.limits);
        return { kind: 'finished', report, body };
    }

    /** Reads the message. It throws before anything is sent when the message will not do. */
    public async open(execution: Execution, message: Message): Promise<EffectCall> {
        const { effect, placement } = this;
        const isText = effect.definition.input === 'text';
        const input = isText ? message.body : parseMessage(message.body, this.host.settings.limits);
        if (typeof placement.into === 'string' && effect.operation.yieldsMessage !== true && !isRecord(input)) {
            throw new EffectError(
                'input',
                `The message must be an object to receive "${placement.into}", but it is ${kindOf(input)}.`,
            );
        }
        const call = new EffectCall(placement, execution, message, input, this.writes);
        if (effect.application !== undefined) {
            const install = await execution.delivery.install(effect.application, call.user);
            call.install = this.writes ? forWrite(install) : install;
        }
        if (this.computesParameters && (this.writes || effect.job !== undefined)) this.readRecordedParameters(call);
        else readParameters(effect, placement.bindings, call);
        return call;
    }

    /** Waits for the call's turn under `rateLimit`. A result means that the message must come back for it. */
    public async pace({ execution, user = '' }: EffectCall): Promise<Interim | undefined> {
        const { id, definition, application, resendable } = this.effect;
        const limit = definition.rateLimit;
        // A job that has paused has had its turn.
        if (limit === undefined || execution.progress.jobs?.[execution.name]?.pause !== undefined) return undefined;
        const bucket = [limit.key ?? id, ...(application === undefined ? [] : [user])];
        return this.host.pacer.pace({ execution, limit, bucket, writes: this.writes, resendable });
    }

    /** Runs the core effect. A result means that there is no reply yet. */
    public attempt(call: EffectCall): Promise<Reply | Interim> {
        const { effect, placement, writes } = this;
        if (effect.job !== undefined) return effect.job(call);
        const { tracer } = this.host;
        const perform = (): Promise<Reply> => (tracer ? tracedCall(tracer, effect, call) : effect.perform(call));
        return call.execution.perform({
            node: placement.id,
            body: this.shownBody(call),
            request: writes ? outgoingRecord(effect, call) : undefined,
            writes,
            resendable: effect.resendable,
            perform,
        });
    }

    /** Applies the stanzas to a reply. */
    public conclude(call: EffectCall, reply: Reply): Result | Promise<Result> {
        const readings = this.readsXml ? xmlReadingsOf(this.effect.stanzas, reply) : [];
        if (readings.length === 0) return this.applyStanzas(call, reply);
        return withXmlParsed(reply.body.text(), readings, () => this.applyStanzas(call, reply));
    }

    private applyStanzas(call: EffectCall, reply: Reply): Result {
        const { effect, placement } = this;
        if (reply.settled !== undefined) return this.settled(call, reply, reply.settled);
        const { progress, name } = call.execution;
        const wasUnanswered = reply.resent ?? progress.unanswered?.includes(name);
        const verdict = new Verdict(effect, call, reply, wasUnanswered && effect.core.recovers !== true);
        this.host.observe?.({
            type: 'reply',
            node: placement.id,
            caseId: call.caseId,
            reply,
            stanza: verdict.position,
        });
        if (reply.dropped) {
            const { status, reason } = reply;
            return {
                kind: 'finished',
                report: { outcome: 'ok', status, reason, tries: this.triesAfter(call) },
                stop: true,
            };
        }
        if (reply.failure?.stage === 'unreadable') return this.unusable(call, reply, reply.failure.reason);
        if (verdict.mistake !== undefined) {
            if (reply.status < 300 || reply.redirected) return this.unusable(call, reply, verdict.mistake);
            const report = { ...this.explain(call, verdict), reason: verdict.mistake };
            return { kind: 'finished', report: { ...report, outcome: verdict.uncertain ? 'timeout' : 'fail' } };
        }

        const { attempt, refusals } = call.execution;
        const { retry } = effect.definition;
        let ending = '';
        if (verdict.result === 'repeat') {
            const attempts = attemptsOf(retry);
            if (attempt < attempts) {
                const { wait } = verdict;
                const asked = wait === undefined ? '' : ' It is repeated when its Retry-After has passed.';
                return {
                    kind: 'repeat',
                    report: { ...this.explain(call, verdict, asked), uncertain: false },
                    attempts,
                    seconds: secondsBeforeRepeat(retry, attempt, wait),
                };
            }
            if (attempts > 1) ending = ` That was the last of ${attempts} attempts.`;
        } else if (verdict.result === 'limit') {
            if (refusals < MAX_REFUSALS)
                return { kind: 'limit', report: { ...this.explain(call, verdict), uncertain: false } };
            ending = ` The limiter has already held it back ${MAX_REFUSALS} times.`;
        }

        if (effect.memory) call.readValue = verdict.outcome === 'ok' ? (): Value | Payload => verdict.value() : null;
        // A job's uncertain write is listed under its step.
        if (verdict.uncertain && effect.job === undefined)
            call.execution.listAsUncertain(placement.id, this.shownBody(call), verdict.reason());
        else if (wasUnanswered && verdict.outcome === 'ok') call.execution.dismissEarlier();
        const goesOn = effect.operation.ignoresStatus === true && (verdict.position ?? reply.failure) === undefined;
        const hasFailed = verdict.outcome !== 'ok' && verdict.result !== 'ignore' && !goesOn;
        if (hasFailed || verdict.result === 'stop') effect.list?.interrupt(call, verdict);
        if (hasFailed) return this.fail(call, verdict, ending);
        if (verdict.result === 'stop' || verdict.to === null)
            return { kind: 'finished', report: this.explain(call, verdict), stop: true };
        try {
            return this.succeed(call, verdict);
        } catch (error) {
            return this.unusable(call, reply, `The reply (status ${reply.status}) cannot be used: ${messageOf(error)}`);
        }
    }

    /** A stanza may put a parameter into the value, which must then be the `uuid()` or `now` that the API saw. */
    private readRecordedParameters(call: EffectCall): void {
        const { execution } = call;
        const read = (): void => readParameters(this.effect, this.placement.bindings, call);
        const samples: Sample[] = [];
        withSamples(samples, read);
        if (samples.length === 0) return;
        const own = JSON.stringify(samples);
        // A job keeps them through its retries, since it goes on from the step that failed.
        const job = this.effect.job && (execution.progress.jobs?.[execution.name] ?? {});
        const name = `samples ${job === undefined ? execution.tries : (job.life ?? 0)}`;
        const recorded = (call.samples = job?.samples ?? execution.memo(name, () => own));
        if (recorded !== own) withSamples(JSON.parse(recorded) as Sample[], read);
    }

    /** A case's own callback key may be in its message, or a setting in a step's. After a restart nobody knows them. */
    private shownBody({ message: { body }, execution }: EffectCall): string {
        const hasSecrets = this.effect.waits || execution.delivery.step?.hasSecrets;
        return hasSecrets ? maskText(body, this.host.secrets.credentials) : body;
    }

    private settled(
        call: EffectCall,
        reply: Reply,
        { hasHappened, hasValue, isRetry }: NonNullable<Reply['settled']>,
    ): Result {
        const { status, reason = '', body } = reply;
        const { progress, name, attempt, tries } = call.execution;
        progress.unanswered &&= progress.unanswered.filter((step) => step !== name);
        if (!hasHappened) {
            const report = { outcome: 'fail', status, reason, tries: this.triesAfter(call) } as const;
            return { kind: 'repeat', report, attempts: attempt + 1, seconds: 1 };
        }
        if (hasValue) call.readValue = (): Payload => body;
        const result = this.finish(call, { outcome: 'ok', status, notes: [reason] }, hasValue ? body : undefined);
        // A retry and a redelivery must leave the same count, or each would make the later nodes' writes.
        return {
            ...result,
            report: isRetry ? { ...result.report, tries } : result.report,
            stop: this.effect.list && true,
        };
    }

    private triesAfter({ execution }: EffectCall): number | undefined {
        return this.writes ? execution.tries + 1 : undefined;
    }

    private explain(call: EffectCall, verdict: Verdict, ending = ''): Report {
        const { outcome, uncertain, reply } = verdict;
        const reason = verdict.reason() + ending;

        return {
            outcome,
            status: reply.status,
            reason,
            detail: verdict.detail(),
            notes: reply.notes,
            uncertain,
            unanswered: uncertain && this.effect.resendable,
            tries: this.triesAfter(call),
        };
    }

    private fail(call: EffectCall, verdict: Verdict, ending: string): Result {
        const { effect, placement } = this;
        if (verdict.hasHappened) return this.unusable(call, verdict.reply, verdict.reason());
        const renewsKey = this.writes && sendsIdempotencyKey(effect.definition) && verdict.isRefusal;
        const failed: Finished = {
            kind: 'finished',
            report: { ...this.explain(call, verdict, ending), renewsKey },
            stop: verdict.result === 'stop',
            body: placement.into === null ? undefined : effect.operation.failureBody?.(verdict.reply, call.input),
        };
        // What an earlier pass left in an activity's field must not pass for this one's value.
        const { into: field, thisField } = placement;
        const isWritten =
            thisField !== undefined && typeof field === 'string' && effect.operation.yieldsMessage !== true;
        if (!isWritten || effect.list !== undefined) return failed;
        const body = this.bodyWith(call, verdict.failureValue());
        return {
            ...failed,
            field,
            body: fitsInMessage(body, this.host.settings.limits) ? body : this.bodyWith(call, null),
        };
    }

    private succeed(call: EffectCall, verdict: Verdict): Finished {
        const { reply } = verdict;
        const report: Report =
            verdict.outcome === 'ok' && !verdict.uncertain
                ? { outcome: 'ok', status: reply.status, notes: reply.notes, tries: this.triesAfter(call) }
                : { ...this.explain(call, verdict), outcome: 'ok', detail: undefined };
        const { list } = this.effect;
        const { limits } = this.host.settings;
        if (list === undefined) {
            const { into } = this.placement;
            const to = verdict.to ?? undefined;
            if (into === null) return { kind: 'finished', report, to };
            const value = verdict.value();
            call.readValue &&= (): Value | Payload => value;
            const own = value === reply.body ? this.effect.operation.failureBody?.(reply, call.input) : undefined;
            const body = own ?? this.bodyWith(call, value);
            checkMessageSize(body, limits);
            // A recorded reply is shared by the deliveries that joined its call, and other effects may cache theirs.
            const isOwn = this.effect.phase === 'before' && this.effect.core.authenticates === true;
            const isAtHand = isOwn && into === undefined && verdict.picksJson && isRecord(value);
            return { kind: 'finished', report, body, to, parsed: isAtHand ? value : undefined };
        }
        const checked = pageSizeCheck(limits);
        const items = list.close(call, verdict, (item, source): Item => {
            // The rest of the input is the same in every item, and may differ between two copies of the message.
            const own = source ?? (typeof this.placement.into === 'string' ? textOf(item) : undefined);
            return { body: checked(this.bodyWith(call, item)), source: own };
        });
        return { kind: 'finished', report, items };
    }

    private bodyWith(call: EffectCall, value: Value | Payload): string {
        const { into } = this.placement;
        if (typeof into === 'string' && this.effect.operation.yieldsMessage !== true) {
            return withField(call.input as ValueRecord, call.message.body, into, structureOf(value));
        }
        // A job reads its step's body as JSON, where the text 12345 would be a number.
        const isStep = call.execution.delivery.step !== undefined;
        return isStep && value instanceof Payload && isMistakable(value) ? stringifyJson(value.text()) : textOf(value);
    }

    /**
     * The call went through, but its reply is of no use. An after effect has happened, so it must not take the
     * `fail` route or be sent again: it goes to the trash, and a retry finds the recorded reply.
     */
    private unusable(call: EffectCall, { status }: Reply, cause: string): Result {
        const reason = asSentence(cause);
        if (this.effect.phase === 'before') return { kind: 'finished', report: { outcome: 'fail', status, reason } };
        const { progress, name } = call.execution;
        if (progress.waived?.includes(name)) {
            const notes = [`An operator let the message go on without the reply. ${reason}`];
            return {
                kind: 'finished',
                report: { outcome: 'ok', status, notes, tries: this.triesAfter(call) },
                stop: this.effect.list && true,
            };
        }
        progress.unusable = name;
        return { kind: 'refused', status, reason: `${reason} ${HAS_HAPPENED}` };
    }
}

/** Whether it is plain text that is also a number, a word or a string of JSON. */
function isMistakable(payload: Payload): boolean {
    const text = payload.text();
    return /^\s*[-\d"tfn]/.test(text) && payload.value() === text && Payload.ofText(text, true).value() !== text;
}

function textOf(value: Value | Payload): string {
    return value instanceof Payload ? value.text() : stringifyJson(value);
}
