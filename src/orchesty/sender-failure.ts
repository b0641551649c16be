import { Secrets } from '../base/secrets';
import { isCredentialName } from '../effects/http/credentials';
import { isGatewayError } from '../http/semantics';
import { type HttpRequest, TransportError } from '../http/types';
import { maskNamed } from '../runtime/redact';
import { OnRepeatException } from './sdk';

export const LONGEST_RESULT_MESSAGE = 2048;

const READS_ONLY = new Set(['GET', 'HEAD', 'OPTIONS']);
const NOT_IDEMPOTENT = new Set(['POST', 'PATCH']);
/** Names beyond those of `isCredentialName`: masking too much of one error page does little harm. */
const MAY_BE_CREDENTIAL = /auth|key|token|secret|cookie|passw|signature/i;

/** A network failure repeats where that can do no harm. */
export function repeatIfSafe(error: unknown, method: string, seconds: number, hops: number): unknown {
    if (!(error instanceof TransportError) || error.stage === 'unreadable') return error;
    // The SDK would have gone on reading a slow reply, and never sent that request again.
    const isHarmlessTimeout = error.timedOut && !error.replyBegan && !NOT_IDEMPOTENT.has(method);
    if (!isHarmlessTimeout && error.stage === 'unanswered' && !READS_ONLY.has(method)) return error;
    return Object.assign(new OnRepeatException(seconds, hops, error.message), { cause: error });
}

export function mayHaveHappened(method: string, status: number): boolean {
    return isGatewayError(status) && NOT_IDEMPOTENT.has(method);
}

/** A hand-written connector registers no secrets, so what its request shows as credentials is masked too. */
export function maskReplyText(text: string, { headers, path }: HttpRequest, secrets: Secrets): string {
    let sent: Secrets | undefined;
    const add = (value: string, name: string): void => {
        if (!MAY_BE_CREDENTIAL.test(name) && !isCredentialName(name)) return;
        sent ??= new Secrets();
        sent.add(value);
        sent.add(value.slice(value.lastIndexOf(' ') + 1));
        const login = value.startsWith('Basic ') ? Buffer.from(value.slice(6), 'base64').toString() : '';
        sent.add(login.slice(login.indexOf(':') + 1));
    };
    for (const [name, value] of Object.entries(headers)) add(value, name);
    new URLSearchParams(/\?.*/.exec(path)?.[0]).forEach(add);
    const masked = secrets.mask(text, 8 * LONGEST_RESULT_MESSAGE);
    // By name last: that may hide only the start of a value, whose rest would then match nothing.
    const named = maskNamed(sent?.mask(masked) ?? masked);
    return named.length > LONGEST_RESULT_MESSAGE ? secrets.mask(named, LONGEST_RESULT_MESSAGE) : named;
}

/** By name too: a package of connectors may bring its own copy of the SDK. */
export function isA<T>(type: new () => T, error: unknown): error is T {
    return (
        error instanceof type ||
        (error as { constructor?: { name: string } } | undefined)?.constructor?.name === type.name
    );
}
