import { digest } from '../../base/digest';
import { EffectError, hasCode } from '../../base/errors';
import type { Reply } from '../../effects/reply';
import { Payload } from '../../language/payload';
import { caseJournal } from '../../store/case-listing';
import { CASE_LIFE_MS, DAY_MS, RETRY_WINDOW_MS } from '../../store/retention';
import type { EffectCall } from '../running/call';
import { textHeader } from '../running/headers';
import { type Interim, resultOfError, Suspension } from '../running/result';
import type { JobProgress, StepProgress } from '../steps/delivery';
import type { Execution } from '../steps/execution';
import type { JobContext } from './context';
import type { Frame } from './frame';
import { EVERY_NAME } from './kept';
import { type Done, type Failed, hasDoubt, isUncertain, mustBeKept, type Paused } from './outcome';
import type { Plan } from './plan';
import { Lane, Part, Records } from './records';
import { renamedStep } from './renamed';
import { runSequence } from './steps';
import { undoAll } from './undo';
import type { Tell } from './watching';

/** How often a delivery starts again from what another has recorded, before it leaves the work to that one. */
const MAX_REPLAYS = 3;
/** A job that lasts renews the life of its rows this often, since doing so touches them all. */
const RENEW_MS = 5 * DAY_MS;
const KEPT_MS = RETRY_WINDOW_MS + RENEW_MS;

/** The row of a job whose undo has failed. A retry goes by that, since an edit might lead past the failed step. */
const UNDOING = 'undoing';

const LOST =
    'The store no longer has the steps that this message has done, so a write might be sent twice. Replicas must ' +
    'share EFFECTS_STORE. To start the job afresh, remove the header "effect-progress".';
const STOPPED = { to: null, reason: 'A step has ended the branch.', detail: '' };
const ELSEWHERE: Interim = { kind: 'parked', reason: 'The message has gone on in another run.' };

/** Takes a job as far as this delivery can. It gives the reply of the whole, or says why there is none yet. */
export async function runJob(plan: Plan, call: EffectCall): Promise<Reply | Interim> {
    for (let replays = 0; ; replays++) {
        const run = new JobRun(plan, call, replays > 0);
        try {
            return await run.run();
        } catch (error) {
            call.execution.throwIfSuspended();
            if (run.isStale && replays < MAX_REPLAYS) continue;
            if (error instanceof Suspension || hasCode(error, 'store')) return resultOfError(error);
            throw error;
        }
    }
}

/**
 * One delivery of a job. What is finished is in the store, and what is under way in the message's progress. That is
 * replaced only once the store has all that it relies on; until then the next delivery is as a redelivery.
 */
class JobRun {
    private readonly execution: Execution;
    private readonly arrived: JobProgress;
    private readonly records: Records;
    private readonly lane: Lane;

    public constructor(
        private readonly plan: Plan,
        private readonly call: EffectCall,
        isReplay: boolean,
    ) {
        const execution = (this.execution = call.execution);
        const { life = 0, savedAt } = (this.arrived = execution.progress.jobs?.[execution.name] ?? {});
        const mayExist = plan.records || savedAt !== undefined || isReplay;
        this.records = new Records(execution.host.store.steps, keyOf(execution.id, life), mayExist);
        if (savedAt !== undefined) this.records.keepMs = KEPT_MS;
        this.lane = new Lane(this.records, execution.journal);
    }

    public get isStale(): boolean {
        return this.records.isStale;
    }

    /** What `progress.unusable` calls this job's steps, which is not the job's own reply. */
    private get stepsName(): string {
        return `${this.execution.name}/steps`;
    }

    /** The keys of all the rows that it goes by. */
    private get lives(): string[] {
        return [this.records.key, ...this.records.earlier];
    }

    private get tell(): Tell {
        const { observe } = this.execution.host;
        if (observe === undefined) return undefined;
        const { node, caseId } = this.execution.delivery;
        const own = { type: 'job', node, caseId, job: this.plan.id, journal: this.records.key } as const;
        return (name, news) => observe({ ...own, name, ...news });
    }

    public async run(): Promise<Reply | Interim> {
        const { plan, call, execution, arrived, lane } = this;
        // The job's parameters may hold a `uuid()` that an earlier delivery has recorded.
        if (execution.journal.hasOwnPending && (plan.records || arrived.savedAt !== undefined)) await execution.load();
        const outer = execution.name === '' ? execution.delivery.step?.past : undefined;
        if (arrived.stands ?? outer) this.records.earlier = await this.earlierLives(outer?.ids ?? []);
        const part = await this.load();
        const isLost = arrived.stands && arrived.life !== undefined && !part.earlier[0]?.has('saved');
        if (isLost || (plan.records && arrived.savedAt !== undefined && !part.rows.has('saved')))
            throw new EffectError('input', LOST);
        const isEdited = arrived.body !== undefined && arrived.body !== digest(call.message.body);
        const steps = afterPause(arrived);
        const job: JobContext = {
            plan,
            call,
            records: this.records,
            progress: {
                ...arrived,
                body: undefined,
                samples: call.samples,
                edits: isEdited ? (arrived.edits ?? 0) + 1 : arrived.edits,
            },
            steps: execution.progress.waived?.includes(this.stepsName) ? waiving(steps) : steps,
            headers: call.message.headers,
            tokens: execution.delivery.step?.tokens ?? tokensIn(part),
            tell: this.tell,
            hasCalled: false,
        };
        const isUndoable = execution.delivery.step?.isUndoable === true;
        const lives = part.earlier.length;
        const past = lives === 0 ? undefined : { lives, changed: new Set(outer?.isChanged ? [EVERY_NAME] : []) };
        const frame: Frame = {
            scope: call,
            name: '',
            part,
            lane,
            index: undefined,
            isConcurrent: false,
            isUndoable,
            past,
        };
        const undoing = part.rows.get(UNDOING);
        if (undoing !== undefined) return this.undo(job, frame, JSON.parse(undoing) as Failed);
        const outcome = renamedStep(job, part) ?? (await runSequence(job, plan, frame));
        if (outcome.kind === 'paused') return this.pause(job, part, outcome);
        if (outcome.kind === 'done') return this.succeed(job, part, outcome);
        // After a retry, a mistake may stand before steps that have finished, which the undo would not know of.
        const { isStuck, isRefusal } = outcome.failure;
        const isHeld = isStuck === true || isUncertain(outcome) || (isRefusal === true && arrived.round !== undefined);
        if (isHeld || outcome.undos === undefined) return this.fail(job, part, outcome, false);
        return this.undo(job, frame, outcome);
    }

    private async undo(job: JobContext, frame: Frame, failed: Failed): Promise<Reply | Interim> {
        const { part } = frame;
        const interrupted = await undoAll(job, frame, failed);
        if (interrupted === undefined) return this.fail(job, part, failed, true);
        if (interrupted.kind === 'paused') return this.pause(job, part, interrupted);
        if (!part.rows.has(UNDOING)) this.lane.add(part, UNDOING, () => JSON.stringify(failed));
        return this.fail(job, part, interrupted, false);
    }

    /** Its own, and those that it had under each of `ids`, of which only the store knows how many there were. */
    private async earlierLives(ids: readonly string[]): Promise<string[]> {
        const { life = 0 } = this.arrived;
        const keys = Array.from({ length: life }, (_, age) => keyOf(this.execution.id, life - age - 1));
        for (const id of ids) {
            const found: string[] = [];
            while ((await this.records.rows.find(keyOf(id, found.length), 'saved')) !== undefined)
                found.unshift(keyOf(id, found.length));
            keys.push(...found);
        }
        return keys;
    }

    /** A token is recorded before the rows are read, so that of two runs at least one sees both. */
    private async load(): Promise<Part> {
        const { records, execution } = this;
        const { token } = execution.progress;
        for (;;) {
            const part = await records.load();
            const known = tokensIn(part);
            if (token === undefined || execution.delivery.step !== undefined || known.includes(token)) return part;
            await records.rows.commit([
                { journal: part.key, name: `token ${known.length}`, value: token, keepMs: CASE_LIFE_MS },
            ]);
        }
    }

    private async pause(job: JobContext, part: Part, { result }: Paused): Promise<Interim> {
        const { progress } = job;
        const steps = Object.fromEntries(job.steps);
        // A job that has only read, and has nothing to show for it, needs no store.
        if (this.lane.hasPending || this.plan.records) await this.save(progress, part);
        if (result.kind === 'parked') for (const key of this.lives) await this.records.rows.keep(key, CASE_LIFE_MS);
        const pause =
            result.kind === 'later' ? { cause: result.cause, seconds: result.seconds, at: Date.now() } : undefined;
        this.leave({ ...progress, steps, pause });
        return result;
    }

    private async succeed(job: JobContext, part: Part, done: Done): Promise<Reply | Interim> {
        const { execution, plan } = this;
        const { value, stop, deferred, notes, undos, keys, leftOut, wrote, stands } = done;
        if (!(await this.ends(job, part))) return ELSEWHERE;
        // A redelivery must find the pages that it read, once the watermark has moved.
        if (deferred !== undefined) await this.lane.commit();
        // The job around it may undo some of its steps, and then run it again.
        if (undos && mustBeKept(done) && execution.delivery.step) await this.save({}, part);
        if (hasDoubt(done)) execution.progress.uncertain = true;
        if (execution.name === '' && (undos ?? keys ?? leftOut) !== undefined)
            execution.delivery.step?.handOver?.(JSON.stringify({ undos, keys, leftOut, wrote, stands }));
        const progress = { ...job.progress, steps: undefined, pause: undefined };
        this.leave(plan.records ? progress : afresh(progress));
        // A stanza or a process may still hold the message up, for longer than the store keeps a write's reply.
        if (plan.records) execution.onHold(() => this.save({}, part));
        this.call.leavesWrites = plan.records;
        this.call.deferred = deferred;
        return { status: 200, body: value, notes, ...(stop && STOPPED) };
    }

    private async fail(job: JobContext, part: Part, failed: Failed, isUndone: boolean): Promise<Reply | Interim> {
        const { execution, plan, call } = this;
        const { failure, notes } = failed;
        const { outcome, status, isStuck, isRefusal, detail = '' } = failure;
        const uncertain = isUncertain(failed);
        if (!(await this.ends(job, part))) return ELSEWHERE;
        const { progress } = job;
        progress.stands ??= failed.stands ?? ((plan.records && this.records.earlier.length > 0) || undefined);
        if (plan.records) await this.save(Object.assign(progress, { savedAt: undefined }), part);
        // The next round goes through each loop from its start, since its list may have been edited.
        const steps = Object.fromEntries([...job.steps].filter(([, { next }]) => next === undefined));
        const ending = isStuck ? { stalls: (progress.stalls ?? 0) + 1 } : { round: (progress.round ?? 0) + 1 };
        const goesOn = { ...progress, ...ending, steps, pause: undefined, body: digest(call.message.body) };
        this.leave(isUndone || !plan.records ? afresh(progress) : goesOn);
        call.leavesWrites = plan.records && !isUndone && (failed.wrote ?? failure.isStuck ?? uncertain);
        if (Object.values(steps).some(canBeWaived)) execution.progress.unusable = this.stepsName;

        const doubt =
            uncertain && !failure.uncertain ? ' An earlier step may have taken effect, so nothing is undone.' : '';
        const undone = ` The steps before it are undone${failed.stands ? ', apart from those with no undo' : ''}.`;
        const reason = failure.reason + doubt + (isUndone ? undone : '');
        if (hasDoubt(failed)) execution.progress.uncertain = true;
        if (isRefusal) return { kind: 'refused', status, reason: `${reason} ${detail}`.trimEnd(), uncertain };
        const body = Payload.ofText(detail);
        return { status, body, reason, notes, outcome, uncertain };
    }

    /** A job that waits may be going on in several runs, and only the first to come to its end takes the message on. */
    private async ends(job: JobContext, part: Part): Promise<boolean> {
        if (this.plan.waiting.length === 0 || this.execution.delivery.step !== undefined) return true;
        const run = textHeader(this.call.message.headers, 'correlation-id') ?? '';
        const name = `ended ${job.progress.round ?? 0}`;
        const first = part.rows.get(name);
        if (first !== undefined) return first === run;
        this.lane.add(part, name, () => run);
        await this.lane.commit();
        for (const key of this.lives) await this.records.rows.release(key, KEPT_MS);
        return true;
    }

    private async save(progress: JobProgress, part: Part): Promise<void> {
        const { records, lane } = this;
        records.keepMs = KEPT_MS;
        if (!part.rows.has('saved')) {
            lane.add(part, 'saved', () => '');
            lane.add(new Part(caseJournal(this.call.caseId)), `${Date.now()} ${records.key}`, () => this.plan.id);
        }
        await lane.commit();
        if (Date.now() - (progress.savedAt ?? 0) < RENEW_MS) return;
        for (const key of this.lives) await records.rows.keep(key, KEPT_MS);
        if (this.execution.journal.hasRecords) await records.rows.keep(this.execution.journal.key, KEPT_MS);
        progress.savedAt = Date.now();
    }

    private leave(own: JobProgress): void {
        const { progress, name } = this.execution;
        progress.jobs = { ...progress.jobs, [name]: own };
        progress.waived &&= progress.waived.filter((step) => step !== this.stepsName);
    }
}

function keyOf(id: string, life: number): string {
    return digest(id, 'job', life);
}

/** A write that stays may have read a `uuid()` of the job's parameters. */
function afresh({ life = 0, stands, samples }: JobProgress): JobProgress {
    return { life: life + 1, ...(stands && { stands, samples }) };
}

function canBeWaived({ isStuck, isUncertain, progress }: StepProgress): boolean {
    return isStuck ?? isUncertain ?? progress?.unusable !== undefined;
}

/** Each step keeps the operator's word, since the job may pause before it comes to that step. */
function waiving(steps: Map<string, StepProgress>): Map<string, StepProgress> {
    for (const [name, step] of steps) if (canBeWaived(step)) steps.set(name, { ...step, isWaived: true });
    return steps;
}

function tokensIn({ rows }: Part): string[] {
    const tokens: string[] = [];
    for (let token; (token = rows.get(`token ${tokens.length}`)) !== undefined;) tokens.push(token);
    return tokens;
}

/** The host has waited as long as it was asked to, whatever the clock says: a trial run makes pauses shorter. */
function afterPause({ steps = {}, pause }: JobProgress): Map<string, StepProgress> {
    const waited = pause === undefined ? 0 : Math.max(pause.seconds, Math.floor((Date.now() - pause.at) / 1000));
    return new Map(
        Object.entries(steps).map(([name, step]) => [
            name,
            step.pause === undefined
                ? step
                : { ...step, pause: { ...step.pause, seconds: step.pause.seconds - waited } },
        ]),
    );
}
