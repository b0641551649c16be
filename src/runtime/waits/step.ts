import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import type { Wait } from '../../store/waits';
import type { Interim, Message, Result } from '../running/result';
import type { Execution } from '../steps/execution';
import { resumeOf, type WaitContext } from './context';
import { resultOf } from './ending';
import { KeptEvents } from './kept-events';
import { keptMessage } from './message';
import { EXPECTED_WITHIN_MS, Opening } from './opening';
import { StartingCall } from './starting-call';
import { parseToken } from './tokens';
import { finishing, isParked, parking } from './transitions';
import type { WaitingNode } from './waiting-node';

const MAX_POLL_SECONDS = 60;
/** A callback is noticed within a tenth of the time that was spent waiting for it. */
const AGE_PER_POLL = 10;

export const GONE_ON: Interim = { kind: 'parked', reason: 'The message has gone on in another run.' };

/** A result ends the delivery. A wait is where it goes on, and undefined means that the wait must be read again. */
type Next = Result | Wait | undefined;

/** One delivery at a wait. The wait is known by its execution's id, or in a resumed run by the token. */
export class WaitStep {
    private readonly key: string;
    private readonly token: string | undefined;
    private readonly starting: StartingCall | undefined;

    public constructor(
        private readonly context: WaitContext,
        private readonly waiting: WaitingNode,
        private readonly execution: Execution,
        private readonly message: Message,
    ) {
        const resumed = parseToken(execution.progress.token);
        this.key = resumed?.key ?? digest(execution.id);
        this.token = resumed?.token;
        this.starting = waiting.starter && new StartingCall(context, waiting, waiting.starter, execution, message);
    }

    public async run(): Promise<Result> {
        for (let known: Wait | undefined; ;) {
            const next = await this.advance(known ?? (await this.context.rows.find(this.key)));
            if (next === undefined || !('kind' in next)) known = next;
            else if (await this.takesEvent(next)) known = undefined;
            else return next;
        }
    }

    /** Whether an event that a trigger has kept ends the wait that `result` would leave open. */
    private async takesEvent(result: Result): Promise<boolean> {
        const { context, waiting, key } = this;
        const isWaiting = result.kind === 'parked' || (result.kind === 'later' && result.cause === 'waiting');
        return isWaiting && waiting.eventNames.length > 0 && new KeptEvents(context).take(waiting, key);
    }

    private async advance(wait: Wait | undefined): Promise<Next> {
        const { context, starting } = this;
        const { tries } = this.execution;
        if (wait === undefined) return this.open(false);
        if (wait.token !== null && wait.token !== this.token) return parked(wait);
        if (wait.state === 'finished') return tries > wait.counter ? this.open(true) : this.conclude(wait);
        const isOverdue = wait.state === 'open' && wait.deadline <= Date.now();
        if (!isOverdue && starting?.isDue(wait)) return starting.run(wait);
        if (isOverdue || wait.state === 'settled')
            return context.rows.change(wait, finishing(wait.ending ?? 'timeout', Math.max(wait.counter, tries)));
        const resume = resumeOf(context, this.waiting, this.execution.delivery);
        return resume === undefined
            ? this.poll(wait)
            : context.rows.change(wait, { ...parking(resume, wait.deadline), ...keptMessage(this.message) });
    }

    private async open(isRetry: boolean): Promise<Next> {
        const { context, waiting, execution, key } = this;
        const earlier = isRetry ? await context.rows.load(key) : undefined;
        if (earlier !== undefined && (earlier.state !== 'finished' || execution.tries <= earlier.counter))
            return earlier;
        if (earlier === undefined && this.token !== undefined)
            throw new EffectError('input', `The store no longer has the wait ${key}.`);
        return new Opening(context, waiting, execution, this.message).open(key, earlier, this.starting);
    }

    private async conclude(finished: Wait): Promise<Next> {
        const wait = await this.context.rows.withContent(finished);
        return wait && resultOf(wait, this.waiting, this.execution, this.message);
    }

    private async poll(wait: Wait): Promise<Result> {
        const now = Date.now();
        const byAge = Math.min((now - wait.openedAt) / AGE_PER_POLL, wait.deadline - now) / 1000;
        const seconds = Math.min(Math.max(1, Math.ceil(byAge)), MAX_POLL_SECONDS);
        if ((wait.expectedAt ?? 0) < now + seconds * 1000)
            await this.context.rows.expect(wait, now + EXPECTED_WITHIN_MS);
        return { kind: 'later', cause: 'waiting', seconds, reason: `${waitingFor(wait)}.` };
    }
}

function waitingFor({ key, deadline }: Wait): string {
    return `Waiting for a callback until ${new Date(deadline).toISOString()} (wait ${key})`;
}

/** The wait that a reason of `waitingFor` names. */
export function waitIdIn(reason: string): string | undefined {
    return /\(wait (\w{32})\)/.exec(reason)?.[1];
}

function parked(wait: Wait): Result {
    return isParked(wait)
        ? { kind: 'parked', reason: `${waitingFor(wait)}; the message goes on in a new run.` }
        : GONE_ON;
}
