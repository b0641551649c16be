import { hasCode, messageOf } from '../../base/errors';
import type { Outcome } from '../../config/effect';
import type { Value } from '../../language/value';

/** What an operator is told about a reply. */
export interface Report {
    readonly outcome: Outcome;
    readonly status: number;
    /** A sentence with no data in it, so it may be logged. */
    readonly reason?: string;
    /** The stanza's value. */
    readonly detail?: string;
    readonly notes?: readonly string[];
    readonly uncertain?: boolean;
    /** Whether the ledger holds this attempt, so that the next one needs a new claim. */
    readonly recorded: boolean;
}

/** The node is done with the message, or with one page of it. */
export interface Finished {
    readonly kind: 'finished';
    readonly report: Report;
    /** Undefined leaves the message's body as it is. */
    readonly body?: string;
    /** What `body` parses to, when it is at hand and nothing else refers to it, so that a process may change it. */
    readonly parsed?: Value;
    /** End the branch here instead of routing the outcome. */
    readonly stop?: boolean;
    /** The bodies of the messages that a list was split into. */
    readonly items?: readonly string[];
    /** Set when the node must be called again with it. */
    readonly cursor?: string;
}

export type Result =
    | Finished
    /** Try again; this uses an attempt. */
    | { readonly kind: 'repeat'; readonly report: Report; readonly seconds: number; readonly attempts: number }
    /** Come back through the limiter. Without a report it is pacing, and nothing was sent. */
    | { readonly kind: 'limit'; readonly report?: Report }
    /** Ask again; this uses no attempt. `running` marks the next arrival as a collect. */
    | {
          readonly kind: 'later';
          readonly cause: 'running' | 'waiting' | 'unavailable';
          readonly seconds: number;
          readonly reason: string;
      }
    /** The message is safe in the store, or already went on in another run, so this branch ends. */
    | { readonly kind: 'parked'; readonly reason: string }
    /** The message cannot be handled as it is. It goes to the trash untouched, whatever the routes say. */
    | { readonly kind: 'refused'; readonly reason: string; readonly status?: number };

/** A result that reports no reply. */
export type Interim = Extract<Result, { kind: 'later' | 'parked' | 'refused' }>;

const SECONDS_WHILE_UNAVAILABLE = 5;

export function stillRunning(): Result {
    return {
        kind: 'later',
        cause: 'running',
        seconds: 1,
        reason: 'The call is still running; its result is collected later.',
    };
}

export function unavailable(reason: string, seconds = SECONDS_WHILE_UNAVAILABLE): Interim {
    return { kind: 'later', cause: 'unavailable', seconds, reason };
}

export function resultOfError(error: unknown): Interim {
    return hasCode(error, 'store') ? unavailable(error.message) : { kind: 'refused', reason: messageOf(error) };
}
