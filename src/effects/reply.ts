import type { TransportStage } from '../http/types';
import { Payload } from '../language/payload';
import type { Value } from '../language/value';

export interface Failure {
    /** `credentials`: no token could be had. No stanza matches it, since it is not the effect's own reply. */
    readonly stage: TransportStage | 'credentials';
    /** A sentence for the operator. */
    readonly reason: string;
}

/** What every core effect yields: an HTTP-like status and a body. */
export interface Reply {
    readonly status: number;
    readonly body: Payload;
    /** Names are lower case. */
    readonly headers?: Readonly<Record<string, string | string[]>>;
    /** Set when the status is ours (408 or 502) because the other side gave no usable answer. */
    readonly failure?: Failure;
    /** The request was handled, and the status is that of the page it pointed to, so even a 429 is no refusal. */
    readonly redirected?: true;
    /** After a redirect, the address that the reply's links are relative to. */
    readonly movedTo?: string;
    /** It was sent again because its first sender died, and so that first request may have had its effect. */
    readonly resent?: true;
    /** An earlier request of this call has had its effect, so even a 429 is no refusal. */
    readonly partial?: true;
    /** An operator has said whether this uncertain write happened. `isRetry`: it was an attempt before this one. */
    readonly settled?: { readonly hasHappened: boolean; readonly hasValue: boolean; readonly isRetry?: true };
    /** A job has failed so, whatever the status of the step that failed. */
    readonly outcome?: 'fail' | 'timeout';
    /** A write of that job may have happened. */
    readonly uncertain?: boolean;
    /** The one follower for a success, unless a stanza names another. Null ends the branch. */
    readonly to?: string | null;
    /** The message ends its branch, and no stanza sees the reply: it is a duplicate, or its body is stored. */
    readonly dropped?: true;
    /** Sentences that join the message's `effect-notes`. */
    readonly notes?: readonly string[];
    /** Replaces "The reply had status 400." in what the operator reads. */
    readonly reason?: string;
    /** Follows the reason in place of the body. It may hold data, so it is never logged. */
    readonly detail?: string;
}

export function reply(status: number, body: Value = null): Reply {
    return { status, body: Payload.of(body) };
}

/** A local timeout has status 408, and any other failure to get an answer 502. */
export function failedReply(stage: Failure['stage'], reason: string, status = 502): Reply {
    return { status, body: Payload.ofText(''), failure: { stage, reason } };
}
