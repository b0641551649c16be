import { Readable } from 'node:stream';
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

const CONNECTIONS = 5;
const LOGIN_NEEDED = 530;

const NO_TLS =
    'the server does not take STARTTLS, so nothing was sent; add ?requireTLS=false to SMTP_URL to allow clear text';
const NO_LOGIN = 'the server offers no login, so nothing was sent; take the login out of SMTP_URL to send without one';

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
                if (error !== undefined || auth === undefined) done(error);
                else if (connection.allowsAuth) connection.login(auth, done);
                else reject(new Error(NO_LOGIN));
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

export function isPassing({ responseCode = 0 }: SMTPError): boolean {
    return responseCode < 500 || responseCode === LOGIN_NEEDED;
}

/** The server's own "no" is certain, even after it has read the whole mail. */
function refusalOf(error: unknown): Reply | undefined {
    const { code, responseCode, response = '', command } = error as SMTPError;
    if ((code !== 'EENVELOPE' && code !== 'EMESSAGE') || responseCode === undefined) return undefined;
    const what = { 'RCPT TO': 'every recipient', 'MAIL FROM': 'the sender' }[command ?? ''] ?? 'the mail';
    const reason = `The mail server refused ${what} with code ${responseCode}.`;
    // The server's own words often quote an address, so they stay out of the log.
    return {
        ...(isPassing(error as SMTPError) ? failedReply('unsent', reason) : reply(400, '')),
        reason,
        detail: response,
    };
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

    /** A reply stands for a mail that the server did not take for anyone, or did not answer. */
    public async send(
        envelope: SMTPEnvelope,
        message: Buffer,
        timeoutMs: number,
    ): Promise<SMTPConnectionSendInfo | Reply> {
        let info: SMTPConnectionSendInfo | undefined;
        const ending = await this.pool.use(timeoutMs, async (session, progress) => {
            info = await session.send(envelope, message, progress);
            return reply(202);
        });
        return info ?? ending;
    }

    public close(): void {
        this.pool.close();
    }
}
