import { z } from 'zod';
import { anyValue } from '../config/fields';
import { type Authenticate, defineAuthenticator } from './define';

/** Each sees the request as the one before it left it. */
export function inTurn(first: Authenticate, second: Authenticate | undefined): Authenticate {
    if (second === undefined) return first;
    return (request, caller, next) => first(request, caller, (prepared) => second(prepared, caller, next));
}

export const combined = defineAuthenticator({
    type: 'HttpCombinedAuthenticator',
    description: 'Several authenticators on one request, such as a key and a certificate.',
    arguments: z.strictObject({
        authenticators: z
            .array(anyValue())
            .min(1)
            .describe('Names or inline authenticators, applied in order. Put a signature last.'),
    }),
    create: ({ authenticators }, context) =>
        authenticators
            .map((definition, index) => context.authenticator(definition, context.site.at('authenticators', index)))
            .reduce<Authenticate>(inTurn, (request, _caller, next) => next(request)),
});
