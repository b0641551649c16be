// What the callback server takes for a form and for a signed event, in `serve` and in an SDK worker.
import { equal, ok } from 'node:assert/strict';
import { request } from 'undici';
import { caseIdOf, deliver } from './harness/bridge';
import { type Figure, information, type Options, whole } from './harness/figure';
import { compare, type Work } from './harness/measure';
import { Bench } from './harness/workers';
import { event, triggers } from './triggers';

/** The bytes, and how many are sent in a turn. */
const SIZES = [
    [1000, 500],
    [100_000, 100],
    [900_000, 20],
] as const;
const KEY = 'key-of-the-link';
const TERMS = { app: 'bench', key: KEY, title: 'Approve $(this.order)?', text: '$(this.text)' };
const FIELDS = { fields: { comment: 'text' }, buttons: { approve: {} } };
const effects = { ask: { implementation: { id: 'Receive.Form', arguments: { ...TERMS, ...FIELDS } } } };

/** A case from start to end. Half of the bytes are in the page's text, and half in what the person types. */
function form(bytes: number): Work {
    const text = 'Grüße <aus> Ærø, '.repeat(bytes / 42);
    const typed = new URLSearchParams({ decision: 'approve', comment: `${text}.` }).toString();
    return async (worker, serial) => {
        const message = { node: 'ask', serial, body: JSON.stringify({ order: serial, text }) };
        const { headers } = await deliver(worker, message, '1001');
        const link = `${worker.callbackUrl}/form/bench/ask/${caseIdOf(serial)}/${KEY}`;
        ok((await (await request(link)).body.text()).includes(`Approve ${serial}?`));
        const type = { 'content-type': 'application/x-www-form-urlencoded' };
        const reply = await request(link, { method: 'POST', headers: type, body: typed });
        equal(reply.statusCode, 200, await reply.body.text());
        const { comment, decision } = JSON.parse((await deliver(worker, { ...message, headers })).body);
        ok(comment === `${text}.` && decision === 'approve');
    };
}

const ROWS: Record<string, (bytes: number) => Work> = {
    'a form: wait, page, answer and poll': form,
    'a signed event that starts a topology': (bytes) => event('started', 'accepted', bytes),
};

export function run({ rounds }: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const file = bench.write('inbound.json', JSON.stringify({ effects, triggers }));
        const figures: Figure[] = [];
        for (const [name, worker] of Object.entries({
            Worker: await bench.serve(file),
            Library: await bench.library(file),
        })) {
            for (const [title, workOf] of Object.entries(ROWS)) {
                const costs: string[] = [];
                for (const [bytes, count] of SIZES) {
                    const load = { concurrent: 10, count, calls: 0 };
                    const [{ cpu }] = await compare(bench, [{ worker, work: workOf(bytes) }], load, rounds);
                    costs.push(`${whole(cpu)} µs at ${bytes / 1000} KB`);
                }
                figures.push(information(`${name}: ${title}`, costs.join(', ')));
            }
        }
        return figures;
    });
}
