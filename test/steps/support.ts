import { randomUUID } from 'node:crypto';
import { defineProcess } from '../../src';
import type { Headers, NodeReply } from '../support/worker';

export const post = (url: string, json: unknown = '$(this)', more: object = {}) => ({
    implementation: { id: 'Http.Post', arguments: { url, json } },
    ...more,
});

export const get = (url: string, more: object = {}) => ({
    implementation: { id: 'Http.Get', arguments: { url } },
    ...more,
});

/** One pipeline around the node `e`. `coded` names processes that are given as extensions. */
export const around = (processes: object, ...coded: string[]) => ({
    processes,
    pipelines: { p: { processes: [...Object.keys(processes), ...coded], operations: ['e'] } },
});

export const BUSY = { status: 429, headers: { 'retry-after': '1' } };

type Sent = NodeReply['sent'];

/** The message that a follower gets of `reply`, or of one of its items. Only a split gives a new process id. */
export function handedOn(
    reply: Pick<NodeReply, 'headers' | 'body'>,
    node: string,
    followers: string[] = [],
    part?: { headers?: Headers; body?: string },
): Sent {
    const kept = Object.entries({ ...reply.headers, ...part?.headers }).filter(
        ([name]) => !/^(result-|repeat-|limit-|force-|cursor)/.test(name),
    );
    const headers = {
        ...Object.fromEntries(kept),
        ...(part && { 'process-id': randomUUID(), 'parent-id': reply.headers['process-id'] }),
        'previous-node-id': reply.headers['node-id'],
        'node-id': `id-${node}`,
        'worker-followers': JSON.stringify(followers.map((name) => ({ id: `id-${name}`, name }))),
    };
    return { node, body: part?.body ?? reply.body, headers };
}

export const itemsFor = (page: NodeReply, node: string, followers: string[] = []): Sent[] =>
    JSON.parse(page.body).map((item: object) => handedOn(page, node, followers, item));

export const ECHO = { implementation: { id: 'Const', arguments: { message: '$(this)' } } };

/** For `startEffects`: the process `coded`. */
export const coded = (run: (event: any) => unknown, on = 'Started', scope?: 'shared') => ({
    extensions: [defineProcess({ name: 'coded', on: [on as 'Started'], scope, run: run as () => void })],
});
