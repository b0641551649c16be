import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { passwordDigest } from '../../src/auth/wsse';
import { inspectRuntime } from '../../src/loading/load';
import { type Answer, type Received, startApi } from '../support/api';
import { certificates, startTlsApi, toPkcs12 } from '../support/certificates';
import { afterTest } from '../support/cleanup';
import { startEffects } from '../support/worker';

// The example is read where it lies. What a request should be is worked out from it, not written here.
const FILE = join(process.env.SHARED_DIR ?? '', 'specs/effects-example.json');
const read = () => JSON.parse(readFileSync(FILE, 'utf8'));
const sectionsOf = (example: any) =>
    Object.values<any>(example.DCR.Workflow.Effect).map((section) => Object.entries<any>(section));
const field = (record: any, name: string) =>
    Object.entries<any>(record).find(([key]) => key.toLowerCase() === name)?.[1];
const [AUTHENTICATORS, EFFECTS] = sectionsOf(read()) as [[string, any][], [string, any][]];

const ORIGIN = /^https?:\/\/[^/]+/;
const LOGIN = '{"username":"ann","password":"login-password"}';
const GIVEN = 'Å b/c&d';
const REPLY = { name: 'Firma ApS', totalSize: 7, currentConditions: { temp: 11.5 }, companies: [{ id: 1 }] };
const BODY = JSON.stringify(REPLY);
const envelope = (body: unknown) => ({
    status: 200,
    headers: expect.objectContaining({ 'content-type': 'application/json' }),
    body,
});

/** The value of each effect that calls the stand-in API, by its first stanza for a 200 and its arguments. */
function expectedValue({ implementation, outputs }: any) {
    const { binary, output } = field(implementation, 'arguments');
    const { transformer, expression } = outputs.find(({ status }: any) => status.length === 0 || status.includes(200));
    if (transformer === 'dcr') return REPLY.currentConditions.temp;
    if (transformer === 'json') return expression === '' ? REPLY : REPLY[expression as keyof typeof REPLY];
    if (transformer === 'string') return BODY;
    if (output === 'json') return envelope(binary ? btoa(BODY) : REPLY);
    return binary ? btoa(BODY) : REPLY;
}

/** Checks the credentials on the wire, and gives what they add to the query. */
function checkCredentials(authenticator: any, { headers }: Received): string {
    const kind = authenticator.type.split('.').at(-1);
    if (kind === 'HttpBasicAuthenticator') expect(headers.authorization).toBe(`Basic ${btoa('ann:the-password')}`);
    else if (kind === 'HttpWsseAuthenticator') {
        const [, digest, nonce, created] = /Username="ann", PasswordDigest="(.+)", Nonce="(.+)", Created="(.+)"/.exec(
            headers['x-wsse'] as string,
        )!;
        expect(digest).toBe(passwordDigest(atob(nonce!), created!, 'the-password'));
    } else expect(headers.authorization).toBe(authenticator.tokenEffect && 'Bearer fetched-token');
    if (authenticator.header) expect(headers[authenticator.header.toLowerCase()]).toBe(authenticator.token);
    return authenticator.queryParameter ? `&${authenticator.queryParameter}=${authenticator.value}` : '';
}

async function startSmtp() {
    const mails: { to: string[]; text: string }[] = [];
    const server = new SMTPServer({
        authOptional: true,
        disabledCommands: ['STARTTLS'],
        disableReverseLookup: true,
        closeTimeout: 100,
        onData: (stream, { envelope: { rcptTo } }, done) =>
            void text(stream).then((raw) =>
                done(void mails.push({ to: rcptTo.map(({ address }) => address), text: raw })),
            ),
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    afterTest(() => new Promise<void>((resolve) => server.close(resolve)));
    return { url: `smtp://127.0.0.1:${(server.server.address() as AddressInfo).port}`, mails };
}

/** The example, with only its hosts and blanked credentials swapped. */
async function startExample(answer: Answer = { json: REPLY }) {
    const api = await startApi(({ method }) => (method === 'POST' ? { json: { token: 'fetched-token' } } : answer));
    const [secure, smtp] = [await startTlsApi(), await startSmtp()];
    const { client, server } = certificates();
    const example = read();
    const [authenticators, effects] = sectionsOf(example) as [[string, any][], [string, any][]];
    const moveTo = (origin: string, { implementation }: any) => {
        const args = field(implementation, 'arguments');
        if (args.url) args.url = args.url.replace(ORIGIN, origin);
        return args;
    };
    for (const [, authenticator] of authenticators) {
        if (authenticator.username === null)
            Object.assign(authenticator, { username: 'ann', password: 'the-password' });
        if (authenticator.tokenEffect) moveTo(api.url, authenticator.tokenEffect).body = LOGIN;
        if (authenticator.certificate === null) {
            Object.assign(authenticator, {
                certificate: toPkcs12(client, authenticator.passphrase).toString('base64'),
                thumbprint: server.sha1.toUpperCase().replace(/..(?!$)/g, '$&:'),
            });
        }
    }
    for (const [, effect] of effects) moveTo(kindOf(effect) === 'certificate' ? secure.url : api.url, effect);
    expect(JSON.stringify(example)).not.toMatch(/:\/\/(?!127\.0\.0\.1)/);
    return {
        api,
        secure,
        smtp,
        worker: await startEffects(example, { env: { SMTP_URL: smtp.url, MAIL_FROM: 'worker@example.test' } }),
    };
}

function authenticatorOf(effect: any) {
    return AUTHENTICATORS.find(([name]) => name === effect.implementation.authentication)?.[1];
}

function kindOf(effect: any) {
    return authenticatorOf(effect)?.thumbprint ? 'certificate' : effect.implementation.id.split('.').at(-1);
}

const ofKind = (kind: string) => EFFECTS.filter(([, effect]) => kindOf(effect) === kind);
const messageFor = (effect: any) =>
    Object.fromEntries((effect.parameters ?? []).map((parameter: any) => [field(parameter, 'name'), GIVEN]));

test('the file loads unchanged, with a warning for each blanked credential', async () => {
    const runtime = inspectRuntime({ connectors: FILE, environment: {} });
    afterTest(() => runtime.close());
    expect(runtime.problems.filter(({ severity }) => severity === 'error')).toEqual([]);
    expect(
        runtime.problems.filter(({ message }) => /has no "(username|password|certificate)"/.test(message)),
    ).toHaveLength(7);
    expect([runtime.nodes.size, AUTHENTICATORS.length]).toEqual([18, 8]);
});

test('the cases below take in every effect and every authenticator', () => {
    expect(['Get', 'certificate', 'Const', 'Mail'].map((kind) => ofKind(kind).length)).toEqual([15, 1, 1, 1]);
    expect(new Set(EFFECTS.flatMap(([, effect]) => authenticatorOf(effect) ?? [])).size).toBe(8);
});

test.each(ofKind('Get'))('%s sends its request and gives its value', async (id, effect) => {
    const { api, worker } = await startExample();
    const reply = await worker.call(id, messageFor(effect));
    const authenticator = authenticatorOf(effect);
    const request = api.requests.at(-1)!;
    const path = field(effect.implementation, 'arguments')
        .url.replace(ORIGIN, '')
        .replace(/\$\(\w+\)/g, encodeURIComponent(GIVEN));
    expect([request.method, request.url]).toEqual(['GET', path + checkCredentials(authenticator, request)]);
    const login = authenticator.tokenEffect?.implementation.arguments.url.replace(ORIGIN, '');
    expect(api.requests.slice(0, -1)).toMatchObject(
        login ? [{ method: 'POST', url: login, body: LOGIN, headers: { 'content-type': 'application/json' } }] : [],
    );

    const expected = expectedValue(effect);
    const isBareText = field(effect.implementation, 'arguments').binary && typeof expected === 'string';
    expect([reply.code, isBareText ? reply.body : reply.json]).toEqual(['0', expected]);
});

test.each(ofKind('Get').filter(([, { outputs }]) => outputs.length > 1))(
    '%s follows its other stanza',
    async (id, effect) => {
        const { status, continuation } = effect.outputs.find((stanza: any) => !stanza.status.includes(200));
        const { worker } = await startExample({ status: status[0], body: 'No such thing' });
        const { code, body } = await worker.call(id, messageFor(effect));
        expect([code, body]).toEqual(
            continuation === 'ok' ? ['0', 'null'] : ['1006', JSON.stringify(messageFor(effect))],
        );
    },
);

test.each(ofKind('certificate'))('%s shows its certificate to the pinned server', async (id) => {
    const { secure, worker } = await startExample();
    expect((await worker.call(id)).json).toBe('{"client":"test-client"}');
    expect(secure.requests).toMatchObject([{ url: '/', client: 'test-client' }]);
});

test.each(ofKind('Const'))('%s gives its message, or fails with it', async (id) => {
    const { worker } = await startExample();
    expect(await worker.call(id, { message: 'Hello' })).toMatchObject({ code: '0', body: 'Hello' });
    expect((await worker.call(id, { message: 'Oh no', status: 'fail' })).headers).toMatchObject({
        'effect-outcome': 'fail',
        'effect-reason': expect.stringContaining('Oh no'),
    });
});

test.each(ofKind('Mail'))('%s delivers a mail', async (id) => {
    const { smtp, worker } = await startExample();
    const { code, headers } = await worker.call(id, { to: 'ann@example.test', subject: 'News', body: 'All is well.' });
    expect([code, headers['effect-status']]).toEqual(['0', '202']);
    expect(smtp.mails).toEqual([
        { to: ['ann@example.test'], text: expect.stringMatching(/Subject: News\r\n[^]*\r\n\r\nAll is well\./) },
    ]);
});
