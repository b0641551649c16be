import {
    basicAuthenticator,
    certificateAuthenticator,
    combinedAuthenticator,
    tokenAuthenticator,
} from '../authenticators';
import type { DraftRecord } from '../layout';
import type { Address } from './address';
import type { Context } from './data';
import type { Headers } from './headers';
import { hasMark, refuse } from './marks';
import type { Options } from './options';

/** Stands for a secret that the command does not hold. */
const UNKNOWN = '?';

/** The authenticator of a request. It takes `Authorization` out of `headers`. */
export function authenticatorOf(
    options: Options,
    address: Address,
    headers: Headers,
    context: Context,
): DraftRecord | undefined {
    if (options.has('insecure'))
        context.notes.add(
            "--insecure is left out: the server's certificate is always checked. NODE_EXTRA_CA_CERTS adds an authority.",
        );
    const found = [loginOf(options, address, headers, context), certificateOf(options, context)].filter(
        (each) => each !== undefined,
    );
    return found.length > 1 ? combinedAuthenticator(found) : found[0];
}

function loginOf(options: Options, { userinfo }: Address, headers: Headers, context: Context): DraftRecord | undefined {
    const { blanks } = context;
    const authorization = headers.take('authorization');
    if (authorization !== undefined) return fromHeader(authorization, context);
    for (const scheme of ['digest', 'aws-sigv4']) {
        if (options.has(scheme))
            refuse(
                `--${scheme} needs an authenticator of your own (defineAuthenticator). Import the command without it and add one.`,
            );
    }
    const bearer = options.last('oauth2-bearer');
    if (bearer !== undefined) return tokenAuthenticator(blanks.secret(bearer, 'token'));
    const login = options.last('user') ?? userinfo;
    if (login === undefined) return undefined;
    if (options.has('user') && !login.includes(':')) {
        context.notes.add(
            '--user has no ":", so it is taken as the user name alone, and the password gets a variable.',
        );
    }
    return basicLogin(login, options.has('user') ? UNKNOWN : '', context);
}

/** The user name is a secret too: many APIs take their key there. */
function basicLogin(login: string, missingPassword: string, { blanks, notes }: Context): DraftRecord {
    const [username = '', password = missingPassword] = login.split(/:(.*)/s);
    if (username !== '')
        return basicAuthenticator(blanks.secret(username, 'username'), blanks.secret(password, 'password'));
    notes.add('The user name is empty, so the variable that ends in _BASIC must hold ":PASSWORD" in base64.');
    return tokenAuthenticator(blanks.secret(Buffer.from(login).toString('base64') || UNKNOWN, 'basic'), {
        prefix: 'Basic',
    });
}

function fromHeader(authorization: string, context: Context): DraftRecord {
    const { blanks, notes } = context;
    const [, scheme, token = authorization] = /^([A-Za-z][A-Za-z-]{1,19}) +(.+)$/.exec(authorization) ?? [];
    if (/^basic$/i.test(scheme ?? '') && !hasMark(token)) {
        const login = Buffer.from(token, 'base64').toString();
        // Manuals write a word such as CREDENTIALS here.
        return basicLogin(/^[^\p{Cc}\uFFFD]*:[^\p{Cc}\uFFFD]*$/u.test(login) ? login : UNKNOWN, UNKNOWN, context);
    }
    if (/^(?:digest|oauth|ntlm|negotiate|aws4)\b/i.test(authorization)) {
        notes.add('This kind of Authorization header is computed for each request, so a fixed one may be refused.');
    }
    const placement =
        scheme === undefined ? { header: 'Authorization' } : /^bearer$/i.test(scheme) ? undefined : { prefix: scheme };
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
        path && (/^[\w ./\\:~-]+$/.test(path) ? blanks.slot(`file:${path}`) : blanks.secret(UNKNOWN, name));
    notes.add('The certificate files are read when the configuration loads, from paths relative to its file.');
    return certificateAuthenticator({
        file,
        key: content(key, 'clientKey'),
        passphrase: passphrase && blanks.secret(passphrase, 'passphrase'),
        ca: content(ca, 'ca'),
    });
}
