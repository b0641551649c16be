import { unescape } from 'node:querystring';
import { EffectError } from '../base/errors';
import type { Secrets } from '../base/secrets';

/** Reads the URL of a mail or database server and masks its password. No error repeats the URL. */
export function readServerUrl(text: string, label: string, secrets: Secrets): URL {
    // A Unix socket is named in the query, as in postgres://user@/name?host=/run/postgresql.
    const withHost = text.replace(/@\/(?=[^@]*$)/, '@localhost/');
    const url = URL.canParse(withHost) ? new URL(withHost) : undefined;
    // An unescaped "/" or "#" in a password moves the rest of it into parts that messages show.
    if (url === undefined || url.pathname.includes('@') || url.hash !== '' || /^\?[^=]*@/.test(url.search)) {
        secrets.add(text);
        throw new EffectError(
            'configuration',
            `${label} is not a valid URL; characters such as / ? # in a password must be percent-encoded.`,
        );
    }
    for (const password of [url.password, unescape(url.password), url.searchParams.get('password') ?? ''])
        secrets.add(password);
    return url;
}
