import type { Log } from '../../base/log';
import type { Store } from '../../store';
import type { Database } from '../../store/types';
import { settledWithin } from '../../store/within';
import { Call, type Context, logUncertain, STOPPING } from './call';
import { Lease } from './lease';
import { Records } from './records';
import { pruneLedger } from './retention';
import type { Claim, Claimed, LedgerOptions, Send, UncertainEffect, UncertainFilter } from './types';
import { countUncertain, dismissUncertain, listUncertain } from './uncertain';

export type { Claim, Claimed, LedgerOptions, UncertainEffect, UncertainFilter } from './types';

/** No delivery is waiting for the verdict on an abandoned claim, so its owner gets far longer than the lease. */
const ABANDONED_AFTER_MS = 600_000;
const LEAVE_WITHIN_MS = 2000;

/** Keeps an after effect from being sent twice: it is claimed in the store, then sent, then recorded. */
export class Ledger {
    private readonly calls = new Map<string, Call>();
    private readonly database: Database;
    private readonly context: Context;
    private readonly closeWithinMs: number;
    private attempts = 0;
    private closing: Promise<void> | undefined;

    public constructor(store: Store, log: Log, options: LedgerOptions = {}) {
        const { database } = store;
        const lease = new Lease(database, options.leaseMs ?? 10_000, () => this.releaseUnsent());
        this.database = database;
        this.context = { records: new Records(database), lease, log, nesting: options.nesting, phase: 'open' };
        this.closeWithinMs = options.closeWithinMs ?? 20_000;
        store.onPrune(async (now) => {
            await this.recordAbandoned(now);
            await pruneLedger(database, log, now);
        });
    }

    /**
     * Sends at most once for a key, and gives every delivery the same reply. Rejects with the `EffectError` that
     * `send` threw, or one of code `configuration` when the store is refused; nothing was sent in either case.
     */
    public once(claim: Claim, send: Send): Promise<Claimed> {
        let call = this.calls.get(claim.key);
        if (call === undefined) {
            if (this.context.phase !== 'open') return Promise.resolve(STOPPING);
            call = new Call(this.context, claim, { owner: this.context.lease.owner, attempt: ++this.attempts }, send);
            this.calls.set(claim.key, call);
            const forget = (): void => {
                // Once closed, a call may end unrecorded, and must not then be released as never sent.
                if (this.context.phase !== 'closed') this.calls.delete(claim.key);
            };
            call.outcome.then(forget, forget);
        }
        return call.answer(claim.answerBy);
    }

    /** A step after the call failed, so the record must outlive the trash's 31 days. */
    public keep(key: string): Promise<void> {
        return this.context.records.keep(key);
    }

    public listUncertain(filter: UncertainFilter): Promise<UncertainEffect[]> {
        return listUncertain(this.database, filter);
    }

    public countUncertain(search?: string): Promise<number> {
        return countUncertain(this.database, search);
    }

    /** Takes an effect off that list. False when it was not on it. */
    public dismiss(key: string): Promise<boolean> {
        return dismissUncertain(this.database, key);
    }

    /** Starts no more calls, and waits a bounded time for the running ones to be recorded. Close the store after. */
    public close(): Promise<void> {
        return (this.closing ??= this.drain());
    }

    private async drain(): Promise<void> {
        const { context, calls } = this;
        context.phase = 'closing';
        await settledWithin(this.closeWithinMs, Promise.allSettled([...calls.values()].map((call) => call.outcome)));
        context.phase = 'closed';
        if (calls.size > 0)
            context.log.warn('The worker stops with after effects still running.', { count: calls.size });
        await settledWithin(LEAVE_WITHIN_MS, context.lease.end());
    }

    /** A claim of ours without a call was written although the store reported a failure, and was never sent. */
    private async releaseUnsent(): Promise<void> {
        const { records, lease } = this.context;
        const held = await records.heldBy(lease.owner);
        const unsent = held.filter(({ key }) => !this.calls.has(key));
        await Promise.all(unsent.map(({ key, attempt }) => records.release(key, { owner: lease.owner, attempt })));
    }

    /** Shows operators the claims of dead owners that no redelivery has come for. */
    private async recordAbandoned(now: number): Promise<void> {
        const { records, lease, log, phase } = this.context;
        if (phase !== 'open') return;
        for (const claim of await records.abandoned(now - ABANDONED_AFTER_MS)) {
            await lease.hold();
            if (claim.owner === lease.owner || !(await lease.isDead(claim.owner))) continue;
            if (await records.recordOrphaned(claim.key, claim)) logUncertain(log, claim);
        }
    }
}
