import { unescape } from 'node:querystring';
import type { Secrets } from '../base/secrets';
import type { Settings } from '../base/settings';

const PROXY_VARIABLE = /^(?:https?|all)_proxy$/i;

/** Not read as a URL: a proxy may lack its scheme, and a password that breaks the URL is still a password. */
function credentialsOf(address: string): string[] {
    const [, scheme = 'http', user, password] = /^\s*(?:(\w+):\/\/)?([^:/]*)(?::(.*))?@/s.exec(address) ?? [];
    const inQuery = /[?&]password=([^&#]*)/.exec(address)?.[1] ?? '';
    if (user === undefined || scheme === 'sqlite') return [inQuery];
    // HTTP takes a token in the place of the user, where a database has an ordinary name.
    if (!password) return [inQuery, scheme.startsWith('http') ? user : ''];
    return [inQuery, password, `${user}:${password}`];
}

/** Masks the worker's own keys, and the logins in the addresses that it is given. */
export function maskSettings(settings: Settings, secrets: Secrets): void {
    const { environment, store, smtpUrl, workerApiUrl, backendUrl, startingPointUrl } = settings;
    for (const key of [settings.orchestyApiKey, settings.cryptSecret, settings.consoleToken]) secrets.add(key ?? '');
    const proxies = Object.keys(environment).flatMap((name) => (PROXY_VARIABLE.test(name) ? environment[name] : []));
    const server = store.includes('://') ? store : '';
    for (const address of [server, smtpUrl, workerApiUrl, backendUrl, startingPointUrl, ...proxies])
        for (const credential of credentialsOf(address ?? '')) secrets.add(unescape(credential));
}
