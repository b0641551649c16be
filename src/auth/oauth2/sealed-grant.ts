import { hkdfSync } from 'node:crypto';
import { seal, unseal } from '../../base/cipher';
import type { Entries } from '../../store/types';
import type { Grant } from './endpoint';
import type { GrantStore } from './refresher';

const NO_TOKEN = { value: '', renewAt: 0, expiresAt: 0 };

/**
 * The successors of one configured refresh token, in the store. Name and key both come from that token, so the store
 * alone reveals nothing and a newly configured one starts afresh. The client's secret has no part in either:
 * changing it must not lose the only refresh token that still works.
 */
export function sealedGrant(entries: Entries, clientId: string, configured: string): GrantStore {
    const derive = (purpose: string): Buffer => Buffer.from(hkdfSync('sha256', configured, clientId, purpose, 32));
    const [key, cipherKey] = [`oauth2:1:${derive('name').toString('hex')}`, derive('key')];
    return {
        key,
        async load() {
            const entry = await entries.get(key);
            if (entry === undefined) return { token: NO_TOKEN, refreshToken: configured, details: {} };
            return JSON.parse(unseal(entry.value, cipherKey)) as Grant;
        },
        save: (grant) => entries.set(key, seal(JSON.stringify(grant), cipherKey)),
    };
}
