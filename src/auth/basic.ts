import { z } from 'zod';
import { secret, template } from '../config/fields';
import { basicAuthorization } from '../http/proxy';
import { required, requiredSecret } from './credential';
import { defineAuthenticator } from './define';
import { maskEcho } from './echo';
import { withHeader } from './request';

/** A password this short is a filler, such as "x", and the key is then the user name. */
const LONGEST_FILLER = 3;

export const anonymous = defineAuthenticator({
    type: 'Anonymous',
    description: 'Adds no credentials.',
    arguments: z.strictObject({}),
    create: () => (request, _caller, next) => next(request),
});

export const basic = defineAuthenticator({
    type: 'HttpBasicAuthenticator',
    description: 'HTTP Basic authentication.',
    arguments: z.strictObject({
        username: template().optional().describe('The user name.'),
        password: secret().optional().describe('The password. Write "" for an API that takes none.'),
    }),
    create(options, context) {
        // Either half may be left empty on purpose, but not both.
        const isKeyOnly = options.username?.source === '' && Boolean(options.password?.source);
        const readUsername = isKeyOnly ? () => '' : required(options.username, 'username', context);
        const readPassword =
            options.password?.source === '' ? () => '' : requiredSecret(options.password, 'password', context);
        return (request, caller, next) => {
            const [username, password] = [readUsername(caller), readPassword(caller)];
            const authorization = basicAuthorization(username, password);
            const encoded = authorization.slice('Basic '.length);
            const key = password.length <= LONGEST_FILLER ? username : password;
            context.secrets.addTemporary(encoded);
            context.secrets.addTemporary(key);
            return maskEcho(next(withHeader(request, 'authorization', authorization)), encoded, key);
        };
    },
});
