import { EffectError } from '../../base/errors';
import type { PagingDefinition, WatermarkDefinition } from '../../config/paging';
import type { Site } from '../../config/site';
import type { Reply } from '../../effects/reply';
import { holds } from '../../language/condition';
import { DAY, SECOND } from '../../language/expression/duration';
import { parseJson, stringifyJson, toText } from '../../language/json';
import type { Reader } from '../../language/scope';
import { getField, isAbsent, isRecord, type Value } from '../../language/value';
import type { EffectCall } from '../running/call';
import { markOf } from './history';
import { FIRST_PAGE, type ListProgress } from './progress';
import { isLater, type Point, Scale } from './scale';
import type { Stream } from './stream';
import { hasEnd, Windows } from './windows';

/** Past this many, the oldest are sent again. */
const MAX_PASSED = 5000;
/** A run of up to this many items remembers them all, so that reading it again sends none twice. */
const SMALL_RUN = 200;
const MAX_SHOWN = 40;
const NAMES_A_CHANGE = /updat|modif|chang|edited/i;

/** What a run leaves for the next, beside the watermark. */
interface Carryover {
    /** The fingerprints of the items that it passed on, and that the next run will fetch again. */
    readonly passed: string[];
    /** Where it would have moved the watermark, had its pages not shifted. */
    readonly reached?: Value;
    readonly span?: number;
}

/** Remembers, for each node, user and stream, how far the last complete run came. */
export class Watermark {
    private readonly fieldOf: ((item: Value) => Value | undefined) | undefined;
    private readonly initial: Reader | undefined;
    private readonly lastRunOf: ((kept: Value) => Value | undefined) | undefined;
    private readonly when: Reader | undefined;
    private readonly scale: Scale;
    private readonly windows: Windows | undefined;

    public constructor(
        private readonly definition: WatermarkDefinition,
        site: Site,
        private readonly stream: Stream,
        private readonly paging: PagingDefinition | undefined,
        used: ReadonlySet<string | undefined>,
    ) {
        const { field, initial, lastRunKey, when } = definition;
        this.fieldOf = field === undefined ? undefined : site.at('field').path(field);
        this.initial = initial === undefined ? undefined : site.at('initial').structure(initial);
        this.lastRunOf = lastRunKey === undefined ? undefined : site.at('lastRunKey').path(lastRunKey);
        if (lastRunKey !== undefined && site.names.resolve('settings') === undefined)
            site.at('lastRunKey').error('"lastRunKey" needs an "application", whose install holds it.', 'key');
        this.when = when === undefined ? undefined : site.at('when').expression(when);
        this.scale = new Scale(definition, site);
        this.windows = hasEnd(definition) ? new Windows(definition, site, this.scale, used) : undefined;
    }

    public async start(call: EffectCall, progress: ListProgress): Promise<void> {
        if (progress.windows !== undefined) return;
        if (this.when !== undefined && !holds('"when"', this.when, call)) {
            progress.partial = true;
            return;
        }
        const { ignoresWatermarks } = call.execution.host;
        const stored = ignoresWatermarks ? undefined : await this.stream.read(call);
        const point = this.pointOf(stored);
        if (ignoresWatermarks) progress.since = this.initial?.(call);
        else if (stored === undefined || isFarAhead(point)) progress.since = await this.first(call);
        else progress.since = this.withOverlap(stored);
        const began = (progress.began = progress.now ?? Date.now());
        if (this.windows !== undefined) {
            progress.end = this.windows.endOfRun(call, began);
            progress.windowEnd = this.windows.endOfWindow(progress.since, progress.end);
        }
        const left = ignoresWatermarks ? undefined : await this.carryover(call);
        progress.span = left?.span;
        if (left?.passed.length || left?.reached !== undefined) progress.carryover = true;
        if (!this.followsField) progress.until = this.byClock(progress, [])?.value;
    }

    public place(call: EffectCall, { since, windowEnd }: ListProgress): void {
        call.values.set('watermark', since);
        if (this.windows !== undefined) call.values.set('until', windowEnd);
    }

    /** Whether an earlier run has come further than this one is to go. */
    public isPastEnd({ since, end = Infinity }: ListProgress): boolean {
        return end < Infinity && (this.pointOf(since)?.time ?? -Infinity) > end;
    }

    /** At the end of a window's list, turns to the first page of the next. False when the run has no more. */
    public nextWindow(progress: ListProgress, mostWindows: number): boolean {
        const { end = 0, windowEnd = null, windows = 0 } = progress;
        if (this.windows === undefined || progress.partial || this.windows.isLast(windowEnd, end)) return false;
        // The watermark moves this far, and the next run goes on.
        if (windows + 1 >= mostWindows) return false;
        const since = this.withOverlap(windowEnd);
        Object.assign(progress, FIRST_PAGE, {
            since,
            windowEnd: this.windows.endOfWindow(since, end, windowEnd),
            windows: windows + 1,
            behind: progress.passed?.map(([, mark]) => mark),
            shifted: this.hasShifted(progress) || undefined,
        });
        progress.until = this.byClock(progress, [])?.value;
        return true;
    }

    public async passedBefore(call: EffectCall, progress: ListProgress): Promise<ReadonlySet<string> | undefined> {
        const { carryover, behind } = progress;
        if (!carryover) return behind && new Set(behind);
        return new Set([...((await this.carryover(call))?.passed ?? []), ...(behind ?? [])]);
    }

    /** Takes in a page. When `passed` is given, it tells for each item whether it is new. */
    public follow(
        call: EffectCall,
        progress: ListProgress,
        items: readonly Value[],
        reply: Reply,
        passed: ReadonlySet<string> | undefined,
    ): boolean[] | undefined {
        const now = this.readClock(call, progress, reply);
        const { began = now } = progress;
        const points = this.fieldOf ? items.map((item) => this.readItem(item)) : this.changeTimes(items);
        const until = this.followsField ? this.byField(progress, points, began) : this.byClock(progress, points);
        for (const point of points) {
            if (point?.time === undefined || point.time > now) continue;
            const { time } = point;
            if (!isOver(point, began) && progress.pages > 1) progress.changed = true;
            if (progress.ascending !== false) progress.ascending = time >= (progress.ascending ?? time) && time;
        }
        progress.until = until?.value;
        this.notePassed(progress, items, points, until);
        return passed && items.map((item) => !passed.has(markOf(stringifyJson(item))));
    }

    /** It never moves back, whichever of two runs ends last. */
    public async save(call: EffectCall, progress: ListProgress): Promise<void> {
        const key = this.stream.keyOf(call);
        const shifted = this.hasShifted(progress);
        // A long list that never holds still must move too. So it goes as far as two runs in a row have come.
        const earlier = shifted && !isSmall(progress) ? await this.carryover(call) : undefined;
        const until = this.pointOf(shifted ? earlier?.reached : progress.until);
        if (until !== undefined && !isFarAhead(until)) {
            const apply = (stored: string | undefined): string => {
                const point = stored === undefined ? undefined : this.pointOf(parseJson(stored));
                const stays = point?.kind === until.kind && !isFarAhead(point) && !isLater(until, point);
                return stringifyJson(stays ? point.value : until.value);
            };
            await call.execution.update('watermark', { key, apply });
        }
        const from = shifted ? -Infinity : this.fetchedAgainAfter(until);
        const passed = progress.passed?.flatMap(([time, mark]) => (time > from ? mark : [])) ?? [];
        if (passed.length === 0 && !shifted && !progress.carryover && progress.span === undefined) return;
        const left: Carryover = { passed, reached: shifted ? progress.until : undefined, span: progress.span };
        await call.execution.update('carryover', { key: `carryover:${key}`, apply: () => stringifyJson(left) });
    }

    /** With an end, the watermark moves to that end, and `field` only shows an item's time. */
    private get followsField(): boolean {
        return this.fieldOf !== undefined && this.windows === undefined;
    }

    private withOverlap(value: Value): Value {
        const [point, { overlap }] = [this.pointOf(value), this.definition];
        return point && overlap !== undefined ? this.scale.before(point, overlap) : value;
    }

    /** A computed `initial`, such as the present, is stored at once: the next run's would skip the time between. */
    private async first(call: EffectCall): Promise<Value | undefined> {
        const lastRun = this.lastRunOf?.(call.install?.unencrypted ?? {});
        if (!isAbsent(lastRun) && lastRun !== '') return this.scale.fromLastRun(lastRun);
        const initial = this.initial?.(call);
        if (isAbsent(initial) || !toText(this.definition.initial).includes('$(=')) return initial;
        const apply = (stored: string | undefined): string => stored ?? stringifyJson(initial);
        await call.execution.update('initial', { key: this.stream.keyOf(call), apply });
        return initial;
    }

    /** Gives the latest time that a change can have by now. The API's clock dates the changes, and may be behind. */
    private readClock(call: EffectCall, progress: ListProgress, { headers }: Reply): number {
        const theirs = Date.parse(String(headers?.date));
        // The header drops the fraction, and servers renew it once a second.
        if (theirs + 2 * SECOND < (progress.began ?? 0) && progress.pages <= 1) progress.began = theirs;
        if (call.requests === undefined) return Math.max(Date.now(), theirs + SECOND || 0);
        // A write's cursor is a part of the next page's claim, so it must not depend on when a delivery reads the reply.
        return theirs + 2 * SECOND || (progress.began ?? 0) + DAY;
    }

    private byField(progress: ListProgress, points: readonly (Point | undefined)[], began: number): Point | undefined {
        if (points.length > 0 && progress.until === undefined && !progress.passed?.length && !points.some(Boolean))
            throw new EffectError('value', `no item has the watermark's field "${this.definition.field ?? ''}".`);
        let until = this.pointOf(progress.until);
        for (const point of points) {
            if (point === undefined) continue;
            if (until !== undefined && until.kind !== point.kind)
                throw this.unusable(point.value, `which cannot be compared with a ${until.kind}`);
            if (isOver(point, began) && (until === undefined || isLater(point, until))) until = point;
        }
        return until;
    }

    /** An API that drops the fraction dates a change just after the run's start before it. */
    private byClock(progress: ListProgress, points: readonly (Point | undefined)[]): Point | undefined {
        if (points.some((point) => point?.span === SECOND)) progress.span = SECOND;
        const { began, span = 0, until, windowEnd } = progress;
        const end = this.pointOf(windowEnd)?.time ?? Infinity;
        return this.pointOf(began === undefined ? until : this.scale.write(Math.min(began - span, end)));
    }

    /** Without `field`, a field such as `updated_at` still shows which items changed during the run. */
    private changeTimes(items: readonly Value[]): (Point | undefined)[] {
        const [first] = items;
        const timeOf = (item: Value, field: string): Point | undefined => this.pointOf(getField(item, field));
        const field = isRecord(first)
            ? Object.keys(first).find((key) => NAMES_A_CHANGE.test(key) && timeOf(first, key)?.time !== undefined)
            : undefined;
        return field === undefined ? [] : items.map((item) => timeOf(item, field));
    }

    private readItem(item: Value): Point | undefined {
        const value = this.fieldOf?.(item);
        if (isAbsent(value) || value === '') return undefined;
        const point = this.scale.read(value);
        if (point === undefined) throw this.unusable(value, 'which is not a number or a time in a known "format"');
        if (point.time === undefined && this.definition.overlap !== undefined)
            throw this.unusable(value, 'and "overlap" needs a time');
        return point;
    }

    private unusable(value: Value, cause: string): EffectError {
        const shown = toText(value).slice(0, MAX_SHOWN);
        return new EffectError(
            'value',
            `the watermark's field "${this.definition.field ?? ''}" is "${shown}", ${cause}.`,
        );
    }

    /** Keeps the fingerprints of the items that lie beyond the next run's `$(watermark)`. */
    private notePassed(
        progress: ListProgress,
        items: readonly Value[],
        points: readonly (Point | undefined)[],
        until: Point | undefined,
    ): void {
        const mayStay = this.mayShift(progress) && isSmall(progress);
        const from = mayStay ? -Infinity : this.fetchedAgainAfter(until);
        const passed = progress.passed?.filter(([time]) => time > from) ?? [];
        points.forEach((point, index) => {
            if (point?.time !== undefined && point.time > from)
                passed.push([point.time, markOf(stringifyJson(items[index]))]);
        });
        if (passed.length > MAX_PASSED) passed.sort(([left], [right]) => right - left).length = MAX_PASSED;
        progress.passed = passed.length > 0 ? passed : undefined;
    }

    private fetchedAgainAfter(until: Point | undefined): number {
        const { overlap } = this.definition;
        if (until?.time === undefined) return -Infinity;
        if (overlap !== undefined) return until.time - Math.ceil(overlap) * SECOND - until.span;
        // An API that takes both ends of a stretch often includes both.
        return until.time - (this.windows === undefined ? 0 : 1);
    }

    private hasShifted(progress: ListProgress): boolean {
        return progress.shifted === true || (progress.changed === true && this.mayShift(progress));
    }

    /** In a list that is sorted oldest first, a changed item leaves its page, and another slips onto a page already read. */
    private mayShift({ ascending }: ListProgress): boolean {
        // A next URL or a cursor often holds an offset too.
        return ascending !== false && this.paging !== undefined && this.paging.type !== 'lastId';
    }

    private async carryover(call: EffectCall): Promise<Carryover | undefined> {
        const text = await call.execution.host.states.read(`carryover:${this.stream.keyOf(call)}`);
        return text === undefined ? undefined : (parseJson(text) as unknown as Carryover);
    }

    private pointOf(value: Value | undefined): Point | undefined {
        return isAbsent(value) ? undefined : this.scale.read(value);
    }
}

function isSmall({ items, windows }: ListProgress): boolean {
    return items <= SMALL_RUN && windows === undefined;
}

/** Until a value's second, or day, is over, more changes may get that same value. */
function isOver({ time = -Infinity, span }: Point, began: number): boolean {
    return time + span <= began;
}

/** Version 0.1.0 stored any time that an item had. One that no zone explains would hide every change. */
function isFarAhead(point: Point | undefined): boolean {
    return (point?.time ?? 0) > Date.now() + DAY;
}
