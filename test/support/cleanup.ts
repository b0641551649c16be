import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const pending: (() => unknown)[] = [];

/** Runs `work` when the current test ends, last registered first. */
export function afterTest(work: () => unknown) {
    pending.push(work);
}

async function cleanUp(works: typeof pending) {
    const errors: unknown[] = [];
    for (const work of works.splice(0).reverse())
        await Promise.resolve()
            .then(work)
            .catch((error) => errors.push(error));
    if (errors.length > 0) throw errors[0];
}

afterEach(() => cleanUp(pending));

/** As `beforeAll`, and what `setUp` starts stays until the last test has ended. */
export function beforeAllTests(setUp: () => Promise<unknown>) {
    const kept: typeof pending = [];
    beforeAll(() => setUp().finally(() => kept.push(...pending.splice(0))));
    afterAll(() => cleanUp(kept));
}

/** A folder with these files, removed when the test ends. Anything but text and bytes is written as JSON. */
export function tempFolder(files: Record<string, unknown> = {}) {
    const folder = mkdtempSync(join(tmpdir(), 'effects-'));
    afterTest(() => rmSync(folder, { recursive: true, force: true }));
    for (const [name, content] of Object.entries(files)) {
        const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
    }
    return folder;
}

/** The first truthy result of `probe`. */
export async function eventually<T>(probe: () => T | Promise<T>, timeoutMs = 20_000): Promise<NonNullable<T>> {
    for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(20)) {
        const result = await probe();
        if (result) return result;
    }
    throw new Error(`Still not true after ${timeoutMs} ms: ${probe}`);
}
