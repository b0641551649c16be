// What a signed event costs, beside a stock connector's message, and as the store remembers more ids.
import { equal } from 'node:assert/strict';
import { createHmac, randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { request } from 'undici';
import { createLog } from '../src/base/log';
import { Secrets } from '../src/base/secrets';
import { createStore } from '../src/store';
import { NOW } from '../src/store/driver';
import { RETRY_WINDOW_MS } from '../src/store/retention';
import { listOf, SHAPES } from './harness/data';
import { against, type Figure, type Options, whole } from './harness/figure';
import { compare, measure, type Work } from './harness/measure';
import { lookUp } from './harness/work';
import { Bench } from './harness/workers';

const SECRET = 'whsec_of_the_benchmark';
const LOAD = { concurrent: 50, count: 2000, calls: 0 };
/** Within this, two workers with the same store differ from run to run. */
const SAME = 1.2;

const trigger = (type: string) => ({
    verify: { type: 'stripe', secret: SECRET },
    routes: [{ when: `body.type = '${type}'`, start: { topology: 'payments', node: 'start' } }],
});
/** An event that no route takes is verified, read and stored like any other, but nothing is posted for it. */
export const triggers = { stored: trigger('charge.failed'), started: trigger('charge.succeeded') };

/** Ids are random, as a vendor's are, so each lands in another part of the index. */
export function event(name: keyof typeof triggers, result: string, bytes = 900): Work {
    const lines = listOf(SHAPES.nested!, bytes);
    return async ({ callbackUrl }) => {
        const body = `{"id":"${randomBytes(14).toString('hex')}","type":"charge.succeeded","lines":${lines}}`;
        const time = Math.floor(Date.now() / 1000);
        const signature = `t=${time},v1=${createHmac('sha256', SECRET).update(`${time}.${body}`).digest('hex')}`;
        const headers = { 'content-type': 'application/json', 'stripe-signature': signature };
        const reply = await request(`${callbackUrl}/hooks/${name}`, { method: 'POST', headers, body });
        equal(reply.headers['effect-result'], result, await reply.body.text());
    };
}

/** Gives the URL of a store with `count` events and `keys` map keys. The bodies are short, to spare the disk: no statement of a new event reads them. */
export async function storeWith(bench: Bench, name: string, count: number, keys = 0): Promise<string> {
    const url = `sqlite:${join(bench.folder, `${name}.db`)}`;
    const store = createStore(url, createLog('warn', new Secrets()));
    await store.database.read('PRAGMA cache_size = -200000');
    await store.database.write(
        `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $1)
        INSERT INTO effects_events (key, version, state, is_local, trigger_id, user_id, event_id, scope,
            received_at, remember_until, expires_at, tries, request, body)
        SELECT printf('%032x', n), 0, 'started', 0, 'stored', '', lower(hex(randomblob(14))), printf('%016x', 0),
            ${NOW}, ${NOW} + $2, ${NOW} + $2, 1, '{"headers":{}}', '{}' FROM numbers`,
        [count, RETRY_WINDOW_MS],
    );
    await store.database.write(
        `INSERT INTO effects_entries (key, version, value) SELECT 'map:ids:' || rowid, 0, rowid FROM effects_events LIMIT $1`,
        [keys],
    );
    await store.close();
    return url;
}

export function run({ rounds }: Options): Promise<Figure[]> {
    return Bench.use(async (bench) => {
        const file = bench.write('triggers.json', JSON.stringify({ triggers }));
        const serve = async (name: string, count: number) => bench.serve(file, await storeWith(bench, name, count));
        const stored = event('stored', 'ignored');
        const entrants = [
            { worker: await serve('few', 1000), work: stored },
            { worker: await serve('many', 1_000_000), work: stored },
            { worker: await serve('posting', 1000), work: event('started', 'accepted') },
        ] as const;
        const stock = { worker: await bench.stock(), work: lookUp() };
        for (const entrant of entrants) await measure(bench, entrant, LOAD);
        const [few, many, posted] = await compare(bench, [...entrants], LOAD, rounds);
        const [{ cpu: rival }] = await compare(bench, [stock], { ...LOAD, calls: 1 }, rounds);
        const growth = many.cpu / few.cpu;
        return [
            against('Trigger: verify and store a 1 KB event', few.cpu, "stock's message", rival, 5),
            {
                name: 'The same with 1,000,000 ids, against 1,000',
                figure: `${whole(many.cpu)} µs: ${growth.toFixed(2)}x`,
                target: `under ${SAME}x`,
                holds: growth < SAME,
            },
            against('The same, and post its token', posted.cpu, "stock's message", rival),
        ];
    });
}
