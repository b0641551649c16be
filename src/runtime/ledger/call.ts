import { setTimeout as sleep } from 'node:timers/promises';
import { asSentence, EffectError, hasCode, messageOf } from '../../base/errors';
import type { Log } from '../../base/log';
import { failedReply, type Reply } from '../../effects/reply';
import type { Lease } from './lease';
import type { Found, Holder, Records } from './records';
import { replyFromText, replyToText } from './reply-text';
import type { Claim, Claimed, Send } from './types';

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 500;
/** A delivery that comes with no time left still gives the store this long to say where its call stands. */
const STORE_GRACE_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const RUNNING: Claimed = { state: 'running' };
const SLOW: Claimed = { state: 'unavailable', reason: 'The store is slow to answer.' };
export const STOPPING: Claimed = { state: 'unavailable', reason: 'The worker is stopping.' };

/** What the calls of one ledger share. `closing` lets running calls finish; `closed` has stopped waiting for them. */
export interface Context {
    readonly records: Records;
    readonly lease: Lease;
    readonly log: Log;
    readonly nesting: number | undefined;
    phase: 'open' | 'closing' | 'closed';
}

export function logUncertain(log: Log, { key, node, caseId }: Pick<Claim, 'key' | 'node' | 'caseId'>): void {
    log.warn('An after effect may or may not have happened, and is not sent again.', { node, caseId, key });
}

/** One key's way from claim to record in this process. Every delivery of that key shares it. */
export class Call {
    public readonly outcome: Promise<Claimed>;
    /** "Running" makes the next delivery a collect, so it may be said only once the store is known to hold a claim. */
    private readonly claimed: Promise<void>;
    private confirmClaim!: () => void;
    private wantedUntil: number;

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
            let timer = setTimeout(atDeadline, Math.min(Math.max(answerBy - Date.now(), 0), LONGEST_TIMER_MS));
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
        return this.record(await this.send(send));
    }

    /** Undefined once the claim is ours to send. */
    private async acquire(): Promise<Claimed | undefined> {
        const { claim, holder } = this;
        const { records, lease, log } = this.context;
        const mayStart = !claim.collecting || claim.resendable;
        await lease.hold();
        if (!claim.collecting && (await records.claim(claim, holder))) return undefined;
        for (let pause = FIRST_PAUSE_MS; ;) {
            const found = await records.find(claim.key);
            if (found === undefined) {
                if (mayStart && (await records.claim(claim, holder))) return undefined;
                if (!mayStart && (await records.recordLost(claim))) logUncertain(log, claim);
                continue;
            }
            if (found.reply !== null) return this.recorded(found.reply);
            const step = await this.nextStep(found);
            if (step === 'send') {
                if (await records.takeOver(claim, holder, found)) return undefined;
            } else if (step === 'give up') {
                if (await records.recordOrphaned(claim.key, found as Holder)) logUncertain(log, claim);
            } else {
                if (Date.now() >= this.wantedUntil || this.context.phase !== 'open') return RUNNING;
                this.confirmClaim();
                await sleep(pause);
                pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
            }
        }
    }

    private async nextStep({ owner, resendable }: Found): Promise<'send' | 'give up' | 'wait'> {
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
        return this.context.records.release(this.claim.key, this.holder).catch(() => undefined);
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
        for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
            try {
                const settled = await this.write(reply, text);
                if (settled !== undefined) return settled;
            } catch (error) {
                const fields = { node, caseId, status: reply.status, reason: messageOf(error) };
                if (this.context.phase === 'closed') {
                    log.error('The result of an after effect was not recorded before the worker stopped.', fields);
                    return RUNNING;
                }
                if (pause === FIRST_PAUSE_MS) log.warn('The result of an after effect waits for the store.', fields);
            }
            await sleep(pause);
        }
    }

    private async write(reply: Reply, text: string): Promise<Claimed | undefined> {
        const { claim } = this;
        const { records, log } = this.context;
        const first = (await records.record(claim, reply, text)) ? text : (await records.find(claim.key))?.reply;
        if (typeof first !== 'string') return undefined;
        if (first === text) {
            if (reply.failure?.stage === 'unanswered' && !claim.resendable) logUncertain(log, claim);
            return { state: 'recorded', reply };
        }
        // Another replica took this one for dead, and the message may have gone on with what that one recorded.
        if (reply.failure === undefined) await records.noteLateReply(claim.key, reply.status);
        const { node, caseId, key } = claim;
        log.warn('An after effect ended after its worker was taken for dead.', {
            node,
            caseId,
            key,
            status: reply.status,
        });
        return this.recorded(first);
    }

    private recorded(text: string): Claimed {
        return { state: 'recorded', reply: replyFromText(text, this.context.nesting) };
    }
}
