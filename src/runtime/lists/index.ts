import { EffectError } from '../../base/errors';
import type { EffectDefinition } from '../../config/effect';
import type { Site } from '../../config/site';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { type Sample, withFixedSamples, withSamples } from '../../language/samples';
import { namesOf } from '../../language/scope';
import { getField, isRecord, kindOf, type Value } from '../../language/value';
import type { Host } from '../host';
import { type EffectCall, withValue } from '../running/call';
import type { Item, Result } from '../running/result';
import type { Verdict } from '../running/verdict';
import { History } from './history';
import { Pager, pagingNames, type Turn } from './pager';
import { Cursors, type ListProgress } from './progress';
import { Watermark } from './watermark';

/** The part of an effect that splits its reply, pages and keeps a watermark. */
export interface List {
    /** Gives the call its position. A result means that there is nothing to send. */
    open(call: EffectCall): Promise<Result | undefined>;
    /** Gives what `write` makes of each item. Throws when the reply holds no list, or paging cannot go on. */
    close(call: EffectCall, verdict: Verdict, write: (item: Value | Payload, source?: string) => Item): Item[];
    /** After `close`: what brings the message back for more, or undefined when the list is done. */
    cursor(call: EffectCall): Promise<string | undefined>;
}

interface ListSource {
    readonly definition: EffectDefinition;
    /** The effect, with the names that a stanza sees. */
    readonly site: Site;
    /** The names that the arguments use. */
    readonly used: ReadonlySet<string | undefined>;
    readonly host: Host;
}

interface Opened {
    readonly progress: ListProgress;
    /** The fingerprints that have left the cursor. */
    readonly older: ReadonlySet<string>;
}

export function listNames({ paging, watermark }: EffectDefinition): string[] {
    return [...(paging ? pagingNames(paging) : []), ...(watermark ? ['watermark'] : [])];
}

export function compileList({ definition, site, used, host }: ListSource): List | undefined {
    const { split, paging, chunk } = definition;
    if (split === undefined) {
        for (const key of ['paging', 'each', 'chunk', 'watermark'] as const) {
            if (definition[key] !== undefined)
                site.at(key).error(`"${key}" needs "split", the path of the list ("" for the whole reply).`, 'key');
        }
        return undefined;
    }
    if (definition.await !== undefined) site.at('await').error('An effect cannot both split and wait.', 'key');
    const findItems = compileSplit(split, site.at('split'));
    const eachSite = site.at('each').withNames({ ...site.names, ...namesOf(['item', ...site.names.list()]) });
    const each = definition.each === undefined ? undefined : eachSite.expression(definition.each);
    const pager = paging && new Pager(paging, site.at('paging'), used, host.settings.limits.pages);
    const parameters = definition.parameters.map(({ name }) => name);
    const watermark = definition.watermark && new Watermark(definition.watermark, site.at('watermark'), parameters);
    const cursors = new Cursors(host);
    const history = new History(host);
    const opened = new WeakMap<EffectCall, Opened>();

    const begin = async (call: EffectCall, progress: ListProgress): Promise<ListProgress> => {
        await watermark?.start(call, progress);
        if (watermark !== undefined) call.values.set('watermark', progress.since);
        pager?.begin(call, progress);
        if (call.requests === undefined) return progress;
        // The cursor is a part of a write's claim, so every delivery of the first page must come to the same one.
        const own = stringifyJson(progress);
        const recorded = call.execution.memo(`position ${call.execution.tries}`, () => own);
        return recorded === own ? progress : cursors.read(recorded);
    };

    const shape = (items: Value[], { scope }: Verdict): Value[] => {
        const shaped = each ? items.map((item) => each(withValue(scope, 'item', item)) ?? null) : items;
        return chunk === undefined ? shaped : inChunks(shaped, chunk);
    };

    /** The items as they would be without `uuid()` and `now`, and so as every delivery of the page has them. */
    const sourcesOf = (verdict: Verdict, skipped: number): string[] => {
        try {
            return withFixedSamples(() =>
                shape(findItems(wholeOf(verdict)).slice(skipped), verdict).map((item) => stringifyJson(item)),
            );
        } catch {
            return [];
        }
    };

    return {
        async open(call) {
            let progress = await cursors.read(call.execution.delivery.cursor);
            if (watermark !== undefined && progress.finished) {
                await watermark.save(call, progress);
                return { kind: 'finished', report: { outcome: 'ok', status: 200 }, items: [] };
            }
            if (progress.pages === 0) progress = await begin(call, progress);
            if (watermark !== undefined) call.values.set('watermark', progress.since);
            pager?.place(call, progress);
            opened.set(call, { progress, older: await history.recall(progress) });
            return undefined;
        },
        close(call, verdict, write) {
            const { progress, older } = opened.get(call) as Opened;
            const [ofStanza, ofEach]: [Sample[], Sample[]] = [[], []];
            const whole = withSamples(ofStanza, () => wholeOf(verdict));
            const page = findItems(whole);
            const { items, texts, hasNext }: Turn = pager?.turn(progress, older, page, verdict, whole) ?? {
                items: page,
                hasNext: false,
            };
            watermark?.follow(progress, items);
            progress.finished = !hasNext;
            const shaped = withSamples(ofEach, () => shape(items, verdict));
            const sources = ofStanza.length + ofEach.length > 0 ? sourcesOf(verdict, page.length - items.length) : [];
            return shaped.map((item, index) =>
                write(
                    texts && shaped === items ? Payload.of(item, texts[index]) : item,
                    sources.length === shaped.length ? sources[index] : undefined,
                ),
            );
        },
        async cursor(call) {
            const { progress } = opened.get(call) as Opened;
            await history.archive(progress, call.caseId);
            // The watermark moves in a call of its own, which Orchesty makes only once the last items are queued.
            return progress.finished && watermark === undefined ? undefined : cursors.write(progress);
        },
    };
}

function wholeOf(verdict: Verdict): Value {
    const value = verdict.value();
    return value instanceof Payload ? (verdict.reply.status < 300 ? value.json() : null) : value;
}

function compileSplit(split: string, site: Site): (whole: Value) => Value[] {
    const path = site.path(split);
    return (whole) => {
        const found = whole === null || whole === '' ? null : path(whole);
        if (Array.isArray(found)) return found;
        if (found === null || found === '') return [];
        // A lone object is a list of one, as XML gives it; an object of lists is a path that stops short.
        const isItem =
            isRecord(found) &&
            (/[^$\s]/.test(split) || !Object.keys(found).some((key) => Array.isArray(getField(found, key))));
        if (isItem) return [found];
        const hint = found === undefined ? ` If the API leaves out an empty list, write "${split}[*]".` : '';
        throw new EffectError('value', `"split" finds ${kindOf(found)} at "${split}", not a list.${hint}`);
    };
}

function inChunks(items: Value[], size: number): Value[] {
    return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
        items.slice(index * size, (index + 1) * size),
    );
}
