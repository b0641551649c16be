import { asSentence, EffectError, messageOf } from '../../base/errors';
import type { Reply } from '../../effects/reply';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { isRecord, kindOf, type Value, type ValueRecord } from '../../language/value';
import { EffectCall } from './call';
import type { Delivery } from '../delivery';
import type { Effect } from '../loading/effect';
import type { Host } from '../host';
import { checkMessageSize, pageSizeCheck, parseMessage, withField } from './message';
import { readParameters } from './parameters';
import type { Placement } from '../loading/placement';
import { attemptsOf, MOST_REFUSALS, retryAfterOf, secondsBeforeRepeat } from './repeats';
import { type Finished, type Report, type Result, stillRunning, unavailable } from './result';
import { SlowCalls } from '../slow-calls';
import { structureOf, Verdict } from './verdict';

/** Handles one arrival of a message. It may throw; `resultOfError` says what a throw means. */
export type Run = (delivery: Delivery) => Promise<Result>;

/** An effect or activity, ready for messages: parameters, then the core effect, then the stanzas. */
export class EffectNode {
    private slowCalls: SlowCalls | undefined;

    public constructor(
        public readonly effect: Effect,
        public readonly placement: Placement,
        private readonly host: Host,
    ) {}

    public async run(delivery: Delivery): Promise<Result> {
        const call = await this.open(delivery);
        const { list } = this.effect;
        const early = (list && (await list.open(call))) ?? this.pace(call);
        if (early !== undefined) return early;
        const reply = await this.attempt(call);
        if ('kind' in reply) return reply;
        const result = this.conclude(call, reply);
        if (list === undefined || result.kind !== 'finished' || result.items === undefined) return result;
        return { kind: 'finished', report: result.report, items: result.items, cursor: await list.cursor(call) };
    }

    /** Reads the message. It throws before anything is sent when the message will not do. */
    public async open(delivery: Delivery): Promise<EffectCall> {
        const { effect, placement } = this;
        const isText = effect.definition.input === 'text';
        const input = isText ? delivery.body : parseMessage(delivery.body, this.host.settings.limits);
        if (typeof placement.into === 'string' && effect.operation.yieldsMessage !== true && !isRecord(input)) {
            throw new EffectError(
                'input',
                `The message must be an object to receive "${placement.into}", but it is ${kindOf(input)}.`,
            );
        }
        const call = new EffectCall(placement, delivery, input);
        if (effect.application !== undefined) call.install = await delivery.install(effect.application);
        readParameters(effect.parameters, placement.bindings, call);
        return call;
    }

    /** The answer that sends a message through the limiter before its first call, when it must go there. */
    public pace({ delivery }: EffectCall): Result | undefined {
        const mustWait = this.effect.definition.rateLimit !== undefined && !delivery.paced && !delivery.collecting;
        return mustWait ? { kind: 'limit' } : undefined;
    }

    /** Runs the core effect, an after effect through the ledger. A result means that there is no reply yet. */
    public async attempt(call: EffectCall): Promise<Reply | Result> {
        const { effect } = this;
        if (effect.phase !== 'after') {
            this.slowCalls ??= new SlowCalls();
            return (await this.slowCalls.run(call, effect.perform)) ?? stillRunning();
        }
        const { caseId, body, collecting, answerBy } = call.delivery;
        const claim = {
            key: call.claimKey,
            node: this.placement.id,
            caseId,
            body,
            collecting,
            answerBy,
            resendable: effect.resendable,
        };
        const claimed = await this.host.ledger.once(claim, () => effect.perform(call));
        if (claimed.state === 'recorded') return claimed.reply;
        return claimed.state === 'running' ? stillRunning() : unavailable(claimed.reason);
    }

    /** Applies the stanzas to a reply. */
    public conclude(call: EffectCall, reply: Reply): Result {
        const { effect, placement } = this;
        const verdict = new Verdict(effect, call, reply);
        this.host.observe?.({
            type: 'reply',
            node: placement.id,
            caseId: call.caseId,
            reply,
            stanza: verdict.position,
        });
        if (reply.failure?.stage === 'unreadable') return this.unusable(call, reply, reply.failure.reason);

        const { attempt, refusals } = call.delivery;
        const { retry } = effect.definition;
        let ending = '';
        if (verdict.result === 'repeat') {
            const attempts = attemptsOf(retry);
            if (attempt < attempts) {
                const asked =
                    retryAfterOf(reply) === undefined ? '' : ' It is repeated when its Retry-After has passed.';
                return {
                    kind: 'repeat',
                    report: this.explain(verdict, asked),
                    attempts,
                    seconds: secondsBeforeRepeat(retry, attempt, reply),
                };
            }
            if (attempts > 1) ending = ` That was the last of ${attempts} attempts.`;
        } else if (verdict.result === 'limit') {
            if (refusals < MOST_REFUSALS) return { kind: 'limit', report: this.explain(verdict) };
            ending = ` The limiter has already held it back ${MOST_REFUSALS} times.`;
        }

        const stop = verdict.result === 'stop';
        if (stop || (verdict.outcome !== 'ok' && verdict.result !== 'ignore')) {
            return { kind: 'finished', report: this.explain(verdict, ending), stop };
        }
        try {
            return this.succeed(call, verdict);
        } catch (error) {
            return this.unusable(call, reply, `The reply (status ${reply.status}) cannot be used: ${messageOf(error)}`);
        }
    }

    private explain(verdict: Verdict, ending = ''): Report {
        const { outcome, uncertain, reply } = verdict;
        const reason = verdict.reason() + ending;
        const recorded = this.effect.phase === 'after';
        return {
            outcome,
            status: reply.status,
            reason,
            detail: verdict.detail(),
            notes: reply.notes,
            uncertain,
            recorded,
        };
    }

    private succeed(call: EffectCall, verdict: Verdict): Finished {
        const { reply } = verdict;
        const report: Report =
            verdict.outcome === 'ok' && !verdict.uncertain
                ? { outcome: 'ok', status: reply.status, notes: reply.notes, recorded: this.effect.phase === 'after' }
                : { ...this.explain(verdict), outcome: 'ok', detail: undefined };
        const { list } = this.effect;
        const { limits } = this.host.settings;
        if (list === undefined) {
            const { into } = this.placement;
            if (into === null) return { kind: 'finished', report };
            const value = verdict.value();
            const body = this.bodyWith(call, value);
            checkMessageSize(body, limits);
            // A recorded reply is shared by the deliveries that joined its call, and other effects may cache theirs.
            const isOwn = this.effect.phase === 'before' && this.effect.core.authenticates === true;
            const isAtHand = isOwn && into === undefined && verdict.picksJson && isRecord(value);
            return { kind: 'finished', report, body, parsed: isAtHand ? value : undefined };
        }
        const checked = pageSizeCheck(limits);
        const items = list.close(call, verdict, (item) => checked(this.bodyWith(call, item)));
        return { kind: 'finished', report, items };
    }

    private bodyWith(call: EffectCall, value: Value | Payload): string {
        const { into } = this.placement;
        if (typeof into === 'string' && this.effect.operation.yieldsMessage !== true) {
            return withField(call.input as ValueRecord, call.delivery.body, into, structureOf(value));
        }
        return value instanceof Payload ? value.text() : stringifyJson(value);
    }

    /**
     * The call went through, but its reply is of no use. An after effect has happened, so it must not take the
     * `fail` route or be sent again: it goes to the trash, and a retry finds the recorded reply.
     */
    private unusable(call: EffectCall, { status }: Reply, cause: string): Result {
        const reason = asSentence(cause);
        if (this.effect.phase === 'before')
            return { kind: 'finished', report: { outcome: 'fail', status, reason, recorded: false } };
        this.host.ledger
            .keep(call.claimKey)
            .catch((error: unknown) => this.host.log.warn(messageOf(error), { node: this.placement.id }));
        return {
            kind: 'refused',
            status,
            reason: `${reason} The call has happened, and a retry does not send it again.`,
        };
    }
}
