import type { Reply } from '../../effects/reply';
import type { Verdict } from '../running/verdict';

/** These speak of the caller, the moment or an expired cursor, and not of the list. */
const NOT_AN_END = new Set([401, 402, 403, 407, 408, 409, 410, 423, 425, 429]);

/** Whether a reply that is no page can be an API's way to say that the list has no more. */
export function meansNoMore({ status, failure }: Reply): boolean {
    return failure === undefined && (status === 304 || (status >= 400 && status < 500 && !NOT_AN_END.has(status)));
}

/** False when a stanza lets the message go on although the page did not come. */
export function isWholeAnswer({ reply, outcome }: Verdict): boolean {
    if (reply.status < 300) return outcome === 'ok';
    return meansNoMore(reply) && (outcome === 'ok' || reply.status === 404);
}
