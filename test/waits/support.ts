import { request } from 'undici';
import { startApi } from '../support/api';
import { afterTest, eventually } from '../support/cleanup';
import { type NodeReply, startEffects } from '../support/worker';

export const KEY = 'node-key-1234';
export const RESUME = { topology: 'orders', node: 'resume' };

export function receive(args: object = {}, more: object = {}) {
    const fields = { text: 'string', pages: 'number', scan: 'file' };
    return { implementation: { id: 'Receive.Http', arguments: { app: 'shop', key: KEY, fields, ...args } }, ...more };
}

export function webhook(args: object = {}, more: object = {}) {
    const defaults = { app: 'shop', contentType: 'application/json', field: 'payment' };
    return { implementation: { id: 'Receive.Webhook', arguments: { ...defaults, ...args } }, ...more };
}

/** The effects `start`, which posts `{ notify }` to `url`, and `wait`, which it awaits. */
export function awaiting(url: string, waitArgs: object = {}, more: object = {}, args: object = {}) {
    const implementation = { id: 'Http.Post', arguments: { url, json: { notify: '$(callbackUrl)' }, ...args } };
    return { effects: { wait: webhook(waitArgs), start: { await: 'wait', implementation, ...more } } };
}

export async function send(url: string, method = 'GET', body?: string | Buffer, headers: Record<string, string> = {}) {
    const response = await request(url, { method: method as 'GET', body, headers });
    const text = await response.body.text();
    const keys: string[] = response.statusCode === 200 || !text ? [] : JSON.parse(text).errors.map((it: any) => it.key);
    return { status: response.statusCode, headers: response.headers, text, keys };
}

export const postJson = (url: string, body: unknown = {}) =>
    send(url, 'POST', typeof body === 'string' ? body : JSON.stringify(body), { 'content-type': 'application/json' });

export const postForm = (url: string, form: string | Buffer | Record<string, string>, charset = '') =>
    send(url, 'POST', typeof form === 'string' || Buffer.isBuffer(form) ? form : String(new URLSearchParams(form)), {
        'content-type': `application/x-www-form-urlencoded${charset}`,
    });

export async function postMultipart(url: string, parts: [string, string | File][]) {
    const form = new FormData();
    for (const [name, value] of parts) form.append(name, value);
    const encoded = new Response(form);
    const headers = { 'content-type': encoded.headers.get('content-type')! };
    return send(url, 'POST', Buffer.from(await encoded.arrayBuffer()), headers);
}

export const caseOf = (reply: NodeReply): string => reply.sent.headers['correlation-id'];
/** For `again`: the message comes back with another body, after a loop or an operator's edit. */
export const withBody = ({ code, headers, sent }: NodeReply, body: string) =>
    ({ code, headers, sent: { ...sent, body } }) as NodeReply;
export const notesOf = (reply: NodeReply): string[] => JSON.parse(reply.headers['effect-notes'] ?? '[]');

/** A worker, and a stand-in for the starting point that records the tokens it is given. */
export async function startWaits(config: unknown, options: Parameters<typeof startEffects>[1] = {}) {
    const platform = { status: 200 };
    const startingPoint = await startApi(() => ({ status: platform.status, json: {} }));
    const worker = await startEffects(config, {
        ...options,
        env: { STARTING_POINT_URL: startingPoint.url, ...options.env },
    });
    let taken = 0;
    return {
        ...worker,
        platform,
        posts: startingPoint.requests,
        operations: worker.runtime.waits.operations,
        /** The URL of the wait that opened last. */
        lastUrl: () => worker.observations.flatMap((seen) => (seen.type === 'wait' ? seen.callbackUrl : [])).at(-1)!,
        urlFor: (caseId: string, node = 'wait', key = KEY) =>
            `${worker.callbackUrl}/receive/shop/${node}?processInstanceId=${caseId}&key=${key}`,
        /** The body of the next run that the worker asks for. */
        nextToken: async () =>
            (await eventually(() => startingPoint.requests[taken] && startingPoint.requests[taken++])).body,
    };
}

/** Moves the clock that waits read, for the rest of the test. */
export function skipAhead(milliseconds: number) {
    const target = Date.now() + milliseconds;
    const start = performance.now();
    const spy = jest.spyOn(Date, 'now').mockImplementation(() => target + Math.floor(performance.now() - start));
    afterTest(() => spy.mockRestore());
}
