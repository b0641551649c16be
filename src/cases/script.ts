import { STATUS_CODES } from 'node:http';
import { failedReply, type Reply } from '../effects/reply';
import { type HttpRequest, type HttpResponse, TransportError } from '../http/types';
import { stringifyJson } from '../language/json';
import { Payload } from '../language/payload';
import type { ValueRecord } from '../language/value';
import { type Asker, currentAsker } from '../loading/offline';
import { viewOf } from './request-view';
import type { Case, CaseReply } from './schema';

const FAILURES = {
    timeout: ['unanswered', true, 'No reply came in time.'],
    reset: ['unanswered', false, 'The connection was reset.'],
    refused: ['unsent', false, 'The connection was refused.'],
} as const;

/** An HTTP request, or what an effect such as a mail would have done. */
export type Outgoing = ({ readonly request: HttpRequest } | { readonly preview: ValueRecord }) & {
    readonly asker?: Asker;
};

const NO_REPLY: CaseReply = { status: 502, headers: {}, error: 'refused' };

/** Plays the outside world for one case: it notes each request, and gives the next of the case's replies. */
export class Script {
    public readonly outgoing: Outgoing[] = [];

    private login: Case['login'];

    /** `otherwise` answers once the replies are used up. */
    public constructor(
        private readonly replies: readonly CaseReply[],
        private readonly otherwise = NO_REPLY,
    ) {}

    /** A request to the login's URL gets its reply, and is not noted. */
    public withLogin(login: Case['login']): this {
        this.login = login;
        return this;
    }

    /** Negative when there were more requests than replies. */
    public get unused(): number {
        return this.replies.length - this.outgoing.length;
    }

    /** Whether a further request would get no reply. */
    public get isUsedUp(): boolean {
        return this.unused <= 0 && this.otherwise === NO_REPLY;
    }

    public requests(): Promise<ValueRecord[]> {
        return Promise.all(
            this.outgoing.map(async (sent) => ('request' in sent ? viewOf(sent.request) : sent.preview)),
        );
    }

    public isLogin({ origin, path }: HttpRequest): boolean {
        return this.login !== undefined && (origin + path.replace(/\?.*/s, '')).endsWith(this.login.url);
    }

    public send(request: HttpRequest): Promise<HttpResponse> {
        const login = this.isLogin(request) ? this.login : undefined;
        const { status, headers, body, base64, error } = login ?? this.next({ request });
        if (error !== undefined) {
            const [stage, timedOut, message] = FAILURES[error];
            return Promise.reject(new TransportError(stage, timedOut, message));
        }
        const isJson = body !== undefined && typeof body !== 'string';
        const named = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
        return Promise.resolve({
            status,
            statusText: STATUS_CODES[status] ?? '',
            headers: { ...(isJson && { 'content-type': 'application/json' }), ...Object.fromEntries(named) },
            body:
                base64 === undefined
                    ? Buffer.from(isJson ? stringifyJson(body) : (body ?? ''))
                    : Buffer.from(base64, 'base64'),
        });
    }

    public standIn(preview: ValueRecord): Reply {
        const { status, body = null, error } = this.next({ preview });
        if (error === undefined) return { status, body: Payload.of(body) };
        const [stage, timedOut, message] = FAILURES[error];
        return failedReply(stage, message, timedOut ? 408 : 502);
    }

    private next(sent: Outgoing): CaseReply {
        return this.replies[this.outgoing.push({ ...sent, asker: currentAsker() }) - 1] ?? this.otherwise;
    }
}
