import { randomUUID } from 'node:crypto';
import { BoundedMap } from '../base/bounded-map';
import { stringifyJson } from '../language/json';
import type { Runtime } from '../loading/load';
import { partsOf, STATE_KINDS, type StateEntry, StateOperations } from '../runtime/memory/operations';
import { redact } from '../runtime/redact';
import type { Done } from './actions';
import {
    type ApiCall,
    choiceIn,
    notFound,
    onlyFields,
    orNotFound,
    Refusal,
    type Routes,
    searchIn,
    textField,
} from './api';
import { messageView } from './masking';
import type { EntryRow, EntryView, Page } from './stored-views';
import { PAGE_SIZE } from './views';

const LONGEST_PREVIEW = 120;
const MOST_ALIASES = 2000;
const ALIAS = 'masked:';

/** Watermarks, caches, `once` keys and maps. */
class State {
    /** The ids that hold a secret, by what the page gets in their place. */
    private readonly aliases = new BoundedMap<string, string>(MOST_ALIASES);

    public constructor(private readonly runtime: () => Runtime) {}

    private get operations(): StateOperations {
        return new StateOperations(this.runtime().host);
    }

    public async list(query: URLSearchParams): Promise<Page<EntryRow>> {
        const [kind, text] = [choiceIn(query, 'kind', STATE_KINDS), searchIn(query)];
        const after = this.idOf(query.get('after') ?? '');
        const { entries, next } = await this.operations.search({ kind, text, after, limit: PAGE_SIZE });
        return {
            rows: Array.from(entries, ([id, entry]) => this.rowOf(id, entry)),
            next: next === undefined ? undefined : { id: this.aliasOf(next) },
        };
    }

    public async show(given: string): Promise<EntryView> {
        const id = this.idOf(given);
        const { secrets } = this.runtime().host;
        const { version } = await orNotFound(() => this.operations.require(id));
        const entry = await orNotFound(() => this.operations.get(id));
        const { value, caseId, expiresAt } = entry;
        return {
            ...this.rowOf(id, entry),
            holder: caseId === undefined ? undefined : { id: caseId },
            expiresAt,
            value: value === undefined ? undefined : messageView(stringifyJson(value), {}, secrets),
            version: { id: String(version) },
        };
    }

    /** It is refused once the entry has changed, so that a late click cannot remove what the first one led to. */
    public async reset({ id, fields }: ApiCall): Promise<Done> {
        onlyFields(fields, 'version');
        const { kind, node, key, version, holder } = await this.show(id);
        const isShown = textField(fields, 'version') === version.id;
        if (!isShown || !(await this.operations.delete(this.idOf(id), Number(version.id))))
            throw new Refusal(409, 'The entry has changed since it was shown. Refresh, and look at it again.');
        return { did: 'reset an entry', node, caseId: holder?.id ?? key, details: { kind, key } };
    }

    public async emptyCache({ id }: ApiCall): Promise<Done> {
        const { kind, node, user, local } = await this.show(id);
        if (kind !== 'cache') throw new Refusal(400, 'Only a cache is emptied here. "state delete --all" does others.');
        const prefix = `${local ? 'trial:' : ''}cache:${node}${user === undefined ? '' : `@${user}`}:`;
        const count = await this.operations.deleteAll(prefix);
        return { did: 'emptied a cache', node, caseId: prefix, details: { count: String(count) }, view: { count } };
    }

    private rowOf(id: string, { kind, status, value }: StateEntry): EntryRow {
        const { isTrial, name, user, key } = partsOf(id);
        const text = value === undefined ? '' : stringifyJson(value);
        return {
            ...{ id: this.aliasOf(id), kind, node: name, user, local: isTrial, state: status },
            key: redact(key, this.runtime().host.secrets.credentials),
            preview: text.length > LONGEST_PREVIEW ? `${text.slice(0, LONGEST_PREVIEW)}…` : text,
        };
    }

    private aliasOf(id: string): string {
        const { secrets } = this.runtime().host;
        const { key } = partsOf(id);
        if (secrets.mask(id) === id && redact(key, secrets) === key) return id;
        const known = [...this.aliases].find(([, other]) => other === id)?.[0];
        const alias = known ?? ALIAS + randomUUID();
        this.aliases.set(alias, id);
        return alias;
    }

    private idOf(given: string): string {
        if (!given.startsWith(ALIAS)) return given;
        return this.aliases.get(given) ?? notFound('This link is too old. Find the entry in the list again.');
    }
}

export function stateRoutes(runtime: () => Runtime): Routes {
    const state = new State(runtime);
    return {
        'GET entries': ({ query }) => state.list(query),
        'GET entries/:id': ({ id }) => state.show(id),
        'POST entries/:id/reset': (call) => state.reset(call),
        'POST entries/:id/empty': (call) => state.emptyCache(call),
    };
}
