import { forget, isWithin, type JobContext } from './context';
import { type Frame, named } from './frame';
import { fingerprintOf } from './input';
import { kept } from './kept';
import {
    doneText,
    type Failed,
    type Failure,
    mistake,
    type Outcome,
    parseDone,
    type Recorded,
    SKIPPED,
} from './outcome';
import type { Step } from './plan';

const DROPPED = 'Its values were not kept, since the configuration did not read them when it ran.';

type Run = (frame: Frame) => Promise<Outcome | Recorded>;

/** A step that calls nothing gives the same each time, and needs no row. */
export function recorded(job: JobContext, step: Step, frame: Frame, isSingle: boolean, run: Run): Promise<Outcome> {
    return step.calls ? recalled(job, step, frame, isSingle, run) : run(frame);
}

/**
 * Gives what an earlier delivery recorded, or else runs the step and records it. A read is made again when an
 * operator has changed what it was made for.
 */
async function recalled(job: JobContext, step: Step, frame: Frame, isSingle: boolean, run: Run): Promise<Outcome> {
    const { action } = step;
    const { edits = 0 } = job.progress;
    const callee = isSingle && action.kind === 'call' ? action.callee : undefined;
    const input = (): string | undefined => {
        if (step.records) return undefined;
        return callee ? fingerprintOf(callee, frame.scope, job.call) : String(edits);
    };
    // The pages of an unfinished list may be those of another request.
    const hasPages = callee?.node.effect.list !== undefined && !step.records;
    let [own, row] = [frame, frame.part.rows.get(frame.name)];
    if (edits > 0 && (row === undefined ? hasPages : parseDone(row).input !== input())) {
        own = named(frame, `${frame.name} for ${input() ?? ''}`);
        row = frame.part.rows.get(own.name);
    }
    if (row !== undefined) return readable(step, own, parseDone(row));
    // The reads inside a loop or a list of steps keep their names, and each sees whether it has changed.
    const running = callee ? own : frame;
    const before = kept(job, step, running, isSingle);
    const outcome = 'kind' in before ? readable(step, own, before) : await run(before);
    if (outcome.kind !== 'done' || outcome === SKIPPED) return outcome;
    if (job.steps.size > 0) forget(job, running.name);
    own.lane.add(own.part, own.name, () => doneText(step.records ? outcome : { ...outcome, input: input() }));
    return outcome;
}

function readable({ path, isRead }: Step, { index }: Frame, known: Recorded | Failed): Outcome {
    return known.kind === 'done' && known.isDropped && isRead ? mistake(path, index, DROPPED, true) : known;
}

/** After an edit, or a change of the configuration, a step may fail before `later` ones that an earlier round came to. */
export function heldIfRun(later: readonly Step[], { name, part }: Frame, { failure }: Failed): Failure {
    const own = later.filter(({ records }) => records).map(({ id }) => `${name}/${id}`);
    if (own.length === 0 || ![...part.rows.keys()].some((row) => own.some((step) => isWithin(row, step))))
        return failure;
    const reason = `${failure.reason} A later step has run before, so nothing is undone.`;
    return { ...failure, reason, isRefusal: true, uncertain: true };
}
