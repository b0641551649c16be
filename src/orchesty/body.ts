import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import type BatchProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import type ProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/ProcessDto';
import type { Value } from '../language/value';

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

interface Parsed {
    parsedBody?: { readonly text: string; readonly value: Value };
}

/** Spares a pipeline from parsing the text that the node has just written. */
export function offerParsed(dto: AProcessDto, text: string, value: Value): void {
    (dto as Parsed).parsedBody = { text, value };
}

/** Gives it once, and only while the body is still that text. */
export function takeParsed(dto: AProcessDto): Value | undefined {
    const { parsedBody } = dto as Parsed;
    if (parsedBody === undefined) return undefined;
    (dto as Parsed).parsedBody = undefined;
    return parsedBody.text === dto.getData() ? parsedBody.value : undefined;
}
