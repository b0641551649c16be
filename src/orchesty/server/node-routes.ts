import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import { settledWithin } from '../../base/timers';
import { LONGEST_DRAIN_MS, sendJson, sendJsonText } from '../../http/inbound';
import { postponed } from '../answer';
import { CommonLoader, type DIContainer } from '../sdk';
import type { SenderServices } from '../sender';
import { Admission } from './admission';
import { type Envelope, readEnvelope, type Received } from './envelope';
import { sendError } from './hand-over';
import { ListEnvelope } from './list-envelope';
import { type NodeKind, NodeRunner } from './node-runner';
import { AdminRepeaters } from './repeater';

/** Like express, this ignores case and a trailing slash. */
const NODE_PATH = /^\/(connector|batch|custom-node)\/(?:list|([^/?]+)\/(action|process)(\/test)?)\/?(?:\?|$)/i;

const BUSY = 'The worker has as many large messages in hand as its memory allows.';

/** A node may leave a BigInt or a cycle in a header, and a received one may be nested too deeply to write. */
function isSerialisable(value: unknown): boolean {
    try {
        // Wrapped as deeply as the envelope will wrap it.
        JSON.stringify([[value]]);
        return true;
    } catch {
        return false;
    }
}

/** The routes of connectors, batch nodes and custom nodes. */
export class NodeRoutes {
    private readonly repeaters: AdminRepeaters;
    private readonly runner: NodeRunner;
    private readonly admission = new Admission();
    private running = 0;
    private onIdle: (() => void) | undefined;

    public constructor(
        private readonly container: DIContainer,
        private readonly services: SenderServices,
    ) {
        this.repeaters = new AdminRepeaters(services.settings);
        this.runner = new NodeRunner(container, this.repeaters, services);
    }

    /** False when the request is for another route. */
    public answer(request: IncomingMessage, response: ServerResponse): boolean {
        const match = NODE_PATH.exec(request.url ?? '');
        if (match === null) return false;
        const [, kindText = '', nameText, verb, test] = match;
        const kind = kindText.toLowerCase() as NodeKind;
        if (verb !== undefined && (verb.toLowerCase() === 'process') !== (kind === 'custom-node')) return false;
        const name = nameText?.includes('%') ? unescape(nameText) : nameText;

        if (name !== undefined && test === undefined) {
            if (request.method !== 'POST') return false;
            this.admit(kind, name, request, response);
        } else if (request.method !== 'GET' && request.method !== 'HEAD') return false;
        else if (name === undefined) sendJson(response, 200, new CommonLoader(this.container).getList(`hbpf.${kind}`));
        else if (this.container.hasNamed(`hbpf.${kind}.${name}`)) sendJson(response, 200, []);
        else sendError(response, 400, `Error occurred: Service with name [hbpf.${kind}.${name}] does not exist!`);
        return true;
    }

    /** Also waits for nodes whose caller has hung up: they may be in the middle of an effect. */
    public async close(): Promise<void> {
        if (this.running > 0)
            await settledWithin(LONGEST_DRAIN_MS, new Promise<void>((resolve) => (this.onIdle = resolve)));
        await this.repeaters.close();
    }

    private admit(kind: NodeKind, name: string, request: IncomingMessage, response: ServerResponse): void {
        const { messageBytes } = this.services.settings.limits;
        this.admission.request(Math.min(Number(request.headers['content-length'] ?? 0), messageBytes), (release) => {
            if (release === undefined)
                return readEnvelope(request, 0, (received) => this.postpone(name, received, response));
            if (request.destroyed) return release();
            request.once('error', release);
            readEnvelope(request, messageBytes, (received) => this.process(kind, name, received, response, release));
        });
    }

    /** Only its headers were kept: the bridge brings back the body that it sent. */
    private postpone(name: string, { headers }: Received, response: ServerResponse): void {
        try {
            sendJson(response, 200, { headers: postponed(headers, BUSY), body: '' });
        } catch (error) {
            this.sendFailure(response, error, name, { headers, body: '' });
        }
    }

    private sendFailure(response: ServerResponse, error: unknown, name: string, received: Envelope): void {
        const headers = Object.fromEntries(Object.entries(received.headers).filter(isSerialisable));
        const { status, envelope } = this.runner.fail(error, name, { body: received.body, headers });
        sendJson(response, status, envelope);
    }

    private process(
        kind: NodeKind,
        name: string,
        received: Received,
        response: ServerResponse,
        release: () => void,
    ): void {
        this.running++;
        void this.runner.run(kind, name, received).then(({ status, envelope }) => {
            try {
                if (envelope instanceof ListEnvelope) sendJsonText(response, status, envelope.toLatin1(), 'latin1');
                else sendJson(response, status, envelope);
            } catch (error) {
                this.sendFailure(response, error, name, received);
            }
            release();
            if (--this.running === 0) this.onIdle?.();
        });
    }
}
