import { randomUUID } from 'node:crypto';
import { EffectError } from '../../base/errors';
import { choices, suggest } from '../../base/suggest';
import { isEntry, type Topology } from '../model';
import { SYSTEM_TOPOLOGY } from './bridge';
import { Engine, LOST_ON_ACCEPT } from './engine';
import { findShelved, NO_EXCHANGE, type Shelved } from './shelf';
import { deploy, type Run, type Station } from './station';
import { systemEvent } from './system-events';
import { systemClock, Timers } from './timers';
import type { Clock, Held, Message, Platform, RestartPlan, RunnerEvent } from './types';
import { WorkerClient } from './worker-client';

export interface RunnerOptions {
    readonly workerUrl: string;
    readonly topologies: readonly Topology[];
    /** `3.0` by default. */
    readonly platform?: Platform;
    /** Shortens backoffs and polls. `Retry-After` and rate limits always take their real time. */
    readonly shortenDelays?: boolean;
    readonly clock?: Clock;
    /** Stops the bridge between publishing a result and acknowledging its message. It must not always do so. */
    readonly restarts?: RestartPlan;
    /** Gets every event as it happens; the runner keeps none. It must not throw. */
    readonly onEvent?: (event: RunnerEvent) => void;
}

export interface StartOptions {
    readonly user?: string;
    /** `ui` makes 3.0 stop at user tasks, as a run from its editor does. */
    readonly source?: 'auto' | 'ui';
}

/** Orchesty's bridge and limiter, in memory, for development. It calls a real worker over HTTP. */
export class Runner {
    private readonly platform: Platform;
    private readonly timers: Timers;
    private readonly worker: WorkerClient;
    private readonly engine: Engine;
    private readonly waiting: (() => void)[] = [];
    private deployed: readonly Station[] = [];
    private starting = 0;

    public constructor(private readonly options: RunnerOptions) {
        this.platform = options.platform ?? '3.0';
        this.timers = new Timers(options.clock ?? systemClock);
        this.worker = new WorkerClient(options.workerUrl, this.timers);
        this.engine = new Engine({
            worker: this.worker,
            platform: this.platform,
            clock: this.timers,
            shortenDelays: options.shortenDelays ?? false,
            restarts: options.restarts,
            emit: (event, run) => this.emit(event, run),
            onIdle: () => this.wakeIfSettled(),
        });
        this.replaceTopologies(options.topologies);
    }

    /** Every node of the current topologies. */
    public get stations(): readonly Pick<Station, 'ref' | 'topologyId' | 'node'>[] {
        return this.deployed;
    }

    /** Messages under way finish on the version that they started on. Of two with one name, the first counts. */
    public replaceTopologies(topologies: readonly Topology[]): void {
        this.deployed = topologies
            .filter((topology) => topologies.find(({ name }) => name === topology.name) === topology)
            .flatMap(deploy);
    }

    /** Queues a run and gives its correlation id. `node` is a name or a `node-id`; one obvious start needs none. */
    public async start(
        topology: string,
        node: string | undefined,
        body: string,
        options: StartOptions = {},
    ): Promise<string> {
        const entry = this.findEntry(topology, node);
        const { user = 'orchesty', source = 'auto' } = options;
        const run: Run = { correlationId: randomUUID(), entry, user, open: 0, failed: false };
        const applications = [...new Set(entry.topology.nodes.flatMap(({ application }) => application ?? []))];
        this.starting++;
        const limits = applications.length > 0 ? await this.applicationLimits(entry, user, applications) : '';
        this.starting--;
        const headers = {
            applications: applications.join(';'),
            'content-type': 'application/json',
            'correlation-id': run.correlationId,
            'parent-id': '',
            'process-id': randomUUID(),
            'process-started': this.timers.now(),
            user,
            ...(this.platform === '3.0' && { source }),
            ...(limits !== '' && { 'limiter-key': limits }),
        };
        const message = { headers, body };
        this.emit(
            { type: 'started', at: this.timers.now(), correlationId: run.correlationId, node: entry.ref, message },
            run,
        );
        this.send(entry, run, message);
        return run.correlationId;
    }

    /** Resolves when no message is queued, delayed or at the worker. */
    public settled(): Promise<void> {
        return new Promise((resolve) => {
            this.waiting.push(resolve);
            this.wakeIfSettled();
        });
    }

    public userTasks(): Held[] {
        return this.engine.userTasks.list();
    }

    public trash(): Held[] {
        return this.engine.trash.list();
    }

    /** Sends a user task on to its followers, or a trashed message to its node again. */
    public accept(id: string, edited: Partial<Message> = {}): void {
        const shelved = findShelved(id, this.engine.userTasks, this.engine.trash);
        const { returnExchange, message } = shelved.held;
        if (returnExchange === NO_EXCHANGE) throw new EffectError('input', LOST_ON_ACCEPT);
        this.decide(shelved, 'accept', {
            headers: edited.headers ?? message.headers,
            body: edited.body ?? message.body,
        });
    }

    public reject(id: string): void {
        const shelved = findShelved(id, this.engine.userTasks, this.engine.trash);
        this.decide(shelved, 'reject', shelved.held.message);
    }

    /** Drops what is under way. */
    public close(): void {
        this.engine.stopped = true;
        this.timers.close();
        this.worker.close();
        this.wakeIfSettled();
    }

    private decide({ held, station, run }: Shelved, state: 'accept' | 'reject', { headers, body }: Message): void {
        const isTask = held.type === 'userTask';
        (isTask ? this.engine.userTasks : this.engine.trash).remove(held);
        if (isTask) run.open--;
        const current = this.deployed.find(({ ref }) => ref.id === station.ref.id && ref.name === station.ref.name);
        this.send(current ?? station, run, { headers: { ...headers, 'user-task-state': state }, body });
    }

    private send(station: Station, run: Run, message: Message): void {
        if (!this.engine.stopped) this.engine.publish(station, run, () => ({ run, message, loop: { passes: 0 } }));
    }

    private findEntry(topology: string, node: string | undefined): Station {
        const own = this.deployed.filter(({ ref }) => ref.topology === topology);
        if (own.length === 0) {
            const names = new Set(this.deployed.map(({ ref }) => ref.topology));
            throw new EffectError('input', `There is no topology "${topology}".${suggest(topology, names)}`);
        }
        const entries = own.filter(({ ref }) => isEntry(ref));
        const wanted = node ?? (entries.length === 1 ? entries[0]?.ref.id : 'start');
        const entry = entries.find(({ ref }) => ref.name === wanted || ref.id === wanted);
        if (entry !== undefined) return entry;
        const names = entries.map(({ ref }) => ref.name);
        if (node === undefined && names.length > 0) {
            throw new EffectError('input', `"${topology}" has several start nodes. Choose ${choices(names)}.`);
        }
        const named = node === undefined ? '.' : ` "${node}".${suggest(node, names)}`;
        throw new EffectError('input', `"${topology}" has no start node${named}`);
    }

    private applicationLimits(entry: Station, user: string, applications: string[]): Promise<string> {
        const owner = this.deployed.find(({ topology, node }) => topology === entry.topology && node.application);
        return this.worker.applicationLimits(this.platform === '3.0' ? owner?.worker : undefined, user, applications);
    }

    private emit(event: RunnerEvent, run: Run): void {
        this.options.onEvent?.(event);
        const notice = systemEvent(event, run, this.platform);
        if (notice === undefined) return;
        const listens = ({ ref }: Station): boolean =>
            ref.topology === SYSTEM_TOPOLOGY && ref.name === 'start' && isEntry(ref);
        if (this.deployed.some(listens)) void this.start(SYSTEM_TOPOLOGY, 'start', JSON.stringify(notice));
    }

    private wakeIfSettled(): void {
        if (!this.engine.stopped && this.engine.inFlight + this.starting > 0) return;
        for (const resolve of this.waiting.splice(0)) resolve();
    }
}
