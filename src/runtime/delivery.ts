import type { Install } from '../auth/define';
import type { Send } from '../http/types';

/** One arrival of a message at a node, as the host describes it. */
export interface Delivery {
    readonly body: string;
    /** The host's headers. The runtime stores them for waits, and reads none. */
    readonly headers: Readonly<Record<string, unknown>>;
    readonly caseId: string;
    readonly user: string | undefined;
    readonly role: string | undefined;
    /** The reason that an earlier effect left. */
    readonly error: string | undefined;
    /** The same for every arrival of this message at this node, and different for a loop's next pass or a new page. */
    readonly identity: string;
    /** How many recorded attempts the host has been told of. A redelivery repeats the number; a retry raises it. */
    readonly counter: number;
    /** Counts from 1. */
    readonly attempt: number;
    /** How often the API has answered this message with a limit. */
    readonly refusals: number;
    /** Whether the message has already passed through the limiter. */
    readonly paced: boolean;
    /** Whether an earlier answer said that the call was still running. */
    readonly collecting: boolean;
    readonly cursor: string | undefined;
    /** Epoch milliseconds by which the host wants an answer. */
    readonly answerBy: number;
    readonly send: Send;
    /** Rejects with an `EffectError`: `configuration` when it is not installed, `store` when that cannot be told now. */
    install(application: string): Promise<Install>;
}
