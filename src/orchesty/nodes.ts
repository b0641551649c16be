import type { Runtime } from '../loading/load';
import type { ConfiguredNode, NodeSummary } from '../loading/summary';
import { movingWatermarks } from '../runtime/jobs/deferred';
import { planOf } from '../runtime/jobs/plan';
import { pipelineMiddleware } from '../runtime/pipelines/middleware';
import { textHeader } from '../runtime/running/headers';
import type { Handler } from '../runtime/steps/execution';
import { type Answering, limiterTriple } from './answer';
import type { NodeServices } from './delivery';
import { handle, type HandledNode } from './handle';
import { Router } from './routes';
import { ABatchNode, AConnector, type ProcessDto } from './sdk';

function compose(configured: ConfiguredNode, runtime: Runtime, services: NodeServices): [HandledNode, Handler] {
    const { summary, node } = configured;
    const { id, definition, application } = node.effect;
    const router = new Router(summary);
    const answering: Answering = {
        route: (result, headers) => router.route(result, headers),
        limiterKey: (headers) =>
            limiterTriple(id, definition.rateLimit, application && (textHeader(headers, 'user') ?? '')),
    };
    const [name, isBatch, waits] = [summary.id, summary.kind === 'batch', runtime.waits.waitsAt(summary.id)];
    const attachment = runtime.pipelines.around(name);
    const routed = router.checking(configured.handler);
    const wrapped = attachment
        ? pipelineMiddleware(attachment, { isBatch, waits, isHandWritten: false })(routed)
        : routed;
    const plan = planOf(node.effect);
    return [
        {
            name,
            isBatch,
            records: node.writes || waits || node.effect.operation.remembers === true,
            hasPipeline: attachment !== undefined,
            services,
            answering,
            waits: waits ? runtime.waits : undefined,
            triggers: summary.trigger && runtime.triggers,
        },
        plan?.records ? movingWatermarks(plan.directory)(wrapped) : wrapped,
    ];
}

/** An instance of a subclass of its own, as a hand-written connector would be. */
export function createNode(configured: ConfiguredNode, runtime: Runtime, services: NodeServices): AConnector {
    const { id, kind, application = '' } = configured.summary;
    const [node, handler] = compose(configured, runtime, services);
    // The two differ only in the class of their DTO.
    const Base = (kind === 'batch' ? ABatchNode : AConnector) as typeof AConnector;
    class Node extends Base {
        public getName(): string {
            return id;
        }

        // The base class finds out by catching an error, at some cost for each message.
        public override getApplicationName(): string {
            return application;
        }

        public processAction(dto: ProcessDto): Promise<ProcessDto> {
            return handle(node, handler, dto, this.getSender());
        }
    }
    const words = id.split(/[^A-Za-z0-9]+/).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
    Object.defineProperty(Node, 'name', { value: `${words.join('')}Effect` });
    return new Node();
}

/** `on-ok`, `on-fail`, `on-timeout`, `on-uncertain` and `hold`. */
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
