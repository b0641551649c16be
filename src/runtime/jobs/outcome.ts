import type { Outcome as OutcomeName } from '../../config/effect';
import { Payload } from '../../language/payload';
import type { ValueRecord } from '../../language/value';
import type { Deferred, Interim, Later, WrittenKey } from '../running/result';
import type { Progress } from '../steps/delivery';

const MAX_NOTES = 100;

/** An entry of `errors`. */
export interface StepError extends ValueRecord {
    step: string;
    index: number | null;
    status: number;
    reason: string;
    uncertain: boolean;
}

/** The call that takes a finished step back. */
export interface Undo {
    readonly path: string;
    /** The name of that run of the step. */
    readonly name: string;
    readonly index: number | undefined;
    /** Its message; or why none could be made. */
    readonly body?: string;
    readonly mistake?: string;
    /** What `Callee.late` reads, as JSON. */
    readonly values?: string;
    /** The keys of `cache` and `once` that stand for what it takes back. */
    readonly keys?: readonly WrittenKey[];
    /** For the step of a job that another has run: that job, and the step's path there. */
    readonly origin?: { readonly job: string; readonly path: string };
}

/** What steps leave for later, besides their values. */
export interface Trail {
    errors?: StepError[];
    undos?: Undo[];
    deferred?: Deferred[];
    notes?: string[];
    /** A write has happened. */
    wrote?: true;
    /** A write or a wait that no undo takes back. */
    stands?: true;
    /** A write was not made: it was refused and the step went on, or another message had made it. */
    leftOut?: true;
    /** The keys of `cache` and `once` that writes have set, for the undo of a step around them. */
    keys?: WrittenKey[];
    /** A step went on, although a write inside it is uncertain. */
    doubt?: true;
}

export interface Done extends Trail {
    readonly kind: 'done';
    readonly value: Payload;
    /** The branch ends here: the job, or in a loop the item. */
    readonly stop?: true;
}

export interface Failure {
    readonly outcome: Exclude<OutcomeName, 'ok'>;
    readonly status: number;
    /** A sentence that names the step, with no data in it. */
    readonly reason: string;
    /** The value that the step's stanza made of the reply. */
    readonly detail?: string;
    /** Its write has or may have happened, so nothing is undone. */
    readonly uncertain?: boolean;
    /** The message goes to the trash, whatever the routes say. */
    readonly isRefusal?: boolean;
    /** An undo has failed, so nothing goes on until an operator has seen it. */
    readonly isStuck?: boolean;
    /** The name of the call that failed, and what its next attempt starts from. */
    readonly name?: string;
    readonly progress?: Progress;
}

export interface Failed extends Trail {
    readonly kind: 'failed';
    readonly failure: Failure;
}

/** The job must be delivered again, or goes on in another run. */
export interface Paused {
    readonly kind: 'paused';
    readonly result: Extract<Interim, { kind: 'later' | 'parked' }>;
}

export type Outcome = Done | Failed | Paused;

export const NULL = Payload.of(null, 'null');
export const SKIPPED: Done = { kind: 'done', value: NULL };

export function ofText(text: string): Payload {
    return Payload.ofText(text, true, Infinity);
}

export function later(cause: Later['cause'], seconds: number, reason: string): Paused {
    return { kind: 'paused', result: { kind: 'later', cause, seconds, reason } };
}

export function labelOf(path: string, index: number | undefined): string {
    return `step "${path}"${index === undefined ? '' : ` (item ${index + 1})`}`;
}

/** `uncertain`: writes may have happened that nothing could undo. */
export function mistake(path: string, index: number | undefined, cause: string, uncertain: boolean): Failed {
    const reason = `At ${labelOf(path, index)}: ${cause}`;
    return { kind: 'failed', failure: { outcome: 'fail', status: 400, reason, isRefusal: true, uncertain } };
}

/** The one to answer with, when two steps have paused. */
export function sooner(first: Paused | undefined, second: Paused): Paused {
    if (first?.result.kind !== 'later') return second;
    return second.result.kind === 'later' && second.result.seconds < first.result.seconds ? second : first;
}

/** Adds `more` to `trail`, and gives that. */
export function extend(trail: Trail, more: Trail): Trail {
    const { errors, undos, deferred, notes, wrote, stands, leftOut, keys, doubt } = more;
    trail.wrote ??= wrote;
    trail.stands ??= stands;
    trail.leftOut ??= leftOut;
    trail.doubt ??= doubt;
    for (const key of keys ?? []) (trail.keys ??= []).push(key);
    for (const error of errors ?? []) (trail.errors ??= []).push(error);
    for (const undo of undos ?? []) (trail.undos ??= []).push(undo);
    for (const move of deferred ?? []) (trail.deferred ??= []).push(move);
    if (notes !== undefined && notes.length > 0) trail.notes = [...(trail.notes ?? []), ...notes].slice(-MAX_NOTES);
    return trail;
}

/** Whether a retry after an undo must find these steps. A longer list would move a watermark past unsent items. */
export function mustBeKept({ stands, deferred }: Trail): boolean {
    return (stands ?? deferred) !== undefined;
}

/** Whether steps have gone on past an uncertain write. */
export function hasDoubt({ doubt, errors }: Trail): boolean {
    return doubt ?? errors?.some(({ uncertain }) => uncertain) === true;
}

export function isUncertain(failed: Failed): boolean {
    return failed.failure.uncertain === true || hasDoubt(failed);
}

/** What a row says besides the value. */
export interface Recorded extends Done {
    /** What a read was made for, so that it is made again when an operator has changed that. */
    readonly input?: string;
    /** The values were not kept, since nothing read them. */
    readonly isDropped?: true;
}

/** The value follows the first line as it is, so that it is neither escaped nor parsed unless it is read. */
export function doneText(done: Recorded): string {
    const { errors, undos, deferred, notes, wrote, stands, leftOut, keys, doubt, stop, input, isDropped } = done;
    const head = { errors, undos, deferred, notes, wrote, stands, leftOut, keys, doubt, stop, input, isDropped };
    return `${JSON.stringify(head)}\n${done.value.text()}`;
}

export function parseDone(text: string): Recorded {
    const end = text.indexOf('\n');
    return Object.assign(JSON.parse(text.slice(0, end)) as Trail, {
        kind: 'done' as const,
        value: ofText(text.slice(end + 1)),
    });
}
