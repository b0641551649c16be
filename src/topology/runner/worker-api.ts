import { randomBytes } from 'node:crypto';
import { EffectError } from '../../base/errors';

export type StoredDocument = Record<string, unknown>;

interface Filter {
    readonly ids?: unknown[];
    readonly users?: unknown[];
    readonly sdks?: unknown[];
    readonly apps?: unknown[];
    readonly names?: unknown[] | { nin?: unknown[] };
    readonly enabled?: boolean | null;
    readonly deleted?: boolean | null;
    readonly expires?: string;
    readonly nonEncrypted?: Record<string, unknown>;
}

function matchesInstall(install: StoredDocument, { names, enabled, expires, nonEncrypted = {} }: Filter): boolean {
    const settings = (install.nonEncryptedSettings ?? {}) as StoredDocument;
    const allows = (wanted: unknown, value: unknown): boolean =>
        (typeof wanted === 'object' && wanted !== null ? Object.values(wanted).flat() : [wanted]).includes(value);
    return (
        (Array.isArray(names) ? names.includes(install.key) : !names?.nin?.includes(install.key)) &&
        // As on the real service, `enabled: false` filters nothing.
        (enabled === null || enabled === false || install.enabled === true) &&
        (expires === undefined || (typeof install.expires === 'string' && install.expires <= expires)) &&
        Object.entries(nonEncrypted).every(([name, wanted]) => allows(wanted, settings[name]))
    );
}

function matches(collection: string, document: StoredDocument, filter: Filter | undefined): boolean {
    if (filter === undefined) return !document.deleted;
    const within = (list: unknown[] | undefined, field: string): boolean => list?.includes(document[field]) ?? true;
    return (
        (filter.deleted === true || !document.deleted) &&
        within(filter.ids, '_id') &&
        within(filter.users, 'user') &&
        within(filter.sdks, 'sdk') &&
        within(filter.apps, 'application') &&
        (collection !== 'ApplicationInstall' || matchesInstall(document, filter))
    );
}

// The SDK writes "undefined" for a parameter that it leaves out.
function parameter(query: URLSearchParams, name: string): unknown {
    const text = query.get(name);
    return text === null || text === 'undefined' ? undefined : (JSON.parse(text) ?? undefined);
}

/** The collections of Orchesty's worker-api, in memory. */
export class Documents {
    private readonly stored = new Map<string, StoredDocument[]>([
        ['ApplicationInstall', []],
        ['Webhook', []],
    ]);

    public constructor(private readonly nodes: () => StoredDocument[]) {}

    public find(collection: string, query = new URLSearchParams()): StoredDocument[] {
        const filter = parameter(query, 'filter') as Filter | undefined;
        const sorter = parameter(query, 'sorter') as { created?: string } | undefined;
        const paging = parameter(query, 'paging') as { offset?: number; limit?: number } | undefined;
        const found = this.all(collection).filter((document) => matches(collection, document, filter));
        if (sorter !== undefined && sorter.created !== 'asc') found.reverse();
        return paging === undefined ? found : found.slice(paging.offset).slice(0, paging.limit ?? 100);
    }

    public save(collection: string, documents: StoredDocument[]): void {
        const all = this.all(collection);
        for (const { _id: id, ...fields } of documents) {
            const index = all.findIndex(({ _id }) => _id === id);
            if (index >= 0) all[index] = { ...all[index], ...fields };
            else if (!id) all.push({ _id: randomBytes(12).toString('hex'), ...fields });
        }
    }

    public remove(collection: string, query: URLSearchParams): number {
        if (parameter(query, 'filter') === undefined) throw new EffectError('input', 'Empty filter is not supported.');
        const found = this.find(collection, query);
        for (const document of found) document.deleted = new Date().toISOString();
        return found.length;
    }

    private all(collection: string): StoredDocument[] {
        const documents = collection === 'Node' ? this.nodes() : this.stored.get(collection);
        if (documents === undefined) throw new EffectError('input', `Unsupported document [${collection}]`);
        return documents;
    }
}
