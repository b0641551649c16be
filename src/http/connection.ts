import type { Socket } from 'node:net';
import type { Client, Dispatcher } from 'undici';
import type { Dialer } from './dialer';
import type { HttpRequest } from './types';

// The package's root would load fetch and WebSocket too, at three times the cost, and replace the host's dispatcher.
const UndiciClient = require('undici/lib/dispatcher/client') as typeof Client;
const { kParser } = require('undici/lib/core/symbols') as { readonly kParser: symbol };

/** Framing is undici's business; it refuses these, or trusts a wrong length. */
const FRAMING = new Set(['content-length', 'transfer-encoding', 'keep-alive', 'upgrade', 'expect']);

interface Parser {
    onHeadersComplete: (status: number, ...others: unknown[]) => number;
}

/** RFC 9110 section 15.2: a client must accept a 100 that it did not ask for. undici hangs up on it, but not on 102. */
function acceptContinue(socket: Socket | undefined): void {
    const parser = (socket as unknown as Record<symbol, Parser | undefined> | undefined)?.[kParser];
    if (parser === undefined) return;
    const original = parser.onHeadersComplete.bind(parser);
    parser.onHeadersComplete = (status, upgrade, keepAlive) =>
        original(status === 100 ? 102 : status, upgrade, keepAlive);
}

/** One keep-alive connection. Unlike a bare undici client, it can be cancelled while it is still connecting. */
export class Connection {
    public socket: Socket | undefined;
    public idleSince = 0;
    private readonly client: Client;

    public constructor(
        private readonly dialer: Dialer,
        options: Client.Options,
        onDisconnect?: () => void,
    ) {
        this.client = new UndiciClient(dialer.origin, {
            ...options,
            connect: ({ servername }, done) => {
                const track = (socket: Socket): void => void (this.socket = socket);
                dialer.dial(servername, track).then(
                    (socket) => done(null, socket),
                    (error: unknown) => {
                        this.socket?.destroy();
                        done(error as Error, null);
                    },
                );
            },
        });
        this.client.on('connect', () => acceptContinue(this.socket));
        if (onDisconnect !== undefined) this.client.on('disconnect', onDisconnect);
    }

    /** Only a request marked as `mayResend` is pipelined. */
    public dispatch(
        request: Omit<HttpRequest, 'timeoutMs'>,
        handler: Dispatcher.DispatchHandler,
        mayResend = false,
    ): void {
        const { method, body } = request;
        const headers: string[] = [];
        for (const name in request.headers) {
            const value = request.headers[name];
            if (value !== undefined && !FRAMING.has(name)) headers.push(name, value);
        }
        if (request.headers['user-agent'] === undefined) headers.push('user-agent', 'orchesty-effects');
        // A range, or the length that HEAD gives, would be of the packed bytes.
        const codings = request.headers.range !== undefined || method === 'HEAD' ? 'identity' : 'gzip, deflate, br';
        if (request.headers['accept-encoding'] === undefined) headers.push('accept-encoding', codings);
        const proxy = this.dialer.forwardProxy;
        if (proxy !== undefined) headers.push(...Object.entries(proxy.headers).flat());
        const path = proxy === undefined ? request.path : request.origin + request.path;
        this.client.dispatch({ method, path, headers, body, idempotent: mayResend, blocking: false }, handler);
    }

    public destroy(): void {
        void this.client.destroy();
        // With an error, so that a dial in progress ends.
        this.socket?.destroy(new Error('the connection was given up'));
    }
}
