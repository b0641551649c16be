import { setImmediate as nextTurn } from 'node:timers/promises';
import { EffectError } from '../../base/errors';
import { stringifyJson } from '../../language/json';
import { kindOf, type Value } from '../../language/value';
import type { JobContext } from './context';
import { evaluate, type Frame } from './frame';
import {
    type Done,
    extend,
    type Failed,
    isUncertain,
    mustBeKept,
    NULL,
    ofText,
    type Outcome,
    parseDone,
    type Paused,
    type Recorded,
    sooner,
    type Trail,
} from './outcome';
import type { Loop, Step } from './plan';
import { Lane, Part } from './records';
import { type Listing, marksOf, slotsOf } from './slots';

export const MAX_ITEMS = 1_000_000;
/** The first items are recorded with the steps around them, so that a short loop reads the store no more often. */
const NEAR_ITEMS = 16;
const PART_ITEMS = 256;
/** Shorter turns would keep many loops' values alive at once, which costs the garbage collector more than the work. */
const TURN_MS = 10;

/** The name by which the part that holds an item is loaded. Undefined for the part that holds its loop. */
export function partNameOf(loop: string, slot: number): string | undefined {
    return slot < NEAR_ITEMS ? undefined : `${loop} ${Math.floor(slot / PART_ITEMS)}`;
}

export type RunItem = (frame: Frame) => Promise<Outcome>;

/**
 * One delivery's share of a `forEach`. The progress says which items are open and which comes next, and rows are
 * loaded in parts, so a delivery does no work for the finished items until the last one gathers their values.
 */
export class LoopRun {
    private readonly items: readonly Value[];
    private readonly listing: Listing | undefined;
    /** Undefined while each item's slot is its index. */
    private readonly slots: readonly number[] | undefined;
    private readonly parts = new Map<number, Part | Promise<Part>>();
    private readonly outcomes = new Map<number, Done | Failed>();
    private readonly open: number[] = [];
    private paused: Paused | undefined;
    private hasFailed = false;
    private isBroken = false;
    private next: number;
    private length = 0;
    private turnAt = performance.now();

    public constructor(
        private readonly job: JobContext,
        private readonly step: Step,
        private readonly loop: Loop,
        private readonly frame: Frame,
        private readonly runItem: RunItem,
    ) {
        const list = evaluate(frame, 'forEach', () => loop.list(frame.scope));
        if (list !== null && !Array.isArray(list))
            throw new EffectError('value', `"forEach" gives ${kindOf(list)}, not a list.`);
        this.items = list ?? [];
        if (this.items.length > MAX_ITEMS)
            throw new EffectError(
                'value',
                `"forEach" gives ${this.items.length} items, and the limit is ${MAX_ITEMS}.`,
            );
        this.next = job.steps.get(frame.name)?.next ?? 0;
        this.listing = this.lastListing();
        const mayDiffer = job.progress.edits !== undefined || frame.past !== undefined;
        this.slots = this.listing && mayDiffer ? slotsOf(marksOf(this.items), this.listing) : undefined;
    }

    public async run(): Promise<Outcome> {
        const { job, frame } = this;
        const reopened = [...(job.steps.get(frame.name)?.open ?? [])];
        const first = this.next;
        job.tell?.(frame.name, { stage: 'loop', size: this.items.length });
        await this.inLanes((lane) => this.work(lane, reopened));
        if (this.paused === undefined) await this.gather(first);
        // Also after a failure, so that no further item starts while the others are undone.
        const open = [...this.open, ...reopened].sort((left, right) => left - right);
        if (open.length > 0) job.steps.set(frame.name, { next: this.next, open });
        return this.paused ?? this.conclude();
    }

    private async inLanes(work: (lane: Lane) => Promise<void>): Promise<void> {
        const { frame, job, loop, items } = this;
        const width = job.call.execution.host.isSequential ? 1 : Math.min(loop.concurrency, items.length);
        if (width <= 1) return work(frame.lane);
        if (this.step.records) await frame.lane.commit();
        const lanes = Array.from({ length: width }, () => new Lane(job.records));
        const ends = await Promise.allSettled(
            lanes.map((lane) =>
                work(lane).catch((error: unknown) => {
                    this.isBroken = true;
                    throw error;
                }),
            ),
        );
        for (const lane of lanes) frame.lane.adopt(lane);
        for (const end of ends) if (end.status === 'rejected') throw end.reason;
    }

    /** An item that has paused keeps its lane, so no more than `concurrency` are ever open. */
    private async work(lane: Lane, reopened: number[]): Promise<void> {
        const marksStart = this.step.records && this.loop.concurrency > 1;
        while (!this.isBroken && (reopened.length > 0 || this.next < this.items.length)) {
            const isOpen = reopened.length > 0;
            // After a failure only those items go on that a delivery whose answer was lost had started.
            if (this.hasFailed && !isOpen && !marksStart) return;
            const index = reopened.shift() ?? this.next++;
            const frame = await this.frameOf(index, lane);
            if (index === 0) this.recordSize(lane);
            const mark = `${frame.name} started`;
            if (marksStart && !frame.part.rows.has(mark)) {
                if (this.hasFailed) continue;
                lane.add(frame.part, mark, () => '');
            }
            const outcome = await this.runItem(frame);
            if (outcome.kind !== 'done') this.open.push(index);
            if (outcome.kind === 'paused') return void (this.paused = sooner(this.paused, outcome));
            this.keep(index, outcome);
        }
    }

    /** So that an operator can see where a long loop stands. It goes with the first item's rows. */
    private recordSize(lane: Lane): void {
        const { frame, items } = this;
        const name = `${frame.name} size ${this.job.progress.edits ?? 0}`;
        if (this.step.calls && items.length > NEAR_ITEMS && !frame.part.rows.has(name))
            lane.add(frame.part, name, () => String(items.length));
    }

    /** Reads back the items that earlier deliveries finished. */
    private async gather(before: number): Promise<void> {
        const { lane } = this.frame;
        for (let index = 0; index < before; index++) {
            if (this.outcomes.has(index)) continue;
            const frame = await this.frameOf(index, lane);
            const row = frame.part.rows.get(frame.name);
            if (row === undefined && this.hasFailed) continue;
            const outcome = await this.runItem(frame);
            if (outcome.kind !== 'done') this.open.push(index);
            if (outcome.kind === 'paused') return void (this.paused = outcome);
            this.keep(index, outcome);
        }
    }

    private keep(index: number, outcome: Done | Failed): void {
        this.hasFailed ||= outcome.kind === 'failed';
        this.outcomes.set(index, outcome);
        if (outcome.kind === 'failed' || !this.step.isRead) return;
        const { batchBytes } = this.job.call.execution.host.settings.limits;
        if ((this.length += outcome.value.text().length + 1) <= batchBytes) return;
        throw new EffectError(
            'value',
            `Its values are over the limit of ${batchBytes} bytes (MAX_BATCH_BYTES). Keep less of each reply with "outputs".`,
        );
    }

    private async conclude(): Promise<Recorded | Failed> {
        const { items, outcomes, step } = this;
        const trail: Trail = {};
        const values: Value[] = [];
        let failed: Failed | undefined;
        for (const done of await this.takenOut()) extend(trail, done);
        for (let index = 0; index < items.length; index++) {
            const outcome = outcomes.get(index);
            if (outcome !== undefined) extend(trail, outcome);
            if (outcome?.kind === 'failed') failed = failed === undefined ? outcome : graver(failed, outcome);
            else if (step.isRead && !this.hasFailed) values.push(outcome?.value.value() ?? null);
        }
        // A retry after an undo comes back into a finished loop, if only some of its work is to be made again.
        const isMixed = trail.undos !== undefined || step.action.kind === 'steps';
        if (failed === undefined ? isMixed && mustBeKept(trail) : step.records) this.recordListing(trail);
        if (failed === undefined) {
            const value = step.isRead ? ofText(stringifyJson(values)) : NULL;
            return { ...trail, kind: 'done', value, isDropped: step.isRead ? undefined : true };
        }
        const { failure } = failed;
        return { ...trail, kind: 'failed', failure: { ...failure, reason: failure.reason + this.othersLike(failed) } };
    }

    /** What an operator does about one item is done to all that ran beside it and ended alike. */
    private othersLike(failed: Failed): string {
        const others = [...this.outcomes]
            .filter(([, other]) => other !== failed && other.kind === 'failed' && rankOf(other) > 0)
            .map(([index]) => index + 1)
            .sort((left, right) => left - right);
        return others.length === 0 ? '' : ` What you decide for it also holds for item ${others.join(', ')}.`;
    }

    /** How often the job has ended in a failure, after each of which its list may have been edited. */
    private get endings(): number {
        const { round = 0, stalls = 0 } = this.job.progress;
        return round + stalls;
    }

    /** The finished items that an operator has taken out of the list. They may still have to be undone. */
    private async takenOut(): Promise<Done[]> {
        if (this.slots === undefined) return [];
        const kept = new Set(this.slots);
        const found: Done[] = [];
        for (const slot of this.listing?.started.filter((each) => !kept.has(each)) ?? []) {
            const row = (await this.partOf(slot)).rows.get(`${this.frame.name}[${slot}]`);
            if (row !== undefined) found.push(parseDone(row));
        }
        return found;
    }

    private lastListing(): Listing | undefined {
        const { name, part, past } = this.frame;
        for (let ending = this.endings - 1; ending >= 0; ending--) {
            const row = part.rows.get(`${name} items ${ending}`);
            if (row !== undefined) return JSON.parse(row) as Listing;
        }
        for (const rows of part.earlier.slice(0, past?.lives ?? 0)) {
            const start = `${name} items `;
            const endings = [...rows.keys()]
                .filter((row) => row.startsWith(start))
                .map((row) => +row.slice(start.length));
            const listing = JSON.parse(rows.get(`${start}${Math.max(...endings)}`) ?? '{}') as Listing;
            if (listing.isKept) return listing;
        }
        return undefined;
    }

    private recordListing(trail: Trail): void {
        const { frame, items, listing } = this;
        const name = `${frame.name} items ${this.endings}`;
        if (frame.part.rows.has(name)) return;
        frame.lane.add(frame.part, name, () => {
            const slots = this.slots ?? items.map((_, index) => index);
            const started = new Set(listing?.started);
            for (const index of this.outcomes.keys()) started.add(slots[index] as number);
            const free = slots.reduce((most, slot) => Math.max(most, slot + 1), listing?.free ?? 0);
            const isKept = listing?.isKept === true || mustBeKept(trail);
            return JSON.stringify({
                marks: marksOf(items),
                slots,
                started: [...started],
                free,
                isKept,
            } satisfies Listing);
        });
    }

    private async frameOf(index: number, lane: Lane): Promise<Frame> {
        const { scope, name, isConcurrent, isUndoable, past } = this.frame;
        const slot = this.slots?.[index] ?? index;
        const item = this.items[index];
        // Items that call nothing would otherwise keep every other message waiting.
        if (index % PART_ITEMS === PART_ITEMS - 1 && performance.now() > this.turnAt + TURN_MS) {
            await nextTurn();
            this.turnAt = performance.now();
        }
        const part = this.partOf(slot);
        return {
            scope: { get: (wanted) => (wanted === 'item' ? item : wanted === 'index' ? index : scope.get(wanted)) },
            name: `${name}[${slot}]`,
            part: part instanceof Part ? part : await part,
            lane,
            index,
            isConcurrent: isConcurrent || this.loop.concurrency > 1,
            isUndoable,
            past,
        };
    }

    private partOf(slot: number): Part | Promise<Part> {
        const { frame, job, parts } = this;
        if (slot < NEAR_ITEMS) return frame.part;
        const number = Math.floor(slot / PART_ITEMS);
        const known = parts.get(number);
        if (known !== undefined) return known;
        const loading = job.records.load(partNameOf(frame.name, slot)).then((part) => (parts.set(number, part), part));
        parts.set(number, loading);
        return loading;
    }
}

/** The failure to report: one that needs an operator before one that a route may handle, and else the first. */
function graver(first: Failed, second: Failed): Failed {
    return rankOf(second) > rankOf(first) ? second : first;
}

function rankOf(failed: Failed): number {
    return failed.failure.isStuck ? 2 : Number(isUncertain(failed));
}
