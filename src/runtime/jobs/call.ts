import { digest } from '../../base/digest';
import type { Scope } from '../../language/scope';
import { HEADER, JOB_HEADER } from '../running/headers';
import type { EffectNode } from '../running/node';
import { secondsAfterLimit } from '../running/repeats';
import type { Finished, Interim, Later, Message, Result } from '../running/result';
import type { Delivery, ParkedJob, Progress, StepDelivery } from '../steps/delivery';
import { execute } from '../steps/execute';
import { tracing } from '../tracing/spans';
import type { JobContext } from './context';
import type { Frame } from './frame';
import { type Failed, later, type Paused, type Trail } from './outcome';
import { planOf } from './plan';
import { telling } from './watching';

const MAX_DETAIL = 65_536;

/** One message for one effect. */
export interface StepCall {
    readonly node: EffectNode;
    readonly body: string;
    /** The step, as a reason names it. */
    readonly label: string;
    /** The step, as traces and metrics name it. */
    readonly path: string;
    /** What an effect written in place reads. */
    readonly scope?: Scope;
    /** For a list written in place: the body from which `scope` can be made again. */
    readonly storedBody?: () => string;
    readonly cursor?: string;
    readonly isPolled?: boolean;
    /** It reads the value of a step that has been undone and made again. */
    readonly isChanged?: boolean;
    /** Laid over the job's. */
    readonly headers?: Message['headers'];
}

/** An effect's `ok`, with what it leaves for later. */
export type Called = Finished & { readonly trail: Trail };

export function stepId({ records }: JobContext, name: string): string {
    return `${records.key}\n${name}`;
}

/**
 * Delivers a message to a step's effect, as the host does to a node: with an id, attempts and progress of its own. So
 * stanzas, repeats, pipelines, memory and waits need not know that they run in a job.
 */
export async function callEffect(job: JobContext, frame: Frame, call: StepCall): Promise<Called | Failed | Paused> {
    const { execution } = job.call;
    const { host, delivery: outer } = execution;
    const { node, label } = call;
    const { progress = {}, attempt = 1, pause, isUncertain, isWaived = false } = job.steps.get(frame.name) ?? {};
    if (pause !== undefined && pause.seconds > 0) return later(pause.cause, pause.seconds, pause.reason);
    if (isWaived && isUncertain && progress.unusable === undefined) return waived(label);
    if (job.hasCalled && Date.now() >= outer.answerBy) return later('running', 1, `The job goes on at ${label}.`);
    job.hasCalled = true;

    const id = stepId(job, frame.name);
    const { waits } = node.effect;
    const isBare = outer.step?.isBare ?? execution.name !== '';
    const parked = waits ? (outer.step?.parked ?? parkedJob(job)) : undefined;
    // It is recorded, since `once` or a pipeline may answer for that job on the next delivery.
    const handedName = `${frame.name} handed over`;
    let handed = planOf(node.effect) && frame.part.rows.get(handedName);
    const handOver = (trail: string): void => {
        if (handed === undefined) frame.lane.add(frame.part, handedName, () => trail);
        handed ??= trail;
    };
    const delivery: Delivery = {
        node: node.placement.id,
        id,
        caseId: outer.caseId,
        attempt,
        cursor: call.cursor,
        isCallback: outer.isCallback,
        answerBy: outer.answerBy,
        progress: waits || isWaived ? resumedProgress(job, id, progress, isWaived) : progress,
        // The steps of an inner job tell of their own requests.
        send: planOf(node.effect) ? outer.send : telling(outer.send, job.tell, frame.name),
        install: (application, user) => outer.install(application, user),
        countStep: outer.countStep,
        step: {
            place: `${job.plan.id}\n${id}`,
            pending: frame.lane,
            scope: call.scope,
            isBare,
            polls: frame.isConcurrent || outer.step?.polls === true,
            parked,
            tokens: job.tokens,
            isUndoable: frame.isUndoable,
            handOver,
            isPolled: call.isPolled,
            past: frame.past && {
                ids: job.records.earlier.slice(0, frame.past.lives).map((key) => `${key}\n${frame.name}`),
                isChanged: call.isChanged === true,
            },
            ...((node.effect.operation.remembers ?? planOf(node.effect)) && lineageOf(job, frame, call)),
        },
    };
    const headers = (call.headers ?? parked) ? { ...job.headers, ...call.headers, [JOB_HEADER]: parked } : job.headers;
    const startedAt = performance.now();
    const handler = job.plan.directory.handlerOf(node, isBare);
    const traced =
        host.tracer &&
        tracing(host.tracer, {
            name: call.path,
            kind: 'internal',
            attributes: {
                'orchesty.step': call.path,
                'orchesty.effect': node.placement.id,
                'orchesty.index': frame.index,
                'orchesty.attempt': attempt,
            },
        })(handler);
    job.tell?.(frame.name, { stage: 'called', body: call.body });
    const result = await execute(host, traced ?? handler, delivery, { body: call.body, headers });
    if (job.records.isStale) job.records.giveWay();
    job.tell?.(frame.name, { stage: 'answered', result });
    outer.countStep?.(job.plan.id, call.path, result, performance.now() - startedAt);
    host.observe?.({
        type: 'step',
        node: outer.node,
        caseId: outer.caseId,
        step: call.path,
        index: frame.index,
        result,
    });

    const next: Progress = Object.assign({}, delivery.progress, { overwritten: undefined, token: undefined });
    const doubt = result.headers[HEADER.uncertain] === 'true' || undefined;
    if (result.kind === 'finished' && result.report.outcome === 'ok') {
        job.steps.delete(frame.name);
        const inner = handed === undefined ? undefined : (JSON.parse(handed) as Trail);
        return Object.assign(result, { trail: trailOf(frame, call, result, inner, doubt) });
    }
    if (result.kind === 'finished' || result.kind === 'refused')
        return { ...failed(frame.name, label, result, next), doubt, stands: next.jobs?.['']?.stands };
    if (result.kind === 'parked') return { kind: 'paused', result: { ...result, reason: at(label, result.reason) } };
    const { cause, seconds, reason } = pauseOf(result, next);
    const own = { cause, seconds: Math.max(1, Math.ceil(seconds)), reason: at(label, reason) };
    job.steps.set(frame.name, { progress: next, attempt: attempt + Number(result.kind === 'repeat'), pause: own });
    return later(own.cause, own.seconds, own.reason);
}

/** What `Dedupe` and `Collect` know a message by. After an edit, another item may stand in this one's place. */
function lineageOf(job: JobContext, { name, index }: Frame, { body }: StepCall): StepDelivery {
    const { execution } = job.call;
    const { lastingId = execution.id, lives } = execution.delivery.step ?? {};
    return {
        lastingId: digest(lastingId, execution.name, name, index === undefined ? '' : body),
        lives: { ...lives, [digest(execution.id)]: job.progress.life ?? 0 },
    };
}

/** `inner` is what the effect has handed over, if it is a job. */
function trailOf(frame: Frame, call: StepCall, result: Finished, inner: Trail | undefined, doubt?: true): Trail {
    const { node, path } = call;
    const { memory, deferred, report } = result;
    const own = memory?.isHit === false ? [{ key: memory.key, writer: memory.writer }] : undefined;
    // An `ok` has a reason only when a response rule has let a failure go on, or has ended the branch.
    const isRefused = report.reason !== undefined && !doubt && (result.stop !== true || (report.status ?? 0) >= 300);
    const isSingle = node.writes && planOf(node.effect) === undefined;
    const leftOut = memory?.isHit === true || (isSingle && isRefused) || inner?.leftOut;
    const stands = inner === undefined ? (node.writes || node.effect.waits) && !leftOut : inner.stands;
    return {
        deferred: deferred && [...deferred],
        notes: report.notes && [...report.notes],
        wrote: leftOut ? inner?.wrote : node.writes || undefined,
        stands: stands || undefined,
        leftOut,
        keys: frame.isUndoable ? [...(own ?? []), ...(inner?.keys ?? [])] : undefined,
        doubt,
        undos: inner?.undos?.map((undo, place, { length }) => ({
            ...undo,
            path: `${path}/${undo.path}`,
            name: frame.name + undo.name,
            index: undo.index ?? frame.index,
            // The job's own key is void from its first undo on.
            keys: own !== undefined && place === length - 1 ? [...own, ...(undo.keys ?? [])] : undo.keys,
            origin: undo.origin ?? { job: node.placement.id, path: undo.path },
        })),
    };
}

function at(label: string, reason: string): string {
    return `At ${label}: ${reason}`;
}

function waived(label: string): Called {
    const notes = [`An operator let the message go on past ${label}, whose write may have happened.`];
    return { kind: 'finished', report: { outcome: 'ok' }, trail: { notes, wrote: true, stands: true } };
}

function parkedJob({ call: { execution, message } }: JobContext): ParkedJob {
    const { node, id, progress } = execution.delivery;
    return { node, id, progress, body: message.body };
}

function resumedProgress({ tokens }: JobContext, id: string, progress: Progress, isWaived: boolean): Progress {
    const key = `${digest(id)}.`;
    const { unusable, waived = [] } = progress;
    return {
        ...progress,
        token: tokens.findLast((token) => token.startsWith(key)),
        ...(isWaived && unusable !== undefined && { unusable: undefined, waived: [...waived, unusable] }),
    };
}

function pauseOf(result: Result, { refusals }: Progress): Omit<Later, 'kind'> {
    if (result.kind === 'later') return result;
    const reason = ('report' in result ? result.report.reason : undefined) ?? '';
    if (result.kind === 'repeat') return { cause: 'repeat', seconds: result.seconds, reason };
    return { cause: 'repeat', seconds: secondsAfterLimit(refusals), reason };
}

function failed(
    name: string,
    label: string,
    result: Finished | Extract<Interim, { kind: 'refused' }>,
    progress: Progress,
): Failed {
    if (result.kind === 'refused') {
        const { status = 400, reason } = result;
        // A write whose reply is of no use has happened, so what came before it must not be undone.
        const uncertain = progress.unusable !== undefined || result.uncertain === true;
        const failure = { status, reason: at(label, reason), isRefusal: true, uncertain, name, progress };
        return { kind: 'failed', failure: { ...failure, outcome: 'fail' } };
    }
    const { outcome, status = 500, reason = '', detail, uncertain, notes } = result.report;
    const failure = {
        status,
        reason: at(label, reason),
        detail: detail?.slice(0, MAX_DETAIL),
        uncertain,
        name,
        progress,
    };
    return {
        kind: 'failed',
        failure: { ...failure, outcome: outcome === 'timeout' ? outcome : 'fail', isRefusal: result.stop },
        notes: notes && [...notes],
    };
}
