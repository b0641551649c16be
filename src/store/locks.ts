import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { EffectError } from '../base/errors';
import { KeyedMutex } from '../base/keyed-mutex';
import { NOW } from './driver';
import type { Database } from './types';

const LEASE_MS = 10_000;
const RENEW_MS = 2000;
const LONGEST_WAIT_MS = 40_000;

const ACQUIRE = `INSERT INTO effects_locks (key, holder, expires_at) VALUES ($1, $2, ${NOW} + ${LEASE_MS})
    ON CONFLICT (key) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
    WHERE effects_locks.expires_at < ${NOW}`;
const RENEW = `UPDATE effects_locks SET expires_at = ${NOW} + ${LEASE_MS} WHERE key = $1 AND holder = $2`;
const RELEASE = 'DELETE FROM effects_locks WHERE key = $1 AND holder = $2';

/** Callers in this process queue in memory, so only the first of them asks the store. */
export class Locks {
    private readonly mutex = new KeyedMutex();

    public constructor(private readonly database: Database) {}

    public with<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
        const giveUpAt = performance.now() + LONGEST_WAIT_MS;
        return this.mutex.take(key, Infinity, () => this.hold(key, giveUpAt, work)) as Promise<Result>;
    }

    private async hold<Result>(key: string, giveUpAt: number, work: () => Promise<Result>): Promise<Result> {
        const lock = [key, randomUUID()];
        for (let pause = 5; ; pause = Math.min(pause * 2, 200)) {
            if (performance.now() > giveUpAt) {
                throw new EffectError('store', `A lock in the store was not free within ${LONGEST_WAIT_MS / 1000} s.`);
            }
            if ((await this.database.change(ACQUIRE, lock)) > 0) break;
            await sleep(pause);
        }
        // A failure here must not cost the work its result, and the lock then expires by itself.
        const tryTo = (sql: string): Promise<unknown> => this.database.write(sql, lock).catch(() => undefined);
        const renewal = setInterval(() => void tryTo(RENEW), RENEW_MS).unref();
        try {
            return await work();
        } finally {
            clearInterval(renewal);
            await tryTo(RELEASE);
        }
    }
}
