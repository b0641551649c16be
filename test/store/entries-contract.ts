import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { openStore } from '../support/stores';

export function entriesContract(freshUrl: () => string | Promise<string>) {
    async function twoReplicas() {
        const url = await freshUrl();
        return [openStore(url), openStore(url)] as const;
    }

    test('entries are set, replaced and deleted, under keys of any length', async () => {
        const { entries } = openStore(await freshUrl());
        const long = randomBytes(5000).toString('hex');
        await entries.set(`${long}a`, 'first');
        await entries.set(`${long}a`, 'second');
        await entries.set(`${long}b`, 'other');
        await entries.delete(`${long}b`);
        expect(await entries.get(`${long}a`)).toEqual({ value: 'second', version: expect.any(Number) });
        expect(await entries.get(`${long}b`)).toBeUndefined();
    });

    test('an expired entry is absent at once, may be made again, and is pruned', async () => {
        const { entries, database, prune } = openStore(await freshUrl());
        await Promise.all([entries.set('gone', 'v', 1), entries.set('again', 'v', 1), entries.set('stays', 'v', 3e9)]);
        await sleep(20);
        expect(await entries.get('gone')).toBeUndefined();
        expect(await entries.commit([{ key: 'again', value: 'new', version: undefined }])).toBe(true);
        await prune();
        expect(await database.read('SELECT key FROM effects_entries ORDER BY key')).toEqual([
            { key: 'again' },
            { key: 'stays' },
        ]);
    });

    test('a commit fails whole when one entry has changed, even back to the same value', async () => {
        const { entries } = openStore(await freshUrl());
        await entries.set('b', '1');
        const { version } = (await entries.get('b'))!;
        await entries.delete('b');
        await entries.set('b', '1');
        const create = { key: 'a', value: '1', version: undefined };
        expect(await entries.commit([create, { key: 'b', value: '2', version }])).toBe(false);
        expect(await entries.commit([create, { key: 'b', value: '2', version: undefined }])).toBe(false);
        expect([await entries.get('a'), (await entries.get('b'))?.value]).toEqual([undefined, '1']);
    });

    test('replicas that count with commit lose no step, in whatever order they name the keys', async () => {
        const replicas = await twoReplicas();
        const count = async (turn: number) => {
            const { entries } = replicas[turn % 2]!;
            const next = async (key: string) => {
                const entry = await entries.get(key);
                return { key, value: String(Number(entry?.value ?? 0) + 1), version: entry?.version };
            };
            while (!(await entries.commit(await Promise.all((turn % 2 ? ['a', 'b'] : ['b', 'a']).map(next)))));
        };
        await Promise.all(Array.from({ length: 12 }, (_, turn) => count(turn)));
        expect(await replicas[0].entries.get('a')).toMatchObject({ value: '12' });
    });

    test('a lock has one holder across replicas, and a throw releases it', async () => {
        const replicas = await twoReplicas();
        const events: string[] = [];
        const work = async (turn: number) => {
            events.push('in');
            await sleep(5);
            events.push('out');
            if (turn < 2) throw new Error('failed');
            return turn;
        };
        const results = [0, 1, 2, 3, 4, 5].map((turn) =>
            replicas[turn % 2]!.entries.withLock('token', () => work(turn)).catch((error) => error.message),
        );
        expect(await Promise.all(results)).toEqual(['failed', 'failed', 2, 3, 4, 5]);
        expect(events.join('')).toBe('inout'.repeat(6));
    });

    test("a dead holder's lock expires", async () => {
        const [dead, alive] = await twoReplicas();
        await dead.entries.withLock('token', () => dead.close());
        const result = alive.entries.withLock('token', async () => 'mine');
        expect(await Promise.race([result, sleep(100, 'waiting')])).toBe('waiting');
        await alive.database.write('UPDATE effects_locks SET expires_at = expires_at - 10000');
        expect(await result).toBe('mine');
    });
}
