import './sdk-ready';
import type DIContainer from '@orchesty/nodejs-sdk/dist/lib/DIContainer/Container';
import { EffectError } from '../base/errors';
import { closeOnSignals } from '../base/signals';
import { formatProblem } from '../config/problems';
import { type LoadOptions, loadRuntime } from '../runtime/load';
import { Registration } from './register';
import type { EffectsSender } from './sender';
import { type ListenOptions, serveRegistration } from './worker';

export type RegisterOptions = Pick<LoadOptions, 'connectors' | 'environment' | 'extensions' | 'writeLog'>;

export interface Effects {
    /** The shared `CurlSender`. */
    readonly sender: EffectsSender;
    /** The names of the configured nodes. */
    readonly names: readonly string[];
    /** Closes pools and the store. `listen` does this itself when it stops. */
    close(): Promise<void>;
}

export interface Listening {
    readonly url: string;
    readonly port: number;
    readonly callbackUrl: string | undefined;
    /** Lets the messages in flight finish, then closes everything. SIGTERM and SIGINT do the same. */
    close(): Promise<void>;
}

const registrations = new WeakMap<DIContainer, Registration>();
let latest: Registration | undefined;

/**
 * Adds the configured nodes and applications to an SDK container, and wraps its nodes in the configured pipelines.
 * Call it after the SDK's `initiateContainer()`. It throws one error that lists every mistake in the configuration.
 */
export function registerEffects(container: DIContainer, options: RegisterOptions = {}): Effects {
    if (registrations.has(container)) {
        throw new EffectError('configuration', 'This container has its effects already. Give one call a list of folders.');
    }
    const runtime = loadRuntime({ ...options, embedded: true });
    for (const warning of runtime.problems) runtime.host.log.warn(formatProblem(warning));
    const registration = new Registration(container, runtime);
    registrations.set(container, (latest = registration));
    return { sender: registration.sender, names: [...runtime.nodes.keys()], close: () => registration.close() };
}

/** Replaces the SDK's `listen()`. It serves every node of the container, hand-written ones too, and callbacks. */
export async function listen(options: Pick<ListenOptions, 'port' | 'callbackPort' | 'local'> & { container?: DIContainer } = {}): Promise<Listening> {
    const container = options.container ?? latest?.container ?? (require('@orchesty/nodejs-sdk') as typeof import('@orchesty/nodejs-sdk')).container;
    const registration = registrations.get(container) ?? new Registration(container, loadRuntime({ connectors: [], embedded: true }));
    registration.checkPipelines();
    const worker = await serveRegistration(registration, options);
    const { log } = registration.runtime.host;
    const detach = closeOnSignals(() => worker.close(), log);
    const { url, port, callbackUrl } = worker;
    log.info(`The worker listens on port ${port}.`);
    return {
        url,
        port,
        callbackUrl,
        close: () => {
            detach();
            return worker.close();
        },
    };
}
