import { hash } from 'node:crypto';
import { BoundedMap } from '../base/bounded-map';
import { hasCode, messageOf } from '../base/errors';
import { TransportError } from '../http/types';
import { stringifyJson } from '../language/json';
import { type Caller, CredentialsError, type Install } from './define';
import type { Token } from './lifetime';

/** Gets a new token. `refused` is the one that the API has just turned down. */
export type FetchToken = (refused: string | undefined) => Promise<Token>;

const MOST_TOKENS = 10_000;

/** Whatever went wrong, it must not pass for the effect's own reply, or for a request that may have left. */
export function asCredentialsError(error: unknown, name: string): CredentialsError {
    const transient =
        error instanceof CredentialsError
            ? error.transient
            : error instanceof TransportError || hasCode(error, 'store');
    return new CredentialsError(`"${name}" could not get a token: ${messageOf(error)}`, transient);
}

/** The token of one credential. Callers that need a new one at the same time share one fetch. */
export class TokenSlot {
    private pending: Promise<Token> | undefined;

    public constructor(
        private readonly name: string,
        private token?: Token,
    ) {}

    public get(fetch: FetchToken, refused?: Token): Token | Promise<Token> {
        const { token } = this;
        if (token !== undefined && token !== refused && this.pending === undefined && Date.now() < token.renewAt)
            return token;
        this.pending ??= fetch(refused?.value)
            .then((fetched) => (this.token = fetched))
            .finally(() => (this.pending = undefined));
        return this.pending.catch((error: unknown) => {
            const failure = asCredentialsError(error, this.name);
            // An early renewal may fail while the old token still works.
            if (failure.transient && token !== undefined && token !== refused && Date.now() < token.expiresAt)
                return token;
            throw failure;
        });
    }
}

const installDigests = new WeakMap<Install, string>();

function digestOf(install: Install): string {
    let digest = installDigests.get(install);
    if (digest === undefined) {
        digest = hash('sha256', stringifyJson([install.application, install.user, install.settings]));
        installDigests.set(install, digest);
    }
    return digest;
}

/** One authenticator's tokens, by install and credentials. */
export class TokenCache {
    private readonly slots = new BoundedMap<string, TokenSlot>(MOST_TOKENS);

    public constructor(private readonly name: string) {}

    /** `credentials` is what the authenticator renders for this caller, beyond the install's settings. */
    public slotOf(caller: Caller, credentials = ''): TokenSlot {
        const owner = caller.install === undefined ? '' : digestOf(caller.install);
        const key = hash('sha256', `${owner.length} ${owner}${credentials}`);
        let slot = this.slots.get(key);
        if (slot === undefined) this.slots.set(key, (slot = new TokenSlot(this.name)));
        return slot;
    }
}
