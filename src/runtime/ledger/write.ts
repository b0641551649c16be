import { setTimeout as sleep } from 'node:timers/promises';
import { asSentence, EffectError, hasCode, messageOf } from '../../base/errors';
import type { Log } from '../../base/log';
import { MAX_TIMER_MS } from '../../base/timers';
import { failedReply, type Reply } from '../../effects/reply';
import type { Holder, LedgerRow, LedgerRows, Write, WriteId } from '../../store/ledger';
import type { StepRow } from '../../store/steps';
import type { Lease } from './lease';
import { replyFromText, replyToText } from './reply-text';

export interface Claim extends Write {
    /** The reads and memos that led to this write. They are recorded with the claim. */
    readonly steps?: readonly StepRow[];
    /** An earlier reply said "collect later". */
    readonly collecting: boolean;
    /** Epoch milliseconds. */
    readonly answerBy: number;
}

export type Claimed =
    | { readonly state: 'recorded'; readonly reply: Reply }
    | { readonly state: 'running' }
    | { readonly state: 'unavailable'; readonly reason: string }
    /** Another delivery has been here, so the claim's steps are not recorded and nothing was sent. */
    | { readonly state: 'conflict' };

/** Throwing an `EffectError` means that nothing was sent. */
export type Send = () => Promise<Reply> | Reply;

const FIRST_PAUSE_MS = 10;
const MAX_PAUSE_MS = 500;
/** A delivery that comes with no time left still gives the store this long to say where its call stands. */
const STORE_GRACE_MS = 1000;

const LOST = 'This call was started earlier, but the store has no record of it, so it may or may not have happened.';
const ORPHANED = 'The worker stopped during this call, so it may or may not have happened.';

export const CONFLICT: Claimed = { state: 'conflict' };
const RUNNING: Claimed = { state: 'running' };
const SLOW: Claimed = { state: 'unavailable', reason: 'The store is slow to answer.' };
export const STOPPING: Claimed = { state: 'unavailable', reason: 'The worker is stopping.' };

/** What the calls of one ledger share. `closing` lets running calls finish; `closed` has stopped waiting for them. */
export interface Context {
    readonly rows: LedgerRows;
    readonly lease: Lease;
    readonly log: Log;
    readonly nesting: number | undefined;
    phase: 'open' | 'closing' | 'closed';
}

export function logUncertain(log: Log, { key, node, caseId }: WriteId): void {
    log.warn('A write may or may not have happened, and is not sent again.', { node, caseId, key });
}

function uncertainty(cause: string): [reply: string, reason: string] {
    const reason = `${cause} It was not sent again.`;
    return [replyToText(failedReply('unanswered', reason, 408)), reason];
}

/** Makes the claim of a dead owner uncertain. */
export async function giveUp({ rows, log }: Context, write: WriteId, holder: Holder): Promise<void> {
    if (await rows.recordOrphaned(write.key, holder, ...uncertainty(ORPHANED))) logUncertain(log, write);
}

/** One key's way from claim to record in this process. Every delivery of that key shares it. */
export class RunningWrite {
    public readonly outcome: Promise<Claimed>;
    /** "Running" makes the next delivery a collect, so it may be said only once the store is known to hold a claim. */
    private readonly claimed: Promise<void>;
    private confirmClaim!: () => void;
    private wantedUntil: number;
    private isResent = false;
    /** Set while the request is under way. */
    public sending: Promise<unknown> | undefined;

    public constructor(
        private readonly context: Context,
        private readonly claim: Claim,
        public readonly holder: Holder,
        send: Send,
    ) {
        this.wantedUntil = claim.answerBy;
        this.claimed = new Promise((resolve) => (this.confirmClaim = resolve));
        this.outcome = this.run(send);
    }

    /** The outcome, or where the call stands at `answerBy`. */
    public answer(answerBy: number): Promise<Claimed> {
        this.wantedUntil = Math.max(this.wantedUntil, answerBy);
        return new Promise((resolve, reject) => {
            const atDeadline = (): void => {
                void this.claimed.then(() => resolve(RUNNING));
                timer = setTimeout(resolve, STORE_GRACE_MS, SLOW);
            };
            let timer = setTimeout(atDeadline, Math.min(Math.max(answerBy - Date.now(), 0), MAX_TIMER_MS));
            this.outcome.finally(() => clearTimeout(timer)).then(resolve, reject);
        });
    }

    private async run(send: Send): Promise<Claimed> {
        try {
            const settled = await this.acquire();
            if (settled !== undefined) return settled;
        } catch (error) {
            // Should the claim have been written after all, the ledger finds it without a call and releases it.
            if (hasCode(error, 'store')) return { state: 'unavailable', reason: error.message };
            throw error;
        }
        if (this.context.phase === 'closed') return this.release().then(() => STOPPING);
        this.confirmClaim();
        const reply = await (this.sending = this.send(send));
        return this.record(this.isResent ? { ...reply, resent: true } : reply);
    }

    /** Undefined once the claim is ours to send. */
    private async acquire(): Promise<Claimed | undefined> {
        const { claim, holder } = this;
        const { rows, lease, log } = this.context;
        const mayStart = !claim.collecting || claim.resendable;
        await lease.hold();
        if (!claim.collecting && (await rows.claim(claim, holder, claim.steps))) return undefined;
        if (claim.steps !== undefined) return CONFLICT;
        for (let pause = FIRST_PAUSE_MS; ;) {
            const found = await rows.find(claim.key);
            if (found === undefined) {
                if (mayStart && (await rows.claim(claim, holder))) return undefined;
                if (!mayStart && (await rows.recordLost(claim, ...uncertainty(LOST)))) logUncertain(log, claim);
                continue;
            }
            if (found.reply !== null) return this.recorded(found.reply);
            const step = await this.nextStep(found);
            if (step === 'send') {
                this.isResent = found.owner !== null && found.owner !== holder.owner;
                if (await rows.takeOver(claim, holder, found)) return undefined;
            } else if (step === 'give up') {
                await giveUp(this.context, claim, found as Holder);
            } else {
                if (Date.now() >= this.wantedUntil || this.context.phase !== 'open') return RUNNING;
                this.confirmClaim();
                await sleep(pause);
                pause = Math.min(pause * 2, MAX_PAUSE_MS);
            }
        }
    }

    private async nextStep({ owner, resendable }: LedgerRow): Promise<'send' | 'give up' | 'wait'> {
        // A call that has sent stays in memory until it is recorded, so an earlier claim of our own was never sent.
        if (owner === null || owner === this.holder.owner) return 'send';
        if (!(await this.context.lease.isDead(owner))) return 'wait';
        // Both must be idempotent: the configuration may have changed since the first one left.
        return this.claim.resendable && resendable === 1 ? 'send' : 'give up';
    }

    private async send(send: Send): Promise<Reply> {
        try {
            return await send();
        } catch (error) {
            if (!(error instanceof EffectError)) {
                return failedReply('unanswered', `The call failed unexpectedly: ${asSentence(messageOf(error))}`);
            }
            await this.release();
            throw error;
        }
    }

    /** If this fails, the ledger releases the claim when the store is back. */
    private release(): Promise<void> {
        return this.context.rows.release(this.claim.key, this.holder).catch(() => undefined);
    }

    /** Never throws: a call that left memory unrecorded would be taken for one that was never sent. */
    private async record(reply: Reply): Promise<Claimed> {
        const { log } = this.context;
        const { node, caseId } = this.claim;
        let text: string;
        try {
            text = replyToText(reply);
        } catch (error) {
            return this.record(failedReply('unreadable', `The call's reply cannot be recorded: ${messageOf(error)}`));
        }
        for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, MAX_PAUSE_MS)) {
            try {
                const settled = await this.write(reply, text);
                if (settled !== undefined) return settled;
            } catch (error) {
                const fields = { node, caseId, status: reply.status, reason: messageOf(error) };
                if (this.context.phase === 'closed') {
                    log.error('The result of a write was not recorded before the worker stopped.', fields);
                    return RUNNING;
                }
                if (pause === FIRST_PAUSE_MS) log.warn('The result of a write waits for the store.', fields);
            }
            await sleep(pause);
        }
    }

    private async write(reply: Reply, text: string): Promise<Claimed | undefined> {
        const { claim } = this;
        const { rows, log } = this.context;
        const doubt = reply.failure?.stage === 'unanswered' && !claim.resendable ? reply.failure.reason : undefined;
        const first = (await rows.record(claim, text, doubt)) ? text : (await rows.find(claim.key))?.reply;
        if (typeof first !== 'string') return undefined;
        if (first === text) {
            if (doubt !== undefined) logUncertain(log, claim);
            return { state: 'recorded', reply };
        }
        // Another replica took this one for dead, and the message may have gone on with what that one recorded.
        const late = `The worker stalled during this call, so the message went on as uncertain. The call then ended with status ${reply.status}.`;
        if (reply.failure === undefined) await rows.explain(claim.key, late);
        const { node, caseId, key } = claim;
        log.warn('A write ended after its worker was taken for dead.', { node, caseId, key, status: reply.status });
        return this.recorded(first);
    }

    private recorded(text: string): Claimed {
        return { state: 'recorded', reply: replyFromText(text, this.context.nesting) };
    }
}
