import type { NodeType } from '../model';

export const PLATFORMS = ['2.1', '3.0'] as const;
export type Platform = (typeof PLATFORMS)[number];

export type Headers = Readonly<Record<string, unknown>>;

export interface Message {
    readonly headers: Headers;
    readonly body: string;
}

export interface Reply extends Message {
    /** The HTTP status. */
    readonly status: number;
}

/** A user task or a trashed message, with the fields of Orchesty's `UserTask` collection. */
export interface Held {
    readonly id: string;
    readonly type: 'userTask' | 'trash';
    readonly topologyId: string;
    readonly topologyName: string;
    readonly nodeId: string;
    readonly nodeName: string;
    readonly correlationId: string;
    readonly user: string | null;
    readonly created: string;
    /** Where accepting sends it. `<nil>` is nowhere. */
    readonly returnExchange: string;
    readonly message: Message;
}

export interface NodeRef {
    /** The `node-id` header. */
    readonly id: string;
    /** Its id in the topology file. */
    readonly schemaId: string;
    readonly name: string;
    readonly type: NodeType;
    readonly topology: string;
}

/** What became of a message after one step. `delayMs` is what the runner waits, which may be shortened. */
export type Next =
    | { readonly kind: 'followers'; readonly nodes: readonly NodeRef[] }
    | {
          readonly kind: 'items';
          readonly nodes: readonly NodeRef[];
          readonly count: number;
          readonly more: boolean;
          /** The items themselves, when the node has no follower to take them. */
          readonly ended?: readonly Message[];
      }
    | { readonly kind: 'end' }
    | { readonly kind: 'stop' }
    | { readonly kind: 'repeat'; readonly seconds: number; readonly delayMs: number }
    | { readonly kind: 'limit'; readonly key: string }
    | { readonly kind: 'redeliver'; readonly reason: string; readonly delayMs: number }
    /** The bridge stopped after publishing some or all of the result, so the node gets the same message again. */
    | { readonly kind: 'restart'; readonly published: number; readonly total: number }
    | { readonly kind: 'userTask'; readonly held: Held }
    | { readonly kind: 'trash'; readonly reason: string; readonly held: Held };

/** A node's result that the bridge is about to publish. */
export interface Publication {
    readonly node: NodeRef;
    /** A message for each follower. Of a batch: all the items for each follower in turn, and last the cursor. */
    readonly total: number;
    /** Whether the last message is the cursor that asks for the next page. */
    readonly hasCursor: boolean;
}

/** After how many of the messages the bridge stops, from 0 to `total`. `undefined` lets it finish. */
export type RestartPlan = (publication: Publication) => number | undefined;

interface EventBase {
    /** Epoch milliseconds. */
    readonly at: number;
    readonly correlationId: string;
    readonly node: NodeRef;
}

export interface StepEvent extends EventBase {
    readonly type: 'step';
    readonly message: Message;
    /** Absent when the worker was not called, or did not answer. */
    readonly reply?: Reply;
    readonly code?: number;
    readonly durationMs: number;
    readonly next: Next;
}

export type RunnerEvent =
    | (EventBase & { readonly type: 'started'; readonly message: Message })
    | StepEvent
    /** Something that would harm a real installation or never end, as a sentence. */
    | (EventBase & { readonly type: 'hazard'; readonly text: string })
    /** Every branch of the run has ended. A parked user task keeps its run open. */
    | (EventBase & { readonly type: 'finished'; readonly failed: boolean });

export interface Clock {
    now(): number;
    /** Returns the function that cancels it. */
    after(ms: number, work: () => void): () => void;
}
