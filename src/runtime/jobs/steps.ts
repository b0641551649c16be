import { asSentence, hasCode, messageOf } from '../../base/errors';
import { holds } from '../../language/condition';
import { Payload } from '../../language/payload';
import type { Scope } from '../../language/scope';
import type { Value } from '../../language/value';
import { maskNamed } from '../redact';
import { Suspension } from '../running/result';
import type { Progress } from '../steps/delivery';
import { callEffect, type StepCall } from './call';
import { forget, type JobContext } from './context';
import { evaluate, type Frame, named, withStep } from './frame';
import { inlineInputOf, inlineScope, inputOf, lateValuesOf, storedInputOf } from './input';
import { hasChanged, readsChanged } from './kept';
import { LoopRun } from './loop';
import {
    type Done,
    extend,
    type Failed,
    isUncertain,
    labelOf,
    later,
    mistake,
    NULL,
    ofText,
    type Outcome,
    SKIPPED,
    type Trail,
    type Undo,
} from './outcome';
import { readPages, valueIn } from './pages';
import type { Callee, Poll, Sequence, Step } from './plan';
import { heldIfRun, recorded } from './recall';
import { noteBegun } from './renamed';
import { undoAll } from './undo';

const MAX_ERROR_DETAIL = 500;

/** Runs steps in order, until one fails, pauses or stops. */
export async function runSequence(job: JobContext, { steps, value }: Sequence, frame: Frame): Promise<Outcome> {
    const { host, delivery } = job.call.execution;
    const trail: Trail = {};
    const values = new Map<string, Payload>();
    // Made once for each step, and not for each item that reads it.
    let known: Value | undefined;
    const errors = (): Value =>
        (known ??= [...((frame.scope.get('errors') ?? []) as Value[]), ...(trail.errors ?? [])]);
    const scope: Scope = {
        get(name) {
            const own = values.get(name);
            if (own === undefined) return name === 'errors' ? errors() : frame.scope.get(name);
            if (own !== NULL) host.observe?.({ type: 'use', node: delivery.node, caseId: delivery.caseId, step: name });
            return own.value();
        },
    };
    const past = frame.past && { ...frame.past, changed: new Set(frame.past.changed) };
    let last = NULL;
    for (const step of steps) {
        const isUndoable = frame.isUndoable || step.undo !== undefined;
        const own = { ...frame, scope, isUndoable, past, name: `${frame.name}/${step.id}` };
        const outcome = await runStep(job, step, own);
        if (outcome.kind === 'paused') return outcome;
        extend(trail, outcome);
        known = undefined;
        if (outcome.kind === 'failed')
            return {
                ...trail,
                kind: 'failed',
                failure: heldIfRun(steps.slice(steps.indexOf(step) + 1), frame, outcome),
            };
        if (outcome.stop) return { ...trail, kind: 'done', value: NULL, stop: true };
        if (past !== undefined && hasChanged(step, own, outcome)) past.changed.add(step.id);
        values.set(step.id, (last = outcome.value));
    }
    try {
        if (value !== undefined) last = Payload.ofJson(evaluate(frame, 'value', () => value(scope)));
        return { ...trail, kind: 'done', value: last };
    } catch (error) {
        // Its steps have all succeeded, so this is no cause to undo them.
        const reason = `The steps are done, but "value" failed. ${asSentence(messageOf(error))}`;
        const failure = { status: 500, reason, isRefusal: true, uncertain: steps.some(({ records }) => records) };
        return { ...trail, kind: 'failed', failure: { ...failure, outcome: 'fail' } };
    }
}

function runStep(job: JobContext, step: Step, frame: Frame): Promise<Outcome> {
    const { loop } = step;
    if (loop === undefined) return runOnce(job, step, frame);
    return recorded(job, step, frame, false, async (own) => {
        const outcome = await guarded(step, own, step.records, () => {
            if (!loop.filters && isSkipped(job, step, own)) return SKIPPED;
            noteBegun(job, step, own);
            return new LoopRun(job, step, loop, own, (item) => runOnce(job, step, item)).run();
        });
        job.tell?.(own.name, { stage: 'ended', outcome });
        return outcome;
    });
}

/** The step itself, or one item of its loop. */
function runOnce(job: JobContext, step: Step, frame: Frame): Promise<Outcome> {
    return recorded(job, step, frame, true, async (own) => {
        const outcome = await guarded(step, own, false, () => attempt(job, step, own));
        job.tell?.(own.name, { stage: 'ended', outcome });
        if (outcome.kind === 'failed') return step.continues ? tolerate(job, step, own, outcome) : outcome;
        const isDropped = outcome.kind === 'done' && outcome !== SKIPPED && step.loop !== undefined && !step.isRead;
        return isDropped ? { ...outcome, value: NULL, isDropped } : outcome;
    });
}

/**
 * A mistake in an expression, or in what it is given, fails the step and sends the message to the trash. A loop
 * that cannot go on `mayHaveWritten`, and cannot say what there is to undo.
 */
async function guarded(
    step: Step,
    frame: Frame,
    mayHaveWritten: boolean,
    run: () => Outcome | Promise<Outcome>,
): Promise<Outcome> {
    try {
        return await run();
    } catch (error) {
        if (error instanceof Suspension || hasCode(error, 'store')) throw error;
        return mistake(step.path, frame.index, asSentence(messageOf(error)), mayHaveWritten);
    }
}

function isSkipped(job: JobContext, { when, path }: Step, frame: Frame): boolean {
    if (when === undefined || evaluate(frame, 'when', () => holds('"when"', when, frame.scope))) return false;
    const { host, delivery } = job.call.execution;
    host.observe?.({ type: 'step', node: delivery.node, caseId: delivery.caseId, step: path, index: frame.index });
    return true;
}

/** A failure is recorded, so that a redelivery comes to it too. A retry is the next round, and tries again. */
async function attempt(job: JobContext, step: Step, frame: Frame): Promise<Outcome> {
    const name = `${frame.name} failed ${job.progress.round ?? 0}`;
    const row = frame.part.rows.size === 0 ? undefined : frame.part.rows.get(name);
    if (row !== undefined) return restore(job, JSON.parse(row) as Failed);
    if (step.loop?.filters !== false && isSkipped(job, step, frame)) return SKIPPED;
    const outcome = await (step.poll === undefined ? act(job, step, frame) : poll(job, step, step.poll, frame));
    if (outcome.kind === 'done') return withUndo(job, step, frame, outcome);
    if (outcome.kind === 'paused' || (step.action.kind === 'steps' && step.poll === undefined)) return outcome;
    frame.lane.add(frame.part, name, () => JSON.stringify(outcome));
    return restore(job, outcome);
}

function restore(job: JobContext, failed: Failed): Failed {
    const { progress, name, uncertain, isRefusal } = failed.failure;
    if (name !== undefined) job.steps.set(name, { progress, isUncertain: (uncertain && !isRefusal) || undefined });
    return failed;
}

function act(job: JobContext, step: Step, frame: Frame): Outcome | Promise<Outcome> {
    const { action } = step;
    if (action.kind === 'steps') return runSequence(job, action, frame);
    if (action.kind === 'call') return call(job, step, action.callee, frame);
    return { kind: 'done', value: Payload.ofJson(evaluate(frame, 'value', () => action.read(frame.scope))) };
}

async function call(job: JobContext, step: Step, callee: Callee, frame: Frame): Promise<Outcome> {
    const { node, inline } = callee;
    const { path, poll: terms } = step;
    const { index } = frame;
    const [body, scope] = evaluate(frame, 'parameters', () =>
        inline
            ? [inlineInputOf(frame, job.call), inlineScope(callee, frame.scope)]
            : [inputOf(callee, frame.scope, job.call), undefined],
    );
    noteBegun(job, step, frame);
    const stepCall: StepCall = {
        node,
        body,
        path,
        label: labelOf(path, index),
        scope,
        isPolled: terms !== undefined,
        isChanged: readsChanged(step, frame),
    };
    if (node.effect.list !== undefined)
        return readPages(job, frame, {
            ...stepCall,
            storedBody: inline && (() => storedInputOf(callee, frame.scope, job.call)),
        });
    const result = await callEffect(job, frame, stepCall);
    if (result.kind !== 'finished') return result;
    const { body: text, stop, trail } = result;
    const { into } = node.placement;
    const isDropped = text === undefined || stop === true || (into === null && !node.effect.waits);
    const value = isDropped ? NULL : typeof into === 'string' ? Payload.ofJson(valueIn(node, text)) : ofText(text);
    return Object.assign(trail, { kind: 'done' as const, value, stop: stop === true || undefined });
}

/** Time counts by the clock and by the pauses asked for, since a trial run makes those shorter. */
async function poll(job: JobContext, step: Step, terms: Poll, frame: Frame): Promise<Outcome> {
    const { until, everySeconds, deadlineSeconds } = terms;
    const { polls = 0, since = Date.now(), pause } = job.steps.get(frame.name) ?? {};
    if (pause !== undefined && pause.seconds > 0) return later(pause.cause, pause.seconds, pause.reason);
    job.steps.set(frame.name, { polls, since });
    const outcome = await act(job, step, named(frame, `${frame.name} poll ${job.progress.round ?? 0}.${polls}`));
    if (outcome.kind === 'paused') return outcome;
    forget(job, frame.name);
    if (
        outcome.kind === 'failed' ||
        outcome.stop ||
        holds('"until"', until, withStep(frame.scope, step.id, outcome.value))
    )
        return outcome;
    const label = labelOf(step.path, frame.index);
    const left = deadlineSeconds - Math.max((Date.now() - since) / 1000, polls * everySeconds);
    if (left <= 0) {
        const reason = `At ${label}: "until" did not hold within the deadline of ${deadlineSeconds} s.`;
        return { kind: 'failed', failure: { outcome: 'timeout', status: 408, reason, detail: outcome.value.text() } };
    }
    const seconds = Math.max(1, Math.ceil(Math.min(everySeconds, left)));
    const next = { cause: 'polling' as const, seconds, reason: `At ${label}: "until" does not hold yet.` };
    job.steps.set(frame.name, { polls: polls + 1, since, pause: next });
    return later(next.cause, seconds, next.reason);
}

/** A step's own undo stands for those of the steps inside it. A value from memory was another message's work. */
function withUndo(job: JobContext, { undo: callee, id, path }: Step, frame: Frame, done: Done): Done {
    if (callee === undefined || ((done.leftOut ?? done.stop) && !done.wrote)) return done;
    // A step that has stopped has no value for its undo to read, so those inside it serve better.
    if (done.stop && done.undos !== undefined) return done;
    const undo: Undo = { path, name: frame.name, index: frame.index, keys: done.keys };
    try {
        const scope = withStep(frame.scope, id, done.value);
        const body = evaluate(frame, 'undo input', () => storedInputOf(callee, scope, job.call));
        return { ...done, stands: undefined, undos: [{ ...undo, body, values: lateValuesOf(callee, scope) }] };
    } catch (error) {
        return { ...done, stands: undefined, undos: [{ ...undo, mistake: asSentence(messageOf(error)) }] };
    }
}

/** `onFail: continue`. What had finished inside the step is undone first. */
async function tolerate(job: JobContext, step: Step, frame: Frame, failed: Failed): Promise<Outcome> {
    const { failure, errors = [], notes, wrote, stands, keys } = failed;
    if (failure.isStuck ?? hasStuckUndo(failure.progress)) return failed;
    const uncertain = isUncertain(failed);
    const interrupted = uncertain ? undefined : await undoAll(job, frame, failed);
    if (interrupted !== undefined) return interrupted;
    const { log, secrets } = job.call.execution.host;
    log.warn(failure.reason, { node: job.call.node, caseId: job.call.caseId });
    const detail = maskNamed(secrets.mask(failure.detail ?? '', MAX_ERROR_DETAIL));
    const reason = `${secrets.mask(failure.reason)} ${detail}`.trimEnd();
    const error = { step: step.id, index: frame.index ?? null, status: failure.status, reason, uncertain };
    return { kind: 'done', value: NULL, errors: [...errors, error], notes, wrote, stands, keys };
}

/** Whether a job that the step has run, or one further in, is left with an undo that has failed. */
function hasStuckUndo({ jobs = {} }: Progress = {}): boolean {
    const steps = Object.values(jobs).flatMap((job) => Object.values(job.steps ?? {}));
    return steps.some((step) => step.isStuck ?? hasStuckUndo(step.progress));
}
