import { choices } from '../../base/suggest';
import { decodeText, mediaTypeOf } from '../../http/decode';
import { type CallbackRequest, refusal } from './receiver';

export const UNDECODABLE = 'is not valid UTF-8. Send UTF-8, or name the charset in Content-Type.';

export function requireMethod({ method }: CallbackRequest, allowed: readonly string[]): void {
    if (allowed.includes(method)) return;
    throw refusal(405, 'method', `The method must be ${allowed.join(' or ')}, not ${method}.`, {
        allow: allowed.join(', '),
    });
}

export function requireType({ contentType }: CallbackRequest, allowed: readonly string[]): void {
    if (allowed.includes(mediaTypeOf(contentType))) return;
    throw refusal(415, 'Content-Type', `The Content-Type must be ${choices(allowed)}.`);
}

/** Whether decoding put a replacement character into `text` that the sender did not write. */
export function isDamaged(text: string, source: Buffer | string): boolean {
    return text.includes('\uFFFD') && !['\uFFFD', '%EF%BF%BD', '%ef%bf%bd'].some((form) => source.includes(form));
}

export function textOf({ contentType = '' }: CallbackRequest, body: Buffer): string {
    const text = decodeText({ headers: { 'content-type': contentType }, body });
    if (isDamaged(text, body)) throw refusal(400, 'body', `The body ${UNDECODABLE}`);
    return text;
}

/** For URLs that end in `/{case}/{key}`. */
export function caseAndKeyIn({ path }: CallbackRequest): { caseId: string; key: string } {
    const [caseId, key = '', extra] = path;
    if (caseId === undefined || extra !== undefined) throw refusal(404, 'path', 'The URL must end in /{case}/{key}.');
    return { caseId, key };
}

export function caseAndKeyPath(caseId: string, key = ''): string {
    return `/${caseId}/${key}`;
}
