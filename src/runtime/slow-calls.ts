import type { Reply } from '../effects/reply';
import type { EffectCall } from './running/call';

const KEPT_MS = 10 * 60_000;

/** Before effects that outlast the host's patience. They need no store: another replica may simply ask again. */
export class SlowCalls {
    private readonly running = new Map<string, Promise<Reply>>();

    /** Undefined when the call is still running at the delivery's deadline; a later collect picks it up. */
    public run(call: EffectCall, perform: (call: EffectCall) => Promise<Reply>): Promise<Reply | undefined> {
        const work = (call.delivery.collecting ? this.take(call.claimKey) : undefined) ?? perform(call);
        return new Promise((resolve, reject) => {
            const timer = setTimeout(
                () => {
                    this.keep(call.claimKey, work);
                    resolve(undefined);
                },
                Math.max(1, call.delivery.answerBy - Date.now()),
            );
            work.then(
                (reply) => {
                    clearTimeout(timer);
                    resolve(reply);
                },
                (error: unknown) => {
                    clearTimeout(timer);
                    // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- passed on as thrown
                    reject(error);
                },
            );
        });
    }

    private take(key: string): Promise<Reply> | undefined {
        const work = this.running.get(key);
        this.running.delete(key);
        return work;
    }

    private keep(key: string, work: Promise<Reply>): void {
        this.running.set(key, work);
        const forgetLater = (): void => void setTimeout(() => this.running.delete(key), KEPT_MS).unref();
        work.then(forgetLater, forgetLater);
    }
}
