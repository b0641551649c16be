import { EffectError } from '../base/errors';
import { closeOnSignals } from '../base/signals';
import { formatProblem } from '../config/problems';
import { type LoadOptions, loadRuntime } from '../loading/load';
import { checkStoreDriver } from '../loading/store-need';
import { Registration } from './register';
import { DIContainer, loadSdkRoot } from './sdk';
import { handOver, type Sdk, sdkAround } from './server/hand-over';
import { type Listening, type ListenOptions, type ServeOptions, serveRegistration } from './worker';

const TWO_COPIES =
    'This worker and orchesty-effects have different copies of the SDK. Only our listen() can serve both; ' +
    '"npm ls @orchesty/nodejs-sdk" shows where they come from.';
/** The SDK's own: its metrics, its body parser and Prometheus. */
const SDK_MIDDLEWARE = 3;

const registrations = new WeakMap<DIContainer, Registration>();
let latest: Registration | undefined;

/** Puts a runtime into the container of a worker that the user wrote. */
export function register(container: DIContainer, options: LoadOptions): Registration {
    if (registrations.has(container)) {
        throw new EffectError(
            'configuration',
            'This container has its effects already. Give one call a list of folders.',
        );
    }
    const runtime = loadRuntime({ ...options, embedded: true });
    checkStoreDriver(runtime);
    for (const warning of runtime.problems) runtime.host.log.warn(formatProblem(warning));
    if (!((container as object) instanceof DIContainer)) runtime.host.log.warn(TWO_COPIES);
    const isInitiated = sdkAround(container)?.routes.length !== 0;
    registrations.set(container, (latest = new Registration(container, runtime)));
    if (!isInitiated) explainLateInitiation(container);
    return latest;
}

/** `initiateContainer()` would now meet the services that we added, and say only that one of them exists. */
function explainLateInitiation(container: DIContainer): void {
    const set = container.set.bind(container);
    container.set = (service) => {
        if (!container.hasNamed((service as object).constructor.name)) return set(service);
        throw new EffectError('configuration', 'Call initiateContainer() before registerEffects(), not after it.');
    };
}

export async function serve(options: ListenOptions): Promise<Listening> {
    const container = options.container ?? latest?.container ?? (loadSdkRoot() as Sdk).container;
    const registration = registrations.get(container) ?? register(container, { connectors: [] });
    registration.checkPipelines();
    const { host } = registration.runtime;
    const layers = sdkAround(container)?.expressApp.router.stack ?? [];
    if (layers.filter(({ route, slash }) => route === undefined && slash).length > SDK_MIDDLEWARE) {
        host.log.warn(
            'Express middleware does not run for nodes, applications, /health or /metrics. WORKER_ALLOW guards them.',
        );
    }
    const hasOwnHealth = layers.some(({ route }) => route?.path === '/health');
    const route: ServeOptions['route'] = (request, response) => {
        if (!hasOwnHealth || request.url?.split('?')[0] !== '/health') return false;
        void handOver(request, response, { ...host, container });
        return true;
    };

    const worker = await serveRegistration(registration, { ...options, route });
    const detach = closeOnSignals(() => worker.close(), host.log);
    const { url, port, callbackUrl } = worker;
    host.log.info(`The worker listens on port ${port}.`);
    const close = (): Promise<void> => {
        detach();
        return worker.close();
    };
    return { url, port, callbackUrl, close };
}
