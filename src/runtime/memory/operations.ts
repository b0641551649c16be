import { digest } from '../../base/digest';
import { EffectError } from '../../base/errors';
import { choices } from '../../base/suggest';
import { DURATION_FORM, millisecondsOf } from '../../config/memory';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { isRecord, type Value } from '../../language/value';
import type { FoundEntry, ListedEntry } from '../../store/entries-listing';
import type { Host } from '../host';
import { seenStreamOf } from '../lists/changes';
import { redact } from '../redact';
import { checkMessageSize } from '../running/message';
import { type ListState, parseListState } from './collect';
import { DEDUPE_TTL } from './dedupe';
import { entryText, type Holder, parseEntry, valueOf } from './entry';
import { CACHE_TTL } from './index';
import { shortKey } from './keys';
import { type Search, searchEntries } from './search';

/** The store's other entries, such as tokens, are never shown. */
export const STATE_KINDS = ['cache', 'changed', 'collect', 'dedupe', 'map', 'once', 'state', 'watermark'] as const;
const TRIAL = 'trial:';
const PREFIXES = ['', TRIAL].flatMap((trial) => STATE_KINDS.map((kind) => `${trial}${kind}:`)).sort();
const ID = /^(trial:)?(\w+):([^:]+)(?::(.*))?$/s;
const ID_FORM = `An id is KIND:NAME:KEY, as "state list" shows it, and KIND is ${choices([...STATE_KINDS])}.`;
const MAX_LISTED_LENGTH = 4096;
export const MAX_PAGE = 1000;

export type StateKind = (typeof STATE_KINDS)[number];

export interface StateEntry {
    readonly id: string;
    readonly kind: StateKind;
    /** Why it has no value. */
    readonly status?: 'running' | 'uncertain' | 'unfinished';
    /** The case that holds the key meanwhile. */
    readonly caseId?: string;
    /** With secrets masked. A list leaves a long one out. */
    readonly value?: Value;
    readonly expiresAt?: number;
}

export interface StateFilter {
    /** How the ids start. */
    readonly prefix?: string;
    /** The `next` of the page before. */
    readonly after?: string;
    readonly limit: number;
}

function kindOf(id: string): StateKind {
    const kind = STATE_KINDS.find((known) => known === ID.exec(id)?.[2]);
    if (kind !== undefined) return kind;
    throw new EffectError('input', `"${id}" is not an id. ${ID_FORM}`);
}

/** What an id is made of. `user` is encoded as in a URL. */
export function partsOf(id: string): { isTrial: boolean; name: string; user: string | undefined; key: string } {
    const [, trial, , owner = '', key = ''] = ID.exec(id) ?? [];
    const [name = '', user] = owner.split('@');
    return { isTrial: trial !== undefined, name, user, key };
}

function statusOf({ hasEnded, isUncertain }: Holder): StateEntry['status'] {
    return hasEnded ? (isUncertain ? 'uncertain' : 'unfinished') : 'running';
}

/** What operators see and change of the store: watermarks, keys, maps and the state of processes. */
export class StateOperations {
    public constructor(private readonly host: Host) {}

    /** A page costs the same wherever it lies, however much the store holds. */
    public async list(filter: StateFilter): Promise<{ entries: StateEntry[]; next?: string }> {
        const { prefix = '' } = filter;
        if (!PREFIXES.some((known) => known.startsWith(prefix) || prefix.startsWith(known)))
            throw new EffectError('input', `No id starts with "${prefix}". ${ID_FORM}`);
        const limit = Math.min(Math.max(filter.limit, 1), MAX_PAGE);
        const rows = await this.rows({ ...filter, limit: limit + 1 });
        const page = rows.slice(0, limit);
        const entries = page.map((row) => this.view(row, row.value.length < MAX_LISTED_LENGTH));
        return { entries, next: rows.length > limit ? page.at(-1)?.key : undefined };
    }

    /** The entries come by their ids, which are not masked. */
    public async search(
        search: Search & { readonly kind?: StateKind },
    ): Promise<{ entries: Map<string, StateEntry>; next?: string }> {
        const kinds = PREFIXES.filter((prefix) => search.kind === undefined || kindOf(`${prefix}x`) === search.kind);
        const { rows, next } = await searchEntries(this.host.store.entryListing, kinds, search, MAX_LISTED_LENGTH);
        return {
            entries: new Map(rows.map((row) => [row.key, this.view(row, row.value.length < MAX_LISTED_LENGTH)])),
            next,
        };
    }

    public async get(id: string): Promise<StateEntry> {
        return this.view(await this.require(id), true);
    }

    /** Gives the id that it has written. */
    public async set(given: string, value: Value, ttl?: string): Promise<string> {
        const { entries, settings, offline } = this.host;
        const kind = kindOf(given);
        // Only the worker can make the digest that a watermark's id ends in.
        const present = kind === 'watermark' ? await this.require(given) : await this.find(given);
        const id = present?.key ?? this.newId(given);
        const lifetime = ttl ?? { cache: CACHE_TTL, dedupe: DEDUPE_TTL }[kind as string];
        const keepMs = lifetime === undefined ? undefined : millisecondsOf(lifetime);
        if (lifetime !== undefined && keepMs === undefined)
            throw new EffectError('input', `"${lifetime}" is not ${DURATION_FORM}.`);
        if (kind === 'changed' || kind === 'collect')
            throw new EffectError('input', `Only the worker writes "${kind}:" entries.`);
        if (kind === 'state' && !isRecord(value))
            throw new EffectError('input', 'The state of a process must be a JSON object.');

        const text = stringifyJson(value);
        checkMessageSize(text, settings.limits);
        const until = keepMs === undefined ? undefined : Date.now() + keepMs;
        await this.forgetWith(kind, id);
        await entries.set(id, kind === 'cache' || kind === 'once' ? entryText({ text, until }) : text, keepMs);
        if (kind === 'cache' && !offline) await this.host.localCache.dropEverywhere();
        return id;
    }

    /** Gives the id that it has removed. It is empty when the entry no longer has `version`, and so stays. */
    public async delete(given: string, version?: number): Promise<string> {
        const { key } = await this.require(given);
        if (kindOf(key) === 'collect')
            throw new EffectError('input', 'A list of "Collect" cannot be deleted, since its bodies would be lost.');
        if (version === undefined) await this.remove([key]);
        else if (await this.host.entries.delete(key, version)) await this.forgetWith(kindOf(key), key);
        else return '';
        if (kindOf(key) === 'cache') await this.host.localCache.dropEverywhere();
        return key;
    }

    /** Removes the entries of one kind that start with `prefix`, and gives their number. */
    public async deleteAll(prefix: string): Promise<number> {
        if (prefix !== TRIAL && !PREFIXES.some((known) => prefix.startsWith(known) && known !== 'collect:'))
            throw new EffectError('input', 'Name one kind at least, as in "cache:" or "cache:crm.find:".');
        let count = 0;
        for (let after: string | undefined = ''; after !== undefined;) {
            const keys: string[] = (await this.rows({ prefix, after, limit: MAX_PAGE })).map(({ key }) => key);
            await this.remove(keys);
            count += keys.length;
            after = keys.at(-1);
        }
        if (count > 0 && prefix.startsWith('cache:')) await this.host.localCache.dropEverywhere();
        return count;
    }

    /** Lets the `maxWait` of every open list pass. False when there is none. */
    public async expireLists(): Promise<boolean> {
        const rows = await this.host.store.entryListing.page('collect:', '', MAX_PAGE, MAX_LISTED_LENGTH);
        const open = rows.filter(({ value }) => parseListState(value)?.taker === undefined);
        for (const { key, value } of open)
            await this.host.entries.set(key, JSON.stringify({ ...parseListState(value), due: 0 }));
        return open.length > 0;
    }

    private async rows({ prefix = '', after = '', limit }: StateFilter): Promise<ListedEntry[]> {
        const rows: ListedEntry[] = [];
        for (const known of PREFIXES) {
            const from = known.startsWith(prefix) ? known : prefix.startsWith(known) ? prefix : undefined;
            if (from === undefined || rows.length === limit) continue;
            rows.push(
                ...(await this.host.store.entryListing.page(from, after, limit - rows.length, MAX_LISTED_LENGTH)),
            );
        }
        return rows;
    }

    /** A watermark may go by its node alone, and a case's state by the case id. */
    private async find(id: string): Promise<FoundEntry | undefined> {
        const { entryListing } = this.host.store;
        const kind = kindOf(id);
        const exact = await entryListing.find(id);
        if (exact !== undefined) return exact;
        if (kind !== 'watermark' && kind !== 'changed')
            return ID.exec(id)?.[4] === undefined ? undefined : entryListing.find(this.newId(id));
        const [only, second] = await this.rows({ prefix: `${id}:`, limit: 2 });
        if (second === undefined) return only && entryListing.find(only.key);
        throw new EffectError('input', `"${id}" has several entries. "state list ${id}" shows their ids.`);
    }

    public async require(id: string): Promise<FoundEntry> {
        const found = await this.find(id);
        if (found === undefined) throw new EffectError('input', `The store has no entry "${id}".`);
        return found;
    }

    private newId(id: string): string {
        const [, trial = '', kind = '', name = '', key] = ID.exec(id) ?? [];
        if (kind === 'state') return key === undefined ? id : `${trial}state:${name}:${digest(key)}`;
        if (!key) throw new EffectError('input', `"${id}" lacks its key. Write ${kind}:${name}:KEY.`);
        return `${trial}${kind}:${name}:${shortKey(key)}`;
    }

    private async remove(ids: readonly string[]): Promise<void> {
        for (const id of ids) await this.forgetWith(kindOf(id), id);
        await Promise.all(ids.map((id) => this.host.entries.delete(id)));
    }

    /** What would otherwise keep back items that the operator means to have again. */
    private async forgetWith(kind: StateKind, id: string): Promise<void> {
        const { store, entries } = this.host;
        if (kind === 'changed') await store.seen.forget(seenStreamOf(id));
        if (kind === 'watermark') await entries.delete(id.replace('watermark:', 'carryover:watermark:'));
    }

    private view({ key, value: text, expiresAt }: ListedEntry, isWhole: boolean): StateEntry {
        const { secrets } = this.host;
        const kind = kindOf(key);
        const entry = { id: secrets.mask(key), kind, expiresAt: expiresAt ?? undefined };
        if (!isWhole) return entry;
        const keyed = kind === 'cache' || kind === 'once' ? parseEntry(text) : undefined;
        if (keyed?.holder !== undefined)
            return { ...entry, status: statusOf(keyed.holder), caseId: keyed.holder.caseId };
        const value = (keyed ? valueOf(keyed, Infinity) : Payload.ofText(text, true, Infinity)).value();
        if (kind !== 'collect') return { ...entry, ...redact({ value }, secrets.credentials) };
        const { count, due, taker } = value as unknown as ListState;
        return { ...entry, value: taker === undefined ? { count, due: new Date(due).toISOString() } : { count: 0 } };
    }
}
