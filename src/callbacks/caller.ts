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

/** The nearest address that is not a trusted proxy. Whatever stands before it in X-Forwarded-For, it wrote itself. */
export function callerOf({ socket, headers }: IncomingMessage, isProxy: AddressRule): string | undefined {
    let address = socket.remoteAddress;
    const hops = headers['x-forwarded-for']?.toString().split(',') ?? [];
    while (hops.length > 0 && isProxy(address)) address = withoutPort(hops.pop()?.trim() ?? '');
    return address;
}
