import type { AddressInfo } from 'node:net';
import { SMTPServer } from 'smtp-server';
import { effect } from '../cli/support';
import { closedUrl, type Handler, startApi } from '../support/api';
import { afterTest } from '../support/cleanup';
import { receive } from '../waits/support';
import { base64, echoOf, leaksIn, plant } from './planted';

export const encoded = (kind: string) => encodeURIComponent(plant(kind));
/** For places that take only visible ASCII. */
const ascii = (kind: string) => `a+b/PLANTED${kind}=`;
export const ASCII = ['Fetched', 'Access', 'Refresh', 'Rotated', 'ApiKey', 'Console'];
const secretOf = (kind: string) => (ASCII.includes(kind) ? ascii(kind) : plant(kind));

/** Echoes the secret that the query names, in the place that the path names, and otherwise the whole request. */
const echoing: Handler = ({ path, query, url, headers, body }) => {
    const secret = secretOf(query.kind ?? 'None');
    const [echo, inPath] = [echoOf(secret), encodeURIComponent(secret)];
    const answers: Record<string, ReturnType<Handler>> = {
        '/login': { json: { token: ascii('Fetched') } },
        '/token': { json: { access_token: ascii('Access'), refresh_token: ascii('Rotated'), expires_in: 600 } },
        '/body': { status: 503, body: echo },
        '/headers': { status: 400, headers: { 'x-echo': echo } },
        '/coding': { headers: { 'content-encoding': inPath }, body: 'x' },
        '/redirect': { status: 302, headers: { location: `/redirect/${inPath}?key=${inPath}` } },
        '/fault': { json: { errors: [{ message: echo }] } },
        '/note': { json: { Note: echo } },
        '/next': { json: { items: [1], next: `/page/${inPath}?key=${inPath}` } },
        '/value': { json: { a: echo } },
    };
    return answers[path] ?? { status: 400, json: { url, headers, body } };
};

export const PLACES = ['body', 'headers', 'coding', 'redirect', 'fault', 'note', 'next', 'value'];

/** One effect for each kind of secret, named after it, and one for each place of an echo. */
export async function plantedProject() {
    const [api, down] = [await startApi(echoing), new URL(await closedUrl()).host];
    const smtp = new SMTPServer({
        disabledCommands: ['STARTTLS'],
        disableReverseLookup: true,
        closeTimeout: 1,
        onAuth: ({ username, password }: any, _: any, done: any) =>
            done(new Error(`${echoOf(password)} ${base64(`\0${username}\0${password}`)}`)),
    }).on('error', () => undefined);
    await new Promise<void>((resolve) => smtp.listen(0, '127.0.0.1', resolve));
    afterTest(() => new Promise<void>((resolve) => smtp.close(resolve)));

    const url = `${api.url}/request`;
    const login = effect(
        'Http.Post',
        { url: `${api.url}/login` },
        { outputs: [{ transformer: 'json', expression: 'token' }] },
    );
    const authentication = {
        Token: { type: 'HttpTokenAuthenticator', queryParameter: 't', token: plant('Token') },
        Password: { type: 'HttpBasicAuthenticator', username: 'ada', password: plant('Password') },
        Hmac: {
            type: 'HttpHmacAuthenticator',
            secret: plant('Hmac'),
            sign: '$(path)',
            headers: { 'x-mac': '$(signature)' },
        },
        Fetched: { type: 'HttpTokenAuthenticator', tokenEffect: login },
        Client: {
            type: 'HttpOAuth2Authenticator',
            tokenUrl: `${api.url}/token`,
            clientId: 'shop',
            clientSecret: plant('Client'),
            refreshToken: ascii('Refresh'),
        },
    };
    const kinds = {
        ...Object.fromEntries(Object.keys(authentication).map((name) => [name, effect('Http.Get', { url }, {}, name)])),
        Env: effect('Http.Post', { url: `${url}/$(env:WORD)`, json: { a: '$(env:WORD)' } }),
        File: effect('Http.Post', { url, form: { a: '$(file:word.txt)' } }),
        Header: effect('Http.Get', { url, headers: { 'X-Api-Key': plant('Header') } }),
        Query: effect('Http.Get', { url, query: { api_key: plant('Query') } }),
        InUrl: effect('Http.Get', { url: `${url}?access_token=${encoded('InUrl')}` }),
        Json: effect('Http.Post', { url, json: { login: { password: plant('Json') } } }),
        Form: effect('Http.Post', { url, form: { client_secret: plant('Form') } }),
        Login: effect('Http.Get', { url: url.replace('//', `//ada:${encoded('Login')}@`) }),
        InBase: effect('Http.Get', { url: '$(env:BASE)/x' }),
        Action: effect('WebApi', { url, authorization: `Bearer ${plant('Action')}` }),
        Postgres: effect('Sql.Query', {
            connection: `postgres://ada:${encoded('Postgres')}@${down}/db`,
            query: 'SELECT 1',
        }),
        Mysql: effect('Sql.Query', { connection: '$(env:MYSQL)', query: 'SELECT 1' }),
        Smtp: effect('Mail', { to: 'a@a.test', from: 'b@a.test', subject: 's', body: 'b' }),
        Key: receive({ key: plant('Key') }),
    };
    const at = (place: string, id = 'Http.Get', args = {}, more = {}) =>
        effect(id, { url: `${api.url}/${place}?kind=$(kind)`, ...args }, { parameters: ['kind'], ...more });
    const places = {
        ...Object.fromEntries(PLACES.map((place) => [place, at(place)])),
        headers: at('headers', 'Http.Get', { output: 'json' }),
        fault: at('fault', 'Http.Post', { graphql: { query: '{ a }' } }),
        note: at('note', 'WebApi'),
        next: at('next', 'Http.Get', {}, { split: 'items', paging: { type: 'nextUrl', next: 'next' } }),
        value: at('value', 'Http.Get', {}, { outputs: [{ transformer: 'dcr', expression: 'number(this.a)' }] }),
    };
    const files = {
        'connectors/a.json': { authentication, effects: { ...kinds, ...places } },
        'connectors/word.txt': `${plant('File')}\n`,
    };
    const env = {
        WORD: plant('Env'),
        BASE: `${url}?api_key=${encoded('InBase')}`,
        MYSQL: `mysql://ada:${encoded('Mysql')}@${down}/db`,
        SMTP_URL: `smtp://ada:${encoded('Smtp')}@127.0.0.1:${(smtp.server.address() as AddressInfo).port}`,
        ORCHESTY_API_KEY: ascii('ApiKey'),
        CRYPT_SECRET: plant('Crypt'),
        CONSOLE_TOKEN: ascii('Console'),
        LOG_LEVEL: 'debug',
    };
    return { api, files, env, kinds: Object.keys(kinds) };
}

/** The leaks of each text, leaving out the texts that have none. */
export const leaksBy = (texts: Record<string, string>) =>
    Object.fromEntries(
        Object.entries(texts)
            .map(([name, text]) => [name, leaksIn(text).join()])
            .filter(([, leaks]) => leaks),
    );
