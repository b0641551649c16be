import { isIP } from 'node:net';
import { compileAddressRules } from '../../base/addresses';
import { EffectError } from '../../base/errors';

const RULE = /^(?:(https?:)\/\/)?(\*$|\*(?=:)|\*\.)?([^\s/:*@]*|\[[\da-f:.]+\])(?::(\d+))?\/?$/i;
let isLoopbackAddress: ((address: string) => boolean) | undefined;

function compileRule(rule: string): (url: URL) => boolean {
    const [matched, protocol, wildcard, name = '', port] = RULE.exec(rule.trim().toLowerCase()) ?? [];
    if (matched === undefined || (wildcard !== '*' && !URL.canParse(`http://${name}`))) {
        const forms = '"api.example", "*.example", "127.0.0.1:9000" or "https://api.example"';
        throw new EffectError('configuration', `"${rule}" in "allowedHosts" is not a host such as ${forms}.`);
    }
    const host = wildcard === '*' ? '' : new URL(`http://${name}`).hostname;
    const ending = wildcard === '*' ? '' : `.${host}`;
    return (url) =>
        (wildcard === undefined ? url.hostname === host : url.hostname.endsWith(ending)) &&
        (protocol === undefined || url.protocol === protocol) &&
        (port === undefined || (url.port || (url.protocol === 'https:' ? '443' : '80')) === port);
}

export function compileAllowedHosts(rules: readonly string[]): (url: URL) => boolean {
    const compiled = rules.map(compileRule);
    return (url) => compiled.some((fits) => fits(url));
}

function addressOf({ hostname }: URL): string {
    return hostname.replace(/^\[|\]$/g, '');
}

export function isLoopback(url: URL): boolean {
    return url.hostname === 'localhost' || (isLoopbackAddress ??= compileAddressRules('loopback'))(addressOf(url));
}

/**
 * Whether a reply from `from` may send us to `to` when no list says so. HTTPS to a public name is safe even if that
 * name points inwards, since the inner service has no certificate for it.
 */
export function isSafeHop(from: URL, to: URL): boolean {
    if (from.protocol === 'https:' && to.protocol !== 'https:') return false;
    if (from.hostname === to.hostname || (isLoopback(from) && isLoopback(to))) return true;
    const isPublicName =
        isIP(addressOf(to)) === 0 && !/^[^.]*\.?$|\.(?:localhost|local|internal|svc|lan)\.?$/.test(to.hostname);
    return to.protocol === 'https:' && isPublicName;
}
