import { request } from 'undici';
import { startLocalServices } from '../../src/topology/runner/services';
import { afterTest } from '../support/cleanup';
import { freshSqliteUrl } from '../support/stores';
import { type EffectsOptions, startEffects } from '../support/worker';

/** The worker's name in the routes, which only Orchesty 3.0 gives. */
export const FORMS = [
    ['Orchesty 2', undefined],
    ['Orchesty 3.0', 'w1'],
] as const;

/** Calls a worker as the platform's admin does. */
export function adminOf(url: string, application: string, user: string, worker?: string) {
    const sdk = worker === undefined ? '' : `/sdk/${worker}`;
    const install = `/applications/${application}/users/${encodeURIComponent(user)}${sdk}`;
    const http = async (method: string, path: string, body?: unknown) => {
        const response = await request(url + path, { method, body: JSON.stringify(body) });
        return { status: response.statusCode, json: (await response.body.json()) as any };
    };
    const admin = {
        http,
        install: () => http('POST', `${install}/install`),
        uninstall: () => http('DELETE', `${install}/uninstall`),
        detail: async () => (await http('GET', install)).json,
        list: async () => (await http('GET', `/applications/users/${encodeURIComponent(user)}${sdk}`)).json.items,
        save: (values: object, forms: object = {}) =>
            http('PUT', `${install}/settings`, { authorization_form: values, ...forms }),
        password: (fieldKey: string, password: string) =>
            http('PUT', `${install}/password`, { formKey: 'authorization_form', fieldKey, password }),
        enable: (enabled = true) => http('PUT', `${install}/changeState`, { enabled }),
        limits: async () =>
            (await http('POST', `/applications${sdk}/limits`, { user, applications: [application] })).json,
        webhook: (action: string, body: object) => http('POST', `/webhook${install}/${action}`, body),
        consent: async () =>
            new URL(
                (await http('GET', `${install}/authorize?redirect_url=https://admin.example/back?a=1&b=2`)).json
                    .authorizeUrl,
            ),
        comeBack: (query: Record<string, string>) =>
            http('GET', `/applications/authorize/token?${new URLSearchParams(query)}`),
        async authorise(code: string) {
            return admin.comeBack({ code, state: (await admin.consent()).searchParams.get('state')! });
        },
        async setUp(values: object) {
            const replies = [await admin.install(), await admin.save(values), await admin.enable()];
            expect(replies).toMatchObject([{ status: 201 }, { status: 200 }, { status: 200 }]);
            return admin;
        },
    };
    return admin;
}

/** worker-api in memory. Its workers share one store. */
export async function startPlatform() {
    const services = await startLocalServices();
    afterTest(() => services.close());
    const env = {
        ...services.environment,
        CRYPT_SECRET: 'crypt-secret',
        EFFECTS_STORE: freshSqliteUrl(),
        LOG_LEVEL: 'debug',
    };
    return {
        ...services,
        env,
        start: (config: unknown, options: EffectsOptions = {}) =>
            startEffects(config, { ...options, env: { ...env, ...options.env } }),
        documents: async (collection = 'ApplicationInstall') =>
            (await (await request(`${services.url}/document/${collection}`)).body.json()) as any[],
    };
}

/** The application `crm` and its effect `e`. */
export function crm(application: object | undefined, url: string, args: object = {}, id = 'Http.Get') {
    return {
        applications: application && { crm: application },
        effects: { e: { application: 'crm', implementation: { id, arguments: { url, ...args } } } },
    };
}

export const WITH_KEY = {
    settings: { key: 'password' },
    authentication: { type: 'HttpTokenAuthenticator', header: 'X-Key', token: '$(settings.key)' },
};

export function valuesOf(answer: any, form = 'authorization_form') {
    return Object.fromEntries(answer.applicationSettings[form].fields.map(({ key, value }: any) => [key, value]));
}
