import { z } from 'zod';
import { anyValue, jsonPath, secret } from '../config/fields';
import type { Send } from '../http/types';
import { toText } from '../language/json';
import { getField, isRecord, kindOf, type Value } from '../language/value';
import { requiredSecret } from './credential';
import { type Authenticate, type Caller, CredentialsError, defineAuthenticator } from './define';
import { STAND_IN_TOKEN, type Token, tokenOf } from './lifetime';
import { compileTokenSender, tokenKeys } from './renewal';
import { TokenCache } from './token-cache';

function usualExpiresIn(body: Value): Value | undefined {
    return getField(body, 'expires_in') ?? getField(body, 'expiresIn');
}

function tokenTextOf(value: Value): string {
    const text = isRecord(value) || Array.isArray(value) || typeof value === 'boolean' ? '' : toText(value).trim();
    if (text !== '') return text;
    const found = typeof value === 'string' ? 'empty text' : kindOf(value);
    throw new Error(`Its "tokenEffect" gave ${found}. An output stanza must pick the token from the reply.`);
}

export const token = defineAuthenticator({
    type: 'HttpTokenAuthenticator',
    description: 'A key or token, fixed or fetched by an effect, in a header, the query, a cookie or the body.',
    arguments: z.strictObject({
        token: secret().optional().describe('A fixed token.'),
        value: secret().optional().describe('Another name for "token".'),
        tokenEffect: anyValue().optional().describe('An effect, inline or by id, whose value is the token.'),
        expiresIn: jsonPath()
            .optional()
            .describe('The path of the token\'s seconds to live in that reply. Default: "expires_in".'),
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
            const read = requiredSecret(options[source], source, context);
            // A pasted key often ends in a line break.
            return (request, caller, next) => sender.once(request, next, read(caller).trim());
        }

        const run = context.effect(options.tokenEffect ?? null, site.at('tokenEffect'));
        if (context.offline) return (request, _caller, next) => sender.once(request, next, STAND_IN_TOKEN);
        const { expiresIn = usualExpiresIn, lifetime } = options;
        const fetch = async (caller: Caller): Promise<Token> => {
            const askedAt = Date.now();
            const { outcome, reason, transient, value, body } = await run(caller);
            if (outcome !== 'ok') throw new CredentialsError(reason ?? '', transient);
            return tokenOf(tokenTextOf(value), askedAt, expiresIn(body), lifetime);
        };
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
        const sendAsUser: Authenticate = (request, caller, next) =>
            sender.renewing(request, next, cache.slotOf(caller, `user ${toText(caller.get('UserId'))}`), () =>
                fetch(caller),
            );
        return (request, caller, next) => {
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
    },
});
