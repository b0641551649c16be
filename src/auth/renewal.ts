import { z } from 'zod';
import type { Site } from '../config/site';
import { decodeText, isJsonType } from '../http/decode';
import type { HttpRequest, HttpResponse, Send } from '../http/types';
import { Payload } from '../language/payload';
import { namesOf, type Reader, type Scope } from '../language/scope';
import type { Value } from '../language/value';
import { type AuthenticatorContext, CredentialsError } from './define';
import { maskEcho } from './echo';
import { lifetimeKey } from './lifetime';
import { compilePlacement, placementKeys } from './placement';
import type { FetchToken, TokenSlot } from './token-cache';

const statusSchema = z.int().min(200).max(599);

const ruleSchema = z
    .strictObject({
        status: z.array(statusSchema).default([]).describe('The statuses that it applies to. Empty: all.'),
        match: z
            .string()
            .optional()
            .describe("An expression that must be true. It sees the reply's this, status and headers."),
    })
    .refine((rule) => rule.status.length > 0 || rule.match !== undefined, 'A rule needs a "status" or a "match".');

/** What every authenticator that fetches tokens takes. */
export const tokenKeys = {
    ...placementKeys,
    lifetime: lifetimeKey,
    renewOn: z
        .array(z.union([statusSchema, ruleSchema]))
        .default([])
        .describe('Replies that mean the token has expired, beside 401: statuses, or rules with "status" and "match".'),
};

type TokenOptions = z.output<z.ZodObject<typeof tokenKeys>>;
type IsRefusal = (response: HttpResponse) => boolean;

const REPLY_NAMES = namesOf(['this', 'status', 'headers']);

function matches(match: Reader, response: HttpResponse): boolean {
    let body: Payload | undefined;
    const payload = (): Payload =>
        (body ??= Payload.ofText(decodeText(response), isJsonType(response.headers['content-type'])));
    const scope: Scope = {
        get: (name): Value =>
            name === 'this' ? payload().value() : name === 'status' ? response.status : response.headers,
        textOf: (name) => (name === 'this' ? payload().text() : undefined),
    };
    try {
        return match(scope) === true;
    } catch {
        // A reply of another shape, such as a file, says nothing about the token.
        return false;
    }
}

function compileRule(rule: TokenOptions['renewOn'][number], site: Site): IsRefusal {
    if (typeof rule === 'number') return ({ status }) => status === rule;
    const match = rule.match === undefined ? undefined : site.at('match').withNames(REPLY_NAMES).expression(rule.match);
    return (response) =>
        (rule.status.length === 0 || rule.status.includes(response.status)) &&
        (match === undefined || matches(match, response));
}

export interface TokenSender {
    /** With a token that cannot be renewed. */
    once(request: HttpRequest, next: Send, token: string): Promise<HttpResponse>;
    /** With the slot's token; if that is refused, once more with a new one. */
    renewing(request: HttpRequest, next: Send, slot: TokenSlot, fetch: FetchToken): Promise<HttpResponse>;
}

export function compileTokenSender(
    options: TokenOptions,
    { name, site, secrets }: Pick<AuthenticatorContext, 'name' | 'site' | 'secrets'>,
): TokenSender {
    const place = compilePlacement(options, site);
    const rules = options.renewOn.map((rule, index) => compileRule(rule, site.at('renewOn', index)));
    const isRefusal: IsRefusal = (response) => response.status === 401 || rules.some((rule) => rule(response));
    const once: TokenSender['once'] = (request, next, token) => {
        secrets.addTemporary(token);
        return maskEcho(next(place(request, token)), token);
    };
    return {
        once,
        async renewing(request, next, slot, fetch) {
            const token = await slot.get(fetch);
            const first = await once(request, next, token.value);
            if (!isRefusal(first)) return first;
            // The refusal came from where the API pointed, after it may have carried out the request.
            if (first.redirected === true && request.method !== 'GET') return first;
            const second = await once(request, next, (await slot.get(fetch, token)).value);
            if (!isRefusal(second)) return second;
            throw new CredentialsError(
                `The API refused a new token of "${name}" too (status ${second.status}).`,
                false,
            );
        },
    };
}
