import { startCallbackServer } from '../callbacks/server';
import { DEFAULT_USER, isSegment, noSuchStart, startRequest } from '../effects/topology-start';
import type { Listener } from '../http/inbound';
import { textHeader } from '../runtime/running/headers';
import type { Platform } from '../runtime/waits/context';
import { arrivalOf, BridgeDelivery } from './delivery';
import type { Registration } from './register';
import { bodyWithToken } from './resume';
import { ProcessDto } from './sdk';

/** What the runtime's waits need from Orchesty. */
export function platformOf({ services, sender }: Registration, isLocal: boolean): Platform {
    return {
        isLocal,
        url: undefined,
        deliveryOf(name, headers) {
            const node = { name, isBatch: false, records: true, hasPipeline: false };
            return new BridgeDelivery(node, arrivalOf(name, '', { ...headers }), '', sender, services);
        },
        async startRun(start, token, headers) {
            const user = textHeader(headers, 'user') ?? DEFAULT_USER;
            // The store has the real user.
            const run = { ...start, user: isSegment(user) ? user : DEFAULT_USER };
            const request = startRequest(services.host.settings, run, bodyWithToken(token));
            const { status } = await sender.exchange(request, new ProcessDto());
            if (status === 404) throw new Error(noSuchStart(start));
            if (status >= 300) throw new Error(`The starting point answered with status ${status}.`);
        },
    };
}

/** Starts the callback server and the timers that resume waits and send events on. A `local` one is on loopback. */
export async function startWaiting(registration: Registration, local: boolean, given?: number): Promise<Listener> {
    const { host, waits, triggers } = registration.runtime;
    const { settings } = host;
    const platform = platformOf(registration, local);
    // A trial that has no use for the port must not take it from a worker that has.
    const isAnnounced = settings.callbackUrl !== undefined || Boolean(settings.environment.CALLBACK_PORT);
    const isCalled = waits.hasNodes || triggers.all.length > 0;
    const port = given ?? (!local || (isAnnounced && isCalled && !host.offline) ? settings.callbackPort : 0);
    const address = local ? '127.0.0.1' : settings.callbackHost;
    const listener = await startCallbackServer(waits, triggers, host, port, address);
    platform.url = listener.url;
    const stop = waits.serve(platform, triggers.sweeps(platform));
    return { ...listener, close: () => listener.close().then(stop) };
}
