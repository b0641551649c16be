import type { Dispatcher } from 'undici';
import type { Log } from '../base/log';
import type { Settings } from '../base/settings';
import { Connection } from '../http/connection';
import { Dialer } from '../http/dialer';
import { causeOf } from '../http/failure';
import type { WorkerApi } from './worker-api';

/**
 * A function is asked when its batch is sent, since doing all in one go takes less CPU. A value is written at
 * once, which lets go of the long texts that its own were cut from.
 */
export type PostBody = Record<string, unknown> | (() => Record<string, unknown>);

interface Post {
    readonly path: string;
    readonly body: string | (() => object);
}

const MOST_WAITING = 10_000;
const MOST_PIPELINED = 256;
/** Posts gather this long, so that many share one write and one wake-up. */
const GATHER_MS = 50;
const BATCH_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 1_000;
const WARN_EVERY_MS = 60_000;

/**
 * Posts to worker-api off the request path. It has no batch route, so each batch is pipelined on one connection.
 * What it cannot take in time is dropped: a metric must never hold up a message or fill the memory.
 */
export class WorkerApiQueue {
    private readonly waiting: Post[] = [];
    private connection: Connection | undefined;
    private gathering: NodeJS.Timeout | undefined;
    private sending: Promise<void> | undefined;
    private isClosed = false;
    private dropped = 0;
    private nextWarningAt = 0;

    public constructor(
        private readonly api: WorkerApi,
        private readonly settings: Settings,
        private readonly log: Log,
    ) {}

    public post(path: string, body: PostBody): void {
        if (this.isClosed) return;
        if (this.waiting.length >= MOST_WAITING) {
            this.drop(1, 'it is too slow');
            return;
        }
        this.waiting.push({ path, body: typeof body === 'function' ? body : JSON.stringify(body) });
        this.schedule();
    }

    /** Sends what is waiting, for a second at most. */
    public async close(): Promise<void> {
        this.isClosed = true;
        clearTimeout(this.gathering);
        const deadline = setTimeout(() => {
            this.waiting.length = 0;
            this.disconnect();
        }, CLOSE_TIMEOUT_MS);
        while (this.sending !== undefined || this.waiting.length > 0) await this.flush();
        clearTimeout(deadline);
        this.disconnect();
    }

    private schedule(): void {
        if (this.isClosed || this.sending !== undefined || this.waiting.length === 0) return;
        const delayMs = this.waiting.length < MOST_PIPELINED ? GATHER_MS : 0;
        this.gathering ??= setTimeout(() => void this.flush(), delayMs).unref();
    }

    private flush(): Promise<void> {
        this.gathering = undefined;
        this.sending ??= this.sendBatch(this.waiting.splice(0, MOST_PIPELINED)).then(() => {
            this.sending = undefined;
            this.schedule();
        });
        return this.sending;
    }

    private async sendBatch(batch: readonly Post[]): Promise<void> {
        let unanswered = batch.length;
        let deadline: NodeJS.Timeout | undefined;
        try {
            await new Promise<void>((resolve, reject) => {
                deadline = setTimeout(reject, BATCH_TIMEOUT_MS, new Error('it does not answer'));
                /* eslint-disable @typescript-eslint/no-deprecated -- for these, the pinned undici parses no headers */
                this.pipeline(batch, {
                    onConnect: () => undefined,
                    onHeaders: (status) => {
                        if (status >= 300) this.drop(1, `it answered ${status}`);
                        return true;
                    },
                    onData: () => true,
                    onComplete: () => {
                        if (--unanswered === 0) resolve();
                    },
                    onError: reject,
                });
                /* eslint-enable @typescript-eslint/no-deprecated */
            });
        } catch (error) {
            // The rest of the batch goes with the connection; undici would post it a second time.
            this.disconnect();
            this.drop(unanswered, causeOf(error));
        }
        clearTimeout(deadline);
    }

    private pipeline(batch: readonly Post[], handler: Dispatcher.DispatchHandler): void {
        const { origin, basePath, headers } = this.api;
        const options = { pipelining: MOST_PIPELINED, headersTimeout: 0, bodyTimeout: 0 };
        this.connection ??= new Connection(new Dialer(origin, this.settings.environment), options);
        const posts = batch.map(({ path, body }) => ({
            method: 'POST',
            origin,
            path: basePath + path,
            headers,
            body: typeof body === 'string' ? body : JSON.stringify(body()),
        }));
        const { connection } = this;
        const { socket } = connection;
        socket?.cork();
        for (const post of posts) connection.dispatch(post, handler, true);
        // undici checks an idle socket for one turn of the event loop before it writes.
        setImmediate(() => socket?.uncork());
    }

    private disconnect(): void {
        this.connection?.destroy();
        this.connection = undefined;
    }

    private drop(count: number, cause: string): void {
        this.dropped += count;
        if (Date.now() < this.nextWarningAt) return;
        this.log.warn(`Metrics or log lines did not reach worker-api: ${cause}.`, { dropped: this.dropped });
        this.nextWarningAt = Date.now() + WARN_EVERY_MS;
        this.dropped = 0;
    }
}
