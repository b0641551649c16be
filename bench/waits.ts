// What a callback and a poll cost with few and with many open waits. Usage: ts-node bench/waits.ts
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { request } from 'undici';
import { loadRuntime } from '../src/loading/load';

const ROUNDS = 2000;
const KEY = 'bench-key';
const wait = { id: 'Receive.Http', arguments: { app: 'bench', key: KEY, fields: { text: 'string' } } };
const body = JSON.stringify({ orderNo: 1234, note: 'x'.repeat(300) });

const median = (times: number[]) => times.toSorted((a, b) => a - b)[times.length >> 1]!;

async function timed(work: () => Promise<unknown>) {
    const start = performance.now();
    await work();
    return performance.now() - start;
}

/** A real worker on SQLite. */
async function startWorker() {
    const folder = mkdtempSync(join(tmpdir(), 'effects-'));
    const connectors = join(folder, 'effects.json');
    writeFileSync(connectors, JSON.stringify({ effects: { wait: { implementation: wait } } }));
    const env = {
        EFFECTS_STORE: `sqlite:${join(folder, 'effects.db')}`,
        APP_HOST: '127.0.0.1',
        APP_PORT: '0',
        CALLBACK_HOST: '127.0.0.1',
        CALLBACK_PORT: '0',
    };
    const child = spawn(
        process.execPath,
        [join(__dirname, '../dist/cli/main.js'), 'serve', '--connectors', connectors],
        { cwd: folder, env },
    );
    const exited = once(child, 'close');
    const [line] = await Promise.race([once(createInterface(child.stderr), 'line'), exited]);
    const { port, callbacks } = JSON.parse(line);
    const open: string[] = [];

    async function deliver(id: string, expected: string) {
        const headers = { 'correlation-id': id, 'process-id': id, 'node-id': 'bench', 'worker-followers': '[]' };
        const reply = await request(`http://127.0.0.1:${port}/connector/wait/action`, {
            method: 'POST',
            body: JSON.stringify({ headers, body }),
        });
        const answer = (await reply.body.json()) as { headers: Record<string, string> };
        if (answer.headers['result-code'] !== expected) throw new Error(answer.headers['result-message']);
    }
    async function callBack(id: string) {
        const reply = await request(`${callbacks}/receive/bench/wait?processInstanceId=${id}&key=${KEY}&text=done`);
        const text = await reply.body.text();
        if (reply.statusCode !== 200) throw new Error(text);
    }
    return {
        polls: [] as number[],
        callbacks: [] as number[],
        async fillTo(count: number) {
            const client = async () => {
                while (open.length < count) await deliver(open[open.push(randomUUID()) - 1]!, '1001');
            };
            await Promise.all(Array.from({ length: 50 }, client));
        },
        /** One wait is polled, called back and replaced, so their number stays. */
        async round() {
            const position = Math.floor(Math.random() * open.length);
            const id = open[position]!;
            this.polls.push(await timed(() => deliver(id, '1001')));
            this.callbacks.push(await timed(() => callBack(id)));
            await deliver(id, '0');
            await deliver((open[position] = randomUUID()), '1001');
        },
        megabytes: () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024,
        async listing() {
            const runtime = loadRuntime({ connectors, environment: env });
            const { operations } = runtime.waits;
            await operations.counts();
            const slowest = Math.max(
                await timed(() => operations.list({ limit: 50 })),
                await timed(() => operations.list({ limit: 50, search: open[0] })),
                await timed(() => operations.counts()),
            );
            await runtime.close();
            return slowest;
        },
        async stop() {
            child.kill();
            await exited;
            rmSync(folder, { recursive: true });
        },
    };
}

export async function run(): Promise<{ name: string; figure: string; target: string; holds: boolean }[]> {
    const [few, many] = await Promise.all([startWorker(), startWorker()]);
    try {
        await few.fillTo(100);
        // By then the heap and SQLite's page cache have reached their working size.
        await many.fillTo(30_000);
        const before = many.megabytes();
        await many.fillTo(100_000);
        const after = many.megabytes();
        // The two take turns, so that other load on the machine meets both alike.
        for (let round = 0; round < ROUNDS; round++) for (const worker of [few, many]) await worker.round();
        const compared = (name: string, kind: 'polls' | 'callbacks') => {
            const [small, large] = [few, many].map((worker) => median(worker[kind].slice(ROUNDS / 2))) as [
                number,
                number,
            ];
            const figure = `${(large / small).toFixed(2)}x (${large.toFixed(2)} ms against ${small.toFixed(2)} ms)`;
            return {
                name: `${name} with 100,000 open waits, against 100`,
                figure,
                target: 'within 2x',
                holds: large <= 2 * small,
            };
        };
        const listing = await many.listing();
        return [
            compared('A callback', 'callbacks'),
            compared('A poll', 'polls'),
            {
                name: 'Memory from 30,000 to 100,000 open waits',
                figure: `${before.toFixed(0)} MB to ${after.toFixed(0)} MB`,
                target: 'within 15%',
                holds: after <= before * 1.15,
            },
            {
                name: 'Listing, searching or counting 100,000 waits',
                figure: `${listing.toFixed(0)} ms`,
                target: 'under 500 ms',
                holds: listing < 500,
            },
        ];
    } finally {
        await Promise.all([few.stop(), many.stop()]);
    }
}

if (require.main === module) void run().then(console.table);
