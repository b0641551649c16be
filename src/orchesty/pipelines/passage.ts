import type CurlSender from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/CurlSender';
import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import ProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/ProcessDto';
import type { Limits } from '../../base/settings';
import type { ProcessEventName } from '../../config/pipeline';
import { claimKeyOf, digest } from '../../runtime/running/call';
import type { Attachment } from '../../runtime/pipelines';
import { ProcessDeferred } from '../../runtime/pipelines/event';
import { type Interim, resultOfError, unavailable } from '../../runtime/running/result';
import { Answer } from '../answer';
import { isBatch, setBody } from '../body';
import { BridgeDelivery, placeOf } from '../delivery';
import { CODE, countHeader, HEADER, type MessageHeaders, raiseHeader, removeHeaders, textHeader } from '../headers';
import { LONGEST_RESULT_MESSAGE } from '../sender-failure';
import { callNode, eventOfResponse, type InnerNode, type Message, reset } from './call-node';
import { type Keepsakes, type Response, responseIn } from './keepsakes';
import { MessageOccasion, type OccasionSource } from './occasion';
import { pause, unpause } from './pause';

export interface WrappedNode extends InnerNode {
    readonly waits: boolean;
    readonly attachment: Attachment;
    readonly sender: CurlSender;
    readonly keepsakes: Keepsakes;
}

const BOOKKEEPING = [HEADER.started, HEADER.held, HEADER.page, HEADER.processFailures];
/** After the node's name in `effect-started`: the body that `Started` left is in the store. */
const CHANGED = ' changed';
const LOST =
    'The node has already run, but its answer was lost while the store was down, so it is not called again. ' +
    `Remove the header "${HEADER.held}" to call it all the same.`;

function interimOf(error: unknown): Interim {
    return error instanceof ProcessDeferred ? unavailable(error.message, error.seconds) : resultOfError(error);
}

/** One arrival of a message at a node that pipelines wrap. */
export class Passage implements OccasionSource {
    public readonly limits: Limits;
    public readonly claims: string[] = [];
    private readonly arrived: Message;
    /** A failure of an earlier arrival, whose `Exception` had to wait. */
    private readonly failure: string | undefined;
    /** The message once `Started` has run. */
    private input: Message | undefined;
    private response: Response | undefined;
    private tally: Record<string, number> | undefined;
    private key: string | undefined;
    private bodyIsStored = false;
    private described: BridgeDelivery | undefined;
    private readonly arrivedAt = Date.now();

    public constructor(
        private readonly node: WrappedNode,
        private readonly dto: AProcessDto,
    ) {
        this.failure = unpause(node.name, dto.getHeaders());
        this.limits = node.services.host.settings.limits;
        this.arrived = { body: dto.getData(), headers: { ...dto.getHeaders() } };
    }

    /** Made on first use, since a process with no state and no effect needs none. */
    public get delivery(): BridgeDelivery {
        if (this.described !== undefined) return this.described;
        const { name, sender, services } = this.node;
        const asArrived = new ProcessDto().setCurrentApp(this.dto.getCurrentApp());
        reset(asArrived, this.arrived);
        return (this.described = new BridgeDelivery(name, asArrived, sender, services, this.arrivedAt));
    }

    public get failures(): Record<string, number> {
        const pairs = new URLSearchParams(textHeader(this.arrived.headers, HEADER.processFailures));
        return (this.tally ??= Object.fromEntries(Array.from(pairs, ([key, count]) => [key, Number(count) || 0])));
    }

    private get headers(): MessageHeaders {
        return this.dto.getHeaders();
    }

    /** With the body in the key, a message that an operator edited in the trash starts afresh. */
    public keyOf(event: ProcessEventName): string {
        const { headers, body } = this.arrived;
        this.key ??= digest(placeOf(headers), this.node.name, countHeader(headers, HEADER.round), body);
        return event === 'Started' ? this.key : `${this.key}-${countHeader(headers, HEADER.page)}`;
    }

    public async run(): Promise<AProcessDto> {
        const { dto, node } = this;
        if (this.failure !== undefined) return this.fail(this.failure);
        let event: ProcessEventName | undefined = 'Started';
        try {
            const mark = this.headers[HEADER.started];
            const isUnderWay = mark === node.name || (mark === node.name + CHANGED && (await this.restoreInput()));
            const starting = isUnderWay ? undefined : this.raise('Started');
            if (starting) await starting;
            const isChanged = !isUnderWay && node.attachment.handles('Started');
            this.input = { body: dto.getData(), headers: isChanged ? { ...this.headers } : this.arrived.headers };
            // A waiting node stores the headers, so the mark also reaches the run that resumes it.
            if (node.waits) this.headers[HEADER.started] = node.name;

            const isHeld = this.headers[HEADER.held] !== undefined && (await this.restoreResponse());
            if (!isHeld) await callNode(node, dto, this.input);
            event = eventOfResponse(node, dto);
            if (event === undefined || event === 'EventProcessed') await this.keepInput();
            if (event === undefined) return dto;
            if (node.attachment.attends(event)) this.response = responseIn(dto);
            const ending = this.raise(
                event,
                event === 'Exception' ? textHeader(this.headers, 'result-message') : undefined,
            );
            if (ending) await ending;
            return this.finish(event);
        } catch (error) {
            const result = interimOf(error);
            if (result.kind !== 'refused') return this.interrupt(result);
            if (event !== 'Exception') return this.fail(result.reason);
            const cause = textHeader(this.response?.headers ?? {}, HEADER.reason) ?? 'The operation had failed.';
            return this.interrupt({
                ...result,
                reason: `${result.reason} A retry only finishes this failure: ${cause}`,
            });
        }
    }

    private raise(event: ProcessEventName, error?: string): void | Promise<void> {
        const { dto } = this;
        if (!this.node.attachment.attends(event)) return;
        const page = isBatch(dto) && (event === 'Ended' || event === 'EventProcessed') ? dto : undefined;
        const occasion = new MessageOccasion(event, dto, this, page, error);
        const running = this.node.attachment.raise(occasion);
        if (running) return running.then(() => occasion.writeBack());
        occasion.writeBack();
    }

    private async restoreInput(): Promise<boolean> {
        const body = await this.node.keepsakes.input(this.keyOf('Started'));
        if (body !== undefined) setBody(this.dto, body);
        return (this.bodyIsStored = body !== undefined);
    }

    private async restoreResponse(): Promise<boolean> {
        const key = this.keyOf('Ended');
        if (this.headers[HEADER.held] !== key) return false;
        if (await this.node.keepsakes.restoreResponse(key, this.dto)) return true;
        if (this.node.isConfigured) return false;
        throw new Error(LOST);
    }

    /** The bridge brings back the body that it sent, so what `Started` made of it must wait in the store. */
    private async keepInput(): Promise<void> {
        const { input, headers, node } = this;
        if (input === undefined) return;
        headers[HEADER.started] = node.name;
        this.writeFailures();
        if (input.body === this.arrived.body) return;
        if (headers['result-code'] === CODE.limit) setBody(this.dto, this.arrived.body);
        headers[HEADER.started] = node.name + CHANGED;
        if (!this.bodyIsStored) await node.keepsakes.keepInput(this.keyOf('Started'), input.body);
    }

    private finish(event: ProcessEventName): AProcessDto {
        const { dto, headers } = this;
        if (event !== 'EventProcessed') {
            // JSON leaves these out. Deleting them would slow down writing the reply, for every message.
            for (const name of BOOKKEEPING) headers[name] &&= undefined;
            raiseHeader(headers, HEADER.round);
            if (this.bodyIsStored) this.node.keepsakes.releaseInput(this.keyOf('Started'), this.input?.body ?? '');
        } else if (isBatch(dto)) {
            removeHeaders(headers, [HEADER.held]);
            raiseHeader(headers, HEADER.page);
            // Items take the page's headers along, and are new to the nodes that they reach.
            for (const message of dto.getMessages()) message.headers = { ...message.headers, [HEADER.started]: '' };
        }
        return dto;
    }

    /** A process has failed. `Exception` gets no body: that process may have been the one to mask it. */
    private async fail(reason: string): Promise<AProcessDto> {
        reset(this.dto, { headers: this.arrived.headers, body: '{}' });
        let result: Interim = { kind: 'refused', reason };
        try {
            await this.raise('Exception', reason);
        } catch (error) {
            const second = interimOf(error);
            result = second.kind === 'later' ? second : { kind: 'refused', reason: `${reason} ${second.reason}` };
        }
        const masked = this.node.services.host.secrets.mask(reason, LONGEST_RESULT_MESSAGE);
        return this.interrupt(result, result.kind === 'later' ? masked : undefined);
    }

    /** Nothing of the response goes on, and the next arrival does not call the node again. */
    private async interrupt(result: Interim, failure?: string): Promise<AProcessDto> {
        const { dto, node, response, arrived } = this;
        if (response !== undefined) await node.keepsakes.holdResponse(this.keyOf('Ended'), response);
        const goesOn = result.kind === 'later' && failure === undefined;
        if (!goesOn) this.keepClaims();
        reset(dto, { headers: (goesOn ? this.input?.headers : undefined) ?? arrived.headers, body: arrived.body });
        if (goesOn) await this.keepInput();
        if (response !== undefined) this.headers[HEADER.held] = this.keyOf('Ended');
        this.writeFailures();
        node.services.count(node.name, result, 0);
        pause(node.name, this.headers, () => new Answer(node.name, dto, node.services).interim(result), failure);
        return dto;
    }

    /** The message may lie in the trash for longer than the ledger keeps an ordinary record. */
    private keepClaims(): void {
        const wasRecorded = countHeader(this.response?.headers ?? {}, HEADER.counter) > this.delivery.counter;
        for (const key of wasRecorded ? [claimKeyOf(this.delivery), ...this.claims] : this.claims) {
            this.node.services.host.ledger.keep(key).catch(() => undefined);
        }
    }

    private writeFailures(): void {
        const pairs = Object.entries(this.tally ?? {}).map(([key, count]) => `${key}=${count}`);
        if (pairs.length > 0) this.headers[HEADER.processFailures] = pairs.join('&');
    }
}
