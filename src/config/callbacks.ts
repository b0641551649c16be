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
