import { isUtf8 } from 'node:buffer';
import { stringifyJson } from '../../language/json';
import { MAX_BODY_LENGTH } from '../../store/ledger';
import { maskText } from '../redact-text';
import type { EffectCall } from './call';
import type { Effect } from './effect';

/** Enough to find the call in the other system. */
export const LONGEST_RECORD = 8192;

/** What a write sends. For what is not HTTP, such as a mail, `line` is empty and the body is its preview. */
export interface Outgoing {
    readonly line: string;
    readonly body: string;
}

export function bodyAsText(body: string | Buffer = ''): string {
    return typeof body === 'string' || isUtf8(body) ? body.toString() : `(${body.length} bytes that are not text)`;
}

function outgoingOf({ operation }: Effect, call: EffectCall): Outgoing | undefined {
    const request = operation.prepare?.(call);
    if (request !== undefined)
        return { line: `${request.method} ${request.origin}${request.path}`, body: bodyAsText(request.body) };
    const preview = (operation.outline ?? operation.preview)?.(call);
    return preview && { line: '', body: stringifyJson(preview) };
}

/** The text that a claim keeps for operators. The store holds no credential, so those are masked now. */
export function outgoingRecord(effect: Effect, call: EffectCall): string | undefined {
    let outgoing: Outgoing | undefined;
    try {
        outgoing = outgoingOf(effect, call);
    } catch {
        // The call itself meets the same mistake, and reports it.
        return undefined;
    }
    const { credentials } = call.execution.host.secrets;
    return (
        outgoing &&
        `${credentials.mask(outgoing.line, LONGEST_RECORD)}\n${maskText(outgoing.body, credentials, LONGEST_RECORD)}`
    );
}

/** A case's own callback key may be in its message, or a secret in an inner one. After a restart nobody knows them. */
export function shownBody({ waits }: Pick<Effect, 'waits'>, { message, execution }: EffectCall): string {
    const hasSecrets = waits || execution.delivery.step !== undefined || execution.name !== '';
    return hasSecrets ? maskText(message.body, execution.host.secrets.credentials, MAX_BODY_LENGTH) : message.body;
}

export function readOutgoing(record: string): Outgoing {
    const end = record.indexOf('\n');
    return { line: record.slice(0, end), body: record.slice(end + 1) };
}
