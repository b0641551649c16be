import { EffectError } from '../../base/errors';
import type { Wait, WaitChange } from '../../store/waits';
import type { EffectCall } from '../running/call';
import type { EffectNode } from '../running/node';
import type { Finished, Interim, Message, Result } from '../running/result';
import type { Execution } from '../steps/execution';
import { publicBase, type WaitContext } from './context';
import { configuredKey } from './keys';
import { finishing, notesIn, withNotes } from './transitions';
import type { WaitingNode } from './waiting-node';

/** More than `effect-reason` shows. */
const MAX_DETAIL = 16_384;

/** The call of an `await` or an async `WebApi`, made while its wait is open. */
export class StartingCall {
    private turn: Promise<Interim | undefined> | undefined;

    public constructor(
        private readonly context: WaitContext,
        private readonly waiting: WaitingNode,
        private readonly starter: EffectNode,
        private readonly execution: Execution,
        private readonly message: Message,
    ) {}

    /** Whether this delivery has a call to make, or to collect although its callback has come. */
    public isDue({ started, state, ending, repeats }: Wait): boolean {
        if (started === 1) return false;
        const isCalledBack = ending === 'callback' || ending === 'error';
        return state === 'open' || (isCalledBack && (repeats === 0 || this.execution.isCollecting));
    }

    /** The turn is taken before the wait opens, so that its deadline does not run meanwhile. */
    public pace(call: EffectCall): Promise<Interim | undefined> {
        return (this.turn ??= this.starter.pace(call));
    }

    /** Undefined when the wait goes on from here. */
    public async run(wait: Wait): Promise<Result | undefined> {
        const { context, starter } = this;
        const execution = this.execution.withId(wait.identity);
        let result: Result;
        try {
            const call = await starter.open(execution, this.message);
            if (this.waiting.sendsUrl) call.values.set('callbackUrl', await this.urlOf(wait));
            const reply = (await this.pace(call)) ?? (await starter.attempt(call));
            this.turn = undefined;
            result = 'kind' in reply ? reply : await starter.conclude(call, reply);
        } catch (error) {
            if (!(error instanceof EffectError) || error.code === 'store') throw error;
            return this.record(wait.key, { kind: 'refused', reason: error.message }, true);
        }
        if (result.kind === 'later') return result;
        const answer = await this.record(wait.key, result, false);
        // Its callback proves that the call arrived.
        const isProven = answer === undefined && result.kind === 'finished' && result.report.uncertain === true;
        if (isProven && (await context.rows.find(wait.key))?.ending === 'callback') await execution.dismiss();
        return answer;
    }

    private async urlOf({ key, secret }: Wait): Promise<string> {
        const { context, waiting } = this;
        const callbackKey = secret ?? configuredKey(waiting, await waiting.callFor(this.execution, this.message));
        if (callbackKey !== undefined) context.host.secrets.addTemporary(callbackKey);
        return waiting.url(publicBase(context), key, callbackKey);
    }

    /** A callback that has been acknowledged outranks whatever the call itself came to. */
    private async record(key: string, result: Result, isUnsent: boolean): Promise<Result | undefined> {
        const { rows } = this.context;
        const { tries } = this.execution;
        for (;;) {
            const wait = await rows.load(key);
            if (wait === undefined || wait.started === 1 || wait.state === 'finished') return undefined;
            let change: WaitChange;
            if (result.kind === 'finished' && leadsToWait(result)) {
                // The call's own notes come first, even when its callback overtook it.
                const notes = JSON.stringify([...(result.report.notes ?? []), ...notesIn(wait)]);
                change = { started: 1, notes, message: this.messageAfter(result) };
            } else if (wait.state === 'settled') {
                const reason =
                    'report' in result ? result.report.reason : 'reason' in result ? result.reason : undefined;
                change = {
                    started: 1,
                    notes: withNotes(wait, reason && `The wait had ended when its starting call failed. ${reason}`),
                };
            } else if (result.kind === 'finished') {
                change = { ...finishing('unstarted', tries), failure: JSON.stringify(forReplay(result)) };
            } else if (isUnsent) {
                // A refusal leaves the counter as it is, and its retry must still open the wait again.
                change = { ...finishing('unstarted', tries - 1), failure: JSON.stringify(result) };
            } else {
                if (result.kind !== 'repeat' && result.kind !== 'limit') return result;
                const counter = Math.max(wait.counter, result.report.tries ?? tries);
                const expectedAt = Date.now() + ('seconds' in result ? result.seconds * 1000 : 0);
                change = { counter, expectedAt, repeats: wait.repeats + 1 };
            }
            if (!(await rows.change(wait, change))) continue;
            // A wait that has finished gives its failure to every delivery, so only a repeat or a refusal is answered from here.
            return change.repeats !== undefined || (isUnsent && change.failure !== undefined) ? result : undefined;
        }
    }

    /** The input goes on, unless the call's value has a place of its own in it. */
    private messageAfter({ body }: Finished): string | null {
        const { placement, effect } = this.starter;
        const isKept = typeof placement.into === 'string' || effect.operation.yieldsMessage === true;
        return isKept && body !== undefined && body !== this.message.body ? body : null;
    }
}

/** A response rule that ends the branch or names a follower has decided without the callback. */
function leadsToWait({ report, stop, to }: Finished): boolean {
    return report.outcome === 'ok' && stop !== true && to === undefined;
}

function forReplay({ report, stop, to, field, body }: Finished): Finished {
    const detail = report.detail?.slice(0, MAX_DETAIL);
    return { kind: 'finished', stop, to, field, body, report: { ...report, detail } };
}
