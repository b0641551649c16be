import type { Secrets } from '../../base/secrets';

const CREDENTIAL = /secret|passw(?:or)?d|(?:auth|authorization|key|token|pwd|sig|signature|cookie|credentials?)$/i;
// Masking the value of `sortKey=name` would blot the word out of every log line.
const LOOK_ALIKE = /(?:sort|order|group|page|partition|project|idempotency)[_-]?(?:key|token)$/i;

export function isCredentialName(name: string): boolean {
    return CREDENTIAL.test(name) && !LOOK_ALIKE.test(name);
}

/** Masks a literal value whose name says that it is a credential, also without a scheme such as `Bearer`. */
export function maskCredential(name: string, value: string | undefined, secrets: Secrets): void {
    if (value === undefined || !isCredentialName(name)) return;
    secrets.add(value);
    secrets.add(value.replace(/^\w+[ =]+(?=[^ =])/, ''));
}
