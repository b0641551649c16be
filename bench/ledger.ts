// What the ledger adds to one after effect. BENCH_STORE may name an empty store to use in place of SQLite.
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLog } from '../src/base/log';
import { Secrets } from '../src/base/secrets';
import { Payload } from '../src/language/payload';
import { Ledger } from '../src/runtime/ledger';
import { createStore, type Store } from '../src/store';
import { NOW } from '../src/store/driver';
import { type Figure, information, whole } from './harness/figure';

const body = JSON.stringify({ orderNo: 1234, note: 'x'.repeat(300) });
const headers = { 'content-type': 'application/json', date: new Date().toUTCString(), 'content-length': '326' };
const send = () => ({ status: 201, headers, body: Payload.ofText(body, true) });
let made = 0;
const newKey = () => createHash('sha256').update(String(made++)).digest('hex').slice(0, 32);

async function measure(ledger: Ledger, concurrent: number, count: number) {
    const keys = Array.from({ length: count }, newKey);
    const [cpu, start] = [process.cpuUsage(), performance.now()];
    const client = async () => {
        for (let key = keys.pop(); key !== undefined; key = keys.pop()) {
            const answerBy = Date.now() + 50_000;
            const claim = { key, node: 'pay', caseId: key, body, resendable: false, collecting: false, answerBy };
            if ((await ledger.once(claim, send)).state !== 'recorded') throw new Error('A call was not recorded.');
        }
    };
    await Promise.all(Array.from({ length: concurrent }, client));
    const { user, system } = process.cpuUsage(cpu);
    const perSecond = (count * 1000) / (performance.now() - start);
    return `${whole((user + system) / count)} µs, ${whole(perSecond)} a second`;
}

async function fill({ database }: Store, count: number) {
    const rows = Array.from({ length: 1000 }, (_, row) => `($${row + 2}, 'done', ${NOW}, 0, 'pay', 'case', $1)`);
    const sql = `INSERT INTO effects_ledger (key, state, changed_at, resendable, node, case_id, reply) VALUES ${rows}`;
    for (let filled = 0; filled < count; filled += rows.length) await database.write(sql, [body, ...rows.map(newKey)]);
}

export async function run(): Promise<Figure[]> {
    const folder = mkdtempSync(join(tmpdir(), 'effects-'));
    const log = createLog('warn', new Secrets());
    const store = createStore(process.env.BENCH_STORE ?? `sqlite:${join(folder, 'effects.db')}`, log);
    const ledger = new Ledger(store, log);
    const figures: Figure[] = [];
    await measure(ledger, 50, 3000);
    for (const records of [0, 1_000_000]) {
        await fill(store, records);
        const name = `Ledger with ${whole(records)} records`;
        figures.push(information(`${name}, 1 concurrent`, await measure(ledger, 1, 3000)));
        figures.push(information(`${name}, 50 concurrent`, await measure(ledger, 50, 20_000)));
    }
    await ledger.close();
    await store.close();
    rmSync(folder, { recursive: true });
    return figures;
}
