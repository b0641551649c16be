import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { messageOf } from '../base/errors';
import { Gate } from '../console/gate';
import { type Listener, listenOn, sendJson } from '../http/inbound';
import type { Host } from '../runtime/host';
import type { Toolbox } from './toolbox';

export interface HttpOptions {
    readonly port: number;
    readonly address: string;
    readonly token: string;
}

const PATH = /^\/(?:mcp\/?)?(?:\?|$)/;

type Refusal = readonly [status: number, message: string, headers?: Record<string, string>];

function refuse(response: ServerResponse, [status, message, headers = {}]: Refusal): void {
    // Its body is not read.
    response.shouldKeepAlive = false;
    response.setHeaders(new Map(Object.entries(headers)));
    sendJson(response, status, { jsonrpc: '2.0', id: null, error: { code: -32_000, message } });
}

/** Not compared with `Host`: after DNS rebinding, a foreign page has its own name in both. */
function isAllowed({ headers: { origin }, socket }: IncomingMessage, listed: readonly string[]): boolean {
    const own = ['localhost', '127.0.0.1', '[::1]'].map((name) => `http://${name}:${socket.localPort ?? 0}`);
    return origin === undefined || [...own, ...listed].includes(origin.toLowerCase());
}

/** Streamable HTTP with no sessions, so that any replica can take any request. */
export function serveHttp(toolbox: Toolbox, host: Host, { port, address, token }: HttpOptions): Promise<Listener> {
    const { settings, log } = host;
    const gate = new Gate(token, log, 'The MCP server');
    const origins = (settings.environment.MCP_ORIGINS?.toLowerCase().match(/[^\s,]+/g) ?? []).map((origin) =>
        origin.replace(/\/$/, ''),
    );
    const refusalOf = async (request: IncomingMessage): Promise<Refusal | undefined> => {
        if (!isAllowed(request, origins))
            return [403, 'This origin may not call the server. MCP_ORIGINS lists those that may.'];
        const verdict = await gate.admit(request);
        if (verdict === 'busy') return [429, 'Too many wrong tokens. Try again later.'];
        if (verdict === 'wrong') return [401, 'Send MCP_TOKEN as a bearer token.', { 'www-authenticate': 'Bearer' }];
        if (!PATH.test(request.url ?? '')) return [404, 'The server is at /mcp.'];
        return request.method === 'POST' ? undefined : [405, 'Use POST.', { allow: 'POST' }];
    };
    const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
        const refusal = await refusalOf(request);
        if (refusal !== undefined) {
            refuse(response, refusal);
            return;
        }
        const transport = new StreamableHTTPServerTransport({
            enableJsonResponse: true,
            maxRequestBodySize: settings.limits.messageBytes,
        });
        response.on('close', () => void transport.close());
        await toolbox.connect(transport);
        await transport.handleRequest(request, response);
    };
    const server = createServer((request, response) => {
        answer(request, response).catch((error: unknown) => {
            log.error(`A request to the MCP server failed: ${messageOf(error)}`);
            response.destroy();
        });
    });
    return listenOn(server, port, address, '--port');
}
