import { messageOf } from '../../base/errors';
import { decodeText, isJsonType } from '../../http/decode';
import type { HttpResponse } from '../../http/types';
import { Payload } from '../../language/payload';
import { Binary } from '../../language/value';
import { failedReply, type Reply } from '../reply';
import type { BodyKind } from './body-kind';
import { envelopeIn } from './soap-attachments';

export interface ResponseOptions {
    readonly binary?: boolean;
    readonly charset?: string;
    readonly output?: 'body' | 'json';
    readonly faultIn?: BodyKind['faultIn'];
}

/** For an error inside a 200 or a SOAP 500: it is not `ok`, and not worth a repeat. */
const FAULT_STATUS = 422;

export function replyOf(
    response: HttpResponse,
    nesting: number,
    { binary, charset, output, faultIn }: ResponseOptions = {},
): Reply {
    let { headers } = response;
    // The status of the page that a 302 leads to says nothing of the request.
    const { status, redirected } = response.found ? { status: 302, redirected: undefined } : response;
    // An error page in base64 would tell an operator nothing.
    const isBinary = binary === true && status < 400;
    let body = isBinary
        ? Payload.of(new Binary(response.body))
        : Payload.ofText(decodeText(response, charset), isJsonType(headers['content-type']), nesting);
    try {
        const envelope = isBinary ? undefined : envelopeIn(response);
        if (envelope !== undefined) {
            body = Payload.ofText(envelope, false, nesting);
            headers = { ...headers, 'content-type': 'text/xml; charset=utf-8' };
        }
        const fault = faultIn?.(body, status);
        if (output === 'json')
            body = Payload.of({ status, headers, body: body.declaredJson ? body.value() : body.text() });
        if (fault === undefined) return { status, headers, body, redirected, movedTo: response.movedTo };
        const said = { reason: `The reply holds ${fault.kind} (HTTP ${status}).`, detail: fault.text };
        return { status: status < 300 || status === 500 ? FAULT_STATUS : status, headers, body, redirected, ...said };
    } catch (error) {
        // Throwing would say that nothing was sent.
        return status < 300
            ? failedReply('unreadable', `The reply (status ${status}) cannot be read: ${messageOf(error)}`)
            : { status, headers, body, redirected };
    }
}
