import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, type SecureContext, type TLSSocket } from 'node:tls';
import { messageOf } from '../base/errors';
import type { Environment } from '../base/settings';
import { hostOf, portOf, type Proxy, proxyFor } from './proxy';
import type { TlsOptions } from './types';

const contexts = new WeakMap<TlsOptions, SecureContext>();

function contextOf(tls: TlsOptions): SecureContext {
    const { pfx, passphrase, cert, key, ca } = tls;
    try {
        const context = contexts.get(tls) ?? createSecureContext({ pfx, passphrase, cert, key, ca });
        contexts.set(tls, context);
        return context;
    } catch (cause) {
        throw new Error(`the client certificate or its password is not usable (${messageOf(cause)})`, { cause });
    }
}

function checkThumbprint(socket: TLSSocket, thumbprint: string): void {
    const certificate = socket.getPeerX509Certificate();
    const fingerprint = thumbprint.length === 40 ? certificate?.fingerprint : certificate?.fingerprint256;
    const actual = fingerprint?.replaceAll(':', '').toLowerCase() ?? 'none';
    if (actual !== thumbprint) throw new Error(`its certificate has the thumbprint ${actual}, not the pinned one`);
}

/** Opens sockets to one origin: direct or through a proxy, and verified before anyone can write to them. */
export class Dialer {
    /** Set when requests go to a proxy as they are, with the whole URL as their path. HTTPS is tunnelled instead. */
    public readonly forwardProxy: Proxy | undefined;
    private readonly proxy: Proxy | undefined;
    private readonly target: URL;
    private session: { readonly servername: string; readonly ticket: Buffer } | undefined;

    public constructor(
        public readonly origin: string,
        environment: Environment,
        private readonly tls?: TlsOptions,
    ) {
        this.target = new URL(origin);
        this.proxy = proxyFor(this.target, environment);
        this.forwardProxy = this.target.protocol === 'http:' ? this.proxy : undefined;
        if (tls !== undefined && this.target.protocol === 'http:') {
            throw new Error('a client certificate or a thumbprint needs an https:// URL');
        }
    }

    /** `track` is given the outermost socket so far, so that the caller can cancel by destroying it. */
    public async dial(hostHeaderName: string | undefined, track: (socket: Socket) => void): Promise<Socket> {
        const { target, proxy } = this;
        const opened = async <T extends Socket>(socket: T, event: string): Promise<T> => {
            track(socket.on('error', () => undefined));
            await once(socket, event);
            return socket;
        };
        const first = proxy?.url ?? target;
        const host = hostOf(first);
        const options = { host, port: portOf(first), noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 };
        let socket: Socket;
        try {
            socket = await opened(connectTcp(options), 'connect');
            if (proxy?.url.protocol === 'https:') {
                socket = await opened(connectTls({ socket, host, servername: serverNameOf(host) }), 'secureConnect');
            }
            if (target.protocol === 'http:') return socket;
            if (proxy !== undefined) await this.tunnel(socket, proxy);
        } catch (cause) {
            if (proxy === undefined) throw cause;
            throw new Error(`the proxy ${proxy.url.host} failed (${messageOf(cause)})`, { cause });
        }
        const secure = await opened(this.startTls(socket, hostHeaderName || hostOf(target)), 'secureConnect');
        if (this.tls?.thumbprint !== undefined) checkThumbprint(secure, this.tls.thumbprint);
        return secure;
    }

    private async tunnel(socket: Socket, proxy: Proxy): Promise<void> {
        const path = `${this.target.hostname}:${portOf(this.target)}`;
        const headers = { host: path, connection: 'keep-alive', ...proxy.headers };
        const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket });
        const [{ statusCode = 0 }] = (await once(asking.end(), 'connect')) as [IncomingMessage];
        if (statusCode < 200 || statusCode > 299) throw new Error(`it answered ${statusCode}`);
    }

    private startTls(socket: Socket, servername: string): TLSSocket {
        const isPinned = this.tls?.thumbprint !== undefined;
        const secure = connectTls({
            socket,
            host: servername,
            servername: serverNameOf(servername),
            ALPNProtocols: ['http/1.1'],
            secureContext: this.tls && contextOf(this.tls),
            session: this.session?.servername === servername ? this.session.ticket : undefined,
            ...(isPinned && { rejectUnauthorized: false }),
        });
        // A resumed session shows no certificate, so a pinned server gets a full handshake every time.
        return isPinned ? secure : secure.on('session', (ticket: Buffer) => (this.session = { servername, ticket }));
    }
}

/** RFC 6066 forbids an address as the server name. */
function serverNameOf(host: string): string | undefined {
    return isIP(host) === 0 ? host : undefined;
}
