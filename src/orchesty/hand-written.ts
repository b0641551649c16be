import { EffectError, messageOf } from '../base/errors';
import { TransportError } from '../http/types';
import type { Attachment } from '../runtime/pipelines/attachment';
import { pipelineMiddleware } from '../runtime/pipelines/middleware';
import {
    copyHeaders,
    countHeader,
    type MessageHeaders,
    presentHeaders,
    removeHeaders,
    textHeader,
} from '../runtime/running/headers';
import type { Item, Message, Result } from '../runtime/running/result';
import type { Progress } from '../runtime/steps/delivery';
import type { Execution } from '../runtime/steps/execution';
import { CODE, isPageCode } from './codes';
import { arrivalId, arrivalOf, type NodeServices } from './delivery';
import { isBatch, type ProcessAction, setBody, setHeaders } from './dto';
import { FORMER_HEADERS } from './format-1';
import { handle } from './handle';
import { setItems } from './items';
import { innerProgress, type NodeTraits, PROGRESS_HEADER, putProgress } from './progress';
import { AProcessDto, type CurlSender, OnRepeatException } from './sdk';
import { isA, LONGEST_RESULT_MESSAGE } from './sender-failure';
import { type AdminRepeaters, repeatHeaders } from './server/repeater';

/** What a node left in its DTO. */
interface Response extends Message {
    readonly headers: MessageHeaders;
    readonly items?: readonly Item[];
    /** It threw because a request got no answer. */
    readonly uncertain?: boolean;
}

export interface HandWrittenNode extends NodeTraits {
    readonly services: NodeServices;
    readonly sender: CurlSender;
    readonly repeaters: () => AdminRepeaters;
    readonly processAction: ProcessAction;
}

export function isThenable(returned: unknown): boolean {
    return typeof (returned as Partial<Promise<unknown>> | undefined)?.then === 'function';
}

function headersFor(headers: Readonly<MessageHeaders>, progress: Progress): MessageHeaders {
    const own = presentHeaders(headers);
    const text = innerProgress(progress);
    if (text !== undefined) own[PROGRESS_HEADER] = text;
    return own;
}

/** Hands a message's identity on through a node that no pipeline wraps. All else is the node's own, throws included. */
export function passingIdentity(node: HandWrittenNode): ProcessAction {
    return (dto) => {
        // A message from no topology, as in the SDK's `NodeTester`, has no identity to hand on.
        if (dto.getHeader('process-id') === undefined) return node.processAction(dto);
        const arrival = arrivalOf(node.name, dto.getData(), dto.getHeaders());
        const finish = (returned: unknown): unknown => {
            if (typeof (returned as Partial<AProcessDto> | undefined)?.getHeaders !== 'function') return returned;
            const answer = returned as AProcessDto;
            const headers = answer.getHeaders() as MessageHeaders;
            // A node that gives new headers in place of the run's would lose the message's identity with them.
            if (headers['correlation-id'] === undefined && arrival.headers['correlation-id'] !== undefined)
                Object.assign(headers, { ...arrival.headers, ...headers });
            putProgress(headers, arrival.progress, node, arrival.headers, () => arrivalId(node, arrival));
            if (isBatch(answer)) setItems(answer, answer.getMessages() as Item[]);
            return answer;
        };
        const returned = node.processAction(setHeaders(dto, headersFor(arrival.headers, arrival.progress)));
        return isThenable(returned) ? Promise.resolve(returned).then(finish) : finish(returned);
    };
}

export function insidePipeline(node: HandWrittenNode, attachment: Attachment): ProcessAction {
    const middleware = pipelineMiddleware(attachment, { isBatch: node.isBatch, waits: false, isHandWritten: true });
    return (dto) => {
        const handler = middleware(async (execution, message) =>
            resultOf(node, (await formerResponse(execution)) ?? (await call(node, dto, message, execution.progress))),
        );
        return handle(node, handler, dto, node.sender);
    };
}

/** A throw becomes the response that the server would give. */
async function call(node: HandWrittenNode, dto: AProcessDto, input: Message, progress: Progress): Promise<Response> {
    setBody(setHeaders(dto, headersFor(input.headers, progress)), input.body);
    if (isBatch(dto)) dto.setMessages([]);
    try {
        const returned = await node.processAction(dto);
        if (returned !== dto && !(returned instanceof AProcessDto))
            throw new Error(`The node [${node.name}] did not return its DTO.`);
        const answer = returned as AProcessDto;
        const headers = Object.assign(copyHeaders(dto.getHeaders()), answer.getHeaders());
        return {
            headers,
            body: answer.getData(),
            items: isBatch(answer) ? (answer.getMessages() as Item[]) : undefined,
        };
    } catch (error) {
        const message = node.services.host.secrets.mask(messageOf(error), LONGEST_RESULT_MESSAGE);
        const result = isA(OnRepeatException, error)
            ? repeatHeaders(error, await node.repeaters().of(input.headers['node-id']))
            : { 'result-code': CODE.trash };
        const cause = error instanceof TransportError ? error : (error as Error | undefined)?.cause;
        const uncertain = cause instanceof TransportError && cause.stage === 'unanswered';
        return { body: input.body, uncertain, headers: { ...input.headers, ...result, 'result-message': message } };
    }
}

/** The response that version 0.1.0 kept while a process held it up. */
async function formerResponse({ progress, host }: Execution): Promise<Response | undefined> {
    if (progress.formerAnswer === undefined) return undefined;
    const kept = await host.entries.get(progress.formerAnswer);
    if (kept === undefined) {
        progress.uncertain = true;
        const sentence =
            'The node has already run, but the store does not have its answer. A retry from the trash calls it again.';
        throw new EffectError('value', sentence);
    }
    const response = JSON.parse(kept.value) as Response;
    removeHeaders(response.headers, [...FORMER_HEADERS]);
    return response;
}

function resultOf({ isBatch: splits }: HandWrittenNode, { headers, body, items, uncertain }: Response): Result {
    const hops = Math.max(1, countHeader(headers, 'repeat-hops'));
    if (textHeader(headers, 'result-code') === CODE.repeat && hops >= countHeader(headers, 'repeat-max-hops')) {
        // The bridge would trash it now, with no word to the pipeline.
        headers['result-message'] = `max repeat limit reached, ${textHeader(headers, 'result-message') ?? ''}`;
        headers['result-code'] = CODE.trash;
    }
    const code = textHeader(headers, 'result-code');
    if (code === CODE.repeat || code === CODE.limit)
        return { kind: 'again', cause: code === CODE.repeat ? 'repeat' : 'limit', headers, body };
    return {
        kind: 'finished',
        report: { outcome: code === CODE.trash ? 'fail' : 'ok', uncertain },
        description: textHeader(headers, 'result-message'),
        headers,
        body,
        items,
        cursor: splits && isPageCode(code) ? (textHeader(headers, 'cursor') ?? '') : undefined,
    };
}
