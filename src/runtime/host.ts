import type { Services } from '../auth/define';
import type { ProcessEventName } from '../config/pipeline';
import type { Reply } from '../effects/reply';
import type { HttpRequest, HttpResponse } from '../http/types';
import type { ValueRecord } from '../language/value';
import type { Store } from '../store';
import type { StepNews } from './jobs/watching';
import type { Ledger } from './ledger';
import type { MemoryCounts } from './memory/counts';
import type { LocalCache } from './memory/local-cache';
import type { Pacer } from './pacing';
import type { Result } from './running/result';
import type { Journals } from './steps/journals';
import type { SlowReads } from './steps/slow-reads';
import type { States } from './steps/states';
import type { Tracer } from './tracing/tracer';

/** What a message has found, or done, under a key. */
export interface MemoryUse {
    readonly kind: 'cache' | 'once' | 'map' | 'dedupe' | 'collect' | 'changedOnly';
    readonly result: 'hit' | 'miss' | 'wait' | 'set';
    /** As the `state` command knows it. */
    readonly id: string;
    /** The value of a hit, or the one that is set. */
    readonly text?: string;
    /** For `changedOnly`: how many items it stands for. */
    readonly count?: number;
}

/** What traces, the console and counters see. Nothing in it is masked yet. */
export type Observation = { readonly node: string; readonly caseId: string } & (
    | { readonly type: 'exchange'; readonly request: HttpRequest; readonly response?: HttpResponse }
    /** `stanza` counts from 0, and is undefined when none matched. */
    | { readonly type: 'reply'; readonly reply: Reply; readonly stanza: number | undefined }
    | { readonly type: 'result'; readonly result: Result; readonly milliseconds: number }
    | { readonly type: 'event'; readonly event: ProcessEventName; readonly processes: readonly string[] }
    | ({ readonly type: 'memory' } & MemoryUse)
    /** A step of a job has made its call. Without a result it was skipped. */
    | { readonly type: 'step'; readonly step: string; readonly index: number | undefined; readonly result?: Result }
    | ({ readonly type: 'job' } & StepNews)
    /** An expression of a job reads the value of an earlier step. */
    | { readonly type: 'use'; readonly step: string }
    /** How far the read of a file has come. */
    | { readonly type: 'progress'; readonly items: number; readonly percent: number }
    /** `isFormLink`: a person needs this URL, and its key is good for this one wait. */
    | { readonly type: 'wait'; readonly callbackUrl: string; readonly isFormLink: boolean }
);

export type Observer = (observation: Observation) => void;

/** Answers for an effect that cannot run offline, such as a mail. `preview` says what it would have done. */
export type StandIn = (preview: ValueRecord) => Reply;

/** Everything that compiled effects share. */
export interface Host extends Services {
    readonly store: Store;
    readonly ledger: Ledger;
    readonly journals: Journals;
    readonly states: States;
    readonly slowReads: SlowReads;
    readonly pacer: Pacer;
    readonly localCache: LocalCache;
    readonly memoryCounts: MemoryCounts;
    /** See `LoadOptions`. */
    readonly collectQuietMs: number | undefined;
    /** Loops take one item at a time, so that the replies of a case have one order. */
    readonly isSequential: boolean;
    readonly ignoresWatermarks: boolean;
    readonly standIn: StandIn | undefined;
    /** Undefined when nobody listens, so that `host.observe?.({ … })` builds nothing. */
    readonly observe: Observer | undefined;
    /** Set once the nodes are registered, and only when traces are asked for. */
    tracer?: Tracer;
}
