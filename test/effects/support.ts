import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { startApi } from '../support/api';
import { afterTest } from '../support/cleanup';
import { oneEffect, startEffects } from '../support/worker';

/** The effect `e` against an API of its own, whose URL is `$(env:API)`. */
export async function httpEffect(
    method: string,
    args: object,
    more: object = {},
    answers?: Parameters<typeof startApi>[0],
    env = {},
) {
    const api = await startApi(answers);
    const worker = await startEffects(oneEffect(`Http.${method}`, { url: '$(env:API)/', ...args }, more), {
        env: { API: api.url, ...env },
    });
    const call = (body: unknown = {}) => worker.call('e', body);
    /** The request that this message causes. */
    const sent = async (body?: unknown) => {
        const before = api.requests.length;
        const reply = await call(body);
        if (api.requests.length === before) throw new Error(`Nothing was sent: ${reply.headers['effect-reason']}`);
        return api.requests.at(-1)!;
    };
    /** The reason why this message is not sent. */
    const refusal = async (body?: unknown) => {
        const before = api.requests.length;
        const reply = await call(body);
        expect([reply.code, api.requests.length]).toEqual(['1006', before]);
        return reply.headers['effect-reason'];
    };
    return { api, worker, call, sent, refusal };
}

/** A TCP relay to a local port. Once the client has sent `cutAfter`, the next answer is replaced by a reset. */
export async function startRelay(port: number) {
    const sockets = new Set<Socket>();
    const relay = { port: 0, connections: 0, cutAfter: undefined as string | undefined };
    const server = createServer((client) => {
        relay.connections++;
        const upstream = connect(port, '127.0.0.1');
        let isDoomed = false;
        for (const [socket, other] of [
            [client, upstream],
            [upstream, client],
        ] as const) {
            sockets.add(
                socket
                    .setNoDelay()
                    .on('error', () => undefined)
                    .on('close', () => other.destroy()),
            );
        }
        client.on('data', (chunk) => {
            if (relay.cutAfter !== undefined && chunk.includes(relay.cutAfter))
                [isDoomed, relay.cutAfter] = [true, undefined];
            upstream.write(chunk);
        });
        upstream.on('data', (chunk) => (isDoomed ? client.destroy() : client.write(chunk)));
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    relay.port = (server.address() as AddressInfo).port;
    afterTest(() => {
        server.close();
        for (const socket of sockets) socket.destroy();
    });
    return relay;
}
