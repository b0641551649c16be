import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { EffectError } from '../base/errors';

function hostNameOf(host: string): string | undefined {
    const isPlain = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/i.test(host) && URL.canParse(`http://${host}`);
    return isPlain ? new URL(`http://${host}`).hostname.replace(/^\[|\]$|\.$/g, '') : undefined;
}

function readHosts(setting: string): Set<string> {
    const names = (setting.match(/[^\s,]+/g) ?? []).map((entry) => {
        const name = hostNameOf(entry.replace(/^https?:\/\/|\/$/gi, ''));
        if (name !== undefined) return name;
        throw new EffectError(
            'configuration',
            `CONSOLE_HOSTS: "${entry}" is not a host name such as console.example.com.`,
        );
    });
    return new Set(names);
}

/** Behind a proxy that ends TLS the scheme differs from ours, so only the host is compared. */
function isOwnOrigin(origin: string, host: string): boolean {
    return ['http://', 'https://'].some((scheme) => origin.toLowerCase() === scheme + host.toLowerCase());
}

/** Following a link to the page is harmless: the linking site cannot read it, and it changes nothing. */
function followsLink({ method, url = '', headers }: IncomingMessage): boolean {
    return method === 'GET' && /^\/(?:\?|$)/.test(url) && headers['sec-fetch-dest'] === 'document';
}

/** Gives the reason why a request is refused, or undefined. `hosts` is the text of CONSOLE_HOSTS. */
export function compileGuard(hosts = ''): (request: IncomingMessage) => string | undefined {
    const listed = readHosts(hosts);
    return (request) => {
        const { host = '', origin, 'sec-fetch-site': site = 'none' } = request.headers;
        const name = hostNameOf(host) ?? '';
        // After DNS rebinding a foreign page counts as the same origin, but its name is still in Host.
        if (isIP(name) === 0 && !/(?:^|\.)localhost$/.test(name) && !listed.has(name)) {
            return 'The console does not answer to this host name. CONSOLE_HOSTS lists those it does.';
        }
        const isOwnSite = site === 'none' || site === 'same-origin' || followsLink(request);
        const isOwn = isOwnSite && (origin === undefined || isOwnOrigin(origin, host));
        return isOwn ? undefined : 'The console does not answer a request from another origin.';
    };
}
