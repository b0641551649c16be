import { Readable } from 'node:stream';
import MailComposer from 'nodemailer/lib/mail-composer';
import { parseConnectionUrl } from 'nodemailer/lib/shared';
import SMTPConnection, {
    type SMTPConnectionOptions,
    type SMTPConnectionSendInfo,
    type SMTPEnvelope,
    type SMTPError,
} from 'nodemailer/lib/smtp-connection';
import { isLoopback } from '../http/hosts';
import { failedReply, reply, type Reply } from '../reply';
import { type Progress, type Session, SessionPool } from '../sessions';
import type { Letter } from './compose';

const CONNECTIONS = 5;
const LOGIN_NEEDED = 530;

const NO_TLS =
    'the server does not take STARTTLS, so nothing was sent; add ?requireTLS=false to SMTP_URL to allow clear text';

type Options = SMTPConnectionOptions & { auth?: { user: string; pass: string } };

/** Whoever is on the way can strike STARTTLS from a server's offer, so a password does not wait for one. */
export function optionsOf(url: URL): Options {
    const options = parseConnectionUrl(url.href) as Options;
    return { requireTLS: options.auth !== undefined && !isLoopback(url), ...options };
}

class SmtpSession implements Session {
    private readonly connection: SMTPConnection;

    public constructor(private readonly options: Options) {
        this.connection = new SMTPConnection({ ...options, socketCloseTimeout: 0 });
    }

    public get isOpen(): boolean {
        return !this.connection.destroyed;
    }

    public connect(): Promise<void> {
        const { connection } = this;
        const { auth } = this.options;
        return new Promise((resolve, reject) => {
            const fail = (error: SMTPError): void =>
                reject(error.command === 'STARTTLS' && error.response !== undefined ? new Error(NO_TLS) : error);
            const done = (error?: Error | null): void => (error ? fail(error) : resolve());
            // The listener stays: a later error also reaches the mail that is under way.
            connection.on('error', fail).connect((error) => {
                // The closing dot would otherwise wait 40 ms for the server's delayed acknowledgement.
                if (connection._socket) connection._socket.setNoDelay(true);
                if (error === undefined && auth !== undefined && connection.allowsAuth) connection.login(auth, done);
                else done(error);
            });
        });
    }

    public send(envelope: SMTPEnvelope, message: Buffer, progress: Progress): Promise<SMTPConnectionSendInfo> {
        // The connection reads the mail only once the server has accepted the envelope and asked for it.
        const stream = new Readable({
            read(): void {
                progress.hasLeft = true;
                this.push(message);
                this.push(null);
            },
        });
        return new Promise((resolve, reject) => {
            this.connection.send(envelope, stream, (error, info) => (error ? reject(error) : resolve(info)));
        });
    }

    public close(): void {
        this.connection.close();
    }
}

/** The server's own "no" is certain, even after it has read the whole mail. */
function refusalOf(error: unknown): Reply | undefined {
    const { code, responseCode, response = '', command } = error as SMTPError;
    if ((code !== 'EENVELOPE' && code !== 'EMESSAGE') || responseCode === undefined) return undefined;
    const what = { 'RCPT TO': 'every recipient', 'MAIL FROM': 'the sender' }[command ?? ''] ?? 'the mail';
    const reason = `The mail server refused ${what} with code ${responseCode}.`;
    const isPassing = responseCode < 500 || responseCode === LOGIN_NEEDED;
    // The server's own words often quote an address, so they stay out of the log.
    return { ...(isPassing ? failedReply('unsent', reason) : reply(400, '')), reason, detail: response };
}

export class Mailer {
    private readonly pool: SessionPool<SmtpSession>;

    public constructor(url: URL) {
        const options = optionsOf(url);
        this.pool = new SessionPool(
            `the mail server ${url.host}`,
            CONNECTIONS,
            () => new SmtpSession(options),
            refusalOf,
        );
    }

    public async send(letter: Letter, timeoutMs: number): Promise<Reply> {
        const attachments = letter.attachments.map(({ bytes, ...file }) => ({ ...file, content: bytes }));
        const mail = new MailComposer({
            ...letter,
            attachments,
            disableFileAccess: true,
            disableUrlAccess: true,
        }).compile();
        const message = await mail.build();
        return this.pool.use(timeoutMs, async (session, progress) => {
            const {
                accepted,
                rejected,
                rejectedErrors = [],
            } = await session.send(mail.getEnvelope(), message, progress);
            // The others have the mail, so this is a success: a repeat would send it to them again.
            const notes = rejectedErrors.map(
                ({ recipient = '', response = '' }) => `The mail server refused ${recipient}: ${response}`,
            );
            return { ...reply(202, { messageId: mail.messageId(), accepted, rejected }), notes };
        });
    }

    public close(): void {
        this.pool.close();
    }
}
