import { randomUUID } from 'node:crypto';
import { type MessageHeaders, textHeader } from '../runtime/running/headers';
import { spanEnd } from '../runtime/tracing/spans';
import type { Tracer } from '../runtime/tracing/tracer';
import { CODE } from './codes';
import { caseIdIn } from './delivery';
import type { ProcessAction } from './dto';
import { type HandWrittenNode, isThenable } from './hand-written';
import { NodeSpan } from './node-span';
import { type AProcessDto, OnRepeatException } from './sdk';
import { isA } from './sender-failure';

const OUTCOMES = new Map<unknown, string>([
    [CODE.repeat, 'repeat'],
    [CODE.limit, 'limit'],
    [CODE.trash, 'fail'],
]);

function headersOf(returned: unknown): MessageHeaders | undefined {
    return (returned as Partial<AProcessDto> | null | undefined)?.getHeaders?.();
}

function outcomeOf(returned: unknown): string {
    const headers = headersOf(returned);
    return headers === undefined ? 'fail' : (OUTCOMES.get(textHeader(headers, 'result-code')) ?? 'ok');
}

function outcomeOfThrow(error: unknown): string {
    return isA(OnRepeatException, error) ? 'repeat' : 'fail';
}

async function traced(tracer: Tracer, name: string, action: ProcessAction, dto: AProcessDto): Promise<unknown> {
    const headers: MessageHeaders = dto.getHeaders();
    const span = new NodeSpan(name, headers);
    const returned = await tracer.span(span.start(headers, caseIdIn(headers) ?? randomUUID()), {
        run: () => Promise.resolve(action(dto)),
        ended: (answer) => spanEnd(outcomeOf(answer)),
        threw: (error) => spanEnd(outcomeOfThrow(error)),
    });
    span.finish(headersOf(returned) ?? {});
    return returned;
}

/** Counts and traces a hand-written node that no pipeline wraps. `handle` does that for every other. */
export function observing(
    { name, services: { host, counters } }: HandWrittenNode,
    action: ProcessAction,
): ProcessAction {
    return (dto) => {
        const startedAt = performance.now();
        const answered = (returned: unknown): unknown => {
            counters.count(name, outcomeOf(returned), performance.now() - startedAt);
            return returned;
        };
        const threw = (error: unknown): never => {
            counters.count(name, outcomeOfThrow(error), performance.now() - startedAt);
            throw error;
        };
        let returned: unknown;
        try {
            // Code that calls the node itself, with a message from no topology, may count on an answer at once.
            const tracer = dto.getHeader('process-id') === undefined ? undefined : host.tracer;
            returned = tracer === undefined ? action(dto) : traced(tracer, name, action, dto);
        } catch (error) {
            threw(error);
        }
        return isThenable(returned) ? Promise.resolve(returned).then(answered, threw) : answered(returned);
    };
}
