import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import type { Entries } from '../../store/types';
import type { Grant } from './endpoint';
import type { GrantStore } from './refresher';

const CIPHER = 'aes-256-gcm';
const NO_TOKEN = { value: '', renewAt: 0, expiresAt: 0 };

function seal(text: string, key: Buffer): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, key, nonce);
    const sealed = Buffer.concat([cipher.update(text), cipher.final()]);
    return [nonce, cipher.getAuthTag(), sealed].map((bytes) => bytes.toString('base64url')).join('.');
}

function unseal(text: string, key: Buffer): string {
    const [nonce, tag, sealed] = text.split('.').map((part) => Buffer.from(part, 'base64url')) as [
        Buffer,
        Buffer,
        Buffer,
    ];
    const decipher = createDecipheriv(CIPHER, key, nonce).setAuthTag(tag);
    return Buffer.concat([decipher.update(sealed), decipher.final()]).toString();
}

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
