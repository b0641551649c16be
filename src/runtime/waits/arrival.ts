import { EffectError } from '../../base/errors';
import type { Wait } from '../../store/waits';
import { digest } from '../running/call';
import type { Delivery } from '../delivery';
import type { Result } from '../running/result';
import { resumeOf, type WaitContext } from './context';
import { resultOf } from './ending';
import { EXPECTED_WITHIN_MS, keptMessage, Opening } from './opening';
import { Starting } from './starting';
import type { Station } from './station';
import { parseToken, TOKEN_HEADER } from './tokens';
import { finishing, isParked, parking } from './transitions';

const LONGEST_POLL_SECONDS = 60;
/** A callback is noticed within a tenth of the time that was spent waiting for it. */
const AGE_PER_POLL = 10;

/** A result ends the arrival. A wait is where it goes on, and undefined means that the wait must be read again. */
type Step = Result | Wait | undefined;

/** One arrival of a message at a waiting node. */
export class Arrival {
    private readonly key: string;
    /** Set in a resumed run. */
    private readonly token: string | undefined;
    private readonly starting: Starting | undefined;

    public constructor(
        private readonly context: WaitContext,
        private readonly station: Station,
        private readonly delivery: Delivery,
    ) {
        const resumed = parseToken(delivery.headers[TOKEN_HEADER]);
        this.key = resumed?.key ?? digest(delivery.identity);
        this.token = resumed?.token;
        this.starting = station.starter && new Starting(context, station, station.starter, delivery);
    }

    public async run(): Promise<Result> {
        for (let known: Wait | undefined; ;) {
            const step = await this.advance(known ?? (await this.context.rows.find(this.key)));
            if (step !== undefined && 'kind' in step) return step;
            known = step;
        }
    }

    private async advance(wait: Wait | undefined): Promise<Step> {
        const { context, delivery, starting } = this;
        if (wait === undefined) return this.open(false);
        if (wait.token !== null && wait.token !== this.token) return parked(wait);
        if (wait.state === 'finished') return delivery.counter > wait.counter ? this.open(true) : this.conclude();
        const isOverdue = wait.state === 'open' && wait.deadline <= Date.now();
        if (!isOverdue && starting?.isDue(wait)) return starting.run(wait);
        if (isOverdue || wait.state === 'settled')
            return context.rows.change(
                wait,
                finishing(wait.ending ?? 'timeout', Math.max(wait.counter, delivery.counter)),
            );
        const resume = resumeOf(context, this.station);
        return resume === undefined
            ? this.poll(wait)
            : context.rows.change(wait, { ...parking(resume, wait.deadline), ...keptMessage(delivery) });
    }

    private async open(isRetry: boolean): Promise<Step> {
        const { context, station, delivery, key } = this;
        const earlier = isRetry ? await context.rows.load(key) : undefined;
        if (earlier !== undefined && (earlier.state !== 'finished' || delivery.counter <= earlier.counter))
            return earlier;
        if (earlier === undefined && this.token !== undefined)
            throw new EffectError('input', `The store no longer has the wait ${key}.`);
        return new Opening(context, station, delivery).open(key, earlier);
    }

    private async conclude(): Promise<Step> {
        const wait = await this.context.rows.load(this.key);
        return wait?.state === 'finished' ? resultOf(wait, this.station, this.delivery) : wait;
    }

    private async poll(wait: Wait): Promise<Result> {
        const now = Date.now();
        const byAge = Math.min((now - wait.openedAt) / AGE_PER_POLL, wait.deadline - now) / 1000;
        const seconds = Math.min(Math.max(1, Math.ceil(byAge)), LONGEST_POLL_SECONDS);
        if ((wait.expectedAt ?? 0) < now + seconds * 1000)
            await this.context.rows.expect(wait, now + EXPECTED_WITHIN_MS);
        return { kind: 'later', cause: 'waiting', seconds, reason: `${waitingFor(wait)}.` };
    }
}

function waitingFor({ key, deadline }: Wait): string {
    return `Waiting for a callback until ${new Date(deadline).toISOString()} (wait ${key})`;
}

function parked(wait: Wait): Result {
    const reason = isParked(wait)
        ? `${waitingFor(wait)}; the message goes on in a new run.`
        : 'The message has gone on in another run.';
    return { kind: 'parked', reason };
}
