import type { EffectDefinition, StanzaDefinition } from '../config/effect';
import type { Site } from '../config/site';
import { namesOf } from '../language/scope';
import type { Value } from '../language/value';
import type { Host } from '../runtime/host';
import { Changes } from '../runtime/lists/changes';
import { History } from '../runtime/lists/history';
import { isWanted, type List } from '../runtime/lists/page';
import { Pager, pagingNames } from '../runtime/lists/pager';
import { Cursors } from '../runtime/lists/progress';
import { Scan } from '../runtime/lists/scan';
import { compileSplit, compileUnparsedSplit } from '../runtime/lists/split';
import { Stream } from '../runtime/lists/stream';
import { Watermark } from '../runtime/lists/watermark';
import { hasEnd } from '../runtime/lists/windows';
import { checkPaging, findFilter } from './paging-checks';

interface ListSource {
    readonly definition: EffectDefinition;
    /** The effect, with the names that a stanza sees. */
    readonly site: Site;
    /** The names that the arguments use. */
    readonly used: ReadonlySet<string | undefined>;
    /** The arguments as written, with the API's defaults. */
    readonly request: Value | undefined;
    readonly stanzas: readonly { readonly definition: StanzaDefinition }[];
    readonly host: Host;
    /** The core effect gives the list a page at a time. */
    readonly streams?: boolean;
    /** The names that it takes from its job, when it is written in the place of a step. */
    readonly outer?: readonly string[];
}

export function listNames({ paging, watermark }: EffectDefinition): string[] {
    const bounds = watermark && hasEnd(watermark) ? ['watermark', 'until'] : ['watermark'];
    return [...(paging ? pagingNames(paging) : []), ...(watermark ? bounds : [])];
}

export function compileList(source: ListSource): List | undefined {
    const { definition, site, used, request, stanzas, host, streams, outer } = source;
    const { split = streams ? '' : undefined, paging, chunk, changedOnly } = definition;
    for (const key of streams ? (['split', 'paging', 'watermark', 'phase'] as const) : []) {
        if (definition[key])
            site.at(key).error(
                `${definition.implementation?.id ?? ''} reads and pages by itself. Remove "${key}".`,
                'key',
            );
    }
    if (split === undefined) {
        for (const key of ['paging', 'where', 'each', 'chunk', 'watermark', 'changedOnly'] as const) {
            if (definition[key] !== undefined)
                site.at(key).error(`"${key}" needs "split", the path of the list ("" for the whole reply).`, 'key');
        }
        return undefined;
    }
    if (definition.await !== undefined) site.at('await').error('An effect cannot both split and wait.', 'key');
    const outputs = stanzas.map((stanza) => stanza.definition);
    const findItems = compileSplit(split, site.at('split'), outputs);
    const readsItems = definition.where ?? definition.each ?? definition.watermark ?? changedOnly ?? streams;
    const findUnparsed = readsItems || paging?.type === 'lastId' ? undefined : compileUnparsedSplit(split);
    const itemSite = site.withNames({ ...site.names, ...namesOf(['item', ...site.names.list()]) });
    const [where, each] = (['where', 'each'] as const).map((key) =>
        definition[key] === undefined ? undefined : itemSite.at(key).expression(definition[key]),
    );
    const { pages } = host.settings.limits;
    const filter = paging && findFilter(split, outputs);
    const pager = paging && new Pager(paging, site.at('paging'), pages, filter);
    if (paging !== undefined) checkPaging(paging, site.at('paging'), used, filter);
    const streamBy = (key: string | undefined, ...place: string[]): Stream =>
        new Stream(definition, request, site, key === undefined ? undefined : site.at(...place).template(key), outer);
    const watermark =
        definition.watermark &&
        new Watermark(
            definition.watermark,
            site.at('watermark'),
            streamBy(definition.watermark.key, 'watermark', 'key'),
            paging,
            used,
        );
    const ownChanges =
        changedOnly &&
        new Changes(
            itemSite.at('changedOnly', 'key').expression(changedOnly.key),
            changedOnly.stream === undefined
                ? streamBy(definition.watermark?.key, 'watermark', 'key')
                : streamBy(changedOnly.stream, 'changedOnly', 'stream'),
        );
    const changes = host.ignoresWatermarks ? undefined : ownChanges;
    const remembers = (watermark ?? changes) !== undefined && !host.ignoresWatermarks;
    const scan = streams
        ? new Scan(definition, where && ((call, item): boolean => isWanted(where, call, item)), changes)
        : undefined;
    const [cursors, history] = [new Cursors(host), new History(host)];
    return {
        findItems,
        findUnparsed,
        where,
        each,
        chunk,
        pager,
        scan,
        watermark,
        changes,
        remembers,
        cursors,
        history,
    };
}
