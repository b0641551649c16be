// What the server sends and the page shows. Users' data travels as text, so numbers keep every digit.

export type Pair = readonly [name: string, value: string];

export interface ProblemView {
    readonly severity: 'error' | 'warning';
    readonly place: string;
    readonly message: string;
}

export interface DevView {
    /** Rises with each reload. */
    readonly revision: number;
    readonly problems: readonly ProblemView[];
    /** What runs in spite of the mistakes, as a sentence. */
    readonly running: string;
    /** User tasks and trashed messages. */
    readonly held: number;
}

export const SIGN_IN_COMPLAINTS = {
    wrong: 'That is not the token.',
    busy: 'Too many wrong tokens. Try again in a moment.',
};

export interface StateView {
    readonly signedIn: boolean;
    readonly dev?: DevView;
}

export interface NodeRow {
    readonly id: string;
    readonly kind: string;
    readonly description: string;
    readonly calls: string;
    /** What else a search finds it by. */
    readonly keywords: string;
}

export interface ParameterView {
    readonly name: string;
    readonly type: string;
    readonly mandatory: boolean;
    readonly description: string;
    readonly fallback?: string;
    /** An activity's template for the value. */
    readonly binding?: string;
    /** Where the message holds the value. Absent when the binding is more than one field. */
    readonly path?: readonly string[];
    /** The only values allowed, each as JSON. */
    readonly values?: readonly string[];
    /** `mandatory`, `optional`, or the default. */
    readonly need: string;
    /** The description, binding, values and rules in one line. */
    readonly notes: string;
}

export interface StanzaView {
    readonly when: string;
    readonly outcome: string;
    readonly value: string;
    readonly description: string;
}

/** What applies when no stanza fits. */
export const NO_STANZA: StanzaView = {
    when: 'anything else',
    outcome: 'fail',
    value: '',
    description: 'For 408 and 504 the outcome is timeout.',
};

/** An effect as a step or an undo calls it. */
export interface CallView {
    readonly calls: string;
    /** Set when it has a page of its own. */
    readonly node?: string;
    readonly verb: string;
    readonly parameters?: string;
}

export interface StepView {
    readonly id: string;
    readonly description?: string;
    readonly call?: CallView;
    /** Its condition, loop, parameters, value and poll. */
    readonly rules: readonly Pair[];
    readonly undo?: CallView;
    readonly steps: readonly StepView[];
}

/** Without `to` the branch ends. */
export interface SwitchCaseView {
    readonly when?: string;
    readonly to?: string;
    readonly description?: string;
}

export interface TriggerView {
    readonly url: string;
    readonly facts: readonly Pair[];
    readonly routes: readonly { readonly when: string | undefined; readonly action: string }[];
}

export interface EffectView {
    readonly source: string;
    readonly phase: 'before' | 'after' | 'wait';
    readonly takesText: boolean;
    /** Whether it reads more of the message than its parameters' own fields. */
    readonly readsBody: boolean;
    readonly application?: string;
    readonly facts: readonly Pair[];
    readonly arguments: string;
    readonly parameters: readonly ParameterView[];
    /** A job's, in order. */
    readonly steps: readonly StepView[];
    readonly cases: readonly SwitchCaseView[];
    readonly stanzas: readonly StanzaView[];
    readonly routes: readonly Pair[];
}

export interface NodeView extends NodeRow {
    readonly effect?: EffectView;
    readonly pipelines: readonly { readonly id: string; readonly processes: readonly Pair[] }[];
    readonly trigger?: TriggerView;
    readonly callback?: {
        readonly method: string;
        readonly url: string;
        readonly fields: readonly Pair[];
        readonly curl: string;
    };
}

export const OPERATION_STATES = [
    'open',
    'overdue',
    'abandoned',
    'uncertain',
    'settled',
    'answered',
    'early',
    'finished',
] as const;
export type OperationState = (typeof OPERATION_STATES)[number];
export const PAGE_SIZE = 50;

/** A wait, or an uncertain after effect. Times are epoch milliseconds. */
export interface OperationRow {
    readonly id: string;
    readonly node: string;
    readonly caseId: string;
    readonly state: OperationState;
    readonly at: number;
    readonly deadline?: number;
    /** How a wait ended, or what an operator found of a call. */
    readonly ending?: string;
    /** Whether a trial run opened it. */
    readonly local?: boolean;
}

export interface OperationsView {
    /** The list that `rows` are from. */
    readonly state: OperationState;
    readonly counts: Readonly<Record<OperationState, number>>;
    /** A higher count stands for "more than this". Absent when all was counted. */
    readonly countedTo?: number;
    /** The search has not read inside the texts of older rows. */
    readonly isPartial: boolean;
    readonly rows: readonly OperationRow[];
}

export interface StartView {
    readonly topology: string;
    readonly node: string;
}

export interface FieldView {
    readonly name: string;
    readonly type: string;
    readonly required: boolean;
    readonly multiple: boolean;
    readonly choices?: readonly string[];
}

export interface MessageView {
    readonly body: string;
    /** Whether the body is too long to be shown whole. */
    readonly cut: boolean;
    readonly headers: readonly Pair[];
}

export interface OperationView extends OperationRow {
    readonly facts: readonly Pair[];
    readonly message: MessageView;
    /** What callbacks have brought, and what an operator has given. */
    readonly data?: MessageView;
    /** Where its token goes. */
    readonly resume?: StartView;
    /** Whether its token is on its way. */
    readonly isResuming?: boolean;
    /** Why a wait's token has not arrived, or why a call cannot be settled as happened. */
    readonly obstacle?: string;
    /** The start nodes that are known to lead to its node. */
    readonly starts?: readonly StartView[];
    /** What completing it takes. Absent when its node does not declare that. */
    readonly fields?: readonly FieldView[];
    /** What a call has sent. `title` is the request line, and empty for what is not HTTP. */
    readonly sent?: { readonly title: string; readonly request: MessageView };
    /** Whether `at` is when the call left, and not when it was noticed. */
    readonly isSentAt?: boolean;
    /** For a settled call: what becomes of its message. */
    readonly sequel?: string;
}
