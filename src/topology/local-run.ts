import { errorsIn, type Problem, ProblemsError } from '../config/problems';
import type { HttpRequest, HttpResponse } from '../http/types';
import type { ValueRecord } from '../language/value';
import type { LoadOptions, Runtime } from '../loading/load';
import { startWorker, type Worker } from '../orchesty/worker';
import type { Observation } from '../runtime/host';
import { planOf } from '../runtime/jobs/plan';
import { TEMPORARY_CRYPT_SECRET } from '../store/encryption';
import { checkTopology } from './check';
import { isEntry, type Topology } from './model';
import { ParkedWaits } from './parked-waits';
import { readNeighbours, readTopology } from './read';
import { type Catalogue, resumeNodesIn } from './routes';
import { SYSTEM_TOPOLOGY } from './runner/bridge';
import { restartOncePerNode } from './runner/restarts';
import { Runner } from './runner/runner';
import { type LocalServices, startLocalServices } from './runner/services';
import type { Platform, RunnerEvent } from './runner/types';
import { type Entry, entryOfEvent, entryOfObservation } from './trace/entries';
import { type Printer, Summary } from './trace/summary';

const COLLECT_QUIET_MS = 2000;

/** The effects that a node's steps call, and that have lines of their own in a trace. */
function tracedSteps({ nodes }: Runtime, name: string): string[] {
    const node = nodes.get(name)?.node;
    const plan = node && planOf(node.effect);
    return (plan?.called ?? []).flatMap((step) => {
        const { job, memory, list, waits } = step.effect;
        const isTraced = (job ?? memory ?? list?.changes) !== undefined || waits || plan?.directory.hasPipeline(step);
        return isTraced ? step.placement.id : [];
    });
}

/** Stands in for all that lies outside the worker. */
export interface Offline extends Required<Pick<LoadOptions, 'environment' | 'standIn' | 'whenUnset'>> {
    send(request: HttpRequest, node: string): Promise<HttpResponse>;
    /** Told of the topology's nodes before the run. Gives the settings of their applications. */
    begin(runtime: Runtime, nodes: readonly string[]): ValueRecord;
}

export interface LocalRunOptions extends Pick<LoadOptions, 'connectors' | 'environment' | 'extensions' | 'writeLog'> {
    /** A topology file, or the name of one in `topologies/`. */
    readonly topology: string;
    readonly body: string;
    readonly start?: string;
    readonly user?: string;
    /** Stands in for the user's install of every application. */
    readonly settings?: ValueRecord;
    readonly offline?: Offline;
    readonly platform?: Platform;
    readonly realTime?: boolean;
    /** Restarts the bridge once at each node, after it has published the result. */
    readonly restartBridge?: boolean;
    readonly printer: Printer;
    /** Gets the warnings of the configuration and the topology, before the run. */
    readonly onWarnings?: (warnings: readonly Problem[]) => void;
    /** Gets each entry after the printer: the place to answer a wait's `callbackUrl`. */
    readonly onEntry?: (entry: Entry) => void;
    /** Ends the run early. */
    readonly signal?: AbortSignal;
}

/** The only start node through which no wait resumes. */
function obviousStart({ name, nodes }: Topology, catalogue: Catalogue): string | undefined {
    const resumes = resumeNodesIn(name, catalogue);
    const [only, second] = nodes.filter((node) => isEntry(node) && !resumes.includes(node.name));
    return second === undefined ? only?.name : undefined;
}

class LocalRun {
    private observer: ((seen: Observation) => void) | undefined;
    private runner: Runner | undefined;

    public constructor(
        private readonly options: LocalRunOptions,
        private readonly topology: Topology,
    ) {}

    public observe(seen: Observation): void {
        this.observer?.(seen);
    }

    /** Orchesty 2.1 does not tell the worker. */
    public nameOf(nodeId: string): string {
        return this.runner?.stations.find(({ ref }) => ref.id === nodeId)?.ref.name ?? '';
    }

    public async run(worker: Worker, services: LocalServices): Promise<Summary> {
        const { options, topology } = this;
        const { printer, platform = '3.0', realTime = false } = options;
        const { summaries, problems, host } = worker.runtime;
        // Its nodes alert people, which nobody expects of a trial run.
        const others = readNeighbours(topology.file).filter(({ name }) => name !== SYSTEM_TOPOLOGY);
        const found = [...problems, ...checkTopology(topology, summaries, others, platform)];
        if (errorsIn(found).length > 0) throw new ProblemsError(found);
        if (found.length > 0) options.onWarnings?.(found);

        const names = topology.nodes.map(({ name }) => name);
        const settings = options.offline
            ? { ...options.offline.begin(worker.runtime, names), ...options.settings }
            : options.settings;
        if (settings !== undefined) worker.runtime.applications.useSettings(settings);
        const summary = new Summary(host.secrets);
        const waits = new ParkedWaits();
        let began: number | undefined;
        const show = (entry: Entry | undefined): void => {
            if (entry === undefined) return;
            if (began === undefined) {
                began = Date.now();
                printer.begin({
                    topology: topology.name,
                    platform,
                    shortened: !realTime,
                    nodes: [...names, ...names.flatMap((name) => tracedSteps(worker.runtime, name))],
                });
            }
            printer.entry(entry, Date.now() - began);
            options.onEntry?.(entry);
        };
        const onEvent = (event: RunnerEvent): void => {
            waits.note(event);
            if (event.type === 'step') summary.record(event);
            show(entryOfEvent(event, host.secrets));
        };
        const runner = new Runner({
            workerUrl: worker.url,
            topologies: [topology, ...others],
            platform,
            shortenDelays: !realTime,
            restarts: options.restartBridge ? restartOncePerNode() : undefined,
            onEvent,
        });
        this.runner = runner;
        const interrupt = (): void => {
            summary.interrupted = true;
            waits.abandon();
            runner.close();
        };
        this.observer = (seen) => {
            if (seen.type === 'progress') printer.progress?.(seen, Date.now() - (began ?? Date.now()));
            else show(entryOfObservation(seen, host.secrets));
        };
        options.signal?.addEventListener('abort', interrupt);
        try {
            await runner.start(
                topology.name,
                options.start ?? obviousStart(topology, summaries),
                options.body,
                options,
            );
            services.attach(runner);
            if (options.signal?.aborted) interrupt();
            do await runner.settled();
            while (await waits.nextResume());
        } finally {
            options.signal?.removeEventListener('abort', interrupt);
            this.observer = undefined;
            runner.close();
        }
        printer.end(summary, Date.now() - (began ?? Date.now()));
        return summary;
    }
}

/** Checks a topology, runs it on a worker in this process, and prints its trace. Throws when it cannot start. */
export async function runTopology(options: LocalRunOptions): Promise<Summary> {
    const run = new LocalRun(options, readTopology(options.topology));
    const services = await startLocalServices();
    try {
        const { offline } = options;
        const given = offline?.environment ?? options.environment ?? process.env;
        // The trace tells of failures already, and installs last no longer than the run.
        const defaults = {
            LOG_LEVEL: given.LOG_LEVEL || 'error',
            CRYPT_SECRET: given.CRYPT_SECRET || TEMPORARY_CRYPT_SECRET,
        };
        const environment = { ...given, ...defaults, ...services.environment };
        const worker = await startWorker({
            ...options,
            ...offline,
            send: offline && ((request, nodeId) => offline.send(request, run.nameOf(nodeId))),
            environment,
            local: true,
            collectQuietMs: options.realTime ? undefined : COLLECT_QUIET_MS,
            observe: (seen) => run.observe(seen),
        });
        return await run.run(worker, services).finally(() => worker.close());
    } finally {
        await services.close();
    }
}
