import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../base/errors';
import type { Runner } from './runner';
import { answerStart, type Answer, type Call } from './starting-point';
import { Documents, type StoredDocument } from './worker-api';

export interface LocalServices {
    readonly url: string;
    /** The variables that point a worker here, and away from any real installation. */
    readonly environment: Readonly<Record<string, string | undefined>>;
    /** Until a runner is attached, the start routes answer 503. */
    attach(runner: Runner): void;
    close(): Promise<void>;
}

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

function accepted(data: unknown = ''): Answer {
    return { status: 200, json: { message: { status: 'OK', data } } };
}

function nodeDocuments(runner: Runner | undefined): StoredDocument[] {
    return (runner?.stations ?? []).map(({ ref: { id, name, type }, topologyId, node: { settings } }) => {
        const repeater = {
            enabled: true,
            hops: Number(settings?.repeaterHops ?? 0),
            interval: Number(settings?.repeaterInterval ?? 0),
        };
        const configs = settings?.repeaterEnabled === 'true' && { systemConfigs: JSON.stringify({ repeater }) };
        return { _id: id, name, topology: topologyId, type, enabled: true, deleted: false, ...configs };
    });
}

function answerDocuments({ request, url, body }: Call, documents: Documents): Answer {
    const collection = url.pathname.slice('/document/'.length);
    if (request.method === 'GET') return { status: 200, json: documents.find(collection, url.searchParams) };
    if (request.method === 'DELETE') return accepted({ deleted: documents.remove(collection, url.searchParams) });
    if (request.method !== 'POST') return { status: 404 };
    documents.save(collection, [JSON.parse(body) as StoredDocument | StoredDocument[]].flat());
    return accepted();
}

/** Orchesty's starting point and worker-api on one loopback port. Start it first, then the worker, then the runner. */
export async function startLocalServices(port = 0): Promise<LocalServices> {
    let runner: Runner | undefined;
    const documents = new Documents(() => nodeDocuments(runner));
    const answer = async (request: IncomingMessage): Promise<Answer> => {
        // A web page can reach loopback too, and must neither start runs nor read installs.
        if (request.headers.origin !== undefined || !LOOPBACK_HOST.test(request.headers.host ?? ''))
            return { status: 403 };
        const call = { request, url: new URL(request.url ?? '', 'http://localhost'), body: await text(request) };
        const { pathname } = call.url;
        if (pathname.startsWith('/document/')) return answerDocuments(call, documents);
        if (pathname.startsWith('/metrics/') || pathname === '/logger/logs') return accepted();
        return runner === undefined ? { status: 503 } : answerStart(call, runner, documents);
    };
    const server = createServer((request, response) => {
        void answer(request)
            .catch((error: unknown) => ({ status: 400, json: { message: { error: messageOf(error) } } }))
            .then(({ status, json }) => {
                response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' });
                response.end(json === undefined ? undefined : JSON.stringify(json));
            });
    });
    await once(server.listen(port, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return {
        url,
        environment: { STARTING_POINT_URL: url, WORKER_API_HOST: url, BACKEND_URL: url, TENANT_ID: undefined },
        attach(attached) {
            runner = attached;
        },
        close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
    };
}
