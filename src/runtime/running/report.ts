import type { Secrets } from '../../base/secrets';
import { maskNamed } from '../redact';
import type { Execution } from '../steps/execution';
import {
    copyHeaders,
    HEADER,
    REPORT_HEADERS,
    saveHeaders,
    type MessageHeaders,
    removeHeaders,
    textHeader,
} from './headers';
import type { Message, Report, Reported, Result } from './result';

const MAX_REASON_BYTES = 2048;
const MAX_NOTES = 100;

/** The result with the headers that tell an operator about it, unless it has its headers already. */
export function reported(execution: Execution, message: Message, result: Result): Result & Reported {
    if (result.headers !== undefined) return result as Result & Reported;
    const headers = copyHeaders(message.headers);
    // Not by spreading, which gives each copy that is added to a hidden class of its own.
    const answer: Result & { headers: MessageHeaders; description?: string } = Object.assign({}, result, { headers });
    const report = reportOf(result);
    if (report === undefined) return answer;

    // The message may come back, and the node must then see it as it first came: `$(error)` reads these.
    if (result.kind !== 'finished' || report.outcome !== 'ok')
        execution.progress.overwritten = saveHeaders(headers, REPORT_HEADERS);
    removeHeaders(headers, REPORT_HEADERS);
    headers[HEADER.effect] = execution.delivery.node;
    headers[HEADER.outcome] = report.outcome;

    const { secrets } = execution.host;
    const { reason, status, detail, notes, uncertain } = report;
    const description = reason && bounded(detail ? `${reason} ${detail}` : reason, secrets);
    if (description !== undefined) headers[HEADER.reason] = answer.description = description;
    if (status !== undefined) headers[HEADER.status] = String(status);
    if (uncertain) headers[HEADER.uncertain] = 'true';
    if (notes !== undefined && notes.length > 0) {
        const added = notes.map((note) => bounded(note, secrets));
        headers[HEADER.notes] = JSON.stringify([...notesIn(headers), ...added].slice(-MAX_NOTES));
    }
    return answer;
}

function reportOf(result: Result): (Omit<Report, 'outcome'> & { readonly outcome: string }) | undefined {
    if (result.kind === 'refused') return { ...result, outcome: 'fail' };
    if (result.kind === 'later' || result.kind === 'parked') return { reason: result.reason, outcome: 'waiting' };
    return result.kind === 'again' ? undefined : result.report;
}

function bounded(text: string, secrets: Secrets): string {
    const masked = maskNamed(secrets.mask(text, MAX_REASON_BYTES)).replace(/\s*[\r\n]\s*/g, ' ');
    if (Buffer.byteLength(masked) <= MAX_REASON_BYTES) return masked;
    const { read } = new TextEncoder().encodeInto(masked, new Uint8Array(MAX_REASON_BYTES - Buffer.byteLength('…')));
    return `${masked.slice(0, read)}…`;
}

function notesIn(headers: MessageHeaders): unknown[] {
    const text = textHeader(headers, HEADER.notes);
    try {
        return [JSON.parse(text ?? '[]') as unknown].flat();
    } catch {
        // An operator typed into the header; what they wrote is a note too.
        return [text];
    }
}
