import { hkdfSync, randomUUID } from 'node:crypto';
import { seal, unseal } from '../base/cipher';
import { EffectError } from '../base/errors';
import type { Masker } from '../base/secrets';

export const ENCRYPTED = 'aes-256-gcm:';

/** What `run` and `dev` use for want of a CRYPT_SECRET. It ends with the process, so nothing is stored under it. */
export const TEMPORARY_CRYPT_SECRET = randomUUID();

/** Encrypts the value of a step that holds a secret. Masking it would change what a redelivery sends. */
export class Encryption {
    private readonly key: Buffer | undefined;

    /** Without a `password` it encrypts nothing. */
    public constructor(
        password?: string,
        private readonly secrets?: Masker,
    ) {
        if (password !== undefined && password !== TEMPORARY_CRYPT_SECRET)
            this.key = Buffer.from(hkdfSync('sha256', password, '', 'effects_steps', 32));
    }

    public toStored(value: string): string {
        if (this.key === undefined || this.secrets?.mask(value) === value) return value;
        // As JSON, since UTF-8 would lose half a surrogate pair.
        return ENCRYPTED + seal(JSON.stringify(value), this.key);
    }

    /** It fails as in an outage, so that the message waits until the setting is put right. */
    public fromStored(stored: string): string {
        const value = this.readable(stored);
        if (value !== undefined) return value;
        throw new EffectError('store', 'A step of this message was stored under another CRYPT_SECRET. Restore it.');
    }

    public readable(stored: string): string | undefined {
        if (!stored.startsWith(ENCRYPTED)) return stored;
        try {
            return this.key && (JSON.parse(unseal(stored.slice(ENCRYPTED.length), this.key)) as string);
        } catch {
            return undefined;
        }
    }
}
