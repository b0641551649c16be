import { messageOf, systemCodeOf } from '../base/errors';
import { TransportError } from './types';

const CAUSES: Readonly<Record<string, string>> = {
    ECONNREFUSED: 'the connection was refused',
    ECONNRESET: 'the connection was reset',
    EPIPE: 'the connection was reset',
    ENOTFOUND: 'the host name is unknown',
    EAI_AGAIN: 'the host name could not be looked up',
    EHOSTUNREACH: 'there is no route to the host',
    ENETUNREACH: 'there is no route to the host',
    ETIMEDOUT: 'the connection timed out',
    ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak TLS on that port',
    UND_ERR_SOCKET: 'the connection was closed',
    UND_ERR_RES_CONTENT_LENGTH_MISMATCH: 'the reply is shorter than its Content-Length',
    UND_ERR_HEADERS_OVERFLOW: "the reply's headers are too large",
};

export function causeOf(error: unknown): string {
    const code = systemCodeOf(error) ?? '';
    // OpenSSL's `message` is a line of internals; its `reason` is the readable part.
    const reason = code.startsWith('ERR_SSL') ? (error as { reason?: string }).reason : undefined;
    const cause = CAUSES[code] ?? reason ?? messageOf(error);
    return /^E[A-Z]+$/.test(code) ? `${cause} (${code})` : cause;
}

export function networkFailure(origin: string, hasLeft: boolean, cause: unknown): TransportError {
    const what = hasLeft ? `No whole reply came from ${origin}` : `Nothing was sent to ${origin}`;
    return new TransportError(hasLeft ? 'unanswered' : 'unsent', false, `${what}: ${causeOf(cause)}.`, { cause });
}

export function timeoutFailure(origin: string, hasLeft: boolean, timeoutMs: number): TransportError {
    const what = hasLeft ? `No whole reply came from ${origin}` : `No connection to ${origin} was made`;
    const message = `${what} within the timeout of ${Math.round(timeoutMs) / 1000} s.`;
    return new TransportError(hasLeft ? 'unanswered' : 'unsent', true, message);
}
