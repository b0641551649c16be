import { EffectError } from '../base/errors';
import { type LoadOptions, loadRuntime, type Runtime } from '../loading/load';
import { checkStoreDriver } from '../loading/store-need';
import { warnOfUnsetSettings } from '../loading/unset-settings';
import { monitoringRoute } from './monitoring';
import { Registration } from './register';
import { DIContainer, isSdk5 } from './sdk';
import { startWorkerServer, type WorkerServerOptions } from './server';
import { type StandInSend, StandInSender } from './stand-in-sender';
import { startWaiting } from './waiting';

const NO_TUNNEL =
    "TUNNEL_ENABLED is set, but only the SDK's own listen() opens a tunnel. Use that, or register this worker by its address.";

export interface ListenOptions {
    /** Default: the one last given to `registerEffects`, else the SDK's own. */
    readonly container?: DIContainer;
    /** Default: `APP_PORT`. */
    readonly port?: number;
    /** Default: `CALLBACK_PORT`. */
    readonly callbackPort?: number;
    /** For tests: free ports on loopback, and callback URLs that point there. */
    readonly local?: boolean;
}

export interface Listening {
    readonly url: string;
    readonly port: number;
    readonly callbackUrl: string;
    /** Lets the messages in flight finish, then closes everything. SIGTERM and SIGINT do the same. */
    close(): Promise<void>;
}

export interface ServeOptions extends Omit<ListenOptions, 'container'> {
    /** More routes on the worker's port; true when it has answered. */
    readonly route?: WorkerServerOptions['route'];
}

export interface Worker extends Listening {
    readonly runtime: Runtime;
    readonly registration: Registration;
}

/** Loads the configuration and serves it from a container of its own. */
export async function startWorker(options: LoadOptions & ServeOptions & { send?: StandInSend }): Promise<Worker> {
    const runtime = loadRuntime(options);
    const sender = options.send && new StandInSender(runtime.host, options.send);
    return serveRegistration(new Registration(new DIContainer(), runtime, sender), options);
}

/** Starts the server that Orchesty calls, and the one for callbacks. */
export async function serveRegistration(registration: Registration, options: ServeOptions): Promise<Worker> {
    const { container, runtime, services, applications } = registration;
    const { local = false } = options;
    const closers = [(): Promise<void> => registration.close()];
    let closed: Promise<void> | undefined;
    const closeAll = async (): Promise<void> => {
        for (const close of closers.toReversed()) await close();
    };
    try {
        checkStoreDriver(runtime);
        if (isSdk5 && !local && runtime.host.settings.environment.TUNNEL_ENABLED === 'true')
            throw new EffectError('configuration', NO_TUNNEL);
        if (!local) warnOfUnsetSettings(runtime);
        const callbacks = await startWaiting(registration, local, options.callbackPort);
        closers.push(() => callbacks.close());
        const monitor = monitoringRoute(runtime, services);
        const server = await startWorkerServer({
            ...runtime.host,
            container,
            calledAs: (hostHeader) => services.replicas.calledAs(hostHeader),
            port: options.port ?? (local ? 0 : undefined),
            host: local ? '127.0.0.1' : undefined,
            route: (request, response) =>
                options.route?.(request, response) === true ||
                monitor(request, response) ||
                applications.route(request, response),
        });
        closers.push(() => {
            runtime.host.pacer.stop();
            return server.close();
        });
        const { url, port } = server;
        return { url, port, callbackUrl: callbacks.url, runtime, registration, close: () => (closed ??= closeAll()) };
    } catch (error) {
        await closeAll();
        throw error;
    }
}
