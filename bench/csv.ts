import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Call, EffectContext, Operation } from '../src/effects/define';

const built = createRequire(__filename);
const { Secrets } = built('../dist/base/secrets') as typeof import('../src/base/secrets');
const { readSettings } = built('../dist/base/settings') as typeof import('../src/base/settings');
const { csvLookup } = built('../dist/effects/csv') as typeof import('../src/effects/csv');
const { ANY_NAME } = built('../dist/language/scope') as typeof import('../src/language/scope');
const { compileTemplate } = built('../dist/language/template') as typeof import('../src/language/template');

const LOOKUPS = 20_000;
const MB = 1e6;

function writeRows(file: string, rows: number): void {
    writeFileSync(file, 'id,name,city,amount\n');
    for (let start = 0; start < rows; start += 1000) {
        const ids = Array.from({ length: 1000 }, (_, index) => start + index);
        appendFileSync(file, ids.map((id) => `C${id},"Customer ${id}, Ltd",Aarhus,${id % 997}.50\n`).join(''));
    }
}

/** The effect alone, so that the worker's own cost does not hide a difference. */
function lookupIn(file: string): (id: number) => Promise<void> {
    const template = (source: string): unknown => compileTemplate(source, ANY_NAME, () => '');
    const site = { at: (): unknown => site, attempt: () => undefined, resolvePath: (path: string) => path };
    const context = { site, settings: readSettings({}), secrets: new Secrets(), onClose: () => undefined };
    const options = { file: template(file), where: { id: template('$(id)') }, encoding: 'UTF-8', settle: 0 };
    const { perform } = csvLookup.create(options, context as unknown as EffectContext) as Operation;
    return async (id) => {
        const { body } = await perform({ get: () => `C${id}` } as unknown as Call);
        if (!body.text().includes(`Customer ${id},`)) throw new Error(`Row ${id} was not found.`);
    };
}

/** Microseconds of CPU for one look-up, spread over the whole file. */
async function cost(lookup: (id: number) => Promise<void>, rows: number): Promise<number> {
    const before = process.cpuUsage();
    for (let call = 0; call < LOOKUPS; call++) await lookup((call * 7919) % rows);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / LOOKUPS;
}

function memoryInUse(): number {
    setFlagsFromString('--expose-gc');
    (runInNewContext('gc') as () => void)();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
}

export async function run(): Promise<{ name: string; figure: string; target: string; holds: boolean }[]> {
    const folder = mkdtempSync(join(tmpdir(), 'csv-bench-'));
    try {
        const [smallFile, largeFile] = [join(folder, 'small.csv'), join(folder, 'large.csv')];
        writeRows(smallFile, 1e3);
        writeRows(largeFile, 1e6);
        const [small, large] = [lookupIn(smallFile), lookupIn(largeFile)];
        await small(0);

        const memoryBefore = memoryInUse();
        const delays = monitorEventLoopDelay({ resolution: 1 });
        delays.enable();
        const started = performance.now();
        await large(0);
        const seconds = (performance.now() - started) / 1000;
        delays.disable();
        const [memory, size] = [memoryInUse() - memoryBefore, statSync(largeFile).size];

        const rounds: [number, number][] = [];
        for (let round = 0; round < 5; round++) rounds.push([await cost(small, 1e3), await cost(large, 1e6)]);
        const [few = NaN, many = NaN] = rounds.sort(([a, b], [c, d]) => b / a - d / c)[2] ?? [];
        return [
            {
                name: 'CSV look-up, 1,000,000 rows against 1,000',
                figure: `${(many / few).toFixed(2)}x (${many.toFixed(1)} µs, ${few.toFixed(1)} µs)`,
                target: 'within 2x',
                holds: many <= 2 * few,
            },
            {
                name: 'CSV memory, 1,000,000 rows',
                figure: `${(memory / MB).toFixed(0)} MB for a file of ${(size / MB).toFixed(0)} MB`,
                target: 'under 3x the file',
                holds: memory < 3 * size,
            },
            {
                name: 'CSV load, longest pause of the worker',
                figure: `${(delays.max / 1e6).toFixed(0)} ms in ${seconds.toFixed(1)} s`,
                target: 'under 250 ms',
                holds: delays.max < 250e6,
            },
        ];
    } finally {
        rmSync(folder, { recursive: true });
    }
}
