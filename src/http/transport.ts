import type { Settings } from '../base/settings';
import { Call, type CallHost } from './call';
import { Dialer } from './dialer';
import { networkFailure } from './failure';
import { Pool } from './pool';
import type { HttpRequest, HttpResponse, TlsOptions } from './types';

const MOST_POOLS = 256;

/** Outbound HTTP/1.1. It never sends a request twice: whether that is safe is for the caller to say. */
export class Transport {
    private readonly pools = new Map<string, Pool>();
    private readonly tlsNumbers = new WeakMap<TlsOptions, number>();
    private readonly host: CallHost;
    private nextTlsNumber = 0;
    private running = 0;
    private closed: Promise<void> | undefined;
    private onIdle: (() => void) | undefined;

    public constructor(private readonly settings: Settings) {
        this.host = {
            limits: settings.limits,
            poolFor: (request) => this.poolFor(request),
            ended: () => {
                if (--this.running === 0) this.onIdle?.();
            },
        };
    }

    /** Resolves for every status, and rejects with a `TransportError` when there is no usable reply. */
    public send(request: HttpRequest): Promise<HttpResponse> {
        if (this.closed !== undefined) {
            return Promise.reject(networkFailure(request.origin, false, new Error('the worker is shutting down')));
        }
        this.running++;
        return new Promise((resolve, reject) => new Call(this.host, request, resolve, reject).start());
    }

    /** Refuses new calls, and lets those under way finish or reach their deadline. */
    public close(): Promise<void> {
        this.closed ??= new Promise<void>((resolve) => {
            if (this.running === 0) resolve();
            else this.onIdle = resolve;
        }).then(() => {
            for (const pool of this.pools.values()) pool.retire();
            this.pools.clear();
        });
        return this.closed;
    }

    private poolFor({ origin, tls }: HttpRequest): Pool {
        const key = tls === undefined ? origin : `${origin} ${this.numberOf(tls)}`;
        const known = this.pools.get(key);
        if (known !== undefined) return known;
        const pool = new Pool(new Dialer(origin, this.settings.environment, tls));
        for (const [oldestKey, oldest] of this.pools) {
            if (this.pools.size < MOST_POOLS) break;
            oldest.retire();
            this.pools.delete(oldestKey);
        }
        this.pools.set(key, pool);
        return pool;
    }

    private numberOf(tls: TlsOptions): number {
        const number = this.tlsNumbers.get(tls) ?? this.nextTlsNumber++;
        this.tlsNumbers.set(tls, number);
        return number;
    }
}
