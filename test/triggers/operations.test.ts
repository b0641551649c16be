import { tempFolder } from '../support/cleanup';
import { runCli } from '../support/cli';
import { webhook } from '../waits/support';
import { SECRET, START, startTriggers, trigger } from './support';

const config = (routes: object[] = [{ start: START }]) => ({ triggers: { stripe: trigger({ routes }) } });

test('an event is sent again through the present routes, and one that has run only by force', async () => {
    const first = await startTriggers(config([{ when: 'false', start: START }]));
    await first.post({ id: 'e1' }, { 'x-topic': 'paid' });
    await expect(first.events.resend('e1')).rejects.toThrow('No route of "stripe" sends this event on.');
    await first.close();

    const env = { EFFECTS_STORE: first.runtime.host.settings.store };
    const worker = await startTriggers(config([{ when: "headers['x-topic'] = 'paid'", start: START }]), { env });
    await worker.events.resend('e1');
    const run = await worker.call('stripe', await worker.nextToken());
    expect(run.json).toEqual({ id: 'e1' });
    await expect(worker.events.resend('e1')).rejects.toThrow(`has started the run ${run.headers['correlation-id']}`);
    await worker.events.resend(run.headers['effect-event'], { force: true });
    expect((await worker.call('stripe', await worker.nextToken())).code).toBe('0');
    expect((await worker.deliver(run.sent)).code).toBe('1003');
});

test('a dismissed event stops its queued run, and a copy does not bring it back', async () => {
    const worker = await startTriggers(config());
    await worker.post({ id: 'e1' });
    const token = await worker.nextToken();
    await worker.events.dismiss(JSON.parse(token)['effect-resume']);
    expect((await worker.call('stripe', token)).code).toBe('1003');
    expect((await worker.post({ id: 'e1' })).result).toBe('duplicate');
    expect(await worker.stored()).toMatchObject([{ state: 'dismissed' }]);
});

test('a list of a mistyped trigger is refused, and one of a trigger that is gone is not', async () => {
    const first = await startTriggers(config());
    await first.post({ id: 'e1' });
    await expect(first.events.list({ trigger: 'strpie', limit: 5 })).rejects.toThrow(
        'There is no trigger "strpie". Did you mean "stripe"?',
    );
    const env = { EFFECTS_STORE: first.runtime.host.settings.store };
    const { events } = await startTriggers({ triggers: { other: trigger({ routes: [{ start: START }] }) } }, { env });
    expect((await events.list({ trigger: 'stripe', limit: 5 })).events).toHaveLength(1);
    expect((await events.list({ trigger: 'stripe', state: 'failed', limit: 5 })).events).toEqual([]);
});

test('each statement about events finds its rows by an index', async () => {
    const routes = [{ when: 'body.order != null', wait: 'wait', caseId: '$(body.order)' }, { start: START }];
    const worker = await startTriggers({ ...config(routes), effects: { wait: webhook({ caseId: '$(this.id)' }) } });
    const { database } = worker.runtime.host.store as any;
    const read = jest.spyOn(database, 'read');
    for (const event of [{ id: 1 }, { id: 1 }, { id: 2, order: 'A' }]) await worker.post(event);
    await worker.call('wait', { id: 'A' });
    await worker.call('stripe', await worker.nextToken());
    await worker.events.counts();
    for (const filter of [
        {},
        { trigger: 'stripe' },
        { state: 'failed', trigger: 'stripe' },
        { eventId: '1', trigger: 'stripe' },
    ] as const)
        await worker.events.list({ ...filter, limit: 5, before: 'f' });

    const asked = new Map(read.mock.calls as [string, unknown[]][]);
    const plans = new Set<string>();
    for (const [sql, values] of asked) {
        if (!/effects_events|case_id = /.test(sql)) continue;
        const steps = await database.read(`EXPLAIN QUERY PLAN ${sql}`, values);
        plans.add(steps.map(({ detail }: any) => /INDEX (\w+ \(.*\))/.exec(detail)?.[1] ?? detail).join(', '));
    }
    expect([...plans].sort()).toEqual([
        'effects_events_due (is_local=? AND state=? AND due_at<?)',
        'effects_events_id (event_id=? AND scope=?)',
        'effects_events_id (event_id=?), USE TEMP B-TREE FOR ORDER BY',
        'effects_events_kept (case_id=?)',
        'effects_events_state ((state,trigger_id,key)>(?,?,?) AND (state,trigger_id,key)<(?,?,?))',
        'effects_events_state (state=?)',
        'effects_events_trigger ((trigger_id,key)>(?,?) AND (trigger_id,key)<(?,?))',
        'effects_waits_case (case_id=? AND node=?), USE TEMP B-TREE FOR ORDER BY',
        'sqlite_autoindex_effects_events_1 (key<?)',
        'sqlite_autoindex_effects_events_1 (key=?)',
    ]);
});

test('the command signs and sends an event, lists it, shows it masked and exports it exactly', async () => {
    const worker = await startTriggers(config());
    const cwd = tempFolder({ 'connectors/effects.json': config() });
    const env = { EFFECTS_STORE: worker.runtime.host.settings.store, CALLBACK_PORT: new URL(worker.callbackUrl!).port };
    const events = (...args: string[]) => runCli(['events', ...args], { cwd, env });
    const body = `{"id": "e1", "echo": "${SECRET}"}`;
    expect(await events('send', '--header', 'X-Topic: paid', 'stripe', '--data', body)).toMatchObject({
        code: 0,
        stderr: 'The worker answered 200: accepted.\n',
    });
    const [listed, shown, exported, unknown] = await Promise.all([
        events('--state', 'pending'),
        events('show', 'e1'),
        events('export', 'e1'),
        events('resend', 'e2'),
    ]);
    expect(listed.stdout).toMatch(/pending, trial +stripe .* e1 +payments\/start\n/);
    expect(JSON.parse(shown.stdout)).toMatchObject({ headers: { 'x-topic': 'paid' }, body: { echo: '***' } });
    expect(exported.stdout).toBe(`${body}\n`);
    expect(unknown).toMatchObject({ code: 1, stderr: 'No stored event has the id "e2".\n' });
});
