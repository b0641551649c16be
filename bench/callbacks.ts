import { equal } from 'node:assert/strict';
import { request } from 'undici';
import { caseIdOf, deliver } from './harness/bridge';
import { type Figure, information, type Options, whole } from './harness/figure';
import { compare, type Work } from './harness/measure';
import { Bench } from './harness/workers';

const KEY = 'key-of-the-caller';
const effects = {
    form: { implementation: { id: 'Receive.Http', arguments: { app: 'bench', key: KEY, fields: { text: 'string' } } } },
    hook: { implementation: { id: 'Receive.Webhook', arguments: { app: 'bench', key: KEY, field: 'text' } } },
};

type Callback = (caseId: string, text: string) => { path: string; type: string; body: string };

const CALLBACKS: Record<keyof typeof effects, Callback> = {
    form: (processInstanceId, text) => ({
        path: '/receive/bench/form',
        type: 'application/x-www-form-urlencoded',
        body: new URLSearchParams({ processInstanceId, key: KEY, text }).toString(),
    }),
    hook: (caseId, text) => ({ path: `/webhook/bench/hook/${caseId}/${KEY}`, type: 'text/plain', body: text }),
};

/** A case from start to end: the wait opens, the callback comes, and the next poll takes its data. */
function wait(node: keyof typeof effects, bytes: number): Work {
    const padding = 'Grüße aus Ærø, '.repeat(bytes / 19);
    return async (worker, serial) => {
        const message = { node, serial, body: `{"order":${serial}}` };
        const { headers } = await deliver(worker, message, '1001');
        const text = padding + serial;
        const { path, type, body } = CALLBACKS[node](caseIdOf(serial), text);
        const reply = await request(worker.callbackUrl + path, {
            method: 'POST',
            headers: { 'content-type': type },
            body,
        });
        equal(reply.statusCode, 200, await reply.body.text());
        equal(JSON.parse((await deliver(worker, { ...message, headers })).body).text, text);
    };
}

export function run({ rounds }: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const worker = await bench.serve(bench.write('waits.json', JSON.stringify({ effects })));
        const figures: Figure[] = [];
        for (const node of ['form', 'hook'] as const) {
            const [small, large] = await compare(
                bench,
                [
                    { worker, work: wait(node, 1e3) },
                    { worker, work: wait(node, 1e5) },
                ],
                { concurrent: 50, seconds: 1.5, calls: 0 },
                rounds,
            );
            const name = `${effects[node].implementation.id}: wait, callback and poll`;
            figures.push(information(name, `${whole(small.cpu)} µs for 1 KB, ${whole(large.cpu)} µs for 100 KB`));
        }
        return figures;
    });
}
