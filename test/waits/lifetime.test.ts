import { freshSqliteUrl } from '../support/stores';
import { caseOf, postForm, receive, RESUME, send, skipAhead, startWaits, withBody } from './support';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const config = (args: object = {}, more: object = {}) => ({ effects: { wait: receive(args, more) } });

test('polls slow down with age, stop at the deadline, and use no attempts', async () => {
    const worker = await startWaits(config({ deadline: 'PT1H' }));
    let reply = await worker.call('wait');
    const intervals = [];
    for (const step of [0, 0.99 * MINUTE, 20 * MINUTE, 38.9 * MINUTE]) {
        skipAhead(Math.round(step));
        reply = await worker.again(reply);
        intervals.push(Number(reply.headers['repeat-interval']));
    }
    expect(intervals.slice(0, 3)).toEqual([1, 6, 60]);
    expect(intervals[3]).toBeLessThan(8);
    expect(reply.headers['effect-progress']).not.toContain('tries');
});

test('a passed deadline is the outcome timeout with the input unchanged, and a late callback gets 409', async () => {
    const worker = await startWaits(config({ deadline: 'PT5S' }));
    const first = await worker.call('wait', { id: 1 }, {}, ['next', 'on-timeout']);
    await send(`${worker.lastUrl()}&text=draft&saveOnly=true`);
    skipAhead(5000);
    expect(await send(worker.lastUrl())).toMatchObject({ status: 409, text: expect.stringContaining('deadline') });
    const last = await worker.again(first);
    expect(last).toMatchObject({
        code: '1002',
        json: { id: 1 },
        headers: { 'effect-outcome': 'timeout', 'effect-status': '408', 'force-target-queue': 'id-on-timeout' },
    });
    expect((await worker.deliver(last.sent)).headers).toEqual(last.headers);
});

test('a callback that came in time wins, however late the poll is', async () => {
    const worker = await startWaits(config({ deadline: 'PT5S' }));
    const first = await worker.call('wait');
    await send(worker.lastUrl());
    skipAhead(DAY);
    expect((await worker.again(first)).code).toBe('0');
});

test('the deadline may be a date from the message', async () => {
    const worker = await startWaits(config({ deadline: '$(this.due)' }));
    expect((await worker.call('wait', { due: '2001-01-01' })).headers['effect-outcome']).toBe('timeout');
    expect((await worker.call('wait', { due: '2999-01-01T10:00:00+01:00' })).headers['effect-reason']).toContain(
        '2999-01-01T09:00',
    );
    expect(await worker.call('wait', { due: '1/2/2999' })).toMatchObject({
        code: '1006',
        headers: { 'effect-reason': expect.stringContaining('$(this.due)') },
    });
});

test('a retry from the trash waits afresh, and keeps what was saved', async () => {
    const worker = await startWaits(config({ deadline: 'PT5S' }));
    const first = await worker.call('wait');
    await send(`${worker.lastUrl()}&text=draft&saveOnly=true`);
    skipAhead(5000);
    const trashed = await worker.again(first);
    expect(trashed.code).toBe('1006');
    const retried = await worker.again(trashed);
    expect(retried.code).toBe('1001');
    await send(`${worker.lastUrl()}&pages=2`);
    expect((await worker.again(retried)).json).toEqual({ text: 'draft', pages: 2 });
});

test("a loop's next pass is a new wait", async () => {
    const worker = await startWaits(config());
    const first = await worker.call('wait');
    await send(`${worker.lastUrl()}&pages=1`);
    const done = await worker.again(first);
    const second = await worker.again(withBody(done, done.body));
    expect(second.code).toBe('1001');
    await send(`${worker.lastUrl()}&text=b`);
    expect((await worker.again(second)).json).toEqual({ pages: 1, text: 'b' });
});

test('a second open wait for one node and case fails, naming caseId', async () => {
    const worker = await startWaits(config());
    const first = await worker.call('wait');
    const second = await worker.call('wait', {}, { 'correlation-id': caseOf(first) });
    expect(second).toMatchObject({ code: '1006', headers: { 'effect-reason': expect.stringContaining('"caseId"') } });
    expect((await worker.deliver(first.sent)).code).toBe('1001');
});

test('of simultaneous callbacks exactly one is acknowledged, and that one goes on', async () => {
    const worker = await startWaits(config());
    const first = await worker.call('wait');
    const answers = await Promise.all([0, 1, 2, 3, 4, 5].map((pages) => send(`${worker.lastUrl()}&pages=${pages}`)));
    const statuses = answers.map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([200, 409, 409, 409, 409, 409]);
    expect((await worker.again(first)).json).toEqual({ pages: statuses.indexOf(200) });
});

describe.each([undefined, RESUME])('acceptEarly with resume %j', (resume) => {
    test('a correctly keyed callback is kept for its case, once', async () => {
        const worker = await startWaits(config({ acceptEarly: 'PT1M', caseId: '$(this.id)', resume }));
        expect((await send(worker.urlFor('7', 'wait', 'wrong'))).status).toBe(403);
        expect((await postForm(worker.urlFor('7'), { text: 'a', saveOnly: 'true' })).status).toBe(200);
        expect((await postForm(worker.urlFor('7'), { pages: '2' })).status).toBe(200);
        expect((await postForm(worker.urlFor('7'), { pages: '3' })).status).toBe(409);
        expect(await worker.call('wait', { id: 7 })).toMatchObject({ code: '0', json: { id: 7, text: 'a', pages: 2 } });
        expect((await worker.call('wait', { id: 7 })).headers['effect-outcome']).toBe('waiting');
    });

    test('an expired one is dropped with a warning', async () => {
        const worker = await startWaits(config({ acceptEarly: 'PT1M', caseId: '$(this.id)', resume }));
        await send(worker.urlFor('7'));
        skipAhead(MINUTE);
        expect((await worker.call('wait', { id: 7 })).headers['effect-outcome']).toBe('waiting');
        expect(worker.logs.join()).toContain('expired before its case came');
    });
});

describe('after a restart', () => {
    const changed = config(
        {
            app: 'renamed',
            key: 'new-key-5678',
            fields: { text: 'string', extra: 'number' },
            deadline: 'PT1S',
            caseId: '$(added)',
        },
        { parameters: [{ name: 'added' }] },
    );

    test('a wait goes on with its original message under changed configuration', async () => {
        const env = { EFFECTS_STORE: freshSqliteUrl() };
        const before = await startWaits(config(), { env });
        const first = await before.call('wait', { id: 1 });
        await before.close();
        skipAhead(MINUTE);
        const after = await startWaits(changed, { env });
        expect((await send(after.urlFor(caseOf(first)))).status).toBe(403);
        expect((await send(`${after.urlFor(caseOf(first), 'wait', 'new-key-5678')}&extra=2`)).status).toBe(200);
        expect((await after.again(first)).json).toEqual({ id: 1, extra: 2 });
    });

    test.each([
        [RESUME, undefined],
        [undefined, RESUME],
        [RESUME, { topology: 'orders', node: 'renamed' }],
    ])('a wait opened with resume %j goes on with %j', async (earlier, later) => {
        const env = { EFFECTS_STORE: freshSqliteUrl() };
        const before = await startWaits(config({ resume: earlier }), { env });
        const first = await before.call('wait', { id: 1 });
        await before.close();
        const after = await startWaits(config({ resume: later }), { env });
        if (first.code === '1001') expect((await after.again(first)).code).toBe('1003');
        await send(`${after.urlFor(caseOf(first))}&pages=2`);
        expect((await after.call('wait', await after.nextToken())).json).toEqual({ id: 1, pages: 2 });
        expect(after.posts[0]!.path).toContain(`/nodes/${(later ?? earlier)!.node}/`);
    });

    test.each([undefined, RESUME])('a deadline that passed meanwhile fires once, with resume %j', async (resume) => {
        const env = { EFFECTS_STORE: freshSqliteUrl() };
        const before = await startWaits(config({ deadline: 'PT5S', resume }), { env });
        const first = await before.call('wait', { id: 1 });
        await before.close();
        skipAhead(MINUTE);
        const after = await startWaits(config({ deadline: 'PT5S', resume }), { env });
        const token = resume && (await after.nextToken());
        const last = await (token ? after.call('wait', token) : after.again(first));
        expect(last).toMatchObject({ json: { id: 1 }, headers: { 'effect-outcome': 'timeout' } });
        if (token) expect((await after.call('wait', token)).code).toBe('1003');
        expect(await after.operations.counts()).toMatchObject({ finished: 1, open: 0, overdue: 0 });
    });
});

test('while the store is down a poll comes back later, and a callback is told to retry', async () => {
    const worker = await startWaits(config());
    const first = await worker.call('wait');
    await worker.runtime.host.store.close();
    expect((await worker.again(first)).headers).toMatchObject({
        'result-code': '1001',
        'effect-reason': expect.stringContaining('store'),
    });
    expect(await send(worker.lastUrl())).toMatchObject({ status: 503, headers: { 'retry-after': '5' } });
});

test("a trial run and a real worker on one store never take each other's waits", async () => {
    const env = {
        EFFECTS_STORE: freshSqliteUrl(),
        APP_PORT: '0',
        APP_HOST: '127.0.0.1',
        CALLBACK_PORT: '0',
        CALLBACK_HOST: '127.0.0.1',
    };
    const both = config({ caseId: '$(this.id)', resume: RESUME });
    const [trial, real] = [await startWaits(both, { env }), await startWaits(both, { env, local: false } as object)];
    await trial.call('wait', { id: 1, side: 'trial' });
    await real.call('wait', { id: 1, side: 'real' });
    for (const [worker, side] of [
        [trial, 'trial'],
        [real, 'real'],
    ] as const) {
        await send(worker.urlFor('1'));
        expect((await worker.call('wait', await worker.nextToken())).json.side).toBe(side);
    }
});

test('finished waits are pruned after 35 days, and so in turn is one whose message never comes back', async () => {
    const worker = await startWaits(config());
    const [done] = [await worker.call('wait'), await worker.call('wait')];
    await send(worker.urlFor(caseOf(done)));
    await worker.again(done);
    for (const [days, finished] of [
        [34, 1],
        [2, 0],
    ] as const) {
        skipAhead(days * DAY);
        await worker.runtime.host.store.prune();
        expect(await worker.operations.counts()).toMatchObject({ finished, abandoned: 1 });
    }
    for (const finished of [1, 0]) {
        skipAhead(36 * DAY);
        await worker.runtime.host.store.prune();
        expect(await worker.operations.counts()).toMatchObject({ finished, abandoned: 0 });
    }
    expect(worker.logs.join()).toContain('its message has not come back');
});
