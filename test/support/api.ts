import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { afterTest } from './cleanup';

export interface Received {
    method: string;
    url: string;
    path: string;
    query: Record<string, string>;
    headers: IncomingHttpHeaders;
    body: string;
    bytes: Buffer;
}

/** `json` is serialised; `body` is sent as it is. */
export interface Answer {
    status?: number;
    headers?: Record<string, string | string[]>;
    json?: unknown;
    body?: string | Buffer;
}

/** A handler that returns nothing has taken over `response`, or leaves the request hanging. */
export type Handler = (request: Received, response: ServerResponse) => Answer | void | Promise<Answer | void>;

/** A real server on loopback. Given a list, it answers in that order and then repeats the last answer. */
export async function startApi(answers: Handler | Answer | Answer[] = { json: {} }) {
    const requests: Received[] = [];
    const list = [answers].flat();
    const server = createServer(async (incoming, response) => {
        const bytes = await buffer(incoming).catch(() => Buffer.alloc(0));
        const { method = '', url = '', headers } = incoming;
        const query = Object.fromEntries(new URLSearchParams(url.replace(/^[^?]*/, '')));
        const request = { method, url, path: url.split('?')[0]!, query, headers, body: bytes.toString(), bytes };
        const next = list[Math.min(requests.push(request), list.length) - 1]!;
        const answer = typeof next === 'function' ? await next(request, response) : next;
        if (!answer) return;
        const type = 'json' in answer ? { 'content-type': 'application/json' } : {};
        response.writeHead(answer.status ?? 200, { ...type, ...answer.headers });
        response.end('json' in answer ? JSON.stringify(answer.json) : answer.body);
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const { port } = server.address() as AddressInfo;
    const close = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
    afterTest(close);
    return { url: `http://127.0.0.1:${port}`, port, requests, close };
}

/** The URL of a loopback port that nothing listens on. */
export async function closedUrl() {
    const api = await startApi();
    await api.close();
    return api.url;
}
