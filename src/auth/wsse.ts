import { createHash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { secret, template } from '../config/fields';
import { maskIfRefused, required, requiredSecret } from './credential';
import { defineAuthenticator } from './define';
import { withHeader } from './request';

export function passwordDigest(nonce: string, created: string, password: string): string {
    return createHash('sha1')
        .update(nonce + created + password)
        .digest('base64');
}

export const wsse = defineAuthenticator({
    type: 'HttpWsseAuthenticator',
    description: 'A WSSE UsernameToken in the X-WSSE header, new for each request.',
    arguments: z.strictObject({
        username: template().optional().describe('The user name or key.'),
        password: secret().optional().describe('The secret; only its digest is sent.'),
    }),
    create(options, context) {
        const readUsername = required(options.username, 'username', context);
        const readPassword = requiredSecret(options.password, 'password', context);
        return (request, caller, next) => {
            const username = readUsername(caller).replace(/["\\]/g, '\\$&');
            const nonce = randomBytes(16).toString('hex');
            const created = new Date().toISOString().replace(/\.\d+/, '');
            const digest = passwordDigest(nonce, created, readPassword(caller));
            const header = `UsernameToken Username="${username}", PasswordDigest="${digest}", Nonce="${btoa(nonce)}", Created="${created}"`;
            const signed = withHeader(
                withHeader(request, 'authorization', 'WSSE profile="UsernameToken"'),
                'x-wsse',
                header,
            );
            return maskIfRefused(next(signed), digest, context.secrets);
        };
    },
});
