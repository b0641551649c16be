import { nameOfPair } from '../auth/request';
import { type ApiDefinition, type EffectDefinition, type StanzaDefinition } from '../config/effect';
import { findKey } from '../config/normalise';
import type { Site } from '../config/site';
import { toText } from '../language/json';
import { indexInText } from '../language/template';
import { isRecord, setField, type Value, type ValueRecord } from '../language/value';

/** The specification's default; its other two stanzas say what holds when none fits. */
const DEFAULT_STANZA: StanzaDefinition = { status: [200, 201, 202, 203, 204, 205, 206, 207, 208], continuation: 'ok' };

export interface Api {
    readonly id: string;
    readonly definition: ApiDefinition;
    readonly site: Site;
}

const HEADER_ARGUMENT = /^header#/i;

/** What a content type says of the format, and the kinds of body that are written in it. */
const FORMATS = [
    [/json/i, ['json', 'graphql']],
    [/xml/i, ['xml', 'soap']],
    [/urlencoded/i, ['form']],
    [/multipart/i, ['multipart']],
] as const;

/** Keys of the effect that are as naturally written beside the URL. */
const LIFTED = /^(?:allowedHosts|idempotent|idempotencyHeader|idempotencyParameter)$/i;

export function withLiftedKeys(raw: Value): Value {
    if (!isRecord(raw)) return raw;
    const outer = findKey(raw, 'implementation') ?? '';
    const implementation = raw[outer];
    if (!isRecord(implementation)) return raw;
    const inner = findKey(implementation, 'arguments') ?? '';
    const written = implementation[inner];
    if (!isRecord(written) || !Object.keys(written).some((key) => LIFTED.test(key))) return raw;
    const entries = Object.entries(written);
    const lifted = entries.filter(([key]) => LIFTED.test(key) && findKey(raw, key) === undefined);

    const others = Object.fromEntries(entries.filter((entry) => !lifted.includes(entry)));
    return { ...raw, ...Object.fromEntries(lifted), [outer]: { ...implementation, [inner]: others } };
}

/** The effect's own keys, and its API's for those it lacks. */
export function withApiDefaults(effect: EffectDefinition, api: Api | undefined): EffectDefinition {
    if (api === undefined) return effect;
    const { application, allowedHosts, idempotencyHeader, retry, rateLimit, paging, authentication } = api.definition;
    return {
        application,
        allowedHosts,
        idempotencyHeader,
        idempotencyParameter: api.definition.idempotencyParameter,
        paging: effect.split === undefined ? undefined : paging,
        rateLimit: rateLimit && { key: api.id, ...rateLimit },
        ...effect,
        retry: { ...retry, ...effect.retry },
        implementation: effect.implementation && { authentication, ...effect.implementation },
    };
}

function readsBytes({ transformer = '', arguments: given }: StanzaDefinition): boolean {
    const hasEncoding = isRecord(given) && findKey(given, 'encoding') !== undefined;
    return /^xlsx$/i.test(transformer) || (/^(?:csv|jsonl)$/i.test(transformer) && hasEncoding);
}

/** The arguments as the core effect reads them: `header#Name` among `headers`, and the API's defaults filled in. */
export function argumentsOf(effect: EffectDefinition, api: Api | undefined, site: Site): Value | undefined {
    const written = effect.implementation?.arguments ?? {};
    if (!isRecord(written)) return written;
    const merged: ValueRecord = {};
    let headers: ValueRecord | undefined;
    for (const key of Object.keys(written)) {
        const name = key.replace(HEADER_ARGUMENT, '');
        setField(name === key ? merged : (headers ??= {}), name, written[key] ?? null);
    }
    if (headers !== undefined) addDefaults(merged, 'headers', headers);
    // A reply is decoded before a stanza sees it, which would damage a workbook or text in another encoding.
    const isHttp = /^Http\./i.test(effect.implementation?.id ?? '');
    if (isHttp && (effect.outputs ?? api?.definition.outputs)?.some(readsBytes))
        merged[findKey(merged, 'binary') ?? 'binary'] ??= true;
    if (api === undefined) return merged;

    const { baseUrl, accept, timeout, headers: shared = {}, query = {} } = api.definition;
    const has = (key: string): boolean => findKey(merged, key) !== undefined;
    const urlKey = findKey(merged, 'url') ?? 'url';
    const url = merged[urlKey] ?? '';
    const inUrl = splitUrl(toText(url))[1].split('&').map(nameOfPair);
    addDefaults(merged, 'headers', shared, (name, value) => overridesHeader(has, name, toText(value)));
    addDefaults(merged, 'query', query, (name) => inUrl.includes(name));
    if (accept !== undefined && !has('accept')) merged.accept = accept;
    if (timeout !== undefined && !has('timeout')) merged.timeout = timeout;
    if (baseUrl !== undefined && typeof url === 'string' && !isAbsolute(url, site))
        merged[urlKey] = joinUrl(baseUrl, url);
    return merged;
}

/** Only configuration can make it so. A message's value at the start stays a part of the path. */
function isAbsolute(url: string, site: Site): boolean {
    const configured = /^\$\((?:env|file):[^)]*\)/.exec(url)?.[0];
    return /^\s*https?:\/\//i.test(configured === undefined ? url : site.peek(configured));
}

function splitUrl(url: string): [path: string, query: string] {
    const mark = indexInText(url, '?');
    return mark < 0 ? [url, ''] : [url.slice(0, mark), url.slice(mark + 1)];
}

function joinUrl(baseUrl: string, url: string): string {
    const [[base, shared], [own, query]] = [splitUrl(baseUrl), splitUrl(url)];
    const path = own === '' ? base : `${base.replace(/\/$/, '')}/${own.replace(/^\//, '')}`;
    const pairs = [shared, query].filter((text) => text !== '').join('&');
    return pairs === '' ? path : `${path}?${pairs}`;
}

/** An effect also names a media type by `accept`, by `contentType`, and by a body in another format. */
function overridesHeader(has: (argument: string) => boolean, name: string, value: string): boolean {
    if (name.toLowerCase() !== 'content-type') return name.toLowerCase() === 'accept' && has('accept');
    const isKnown = FORMATS.some(([type]) => type.test(value));
    const written = FORMATS.find(([, kinds]) => kinds.some(has));
    return has('contentType') || (isKnown && written !== undefined && !written[0].test(value));
}

function addDefaults(
    target: ValueRecord,
    name: string,
    defaults: ValueRecord,
    isOverridden?: (field: string, value: Value) => boolean,
): void {
    const key = findKey(target, name) ?? name;
    const written = target[key] ?? {};
    // A whole placeholder, as in `"query": "$(rest)"`, is spread beside the defaults.
    const own = typeof written === 'string' ? { '...': written } : written;
    const lacking = isRecord(own)
        ? Object.entries(defaults).filter(
              ([field, value]) => findKey(own, field) === undefined && !isOverridden?.(field, value),
          )
        : [];
    if (isRecord(own) && lacking.length > 0) target[key] = { ...own, ...Object.fromEntries(lacking) };
}

/**
 * An API's stanzas with a `match` come first, since they catch errors inside a 200 that the effect would accept.
 * Its other stanzas come last, so that the effect can say what a status means for it.
 */
export function stanzasOf(effect: EffectDefinition, site: Site, api: Api | undefined): [StanzaDefinition, Site][] {
    const placed = (stanzas: StanzaDefinition[] | undefined, parent: Site): [StanzaDefinition, Site][] =>
        (stanzas ?? []).map((stanza, index) => [stanza, parent.at('outputs', index)]);
    const own = placed(effect.outputs, site);
    const fallback = own.length === 0 ? placed([DEFAULT_STANZA], site) : [];
    if (api === undefined) return [...own, ...fallback];
    const shared = placed(api.definition.outputs, api.site);
    // One that fails or repeats every reply is meant for those that are not a success.
    const isLastResort = ([{ status, match, continuation = 'ok', result }]: [StanzaDefinition, Site]): boolean =>
        status.length === 0 && !match && (continuation !== 'ok' || result !== undefined);
    return [
        ...shared.filter(([stanza]) => stanza.match),
        ...own,
        ...shared.filter((entry) => !entry[0].match && !isLastResort(entry)),
        ...fallback,
        ...shared.filter(isLastResort),
    ];
}
