import { hash } from 'node:crypto';
import { BoundedMap } from '../base/bounded-map';
import { asSentence, hasCode, messageOf } from '../base/errors';
import { TransportError } from '../http/types';
import { stringifyJson } from '../language/json';
import { type Caller, CredentialsError, type Install } from './define';
import type { Token } from './lifetime';
import { REFUSAL_PAUSE_SECONDS } from './refusal';

/** Gets a new token. `refused` is the one that the API has just turned down. */
export type FetchToken = (refused: string | undefined) => Promise<Token>;

const MOST_TOKENS = 10_000;
const MAX_PAUSE_SECONDS = 3600;

/** Whatever went wrong, it must not pass for the effect's own reply, or for a request that may have left. */
export function asCredentialsError(error: unknown, name: string): CredentialsError {
    const { transient, retryAfter } =
        error instanceof CredentialsError
            ? error
            : { transient: error instanceof TransportError || hasCode(error, 'store'), retryAfter: undefined };
    return new CredentialsError(`"${name}" could not get a token: ${messageOf(error)}`, transient, retryAfter);
}

/**
 * The token of one credential. Callers that need a new one at the same time share one fetch, and those that come
 * soon after a refusal, or before the provider's delay has passed, share its failure.
 */
export class TokenSlot {
    private pending: Promise<Token> | undefined;
    private paused: { readonly failure: CredentialsError; readonly until: number } | undefined;

    public constructor(
        private readonly name: string,
        private token?: Token,
    ) {}

    public get(fetch: FetchToken, refused?: Token): Token | Promise<Token> {
        const { token } = this;
        if (token !== undefined && token !== refused && this.pending === undefined && Date.now() < token.renewAt)
            return token;
        this.pending ??= this.renew(fetch, refused).finally(() => (this.pending = undefined));
        return this.pending.catch((failure: unknown) => {
            // An early renewal may fail while the old token still works.
            const isTransient = failure instanceof CredentialsError && failure.transient;
            if (isTransient && token !== undefined && token !== refused && Date.now() < token.expiresAt) return token;
            throw failure;
        });
    }

    private async renew(fetch: FetchToken, refused: Token | undefined): Promise<Token> {
        if (this.paused !== undefined && Date.now() < this.paused.until) {
            const { message, transient } = this.paused.failure;
            const seconds = Math.ceil((this.paused.until - Date.now()) / 1000);
            throw new CredentialsError(
                `${asSentence(message)} It is asked again in ${seconds} s.`,
                transient,
                transient ? seconds : undefined,
            );
        }
        try {
            return (this.token = await fetch(refused?.value));
        } catch (error) {
            const failure = asCredentialsError(error, this.name);
            const seconds = failure.transient ? (failure.retryAfter ?? 0) : REFUSAL_PAUSE_SECONDS;
            this.paused = { failure, until: Date.now() + Math.min(seconds, MAX_PAUSE_SECONDS) * 1000 };
            throw failure;
        }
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
