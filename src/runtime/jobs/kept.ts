import { sendsIdempotencyKey } from '../../config/effect';
import { HEADER } from '../running/headers';
import type { JobContext } from './context';
import { earlierRow, type Frame } from './frame';
import { fingerprintOf } from './input';
import { type Done, type Failed, mustBeKept, parseDone, type Recorded } from './outcome';
import type { Step } from './plan';

/** Among the changed names: all of them, since the job's own message was made of an undone step's value. */
export const EVERY_NAME = '*';

export function readsChanged({ reads }: Pick<Step, 'reads'>, { past }: Frame): boolean {
    return past !== undefined && [EVERY_NAME, ...reads].some((name) => past.changed.has(name));
}

/** Whether this step's value may differ from the one that later steps had before the undo. */
export function hasChanged(step: Step, frame: Frame, { value }: Done): boolean {
    if (readsChanged(step, frame)) return true;
    const row = earlierRow(frame, frame.name);
    if (row === undefined) return false;
    const before = parseDone(row.text);
    if (before.undos !== undefined) return true;
    // A step that had failed, or whose write was left out, may have come to another end.
    return (before.errors ?? before.leftOut) !== undefined && before.value.text() !== value.text();
}

/**
 * In a retry after an undo that has left writes in place: what the step gave before, if that still holds. Otherwise
 * the frame in which it runs again.
 */
export function kept(job: JobContext, step: Step, frame: Frame, isSingle: boolean): Recorded | Failed | Frame {
    const { past, name } = frame;
    if (past === undefined) return frame;
    const row = earlierRow(frame, name);
    const done = row && parseDone(row.text);
    const isChanged = readsChanged(step, frame);
    // Its own undo has taken back all that was inside it.
    if (done?.undos?.some((undo) => undo.name === name)) return { ...frame, past: { ...past, lives: row?.age ?? 0 } };
    const callee = step.action.kind === 'call' ? step.action.callee : undefined;
    const hasNewItems = !isSingle && step.loop !== undefined && readsChanged(step.loop, frame);
    // Of a list of steps, only those that read a changed value are in question.
    const isWhole = done?.stands && (callee !== undefined || hasNewItems);
    if (done === undefined || done.undos !== undefined || (isChanged && !isWhole))
        return hasNewItems ? { ...frame, past: { ...past, changed: new Set(past.changed).add('item') } } : frame;
    if (!mustBeKept(done)) {
        // A later write may have stood in for one that failed.
        if (done.errors && callee && step.records && !frame.isUndoable) return done;
        const isSame =
            isSingle && callee && !done.errors && done.input === fingerprintOf(callee, frame.scope, job.call);
        return isSame ? done : frame;
    }
    if (!isChanged) return done;
    const afresh = { ...frame, past: undefined };
    const effect = callee?.node.effect;
    if (effect?.definition.once !== undefined) return afresh;
    if (effect?.resendable && !sendsIdempotencyKey(effect.definition)) return afresh;
    const choice = choiceFor(job, step);
    return choice === undefined ? question(step) : choice === 'keep' ? done : afresh;
}

/** A second charge and an order with no lines are both wrong, and only an operator knows which this would be. */
function choiceFor({ steps, progress: { stalls = 0 } }: JobContext, { path }: Step): 'keep' | 'send' | undefined {
    const name = `${path} again`;
    const { askedAt = stalls, isWaived } = steps.get(name) ?? {};
    steps.set(name, { askedAt, isWaived, isStuck: askedAt === stalls || undefined });
    if (askedAt === stalls) return undefined;
    return isWaived ? 'keep' : 'send';
}

function question({ path }: Step): Failed {
    const reason =
        `At step "${path}": It has no undo, and was sent with the value of a step that has since been made again. ` +
        `A retry sends it again with the new value. To keep its first reply, set the header "${HEADER.outcome}" to "ok".`;
    return { kind: 'failed', failure: { outcome: 'fail', status: 409, reason, isRefusal: true, isStuck: true } };
}
