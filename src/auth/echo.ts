import { literalPattern } from '../base/regexp';
import { Secrets } from '../base/secrets';
import type { HttpResponse } from '../http/types';

const MIN_LENGTH = 4;
/** What could as well be data: a short text, a word or a number. */
const ORDINARY = /^(?:.{0,7}|[a-z]{0,15}|\d{0,15})$/i;
const PAIR_WITH_MASK = /=(?:\*|%2a){3}$/i;

/** A part of the credential that no escape changes, so that one native search rules an echo out. */
function plainPartOf(credential: string): string {
    const long = /[a-z\d]{8,}/i.exec(credential)?.[0];
    return long ?? credential.split(/[^a-z\d]/i).reduce((best, run) => (run.length > best.length ? run : best));
}

function maskerOf(credential: string): (text: string) => string {
    if (ORDINARY.test(credential) || /^\d+$/.test(credential)) {
        const quoted = ORDINARY.test(credential) ? '' : '"';
        const pair = new RegExp(`(?<=[=${quoted}])${literalPattern(encodeURIComponent(credential))}(?![\\w.%-])`, 'g');
        return (text) => text.replace(pair, '***');
    }
    const secrets = new Secrets();
    secrets.add(credential);
    return (text) => secrets.mask(text);
}

function without(response: HttpResponse, credential: string): HttpResponse {
    if (credential.length < MIN_LENGTH) return response;
    const part = plainPartOf(credential);
    const { body, headers } = response;
    // A file must keep its bytes, and text has no NUL.
    const isInBody = body.includes(part) && !body.includes(0);
    if (!isInBody && !Object.values(headers).some((value) => String(value).includes(part))) return response;
    const mask = maskerOf(credential);
    const masked = Object.entries(headers).map(
        ([name, value]) => [name, Array.isArray(value) ? value.map(mask) : mask(value)] as const,
    );
    return {
        ...response,
        headers: Object.fromEntries(masked),
        // Latin-1 keeps every other byte, whatever the charset.
        body: isInBody ? Buffer.from(mask(body.toString('latin1')), 'latin1') : body,
    };
}

/** An API may repeat the request's credentials in its reply, as in a link to itself, and the reply goes on. */
export function maskEcho(sent: Promise<HttpResponse>, ...credentials: string[]): Promise<HttpResponse> {
    return sent.then((response) => credentials.reduce(without, response));
}

/** For a link from such a reply. The authenticator adds the credential again. */
export function withoutMaskedPairs(url: string): string {
    return url.replace(/(?<=\?)[^#]*/, (query) =>
        query
            .split('&')
            .filter((pair) => !PAIR_WITH_MASK.test(pair))
            .join('&'),
    );
}
