import { asSentence, hasCode, messageOf } from '../../base/errors';
import { count } from '../../config/problems';
import { freeKey } from '../memory/keyed-call';
import { withValue } from '../running/call';
import { HEADER } from '../running/headers';
import { callEffect } from './call';
import type { JobContext } from './context';
import { evaluate, type Frame } from './frame';
import { completedInput, storedScope } from './input';
import { type Failed, type Failure, labelOf, type Paused, type Undo } from './outcome';
import { type Callee, type Plan, planOf, type Step } from './plan';

const MOST_NAMED = 10;

/** Takes back the steps that finished before `failed`, last first. Undefined once all are undone. */
export async function undoAll(job: JobContext, frame: Frame, failed: Failed): Promise<Failed | Paused | undefined> {
    const { part, lane } = frame;
    const undos = (failed.undos ?? []).toReversed();
    for (const [position, undo] of undos.entries()) {
        const name = `${undo.name} undo`;
        if (part.rows.has(name)) continue;
        const isWaived = job.steps.get(name)?.isWaived === true;
        const cause = isWaived
            ? undefined
            : await undoOne(job, { ...frame, name, past: undefined }, undo, failed.failure);
        if (typeof cause === 'object') return cause;
        if (cause !== undefined) return stuck(failed.failure, cause, undos.slice(position));
        // Or the next message with that key would take the step for done.
        for (const key of undo.keys ?? []) await freeKey(job.call.execution.host, key);
        job.steps.delete(name);
        lane.add(part, name, () => '');
    }
    return undefined;
}

/** A text says why it has failed. */
async function undoOne(
    job: JobContext,
    frame: Frame,
    undo: Undo,
    cause: Failure,
): Promise<string | Paused | undefined> {
    const { path, index } = undo;
    const callee = stepOf(job.plan, undo)?.undo;
    const label = `the undo of ${labelOf(path, index)}`;
    const stall = (mistake: string): string => {
        job.steps.set(frame.name, { isStuck: true });
        return `At ${label}: ${mistake}`;
    };
    let { body } = undo;
    if (callee === undefined || body === undefined)
        return stall(undo.mistake ?? 'Its "undo" is no longer in the configuration.');
    try {
        if (callee.late !== undefined) body = await withSecrets(job, frame, undo, callee, body);
    } catch (error) {
        if (hasCode(error, 'store')) throw error;
        return stall(asSentence(messageOf(error)));
    }
    // Other items may keep the job going, and its repeats must not send a failed undo again.
    const name = `${frame.name} failed ${job.progress.stalls ?? 0}`;
    const row = frame.part.rows.get(name);
    if (row !== undefined) return hold(job, frame, JSON.parse(row) as Failed);
    const result = await callEffect(
        job,
        { ...frame, index },
        {
            node: callee.node,
            body,
            label,
            path: `${path}/undo`,
            scope: callee.inline && storedScope(body),
            headers: { [HEADER.reason]: cause.reason },
        },
    );
    if (result.kind !== 'failed') return result.kind === 'paused' ? result : undefined;
    frame.lane.add(frame.part, name, () => JSON.stringify(result));
    return hold(job, frame, result);
}

/** The settings are those of the job that the undo was written in. */
async function withSecrets(
    { call, plan }: JobContext,
    frame: Frame,
    { origin, values = '{}' }: Undo,
    callee: Callee,
    body: string,
): Promise<string> {
    const application = origin && plan.directory.nodeNamed(origin.job)?.effect.application;
    const install = application ? await call.execution.delivery.install(application, call.user) : call.install;
    const scope = withValue(storedScope(values), 'settings', install?.settings ?? null);
    return evaluate(frame, 'parameters', () => completedInput(callee, body, scope));
}

function hold({ steps }: JobContext, { name }: Frame, { failure }: Failed): string {
    steps.set(name, { progress: failure.progress, isStuck: true });
    return failure.reason;
}

function stepOf(plan: Plan, { origin, path }: Undo): Step | undefined {
    if (origin === undefined) return plan.byPath.get(path);
    const node = plan.directory.nodeNamed(origin.job);
    return node && planOf(node.effect)?.byPath.get(origin.path);
}

function stuck(failure: Failure, cause: string, left: readonly Undo[]): Failed {
    const names = left.slice(0, MOST_NAMED).map(({ path, index }) => labelOf(path, index));
    if (left.length > MOST_NAMED) names.push(`and ${count(left.length - MOST_NAMED, 'other')}`);
    const reason =
        `${cause} Left to undo: ${names.join(', ')}. A retry goes on with these; to pass over the first, set the ` +
        `header "${HEADER.outcome}" to "ok". They are undone because of this: ${failure.reason}`;
    return {
        kind: 'failed',
        failure: { outcome: 'fail', status: failure.status, reason, isRefusal: true, isStuck: true },
    };
}
