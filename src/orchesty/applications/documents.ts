import { EffectError, messageOf } from '../../base/errors';
import type { Settings } from '../../base/settings';
import { Transport } from '../../http/transport';
import type { HttpResponse } from '../../http/types';
import { type WorkerApi, workerApiOf } from '../worker-api';

type Collection = 'ApplicationInstall' | 'Webhook';

export interface Document {
    readonly _id: string;
    /** The name of the worker that it belongs to. Only Orchesty 3.0 writes it. */
    readonly sdk?: string;
}

const TIMEOUT_MS = 10_000;

/** Two workers may each have an application of one name. A document from before 3.0 belongs to whoever asks. */
export function belongsTo(worker: string | undefined): (document: Document) => boolean {
    return ({ sdk }) => worker === undefined || !sdk || sdk === worker;
}

/**
 * The platform's documents, through worker-api. The SDK's repositories are not used: they put a filter into the URL
 * unencoded, take a refused write for a good one, and may answer from a cache.
 */
export class Documents {
    private readonly api: WorkerApi | undefined;
    private readonly transport: Transport;

    public constructor(settings: Settings) {
        this.api = workerApiOf(settings);
        this.transport = new Transport(settings);
    }

    public async find<Found extends Document>(collection: Collection, filter: object): Promise<Found[]> {
        const found = await this.send('GET', collection, filter);
        if (Array.isArray(found)) return found as Found[];
        throw new EffectError('configuration', 'WORKER_API_HOST does not answer as worker-api does.');
    }

    /** With an `_id`, only the given fields change. */
    public async save(collection: Collection, document: object): Promise<void> {
        await this.send('POST', collection, undefined, JSON.stringify([document]));
    }

    public async remove(collection: Collection, id: string): Promise<void> {
        await this.send('DELETE', collection, {
            ids: [id],
            ...(collection === 'ApplicationInstall' && { enabled: null }),
        });
    }

    public close(): Promise<void> {
        return this.transport.close();
    }

    private async send(method: string, collection: Collection, filter?: object, body?: string): Promise<unknown> {
        if (this.api === undefined)
            throw new EffectError('configuration', 'Applications need WORKER_API_HOST, which is not set.');
        const { origin, basePath, headers } = this.api;
        const query =
            filter === undefined ? '' : `?${new URLSearchParams({ filter: JSON.stringify(filter) }).toString()}`;
        let response: HttpResponse;
        try {
            response = await this.transport.send({
                method,
                origin,
                path: `${basePath}/document/${collection}${query}`,
                headers,
                body,
                timeoutMs: TIMEOUT_MS,
            });
        } catch (error) {
            throw new EffectError('store', `worker-api is not available: ${messageOf(error)}`);
        }
        const { status } = response;
        if (status === 401 || status === 403)
            throw new EffectError('configuration', `worker-api refuses ORCHESTY_API_KEY (status ${status}).`);
        if (status === 404)
            throw new EffectError('configuration', 'WORKER_API_HOST does not answer as worker-api does.');
        // It answers 400 when its database is down.
        if (status !== 200) throw new EffectError('store', `worker-api is not available: it answered ${status}.`);
        try {
            return JSON.parse(response.body.toString());
        } catch {
            return undefined;
        }
    }
}
