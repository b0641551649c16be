import { EffectError } from '../base/errors';
import { errorsIn, ProblemsError } from '../config/problems';
import type { Runtime } from '../loading/load';
import { type NodeSummary, PASS_THROUGH_NODES } from '../loading/summary';
import { textHeader } from '../runtime/running/headers';
import { startTracing } from '../tracing';
import { registerApplications, type RegisteredApplications } from './applications';
import type { NodeServices } from './delivery';
import type { ProcessAction } from './dto';
import { type HandWrittenNode, insidePipeline, passingIdentity } from './hand-written';
import { Counters } from './monitoring-counters';
import { createNode, PassThrough } from './nodes';
import { observing } from './observing';
import { Replicas } from './replicas';
import { refusingTokens } from './resume';
import { type AApplication, type ACommonConnector, CurlSender, DatabaseClient, type DIContainer } from './sdk';
import { prepareSdkEnvironment } from './sdk-settings';
import { EffectsSender } from './sender';
import { AdminRepeaters } from './server/repeater';

const NODE_PREFIXES = ['hbpf.connector', 'hbpf.batch', 'hbpf.custom-node'];

/** A runtime whose nodes, applications and pipelines are in an SDK container. */
export class Registration {
    public readonly services: NodeServices;
    public readonly applications: RegisteredApplications;
    private repeaters: AdminRepeaters | undefined;

    public constructor(
        public readonly container: DIContainer,
        public readonly runtime: Runtime,
        public readonly sender = new EffectsSender(runtime.host),
    ) {
        const { host } = runtime;
        prepareSdkEnvironment(host.settings);
        sender.tracer = host.tracer ??= startTracing(host);
        sender.hidesReplies = (node): boolean => runtime.pipelines.around(node) !== undefined;
        // Hand-written nodes get the container's sender, which from now on sends through ours.
        if (container.has(CurlSender)) sender.takeOver(container.get(CurlSender));
        else container.setNamed(CurlSender.name, sender);
        if (!container.has(DatabaseClient)) container.set(new DatabaseClient(container));

        for (const { kind, instance } of runtime.handWritten)
            if (kind === 'application') container.setApplication(instance as AApplication);
        this.applications = registerApplications(container, runtime, sender);
        this.services = {
            host,
            installs: this.applications.installs,
            counters: new Counters(),
            replicas: new Replicas(host, runtime.nodes.keys()),
            reportFailure: (node, sentence, dto) => {
                host.log.warn(sentence, { node, correlationId: textHeader(dto.getHeaders(), 'correlation-id') });
                sender.report('error', `${node}: ${sentence}`, dto);
            },
        };
        this.wrapAllNodes();
        this.addNodes();
    }

    /** Call it once every node is registered: a pipeline may name hand-written ones. */
    public checkPipelines(): void {
        const names = NODE_PREFIXES.flatMap((prefix) => this.container.getAllByPrefix(prefix).map(({ key }) => key));
        this.runtime.pipelines.checkPatterns(names);
        if (errorsIn(this.runtime.problems).length > 0) throw new ProblemsError(this.runtime.problems);
    }

    public async close(): Promise<void> {
        await this.runtime.close();
        await Promise.all([this.sender.close(), this.repeaters?.close()]);
    }

    private addNodes(): void {
        const { container, runtime } = this;
        const isTaken = (id: string): boolean => NODE_PREFIXES.some((prefix) => container.hasNamed(`${prefix}.${id}`));
        for (const { kind, instance } of runtime.handWritten) if (kind !== 'application') this.add(kind, instance);
        for (const summary of PASS_THROUGH_NODES)
            if (!isTaken(summary.id)) this.add(summary.kind, new PassThrough(summary));

        for (const configured of runtime.nodes.values()) {
            const { id, kind, application } = configured.summary;
            if (isTaken(id)) throw new EffectError('configuration', `The worker already has a node named "${id}".`);
            const node = createNode(configured, runtime, this.services);
            // Looked up on use, since a hand-written application may be registered after us.
            if (application !== undefined)
                Object.assign(node, { getApplication: () => container.getApplication(application) });
            this.add(kind, node);
        }
    }

    /** As `setNode` does; but that passes over, without a word, a node whose classes are from another copy of the SDK. */
    private add(kind: NodeSummary['kind'], instance: object): void {
        const node = instance as ACommonConnector & { getName(): string };
        node.setDb(this.container.get(DatabaseClient));
        if (kind !== 'custom' || this.runtime.nodes.has(node.getName())) node.setSender(this.sender);
        this.container.setNamed(`hbpf.${kind === 'custom' ? 'custom-node' : kind}.${node.getName()}`, node);
    }

    /** The nodes that the container has, and those that it is given later. */
    private wrapAllNodes(): void {
        const { container } = this;
        for (const prefix of NODE_PREFIXES)
            for (const { key, value } of container.getAllByPrefix(prefix)) this.wrap(prefix, key, value);
        const setNamed = container.setNamed.bind(container);
        container.setNamed = (key, service) => {
            const stored = setNamed(key, service);
            const prefix = NODE_PREFIXES.find((candidate) => key.startsWith(`${candidate}.`));
            if (prefix !== undefined) this.wrap(prefix, key.slice(prefix.length + 1), service);
            return stored;
        };
    }

    private wrap(prefix: string, name: string, instance: unknown): void {
        const { runtime } = this;
        const target = instance as { processAction: ProcessAction };
        const takesTokens = runtime.waits.waitsAt(name) || runtime.summaries.get(name)?.trigger !== undefined;
        if (!runtime.nodes.has(name))
            target.processAction = this.adopted(prefix, name, target.processAction.bind(target));
        if (!takesTokens) target.processAction = refusingTokens(name, runtime.waits, target.processAction.bind(target));
    }

    private adopted(prefix: string, name: string, processAction: ProcessAction): ProcessAction {
        const { runtime, services, sender } = this;
        const attachment = runtime.pipelines.around(name);
        const node: HandWrittenNode = {
            name,
            isBatch: prefix === 'hbpf.batch',
            records: false,
            hasPipeline: attachment !== undefined,
            services,
            sender,
            repeaters: () => (this.repeaters ??= new AdminRepeaters(runtime.host.settings)),
            processAction,
        };
        return attachment ? insidePipeline(node, attachment) : observing(node, passingIdentity(node));
    }
}
