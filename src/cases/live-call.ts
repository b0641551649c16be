import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { maskWrittenCredentials } from '../describing/written';
import type { Listener } from '../http/inbound';
import type { ValueRecord } from '../language/value';
import { type LoadOptions, loadRuntime, type Runtime } from '../loading/load';
import type { NodeSummary } from '../loading/summary';
import { DirectCaller, type Message, newMessage } from '../orchesty/direct';
import { LocalInstalls } from '../orchesty/local-installs';
import { startWaiting } from '../orchesty/waiting';
import type { Observation } from '../runtime/host';
import { HEADER, textHeader } from '../runtime/running/headers';
import { defaultFollowers, drive, type Driver, type Ending, type Pause, pauseMsOf } from './drive';
import type { Recorder } from './recorder';

export interface CallOptions extends Pick<Driver, 'onItem'> {
    readonly body: string;
    readonly headers: Readonly<Record<string, string>>;
    /** The user's settings of the application. Without them, the installation comes from Orchesty. */
    readonly settings?: ValueRecord;
    readonly allPages?: boolean;
    readonly recorder?: Recorder;
    /** Told where to call back. It gives a signal that ends the waiting. */
    readonly onWait: (callbackUrl: string) => AbortSignal;
    /** Told why a job pauses. */
    readonly onPause: (reason: string, milliseconds: number) => void;
}

const POLL_MS = 200;
const NEWEST_WAITS = 10_000;

/**
 * Calls one node for real, and leaves the worker's watermarks and state as they are. A repeat is reported and not
 * followed, except inside a job, which another call would start afresh.
 */
export class LiveCall {
    public readonly runtime: Runtime;
    private observer: ((seen: Observation) => void) | undefined;

    public constructor(options: Pick<LoadOptions, 'connectors' | 'environment' | 'sequential'>) {
        this.runtime = loadRuntime({
            ...options,
            trial: `call ${randomUUID()}:`,
            observe: (seen) => this.observer?.(seen),
        });
        maskWrittenCredentials(this.runtime);
    }

    /** It closes the runtime. */
    public async run(node: NodeSummary, options: CallOptions): Promise<Ending> {
        const { runtime } = this;
        const { body, headers, settings, allPages = false, recorder, onItem } = options;
        const caller = new DirectCaller(runtime);
        if (settings !== undefined) new LocalInstalls(runtime).use(settings);
        if (node.origin === 'hand-written') recorder?.listenTo(caller.registration.sender);
        const startedAt = Date.now();
        let waiting: { node: string; url: string; until: AbortSignal; openedBy: number } | undefined;
        this.observer = (seen) => {
            recorder?.observe(seen);
            if (seen.type !== 'wait' || (seen.node === waiting?.node && seen.callbackUrl === waiting.url)) return;
            const url = seen.callbackUrl;
            waiting = { node: seen.node, url, until: options.onWait(url), openedBy: Date.now() };
        };
        const goesOn = async (pause: Pause, reply: Message): Promise<boolean> => {
            if (pause === 'step') {
                options.onPause(textHeader(reply.headers, HEADER.reason) ?? '', pauseMsOf(reply));
                return sleep(pauseMsOf(reply), true, { signal: waiting?.until }).catch(() => false);
            }
            if (pause !== 'waiting') return pause === 'running' || (pause === 'page' && allPages);
            recorder?.stopAtWait();
            // Without a wait, the node is only saying that the store or a process is not ready.
            return waiting !== undefined && sleep(POLL_MS, true, { signal: waiting.until }).catch(() => false);
        };
        let callbacks: Listener | undefined;
        try {
            if (node.callback !== undefined) callbacks = await startWaiting(caller.registration, true);
            const message = newMessage(body, defaultFollowers(node), headers);
            const ending = await drive(caller, node, message, { host: runtime.host, goesOn, onItem });
            if (waiting !== undefined) await this.discardWait(waiting.node, startedAt, waiting.openedBy);
            return ending;
        } finally {
            await callbacks?.close();
            await caller.close();
        }
    }

    /** Nothing would ever come back for a wait that this call leaves open. */
    private async discardWait(node: string, from: number, to: number): Promise<void> {
        const { operations } = this.runtime.waits;
        const open = await operations.list({ state: 'open', search: node, limit: NEWEST_WAITS });
        const own = open.find(
            (wait) => wait.local && wait.node === node && wait.openedAt >= from && wait.openedAt <= to,
        );
        if (own !== undefined) await operations.discard(own.id);
    }
}
