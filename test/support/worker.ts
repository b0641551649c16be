import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { request } from 'undici';
import { formatProblem } from '../../src/config/problems';
import { startWorker } from '../../src/orchesty/worker';
import type { Observation } from '../../src/runtime/host';
import { inspectRuntime, type LoadOptions } from '../../src/loading/load';
import { afterTest, tempFolder } from './cleanup';

export type Headers = Record<string, any>;

export interface NodeReply {
    code: string;
    body: string;
    /** The body, parsed. */
    readonly json: any;
    /** A batch's items, parsed. */
    readonly items: any[];
    headers: Headers;
    /** The message that got this reply. */
    sent: { node: string; body: string; headers: Headers };
}

/** The headers of a new message at a node with these followers, whose ids are `id-NAME`. */
export function bridgeHeaders(followers: string[] = []): Headers {
    return {
        'correlation-id': randomUUID(),
        'process-id': randomUUID(),
        'topology-id': 'a'.repeat(24),
        'node-id': 'b'.repeat(24),
        'worker-followers': JSON.stringify(followers.map((name) => ({ id: `id-${name}`, name }))),
        user: 'orchesty',
        source: 'auto',
    };
}

/** Talks to a worker as the bridge does. */
export function bridgeTo(url: string, kindOf: (node: string) => string | undefined = () => 'connector') {
    /** A body that is not a string is sent as JSON. `headers` are laid over those of a new message. */
    const call = (node: string, body: unknown = {}, headers: Headers = {}, followers: string[] = []) =>
        deliver({
            node,
            body: typeof body === 'string' ? body : JSON.stringify(body),
            headers: { ...bridgeHeaders(followers), ...headers },
        });

    /** Sends exactly this message; `deliver(reply.sent)` is a redelivery. */
    async function deliver(sent: NodeReply['sent']): Promise<NodeReply> {
        const kind = kindOf(sent.node) ?? 'connector';
        const path = kind === 'custom' ? `custom-node/${sent.node}/process` : `${kind}/${sent.node}/action`;
        const response = await request(`${url}/${path}`, {
            method: 'POST',
            body: JSON.stringify({ headers: sent.headers, body: sent.body }),
        });
        const { body, headers } = (await response.body.json()) as { body: string; headers: Headers };
        return {
            code: headers['result-code'],
            body,
            headers,
            sent,
            get json() {
                return JSON.parse(body);
            },
            get items() {
                return JSON.parse(body).map((item: { body: string }) => JSON.parse(item.body));
            },
        };
    }

    /** What the platform sends after this reply: a repeat, the limiter's return, the next page, or a retry from the trash. */
    function again({ code, body, headers, sent }: NodeReply) {
        const dropped = code === '1006' ? /^(result|repeat)-/ : /^result-/;
        const next = Object.fromEntries(Object.entries(headers).filter(([name]) => !dropped.test(name)));
        if (code === '1001') {
            next['repeat-hops'] = String(Number(headers['repeat-hops'] ?? 1) + 1);
            expect(Number(next['repeat-hops'])).toBeLessThanOrEqual(Number(headers['repeat-max-hops']));
        }
        return deliver({ node: sent.node, body: code === '1004' ? body : sent.body || body, headers: next });
    }

    /** Calls, and follows repeats, limits and pages at once. Gives every reply. */
    async function follow(...first: Parameters<typeof call>) {
        const replies = [await call(...first)];
        while (['1001', '1004', '1010', '1011'].includes(replies.at(-1)!.code)) {
            if (replies.length > 500) throw new Error('The node never finished.');
            replies.push(await again(replies.at(-1)!));
        }
        return replies;
    }
    return { call, deliver, again, follow };
}

export interface EffectsOptions extends Omit<LoadOptions, 'environment'> {
    env?: Record<string, string | undefined>;
    /** More files for the connectors folder. */
    files?: Record<string, unknown>;
}

/** A real worker on loopback, with `config` as its one configuration file and a store of its own. */
export async function startEffects(config: unknown, { env, files, ...options }: EffectsOptions = {}) {
    const folder = tempFolder({ 'effects.json': config, ...files });
    const logs: string[] = [];
    const observations: Observation[] = [];
    const worker = await startWorker({
        connectors: folder,
        environment: { EFFECTS_STORE: `sqlite:${join(folder, '.data/effects.db')}`, ...env },
        local: true,
        writeLog: (line) => logs.push(line),
        observe: (observation) => observations.push(observation),
        ...options,
    });
    afterTest(() => worker.close());
    return {
        ...worker,
        ...bridgeTo(worker.url, (node) => worker.runtime.summaries.get(node)?.kind),
        folder,
        logs,
        observations,
    };
}

/** What `check` would print for `config`, one line a problem, with the folder left out. */
export function problemsOf(config: unknown, { env = {}, files }: EffectsOptions = {}) {
    const folder = tempFolder({ 'effects.json': config, ...files });
    const runtime = inspectRuntime({ connectors: folder, environment: env });
    afterTest(() => runtime.close());
    return runtime.problems.map((problem) => formatProblem(problem).replaceAll(`${folder}/`, ''));
}

/** A configuration with the one effect `e`. */
export function oneEffect(id: string, args: object, more: object = {}) {
    return { effects: { e: { implementation: { id, arguments: args }, ...more } } };
}
