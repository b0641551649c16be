import type { Secrets } from '../../base/secrets';
import { count } from '../../config/problems';
import { redact } from '../../runtime/redact';
import { messageView } from '../masking';
import { isInside, isUndo, titleOf } from './names';
import type { AttemptView, JobRow, JobStepRow, JobStepView } from './views';

export interface Content {
    readonly body: string;
    readonly headers?: object;
    readonly isCut?: boolean;
}

export interface Call {
    title?: string;
    request?: Content;
    status?: number;
    reply?: Content;
}

export interface Attempt {
    /** The call's name, which has its page or poll. */
    readonly name: string;
    state: string;
    status?: number;
    readonly at?: number;
    milliseconds?: number;
    reason?: string;
    readonly message?: string;
    readonly calls: Call[];
    /** The ledger's key. */
    readonly key?: string;
}

/** What is known of one step, from the store or from watching it. Nothing in it is masked yet. */
export interface History {
    /** Undefined while its last attempt says all there is. */
    state?: string;
    reason?: string;
    value?: string;
    readonly attempts: Attempt[];
    /** The key of its wait. */
    wait?: string;
    /** How many attempts are counted but no longer kept. */
    dropped?: number;
}

export interface JobHistory {
    readonly steps: Map<string, History>;
    readonly loops: Map<string, { size: number; reached: number }>;
}

/** What `dev` has seen. */
export interface WatchedJobs {
    cases(): JobRow[];
    jobsOf(caseId: string): JobRow[];
    find(journal: string): JobHistory | undefined;
}

const FAILURES = ['fail', 'timeout', 'uncertain'];

export function stateOf({ state, attempts }: History): string {
    return state ?? attempts.at(-1)?.state ?? 'running';
}

export function hasFailed(history: History): boolean {
    return FAILURES.includes(stateOf(history));
}

function kindOf({ name }: Attempt): 'Page' | 'Read' | 'Attempt' {
    return / page \d+$/.test(name) ? 'Page' : / poll \d+\.\d+$/.test(name) ? 'Read' : 'Attempt';
}

function notesOf({ attempts, dropped = 0 }: History): string[] {
    const [last] = attempts.slice(-1);
    if (last === undefined) return [];
    const kind = kindOf(last);
    const calls = kind === 'Attempt' ? 1 : new Set(attempts.map(({ name }) => name)).size + dropped;
    const repeats = attempts.length + dropped - calls;
    return [kind !== 'Attempt' && count(calls, kind.toLowerCase()), repeats > 0 && count(repeats, 'repeat')].filter(
        (note) => note !== false,
    );
}

export function rowOf(id: string, name: string, history: History, ...more: string[]): JobStepRow {
    const { attempts } = history;
    const times = attempts.flatMap(({ milliseconds }) => milliseconds ?? []);
    return {
        id,
        name,
        state: stateOf(history),
        status: attempts.at(-1)?.status,
        at: attempts[0]?.at,
        milliseconds: times.length === 0 ? undefined : times.reduce((sum, time) => sum + time),
        notes: [...notesOf(history), ...more],
    };
}

/** A loop or a list of steps is left out, unless it has something to say that the steps inside it do not. */
export function rowsOf(steps: JobHistory['steps'], order: (left: string, right: string) => number): JobStepRow[] {
    const all = [...steps].sort(([left], [right]) => order(left, right));
    return all.flatMap(([step, history]) => {
        const inner = all.filter(([other]) => isInside(other, step) && !isUndo(other));
        if (inner.length > 0 && (!hasFailed(history) || inner.some(([, other]) => hasFailed(other)))) return [];
        const undo = steps.get(`${step} undo`);
        return rowOf(step, titleOf(step), history, ...(undo && stateOf(undo) === 'ok' ? ['undone'] : []));
    });
}

export function stepView({ reason, value, attempts, dropped = 0, wait }: History, secrets: Secrets): JobStepView {
    const shown = (content: Content | undefined): JobStepView['value'] => {
        if (content === undefined) return undefined;
        const view = messageView(content.body, content.headers ?? {}, secrets);
        return Object.assign(view, { cut: view.cut || content.isCut === true });
    };
    const views = attempts.map((attempt, index): AttemptView => {
        const { name, state, at, milliseconds, message, calls, key } = attempt;
        const kind = kindOf(attempt);
        const number = kind === 'Attempt' ? dropped + index : Number(/\d+$/.exec(name)?.[0]);
        return {
            name: `${kind} ${number + 1}`,
            state,
            at,
            milliseconds,
            reason: attempt.reason,
            message: message === undefined ? undefined : shown({ body: message }),
            calls: calls.map(({ title, request, status, reply }) => ({
                title: title && redact(title, secrets.credentials),
                request: shown(request),
                status,
                reply: shown(reply),
            })),
            uncertain:
                (state === 'uncertain' || state === 'settled') && key !== undefined ? { id: key, state } : undefined,
        };
    });
    return {
        reason,
        wait: wait === undefined ? undefined : { id: wait },
        attempts: views,
        value: value === undefined ? undefined : shown({ body: value }),
    };
}
