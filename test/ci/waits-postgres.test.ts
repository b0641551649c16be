import { freshPostgresUrl, onPostgres } from '../support/stores';
import { describeCopies } from '../waits/copies-contract';
import { receive, RESUME, send, skipAhead, startWaits } from '../waits/support';

async function replicas(args: object = {}) {
    const env = { EFFECTS_STORE: await freshPostgresUrl() };
    const config = { effects: { wait: receive({ caseId: '$(this.id)', ...args }) } };
    return { url: env.EFFECTS_STORE, one: await startWaits(config, { env }), two: await startWaits(config, { env }) };
}

test('looking for waits creates no tables', async () => {
    const { url, one } = await replicas();
    expect([await one.operations.list({ limit: 1 }), (await send(one.urlFor('1'))).status]).toEqual([[], 409]);
    expect(await onPostgres(`SELECT 1 FROM pg_tables WHERE tablename LIKE 'effects%'`, url)).toEqual([]);
});

test('an early callback at one replica always meets its case at the other', async () => {
    const { one, two } = await replicas({ acceptEarly: 'PT1M' });
    for (let id = 0; id < 40; id++) {
        const [first, answer] = await Promise.all([
            one.call('wait', { id }),
            send(`${two.urlFor(String(id))}&pages=${id}`),
        ]);
        expect([answer.status, (first.code === '0' ? first : await two.again(first)).json]).toEqual([
            200,
            { id, pages: id },
        ]);
    }
});

describeCopies(freshPostgresUrl);

test('the operations work on PostgreSQL', async () => {
    const { one, two } = await replicas({ deadline: 'PT1H' });
    const replies = [];
    for (const id of ['a', 'b%', 'c']) replies.push(await one.call('wait', { id, text: '\0' }));
    await two.operations.complete('a', { pages: 1 });
    expect((await one.again(replies[0]!)).json).toEqual({ id: 'a', text: '\0', pages: 1 });
    expect(await two.operations.list({ search: 'B%', limit: 5 })).toMatchObject([{ caseId: 'b%', state: 'open' }]);
    skipAhead(10 * 60_000);
    expect(await two.operations.counts()).toMatchObject({ finished: 1, abandoned: 2 });
    expect(await two.operations.list({ state: 'abandoned', limit: 1, offset: 1 })).toMatchObject([{ caseId: 'b%' }]);
    skipAhead(30 * 86_400_000);
    await one.runtime.host.store.prune();
    expect(await two.operations.counts()).toMatchObject({ finished: 1, abandoned: 2 });
    expect(await two.operations.resume('c', RESUME)).toMatchObject({ mode: 'resume' });
    skipAhead(10 * 86_400_000);
    await one.runtime.host.store.prune();
    expect(await two.operations.list({ state: 'finished', limit: 5 })).toMatchObject([{ caseId: 'b%' }]);
});
