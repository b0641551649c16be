import type { Log } from '../../base/log';
import { settledWithin } from '../../base/timers';
import type { Store } from '../../store';
import { UNCERTAIN_DAYS } from '../../store/ledger';
import { Lease } from './lease';
import { type Claim, type Claimed, CONFLICT, type Context, giveUp, RunningWrite, type Send, STOPPING } from './write';

export type { Claim, Claimed } from './write';

export interface LedgerOptions {
    /** An owner that has been silent for this long is dead; 10 s. It reports five times within it. */
    readonly leaseMs?: number;
    /** How long `close` waits for running calls, and then for the store; by default an hour and 20 s. */
    readonly closeWithinMs?: number;
    /** The limit on nesting when a recorded reply is read as JSON. */
    readonly nesting?: number;
}

const CALLS_WITHIN_MS = 3_600_000;
const RECORD_WITHIN_MS = 20_000;
const LEAVE_WITHIN_MS = 2000;

/** Keeps an after effect from being sent twice: it is claimed in the store, then sent, then recorded. */
export class Ledger {
    private readonly calls = new Map<string, RunningWrite>();
    private readonly context: Context;
    private readonly closeWithinMs: number | undefined;
    private attempts = 0;
    private closing: Promise<void> | undefined;

    public constructor(
        private readonly store: Store,
        log: Log,
        options: LedgerOptions = {},
    ) {
        const rows = store.ledger;
        const lease = new Lease(rows, options.leaseMs ?? 10_000, () => this.releaseUnsent());
        this.context = { rows, lease, log, nesting: options.nesting, phase: 'open' };
        this.closeWithinMs = options.closeWithinMs;
        store.onPrune(async (now) => {
            await this.noticeDead();
            for (const fields of await rows.prune(now))
                log.warn(`An uncertain write was not settled in ${UNCERTAIN_DAYS} days, and is forgotten.`, fields);
        });
    }

    /** Tells which workers are alive. */
    public get lease(): Lease {
        return this.context.lease;
    }

    /**
     * Sends at most once for a key, and gives every delivery the same reply. Rejects with the `EffectError` that
     * `send` threw, or one of code `configuration` when the store is refused; nothing was sent in either case.
     */
    public once(claim: Claim, send: Send): Promise<Claimed> {
        let call = this.calls.get(claim.key);
        if (call !== undefined && claim.steps !== undefined) return Promise.resolve(CONFLICT);
        if (call === undefined) {
            if (this.context.phase !== 'open') return Promise.resolve(STOPPING);
            const holder = { owner: this.context.lease.owner, attempt: ++this.attempts };
            call = new RunningWrite(this.context, claim, holder, send);
            this.calls.set(claim.key, call);
            const forget = (): void => {
                // Once closed, a call may end unrecorded, and must not then be released as never sent.
                if (this.context.phase !== 'closed') this.calls.delete(claim.key);
            };
            call.outcome.then(forget, forget);
        }
        return call.answer(claim.answerBy);
    }

    /** Lists the calls of dead workers as uncertain, although no redelivery has come for them. */
    public async noticeDead(): Promise<void> {
        const { rows, lease, phase } = this.context;
        if (phase !== 'open' || !(await this.store.exists())) return;
        const verdicts = new Map<string, boolean>();
        for (const claim of await rows.claimsOfOthers(lease.owner)) {
            const isDead = verdicts.get(claim.owner) ?? (await lease.judge(claim.owner));
            verdicts.set(claim.owner, isDead);
            if (isDead) await giveUp(this.context, claim, claim);
        }
    }

    /** Starts no more calls, and waits a bounded time for the running ones to be recorded. Close the store after. */
    public close(): Promise<void> {
        return (this.closing ??= this.drain());
    }

    private async drain(): Promise<void> {
        const { context, calls } = this;
        context.phase = 'closing';
        // A call ends by its own timeout, and the process could not leave before that anyway.
        const sending = [...calls.values()].map(async (call) => call.sending);
        await settledWithin(this.closeWithinMs ?? CALLS_WITHIN_MS, Promise.allSettled(sending));
        await settledWithin(
            this.closeWithinMs ?? RECORD_WITHIN_MS,
            Promise.allSettled([...calls.values()].map((call) => call.outcome)),
        );
        context.phase = 'closed';
        if (calls.size > 0) context.log.warn('The worker stops with writes still running.', { count: calls.size });
        await settledWithin(LEAVE_WITHIN_MS, context.lease.end());
    }

    /** A claim of ours without a call was written although the store reported a failure, and was never sent. */
    private async releaseUnsent(): Promise<void> {
        const { rows, lease } = this.context;
        const held = await rows.heldBy(lease.owner);
        const unsent = held.filter(({ key }) => !this.calls.has(key));
        await Promise.all(unsent.map(({ key, attempt }) => rows.release(key, { owner: lease.owner, attempt })));
    }
}
