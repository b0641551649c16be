import { z } from 'zod';
import { compileAddressRules } from '../base/addresses';
import { setting } from './fields';
import type { Site } from './site';

export type AddressRule = ReturnType<typeof compileAddressRules>;

export const allowSchema = z.array(setting()).optional();

export const callbackAppSchema = z.strictObject({
    allow: allowSchema.describe(
        'The addresses and ranges that may call back the nodes of this app. Default: CALLBACK_ALLOW.',
    ),
});

/** `site` holds the key `allow`. Undefined when it is not given, so that a wider rule applies. */
export function compileAllow(allow: readonly string[] | undefined, site: Site): AddressRule | undefined {
    return allow && site.at('allow').attempt(() => compileAddressRules(allow));
}

/** Whether a rule takes in both ends of the public IPv4 or IPv6 addresses, as `any` and `0.0.0.0/0` do. */
export function admitsAnyone(rule: AddressRule | string = ''): boolean {
    try {
        const allows = typeof rule === 'string' ? compileAddressRules(rule) : rule;
        return (allows('1.0.0.0') && allows('223.255.255.255')) || (allows('2000::') && allows('3fff::'));
    } catch {
        // The callback server reports a setting that it cannot read.
        return false;
    }
}
