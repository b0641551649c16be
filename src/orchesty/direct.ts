import { randomUUID } from 'node:crypto';
import type { Send } from '../http/types';
import type { Runtime } from '../loading/load';
import type { NodeSummary } from '../loading/summary';
import { countHeader, type MessageHeaders, presentHeaders } from '../runtime/running/headers';
import { CODE } from './codes';
import { Registration } from './register';
import { CurlSender, DIContainer, isSdk5, sdkLogger } from './sdk';
import { EffectsSender } from './sender';
import { NodeRunner, type Reply } from './server/node-runner';
import { AdminRepeaters } from './server/repeater';
import { StandInSender } from './stand-in-sender';
import { platformOf } from './waiting';

export interface Message {
    readonly body: string;
    readonly headers: MessageHeaders;
}

export type DirectNode = Pick<NodeSummary, 'id' | 'kind' | 'origin'>;

/** Calls nodes in this process, exactly as the worker's server does. No topology surrounds them, so waits poll. */
export class DirectCaller {
    public readonly registration: Registration;
    private readonly runner: NodeRunner;

    /** With `send`, no request reaches the network. Only when it `paces` does a `rateLimit` apply. */
    public constructor(runtime: Runtime, send?: Send, { paces = false } = {}) {
        const container = new DIContainer();
        runtime.waits.alwaysPoll();
        if (!paces) runtime.host.pacer.turnOff();
        const settings = { ...runtime.host.settings, workerApiUrl: undefined };
        // These calls belong to no topology, so the admin gets no metrics or log lines for them.
        const quiet = { ...runtime, host: { ...runtime.host, settings } };
        this.registration = new Registration(
            container,
            runtime,
            send ? new StandInSender(quiet.host, send) : new EffectsSender(quiet.host),
        );
        // Offline no callback server runs, but a case's callback must still raise its events.
        if (runtime.host.offline) runtime.waits.serve(platformOf(this.registration, true));
        this.runner = new NodeRunner(container, new AdminRepeaters(settings), runtime.host);
    }

    public async call({ id, kind, origin }: DirectNode, message: Message): Promise<Message> {
        const run = (): Promise<Reply> => this.runner.run(kind === 'custom' ? 'custom-node' : kind, id, message);
        const { envelope } = await (origin === 'hand-written' ? this.withSdkRedirected(run) : run());
        return { body: envelope.body, headers: presentHeaders(envelope.headers) };
    }

    /** While `work` runs, a sender that a module made for itself sends through ours, and the SDK logs to our log. */
    public async withSdkRedirected<Result>(work: () => Promise<Result>): Promise<Result> {
        const { sender, runtime } = this.registration;
        const { logger } = sdkLogger;
        // eslint-disable-next-line @typescript-eslint/unbound-method -- only put back
        const { send } = CurlSender.prototype;
        const levels = Object.entries(runtime.host.log).map(
            ([level, write]) => [level, ({ message }: { message: string }): void => write(message)] as const,
        );
        sdkLogger.logger = Object.fromEntries(levels);
        CurlSender.prototype.send = sender.send.bind(sender);
        try {
            return await work();
        } finally {
            CurlSender.prototype.send = send;
            sdkLogger.logger = logger;
        }
    }

    public close(): Promise<void> {
        return this.registration.close();
    }
}

/** A message as the bridge would bring it to a node with these followers. Their ids are their names. */
export function newMessage(body: string, followers: readonly string[], headers: MessageHeaders): Message {
    const platform = {
        'correlation-id': randomUUID(),
        'process-id': randomUUID(),
        'node-id': 'local',
        'worker-followers': JSON.stringify(followers.map((name) => ({ id: name, name }))),
        user: 'orchesty',
        // Without it, that version's nodes refuse to look for an install.
        ...(isSdk5 && { sdk: 'local' }),
    };
    return { body, headers: { ...platform, ...headers } };
}

/** What the bridge sends after a repeat, a limit or a page. */
export function nextMessage(sent: Message, reply: Message): Message {
    const code = reply.headers['result-code'];
    const headers = Object.fromEntries(Object.entries(reply.headers).filter(([name]) => !name.startsWith('result-')));
    if (code === CODE.repeat) headers['repeat-hops'] = String(Math.max(1, countHeader(headers, 'repeat-hops')) + 1);
    return { body: code === CODE.limit ? reply.body : sent.body, headers };
}
