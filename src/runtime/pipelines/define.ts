import type { ProcessEventName } from '../../config/pipeline';
import type { Value, ValueRecord } from '../../language/value';

/** Whether each case has its own state, or all cases share one. */
export type StateScope = 'case' | 'shared';

/** What a process sees and may change. */
export interface ProcessEvent {
    readonly name: ProcessEventName;
    /** The node that the pipeline wraps. */
    readonly operation: string;
    readonly caseId: string;
    readonly user: string | undefined;
    /** On `Exception`, what went wrong. */
    readonly error: string | undefined;
    /** Parsed when it is JSON, else the text; for a page of a batch, the list of items. Assign it or change it in place. */
    body: Value;
    readonly headers: Readonly<Record<string, unknown>>;
    /** `undefined` removes the header. Those that steer the run are refused. */
    setHeader(name: string, value: string | undefined): void;
    /** On `Exception`: the node's failure becomes `ok`, and `body` goes on. False when this failure cannot be recovered. */
    recover(): boolean;
    readState(): Promise<ValueRecord>;
    /**
     * Changes the durable state atomically and gives the new one. It counts once however often the message is
     * delivered. `update` may run more than once, so it must do nothing else.
     */
    updateState(update: (state: ValueRecord) => ValueRecord): Promise<ValueRecord>;
    /** Runs an effect or activity with `input` (by default the body) and gives its value. Throws unless it is `ok`. */
    runEffect(id: string, input?: Value): Promise<Value>;
}

export interface ProcessSpec {
    readonly name: string;
    readonly description?: string;
    readonly on: readonly ProcessEventName[];
    readonly scope?: StateScope;
    /** A throw fails the operation. */
    run(event: ProcessEvent): void | Promise<void>;
}

export type ProcessDefinition = ProcessSpec & { readonly extension: 'process' };

/** Declares a process that pipelines can name. */
export function defineProcess(spec: ProcessSpec): ProcessDefinition {
    return { ...spec, extension: 'process' };
}
