import type { Headers } from './types';

const RESULT = ['result-code', 'result-message', 'result-detail', 'force-target-queue', 'user-task-state'];
const REPEAT = ['repeat-hops', 'repeat-max-hops', 'repeat-interval', 'repeat-queue'];
const LIMITER = ['limit-return-exchange', 'limit-return-routing-key', 'limit-message-from-limiter'];

export function without(...names: string[]): (headers: Headers) => Record<string, unknown> {
    const dropped = new Set(names);
    return (headers) => Object.fromEntries(Object.entries(headers).filter(([name]) => !dropped.has(name)));
}

/** What the same node gets on its next call. */
export const withoutResult = without(...RESULT);

/** What a follower, a user task or the trash gets. */
export const withoutAttempts = without(...RESULT, ...REPEAT, ...LIMITER);

/** Empty when absent. */
export function header(headers: Headers, name: string): string {
    const value = headers[name];
    return typeof value === 'string' ? value : value === undefined ? '' : JSON.stringify(value);
}

export function wholeHeader(headers: Headers, name: string): number | undefined {
    const text = header(headers, name);
    return /^[+-]?\d+$/.test(text) ? Number(text) : undefined;
}

export function exchangeOf(nodeId: string): string {
    return `node.${nodeId}.hx`;
}

/** The headers by which a message finds its node again after the limiter. */
export function returnAddress(nodeId: string): Headers {
    return { 'limit-return-exchange': exchangeOf(nodeId), 'limit-return-routing-key': '1' };
}
