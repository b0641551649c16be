import { EffectError } from '../../base/errors';
import type { Wait, WaitChange } from '../../store/waits';
import type { Delivery } from '../delivery';
import type { EffectNode } from '../running/node';
import type { Finished, Result } from '../running/result';
import type { WaitContext } from './context';
import { configuredKey } from './keys';
import { publicBase } from './opening';
import type { Station } from './station';
import { finishing, withNotes } from './transitions';

/** More than `effect-reason` shows. */
const LONGEST_DETAIL = 16_384;

/** The call of an `await` or an async `WebApi`, made while its wait is open. */
export class Starting {
    public constructor(
        private readonly context: WaitContext,
        private readonly station: Station,
        private readonly starter: EffectNode,
        private readonly delivery: Delivery,
    ) {}

    /** Whether this delivery has a call to make, or to collect although its callback has come. */
    public isDue({ started, state, ending, repeats }: Wait): boolean {
        if (started === 1) return false;
        const isCalledBack = ending === 'callback' || ending === 'error';
        return state === 'open' || (isCalledBack && (repeats === 0 || this.delivery.collecting));
    }

    /** Undefined when the wait goes on from here. */
    public async run(wait: Wait): Promise<Result | undefined> {
        const { context, starter, delivery } = this;
        let claimKey: string | undefined;
        let result: Result;
        try {
            const call = await starter.open(
                Object.create(delivery, { identity: { value: wait.identity } }) as Delivery,
            );
            claimKey = call.claimKey;
            if (this.station.sendsUrl) call.values.set('callbackUrl', await this.urlOf(wait));
            const reply = starter.pace(call) ?? (await starter.attempt(call));
            result = 'kind' in reply ? reply : starter.conclude(call, reply);
        } catch (error) {
            if (!(error instanceof EffectError) || error.code === 'store') throw error;
            return this.record(wait.key, { kind: 'refused', reason: error.message }, true);
        }
        if (result.kind === 'later') return result;
        const answer = await this.record(wait.key, result, false);
        // Its callback proves that the call arrived.
        const isProven = answer === undefined && result.kind === 'finished' && result.report.uncertain === true;
        if (isProven && (await context.rows.find(wait.key))?.ending === 'callback')
            await context.host.ledger.dismiss(claimKey);
        return answer;
    }

    private async urlOf({ key, secret }: Wait): Promise<string> {
        const { context, station } = this;
        const callbackKey = secret ?? configuredKey(station, await station.callFor(this.delivery));
        if (callbackKey !== undefined) context.host.secrets.addTemporary(callbackKey);
        return station.url(publicBase(context), key, callbackKey);
    }

    /** A callback that has been acknowledged outranks whatever the call itself came to. */
    private async record(key: string, result: Result, isUnsent: boolean): Promise<Result | undefined> {
        const { rows } = this.context;
        for (;;) {
            const wait = await rows.load(key);
            if (wait === undefined || wait.started === 1 || wait.state === 'finished') return undefined;
            const succeeded = result.kind === 'finished' && result.report.outcome === 'ok' && result.stop !== true;
            let change: WaitChange;
            if (succeeded) {
                // The call's own notes come first, even when its callback overtook it.
                const notes = withNotes(
                    { notes: JSON.stringify(result.report.notes ?? []) },
                    ...(JSON.parse(wait.notes) as string[]),
                );
                change = { started: 1, notes, message: this.messageAfter(result) };
            } else if (wait.state === 'settled') {
                const reason =
                    'report' in result ? result.report?.reason : 'reason' in result ? result.reason : undefined;
                change = {
                    started: 1,
                    notes: withNotes(wait, reason && `The wait had ended when its starting call failed. ${reason}`),
                };
            } else if (result.kind === 'finished') {
                change = {
                    ...finishing('unstarted', this.delivery.counter),
                    failure: JSON.stringify(forReplay(result)),
                };
            } else if (isUnsent) {
                // A refusal leaves the counter as it is, and its retry must still open the wait again.
                change = { ...finishing('unstarted', this.delivery.counter - 1), failure: JSON.stringify(result) };
            } else {
                if (result.kind !== 'repeat' && (result.kind !== 'limit' || result.report === undefined)) return result;
                const counter = Math.max(wait.counter, this.delivery.counter + Number(result.report?.recorded));
                const expectedAt = Date.now() + ('seconds' in result ? result.seconds * 1000 : 0);
                change = { counter, expectedAt, repeats: wait.repeats + 1 };
            }
            if (!(await rows.change(wait, change))) continue;
            // Only a failure that finished the wait, or a repeat, is this delivery's answer.
            return change.started === 1 ? undefined : change.failure ? (JSON.parse(change.failure) as Result) : result;
        }
    }

    /** The input goes on, unless the call's value has a place of its own in it. */
    private messageAfter({ body }: Finished): string | null {
        const { placement, effect } = this.starter;
        const isKept = typeof placement.into === 'string' || effect.operation.yieldsMessage === true;
        return isKept && body !== undefined && body !== this.delivery.body ? body : null;
    }
}

function forReplay({ report, stop }: Finished): Finished {
    return {
        kind: 'finished',
        stop,
        report: { ...report, detail: report.detail?.slice(0, LONGEST_DETAIL), recorded: true },
    };
}
