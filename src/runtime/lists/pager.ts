import { EffectError } from '../../base/errors';
import type { PagingDefinition } from '../../config/paging';
import type { Site } from '../../config/site';
import { stringifyEach, toText } from '../../language/json';
import type { Reader } from '../../language/scope';
import { isAbsent, kindOf, type Value } from '../../language/value';
import type { EffectCall } from '../running/call';
import type { Verdict } from '../running/verdict';
import { markOf } from './history';
import type { ListProgress } from './progress';
import { compileSelector, nextLink, type Selector } from './selector';

const POSITION_NAMES: Record<PagingDefinition['type'], string[]> = {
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

/** Decides where the next page is, and whether there is one. */
export class Pager {
    private readonly start: Reader;
    private readonly selectors: Partial<Record<'next' | 'total' | 'totalPages' | 'more' | 'last', Selector>> = {};
    private readonly idOf: ((item: Value) => Value | undefined) | undefined;

    public constructor(
        private readonly definition: PagingDefinition,
        site: Site,
        used: ReadonlySet<string | undefined>,
        private readonly mostPages: number,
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
        if (type === 'lastId') this.idOf = site.at('next').path(next ?? 'id');
        if ((type === 'cursor' || type === 'nextUrl') && next === undefined) {
            site.error(`Paging by ${type} needs "next": where the reply holds it.`, 'key');
        }
        if (definition.allowIdentical === true && (definition.total ?? definition.totalPages) === undefined)
            site.at('allowIdentical').error('"allowIdentical" needs "total" or "totalPages" to end on.', 'key');
        const [name] = POSITION_NAMES[type];
        if (name !== undefined && !POSITION_NAMES[type].some((candidate) => used.has(candidate))) {
            site.error(`The request never uses $(${name}), so every page would be the first.`, 'key');
        }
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

    /** Moves `progress` past this page. Throws rather than loop or send an item on twice. */
    public turn(
        progress: ListProgress,
        older: ReadonlySet<string>,
        page: Value[],
        verdict: Verdict,
        whole: Value,
    ): Turn {
        const items = this.withoutOverlap(page, progress.at);
        const seen = (mark: string): boolean =>
            older.has(mark) || progress.recent.includes(mark) || progress.landmarks.includes(mark);
        let marks = progress.at === undefined ? '' : markOfPosition(progress.at);
        const read = (key: keyof Pager['selectors']): Value | undefined => this.selectors[key]?.(verdict, whole);
        // Without a count to end on, an API that ignores the position would be read for ever.
        const mayRepeat = this.definition.allowIdentical === true && !isAbsent(read('total') ?? read('totalPages'));
        progress.pages++;
        progress.items += items.length;
        const texts = items.length > 0 && !mayRepeat ? stringifyEach(items) : undefined;
        if (texts !== undefined) {
            const mark = markOf(texts.join('\n'));
            if (seen(mark))
                throw new EffectError('value', `page ${progress.pages} repeats an earlier page, so paging stops here.`);
            marks += mark;
        }
        progress.recent += marks;
        if (Number.isInteger(Math.log2(progress.pages))) progress.landmarks += marks;

        const isSuccess = verdict.reply.status < 300;
        if (!isSuccess || this.isLast(progress, page.length, items.length, read))
            return { items, texts, hasNext: false };
        const next = this.nextPosition(progress.at, page, read('next'));
        if (next === undefined) {
            if (isTrue(read('more')))
                throw new EffectError('value', 'it says that more pages remain, but not where the next one is.');
            return { items, texts, hasNext: false };
        }
        if (seen(markOfPosition(next))) {
            if (items.length === 0) return { items, texts, hasNext: false };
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

    /** Some APIs begin a page with the very item whose id was asked for. */
    private withoutOverlap(page: Value[], at: Value | undefined): Value[] {
        const { idOf } = this;
        if (idOf === undefined || at === undefined || page[0] === undefined) return page;
        return this.definition.start === undefined && toText(idOf(page[0])) === toText(at) ? page.slice(1) : page;
    }

    private isLast(
        progress: ListProgress,
        received: number,
        fresh: number,
        read: (key: keyof Pager['selectors']) => Value | undefined,
    ): boolean {
        const { type, size } = this.definition;
        const [more, last] = [read('more'), read('last')];
        if (isTrue(last) || (!isAbsent(more) && !isTrue(more))) return true;
        const [total, totalPages] = [countOf(read('total'), 'total'), countOf(read('totalPages'), 'totalPages')];
        const before = type === 'offset' ? Number(progress.at) + received - progress.items : 0;
        if (
            progress.items + (before > 1 ? before : 0) >= (total ?? Infinity) ||
            progress.pages >= (totalPages ?? Infinity)
        )
            return true;
        // A next value is the API's own word that more follows, even after a short or an empty page.
        if (this.selectors.next !== undefined) return false;
        if (fresh === 0) return !isTrue(more) || type !== 'page';
        // An API may cap the size below what was asked for, so a total or a flag outranks a short page.
        const saysMore = total !== undefined || totalPages !== undefined || !isAbsent(more) || !isAbsent(last);
        return !saysMore && size !== undefined && received < size;
    }

    private nextPosition(at: Value | undefined, page: Value[], given: Value | undefined): Value | undefined {
        const { type } = this.definition;
        if (this.selectors.next !== undefined && (isAbsent(given) || given === '' || given === false)) return undefined;
        if (type === 'page') return Number(at) + 1;
        if (type === 'offset') return Number(at) + page.length;
        if (this.idOf === undefined) return given;
        const id = this.idOf(page.at(-1) ?? null);
        if (isAbsent(id))
            throw new EffectError('value', `its last item has no "${this.definition.next ?? 'id'}" to page by.`);
        return id;
    }
}

function isTrue(flag: Value | undefined): boolean {
    return !isAbsent(flag) && !['false', '0', ''].includes(toText(flag).toLowerCase());
}

function countOf(value: Value | undefined, key: string): number | undefined {
    if (isAbsent(value)) return undefined;
    if (/^\d+$/.test(toText(value).trim())) return Number(toText(value));
    throw new EffectError('value', `"${key}" finds ${kindOf(value)} that is not a count.`);
}
