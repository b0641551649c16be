import { EffectError, messageOf } from '../base/errors';
import { RESULT_HEADER } from '../callbacks/server';
import { Refusal } from '../effects/receive/receiver';
import type { SignedRequest } from '../effects/receive/verify';
import { stringifyJson, toText } from '../language/json';
import { Payload } from '../language/payload';
import { EMPTY_SCOPE, type Scope } from '../language/scope';
import type { Value, ValueRecord } from '../language/value';
import type { Runtime } from '../loading/load';
import { withValue } from '../runtime/running/call';
import { entryOf } from '../runtime/triggers/operations';
import { hookPath, type Trigger } from '../runtime/triggers/trigger';
import { tokenText } from '../runtime/waits/tokens';
import type { Observed } from './drive';

const TIMEOUT_MS = 30_000;

/** An event as a person writes it, before it is signed. */
export interface SampleEvent {
    /** Text is sent as it is, and anything else as JSON. */
    readonly body?: Value;
    readonly headers: Readonly<Record<string, string>>;
    readonly query: Readonly<Record<string, string>>;
    readonly signed?: boolean;
}

export interface SentEvent {
    /** What a case's `expect.event` is compared with. */
    readonly observed: ValueRecord;
    /** Set when it must start a run. */
    readonly token?: string;
}

/** The sample's own headers win, so that it can give an id or a wrong signature. */
function sign({ verifier }: Trigger, secrets: Scope, sample: SampleEvent): SignedRequest {
    const { body = {}, query, signed = true } = sample;
    const own = Object.entries(sample.headers).map(([name, value]) => [name.toLowerCase(), value] as const);
    const request = {
        headers: { 'content-type': 'application/json', ...Object.fromEntries(own) },
        query: String(new URLSearchParams(query)),
        body: Buffer.from(typeof body === 'string' ? body : stringifyJson(body)),
    };
    if (!signed) return request;
    const proof = verifier.sign(request, secrets);
    const headers = { ...proof.headers, ...request.headers };
    return { headers, query: String(new URLSearchParams({ ...proof.query, ...query })), body: request.body };
}

/** Gives a sample to a trigger in this process, as the callback server would. */
export async function takeSampleEvent(
    runtime: Runtime,
    name: string,
    user: string,
    sample: SampleEvent,
): Promise<SentEvent> {
    const trigger = runtime.triggers.operations.trigger(name);
    const owner = trigger.application === undefined ? '' : user;
    const request = sign(trigger, await runtime.triggers.intake.secretsFor(trigger, owner), sample);
    try {
        const { result, response, event } = await runtime.triggers.intake.take(trigger, owner, request);
        const observed = { result, status: 200, response: Payload.ofText(response.body).value() };
        if (event === undefined) return { observed };
        const { eventId: id, start, wait, caseId, reason } = entryOf(event);
        return {
            observed: { ...observed, id, start: start && { ...start }, wait, caseId, reason },
            token: result === 'accepted' && start !== null ? tokenText(event) : undefined,
        };
    } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { observed: { result: 'refused', status: error.status, reason: error.message } };
    }
}

/** What a case sees of an event that starts no run. */
export function withoutRun({ observed: event }: SentEvent): Observed {
    const nothing = { status: undefined, text: '', body: undefined, items: undefined, morePages: false, headers: {} };
    return { ...nothing, result: 'stop', outcome: 'ok', route: [], requests: [], reason: toText(event.reason), event };
}

/** Posts a sample to the callback server on this machine. */
export async function postSampleEvent(
    runtime: Runtime,
    name: string,
    { user, settings }: { user: string; settings: ValueRecord },
    sample: SampleEvent,
    port: number,
): Promise<{ status: number; result: string | null; text: string }> {
    const trigger = runtime.triggers.operations.trigger(name);
    const { headers, query, body } = sign(trigger, withValue(EMPTY_SCOPE, 'settings', settings), sample);
    const path = hookPath(trigger.id, trigger.application && encodeURIComponent(user));
    const response = await fetch(`http://127.0.0.1:${port}${path}${query && `?${query}`}`, {
        method: 'POST',
        headers: headers as Record<string, string>,
        body: new Uint8Array(body),
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error: unknown) => {
        const cause = messageOf((error as Error).cause ?? error);
        throw new EffectError('input', `Nothing answers on port ${port} (${cause}). Start "dev" or "serve" first.`);
    });
    return { status: response.status, result: response.headers.get(RESULT_HEADER), text: await response.text() };
}
