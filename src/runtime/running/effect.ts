import type { EffectDefinition, RouteName } from '../../config/effect';
import type { Site } from '../../config/site';
import type { CoreEffectDefinition, Operation, Phase } from '../../effects/define';
import type { Reply } from '../../effects/reply';
import type { Payload } from '../../language/payload';
import type { Parts } from '../../language/parts';
import type { Reader } from '../../language/scope';
import type { Value } from '../../language/value';
import type { List } from '../lists/page';
import type { CallShape, EffectCall } from './call';
import type { Binding, Check, Parameter } from './parameters';
import type { Finished, Interim, Report, Result } from './result';
import type { Stanza } from './verdict';

/** What a node does with a message that it has read. */
export interface Responder {
    /** Makes the call. */
    respond(call: EffectCall): Promise<Result>;
    /** Ends without a call. With no `value` the body stays as it is. */
    finish(call: EffectCall, report: Report, value?: Value | Payload): Finished;
}

/** An effect, compiled. */
export interface Effect {
    readonly id: string;
    readonly site: Site;
    readonly definition: EffectDefinition;
    readonly core: CoreEffectDefinition;
    /** As written, with its API's defaults filled in. */
    readonly arguments: Value | undefined;
    /** The names that its arguments read. */
    readonly uses: ReadonlySet<string | undefined>;
    readonly phase: Phase;
    /** Whether sending it again does no harm. */
    readonly resendable: boolean;
    /** Whether it, or one of its steps, waits for a callback. */
    readonly waits: boolean;
    /** Whether it reads more of its message than its parameters. */
    readonly readsBody: boolean;
    /** What it reads of that, where this is known. */
    readonly bodyParts?: Parts;
    /** It is written in the place of a step, and is no node. */
    readonly isInline: boolean;
    readonly application: string | undefined;
    /** Its credentials, or those of a step, depend on the user, with or without an application. */
    readonly isPersonal?: boolean;
    /** Its arguments, or its parameters' defaults, read who the user is. */
    readonly readsUser?: boolean;
    /** What its arguments, stanzas and parameters' defaults read of the message's headers. */
    readonly headerNames: readonly string[];
    readonly parameters: readonly Parameter[];
    readonly checks: readonly Check[];
    readonly stanzas: readonly Stanza[];
    /** The followers that it may name with `to`. */
    readonly targets: readonly string[];
    /** Its `retry.after`. */
    readonly retryAfter: Reader | undefined;
    readonly list: List | undefined;
    /** Its `cache` or `once`, which gives a value that was kept or lets `node` make the call. */
    readonly memory?: (call: EffectCall, node: Responder) => Promise<Result>;
    /** Takes its `steps` as far as one delivery can, in place of `perform`. */
    readonly job?: (call: EffectCall) => Promise<Reply | Interim>;
    /** Its `reconcile`, which may put another result in the place of the one that a reply gave. */
    readonly reconcile?: (call: EffectCall, reply: Reply, result: Result, node: Responder) => Promise<Result>;
    readonly operation: Operation;
    /** Runs the core effect. A failure of the network or of credentials is a reply, not an error. */
    readonly perform: (call: EffectCall) => Promise<Reply>;
}

export type Routes = Readonly<Partial<Record<RouteName, string>>>;

/** How an effect stands in a topology: as itself, or as an activity. */
export interface Placement extends CallShape {
    readonly site: Site;
    readonly description: string;
    readonly bindings: ReadonlyMap<string, Binding>;
    /** The field that receives the value; null keeps the input, and undefined makes the value the body. */
    readonly into: string | null | undefined;
}
