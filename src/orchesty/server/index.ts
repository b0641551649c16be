import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type Listener, listenOn } from '../../http/inbound';
import { CurlSender, type DIContainer } from '../sdk';
import type { SenderServices } from '../sender';
import { compileGuard } from './guard';
import { handOver, sendError, sendFailure } from './hand-over';
import { NodeRoutes } from './node-routes';

export interface WorkerServerOptions extends SenderServices {
    readonly container: DIContainer;
    /** By default `APP_PORT` and `APP_HOST`. */
    readonly port?: number;
    readonly host?: string;
    /** Is told the `Host` header of each request for a node, before the node runs. */
    readonly calledAs?: (hostHeader: string | undefined) => void;
    /** Sees what is not for a node, before the SDK does. It returns true when it answers, and may rewrite the URL. */
    readonly route?: (request: IncomingMessage, response: ServerResponse) => boolean;
}

/** Go's client keeps an idle connection for 90 s. Closing it sooner would race with its next message. */
const KEEP_ALIVE_MS = 120_000;

/** The server that Orchesty calls. Closing it lets the messages in flight finish. */
export async function startWorkerServer(options: WorkerServerOptions): Promise<Listener> {
    const { container, settings, log, route } = options;
    const refusalOf = compileGuard(settings.workerAllow);
    const nodes = new NodeRoutes(container, options);
    // Wherever the stock sender is still in use, this is where it logs every header and body.
    Object.assign(CurlSender, { log: () => undefined });

    const timeouts = { keepAliveTimeout: KEEP_ALIVE_MS, headersTimeout: KEEP_ALIVE_MS };
    const server = createServer(timeouts, (request, response) => {
        try {
            const refusal = refusalOf(request);
            if (refusal !== undefined) {
                log.warn(refusal);
                response.shouldKeepAlive = false;
                sendError(response, 403, refusal);
            } else if (nodes.answer(request, response)) {
                options.calledAs?.(request.headers.host);
            } else if (route?.(request, response) !== true) {
                void handOver(request, response, options);
            }
        } catch (error) {
            sendFailure(response, error, options);
        }
    });
    const port = options.port ?? settings.appPort;
    const setting = port === settings.appPort ? 'APP_PORT' : undefined;
    const listener = await listenOn(server, port, options.host ?? settings.appHost, setting);
    let closed: Promise<void> | undefined;
    return { ...listener, close: () => (closed ??= listener.close().then(() => nodes.close())) };
}
