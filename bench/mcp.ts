// The rows of `features` as tools. The client is bare JSON-RPC, to leave the cores to the server.
import { ok } from 'node:assert/strict';
import { createInterface } from 'node:readline';
import type { CallToolResult, ListToolsResult } from '@modelcontextprotocol/sdk/types.js';
import { costsOf, type Orders } from './features';
import { expectedOf, type Feature, featuresIn } from './harness/features';
import type { Figure, Options } from './harness/figure';
import type { Work } from './harness/measure';
import { Bench, type Worker } from './harness/workers';

const TOKEN = 'token-of-the-benchmark';

/** `params` is JSON. It gives the `result`. */
type Client = <Result>(method: string, params: string) => Promise<Result>;

const requestOf = (id: number, method: string, params: string) =>
    `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}\n`;

function overStdio({ child }: Worker): Client {
    const waiting = new Map<number, (result: never) => void>();
    let last = 0;
    createInterface(child.stdout!).on('line', (line) => {
        const { id, result } = JSON.parse(line) as { id: number; result: never };
        waiting.get(id)!(result);
        waiting.delete(id);
    });
    return (method, params) =>
        new Promise((resolve) => {
            waiting.set(++last, resolve);
            child.stdin!.write(requestOf(last, method, params));
        });
}

function overHttp({ bridge }: Worker): Client {
    const headers = {
        authorization: `Bearer ${TOKEN}`,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
    };
    return async (method, params) => {
        const reply = await bridge.request({
            method: 'POST',
            path: '/mcp',
            headers,
            body: requestOf(1, method, params),
        });
        return ((await reply.body.json()) as { result: never }).result;
    };
}

async function callsOf(client: Client) {
    const { tools } = await client<ListToolsResult>('tools/list', '{}');
    return (node: string, feature: Feature, orders: Orders): Work | undefined => {
        const tool = tools.find(({ name }) => name === node);
        // `pass` reads no message, so its tool takes no arguments.
        if (tool === undefined || node === 'pass') return undefined;
        return async (_, serial) => {
            const sent = orders(serial);
            const id = tool.inputSchema.required?.includes('requestId') ? `,"requestId":"${serial}"` : '';
            let [items, cursor] = [[] as unknown[], ''];
            let given: string;
            do {
                const params = `{"name":"${node}","arguments":${sent.body.slice(0, -1)}${id}${cursor}}}`;
                const { content, structuredContent: page } = await client<CallToolResult>('tools/call', params);
                items = items.concat(page?.items);
                given = feature.kind ? JSON.stringify(items) : (content[0] as { text: string }).text;
                cursor = page?.nextCursor ? `,"cursor":${JSON.stringify(page.nextCursor)}` : '';
            } while (cursor !== '');
            // A text comes without its quotes.
            const expected = expectedOf(feature, sent).replace(/^"(.*)"$/, '$1');
            ok(given === expected, `"${node}" gave ${given.slice(0, 200)}`);
        };
    };
}

export function run(options: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const figures: Figure[] = [];
        for (const [name, token, clientOf] of [
            ['stdio', undefined, overStdio],
            ['HTTP', TOKEN, overHttp],
        ] as const) {
            const worker = await bench.mcp(featuresIn(bench), token);
            const own = { ...options, prefix: `MCP, ${name}: `, share: 0.5 };
            figures.push(...(await costsOf(bench, worker, await callsOf(clientOf(worker)), own)));
        }
        return figures;
    });
}
