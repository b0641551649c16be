import type { IncomingMessage, ServerResponse } from 'node:http';
import type DIContainer from '@orchesty/nodejs-sdk/dist/lib/DIContainer/Container';
import { EffectError } from '../../base/errors';
import type { Runtime } from '../../runtime/load';
import type { Installs } from '../delivery';
import type { EffectsSender } from '../sender';

export interface RegisteredApplications {
    readonly installs: Installs;
    /** Sees requests that are not for a node; true when it has answered. It may rewrite the URL. */
    readonly route: (request: IncomingMessage, response: ServerResponse) => boolean;
}

/** Adds each configured application to the container. */
export function registerApplications(_container: DIContainer, _runtime: Runtime, _sender: EffectsSender): RegisteredApplications {
    return {
        installs: () => Promise.reject(new EffectError('configuration', 'Applications are not built yet.')),
        route: () => false,
    };
}
