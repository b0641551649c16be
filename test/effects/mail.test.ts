import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { optionsOf } from '../../src/effects/mail/smtp';
import { closedUrl } from '../support/api';
import { afterTest } from '../support/cleanup';
import { openSqlite } from '../support/sqlite';
import { oneEffect, problemsOf, startEffects } from '../support/worker';
import { startRelay } from './support';

const refuse = (responseCode: number, message: string) => Object.assign(new Error(message), { responseCode });

/** The recipient's name tells the server how to behave. */
async function mailing(args: object = {}, password = 'p@ss word', query = '', more: object = {}, serverOptions = {}) {
    const mails: { to: string[]; text: string }[] = [];
    const refusals: Record<string, Error | undefined> = {
        gone: refuse(550, 'No such user'),
        later: refuse(451, 'Try later'),
    };
    const server = new SMTPServer({
        disabledCommands: ['STARTTLS'],
        disableReverseLookup: true,
        closeTimeout: 1,
        onAuth: (auth: any, _: any, done: any) =>
            auth.password === 'p@ss word' ? done(null, { user: 'me' }) : done(refuse(535, `Bad ${auth.password}`)),
        onRcptTo: ({ address }: any, _: any, done: any) => done(refusals[address.split('@')[0]]),
        async onData(stream: any, session: any, done: any) {
            const to = session.envelope.rcptTo.map(({ address }: any) => address);
            const whole = await text(stream).catch(() => undefined);
            if (whole === undefined) return;
            mails.push({ to, text: whole });
            if (to[0] !== 'silent@a.test') done(to[0] === 'busy@a.test' ? refuse(452, 'Queue full') : undefined);
        },
        ...serverOptions,
    });
    server.on('error', () => undefined);
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    afterTest(() => new Promise<void>((resolve) => server.close(resolve)));
    const relay = await startRelay((server.server.address() as AddressInfo).port);
    const env = {
        SMTP_URL: `smtp://me:${encodeURIComponent(password)}@127.0.0.1:${relay.port}${query}`,
        MAIL_FROM: 'Shop <shop@a.test>',
    };
    const config = oneEffect(
        'Mail',
        { to: '$(to)', subject: '$(v)', body: 'Hello', ...args },
        { parameters: ['to', 'v?', 'files?'], ...more },
    );
    const worker = await startEffects(config, { env });
    const store = join(worker.folder, '.data/effects.db');
    const startReplica = () => startEffects(config, { env: { ...env, EFFECTS_STORE: `sqlite:${store}` } });
    const send = async (body: object) => {
        const { code, headers, body: value } = await worker.call('e', body);
        return {
            code,
            value,
            status: headers['effect-status'],
            reason: headers['effect-reason'],
            uncertain: headers['effect-uncertain'],
            notes: headers['effect-notes'],
        };
    };
    return { mails, refusals, relay, send, worker, store, startReplica, logs: worker.logs };
}

test('a mail has its recipients, escaped HTML and attachments, and the next one shares its connection', async () => {
    const { mails, relay, send } = await mailing({
        cc: '$(v) <cc@a.test>',
        bcc: 'x@a.test, y@a.test',
        html: '<b>$(v)</b>',
        attachments: '$(files)',
    });
    const files = [{ filename: 'a.bin', base64: 'AP8=', path: 'effects.json' }];
    expect(await send({ to: ['a@a.test', '"B, Jr" <b@a.test>'], v: '<z@a.test>,', files })).toMatchObject({
        code: '0',
        status: '202',
    });
    expect(mails[0]!.to).toEqual(['a@a.test', 'b@a.test', 'cc@a.test', 'x@a.test', 'y@a.test']);
    for (const expected of ['From: Shop <shop@a.test>', '<b>&lt;z@a.test&gt;,</b>', '\r\nAP8=\r\n'])
        expect(mails[0]!.text).toContain(expected);
    expect(mails[0]!.text).not.toContain('x@a.test');
    await send({ to: 'a@a.test' });
    expect([mails.length, relay.connections]).toEqual([2, 1]);
});

test('a message cannot add recipients or headers, or attach a file of the worker', async () => {
    const { relay, send } = await mailing({ attachments: '$(files)' });
    for (const to of [
        'nobody',
        'a@a.test, b@a.test',
        'a@a.test, B <b@a.test>',
        'a@a.test\r\nBcc: b@a.test',
        'g: a@a.test;',
        [],
    ]) {
        expect(await send({ to })).toMatchObject({ code: '1006', status: '400' });
    }
    expect((await send({ to: 'a@a.test', v: 'Hi\r\nBcc: b@a.test' })).reason).toContain(
        '"subject" must not hold a line break',
    );
    expect((await send({ to: 'a@a.test', files: { path: 'effects.json' } })).reason).toContain(
        'a path or a URL from a message is never read',
    );
    expect(relay.connections).toBe(0);
});

test('a lasting refusal is 400, a passing one is repeated, and a partial one is a success with a note', async () => {
    const { mails, send } = await mailing();
    expect(await send({ to: 'gone@a.test' })).toMatchObject({
        code: '1006',
        status: '400',
        reason: expect.stringContaining('No such user'),
    });
    expect(await send({ to: 'later@a.test' })).toMatchObject({ code: '1001', status: '502' });
    const partial = await send({ to: ['a@a.test', 'gone@a.test'] });
    expect(partial).toMatchObject({ code: '0', notes: expect.stringContaining('gone@a.test') });
    expect([JSON.parse(partial.value).rejected, mails.length]).toEqual([['gone@a.test'], 1]);
    expect(await send({ to: 'busy@a.test' })).toMatchObject({ code: '1001', status: '502' });
});

test('a recipient who is put off is tried again alone, whichever worker gets which delivery', async () => {
    const { mails, refusals, worker, startReplica, logs } = await mailing();
    const replica = await startReplica();
    const to = ['a@å.test', 'later@a.test', 'gone@a.test'];
    const first = await worker.call('e', { to });
    const second = await replica.again(first);
    expect([first.code, second.code, (await replica.deliver(first.sent)).code]).toEqual(['1001', '1001', '1001']);
    refusals.later = undefined;
    const [last, twin] = await Promise.all([worker.again(second), replica.again(second)]);
    expect([last.code, twin.code, (await worker.deliver(second.sent)).code]).toEqual(['0', '0', '1001']);
    expect(mails.map((mail) => mail.to)).toEqual([['a@å.test'], ['later@a.test']]);
    expect(last.json).toMatchObject({ accepted: [expect.any(String), 'later@a.test'], rejected: ['gone@a.test'] });
    expect(last.headers['effect-notes']).toContain('gone@a.test');
    for (const mail of mails) {
        expect(mail.text).toContain(`Message-ID: ${last.json.messageId}`);
        expect(mail.text).toMatch(/^To: .*later@a.test, gone@a.test/m);
    }
    expect(logs.join()).not.toContain('later@');
    await worker.call('e', { to });
    expect(mails[2]!.to).toHaveLength(2);
});

test('a retry from the trash goes only to those who still lack the mail', async () => {
    const { mails, refusals, worker } = await mailing({}, undefined, '', { retry: { attempts: 2 } });
    const failed = (await worker.follow('e', { to: ['a@a.test', 'later@a.test'] })).at(-1)!;
    expect(failed.code).toBe('1006');
    expect(failed.headers['effect-reason']).toContain('already taken the mail for 1 of its recipients');
    refusals.later = undefined;
    expect((await worker.again(failed)).code).toBe('0');
    expect(mails.map(({ to }) => to)).toEqual([['a@a.test'], ['later@a.test']]);
});

test('a recipient who is put off and then refused ends as one who was refused at once', async () => {
    const { mails, refusals, worker } = await mailing();
    const first = await worker.call('e', { to: ['a@a.test', 'later@a.test'] });
    refusals.later = refusals.gone;
    const last = await worker.again(first);
    expect([last.code, mails.length]).toEqual(['0', 1]);
    expect(last.json).toMatchObject({ accepted: ['a@a.test'], rejected: ['later@a.test'] });
    expect(last.headers['effect-notes']).toContain('later@a.test: 550 No such user');
});

test('a mail is uncertain, and not repeated, when the store cannot record who has it', async () => {
    const { mails, send, store } = await mailing();
    await send({ to: 'a@a.test' });
    openSqlite(
        store,
        "CREATE TRIGGER no_room BEFORE INSERT ON effects_entries BEGIN SELECT RAISE(ABORT, 'full'); END",
    ).close();
    expect(await send({ to: ['b@a.test', 'later@a.test'] })).toMatchObject({ code: '1006', uncertain: 'true' });
    expect(mails).toHaveLength(2);
});

test('nothing is sent without the login that SMTP_URL has', async () => {
    const { mails, send } = await mailing({}, undefined, '', {}, { disabledCommands: ['STARTTLS', 'AUTH'] });
    expect(await send({ to: 'a@a.test' })).toMatchObject({
        status: '502',
        uncertain: undefined,
        reason: expect.stringContaining('offers no login'),
    });
    expect(mails).toEqual([]);
});

test.each([
    ['gone@a.test', '550', 'No such user'],
    ['later@a.test', '451', 'Try later'],
])("the server's words on %s reach the operator, and not the log", async (to, code, words) => {
    const { send, logs } = await mailing({}, undefined, '', { retry: { attempts: 1 } });
    expect((await send({ to })).reason).toContain(words);
    expect(logs.join()).toContain(`with code ${code}`);
    expect(logs.join()).not.toContain(words);
});

test('a drop before the mail is repeated, and a drop after it is uncertain', async () => {
    const { mails, relay, send } = await mailing();
    relay.cutAfter = 'MAIL FROM';
    expect(await send({ to: 'a@a.test' })).toMatchObject({ code: '1001', status: '502', uncertain: undefined });
    relay.cutAfter = '\r\n.\r\n';
    expect(await send({ to: 'a@a.test' })).toMatchObject({ code: '1006', status: '502', uncertain: 'true' });
    expect(mails).toHaveLength(1);
});

test('silence after the mail is an uncertain timeout', async () => {
    const { send } = await mailing({ timeout: 1.5 });
    expect(await send({ to: 'silent@a.test' })).toMatchObject({ code: '1006', status: '408', uncertain: 'true' });
});

test('a refused password is masked', async () => {
    const { send } = await mailing({}, 'wrong@word');
    expect(await send({ to: 'a@a.test' })).toMatchObject({ status: '502', reason: expect.stringContaining('Bad ***') });
});

test('a server that is down is repeated, and a missing setting is named', async () => {
    const config = oneEffect('Mail', { to: 'a@a.test', from: 'b@a.test' });
    const down = await startEffects(config, { env: { SMTP_URL: (await closedUrl()).replace('http', 'smtp') } });
    expect((await down.call('e')).code).toBe('1001');
    expect((await (await startEffects(config)).call('e')).headers['effect-reason']).toContain('SMTP_URL');
});

test('a login needs TLS, unless the server is on loopback or the URL says otherwise', async () => {
    const urls = ['me:pw@mail.example', 'me:pw@mail.example?requireTLS=false', 'mail.example', 'me:pw@[::1]'];
    expect(urls.map((url) => optionsOf(new URL(`smtp://${url}`)).requireTLS)).toEqual([true, false, false, false]);
    const { send, mails } = await mailing({}, 'p@ss word', '?requireTLS=true');
    expect([(await send({ to: 'a@a.test' })).reason, mails]).toEqual([expect.stringContaining('requireTLS=false'), []]);
});

test('an attachment may have "content", or a path that the configuration fixes', async () => {
    const attachments = [
        { filename: 'a.txt', content: '$(v)' },
        { filename: 'b.bin', content: 'AP8=', encoding: 'base64' },
        { path: 'effects.json' },
    ];
    const { send, mails } = await mailing({ attachments });
    expect((await send({ to: 'a@a.test', v: 'hello' })).code).toBe('0');
    expect(mails[0]!.text).toMatch(/a\.txt.*aGVsbG8=.*b\.bin.*AP8=.*filename=effects\.json\s+ew/s);
});

test.each(['Doe, Inc <shop@a.test>', 'shop@a.test, sales@a.test', 'shop'])(
    'MAIL_FROM=%s is a mistake at the start, and not in each mail',
    (MAIL_FROM) => {
        const problems = (more = {}) =>
            problemsOf(oneEffect('Mail', { to: 'a@a.test', ...more }), { env: { MAIL_FROM } });
        expect(problems()).toEqual([expect.stringContaining('"MAIL_FROM"')]);
        expect(problems({ from: 'b@a.test' })).toEqual([]);
    },
);
