import { isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { compileAddressRules } from '../base/addresses';
import type { Environment } from '../base/settings';

export interface Proxy {
    readonly url: URL;
    /** The login, for the proxy's eyes only. */
    readonly headers: Readonly<Record<string, string>>;
}

export function hostOf(url: URL): string {
    return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
    return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

export function basicAuthorization(username: string, password: string): string {
    return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

/** The `user:password@` of a URL as a header value. */
export function loginOf({ username, password }: URL): string | undefined {
    return username === '' && password === '' ? undefined : basicAuthorization(unescape(username), unescape(password));
}

/** The proxy that the usual variables choose for this target. Lower case wins, as in curl. */
export function proxyFor(target: URL, environment: Environment): Proxy | undefined {
    const valueOf = (name: string | undefined): string => environment[name ?? '']?.trim() ?? '';
    const firstSet = (...names: string[]): string | undefined =>
        names.flatMap((name) => [name, name.toUpperCase()]).find((name) => valueOf(name) !== '');
    const variable = firstSet(`${target.protocol.slice(0, -1)}_proxy`, 'all_proxy');
    if (variable === undefined) return undefined;
    const exemptions = valueOf(firstSet('no_proxy')).match(/[^\s,;]+/g) ?? [];
    if (exemptions.some((entry) => exempts(entry.toLowerCase(), target))) return undefined;

    const value = valueOf(variable);
    const text = value.includes('://') ? value : `http://${value}`;
    if (!/^https?:/i.test(text) || !URL.canParse(text)) {
        throw new Error(`${variable} must be a URL that starts with http:// or https://`);
    }
    const url = new URL(text);
    const login = loginOf(url);
    return { url, headers: login === undefined ? {} : { 'proxy-authorization': login } };
}

function exempts(entry: string, target: URL): boolean {
    if (entry === '*') return true;
    const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
    if (port !== undefined && Number(port) !== portOf(target)) return false;
    const host = hostOf(target).replace(/\.$/, '');
    if (isIP(host) === 0) return `.${host}`.endsWith(`.${name.replace(/^\*?\.?|\.$/g, '')}`);
    try {
        return /[.:]/.test(name) && compileAddressRules(name)(host);
    } catch {
        // A host name says nothing about an address.
        return false;
    }
}
