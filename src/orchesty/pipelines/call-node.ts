import OnRepeatException from '@orchesty/nodejs-sdk/dist/lib/Exception/OnRepeatException';
import AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import { messageOf } from '../../base/errors';
import type { ProcessEventName } from '../../config/pipeline';
import { isBatch, setBody } from '../body';
import type { NodeServices } from '../delivery';
import { CODE, countHeader, HEADER, type MessageHeaders, textHeader } from '../headers';
import { isA, LONGEST_RESULT_MESSAGE } from '../sender-failure';
import { type AdminRepeaters, repeatHeaders } from '../server/repeater';

export interface InnerNode {
    readonly name: string;
    /** Only a configured node reports an outcome, and has its after effect in the ledger. */
    readonly isConfigured: boolean;
    readonly services: NodeServices;
    readonly repeaters: () => AdminRepeaters;
    readonly processAction: (dto: AProcessDto) => unknown;
}

export interface Message {
    readonly body: string;
    readonly headers: MessageHeaders;
}

export function reset(dto: AProcessDto, { headers, body }: Message): void {
    dto.setHeaders({ ...headers } as ReturnType<AProcessDto['getHeaders']>);
    setBody(dto, body);
    if (isBatch(dto)) dto.setMessages([]);
}

/** Leaves the node's response in `dto`. A throw becomes the result that the server would give, on top of `input`. */
export async function callNode(node: InnerNode, dto: AProcessDto, input: Message): Promise<void> {
    try {
        const returned = await node.processAction(dto);
        if (returned === dto) return;
        if (!(returned instanceof AProcessDto)) throw new Error(`The node [${node.name}] did not return its DTO.`);
        dto.setHeaders({ ...dto.getHeaders(), ...returned.getHeaders() });
        if (isBatch(dto) && isBatch(returned)) dto.setMessages(returned.getMessages());
        else setBody(dto, returned.getData());
    } catch (error) {
        const message = node.services.host.secrets.mask(messageOf(error), LONGEST_RESULT_MESSAGE);
        const result = isA(OnRepeatException, error)
            ? repeatHeaders(error, await node.repeaters().of(input.headers['node-id']))
            : { 'result-code': CODE.trash };
        reset(dto, { body: input.body, headers: { ...input.headers, ...result, 'result-message': message } });
    }
}

/** Undefined while the operation goes on: a repeat, a limit, a poll, or a wait that has parked. */
export function eventOfResponse(node: InnerNode, dto: AProcessDto): ProcessEventName | undefined {
    const headers: MessageHeaders = dto.getHeaders();
    const code = textHeader(headers, 'result-code');
    if (
        code === CODE.repeat &&
        Math.max(1, countHeader(headers, 'repeat-hops')) >= countHeader(headers, 'repeat-max-hops')
    ) {
        // The bridge would trash it now, with no word to the pipeline.
        headers['result-message'] = `max repeat limit reached, ${textHeader(headers, 'result-message') ?? ''}`;
        headers['result-code'] = CODE.trash;
        return 'Exception';
    }
    if (code === CODE.repeat || code === CODE.limit) return undefined;
    if (code === CODE.trash) return 'Exception';
    if (isBatch(dto) && (code === CODE.page || code === CODE.emptyPage)) return 'EventProcessed';
    const outcome = node.isConfigured ? headers[HEADER.outcome] : 'ok';
    return outcome === 'ok' ? 'Ended' : outcome === 'waiting' ? undefined : 'Exception';
}
