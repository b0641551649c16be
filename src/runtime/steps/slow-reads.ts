import type { Reply } from '../../effects/reply';

const KEPT_MS = 10 * 60_000;

/** Reads that outlast the host's patience. They need no store: another replica may simply ask again. */
export class SlowReads {
    private readonly running = new Map<string, Promise<Reply>>();

    /** Undefined when the read is still running at `answerBy`; a later delivery of that key picks it up. */
    public run(keyOf: () => string, answerBy: number, read: () => Promise<Reply>): Promise<Reply | undefined> {
        const work = (this.running.size > 0 ? this.take(keyOf()) : undefined) ?? read();
        if (answerBy === Infinity) return work;
        return new Promise((resolve, reject) => {
            const timer = setTimeout(
                () => {
                    this.keep(keyOf(), work);
                    resolve(undefined);
                },
                Math.max(1, answerBy - Date.now()),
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
