import { randomUUID } from 'node:crypto';
import type { Install } from '../auth/define';
import type { Send } from '../http/types';
import type { Host } from '../runtime/host';
import { countHeader, HEADER, type MessageHeaders, textHeader } from '../runtime/running/headers';
import type { Delivery } from '../runtime/steps/delivery';
import { setHeaders } from './dto';
import { FORMER_HEADERS, formerIdOf, upgradeProgress } from './format-1';
import type { Counters } from './monitoring-counters';
import { type Carried, idOf, type NodeTraits, placeOf, takeProgress } from './progress';
import type { Replicas } from './replicas';
import { type AProcessDto, type CurlSender, ProcessDto } from './sdk';
import { sendThrough } from './sender';

/** Finds a user's installation of an application. `worker` is the name that Orchesty 3.0 knows this worker by. */
export type Installs = (application: string, user: string | undefined, worker: string | undefined) => Promise<Install>;

/** What all the nodes of one worker share. */
export interface NodeServices {
    readonly host: Host;
    readonly installs: Installs;
    readonly counters: Counters;
    readonly replicas: Replicas;
    /** Logs a failure, here and on the admin's log page. The sentence holds no data of the message. */
    reportFailure(node: string, sentence: string, dto: AProcessDto): void;
}

/** A message as it reached a node, with our bookkeeping taken off its headers. */
export interface Arrival {
    readonly body: string;
    readonly headers: MessageHeaders;
    readonly progress: Carried;
}

/** It takes over `headers`, and throws when the bookkeeping cannot be read. */
export function arrivalOf(node: string, body: string, headers: MessageHeaders): Arrival {
    const progress = takeProgress(node, headers);
    for (const name in headers) {
        if (FORMER_HEADERS.has(name) && headers[name] !== undefined) upgradeProgress(node, headers, body, progress);
    }
    return { body, headers, progress };
}

export function caseIdIn(headers: Readonly<MessageHeaders>): string | undefined {
    return textHeader(headers, HEADER.caseId) ?? textHeader(headers, 'correlation-id');
}

export function arrivalId(node: NodeTraits, { headers, progress }: Arrival): string {
    return idOf(placeOf(headers, progress) ?? randomUUID(), node, progress, textHeader(headers, 'cursor'));
}

/** A message from the bridge, as the runtime sees it. */
export class BridgeDelivery implements Delivery {
    public readonly node: string;
    public readonly caseId: string;
    public readonly attempt: number;
    public readonly cursor: string | undefined;
    public readonly answerBy: number;
    public readonly send: Send;
    public progress: Carried;
    private knownId: string | undefined;

    public constructor(
        private readonly traits: NodeTraits,
        private readonly arrival: Arrival,
        application: string,
        sender: CurlSender,
        private readonly services: NodeServices,
    ) {
        const { headers } = arrival;
        this.node = traits.name;
        this.caseId = caseIdIn(headers) ?? randomUUID();
        this.attempt = Math.max(1, countHeader(headers, 'repeat-hops'));
        this.cursor = textHeader(headers, 'cursor');
        this.answerBy = Date.now() + services.host.settings.answerWithinMs;
        this.progress = arrival.progress;
        // The SDK's own server reuses its DTOs, and a call may outlast this reply.
        const tags = setHeaders(new ProcessDto(), headers).setCurrentApp(application);
        this.send = observed((request) => sendThrough(sender, request, tags), this.node, this.caseId, services.host);
    }

    public get id(): string {
        return (this.knownId ??= this.arrival.progress.id ?? arrivalId(this.traits, this.arrival));
    }

    public get countStep(): Delivery['countStep'] {
        return this.services.counters.countStep;
    }

    public get formerId(): string | undefined {
        return this.arrival.progress.branch === undefined ? formerIdOf(this.node, this.arrival.headers) : undefined;
    }

    public install(application: string, user: string | undefined): Promise<Install> {
        return this.services.installs(application, user, textHeader(this.arrival.headers, 'sdk'));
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
