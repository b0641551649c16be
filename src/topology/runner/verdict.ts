import { header, returnAddress, wholeHeader, withoutResult } from './headers';
import type { Station } from './station';
import type { Headers, Message, Reply } from './types';
import { parseLeniently } from './worker-client';

/** What the bridge does next, and with which message. */
export type Verdict = { readonly message: Message; readonly hazard?: string } & (
    | { readonly kind: 'followers'; readonly targets: readonly Station[] }
    | { readonly kind: 'items'; readonly items: readonly unknown[]; readonly more: boolean }
    | { readonly kind: 'repeat'; readonly seconds: number }
    | { readonly kind: 'limit' | 'stop' | 'userTask' }
    | { readonly kind: 'trash' | 'redeliver'; readonly reason: string }
);

const [REPEAT, FORWARD, STOP, LIMIT, FAIL, NEXT_PAGE, NEXT_PAGE_ONLY] = [1001, 1002, 1003, 1004, 1006, 1010, 1011];

export function trash(message: Message, reason: string): Verdict {
    return { kind: 'trash', message, reason };
}

/** Where Orchesty would hang or break, the runner trashes the message and says why. */
export function refuse(message: Message, hazard: string): Verdict {
    return { kind: 'trash', message, reason: hazard, hazard };
}

export function resultCode(headers: Headers): number | undefined {
    return 'result-code' in headers ? (wholeHeader(headers, 'result-code') ?? 0) : undefined;
}

function repeat(station: Station, original: Message): Verdict {
    const { headers, body } = original;
    for (const name of ['repeat-max-hops', 'repeat-interval']) {
        if (!(name in headers)) return trash(original, `requested header [${name}] does not exist`);
        if (wholeHeader(headers, name) !== undefined) continue;
        return trash(original, `header [${name}] of value [${header(headers, name)}] was expected to be an integer`);
    }
    const hops = (wholeHeader(headers, 'repeat-hops') ?? 1) + 1;
    if (hops > Number(headers['repeat-max-hops'])) {
        return trash(original, `max repeat limit reached, ${header(headers, 'result-message')}`);
    }
    const { id } = station.ref;
    const again = { ...headers, ...returnAddress(id), 'repeat-hops': String(hops), 'repeat-queue': `node.${id}.1` };
    const message = { headers: withoutResult(again), body };
    const interval = headers['repeat-interval'];
    if (typeof interval === 'string') return { kind: 'repeat', message, seconds: Math.max(0, Number(interval)) };
    const hazard = '"repeat-interval" is a JSON number, which Orchesty takes for no delay. Send it as a string.';
    return { kind: 'repeat', message, seconds: 0, hazard };
}

function limit({ headers, body }: Reply): Verdict {
    const unpaced = '1004 without a "limiter-key" makes Orchesty call again ten times a second, without end.';
    const hazard = header(headers, 'limiter-key') === '' ? unpaced : undefined;
    return { kind: 'limit', message: { headers: withoutResult(headers), body }, hazard };
}

function split(original: Message, reply: Reply, code: number): Verdict {
    const parsed = parseLeniently(reply.body);
    const items = parsed === null ? [] : parsed;
    if (!Array.isArray(items) || items.some((item) => typeof item !== 'object')) {
        return trash(original, 'the reply of a batch node is not a list of messages');
    }
    const more = code === NEXT_PAGE || code === NEXT_PAGE_ONLY;
    return { kind: 'items', message: original, items: code === NEXT_PAGE_ONLY ? [] : items, more };
}

function forward(station: Station, original: Message, reply: Reply): Verdict {
    const targets: Station[] = [];
    for (const id of new Set(header(reply.headers, 'force-target-queue').split(','))) {
        const target = station.followers.find(({ ref }) => ref.id === id);
        if (target === undefined) return trash(original, `unknown follower of id [${id}]`);
        targets.push(target);
    }
    return { kind: 'followers', message: reply, targets };
}

function byCode(station: Station, sent: Message, reply: Reply): Verdict {
    const { status, headers } = reply;
    // The bridge cannot tell an empty original body from none.
    const original = { headers, body: sent.body || reply.body };
    const said = header(headers, 'result-message');
    if (status > 500) return { kind: 'redeliver', message: sent, reason: `result status [${status}]` };
    if (status >= 300) return trash(original, `result status [${status}], message: ${said}`);
    const code = resultCode(headers);
    if (code === undefined) return trash(original, 'requested header [result-code] does not exist');
    if (code === REPEAT) return repeat(station, original);
    if (code === STOP) return { kind: 'stop', message: reply };
    if (code === LIMIT) return limit(reply);
    if (code === FAIL) return trash(original, said || 'stop and failed');
    if (station.ref.type === 'batch') return split(original, reply, code);
    if (code === FORWARD) return forward(station, original, reply);
    return { kind: 'followers', message: reply, targets: station.followers };
}

export function judge(station: Station, sent: Message, reply: Reply): Verdict {
    const verdict = byCode(station, sent, reply);
    if (verdict.kind === 'redeliver' || 'correlation-id' in reply.headers) return verdict;
    return { ...verdict, hazard: 'The reply lacks the headers it was sent, so Orchesty would never finish this run.' };
}
