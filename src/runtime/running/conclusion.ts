import { asSentence, messageOf } from '../../base/errors';
import { sendsIdempotencyKey } from '../../config/effect';
import type { Reply } from '../../effects/reply';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { isRecord, type Value, type ValueRecord } from '../../language/value';
import type { ListPage } from '../lists/page';
import type { EffectCall } from './call';
import type { Effect, Placement } from './effect';
import { HEADER } from './headers';
import { checkMessageSize, fitsInMessage, pageSizeCheck, withField } from './message';
import { shownBody } from './outgoing';
import { attemptsOf, MAX_REFUSALS, secondsBeforeRepeat } from './repeats';
import type { Finished, Item, Report, Result } from './result';
import { structureOf, Verdict } from './verdict';

const HAS_HAPPENED =
    'The call has happened, and a retry does not send it again. To let the message go on without the reply, ' +
    `set the header "${HEADER.outcome}" to "ok" and retry it.`;

/** Makes the result of one call: the message that goes on, a repeat or a failure. */
export class Conclusion {
    public constructor(
        private readonly effect: Effect,
        private readonly placement: Placement,
        private readonly call: EffectCall,
        private readonly page?: ListPage,
    ) {}

    public ofReply(reply: Reply): Result {
        const { effect, placement, call } = this;
        if (reply.settled !== undefined) return this.settled(reply, reply.settled);
        const { progress, name } = call.execution;
        const wasUnanswered = reply.resent ?? progress.unanswered?.includes(name);
        const verdict = new Verdict(effect, call, reply, wasUnanswered && effect.core.recovers !== true);
        call.execution.host.observe?.({
            type: 'reply',
            node: placement.id,
            caseId: call.caseId,
            reply,
            stanza: verdict.position,
        });
        if (reply.dropped) {
            const { status, reason } = reply;
            return { ...this.withoutCall({ outcome: 'ok', status, reason }), stop: true };
        }
        if (reply.failure?.stage === 'unreadable') return this.unusable(reply, reply.failure.reason);
        if (verdict.mistake !== undefined) {
            if (reply.status < 300 || reply.redirected) return this.unusable(reply, verdict.mistake);
            const report = { ...this.explain(verdict), reason: verdict.mistake };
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
                    report: { ...this.explain(verdict, asked), uncertain: false },
                    attempts,
                    seconds: secondsBeforeRepeat(retry, attempt, wait),
                };
            }
            if (attempts > 1) ending = ` That was the last of ${attempts} attempts.`;
        } else if (verdict.result === 'limit') {
            if (refusals < MAX_REFUSALS)
                return { kind: 'limit', report: { ...this.explain(verdict), uncertain: false } };
            ending = ` The limiter has already held it back ${MAX_REFUSALS} times.`;
        }

        if (effect.memory) call.readValue = verdict.outcome === 'ok' ? (): Value | Payload => verdict.value() : null;
        // A job's uncertain write is listed under its step.
        if (verdict.uncertain && effect.job === undefined)
            call.execution.listAsUncertain(placement.id, shownBody(effect, call), verdict.reason());
        else if (wasUnanswered && verdict.outcome === 'ok') call.execution.dismissEarlier();
        const goesOn = effect.operation.ignoresStatus === true && (verdict.position ?? reply.failure) === undefined;
        const hasFailed = verdict.outcome !== 'ok' && verdict.result !== 'ignore' && !goesOn;
        if (hasFailed || verdict.result === 'stop') this.page?.interrupt(verdict);
        if (hasFailed) return this.fail(verdict, ending);
        if (verdict.result === 'stop' || verdict.to === null)
            return { kind: 'finished', report: this.explain(verdict), stop: true };
        try {
            return this.succeed(verdict);
        } catch (error) {
            return this.unusable(reply, `The reply (status ${reply.status}) cannot be used: ${messageOf(error)}`);
        }
    }

    public withoutCall(given: Report, value?: Value | Payload): Finished {
        // The claims of later nodes are made of `tries`, so it must be what a call would have left.
        const report = { ...given, tries: this.nextTries };
        const { into, thisField } = this.placement;
        const field = report.outcome !== 'ok' && thisField !== undefined ? (into ?? undefined) : undefined;
        if (field !== undefined) return { kind: 'finished', report, field, body: this.bodyWith(null) };
        if (value === undefined || into === null) return { kind: 'finished', report };
        const body = this.bodyWith(value);
        checkMessageSize(body, this.call.execution.host.settings.limits);
        return { kind: 'finished', report, body };
    }

    private settled(reply: Reply, { hasHappened, hasValue, isRetry }: NonNullable<Reply['settled']>): Result {
        const { status, reason = '', body } = reply;
        const { progress, name, attempt, tries } = this.call.execution;
        progress.unanswered &&= progress.unanswered.filter((step) => step !== name);
        if (!hasHappened) {
            const report = { outcome: 'fail', status, reason, tries: this.nextTries } as const;
            return { kind: 'repeat', report, attempts: attempt + 1, seconds: 1 };
        }
        if (hasValue) this.call.readValue = (): Payload => body;
        const result = this.withoutCall({ outcome: 'ok', status, notes: [reason] }, hasValue ? body : undefined);
        // A retry and a redelivery must leave the same count, or each would make the later nodes' writes.
        return {
            ...result,
            report: isRetry ? { ...result.report, tries } : result.report,
            stop: this.effect.list && true,
        };
    }

    private get nextTries(): number | undefined {
        return this.effect.phase === 'after' ? this.call.execution.tries + 1 : undefined;
    }

    private explain(verdict: Verdict, ending = '', renewsKey?: boolean): Report {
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
            tries: this.nextTries,
            renewsKey,
        };
    }

    private fail(verdict: Verdict, ending: string): Result {
        const { effect, placement, call } = this;
        if (verdict.hasHappened) return this.unusable(verdict.reply, verdict.reason());
        const renewsKey = effect.phase === 'after' && sendsIdempotencyKey(effect.definition) && verdict.isRefusal;
        const failed: Finished = {
            kind: 'finished',
            report: this.explain(verdict, ending, renewsKey),
            stop: verdict.result === 'stop',
            body: placement.into === null ? undefined : effect.operation.failureBody?.(verdict.reply, call.input),
        };
        // What an earlier pass left in an activity's field must not pass for this one's value.
        const { into: field, thisField } = placement;
        const isWritten =
            thisField !== undefined && typeof field === 'string' && effect.operation.yieldsMessage !== true;
        if (!isWritten || effect.list !== undefined) return failed;
        const body = this.bodyWith(verdict.failureValue());
        return {
            ...failed,
            field,
            body: fitsInMessage(body, call.execution.host.settings.limits) ? body : this.bodyWith(null),
        };
    }

    private succeed(verdict: Verdict): Finished {
        const { reply } = verdict;
        const report: Report =
            verdict.outcome === 'ok' && !verdict.uncertain
                ? { outcome: 'ok', status: reply.status, notes: reply.notes, tries: this.nextTries }
                : { ...this.explain(verdict), outcome: 'ok', detail: undefined };
        const { effect, call, page } = this;
        const { into } = this.placement;
        const { limits } = call.execution.host.settings;
        if (page === undefined) {
            const to = verdict.to ?? undefined;
            if (into === null) return { kind: 'finished', report, to };
            const value = verdict.value();
            call.readValue &&= (): Value | Payload => value;
            const own = value === reply.body ? effect.operation.failureBody?.(reply, call.input) : undefined;
            const body = own ?? this.bodyWith(value);
            checkMessageSize(body, limits);
            // A recorded reply is shared by the deliveries that joined its call, and other effects may cache theirs.
            const isOwn = effect.phase === 'before' && effect.core.authenticates === true;
            const isAtHand = isOwn && into === undefined && verdict.picksJson && isRecord(value);
            return { kind: 'finished', report, body, to, parsed: isAtHand ? value : undefined };
        }
        const checked = pageSizeCheck(limits);
        const items = page.close(verdict, (item, source): Item => {
            // The rest of the input is the same in every item, and may differ between two copies of the message.
            const own = source ?? (typeof into === 'string' ? textOf(item) : undefined);
            return { body: checked(this.bodyWith(item)), source: own };
        });
        return { kind: 'finished', report, items };
    }

    private bodyWith(value: Value | Payload): string {
        const { call } = this;
        const { into } = this.placement;
        if (typeof into === 'string' && this.effect.operation.yieldsMessage !== true) {
            return withField(call.input as ValueRecord, call.message.body, into, structureOf(value));
        }
        // A job reads its step's body as JSON, where the text 12345 would be a number.
        const isStep = call.execution.delivery.step !== undefined;
        return isStep && value instanceof Payload && isMistakable(value) ? stringifyJson(value.text()) : textOf(value);
    }

    /**
     * The call went through, but its reply is of no use. A write has happened, so it must not take the
     * `fail` route or be sent again: it goes to the trash, and a retry finds the recorded reply.
     */
    private unusable({ status }: Reply, cause: string): Result {
        const reason = asSentence(cause);
        if (this.effect.phase === 'before') return { kind: 'finished', report: { outcome: 'fail', status, reason } };
        const { progress, name } = this.call.execution;
        if (progress.waived?.includes(name)) {
            const notes = [`An operator let the message go on without the reply. ${reason}`];
            return { ...this.withoutCall({ outcome: 'ok', status, notes }), stop: this.effect.list && true };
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
