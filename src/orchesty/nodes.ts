import ABatchNode from '@orchesty/nodejs-sdk/dist/lib/Batch/ABatchNode';
import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
import type CurlSender from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/CurlSender';
import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import type BatchProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import type ProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/ProcessDto';
import type { Delivery } from '../runtime/delivery';
import { type Finished, type Result, resultOfError } from '../runtime/running/result';
import type { ConfiguredNode, NodeSummary } from '../runtime/describing/summary';
import { Answer } from './answer';
import { isBatch, offerParsed, setBody } from './body';
import { BridgeDelivery, type NodeServices } from './delivery';
import { CODE, HEADER, raiseHeader } from './headers';
import { limiterTriple } from './limiter';
import { type RoutePlan, Router } from './routes';

/** Takes a message from the bridge through one configured node, and never throws. */
class Handler {
    private readonly router: Router;

    public constructor(
        private readonly configured: ConfiguredNode,
        private readonly services: NodeServices,
    ) {
        this.router = new Router(configured.summary);
    }

    public async handle<Dto extends AProcessDto>(dto: Dto, sender: CurlSender): Promise<Dto> {
        const { configured, services } = this;
        const { id } = configured.summary;
        const { observe } = services.host;
        const startedAt = performance.now();
        const delivery = new BridgeDelivery(id, dto, sender, services);
        const plan = this.router.plan(delivery.headers['worker-followers']);
        let result: Result;
        try {
            result = typeof plan === 'string' ? { kind: 'refused', reason: plan } : await configured.run(delivery);
        } catch (error) {
            result = resultOfError(error);
        }
        const answer = new Answer(id, dto, services);
        if (result.kind === 'finished') this.finish(result, plan as Exclude<RoutePlan, string>, dto, answer);
        else if (result.kind === 'limit') this.limit(result, delivery, dto, answer);
        else if (result.kind !== 'repeat') answer.interim(result);
        else answer.repeat(result, configured.node.effect.definition.rateLimit && this.limiterKey(delivery));
        const milliseconds = performance.now() - startedAt;
        services.count(id, result, milliseconds);
        observe?.({ type: 'result', node: id, caseId: delivery.caseId, result, milliseconds });
        return dto;
    }

    private finish(result: Finished, plan: Exclude<RoutePlan, string>, dto: AProcessDto, answer: Answer): void {
        const { report, body, items } = result;
        if (items !== undefined && isBatch(dto)) {
            dto.setMessages(items.map((item) => ({ headers: {}, body: item })));
            return answer.page(report, result.cursor, items.length);
        }
        const route = result.stop ? { code: report.outcome === 'ok' ? CODE.stop : CODE.trash } : plan[report.outcome];
        if (body !== undefined) setBody(dto, body);
        if (body !== undefined && result.parsed !== undefined) offerParsed(dto, body, result.parsed);
        answer.route(report, route);
        // A loop brings the message back with the same ids; this tells its next pass from a redelivery.
        const { phase, definition } = this.configured.node.effect;
        const isRemembered = phase !== 'before' || definition.await !== undefined;
        if (isRemembered && route.code !== CODE.trash) raiseHeader(dto.getHeaders(), HEADER.pass);
    }

    private limit(
        { report }: Extract<Result, { kind: 'limit' }>,
        delivery: Delivery,
        dto: AProcessDto,
        answer: Answer,
    ): void {
        answer.limit(report, this.limiterKey(delivery));
        if (this.configured.summary.kind === 'batch') keepBodyForLimiter(dto);
    }

    private limiterKey({ user }: Delivery): string {
        const { id, definition, application } = this.configured.node.effect;
        return limiterTriple(id, definition.rateLimit, application === undefined ? undefined : (user ?? ''));
    }
}

/** The limiter brings back the reply's body, which the SDK's server would make a batch's list of items. */
function keepBodyForLimiter(dto: AProcessDto): void {
    // Only until it is read, since the SDK reuses its DTOs.
    dto.getBridgeData = (): string => {
        Reflect.deleteProperty(dto, 'getBridgeData');
        return dto.getData();
    };
}

function named<Class extends object>(subclass: Class, id: string): Class {
    const words = id.split(/[^A-Za-z0-9]+/).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
    return Object.defineProperty(subclass, 'name', { value: `${words.join('')}Effect` });
}

/** An instance of a subclass of its own, as a hand-written connector would be. */
export function createNode(configured: ConfiguredNode, services: NodeServices): AConnector | ABatchNode {
    const { id, kind, application = '' } = configured.summary;
    const handler = new Handler(configured, services);
    if (kind === 'batch') {
        class Batch extends ABatchNode {
            public getName(): string {
                return id;
            }

            public override getApplicationName(): string {
                return application;
            }

            public processAction(dto: BatchProcessDto): Promise<BatchProcessDto> {
                return handler.handle(dto.setMessages([]), this.getSender());
            }
        }
        return new (named(Batch, id))();
    }
    class Connector extends AConnector {
        public getName(): string {
            return id;
        }

        // The base class finds out by catching an error, at some cost for each message.
        public override getApplicationName(): string {
            return application;
        }

        public processAction(dto: ProcessDto): Promise<ProcessDto> {
            return handler.handle(dto, this.getSender());
        }
    }
    return new (named(Connector, id))();
}

/** `on-ok`, `on-fail`, `on-timeout` and `hold`. */
export class PassThrough extends AConnector {
    public constructor(private readonly summary: NodeSummary) {
        super();
    }

    public getName(): string {
        return this.summary.id;
    }

    public override getApplicationName(): string {
        return '';
    }

    public processAction(dto: ProcessDto): ProcessDto {
        return this.summary.holds ? dto.removeHeader('source') : dto;
    }
}
