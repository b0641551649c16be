import { messageOf } from '../../base/errors';
import { copyHeaders, type MessageHeaders, removeHeaders } from '../../runtime/running/headers';
import type { Item } from '../../runtime/running/result';
import { CODE, isPageCode, SUCCESS_MESSAGE } from '../codes';
import { isBatch, setHeaders } from '../dto';
import { identified, identifiedByServer } from '../items';
import { beforePostponing } from '../progress';
import {
    type AProcessDto,
    BatchProcessDto,
    type DIContainer,
    OnRepeatException,
    OnStopAndFailException,
    ProcessDto,
    sdkConfig,
} from '../sdk';
import type { SenderServices } from '../sender';
import { isA, LONGEST_RESULT_MESSAGE } from '../sender-failure';
import type { Envelope, Received } from './envelope';
import { loggableMessageOf } from './hand-over';
import { ListEnvelope } from './list-envelope';
import { sizeFault } from './outgoing-size';
import { type AdminRepeaters, repeatHeaders } from './repeater';

export type NodeKind = 'connector' | 'batch' | 'custom-node';

export interface Reply {
    readonly status: number;
    readonly envelope: Envelope;
}

interface Node {
    getApplicationName(): string;
    /** From SDK 5. */
    getAuditCheckpoint?(): object | null;
    processAction(dto: AProcessDto): Partial<AProcessDto> | undefined | Promise<Partial<AProcessDto> | undefined>;
}

/** The SDK shows a node an empty body as this. */
const EMPTY_BODY = '{}';

/** The batch's message has no body, which makes the bridge bring back the last reply's instead. */
const EMPTY_BODY_HEADER = 'effect-empty-body';

const applicationNames = new WeakMap<Node, string>();

/** For a node with no application the SDK throws and catches an error, which was 6% of a message's CPU. */
function applicationNameOf(node: Node): string {
    let name = applicationNames.get(node);
    if (name === undefined) applicationNames.set(node, (name = node.getApplicationName()));
    return name;
}

/** What the bridge puts on the broker after this answer. */
function publishedMessages(dto: AProcessDto, answer: Envelope, { body }: Envelope): readonly Item[] {
    const code = String(answer.headers['result-code']);
    if (code === CODE.trash || code === CODE.stop) return [];
    if (code === CODE.repeat) return [{ body }];
    if (code === CODE.limit || !isBatch(dto)) return [{ body: answer.body }];
    const items = dto.getMessages() as Item[];
    return isPageCode(code) ? [...items, { body }] : items;
}

/** Runs one message through a node of the container, with the results that the SDK's routers give. */
export class NodeRunner {
    public constructor(
        private readonly container: DIContainer,
        private readonly repeaters: AdminRepeaters,
        private readonly services: SenderServices,
    ) {}

    /** Never rejects. */
    public run(kind: NodeKind, name: string, received: Received): Promise<Reply> {
        const wasEmpty =
            kind === 'batch' && received.headers[EMPTY_BODY_HEADER] === name && received.body.startsWith('[');
        const isEmptyBatch = wasEmpty || (kind === 'batch' && received.body === '');
        return isEmptyBatch ? this.runEmptyBatch(name, received) : this.runNode(kind, name, received);
    }

    /** The bridge takes an empty original body for none, and brings back the reply's list of items in its place. */
    private async runEmptyBatch(name: string, received: Received): Promise<Reply> {
        const reply = await this.runNode('batch', name, { ...received, body: '' });
        const { headers } = reply.envelope;
        if (headers['result-code'] === CODE.success) removeHeaders(headers, [EMPTY_BODY_HEADER]);
        else headers[EMPTY_BODY_HEADER] = name;
        return reply;
    }

    private async runNode(kind: NodeKind, name: string, received: Received): Promise<Reply> {
        if (received.fault !== undefined) {
            this.services.log.warn(received.fault, { node: name });
            const isFromBridge = Object.keys(received.headers).length > 0;
            return this.refuse(isFromBridge ? 200 : 400, received, received.fault);
        }
        try {
            const node = this.container.getNamed<Node>(`hbpf.${kind}.${name}`);
            // The bridge writes its audit log from this header of the answer, a failure's too, and then removes it.
            const checkpoint = node.getAuditCheckpoint?.();
            if (checkpoint) received.headers['audit-checkpoint'] = JSON.stringify(checkpoint);
            const data = received.body || EMPTY_BODY;
            const dto = kind === 'batch' ? new BatchProcessDto().setBridgeData(data) : new ProcessDto().setData(data);
            setHeaders(dto.setFree(false), copyHeaders(received.headers));
            if (kind === 'batch') identifiedByServer.add(dto);
            if (kind !== 'custom-node') dto.setCurrentApp(applicationNameOf(node));
            const result = await node.processAction(dto);
            if (result?.getHeaders === undefined) throw new Error(`The node [${name}] did not return its DTO.`);
            const envelope = this.envelopeOf(result as AProcessDto, kind, received);
            const published = publishedMessages(result as AProcessDto, envelope, received);
            const fault = sizeFault(published, envelope.headers, this.services.settings.limits);
            if (fault === undefined) return { status: 200, envelope };
            this.services.log.warn(fault, { node: name });
            return this.refuse(200, received, fault);
        } catch (error) {
            return isA(OnRepeatException, error) ? this.repeat(error, received) : this.fail(error, name, received);
        }
    }

    /** As in the SDK, a throw discards the node's changes to headers and body. */
    public fail(error: unknown, name: string, received: Envelope): Reply {
        const { log, secrets } = this.services;
        const fields = { node: name, correlationId: String(received.headers['correlation-id']) };
        if (isA(OnStopAndFailException, error)) {
            // Its message usually quotes the API's reply, and bodies stay out of the log.
            log.warn('The node stopped the message as failed.', fields);
            return this.refuse(200, received, error.message);
        }
        const stack = String((error as { stack?: unknown } | null | undefined)?.stack);
        log.error(`The node threw: ${loggableMessageOf(error)}`, { ...fields, at: /^\s+at (.*)/m.exec(stack)?.[1] });
        const detail = sdkConfig.appOptions.debug ? secrets.mask(stack, LONGEST_RESULT_MESSAGE) : undefined;
        return this.refuse(400, received, `Error occurred: ${messageOf(error)}`, { 'result-detail': detail });
    }

    private envelopeOf(dto: AProcessDto, kind: NodeKind, received: Envelope): Envelope {
        let headers: MessageHeaders = dto.getHeaders();
        // A node may remove single headers. One that replaced them all would leave the run without its ids.
        if (headers['correlation-id'] === undefined && received.headers['correlation-id'] !== undefined) {
            headers = { ...received.headers, ...headers };
        }
        const message = headers['result-message'];
        headers['result-code'] ??= CODE.success;
        headers['result-message'] =
            typeof message === 'string' && message !== SUCCESS_MESSAGE ? this.bounded(message) : SUCCESS_MESSAGE;
        // The limiter brings back the reply's body, so that must be the message and not a list of items.
        const isLimited = headers['result-code'] === CODE.limit;
        const isUntouched = isLimited && (kind === 'batch' || (received.body === '' && dto.getData() === EMPTY_BODY));
        if (isUntouched) return { body: received.body, headers };
        if (isBatch(dto) && identifiedByServer.has(dto)) {
            const items = dto.getMessages() as Item[];
            const isStock = dto.getBridgeData === BatchProcessDto.prototype.getBridgeData;
            const envelope = isStock ? ListEnvelope.of(items, headers) : undefined;
            if (envelope !== undefined) return envelope;
            dto.setMessages(identified(items, headers));
        }
        return { body: dto.getBridgeData() as string, headers };
    }

    private async repeat(exception: OnRepeatException, received: Envelope): Promise<Reply> {
        const admin = await this.repeaters.of(received.headers['node-id']);
        return this.refuse(
            200,
            { body: received.body, headers: beforePostponing(received.headers) },
            exception.message || 'The node asked for a repeat.',
            repeatHeaders(exception, admin),
        );
    }

    private refuse(status: number, { headers, body }: Envelope, message: string, more?: MessageHeaders): Reply {
        const result = { 'result-code': CODE.trash, 'result-message': this.bounded(message), ...more };
        return { status, envelope: { body, headers: { ...headers, ...result } } };
    }

    private bounded(message: string): string {
        return this.services.secrets.mask(message, LONGEST_RESULT_MESSAGE).replace(/[\r\n]+/g, ' ');
    }
}
