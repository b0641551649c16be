import { basicAuthenticator, certificateAuthenticator, combinedAuthenticator, tokenAuthenticator } from '../authenticators';
import type { DraftRecord } from '../layout';
import type { Address } from './address';
import type { Context } from './data';
import type { Headers } from './headers';
import { hasMark, refuse } from './marks';
import type { Options } from './options';

/** The authenticator of a request. It takes `Authorization` out of `headers`. */
export function authenticatorOf(options: Options, address: Address, headers: Headers, context: Context): DraftRecord | undefined {
    if (options.has('insecure')) context.notes.add('--insecure is left out: the server\'s certificate is always checked. NODE_EXTRA_CA_CERTS adds an authority.');
    const found = [loginOf(options, address, headers, context), certificateOf(options, context)].filter((each) => each !== undefined);
    return found.length > 1 ? combinedAuthenticator(found) : found[0];
}

function loginOf(options: Options, { userinfo }: Address, headers: Headers, context: Context): DraftRecord | undefined {
    const { blanks } = context;
    const authorization = headers.take('authorization');
    if (authorization !== undefined) return fromHeader(authorization, context);
    for (const scheme of ['digest', 'aws-sigv4']) {
        if (options.has(scheme)) refuse(`--${scheme} needs an authenticator of your own (defineAuthenticator). Import the command without it and add one.`);
    }
    const bearer = options.last('oauth2-bearer');
    if (bearer !== undefined) return tokenAuthenticator(blanks.secret(bearer, 'token'));
    const login = options.last('user') ?? userinfo;
    if (login === undefined) return undefined;
    // Many APIs take their key as the user name. Without a ":", curl asks for the password.
    const [username = '', password = hasMark(login) && options.has('user') ? undefined : '?'] = login.split(/:(.*)/s);
    if (password === undefined) context.notes.add('--user has no ":". Its variable must hold the user name alone.');
    return basicAuthenticator(blanks.secret(username, 'username'), blanks.secret(password ?? '?', 'password'));
}

function fromHeader(authorization: string, { blanks, notes }: Context): DraftRecord {
    const [, scheme, token = authorization] = /^([A-Za-z][A-Za-z-]{1,19}) +(.+)$/.exec(authorization) ?? [];
    if (/^basic$/i.test(scheme ?? '') && !hasMark(token)) {
        const [username = '', password = '?'] = Buffer.from(token, 'base64').toString().split(/:(.*)/s);
        return basicAuthenticator(blanks.secret(username || '?', 'username'), blanks.secret(password, 'password'));
    }
    if (/^(?:digest|oauth|ntlm|negotiate|aws4)\b/i.test(authorization)) {
        notes.add('This kind of Authorization header is computed for each request, so a fixed one may be refused.');
    }
    const placement = scheme === undefined ? { header: 'Authorization' } : /^bearer$/i.test(scheme) ? undefined : { prefix: scheme };
    return tokenAuthenticator(blanks.secret(token, 'token'), placement);
}

function certificateOf(options: Options, { blanks, notes }: Context): DraftRecord | undefined {
    const [certificate, key, ca] = ['cert', 'key', 'cacert'].map((name) => options.last(name));
    if (certificate === undefined) {
        if (ca !== undefined) notes.add('--cacert is left out. Name that file in NODE_EXTRA_CA_CERTS for the worker.');
        if (key !== undefined) notes.add('--key is left out, as there is no --cert.');
        return undefined;
    }
    const [file = '', passphrase = options.last('pass')] = certificate.split(/(?<!^[A-Za-z]):(.*)/s);
    const content = (path: string | undefined, name: string): string | undefined =>
        path && (/^[\w ./\\:~-]+$/.test(path) ? blanks.slot(`file:${path}`) : blanks.secret(`${name}?`, name));
    notes.add('The certificate files are read when the configuration loads, from paths relative to its file.');
    return certificateAuthenticator({ file, key: content(key, 'clientKey'), passphrase: passphrase && blanks.secret(passphrase, 'passphrase'), ca: content(ca, 'ca') });
}
