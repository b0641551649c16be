import type { Reply } from '../../effects/reply';

export interface Claim {
    /** A digest that a redelivery shares and a new attempt does not. */
    readonly key: string;
    readonly node: string;
    readonly caseId: string;
    /** The message, for operators. */
    readonly body: string;
    /** Idempotent: it may be sent again when its owner died. */
    readonly resendable: boolean;
    /** An earlier reply said "collect later". */
    readonly collecting: boolean;
    /** Epoch milliseconds. */
    readonly answerBy: number;
}

export type Claimed =
    | { readonly state: 'recorded'; readonly reply: Reply }
    | { readonly state: 'running' }
    | { readonly state: 'unavailable'; readonly reason: string };

/** Throwing an `EffectError` means that nothing was sent. */
export type Send = () => Promise<Reply> | Reply;

/** An after effect that may or may not have happened. */
export interface UncertainEffect {
    readonly key: string;
    readonly node: string;
    readonly caseId: string;
    readonly body: string;
    readonly reason: string;
    readonly at: number;
}

export interface UncertainFilter {
    /** Part of the key, node, case id, reason or body. */
    readonly search?: string;
    readonly limit: number;
    readonly offset?: number;
}

export interface LedgerOptions {
    /** An owner that has been silent for this long is dead; 10 s. It reports five times within it. */
    readonly leaseMs?: number;
    /** How long `close` waits for running calls; 20 s. */
    readonly closeWithinMs?: number;
    /** The limit on nesting when a recorded reply is read as JSON. */
    readonly nesting?: number;
}
