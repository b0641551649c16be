import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';

export function seal(text: string, key: Buffer): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, key, nonce);
    const sealed = Buffer.concat([cipher.update(text), cipher.final()]);
    return [nonce, cipher.getAuthTag(), sealed].map((bytes) => bytes.toString('base64url')).join('.');
}

export function unseal(text: string, key: Buffer): string {
    const [nonce, tag, sealed] = text.split('.').map((part) => Buffer.from(part, 'base64url')) as [
        Buffer,
        Buffer,
        Buffer,
    ];
    const decipher = createDecipheriv(CIPHER, key, nonce).setAuthTag(tag);
    return Buffer.concat([decipher.update(sealed), decipher.final()]).toString();
}
