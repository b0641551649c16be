import { setTimeout as sleep } from 'node:timers/promises';
import { effect } from '../cli/support';
import { type Answer, type Handler, startApi } from '../support/api';
import { tempFolder } from '../support/cleanup';
import { startServe } from '../support/cli';
import { bridgeTo, type NodeReply } from '../support/worker';
import { KEY, receive, webhook } from '../waits/support';

export const MB = 1_000_000;
export const ORCHESTY_STORES = 16 * 1024 * 1024;
/** The bridge hangs up at 60 s. */
const TIME_CAP_MS = 45_000;
export const SMALL_HEAP = 128;
export const LARGE_HEAP = 768;

const url = '$(env:API)';
const whole = { outputs: [{ status: [200], transformer: 'json', expression: '' }] };
const effects = {
    ping: effect('Const', { message: 'pong' }),
    get: effect('Http.Get', { url }, whole),
    xml: effect('Http.Get', { url }, { outputs: [{ status: [200], transformer: 'xml' }] }),
    post: effect('Http.Post', { url, json: '$(this)' }, whole),
    into: effect('Http.Get', { url }, { into: 'found' }),
    split: effect('Http.Get', { url }, { split: '' }),
    splitInto: effect('Http.Get', { url }, { split: '', into: 'item' }),
    pages: effect(
        'Http.Get',
        { url, query: { c: '$(cursor)' } },
        { split: 'items', paging: { type: 'cursor', next: 'next' } },
    ),
    postForm: effect('Http.Post', { url, form: '$(this)' }),
    task: effect('WebApi', { url }),
    hook: webhook({ key: KEY, parse: true }),
    form: receive(),
};

/** A real `serve` that dies when its heap passes the cap. */
export async function capped(heap: number, answer: Answer | Handler = { json: {} }, env = {}) {
    const api = await startApi(answer);
    const serve = await startServe({
        cwd: tempFolder({ 'connectors/a.json': { effects } }),
        env: { API: api.url, NODE_OPTIONS: `--max-old-space-size=${heap}`, ...env },
    });
    const bridge = bridgeTo(serve.url, (node) => (/split|pages/.test(node) ? 'batch' : 'connector'));
    /** The work ends in time, and the worker answers afterwards. */
    async function survived<T>(work: Promise<T>) {
        const late = sleep(TIME_CAP_MS, undefined, { ref: false }).then(() =>
            Promise.reject(new Error('No answer in time.')),
        );
        const result = await Promise.race([work, late]).catch(async (error) => {
            await sleep(500);
            throw new Error(`${error} ${/FATAL.*/.exec(serve.output()) ?? ''}`);
        });
        expect((await bridge.call('ping')).code).toBe('0');
        return result;
    }
    return { ...bridge, api, survived, callbackUrl: serve.callbackUrl };
}

export const typed = (body: string | Buffer, headers = {}) => ({
    headers: { 'content-type': 'application/json', ...headers },
    body,
});
export const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
export const listOf = (item: string, length: number) => `[${Array(length).fill(item).join()}]`;
export const text = (size: number) => `{"v":"${'x'.repeat(size)}"}`;
export const storedSize = ({ body, headers }: NodeReply) => Buffer.byteLength(body + JSON.stringify(headers));
