import { EffectError } from '../../src/base/errors';
import { eventually } from '../support/cleanup';
import { startEffects } from '../support/worker';
import { configWith, formOf, oauth2At, startProvider } from './support';

/** What a single-use refresh token needs from a store that two workers share. */
export function refreshContract(freshStore: () => string | Promise<string>) {
    async function setUp() {
        const [provider, store] = [await startProvider(), await freshStore()];
        const start = (more: object = {}) =>
            startEffects(configWith(oauth2At(provider.url, { refreshToken: 'refresh-0', ...more }), provider.url), {
                env: { EFFECTS_STORE: store },
            });
        return {
            provider,
            start,
            spent: () => provider.tokenRequests().map((request) => formOf(request).refresh_token),
        };
    }

    test('20 messages at once on two workers spend the refresh token once', async () => {
        const { provider, start, spent } = await setUp();
        const workers = [await start(), await start()];
        const burst = async () =>
            (await Promise.all(Array.from({ length: 20 }, (_, n) => workers[n % 2]!.call('e')))).map(
                ({ code }) => code,
            );
        expect(await burst()).toEqual(Array(20).fill('0'));
        provider.revoke();
        expect(await burst()).toEqual(Array(20).fill('0'));
        expect(spent()).toEqual(['refresh-0', 'refresh-1']);
    });

    test('a failed refresh leaves the stored tokens intact', async () => {
        const { provider, start, spent } = await setUp();
        const worker = await start();
        await worker.call('e');
        provider.revoke();
        provider.interfere = ({ path }) => (path === '/token' ? { status: 503 } : undefined);
        expect((await worker.call('e')).code).toBe('1001');
        provider.interfere = undefined;
        expect((await (await start()).call('e')).code).toBe('0');
        expect(spent()).toEqual(['refresh-0', 'refresh-1', 'refresh-1']);
    });

    test('the chain outlives a restart and a new client secret, and a new refresh token takes over', async () => {
        const { provider, start, spent } = await setUp();
        await (await start()).call('e');
        provider.revoke();
        expect((await (await start({ clientSecret: 'rotated' })).call('e')).json).toEqual({ account: 'configured' });
        provider.grant('brand-new', 'another');
        expect((await (await start({ refreshToken: 'brand-new' })).call('e')).json).toEqual({ account: 'another' });
        expect(spent()).toEqual(['refresh-0', 'refresh-1', 'brand-new']);
    });

    test('tokens are stored before they are used, and not in the clear', async () => {
        const { provider, start } = await setUp();
        const worker = await start();
        let rows: unknown[] = [];
        provider.interfere = async ({ path }) => {
            if (path !== '/token')
                rows = await worker.runtime.host.store.database.read('SELECT key, value FROM effects_entries');
        };
        await worker.call('e');
        expect(rows).toHaveLength(1);
        expect(JSON.stringify(rows)).not.toMatch(/refresh|access/);
    });

    test.each(['once the store is back', 'at shutdown'])(
        'a new refresh token is saved %s, with no further message',
        async (when) => {
            const { provider, start, spent } = await setUp();
            const worker = await start();
            const { entries, store } = worker.runtime.host;
            const refusing = jest.spyOn(entries, 'set');
            refusing.mockRejectedValue(new EffectError('store', 'The store is down.'));
            expect((await worker.call('e')).code).toBe('1001');
            refusing.mockRestore();
            if (when === 'at shutdown') await worker.close();
            else await eventually(async () => (await store.database.read('SELECT key FROM effects_entries')).length);
            provider.revoke();
            expect((await (await start()).call('e')).code).toBe('0');
            expect(spent()).toEqual(['refresh-0', 'refresh-1']);
        },
    );

    test('a new refresh token that the store would not take is kept until it does', async () => {
        const { start, spent } = await setUp();
        const worker = await start();
        const refusing = jest.spyOn(worker.runtime.host.entries, 'set');
        refusing.mockRejectedValue(new EffectError('store', 'The store is down.'));
        const first = await worker.call('e');
        refusing.mockRestore();
        expect([first.code, (await worker.again(first)).code]).toEqual(['1001', '0']);
        expect(spent()).toEqual(['refresh-0']);
    });
}
