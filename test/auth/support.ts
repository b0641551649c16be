import { type Handler, type Received, startApi } from '../support/api';
import { type EffectsOptions, startEffects } from '../support/worker';

/** A configuration whose one effect `e` calls `url` under the authenticator `A`. */
export function configWith(authenticator: object, url: string, id = 'Http.Get', args: object = {}, more: object = {}) {
    const implementation = { id, arguments: { url, ...args }, authentication: 'A' };
    return { authentication: { A: authenticator }, effects: { e: { implementation, ...more } } };
}

/** The request that reaches the API. */
export async function sentWith(
    authenticator: object,
    {
        path = '/x',
        id = 'Http.Get',
        args = {},
        ...options
    }: EffectsOptions & { path?: string; id?: string; args?: object } = {},
) {
    const api = await startApi();
    const worker = await startEffects(configWith(authenticator, api.url + path, id, args), options);
    const reply = await worker.call('e');
    expect([reply.code, reply.headers['effect-reason']]).toEqual(['0', undefined]);
    return api.requests[0]!;
}

export function formOf({ body }: Received) {
    return Object.fromEntries(new URLSearchParams(body));
}

/**
 * An OAuth2 provider with its API. Refresh tokens work once; `refresh-0` is the first. A code gives a grant to the
 * account of that name. Any other path answers `{ account }` to a live token.
 */
export async function startProvider({ seconds = 3600, refusal = { status: 401 } as object } = {}) {
    const accessTokens = new Map<string, { account: string; until: number }>();
    const refreshTokens = new Map([['refresh-0', 'configured']]);
    const state = { issued: 0, interfere: undefined as Handler | undefined };
    const api = await startApi(async (request, response) => {
        const answer = await state.interfere?.(request, response);
        if (answer) return answer;
        if (request.path !== '/token') {
            const token = accessTokens.get(request.headers.authorization?.replace('Bearer ', '') ?? '');
            return token && token.until > Date.now() ? { json: { account: token.account } } : refusal;
        }
        const form = formOf(request);
        const account = form.refresh_token ? refreshTokens.get(form.refresh_token) : (form.code ?? 'client');
        if (account === undefined) return { status: 400, json: { error: 'invalid_grant' } };
        refreshTokens.delete(form.refresh_token!);
        const [access_token, refresh_token] = [`access-${++state.issued}`, `refresh-${state.issued}`];
        accessTokens.set(access_token, { account, until: Date.now() + seconds * 1000 });
        refreshTokens.set(refresh_token, account);
        return { json: { access_token, refresh_token, expires_in: seconds, region: 'north' } };
    });
    return Object.assign(state, {
        ...api,
        revoke: () => accessTokens.clear(),
        grant: (refreshToken: string, account: string) => refreshTokens.set(refreshToken, account),
        tokenRequests: () => api.requests.filter(({ path }) => path === '/token'),
        calls: () => api.requests.filter(({ path }) => path !== '/token'),
    });
}

export function oauth2At(url: string, more: object = {}) {
    return {
        type: 'HttpOAuth2Authenticator',
        tokenUrl: `${url}/token`,
        clientId: 'client-id',
        clientSecret: 'client-secret',
        ...more,
    };
}
