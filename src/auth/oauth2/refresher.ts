import { setTimeout as sleep } from 'node:timers/promises';
import type { Entries } from '../../store/types';
import type { Grant } from './endpoint';

/** Where one grant is kept, for every replica to see. */
export interface GrantStore {
    /** The name of its lock. */
    readonly key: string;
    load(): Promise<Grant>;
    save(grant: Grant): Promise<void>;
}

const SAVE_PAUSES_MS = [100, 400, 1500];

/** Spends a refresh token once, however many callers and replicas want a new access token. */
export class Refresher {
    /** Grants that could not be saved. The provider has already retired the refresh token that each replaces. */
    private readonly unsaved = new Map<string, { replaces: string | undefined; grant: Grant }>();

    public constructor(private readonly entries: Entries) {}

    /** The stored grant when `isUsable`, which means that another caller came first; otherwise a new one, saved. */
    public renew(
        store: GrantStore,
        isUsable: (grant: Grant) => boolean,
        refresh: (grant: Grant) => Promise<Grant>,
    ): Promise<Grant> {
        return this.entries.withLock(store.key, async () => {
            let grant = await store.load();
            const held = this.unsaved.get(store.key);
            if (held !== undefined && held.replaces === grant.refreshToken)
                grant = await this.save(store, grant, held.grant);
            this.unsaved.delete(store.key);
            return isUsable(grant) ? grant : this.save(store, grant, await refresh(grant));
        });
    }

    private async save(store: GrantStore, old: Grant, grant: Grant): Promise<Grant> {
        this.unsaved.set(store.key, { replaces: old.refreshToken, grant });
        let saved = store.save(grant);
        for (const pause of SAVE_PAUSES_MS) saved = saved.catch(() => sleep(pause).then(() => store.save(grant)));
        await saved;
        this.unsaved.delete(store.key);
        return grant;
    }
}

export function isFresh({ token }: Grant, refused: string | undefined): boolean {
    return token.value !== refused && Date.now() < token.renewAt;
}
