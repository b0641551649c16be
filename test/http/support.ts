import { createServer as createHttpServer, type IncomingHttpHeaders, request as httpRequest } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { readSettings } from '../../src/base/settings';
import { listenOn } from '../../src/http/inbound';
import { Transport } from '../../src/http/transport';
import type { HttpRequest } from '../../src/http/types';
import { certificates } from '../support/certificates';
import { afterTest } from '../support/cleanup';

/** `send(url, overrides)` on a transport of its own. */
export function openTransport(environment: Record<string, string> = {}) {
    const transport = new Transport(readSettings(environment));
    afterTest(() => transport.close());
    const send = (url: string, more: Partial<HttpRequest> = {}) => {
        const { origin } = new URL(url);
        const path = url.slice(origin.length) || '/';
        return transport.send({ method: 'GET', origin, path, headers: {}, timeoutMs: 10_000, ...more });
    };
    return Object.assign(send, { transport });
}

/** A server that writes whatever bytes `onRequest` likes. */
export async function startRawServer(onRequest: (socket: Socket, count: number) => unknown) {
    const sockets: Socket[] = [];
    const requests: string[] = [];
    const server = createServer((socket) => {
        sockets.push(socket.on('error', () => undefined));
        socket.on('data', (data) => onRequest(socket, requests.push(data.toString())));
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    afterTest(() => {
        sockets.forEach((socket) => socket.destroy());
        server.close();
    });
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, sockets, requests };
}

/** A forward proxy with the login `ann:p@ss`. It reaches loopback only, whatever host is asked for. */
export async function startProxy(scheme = 'http') {
    const seen: { method?: string; url?: string; headers: IncomingHttpHeaders }[] = [];
    const tunnels: Socket[] = [];
    const admits = ({ method, url, headers }: (typeof seen)[number]) =>
        seen.push({ method, url, headers }) && headers['proxy-authorization'] === `Basic ${btoa('ann:p@ss')}`;
    const server = scheme === 'http' ? createHttpServer() : createHttpsServer(certificates().server);
    server.on('request', (request, response) => {
        if (!admits(request)) return response.writeHead(407).end();
        const { port, pathname, search } = new URL(request.url);
        const headers = { ...request.headers };
        delete headers['proxy-authorization'];
        const target = { host: '127.0.0.1', port, path: pathname + search, method: request.method, headers };
        request.pipe(httpRequest(target, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))));
    });
    server.on('connect', (request, socket: Socket) => {
        tunnels.push(socket.on('error', () => undefined));
        if (!admits(request)) return socket.end('HTTP/1.1 407 Login\r\n\r\n');
        const far = connect(Number(request.url.split(':')[1]), '127.0.0.1', () => {
            socket.write('HTTP/1.1 200 OK\r\n\r\n');
            socket.pipe(far).pipe(socket);
        });
        tunnels.push(far.on('error', () => socket.destroy()));
    });
    const { port, close } = await listenOn(server, 0, '127.0.0.1');
    afterTest(() => (tunnels.forEach((socket) => socket.destroy()), close()));
    return { url: `${scheme}://ann:p%40ss@127.0.0.1:${port}`, port, seen };
}
