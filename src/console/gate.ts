import { hash, randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { BoundedMap } from '../base/bounded-map';
import { isSameSecret } from '../base/digest';
import type { Log } from '../base/log';

const SESSION_SECONDS = 12 * 3600;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;
const FORGET_AFTER_MS = 15 * 60_000;
const MOST_QUEUED = 10;

interface Guesser {
    failures: number;
    notBefore: number;
    queued: number;
}

export type Verdict = 'right' | 'wrong' | 'busy';

/** Cookies are shared between the ports of a host, so two consoles there need two names. */
function cookieName({ socket }: IncomingMessage): string {
    return `effects-console-${socket.localPort ?? 0}`;
}

function sessionOf(request: IncomingMessage): string {
    const found = new RegExp(`(?:^|;)\\s*${cookieName(request)}=(\\w+)`).exec(request.headers.cookie ?? '');
    return hash('sha256', found?.[1] ?? '');
}

function cookie(request: IncomingMessage, value: string, seconds: number): string {
    const secure = request.headers.origin?.startsWith('https:') ? '; Secure' : '';
    return `${cookieName(request)}=${value}; Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Strict${secure}`;
}

/** Checks a server's token, and keeps the sessions of those who signed in with it. The cookie never holds the token. */
export class Gate {
    /** When each ends, by the digest of its cookie. */
    private readonly sessions = new BoundedMap<string, number>(1000);
    private readonly guessers = new BoundedMap<string, Guesser>(10_000);

    public constructor(
        private readonly token: string,
        private readonly log: Log,
        private readonly server = 'The console',
    ) {}

    public async admit(request: IncomingMessage): Promise<Verdict> {
        if ((this.sessions.get(sessionOf(request)) ?? 0) > Date.now()) return 'right';
        const bearer = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
        return bearer === undefined ? 'wrong' : this.check(request, Buffer.from(bearer, 'latin1').toString());
    }

    /** After a wrong token, an address waits before any other is compared, so guessing in parallel gains nothing. */
    public async check({ socket }: IncomingMessage, given: string): Promise<Verdict> {
        const address = socket.remoteAddress ?? '';
        const guesser = this.guessers.get(address) ?? { failures: 0, notBefore: 0, queued: 0 };
        if (guesser.queued >= MOST_QUEUED) return 'busy';
        guesser.queued++;
        while (guesser.notBefore > performance.now()) await sleep(guesser.notBefore - performance.now());
        guesser.queued--;
        if (isSameSecret(given.trim(), this.token)) return 'right';

        if (performance.now() - guesser.notBefore > FORGET_AFTER_MS) guesser.failures = 0;
        guesser.notBefore = performance.now() + Math.min(FIRST_PAUSE_MS * 2 ** guesser.failures++, LONGEST_PAUSE_MS);
        this.guessers.set(address, guesser);
        this.log.warn(`${this.server} was given a wrong token.`, { address });
        return 'wrong';
    }

    /** Gives the `Set-Cookie` header. */
    public openSession(request: IncomingMessage): string {
        const value = randomBytes(32).toString('hex');
        this.sessions.set(hash('sha256', value), Date.now() + SESSION_SECONDS * 1000);
        return cookie(request, value, SESSION_SECONDS);
    }

    /** Gives the `Set-Cookie` header. */
    public closeSession(request: IncomingMessage): string {
        this.sessions.delete(sessionOf(request));
        return cookie(request, '', 0);
    }
}
