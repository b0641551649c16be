import { createHmac } from 'node:crypto';
import { defineAuthenticator, secret, z } from 'orchesty-effects';

export const dailyKey = defineAuthenticator({
    type: 'DailyKey',
    description: "Sends a key that is derived from a secret and today's date.",
    arguments: z.strictObject({
        secret: secret().describe('The shared secret.'),
        header: z.string().default('X-Daily-Key').describe('The header that carries the key.'),
    }),
    create:
        (options, { secrets }) =>
        (request, caller, next) => {
            const today = new Date().toISOString().slice(0, 10);
            const key = createHmac('sha256', options.secret.render(caller)).update(today).digest('hex');
            secrets.addTemporary(key);
            return next({ ...request, headers: { ...request.headers, [options.header.toLowerCase()]: key } });
        },
});
