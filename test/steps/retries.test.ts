import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS } from '../../src/store/retention';
import { startApi } from '../support/api';
import { eventually } from '../support/cleanup';
import { freshSqliteUrl, openStore } from '../support/stores';
import { type NodeReply, startEffects } from '../support/worker';
import { withBody } from '../waits/support';
import { around, BUSY, coded, ECHO, get, post } from './support';

test('after a failed process, a failure of the node is audited and masked as one of its own', async () => {
    const [gate, audit] = [await startApi([{ status: 400 }, {}]), await startApi()];
    const api = await startApi({ status: 400, json: { cpr: 'private' } });
    const processes = {
        gate: { on: ['Started'], effect: 'gate' },
        mask: {
            on: ['Exception'],
            set: { failed: 'true' },
            remove: ['..cpr'],
            removeHeaders: ['effect-reason'],
            effect: 'audit',
        },
    };
    const worker = await startEffects({
        effects: { e: get(api.url), gate: post(gate.url, {}), audit: post(audit.url) },
        ...around(processes),
    });
    const routed = await worker.again(await worker.call('e', { id: 7, cpr: 'private' }, {}, ['next', 'on-fail']));
    expect([routed.json, routed.headers['effect-reason'], audit.requests.length]).toEqual([
        { id: 7, failed: true },
        undefined,
        2,
    ]);
});

test('a mask that found nothing in one copy of a message still covers the other', async () => {
    const api = await startApi();
    const processes = { mask: { on: ['Started'], remove: ['cpr'], removeHeaders: ['x-cpr'], effect: 'audit' } };
    const worker = await startEffects({ effects: { e: ECHO, audit: post(api.url) }, ...around(processes) });
    const { sent } = await worker.call('e', { id: 1 });
    const copy = await worker.deliver({
        ...sent,
        body: '{"id":1,"cpr":2}',
        headers: { ...sent.headers, 'x-cpr': '2' },
    });
    expect([copy.json, copy.headers['x-cpr']]).toEqual([{ id: 1 }, undefined]);
});

describe('a retry from the trash', () => {
    test('reads anew what no write has depended on, and replays the rest', async () => {
        const emails = ['first', 'bad', 'good'];
        const [crm, bank] = [await startApi(() => ({ json: emails.shift() })), await startApi()];
        const mail = await startApi(({ body }) => ({ status: body.includes('bad') ? 422 : 200 }));
        const find = (into: string) => ({ on: ['Started'], effect: 'find', into });
        const processes = {
            payer: find('payer'),
            pay: { on: ['Started'], effect: 'pay' },
            to: find('to'),
            mail: { on: ['Started'], effect: 'mail' },
        };
        const worker = await startEffects({
            effects: { e: ECHO, find: get(crm.url), pay: post(bank.url), mail: post(mail.url) },
            ...around(processes),
        });
        const last = await worker.again(await worker.call('e'));
        expect([last.json, bank.requests.length, mail.requests.length]).toEqual([{ payer: 'first', to: 'good' }, 1, 2]);
    });

    test('sees the state as it is now', async () => {
        const gate = async (event: any) => {
            if (event.body.open) await event.updateState(() => ({ open: true }));
            else if (!(await event.readState()).open) throw new Error('Closed.');
        };
        const worker = await startEffects(
            { effects: { e: ECHO }, ...around({}, 'coded') },
            coded(gate, 'Ended', 'shared'),
        );
        const trashed = await worker.call('e');
        await worker.call('e', { open: true });
        expect([trashed.code, (await worker.again(trashed)).code]).toEqual(['1006', '0']);
    });

    test('writes each item once when a process works on several at a time, whichever answer came first', async () => {
        const crm = await startApi(({ query }) =>
            sleep(query.id === 'a' && crm.requests.length < 3 ? 150 : 0, { json: {} }),
        );
        const paid: string[] = [];
        let isBroken = true;
        const bank = await startApi(({ body }) =>
            body === '"a"' && isBroken ? { status: 400 } : { json: paid.push(body) },
        );
        const payAll = (event: any) =>
            Promise.all(['a', 'b'].map((id) => event.runEffect('find', id).then(() => event.runEffect('pay', id))));
        const effects = { e: ECHO, find: get(`${crm.url}?id=$(this)`), pay: post(bank.url) };
        const worker = await startEffects({ effects, ...around({}, 'coded') }, coded(payAll));
        const trashed = await worker.call('e');
        isBroken = false;
        expect([trashed.code, (await worker.again(trashed)).code, paid]).toEqual(['1006', '0', ['"b"', '"a"']]);
    });

    test('uses an edited body, also when it was the bridge that trashed a repeat', async () => {
        const api = await startApi([BUSY, {}]);
        const worker = await startEffects({
            effects: { e: post(api.url) },
            ...around({ mark: { on: ['Started'], set: { tag: '1' } } }),
        });
        const repeated = await worker.call('e', { amount: 1000 });
        await worker.again({ ...withBody(repeated, '{"amount":10}'), code: '1006' } as NodeReply);
        expect(api.requests[1]!.body).toBe('{"amount":10,"tag":1}');
    });

    test.each([
        ["the node's", 'e', '{"edited":true}'],
        ["a process's", 'pay', '{}'],
    ])('after 30 days does not repeat %s write, although other steps had to wait', async (_, payer, body) => {
        const [bank, mail, audit] = [
            await startApi(),
            await startApi([BUSY, { status: 400 }, {}]),
            await startApi([BUSY, {}]),
        ];
        const effects = { e: ECHO, pay: ECHO, [payer]: post(bank.url), mail: post(mail.url), audit: post(audit.url) };
        const processes = {
            pay: { on: ['Ended'], effect: 'pay' },
            mail: { on: ['Ended'], effect: 'mail' },
            audit: { on: ['Exception'], effect: 'audit' },
        };
        const EFFECTS_STORE = freshSqliteUrl();
        const worker = await startEffects({ effects, ...around(processes) }, { env: { EFFECTS_STORE } });
        const trashed = (await worker.follow('e')).at(-1)!;
        const { database } = openStore(EFFECTS_STORE);
        await eventually(
            async () =>
                (await database.read("SELECT 1 FROM effects_ledger WHERE node = 'audit' AND state = 'kept'")).length >
                0,
        );
        await database.write('UPDATE effects_ledger SET changed_at = changed_at - $1', [30 * DAY_MS]);
        await database.write('UPDATE effects_steps SET expires_at = expires_at - $1', [30 * DAY_MS]);
        await worker.runtime.host.store.prune();
        expect([(await worker.again(withBody(trashed, body))).code, bank.requests.length]).toEqual(['0', 1]);
    });
});

test('a redelivery that starts again raises no Exception', async () => {
    const errors: unknown[] = [];
    const config = {
        effects: { e: post((await startApi()).url) },
        ...around({ mark: { on: ['Started'], set: { ref: 'uuid()' } } }, 'coded'),
    };
    const worker = await startEffects(
        config,
        coded((event) => void errors.push(event.error), 'Exception'),
    );
    expect([(await worker.deliver((await worker.call('e')).sent)).code, errors]).toEqual(['0', []]);
});

test('a list waits for the store before its next page, which would raise Started again on another replica', async () => {
    const [audit, api] = [await startApi(), await startApi(({ query }) => ({ json: query.page === '1' ? [1] : [] }))];
    const effects = {
        e: get(`${api.url}?page=$(page)`, { split: '', paging: { type: 'page' } }),
        audit: post(audit.url),
    };
    const config = { effects, ...around({ audit: { on: ['Started'], set: { tag: '1' }, effect: 'audit' } }) };
    const env = { EFFECTS_STORE: freshSqliteUrl() };
    const [one, two] = [await startEffects(config, { env }), await startEffects(config, { env })];
    const outage = jest.spyOn(one.runtime.host.store.steps, 'add').mockRejectedValue(new Error('down'));
    const held = await one.call('e');
    const page = await two.again(held);
    expect([held.code, page.code, (await two.again(page)).code, audit.requests.length]).toEqual([
        '1001',
        '1010',
        '0',
        1,
    ]);
    outage.mockRestore();
});

test('journals are pruned after 7 days, and changes of state after 35', async () => {
    const processes = { count: { on: ['Started'], state: { n: '1' } } };
    const EFFECTS_STORE = freshSqliteUrl();
    const worker = await startEffects(
        { effects: { e: post((await startApi()).url) }, ...around(processes) },
        { env: { EFFECTS_STORE } },
    );
    await worker.call('e');
    const { database, prune } = openStore(EFFECTS_STORE);
    const leftAfter = async (days: number) => {
        await database.write('UPDATE effects_steps SET expires_at = expires_at - $1', [days * DAY_MS]);
        await prune();
        return (await database.read('SELECT 1 FROM effects_steps')).length;
    };
    expect([await leftAfter(6), await leftAfter(2), await leftAfter(26), await leftAfter(2)]).toEqual([3, 1, 1, 0]);
});
