import type { MessageHeaders } from '../runtime/running/headers';
import { type AProcessDto, type BatchProcessDto, ProcessDto } from './sdk';

export type ProcessAction = (dto: AProcessDto) => unknown;

// By their methods, since a worker may have its own copy of the SDK, whose DTOs are no instances of ours.
export function isBatch(dto: AProcessDto): dto is BatchProcessDto {
    return 'setMessages' in dto;
}

function isSingle(dto: AProcessDto): dto is ProcessDto {
    return 'setData' in dto;
}

/** For a batch this is its input, not its items. */
export function setBody(dto: AProcessDto, body: string): void {
    if (isSingle(dto)) dto.setData(body);
    else if (isBatch(dto)) dto.setBridgeData(body);
}

export function setHeaders<Dto extends AProcessDto>(dto: Dto, headers: MessageHeaders): Dto {
    return dto.setHeaders(headers as ReturnType<AProcessDto['getHeaders']>);
}

/** For an application's call that is no node's. The SDK's `createForFormRequest` has other arguments from version 5. */
export function formDto(application: string, user: string, correlationId: string, worker?: string): ProcessDto {
    const headers = { 'correlation-id': correlationId, 'node-id': 'form', ...(worker && { sdk: worker }) };
    const dto = setHeaders(new ProcessDto(), headers);
    dto.setUser(user);
    return dto.setCurrentApp(application);
}
