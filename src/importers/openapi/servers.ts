import { literal } from '../pieces';
import type { Part } from './part';
import type { Variables } from './variables';

export function isAbsoluteUrl(url: string): boolean {
    return /^https?:\/\/[^/?#{}\s]+(?:\/[^?#]*)?$/i.test(url) && URL.canParse(url);
}

function urlOf(server: Part): string {
    const variables = server.at('variables');
    return (server.text('url') ?? '').trim().replace(/\{([^{}]*)\}/g, (whole, name: string) => {
        const variable = variables.at(name);
        return variable.raw('default') === '' ? '' : (variable.text('default') ?? variable.words('enum')[0] ?? whole);
    });
}

/** The URL of the server that the document, a path or an operation names. It may be relative. */
export function serverOf(owner: Part): string | undefined {
    const [host, basePath] = [owner.text('host'), owner.text('basePath')];
    const schemes = owner.words('schemes');
    const scheme = schemes.includes('http') && !schemes.includes('https') ? 'http' : 'https';
    const path = (basePath ?? '').replace(/^(?=[^/])/, '/');
    const urls =
        (host ?? basePath) === undefined
            ? owner.at('servers').items().map(urlOf)
            : [host === undefined ? path : `${scheme}://${host}${path}`];
    const [first] = urls;
    // The first is the author's choice, unless the same server also speaks TLS.
    const url = urls.find((each) => each === first?.replace(/^http:/, 'https:')) ?? first;
    return url?.replace(/^\/\//, 'https://').replace(/\/$/, '');
}

export function resolveUrl(url: string, base: string): string {
    return url.includes('://') || !isAbsoluteUrl(base) || !URL.canParse(url, base)
        ? url
        : new URL(url, `${base}/`).href;
}

/** The template of a base URL that a variable can replace, or must give when `url` is not complete. */
export function baseUrlTemplate(url: string, owner: Part, variables: Variables, label: string): string {
    const withoutLogin = url.replace(/(?<=^\w+:\/\/)[^/]*@/, '');
    if (withoutLogin !== url) owner.at('servers').note("The user and password in a server's URL are left out.");
    if (isAbsoluteUrl(withoutLogin) && !url.includes('{'))
        return variables.overriding(withoutLogin.replace(/\/$/, ''), label);
    const variable = variables.required(label);
    const path = /^\/[^{?#]*$/.test(url) ? url : '';
    owner
        .at('servers')
        .note(
            `No complete server URL is given. Set ${variable.slice(6, -1)}${path && `, to which ${path} is added`}, or use --base-url.`,
        );
    return variable + literal(path);
}
