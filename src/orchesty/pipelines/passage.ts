import OnRepeatException from '@orchesty/nodejs-sdk/dist/lib/Exception/OnRepeatException';
import type CurlSender from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/CurlSender';
import AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import BatchProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import { messageOf } from '../../base/errors';
import type { Limits } from '../../base/settings';
import type { ProcessEventName } from '../../config/pipeline';
import { digest } from '../../runtime/call';
import type { Attachment } from '../../runtime/pipelines';
import { ProcessDeferred } from '../../runtime/pipelines/event';
import { resultOfError, unavailable } from '../../runtime/result';
import { Answer } from '../answer';
import { BridgeDelivery, type NodeServices, placeOf } from '../delivery';
import { CODE, countHeader, HEADER, type MessageHeaders, removeHeaders, textHeader } from '../headers';
import type { AdminRepeaters } from '../server/repeater';
import { Keepsakes, type Response, responseIn } from './keepsakes';
import { MessageOccasion, type OccasionSource, setBody } from './occasion';

export interface WrappedNode {
    readonly name: string;
    readonly attachment: Attachment;
    readonly services: NodeServices;
    readonly sender: CurlSender;
    readonly repeaters: () => AdminRepeaters;
    readonly processAction: (dto: AProcessDto) => unknown;
}

/** The message once `Started` has run. */
interface Input {
    readonly body: string;
    readonly headers: MessageHeaders;
}

const BOOKKEEPING = [HEADER.started, HEADER.held, HEADER.processFailures];
/** After the node's name in `effect-started`: the body that `Started` left is in the store. */
const CHANGED = ' changed';

/** One arrival of a message at a node that pipelines wrap. */
export class Passage implements OccasionSource {
    public readonly delivery: BridgeDelivery;
    public readonly limits: Limits;
    private readonly arrivedBody: string;
    private readonly arrivedHeaders: MessageHeaders;
    private input: Input | undefined;
    private tally: Record<string, number> | undefined;
    private place: string | undefined;
    private bodyIsStored = false;

    public constructor(
        private readonly node: WrappedNode,
        private readonly dto: AProcessDto,
    ) {
        this.delivery = new BridgeDelivery(node.name, dto, node.sender, node.services);
        this.limits = node.services.host.settings.limits;
        this.arrivedBody = dto.getData();
        this.arrivedHeaders = { ...dto.getHeaders() };
    }

    public get failures(): Record<string, number> {
        const pairs = textHeader(this.arrivedHeaders, HEADER.processFailures) ?? '';
        return (this.tally ??= Object.fromEntries(
            Array.from(new URLSearchParams(pairs), ([key, count]) => [key, Number(count) || 0]),
        ));
    }

    private get headers(): MessageHeaders {
        return this.dto.getHeaders();
    }

    private get keepsakes(): Keepsakes {
        // With the body in the key, a message that an operator edited in the trash starts afresh.
        const key = digest(this.keyOf('Started'), this.node.name, this.arrivedBody);
        return new Keepsakes(this.node.services.host.entries, key, this.delivery.cursor);
    }

    public keyOf(event: ProcessEventName): string {
        const page = event === 'Started' ? '' : (this.delivery.cursor ?? '');
        return `${(this.place ??= placeOf(this.arrivedHeaders))}\n${countHeader(this.arrivedHeaders, HEADER.round)}\n${page}`;
    }

    public async run(): Promise<AProcessDto> {
        const { dto, node } = this;
        let event: ProcessEventName | undefined = 'Started';
        let response: Response | undefined;
        try {
            const mark = this.headers[HEADER.started];
            const isUnderWay = mark === node.name || (mark === node.name + CHANGED && (await this.restoreInput()));
            const starting = isUnderWay ? undefined : this.raise('Started');
            if (starting) await starting;
            // A waiting node stores the headers, so the mark also reaches the run that resumes it.
            this.headers[HEADER.started] = node.name;
            this.input = {
                body: dto.getData(),
                headers: isUnderWay || !node.attachment.handles('Started') ? this.arrivedHeaders : { ...this.headers },
            };

            const isHeld = this.headers[HEADER.held] === node.name && (await this.keepsakes.restoreResponse(dto));
            if (!isHeld) await this.callNode(this.input);
            event = this.eventOfResponse();
            if (event === undefined || event === 'EventProcessed') await this.keepInput();
            if (event === undefined) return dto;
            if (node.attachment.handles(event) || event === 'EventProcessed') response = responseIn(dto);
            const ending = this.raise(
                event,
                event === 'Exception' ? textHeader(this.headers, 'result-message') : undefined,
            );
            if (ending) await ending;
            this.finish(event);
        } catch (error) {
            await this.interrupt(error, event, response);
        }
        return dto;
    }

    private raise(event: ProcessEventName, error?: string): void | Promise<void> {
        const { dto } = this;
        const page =
            dto instanceof BatchProcessDto && (event === 'Ended' || event === 'EventProcessed') ? dto : undefined;
        const occasion = new MessageOccasion(event, dto, this, page, error);
        const running = this.node.attachment.raise(occasion);
        if (running) return running.then(() => occasion.writeBack());
        occasion.writeBack();
    }

    /** A throw would lose what `Started` did to the headers, so it becomes the result that the SDK would give. */
    private async callNode(input: Input): Promise<void> {
        const { dto, node } = this;
        try {
            const returned = await node.processAction(dto);
            if (!(returned instanceof AProcessDto)) throw new Error(`The node [${node.name}] did not return its DTO.`);
            if (returned === dto) return;
            dto.setHeaders({ ...dto.getHeaders(), ...returned.getHeaders() });
            if (dto instanceof BatchProcessDto && returned instanceof BatchProcessDto)
                dto.setMessages(returned.getMessages());
            else setBody(dto, returned.getData());
        } catch (error) {
            this.reset({ ...input.headers, [HEADER.started]: node.name }, input.body);
            const message = node.services.host.secrets.mask(messageOf(error), 2000);
            if (error instanceof OnRepeatException) {
                const admin = await node.repeaters().of(this.headers['node-id']);
                const whole = (value: number): number => Math.max(1, Math.ceil(value) || 1);
                dto.setRepeater(
                    whole(admin?.interval ?? error.getInterval()),
                    whole(admin?.hops ?? error.getMaxHops()),
                    message,
                );
            } else Object.assign(this.headers, { 'result-code': CODE.trash, 'result-message': message });
        }
    }

    /** Undefined while the operation goes on: a repeat, a limit, a poll, or a wait that has parked. */
    private eventOfResponse(): ProcessEventName | undefined {
        const { headers } = this;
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
        if (this.dto instanceof BatchProcessDto && (code === CODE.page || code === CODE.emptyPage))
            return 'EventProcessed';
        const outcome = headers[HEADER.effect] === this.node.name ? headers[HEADER.outcome] : 'ok';
        return outcome === 'ok' ? 'Ended' : outcome === 'waiting' ? undefined : 'Exception';
    }

    private async restoreInput(): Promise<boolean> {
        const body = await this.keepsakes.input();
        if (body !== undefined) setBody(this.dto, body);
        return (this.bodyIsStored = body !== undefined);
    }

    /** The bridge brings back the body that it sent, so what `Started` made of it must wait in the store. */
    private async keepInput(): Promise<void> {
        const { input, headers, node } = this;
        if (input === undefined) return;
        headers[HEADER.started] = node.name;
        this.writeFailures();
        if (input.body === this.arrivedBody) return;
        if (headers['result-code'] === CODE.limit) setBody(this.dto, this.arrivedBody);
        headers[HEADER.started] = node.name + CHANGED;
        // When the write fails, the next arrival finds nothing and runs `Started` again, which counts once.
        if (!this.bodyIsStored) await this.keepsakes.keepInput(input.body).catch(() => undefined);
    }

    private finish(event: ProcessEventName): void {
        const { dto, headers } = this;
        if (event !== 'EventProcessed') {
            removeHeaders(headers, BOOKKEEPING);
            headers[HEADER.round] = String(countHeader(headers, HEADER.round) + 1);
            if (this.bodyIsStored) this.keepsakes.releaseInput(this.input?.body ?? '');
        } else if (dto instanceof BatchProcessDto) {
            removeHeaders(headers, [HEADER.held]);
            // Items take the page's headers along, and are new to the nodes that they reach.
            for (const message of dto.getMessages()) message.headers = { ...message.headers, [HEADER.started]: '' };
        }
    }

    /** A process failed or must wait. Nothing of the response goes on, and a retry does not call the node again. */
    private async interrupt(
        error: unknown,
        event: ProcessEventName | undefined,
        response: Response | undefined,
    ): Promise<void> {
        const { dto, node } = this;
        let result =
            error instanceof ProcessDeferred ? unavailable(error.message, error.seconds) : resultOfError(error);
        if (result.kind === 'refused' && event !== 'Exception') {
            // No body: the process that failed may have been the one to mask it.
            this.reset(this.arrivedHeaders, '{}');
            try {
                await this.raise('Exception', result.reason);
            } catch (second) {
                result = { ...result, reason: `${result.reason} ${messageOf(second)}` };
            }
        }
        const isHeld = response !== undefined && (await this.keepsakes.holdResponse(response));
        const goesOn = result.kind === 'later' && this.input !== undefined;
        this.reset(goesOn ? (this.input?.headers ?? this.arrivedHeaders) : this.arrivedHeaders, this.arrivedBody);
        if (goesOn) await this.keepInput();
        if (isHeld) this.headers[HEADER.held] = node.name;
        this.writeFailures();
        new Answer(node.name, dto, node.services).interim(result);
    }

    private writeFailures(): void {
        const pairs = Object.entries(this.tally ?? {}).map(([key, count]) => `${key}=${count}`);
        if (pairs.length > 0) this.headers[HEADER.processFailures] = pairs.join('&');
    }

    private reset(headers: MessageHeaders, body: string): void {
        const { dto } = this;
        dto.setHeaders({ ...headers } as ReturnType<AProcessDto['getHeaders']>);
        setBody(dto, body);
        if (dto instanceof BatchProcessDto) dto.setMessages([]);
    }
}
