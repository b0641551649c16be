import { EffectError } from '../../base/errors';
import type { PagingDefinition } from '../../config/paging';
import type { Site } from '../../config/site';
import { stringifyEach, toText } from '../../language/json';
import type { Reader } from '../../language/scope';
import { isAbsent, isNumeric, kindOf, type Value } from '../../language/value';
import type { EffectCall } from '../running/call';
import type { Verdict } from '../running/verdict';
import { markOf } from './history';
import { nextLink, resolveReference } from './link';
import type { ListProgress } from './progress';
import { compileSelector, type Selector } from './selector';

export const POSITION_NAMES: Record<PagingDefinition['type'], string[]> = {
    page: ['page'],
    offset: ['offset'],
    cursor: ['cursor'],
    lastId: ['cursor', 'lastId'],
    nextUrl: [],
    link: [],
};

export function pagingNames({ type, size }: PagingDefinition): string[] {
    return [...POSITION_NAMES[type], ...(size === undefined ? [] : ['size'])];
}

/** What a page gives. `texts` is the JSON of each item, when that had to be written anyway. */
export interface Turn {
    readonly items: Value[];
    readonly texts?: string[];
    readonly hasNext: boolean;
}

/** No page of items starts with "@", so the two kinds cannot meet. */
function markOfPosition(position: Value): string {
    return markOf(`@${toText(position)}`);
}

/** What the reply says of the page, by the key that finds it. */
type Facts = (key: 'next' | 'total' | 'totalPages' | 'more' | 'last') => Value | undefined;

export const USE_WHERE = 'Give "split" the whole list that the API pages, and drop items with "where".';

/** Decides where the next page is, and whether there is one. */
export class Pager {
    /** What second pages have shown of this list's cursor. Undefined before the first of them. */
    private scrolls: boolean | undefined;
    private readonly start: Reader;
    private readonly selectors: Partial<Record<Parameters<Facts>[0], Selector>> = {};
    private readonly idOf: ((item: Value) => Value | undefined) | undefined;

    public constructor(
        private readonly definition: PagingDefinition,
        site: Site,
        private readonly mostPages: number,
        /** What drops items before they are counted here, if anything does. */
        private readonly filter: string | undefined,
    ) {
        const { type, start, next } = definition;
        const first = start ?? { page: 1, offset: 0 }[type as string];
        this.start = first === undefined ? (): undefined => undefined : site.at('start').structure(first);
        for (const key of ['next', 'total', 'totalPages', 'more', 'last'] as const) {
            const source = definition[key];
            if (source !== undefined && (key !== 'next' || type !== 'lastId'))
                this.selectors[key] = compileSelector(source, site.at(key));
        }
        if (type === 'link') this.selectors.next ??= nextLink;
        if (type === 'page' || type === 'offset' || type === 'lastId') this.scrolls = false;
        if (type === 'lastId') this.idOf = site.at('next').path(next ?? 'id');
    }

    public begin(call: EffectCall, progress: ListProgress): void {
        if (POSITION_NAMES[this.definition.type].length > 0) progress.at ??= this.start(call);
    }

    public place(call: EffectCall, progress: ListProgress): void {
        const { type, size } = this.definition;
        if (size !== undefined) call.values.set('size', size);
        if (POSITION_NAMES[type].length === 0) {
            if (progress.at !== undefined) call.nextUrl = toText(progress.at);
            return;
        }
        for (const name of POSITION_NAMES[type]) call.values.set(name, progress.at);
    }

    /** Whether the reply to this page may be the first to show that the cursor never changes. */
    public mayScroll({ pages }: ListProgress): boolean {
        return pages === 1 && this.scrolls !== false;
    }

    /** For a second page that has ended the list. */
    public hasScrolled({ at, pages }: ListProgress, verdict: Verdict, whole: Value): boolean {
        return pages === 2 && (this.scrolls ?? toText(this.selectors.next?.(verdict, whole)) === toText(at));
    }

    /** Moves `progress` past this page. Throws rather than loop, send an item on twice or end too soon. */
    public turn(
        progress: ListProgress,
        older: ReadonlySet<string>,
        page: Value[],
        verdict: Verdict,
        whole: Value,
    ): Turn {
        const items = this.withoutOverlap(page, progress);
        const seen = (mark: string): boolean =>
            older.has(mark) || progress.recent.includes(mark) || progress.landmarks.includes(mark);
        let marks = progress.at === undefined ? '' : markOfPosition(progress.at);
        const read: Facts = (key) => this.selectors[key]?.(verdict, whole);
        // Without a count to end on, an API that ignores the position would be read for ever.
        const mayRepeat = this.definition.allowIdentical === true && !isAbsent(read('total') ?? read('totalPages'));
        const { probing } = progress;
        progress.probing = undefined;
        progress.pages++;
        progress.items += items.length;
        const texts = items.length > 0 && !mayRepeat ? stringifyEach(items) : undefined;
        if (texts !== undefined) {
            const mark = markOf(texts.join('\n'));
            if (seen(mark)) {
                if (probing) return { items: [], hasNext: false };
                throw new EffectError('value', `page ${progress.pages} repeats an earlier page, so paging stops here.`);
            }
            marks += mark;
        }
        progress.recent += marks;
        if (Number.isInteger(Math.log2(progress.pages))) progress.landmarks += marks;

        const ended = { items, texts, hasNext: false };
        if (verdict.reply.status >= 300 || this.isLast(progress, page.length, items.length, read)) return ended;
        const next = this.nextPosition(progress.at, page, read('next'), verdict.reply.movedTo);
        const isRepeated = next !== undefined && seen(markOfPosition(next));
        if (next === undefined || (isRepeated && items.length === 0)) {
            if (isTrue(read('more')) || this.missesNext(progress, read))
                throw new EffectError('value', 'it says that more pages remain, but not where the next one is.');
            if (isRepeated) this.requireCount();
            return ended;
        }
        // A scroll keeps its id, and the pages' own fingerprints then show whether it moves.
        progress.scrolls = (isRepeated && this.idOf === undefined && toText(next) === toText(progress.at)) || undefined;
        if (progress.pages === 2) this.scrolls ||= progress.scrolls === true;
        if (isRepeated && !progress.scrolls) {
            throw new EffectError(
                'value',
                `page ${progress.pages} gives a repeated cursor, so paging would never end.`,
            );
        }
        if (progress.pages >= this.mostPages)
            throw new EffectError('value', `the list has more than ${this.mostPages} pages (MAX_PAGES).`);
        progress.at = next;
        return { items, texts, hasNext: true };
    }

    /**
     * A count falls when items leave the list, or when the API counts only those after the position. Numbered pages
     * then shift. Any others still hold all that was counted at first, up to an empty one.
     */
    private count(key: 'total' | 'totalPages', progress: ListProgress, fresh: number, read: Facts): number | undefined {
        const { type } = this.definition;
        const count = countOf(read(key), key);
        if (count === undefined) return undefined;
        const greatest = (progress[key] = Math.max(count, progress[key] ?? 0));
        if (type !== 'page' && type !== 'offset') return fresh > 0 ? greatest : count;
        // An item that changes during a run with an end leaves the list, and nothing else shows it.
        if (count < greatest && progress.end !== undefined) progress.shifted = true;
        return count;
    }

    /** Some APIs begin a page with the very item whose id was asked for. The one at `start` has not yet gone on. */
    private withoutOverlap(page: Value[], { at, pages }: ListProgress): Value[] {
        const { idOf } = this;
        if (idOf === undefined || pages === 0 || page[0] === undefined || toText(idOf(page[0])) !== toText(at))
            return page;
        if (this.definition.size !== 1) return page.slice(1);
        throw new EffectError('value', 'each page begins with the last item again, so "size" must be 2 or more.');
    }

    private isLast(progress: ListProgress, received: number, fresh: number, read: Facts): boolean {
        const { type, size = 0 } = this.definition;
        const [more, last] = [read('more'), read('last')];
        const saysLast = isTrue(last) || (!isAbsent(more) && !isTrue(more));
        if (saysLast && progress.end === undefined) return true;
        const total = this.count('total', progress, fresh, read);
        const totalPages = this.count('totalPages', progress, fresh, read);
        const isCounted = this.selectors.next === undefined;
        const before = type === 'offset' && isCounted ? Number(progress.at) + received - progress.items : 0;
        if (
            saysLast ||
            (this.filter === undefined && progress.items + (before > 1 ? before : 0) >= (total ?? Infinity)) ||
            progress.pages >= (totalPages ?? Infinity)
        )
            return true;
        // A next value is the API's own word that more follows, even after a short or an empty page.
        if (!isCounted) return false;
        const previous = progress.short ?? (progress.pages > 1 ? size : 0);
        progress.short = received < size ? received : undefined;
        if (type === 'page' && (totalPages !== undefined || !isAbsent(more ?? last))) return false;
        if (fresh === 0 && isTrue(more))
            throw new EffectError('value', 'it says that more pages remain, but has no items to go on from.');
        // An API may cap the size below what was asked for, so a total or a flag outranks a short page.
        const saysMore = total !== undefined || totalPages !== undefined || !isAbsent(more ?? last);
        if (fresh > 0 && (saysMore || received >= size)) return false;
        this.requireCount();
        if (fresh === 0 || received < previous) return true;
        progress.probing = true;
        return false;
    }

    /** A first page of several that has no such field at all shows a mistake in `next`. */
    private missesNext({ pages, items }: ListProgress, read: Facts): boolean {
        if (pages > 1 || items === 0 || read('next') !== undefined) return false;
        if (this.filter !== undefined || this.definition.start !== undefined) return false;
        return items < (countOf(read('total'), 'total') ?? 0) || (countOf(read('totalPages'), 'totalPages') ?? 0) > 1;
    }

    /** For an end that only the number of items shows. */
    private requireCount(): void {
        if (this.filter === undefined) return;
        const cause = `only an empty or short page shows the end, and ${this.filter} changes the items.`;
        throw new EffectError('value', `${cause} ${USE_WHERE}`);
    }

    private nextPosition(
        at: Value | undefined,
        page: Value[],
        given: Value | undefined,
        movedTo: string | undefined,
    ): Value | undefined {
        const { type } = this.definition;
        if (this.selectors.next !== undefined && (isAbsent(given) || given === '' || given === false)) return undefined;
        if (type === 'page' || type === 'offset')
            return isPosition(given, at) ? given : Number(at) + (type === 'page' ? 1 : page.length);
        if (type === 'link' || type === 'nextUrl') return resolveReference(toText(given), movedTo ?? toText(at));
        if (this.idOf === undefined) return given;
        const id = this.idOf(page.at(-1) ?? null);
        if (isAbsent(id))
            throw new EffectError('value', `its last item has no "${this.definition.next ?? 'id'}" to page by.`);
        return id;
    }
}

/** Whether `next` gave a later page or offset, or a token for one. A flag, a URL or an object only says that there is one. */
function isPosition(given: Value | undefined, at: Value | undefined): boolean {
    if (typeof given !== 'string' && !isNumeric(given)) return false;
    const text = toText(given);
    return /^-?\d+$/.test(text) ? !(Number(text) <= Number(at)) : !/^(?:true$|false$|https?:|\/)|\?/i.test(text);
}

function isTrue(flag: Value | undefined): boolean {
    return !isAbsent(flag) && !['false', '0', ''].includes(toText(flag).toLowerCase());
}

function countOf(value: Value | undefined, key: string): number | undefined {
    if (isAbsent(value)) return undefined;
    if (/^\d+$/.test(toText(value).trim())) return Number(toText(value));
    throw new EffectError('value', `"${key}" finds ${kindOf(value)} that is not a count.`);
}
