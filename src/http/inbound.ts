import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { EffectError, messageOf, systemCodeOf } from '../base/errors';

export interface Listener {
    readonly port: number;
    readonly url: string;
    /** Stops listening, and resolves when the requests in flight have been answered. */
    close(): Promise<void>;
}

export class BodyTooLargeError extends Error {
    public override readonly name = 'BodyTooLargeError';

    public constructor(public readonly maxBytes: number) {
        super(`The request's body is larger than ${maxBytes} bytes.`);
    }
}

/** Orchesty's bridge has given up on a call by then. */
export const LONGEST_DRAIN_MS = 60_000;
const LONG_TEXT = 4096;

const LISTEN_FAULTS: Readonly<Record<string, string>> = {
    EADDRINUSE: 'the port is in use',
    EACCES: 'this user may not open that port',
    EADDRNOTAVAIL: 'this machine has no such address',
    ENOTFOUND: 'the host name is unknown',
};
const PORT_FAULTS: ReadonlySet<string> = new Set(['EADDRINUSE', 'EACCES']);

export function joinChunks(chunks: readonly Buffer[]): Buffer {
    return (chunks.length === 1 ? chunks[0] : undefined) ?? Buffer.concat(chunks);
}

/** Rejects as soon as the body is known to be too large. The rest is discarded, so the refusal can be read. */
export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
    if (Number(request.headers['content-length']) > maxBytes) return Promise.reject(new BodyTooLargeError(maxBytes));
    return new Promise((resolve, reject) => {
        const chunks: Buffer[] = [];
        let size = 0;
        const collect = (chunk: Buffer): void => {
            chunks.push(chunk);
            size += chunk.length;
            if (size <= maxBytes) return;
            chunks.length = 0;
            request.off('data', collect);
            reject(new BodyTooLargeError(maxBytes));
        };
        request.on('data', collect).on('error', reject);
        request.on('end', () => resolve(joinChunks(chunks)));
    });
}

export function sendJson(response: ServerResponse, status: number, value: unknown): void {
    const text = JSON.stringify(value);
    // A short text goes out in one piece with the headers; a long one is cheaper to encode once than to measure first.
    sendJsonText(response, status, text.length < LONG_TEXT ? text : Buffer.from(text), 'utf8');
}

export function sendJsonText(
    response: ServerResponse,
    status: number,
    body: string | Buffer,
    encoding: BufferEncoding,
): void {
    const length = Buffer.byteLength(body, encoding);
    response.writeHead(status, ['content-type', 'application/json; charset=utf-8', 'content-length', String(length)]);
    response.end(body, encoding);
}

/** Port 0 picks a free one; no `host` means every interface. `setting` is what a user changes to get another port. */
export async function listenOn(server: Server, port: number, host?: string, setting?: string): Promise<Listener> {
    const sockets = new Set<Socket>();
    server.on('connection', (socket: Socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
    try {
        await once(server.listen({ port, host, backlog: 4096 }), 'listening');
    } catch (cause) {
        const code = systemCodeOf(cause) ?? '';
        const fault = LISTEN_FAULTS[code] ?? messageOf(cause);
        const advice = setting !== undefined && PORT_FAULTS.has(code) ? ` Choose another with ${setting}.` : '';
        const place = host === undefined ? `port ${port}` : `port ${port} of ${host}`;
        throw new EffectError('configuration', `Cannot listen on ${place}: ${fault}.${advice}`, { cause });
    }
    const { address, port: boundPort } = server.address() as AddressInfo;
    const reachable = address === '::' || address === '0.0.0.0' ? '127.0.0.1' : address;
    let drained: Promise<void> | undefined;
    return {
        port: boundPort,
        url: `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${boundPort}`,
        close: () => (drained ??= drain(server, sockets)),
    };
}

async function drain(server: Server, sockets: ReadonlySet<Socket>): Promise<void> {
    // A busy client would otherwise keep its connection open for ever.
    server.prependListener('request', (_: IncomingMessage, response: ServerResponse) => {
        response.shouldKeepAlive = false;
    });
    const sweep = setInterval(() => {
        server.closeIdleConnections();
        // Node does not count a connection as idle before its first request.
        for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
    }, 20);
    const deadline = setTimeout(() => server.closeAllConnections(), LONGEST_DRAIN_MS);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(sweep);
    clearTimeout(deadline);
}
