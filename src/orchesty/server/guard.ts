import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { compileAddressRules } from '../../base/addresses';
import { EffectError, messageOf } from '../../base/errors';

/** An address, `localhost` or a name without a dot: no stranger's DNS can point these at the worker. */
const LOCAL_HOST = /^(?:[\d.]+|\[[^\]]+\]|[^.:]+|.+\.localhost)(?::\d+)?$/i;

/** Gives the reason why a request is refused, or undefined. The bridge sends no credentials to check. */
export function compileGuard(workerAllow = 'loopback, private'): (request: IncomingMessage) => string | undefined {
    let allows: (address: string | undefined) => boolean;
    try {
        allows = compileAddressRules(workerAllow);
    } catch (cause) {
        throw new EffectError('configuration', `WORKER_ALLOW: ${messageOf(cause)}`, { cause });
    }
    return ({ socket, headers, url }) => {
        const address = socket.remoteAddress;
        if (!allows(address))
            return `The worker does not answer ${address ?? 'this address'}. WORKER_ALLOW lists those it does.`;
        // Monitors often pass for browsers, and this tells a page nothing.
        return url === '/health' && headers.origin === undefined ? undefined : browserRefusal(headers);
    };
}

function browserRefusal(headers: IncomingHttpHeaders): string | undefined {
    const { origin, host = '', 'sec-fetch-site': site } = headers;
    if (origin === undefined && site === undefined && !isUnmarkedBrowser(headers)) return undefined;
    const isOwnPage =
        (origin ?? `http://${host}`) === `http://${host}` && site !== 'cross-site' && site !== 'same-site';
    if (!isOwnPage) return "The worker does not answer a browser's cross-origin request.";
    // After DNS rebinding a foreign page counts as the same origin, but its name is still in Host.
    return LOCAL_HOST.test(host) ? undefined : 'A browser must call the worker by its address or as localhost.';
}

/** Over plain HTTP a page's GET has neither Origin nor Sec-Fetch-*. Node's fetch always has Sec-Fetch-Mode. */
function isUnmarkedBrowser(headers: IncomingHttpHeaders): boolean {
    if (headers['sec-fetch-mode'] !== undefined) return false;
    return headers['accept-language'] !== undefined || headers['user-agent']?.startsWith('Mozilla/') === true;
}
