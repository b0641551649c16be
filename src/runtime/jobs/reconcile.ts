import { asSentence, hasCode, messageOf } from '../../base/errors';
import type { RetryDefinition } from '../../config/effect';
import type { Reply } from '../../effects/reply';
import { holds } from '../../language/condition';
import { Payload } from '../../language/payload';
import type { Reader } from '../../language/scope';
import { type EffectCall, withValue } from '../running/call';
import type { Responder } from '../running/effect';
import { fitsInMessage } from '../running/message';
import { shownBody } from '../running/outgoing';
import { attemptsOf, secondsBeforeRepeat } from '../running/repeats';
import { type Later, type Report, type Result, Suspension } from '../running/result';
import type { Execution } from '../steps/execution';
import { Replay } from '../steps/journal';
import { inputOf } from './input';
import { ofText } from './outcome';
import { valueIn } from './pages';
import type { Callee } from './plan';

export interface ReconcileTerms {
    readonly callee: Callee;
    readonly found: Reader;
    readonly value: Reader | undefined;
    readonly otherwise: 'uncertain' | 'fail' | 'resend';
    readonly retry: RetryDefinition | undefined;
}

/** What the other system has said: the write's value as JSON, or why it could not be asked, or neither. */
interface Finding {
    readonly value?: string;
    readonly obstacle?: string;
}

/** Asks the other system whether one attempt of a write has happened. */
export class Reconciliation {
    private readonly execution: Execution;

    public constructor(
        private readonly terms: ReconcileTerms,
        private readonly call: EffectCall,
        private readonly node: Responder,
    ) {
        this.execution = call.execution;
    }

    /** `result` is what the stanzas made of `reply`. */
    public async settle(reply: Reply, result: Result): Promise<Result> {
        if (!('report' in result) || result.report.outcome === 'ok') return result;
        const { report } = result;
        const stage = reply.failure?.stage;
        const hasLeft = stage !== 'unsent' && stage !== 'credentials';
        if (!(report.uncertain === true || stage === 'unanswered' || (hasLeft && reply.status >= 500))) return result;

        const isRepeated = result.kind !== 'finished';
        const finding = await this.finding(isRepeated ? 1 : attemptsOf(this.terms.retry));
        if ('kind' in finding) return finding;
        if (finding.value !== undefined) return this.found(finding.value);
        return isRepeated ? result : this.missing(report, finding.obstacle);
    }

    /** It is recorded, since two deliveries that came to different ends might both send, or both go on. */
    private async finding(mostAsks: number): Promise<Finding | Later> {
        const { execution } = this;
        const { progress, name } = execution;
        const memo = `reconciled ${execution.tries}`;
        const asks = (progress.asks?.[name] ?? 0) + 1;
        await execution.load();
        const recalled = execution.recall(memo);
        const finding = recalled === undefined ? await this.ask(asks) : (JSON.parse(recalled) as Finding);
        if ('kind' in finding) return finding;
        if (recalled === undefined && finding.value === undefined && asks < mostAsks) {
            progress.asks = { ...progress.asks, [name]: asks };
            // The next delivery collects the recorded reply, and sends nothing even if the store has lost that.
            progress.running = name;
            const reason = `${this.sentence(finding.obstacle)} It is asked again.`;
            return { kind: 'later', cause: 'repeat', seconds: secondsBeforeRepeat(this.terms.retry, asks), reason };
        }
        if (recalled === undefined) execution.remember(memo, { text: () => JSON.stringify(finding) });
        await execution.journal.commit();
        progress.asks &&= { ...progress.asks, [name]: 0 };
        return finding;
    }

    /** A `cache` of the read is passed over. */
    private async ask(number: number): Promise<Finding | Later> {
        const { call, execution } = this;
        const { callee, found, value } = this.terms;
        try {
            const message = { body: inputOf(callee, call, call), headers: call.message.headers };
            const own = execution.child(`reconcile ${execution.tries}.${number}`);
            const result = await callee.node.respond(await callee.node.open(own, message));
            if (result.kind === 'later') return result;
            if (result.kind === 'refused') return { obstacle: result.reason };
            if (result.kind !== 'finished' || result.report.outcome !== 'ok')
                return { obstacle: ('report' in result ? result.report.reason : undefined) ?? '' };
            if (result.stop) return {};
            const answer = result.body === undefined ? null : valueIn(callee.node, result.body);
            const scope = withValue(call, 'this', answer);
            if (!holds('"found"', found, scope)) return {};
            const text = Payload.ofJson(value === undefined ? answer : value(scope)).text();
            return fitsInMessage(text, execution.host.settings.limits)
                ? { value: text }
                : { obstacle: 'Its value is too large.' };
        } catch (error) {
            if (error instanceof Suspension || error instanceof Replay || hasCode(error, 'store')) throw error;
            return { obstacle: asSentence(messageOf(error)) };
        }
    }

    private async found(text: string): Promise<Result> {
        const { call, execution } = this;
        const value = ofText(text);
        const notes = [
            `The call gave no clear answer, and "${this.terms.callee.node.effect.id}" found that it has happened.`,
        ];
        const result = this.node.finish(call, { outcome: 'ok', status: 200, notes }, value);
        call.readValue = (): Payload => value;
        await this.dismiss();
        if (execution.tries > 0) execution.dismissEarlier();
        return result;
    }

    private async missing(report: Report, obstacle: string | undefined): Promise<Result> {
        const { call, execution, node } = this;
        const { otherwise, retry } = this.terms;
        const reason = `${report.reason ?? ''} ${this.sentence(obstacle)}`;
        if (otherwise === 'uncertain' || obstacle !== undefined) {
            execution.listAsUncertain(call.node, shownBody({ waits: false }, call), reason);
            return node.finish(call, { ...report, reason, outcome: 'timeout', uncertain: true });
        }
        await this.dismiss();
        const settled = `The call gave no clear answer (status ${report.status ?? 0}). ${this.sentence(undefined)}`;
        const failure = { ...report, reason: settled, outcome: 'fail', uncertain: false, unanswered: false } as const;
        const attempts = attemptsOf(retry);
        if (otherwise === 'fail' || execution.attempt >= attempts) return node.finish(call, failure);
        return { kind: 'repeat', report: { ...failure, reason: `${settled} It is sent again.` }, attempts, seconds: 1 };
    }

    private dismiss(): Promise<void> {
        const { progress, name } = this.execution;
        progress.unanswered &&= progress.unanswered.filter((step) => step !== name);
        return this.execution.dismiss();
    }

    private sentence(obstacle: string | undefined): string {
        const { id } = this.terms.callee.node.effect;
        return obstacle === undefined ? `"${id}" does not find it.` : `"${id}" could not look for it: ${obstacle}`;
    }
}
