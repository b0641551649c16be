import type { Install } from '../../auth/define';
import type { Send } from '../../http/types';
import type { Scope } from '../../language/scope';
import type { MessageHeaders } from '../running/headers';
import type { Later, Result } from '../running/result';
import type { Pending } from './journal';

/**
 * What one delivery leaves for the next. The host carries it with the message as JSON. A redelivery brings the same
 * progress again, and so comes to the same steps, while a repeat or a retry brings what the last answer left.
 */
export interface Progress {
    /** How many attempts of the nodes' own calls the store holds, and the host has been told of. */
    tries?: number;
    /** How often the API has answered with a limit. */
    refusals?: number;
    /** For each step that waits under a rate limit, the time of its turn. */
    turns?: Readonly<Record<string, number>>;
    /** The name of the step whose call was still running. */
    running?: string;
    /** For each inner step that has failed: how often in all, and how often since the last retry from the trash. */
    steps?: Readonly<Record<string, readonly [tries: number, repeats: number]>>;
    /** The steps whose idempotent write has had an attempt with no answer. */
    unanswered?: readonly string[];
    /** For each step whose idempotency key the API has refused, what its new key is made of. */
    keys?: Readonly<Record<string, number>>;
    /** An inner step's write got no answer. */
    uncertain?: boolean;
    /** The `REPORT_HEADERS` with which the message first came, for the host to put back. */
    overwritten?: MessageHeaders;
    /** The step whose write has happened, but whose reply is of no use. */
    unusable?: string;
    /** Such steps that an operator has let the message pass. */
    waived?: readonly string[];
    /** The token that resumed this run. */
    token?: string;
    /** For each write that is being reconciled, how often it was not found. */
    asks?: Readonly<Record<string, number>>;
    /** Where each job stands, by the name of its execution. */
    jobs?: Readonly<Record<string, JobProgress>>;
    /** The id of a job's message, which it keeps in the run that resumes it. */
    id?: string;

    /** How many pages of this batch have been sent on. */
    page?: number;

    /** How many pipelines the message has left, which tells a loop's passes apart. */
    operation?: number;
    /** How often this node's pipeline has started afresh. */
    restarts?: number;
    /** `Started` has run. A text names the journal that holds the body it left. */
    started?: true | string;
    /** The journal has steps that the next delivery must see. `answer`: the node's own result is one of them. */
    journal?: 'steps' | 'answer';
    /** A process has failed, and only `Exception` remains to be raised. */
    failure?: string;
    /** How often that has sent the message to the trash. */
    failures?: number;
    /** The digest of the body that the journal is for. One that an operator has edited starts afresh. */
    body?: string;
    /** The entry in which version 0.1.0 kept a hand-written node's answer. */
    formerAnswer?: string;
    /** The pages that version 0.1.0 had counted, also those of an earlier batch. */
    formerPage?: number;
}

/** What a job has under way. What it has finished is in the store. */
export interface JobProgress {
    /** How often it has started afresh. */
    life?: number;
    /** It has made a write that no undo takes back, so its next life must know this one's rows. */
    stands?: true;
    /** How often it has failed in this life. */
    round?: number;
    /** How often an undo, or a question for an operator, has sent it to the trash. The round then goes on. */
    stalls?: number;
    /** The digest of the body with which it failed, and how often an operator has changed that. */
    body?: string;
    edits?: number;
    /** The `uuid()` and `now` of its parameters. */
    samples?: string;
    /** When the life of its rows was last renewed. */
    savedAt?: number;
    /** What the last answer asked for, and when. */
    pause?: Pick<Later, 'cause' | 'seconds'> & { readonly at: number };
    steps?: Readonly<Record<string, StepProgress>>;
}

/** A call, a loop or a poll that is under way. */
export interface StepProgress {
    readonly progress?: Progress;
    readonly attempt?: number;
    /** What is left of its pause. */
    readonly pause?: Omit<Later, 'kind'>;
    /** A loop's first item that has not started, and those before it that have not finished. */
    readonly next?: number;
    readonly open?: readonly number[];
    /** How often a poll has read, and since when. */
    readonly polls?: number;
    readonly since?: number;
    /** The job's `stalls` when an operator was asked whether to send it again. */
    readonly askedAt?: number;
    /** It is an undo that has failed, or such a question is open. */
    readonly isStuck?: boolean;
    readonly isUncertain?: boolean;
    /** An operator has let the message pass it. */
    readonly isWaived?: boolean;
}

/** The delivery in which a step of a job has begun to wait. The run that resumes the wait brings it again. */
export interface ParkedJob {
    readonly node: string;
    readonly id: string;
    readonly progress: Progress;
    readonly body: string;
}

/** What a job tells the effect that it runs as a step. */
export interface StepDelivery {
    /** By which an operator finds its writes; see `Write.step`. */
    readonly place?: string;
    /** The job's rows, which go with the step's claim. */
    readonly pending?: Pending;
    /** What an effect written in place reads. */
    readonly scope?: Scope;
    /** The job is run by a process, so no pipeline wraps its steps. */
    readonly isBare?: boolean;
    /** Its wait ignores `resume`, since other items of its loop are still at work. */
    readonly polls?: boolean;
    readonly parked?: ParkedJob;
    readonly tokens?: readonly string[];
    /** As the delivery's id, but the same after its job has started afresh. */
    readonly lastingId?: string;
    /** How often each job around it has started afresh, by the job's id. */
    readonly lives?: Readonly<Record<string, number>>;
    /** For a job: its ids in the earlier lives of the one around it, and whether its message may differ from then. */
    readonly past?: { readonly ids: readonly string[]; readonly isChanged: boolean };
    /** It is read again and again, so no `cache` answers for it. */
    readonly isPolled?: boolean;
    /** The step, or one around it, has an undo. */
    readonly isUndoable?: boolean;
    /** A job that has finished gives the one around it what it needs to take that back, as JSON. */
    readonly handOver?: (trail: string) => void;
}

/** One arrival of a message at a node, as the host describes it. */
export interface Delivery {
    readonly node: string;
    /** The same for every arrival of this message at this node, and different for a loop's next pass or a new page. */
    readonly id: string;
    /** What version 0.1.0 knew the message by, unless it cannot have seen it. */
    readonly formerId?: string;
    readonly caseId: string;
    /** Counts from 1. */
    readonly attempt: number;
    readonly cursor?: string;
    /** It is a callback's, which its caller and no operator sends again. */
    readonly isCallback?: boolean;
    /** Epoch milliseconds by which the host wants an answer. */
    readonly answerBy: number;
    /** `execute` replaces it with what the answer must carry. */
    progress: Progress;
    readonly send: Send;
    /** Set when a job delivers the message, and not the host. */
    readonly step?: StepDelivery;
    readonly countStep?: (job: string, step: string, result: Result, milliseconds: number) => void;
    /** Rejects with an `EffectError`: `configuration` when it is not installed, `store` when that cannot be told now. */
    install(application: string, user: string | undefined): Promise<Install>;
}
