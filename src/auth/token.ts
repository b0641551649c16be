import { z } from 'zod';
import { secret } from '../config/fields';
import { requiredSecret } from './credential';
import { defineAuthenticator } from './define';
import { fetchedTokens } from './fetched-tokens';
import { STAND_IN_TOKEN } from './lifetime';
import { compileLogin, loginKeys } from './login';
import { compileTokenSender, tokenKeys } from './renewal';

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
        const { authenticate, tokenOfUser } = fetchedTokens(name, sender, fetch);
        if (options.keep !== undefined) authenticate.kept = async (caller) => (await tokenOfUser(caller)).kept ?? {};
        return authenticate;
    },
});
