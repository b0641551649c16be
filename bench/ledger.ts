// What the ledger adds to one after effect. Usage: ts-node bench/ledger.ts [URL of an empty store]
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
    const perSecond = Math.round((count * 1000) / (performance.now() - start));
    return { concurrent, 'CPU µs per call': Math.round((user + system) / count), 'calls per second': perSecond };
}

async function fill({ database }: Store, count: number) {
    const rows = Array.from({ length: 1000 }, (_, row) => `($${row + 2}, 'done', ${NOW}, 0, 'pay', 'case', $1)`);
    const sql = `INSERT INTO effects_ledger (key, state, changed_at, resendable, node, case_id, reply) VALUES ${rows}`;
    for (let filled = 0; filled < count; filled += rows.length) await database.write(sql, [body, ...rows.map(newKey)]);
}

async function main() {
    const folder = mkdtempSync(join(tmpdir(), 'effects-'));
    const log = createLog('warn', new Secrets());
    const store = createStore(process.argv[2] ?? `sqlite:${join(folder, 'effects.db')}`, log);
    const ledger = new Ledger(store, log);
    const results = [];
    await measure(ledger, 50, 3000);
    for (const records of [0, 1_000_000]) {
        await fill(store, records);
        results.push({ records, ...(await measure(ledger, 1, 3000)) });
        results.push({ records, ...(await measure(ledger, 50, 20_000)) });
    }
    console.table(results);
    await ledger.close();
    await store.close();
    rmSync(folder, { recursive: true });
}

void main();
