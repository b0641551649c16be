import { asSentence, hasCode, messageOf } from '../../base/errors';
import type { Reply } from '../../effects/reply';
import { holds } from '../../language/condition';
import { stringifyJson } from '../../language/json';
import { UnreadList } from '../../language/json-parse';
import { Payload } from '../../language/payload';
import { type Sample, withFixedSamples, withSamples } from '../../language/samples';
import type { Reader, Scope } from '../../language/scope';
import type { JsonText, Value } from '../../language/value';
import { type EffectCall, withValue } from '../running/call';
import type { Finished, Item, Result } from '../running/result';
import type { Verdict } from '../running/verdict';
import type { Changes } from './changes';
import { isWholeAnswer, meansNoMore } from './ending';
import type { History } from './history';
import type { Pager, Turn } from './pager';
import type { Cursors, ListProgress } from './progress';
import type { Scan } from './scan';
import { Scroll } from './scroll';
import type { Split } from './split';
import type { Watermark } from './watermark';

/** The part of an effect that splits its reply, pages and keeps a watermark. */
export interface List {
    readonly findItems: Split;
    /** Set when nothing reads the items. */
    readonly findUnparsed: ((whole: Value | UnreadList) => JsonText[] | undefined) | undefined;
    readonly where: Reader | undefined;
    readonly each: Reader | undefined;
    readonly chunk: number | undefined;
    readonly pager: Pager | undefined;
    readonly scan: Scan | undefined;
    readonly watermark: Watermark | undefined;
    readonly changes: Changes | undefined;
    /** Whether a complete run stores a watermark or the items that it saw. */
    readonly remembers: boolean;
    readonly cursors: Cursors;
    readonly history: History;
}

const askers = new WeakMap<Reply, ListPage>();

/** One delivery's page of a list, from its cursor to the next. */
export class ListPage {
    /** The reply is no page, and says that there are no more. */
    private isAtEnd = false;
    /** Gives the page's items, where the store must first say which have changed. */
    private select: (() => Promise<Item[]>) | undefined;

    private constructor(
        private readonly list: List,
        private readonly call: EffectCall,
        private readonly progress: ListProgress,
        /** The fingerprints of the items that the last run passed on and this one may fetch again. */
        private readonly passed: ReadonlySet<string> | undefined,
        /** The fingerprints that have left the cursor. */
        private readonly older: ReadonlySet<string>,
        private readonly scroll = new Scroll(progress),
    ) {
        list.watermark?.place(call, progress);
        (list.scan ?? list.pager)?.place(call, progress);
    }

    /** Gives the call its position. Null when no page is left to ask for. */
    public static async open(list: List, call: EffectCall, progress: ListProgress): Promise<ListPage | null> {
        const { watermark, history } = list;
        if (progress.finished) await complete(list, call, progress);
        else if (progress.pages === 0) progress = call.position = await begin(list, call, progress);
        if (progress.finished || watermark?.isPastEnd(progress)) return null;
        const passed = watermark && (await watermark.passedBefore(call, progress));
        return new ListPage(list, call, progress, passed, await history.recall(progress));
    }

    /** Makes the page's request. */
    public async ask(perform: () => Promise<Reply>): Promise<Reply> {
        await this.scroll.claim(this.call, this.list.pager?.mayScroll(this.progress));
        const reply = { ...(await perform()) };
        askers.set(reply, this);
        return reply;
    }

    /** The page that `reply` answers. A slow read was asked for by an earlier delivery, whose start and end count. */
    public answeredBy(reply: Reply): ListPage {
        const asker = askers.get(reply) ?? this;
        if (asker === this || this.call.requests !== undefined) return this;
        return new ListPage(this.list, this.call, asker.progress, asker.passed, asker.older, asker.scroll);
    }

    /** Gives what `write` makes of each item. Throws when the reply holds no list, or paging cannot go on. */
    public close(verdict: Verdict, write: (item: Value | Payload, source?: string) => Item): Item[] {
        const { call, progress } = this;
        const { findItems, findUnparsed, where, pager, scan, watermark, changes } = this.list;
        const [ofStanza, ofEach]: [Sample[], Sample[]] = [[], []];
        const found = withSamples(ofStanza, () => openWhole(verdict));
        const unparsed = findUnparsed?.(found);
        const whole = found instanceof UnreadList ? (unparsed ?? found.value()) : found;
        const page = unparsed ?? findItems(whole, verdict.position);
        const { items, texts, hasNext }: Turn = pager?.turn(progress, this.older, page, verdict, whole) ?? {
            items: page,
            hasNext: false,
        };
        if (!hasNext && this.scroll.isAskedAgain(call, verdict.reply))
            progress.scrolls ||= pager?.hasScrolled(progress, verdict, whole) === true || undefined;
        if (!isWholeAnswer(verdict) || (progress.scrolls && call.execution.attempt > 1)) progress.partial = true;
        progress.finished = !hasNext;
        const isSelected = scan?.turn(call, progress, verdict.reply) === true;
        const isNew = watermark?.follow(call, progress, items, verdict.reply, this.passed);
        const wanted =
            where && !isSelected
                ? items.map((item, index) => isNew?.[index] !== false && isWanted(where, verdict.scope, item))
                : isNew;
        const itemsOf = (keeps: boolean[] | undefined): Item[] => {
            const [kept, keptTexts] = [only(items, keeps), texts && only(texts, keeps)];
            const shaped = withSamples(ofEach, () => this.shape(kept, verdict));
            const sources =
                ofStanza.length + ofEach.length > 0 ? this.sourcesOf(verdict, page.length - items.length, keeps) : [];
            return shaped.map((item, index) =>
                write(
                    keptTexts && shaped === kept ? Payload.of(item, keptTexts[index]) : item,
                    sources.length === shaped.length ? sources[index] : undefined,
                ),
            );
        };
        if (changes === undefined || isSelected) return itemsOf(wanted);
        this.select = async (): Promise<Item[]> => {
            // An item that the last run passed on is not one that `where` has dropped.
            const compared = isNew && wanted?.map((keeps, index) => keeps || !isNew[index]);
            const changed = await changes.select(call, progress, verdict.scope, items, compared ?? wanted);
            return itemsOf(changed.map((isChanged, index) => isChanged && wanted?.[index] !== false));
        };
        return [];
    }

    /** In place of `close`, for a reply that stops or fails the message. It may still be the end of the list. */
    public interrupt(verdict: Verdict): void {
        const { result, outcome, reply } = verdict;
        // No status is the end of a file.
        if (this.list.scan !== undefined) return;
        if (result === 'stop' && outcome === 'ok' && reply.status < 300) this.isAtEnd = this.holdsNoItems(verdict);
        else if (result === 'stop' || (result === undefined && this.progress.probing))
            this.isAtEnd = meansNoMore(reply);
    }

    /** Adds the cursor that brings the message back for more, or ends the run. */
    public async finish(reply: Reply, result: Result): Promise<Result> {
        const { call, progress } = this;
        const { status } = reply;
        await this.scroll.settle(call, reply, result);
        if (result.kind !== 'finished') return result;
        let { items } = result;
        if (items === undefined) return this.isAtEnd ? this.end(result) : result;
        try {
            items = (await this.select?.()) ?? items;
            if (progress.finished) this.nextWindow();
        } catch (error) {
            if (hasCode(error, 'store')) throw error;
            const reason = asSentence(`The reply (status ${status}) cannot be used: ${messageOf(error)}`);
            const isRead = call.requests === undefined;
            return isRead
                ? { kind: 'finished', report: { outcome: 'fail', status, reason } }
                : { kind: 'refused', status, reason };
        }
        await this.list.history.archive(progress, call.caseId);
        return { kind: 'finished', report: result.report, items, cursor: await this.cursorOf(progress) };
    }

    private async end(result: Finished): Promise<Finished> {
        const { call, progress } = this;
        const { status, tries } = result.report;
        const ended = { kind: 'finished', report: { outcome: 'ok', status, tries }, items: [] } as const;
        if (this.nextWindow()) return { ...ended, cursor: await this.cursorOf(progress) };
        if (call.execution.delivery.step !== undefined)
            return { ...ended, cursor: await this.cursorOf({ ...progress, finished: true }) };
        // This call has no items, and Orchesty made it only once those before were queued.
        await complete(this.list, call, progress);
        return result.stop ? result : ended;
    }

    private nextWindow(): boolean {
        return this.list.watermark?.nextWindow(this.progress, this.call.execution.host.settings.limits.pages) === true;
    }

    /** The watermark moves in a call of its own, which Orchesty makes only once the last items are queued. */
    private cursorOf(progress: ListProgress): Promise<string> | undefined {
        const isOver = progress.finished && (!this.list.remembers || progress.partial);
        return isOver ? undefined : this.list.cursors.write(progress);
    }

    private shape(items: Value[], { scope }: Verdict): Value[] {
        const { each, chunk } = this.list;
        const shaped = each ? items.map((item) => each(withValue(scope, 'item', item)) ?? null) : items;
        return chunk === undefined ? shaped : inChunks(shaped, chunk);
    }

    /** The kept items as they would be without `uuid()` and `now`, and so as every delivery of the page has them. */
    private sourcesOf(verdict: Verdict, skipped: number, keeps: boolean[] | undefined): string[] {
        try {
            return withFixedSamples(() => {
                const items = this.list.findItems(wholeOf(verdict), verdict.position).slice(skipped);
                return this.shape(only(items, keeps), verdict).map((item) => stringifyJson(item));
            });
        } catch {
            return [];
        }
    }

    private holdsNoItems(verdict: Verdict): boolean {
        try {
            return this.list.findItems(wholeOf(verdict), verdict.position).length === 0;
        } catch {
            return false;
        }
    }
}

async function begin(
    { watermark, pager, cursors }: List,
    call: EffectCall,
    first: ListProgress,
): Promise<ListProgress> {
    await watermark?.start(call, first);
    watermark?.place(call, first);
    pager?.begin(call, first);
    if (call.requests === undefined) return first;
    // The cursor is a part of a write's claim, so every delivery of the first page must come to the same one.
    // Each goes on from the text, since a field that is undefined would keep its place in the first one's alone.
    return cursors.read(call.execution.memo(`position ${call.execution.tries}`, () => stringifyJson(first)));
}

/** The run is complete: its items count as seen, and the watermark moves. */
async function complete(list: List, call: EffectCall, progress: ListProgress): Promise<void> {
    if (progress.partial) return;
    await list.changes?.save(call, progress);
    await list.watermark?.save(call, progress);
}

function openWhole(verdict: Verdict): Value | UnreadList {
    const value = verdict.value();
    return value instanceof Payload ? (verdict.reply.status < 300 ? value.opened() : null) : value;
}

function wholeOf(verdict: Verdict): Value {
    const whole = openWhole(verdict);
    return whole instanceof UnreadList ? whole.value() : whole;
}

export function isWanted(where: Reader, scope: Scope, item: Value): boolean {
    return holds('"where"', where, withValue(scope, 'item', item));
}

function only<Entry>(entries: Entry[], keeps: readonly boolean[] | undefined): Entry[] {
    return keeps === undefined ? entries : entries.filter((_, index) => keeps[index]);
}

function inChunks(items: Value[], size: number): Value[] {
    return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
        items.slice(index * size, (index + 1) * size),
    );
}
