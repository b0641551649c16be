import type { IncomingMessage } from 'node:http';
import { compileAddressRules } from '../base/addresses';
import { EffectError, messageOf } from '../base/errors';
import type { AddressRule } from '../config/callbacks';

export function ruleOfSetting(name: string, rules: string): AddressRule {
    try {
        return compileAddressRules(rules);
    } catch (cause) {
        throw new EffectError('configuration', `${name}: ${messageOf(cause)}`, { cause });
    }
}

/** Some proxies add the caller's port. */
function withoutPort(hop: string): string {
    return /^\[(.*)\](?::\d+)?$/.exec(hop)?.[1] ?? hop.replace(/^([\d.]+):\d+$/, '$1');
}

/**
 * The addresses that must all be allowed: the nearest one that is not a trusted proxy, since whatever stands before it
 * in X-Forwarded-For, it wrote itself. A peer that forwards and is not trusted may be a proxy that nobody listed, so
 * the caller that it names counts too; a forged header can then only narrow.
 */
export function callersOf({ socket, headers }: IncomingMessage, isProxy: AddressRule): (string | undefined)[] {
    let address = socket.remoteAddress;
    const hops = headers['x-forwarded-for']?.toString().split(',') ?? [];
    const nextHop = (): string => withoutPort(hops.pop()?.trim() ?? '');
    if (hops.length > 0 && !isProxy(address)) return [address, nextHop()];
    while (hops.length > 0 && isProxy(address)) address = nextHop();
    return [address];
}
