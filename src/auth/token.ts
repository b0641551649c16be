import { z } from 'zod';
import { secret } from '../config/fields';
import type { Send } from '../http/types';
import { toText } from '../language/json';
import { requiredSecret } from './credential';
import { type Authenticate, type Caller, defineAuthenticator } from './define';
import { STAND_IN_TOKEN, type Token } from './lifetime';
import { compileLogin, loginKeys } from './login';
import { compileTokenSender, tokenKeys } from './renewal';
import { TokenCache, type TokenSlot } from './token-cache';

export const token = defineAuthenticator({
    type: 'HttpTokenAuthenticator',
    description: 'A key or token, fixed or fetched by an effect, in a header, the query, a cookie or the body.',
    arguments: z.strictObject({
        token: secret().optional().describe('A fixed token.'),
        value: secret().optional().describe('Another name for "token".'),
        ...loginKeys,
        ...tokenKeys,
    }),
    create(options, context) {
        const { site, name } = context;
        const [source = 'token', second] = (['token', 'value', 'tokenEffect'] as const).filter(
            (key) => options[key] !== undefined,
        );
        if (second !== undefined) site.at(second).error(`Give either "${source}" or "${second}", not both.`, 'key');
        const sender = compileTokenSender(options, context);

        if (source !== 'tokenEffect') {
            if (options.renewOn.length > 0)
                site.at('renewOn').error('A fixed token cannot be renewed; "renewOn" needs a "tokenEffect".', 'key');
            if (options.keep !== undefined) site.at('keep').error('"keep" needs a "tokenEffect".', 'key');
            const read = requiredSecret(options[source], source, context);
            // A pasted key often ends in a line break.
            return (request, caller, next) => sender.once(request, next, read(caller).trim());
        }

        const fetch = compileLogin(options, context);
        if (context.offline) return (request, _caller, next) => sender.once(request, next, STAND_IN_TOKEN);
        const cache = new TokenCache(name);
        // One login serves all users, unless it turns out to read who the user is.
        let isPersonal = false;
        const fetchForAll = async (caller: Caller): Promise<Token> => {
            const get: Caller['get'] = (wanted) => {
                if (wanted !== 'UserId' && wanted !== 'User') return caller.get(wanted);
                isPersonal = true;
                throw new Error('The login depends on the user.');
            };
            const fetched = await fetch({ install: undefined, send: caller.send, get });
            if (isPersonal) throw new Error('The login depends on the user.');
            return fetched;
        };
        const userSlot = (caller: Caller): TokenSlot => cache.slotOf(caller, `user ${toText(caller.get('UserId'))}`);
        const sendAsUser: Authenticate = (request, caller, next) =>
            sender.renewing(request, next, userSlot(caller), () => fetch(caller));
        const authenticate: Authenticate = (request, caller, next) => {
            if (isPersonal || caller.install !== undefined) return sendAsUser(request, caller, next);
            let hasSent = false;
            const send: Send = (authenticated) => ((hasSent = true), next(authenticated));
            return sender
                .renewing(request, send, cache.slotOf(caller), () => fetchForAll(caller))
                .catch((error: unknown) => {
                    if (isPersonal && !hasSent) return sendAsUser(request, caller, next);
                    throw error;
                });
        };
        if (options.keep !== undefined)
            authenticate.kept = async (caller) => (await userSlot(caller).get(() => fetch(caller))).kept ?? {};
        return authenticate;
    },
});
