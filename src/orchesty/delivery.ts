import { randomUUID } from 'node:crypto';
import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import ProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/ProcessDto';
import type CurlSender from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/CurlSender';
import type { Install } from '../auth/define';
import type { Send } from '../http/types';
import type { Delivery } from '../runtime/delivery';
import type { Host } from '../runtime/host';
import type { Result } from '../runtime/running/result';
import { countHeader, HEADER, type MessageHeaders, textHeader } from './headers';
import { sendThrough } from './sender';

/** Finds a user's installation of an application. */
export type Installs = (application: string, delivery: Delivery, dto: AProcessDto) => Promise<Install>;

/** What all the nodes of one worker share. */
export interface NodeServices {
    readonly host: Host;
    readonly installs: Installs;
    /** Adds one answer to what `/metrics` reports. */
    count(node: string, result: Result, milliseconds: number): void;
    /** Logs a failure, here and on the admin's log page. The sentence holds no data of the message. */
    reportFailure(node: string, sentence: string, dto: AProcessDto): void;
}

/** How many of a message's repeats used no attempt. Accepting it from the trash resets both counts. */
export function waitedIn(headers: Readonly<MessageHeaders>): number {
    return headers['repeat-hops'] === undefined ? 0 : countHeader(headers, HEADER.waited);
}

/** The ids that stay the same while one message is at one node. Without any, it is a message of its own. */
export function placeOf(headers: Readonly<MessageHeaders>): string {
    const run = textHeader(headers, 'correlation-id');
    const branch = textHeader(headers, 'process-id');
    return (run ?? branch) === undefined
        ? randomUUID()
        : `${run ?? ''}\n${branch ?? ''}\n${textHeader(headers, 'node-id') ?? ''}`;
}

/** A message from the bridge, as the runtime sees it. */
export class BridgeDelivery implements Delivery {
    public readonly body: string;
    public readonly headers: MessageHeaders;
    public readonly caseId: string;
    public readonly user: string | undefined;
    public readonly role: string | undefined;
    public readonly error: string | undefined;
    public readonly counter: number;
    public readonly attempt: number;
    public readonly refusals: number;
    public readonly paced: boolean;
    public readonly collecting: boolean;
    public readonly cursor: string | undefined;
    public readonly answerBy: number;
    public readonly send: Send;
    private readonly pass: number;
    private place: string | undefined;

    public constructor(
        private readonly node: string,
        private readonly dto: AProcessDto,
        sender: CurlSender,
        private readonly services: NodeServices,
        arrivedAt = Date.now(),
    ) {
        const headers: MessageHeaders = dto.getHeaders();
        this.body = dto.getData();
        this.headers = headers;
        this.caseId = textHeader(headers, HEADER.caseId) ?? textHeader(headers, 'correlation-id') ?? randomUUID();
        this.user = textHeader(headers, 'user');
        this.role = textHeader(headers, HEADER.role);
        this.error = textHeader(headers, headers[HEADER.error] === undefined ? HEADER.reason : HEADER.error);
        this.counter = countHeader(headers, HEADER.counter);
        this.pass = countHeader(headers, HEADER.pass);
        this.attempt = Math.max(1, countHeader(headers, 'repeat-hops') - waitedIn(headers));
        this.refusals = countHeader(headers, HEADER.refusals);
        this.paced = headers[HEADER.paced] === node;
        this.collecting = headers[HEADER.collect] === node;
        this.cursor = textHeader(headers, 'cursor');
        this.answerBy = arrivedAt + services.host.settings.answerWithinMs;
        // The SDK's own server reuses its DTOs, and a call may outlast this reply.
        const tags = new ProcessDto().setHeaders(dto.getHeaders()).setCurrentApp(dto.getCurrentApp());
        this.send = observed((request) => sendThrough(sender, request, tags), node, this.caseId, services.host);
    }

    public get identity(): string {
        return `${(this.place ??= placeOf(this.headers))}\n${this.node}\n${this.pass}\n${this.cursor ?? ''}`;
    }

    public install(application: string): Promise<Install> {
        return this.services.installs(application, this, this.dto);
    }
}

function observed(send: Send, node: string, caseId: string, { observe }: Host): Send {
    if (observe === undefined) return send;
    return (request) => {
        const sent = send(request);
        sent.then(
            (response) => observe({ type: 'exchange', node, caseId, request, response }),
            () => observe({ type: 'exchange', node, caseId, request }),
        );
        return sent;
    };
}
