import { BlockList, isIP } from 'node:net';
import { BoundedMap } from './bounded-map';
import { EffectError } from './errors';

const MOST_REMEMBERED = 256;

const NAMED_RANGES = new Map([
    ['loopback', ['127.0.0.0/8', '::1']],
    // 100.64.0.0/10 is never routed publicly, and holds the pods of many Kubernetes clusters.
    ['private', ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7']],
    ['any', ['0.0.0.0/0', '::/0']],
]);

function addRange(list: BlockList, entry: string): void {
    const [, address = '', prefix] = /^\[?([^/\]]+)\]?(?:\/(\d{1,3}))?$/.exec(entry) ?? [];
    const version = isIP(address);
    const bits = version === 4 ? 32 : 128;
    if (version === 0 || Number(prefix ?? 0) > bits) {
        throw new EffectError(
            'configuration',
            `"${entry}" is not an IP address, a range such as 10.0.0.0/8, or one of "loopback", "private" and "any".`,
        );
    }
    list.addSubnet(address, Number(prefix ?? bits), version === 4 ? 'ipv4' : 'ipv6');
}

/** Addresses, CIDR ranges and named ranges, separated by commas or spaces. `::ffff:a.b.c.d` counts as IPv4. */
export function compileAddressRules(rules: string | readonly string[]): (address: string | undefined) => boolean {
    const list = new BlockList();
    const entries = [rules].flat().flatMap((rule) => rule.match(/[^\s,]+/g) ?? []);
    for (const entry of entries) {
        for (const range of NAMED_RANGES.get(entry.toLowerCase()) ?? [entry]) addRange(list, range);
    }
    // A check takes microseconds, and most requests come from a few addresses.
    const allowed = new BoundedMap<string, true>(MOST_REMEMBERED);
    return (address = '') => {
        if (allowed.has(address)) return true;
        const version = isIP(address);
        const isAllowed = version !== 0 && list.check(address, version === 4 ? 'ipv4' : 'ipv6');
        if (isAllowed) allowed.set(address, true);
        return isAllowed;
    };
}
