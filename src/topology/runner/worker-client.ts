import { Agent, request } from 'node:http';
import type { NodeRef, Clock, Headers, Message, Reply } from './types';

const CALL_TIMEOUT_MS = 60_000;

export function parseLeniently(text: string): unknown {
    try {
        return JSON.parse(text);
    } catch {
        return undefined;
    }
}

/** Like the bridge, takes whatever is not `{headers, body}` for empty. */
export function toMessage(envelope: unknown): Message {
    const { headers, body } = (envelope ?? {}) as { headers?: unknown; body?: unknown };
    const isMap = typeof headers === 'object' && headers !== null && !Array.isArray(headers);
    return { headers: isMap ? (headers as Headers) : {}, body: typeof body === 'string' ? body : '' };
}

export class WorkerClient {
    // With a timeout the agent heeds the server's keep-alive hint, and never picks a socket that is closing.
    private readonly agent = new Agent({ keepAlive: true, maxSockets: 128, timeout: CALL_TIMEOUT_MS });
    private readonly origin: URL;

    public constructor(
        url: string,
        private readonly clock: Clock,
    ) {
        this.origin = new URL(url);
    }

    /** The bridge's call: no content type and no credentials. Rejects when no answer comes. */
    public async call({ type, name }: NodeRef, { headers, body }: Message): Promise<Reply> {
        const segment = encodeURI(name);
        const path = type === 'custom' ? `/custom-node/${segment}/process` : `/${type}/${segment}/action`;
        const { status, json } = await this.post(path, { headers, body });
        return { status, ...toMessage(json) };
    }

    /** The `limiter-key` that the starting point gives a run. A run starts without one if this fails. */
    public async applicationLimits(worker: string | undefined, user: string, applications: string[]): Promise<string> {
        const path = `/applications${worker === undefined ? '' : `/sdk/${encodeURIComponent(worker)}`}/limits`;
        const headers = { 'content-type': 'application/json' };
        const reply = await this.post(path, { user, applications }, headers).catch(() => undefined);
        return Array.isArray(reply?.json) ? reply.json.join(';') : '';
    }

    public close(): void {
        this.agent.destroy();
    }

    private post(path: string, content: unknown, headers = {}): Promise<{ status: number; json: unknown }> {
        return new Promise((resolve, reject) => {
            const call = request(this.origin, { method: 'POST', path, headers, agent: this.agent }, (response) => {
                const chunks: Buffer[] = [];
                response.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', fail);
                response.on('end', () => {
                    cancel();
                    resolve({
                        status: response.statusCode ?? 0,
                        json: parseLeniently(Buffer.concat(chunks).toString()),
                    });
                });
            });
            const fail = (error: Error): void => {
                cancel();
                reject(error);
                call.destroy();
            };
            const cancel = this.clock.after(CALL_TIMEOUT_MS, () => fail(new Error('no answer within 60 s')));
            call.on('error', fail).end(JSON.stringify(content));
        });
    }
}
