import { EffectError, messageOf } from '../base/errors';
import type { Log } from '../base/log';
import type { Secrets } from '../base/secrets';
import type { Settings } from '../base/settings';
import { decodeText } from '../http/decode';
import { retryAfterSeconds } from '../http/retry-after';
import { Transport } from '../http/transport';
import { type HttpRequest, type HttpResponse, TransportError } from '../http/types';
import type { Tracer } from '../runtime/tracing/tracer';
import { adminLogLine, connectorMetric, type ReportLevel } from './metrics';
import {
    type AProcessDto,
    CurlSender,
    defaultRanges,
    type Metrics,
    OnRepeatException,
    type RequestDto,
    ResponseDto,
} from './sdk';
import { maskReplyText, mayHaveHappened, repeatIfSafe } from './sender-failure';
import { requestOf } from './sender-request';
import { exchangeThroughSend, isAxiosMocked } from './sender-stock';
import { workerApiOf } from './worker-api';
import { WorkerApiQueue } from './worker-api-queue';

export interface SenderServices {
    readonly settings: Settings;
    readonly secrets: Secrets;
    readonly log: Log;
}

type CodeRanges = Parameters<CurlSender['send']>[1];
type Describe = NonNullable<Parameters<CurlSender['send']>[4]>;

/** The base class only sends when axios is mocked, and a test posts no metrics. */
const NO_METRICS = { sendCurlMetrics: () => Promise.resolve(true) } as unknown as Metrics;

/** By the `send` that was put in place, so that a later mock of it is honoured. */
const takenOver = new WeakMap<object, EffectsSender>();

/** Far more than a metric shows, so that no secret is cut before it is masked. */
const MAX_ERROR_BYTES = 64 * 1024;

const describeReply: Describe = ({ status }, body) => Promise.resolve(`status: ${status}, body: ${body}`);

/** The one sender that generated and hand-written connectors share. */
export class EffectsSender extends CurlSender {
    /** Whether a process may mask what this node's calls bring, so that no metric may quote it. */
    public hidesReplies: (node: string) => boolean = () => false;
    public tracer: Tracer | undefined;
    private readonly transport: Transport;
    private readonly queue: WorkerApiQueue | undefined;
    private readonly secrets: Secrets;

    public constructor({ settings, secrets, log }: SenderServices) {
        super(NO_METRICS);
        const api = workerApiOf(settings);
        this.queue = api && new WorkerApiQueue(api, settings, log);
        this.transport = new Transport(settings);
        this.secrets = secrets;
    }

    /** Resolves for every status, rejects with a `TransportError`, and posts one `connectors` metric. */
    public exchange(request: HttpRequest, dto: AProcessDto): Promise<HttpResponse> {
        if (isAxiosMocked()) return exchangeThroughSend((outgoing) => super.send(outgoing, null), request, dto);
        const startedAt = Date.now();
        const reply =
            this.tracer?.send(request, (traced) => this.transport.send(traced)) ?? this.transport.send(request);
        if (this.queue !== undefined) {
            reply.then(
                (response) => {
                    const describe = (node: string): string => this.describeFailure(request, response, node);
                    this.measure(
                        request,
                        response.status,
                        startedAt,
                        dto,
                        response.status < 400 ? undefined : describe,
                    );
                },
                (error: unknown) => {
                    const status = error instanceof TransportError && error.timedOut ? 408 : 502;
                    this.measure(request, status, startedAt, dto, () =>
                        maskReplyText(messageOf(error), request, this.secrets),
                    );
                },
            );
        }
        return reply;
    }

    public override async send<JsonBody = unknown>(
        dto: RequestDto,
        codeRanges: CodeRanges = defaultRanges,
        seconds = 60,
        hops = 10,
        describe: Describe = describeReply,
    ): Promise<ResponseDto<JsonBody>> {
        if (isAxiosMocked()) return super.send(dto, codeRanges, seconds, hops, describe);
        let request: HttpRequest | undefined;
        let response: HttpResponse;
        try {
            const prepared = requestOf(dto);
            request = 'then' in prepared ? await prepared : prepared;
            response = await this.exchange(request, dto.getDebugInfo());
        } catch (error) {
            throw repeatIfSafe(error, request?.method ?? '', seconds, hops);
        }
        const { status, statusText, headers, body } = response;
        const text = decodeText(response);
        if (!codeRanges || (codeRanges === defaultRanges && status < 300)) {
            // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- an API may answer any status
            return new ResponseDto(text, status, headers, body, statusText);
        }
        const sent = request;
        const config = { url: dto.getUrl(), method: sent.method.toLowerCase(), headers: sent.headers, data: sent.body };
        const likeAxios = { status, statusText, headers, data: body, config } as Parameters<Describe>[0];
        const masked: Describe = async (...reply) => maskReplyText(await describe(...reply), sent, this.secrets);
        if (codeRanges === defaultRanges && mayHaveHappened(sent.method, status))
            throw new TransportError(
                'unanswered',
                false,
                `The ${sent.method} may have been carried out, so it is not repeated: ${await masked(likeAxios, text)}`,
            );
        try {
            return await this.handleByResultCode(likeAxios, text, body, codeRanges, masked, seconds, hops);
        } catch (error) {
            if (error instanceof OnRepeatException) error.setInterval(retryAfterSeconds(headers) ?? seconds);
            throw error;
        }
    }

    /** Sends the calls of a stock sender through this one, for everything in a container that already holds it. */
    public takeOver(stock: CurlSender): void {
        const send = this.send.bind(this);
        stock.send = send;
        takenOver.set(send, this);
    }

    /** Adds a masked line to the admin's log page. */
    public report(level: ReportLevel, message: string, dto: AProcessDto): void {
        if (!isAxiosMocked()) this.queue?.post('/logger/logs', adminLogLine(level, message, dto, this.secrets));
    }

    /** Waits for the calls under way, then for their metrics, a second at most. */
    public async close(): Promise<void> {
        await this.transport.close();
        await this.queue?.close();
    }

    private describeFailure(request: HttpRequest, response: HttpResponse, node: string): string {
        const sentence = `The API answered with status ${response.status}.`;
        if (this.hidesReplies(node)) return sentence;
        const text = decodeText({ ...response, body: response.body.subarray(0, MAX_ERROR_BYTES) });
        return maskReplyText(`${sentence} ${text}`.trim(), request, this.secrets);
    }

    private measure(
        request: HttpRequest,
        status: number,
        startedAt: number,
        dto: AProcessDto,
        describeError?: (node: string) => string,
    ): void {
        try {
            const metric = connectorMetric(request, status, startedAt, dto, this.secrets, describeError);
            if (metric !== undefined) this.queue?.post('/metrics/connectors', metric);
        } catch {
            // JavaScript callers may pass no DTO. That costs the metric, not the process.
        }
    }
}

/** An exchange through whichever sender a node was given: ours, the SDK's or a mock. */
export function sendThrough(sender: CurlSender, request: HttpRequest, dto: AProcessDto): Promise<HttpResponse> {
    if (sender instanceof EffectsSender && sender.send === EffectsSender.prototype.send)
        return sender.exchange(request, dto);
    // eslint-disable-next-line @typescript-eslint/unbound-method -- only a key
    const ours = takenOver.get(sender.send);
    if (ours !== undefined) return ours.exchange(request, dto);
    if (request.tls !== undefined && sender.send === CurlSender.prototype.send && !isAxiosMocked()) {
        const message = "The SDK's own sender cannot present a client certificate or check a thumbprint.";
        return Promise.reject(new EffectError('configuration', message));
    }
    return exchangeThroughSend((outgoing) => sender.send(outgoing, null), request, dto);
}
