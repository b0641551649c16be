import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../base/errors';
import { settledWithin } from '../../base/timers';
import type { Services } from '../define';
import type { Grant } from './endpoint';

/** Where one grant is kept, for every replica to see. */
export interface GrantStore {
    /** The name of its lock. */
    readonly key: string;
    load(): Promise<Grant>;
    save(grant: Grant): Promise<void>;
}

/** A grant that could not be saved. The provider has already retired the refresh token that it replaces. */
interface Unsaved {
    readonly store: GrantStore;
    readonly replaces: string | undefined;
    readonly grant: Grant;
    saving?: Promise<void>;
}

const SAVE_PAUSES_MS = [100, 400, 1500];
const RETRY_MS = 500;
const SHUTDOWN_MS = 8000;

/** Spends a refresh token once, however many callers and replicas want a new access token. */
export class Refresher {
    private readonly unsaved = new Map<string, Unsaved>();
    private readonly retries = new Set<Promise<void>>();
    private isClosed = false;

    public constructor(private readonly services: Services & { readonly name: string }) {
        services.onClose(() => this.close());
    }

    /** The stored grant when `isUsable`, which means that another caller came first; otherwise a new one, saved. */
    public renew(
        store: GrantStore,
        isUsable: (grant: Grant) => boolean,
        refresh: (grant: Grant) => Promise<Grant>,
    ): Promise<Grant> {
        return this.services.entries.withLock(store.key, async () => {
            await this.saveLate(store.key);
            const grant = await store.load();
            return isUsable(grant) ? grant : this.save(store, grant, await refresh(grant));
        });
    }

    private async save(store: GrantStore, old: Grant, grant: Grant): Promise<Grant> {
        let saved = store.save(grant);
        for (const pause of SAVE_PAUSES_MS) saved = saved.catch(() => sleep(pause).then(() => store.save(grant)));
        try {
            await saved;
            return grant;
        } catch (error) {
            this.unsaved.set(store.key, { store, replaces: old.refreshToken, grant });
            const retry = this.retry(store.key).finally(() => this.retries.delete(retry));
            this.retries.add(retry);
            throw error;
        }
    }

    /** It takes no lock: the outage has left ours in the store, and whoever takes it next must find the new token. */
    private async saveLate(key: string): Promise<void> {
        const held = this.unsaved.get(key);
        if (held === undefined) return;
        const save = async (): Promise<void> => {
            if ((await held.store.load()).refreshToken === held.replaces) await held.store.save(held.grant);
            this.unsaved.delete(key);
        };
        await (held.saving ??= save().finally(() => (held.saving = undefined)));
    }

    private async retry(key: string): Promise<void> {
        while (this.unsaved.has(key) && !this.isClosed) {
            await sleep(RETRY_MS, undefined, { ref: false });
            await this.saveLate(key).catch((error: unknown) => {
                // The user has uninstalled the application.
                if (hasCode(error, 'configuration')) this.unsaved.delete(key);
            });
        }
    }

    private async close(): Promise<void> {
        await settledWithin(SHUTDOWN_MS, Promise.all(this.retries));
        this.isClosed = true;
        const { log, name } = this.services;
        if (this.unsaved.size > 0)
            log.error(`A new refresh token of "${name}" could not be saved. It may have to be authorised again.`);
    }
}

export function isFresh({ token }: Grant, refused: string | undefined): boolean {
    return token.value !== refused && Date.now() < token.renewAt;
}
