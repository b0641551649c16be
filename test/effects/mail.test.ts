import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { optionsOf } from '../../src/effects/mail/smtp';
import { closedUrl } from '../support/api';
import { afterTest } from '../support/cleanup';
import { oneEffect, startEffects } from '../support/worker';
import { startRelay } from './support';

const refuse = (responseCode: number, message: string) => Object.assign(new Error(message), { responseCode });

/** The recipient's name tells the server how to behave. */
async function mailing(args: object = {}, password = 'p@ss word', query = '', more: object = {}) {
    const mails: { to: string[]; text: string }[] = [];
    const server = new SMTPServer({
        disabledCommands: ['STARTTLS'],
        disableReverseLookup: true,
        closeTimeout: 1,
        onAuth: (auth: any, _: any, done: any) =>
            auth.password === 'p@ss word' ? done(null, { user: 'me' }) : done(refuse(535, `Bad ${auth.password}`)),
        onRcptTo: ({ address }: any, _: any, done: any) =>
            done(
                ({ gone: refuse(550, 'No such user'), later: refuse(451, 'Try later') } as any)[address.split('@')[0]],
            ),
        async onData(stream: any, session: any, done: any) {
            const to = session.envelope.rcptTo.map(({ address }: any) => address);
            const whole = await text(stream).catch(() => undefined);
            if (whole === undefined) return;
            mails.push({ to, text: whole });
            if (to[0] !== 'silent@a.test') done(to[0] === 'busy@a.test' ? refuse(452, 'Queue full') : undefined);
        },
    });
    server.on('error', () => undefined);
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    afterTest(() => new Promise<void>((resolve) => server.close(resolve)));
    const relay = await startRelay((server.server.address() as AddressInfo).port);
    const env = {
        SMTP_URL: `smtp://me:${encodeURIComponent(password)}@127.0.0.1:${relay.port}${query}`,
        MAIL_FROM: 'Shop <shop@a.test>',
    };
    const worker = await startEffects(
        oneEffect(
            'Mail',
            { to: '$(to)', subject: '$(v)', body: 'Hello', ...args },
            { parameters: ['to', 'v?', 'files?'], ...more },
        ),
        { env },
    );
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
    return { mails, relay, send, logs: worker.logs };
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
