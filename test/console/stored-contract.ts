import { postSampleEvent } from '../../src/cases/event';
import { digest } from '../../src/base/digest';
import { eventually } from '../support/cleanup';
import type { Routes } from '../jobs/support';
import { seedEvents, startOrders, TRIGGERS } from './stored-support';
import { effect, startServed } from './support';

const lines = (amount: number) => Array.from({ length: amount }, (_, index) => `sku-${index}`);
const summary = ({ name, state, status, notes }: any) => [name, state, status, ...notes].filter(Boolean).join(', ');
const actionsIn = (logs: string[]) =>
    logs.filter((line) => line.includes('An operator')).map((line) => JSON.parse(line));

/** What the console shows of a store: cases, events and state. */
export function storedContract(storeUrl: () => string | Promise<string>) {
    const serve = async (config: object, env: object = {}) =>
        startServed(config, { env: { EFFECTS_STORE: await storeUrl(), ...env } });

    async function serveOrders(routes?: Routes, change: (effects: any) => unknown = () => 0, more: object = {}) {
        const { shop, config, env } = await startOrders(routes);
        change(config.effects);
        const served = await serve(config, { ...env, ...more });
        const ofCase = (id: string) => ({ 'correlation-id': id });
        async function jobOf(id: string) {
            const { jobs } = await served.get(`cases/${encodeURIComponent(id)}`);
            const path = (part: string, more: object) =>
                `cases/${encodeURIComponent(id)}/${part}?${new URLSearchParams({ job: jobs[0].id, node: jobs[0].node, ...more })}`;
            return {
                jobs,
                list: (item?: string) => served.get(path('job', item ? { item } : {})),
                step: (step: string) => served.get(path('step', { step })),
            };
        }
        return { ...served, shop, ofCase, jobOf };
    }

    describe('a case under serve', () => {
        test('shows its read, its writes with their replies, times and repeats, and its undos, masked', async () => {
            const { worker, ofCase, jobOf, responses, get } = await serveOrders({
                charges: [{ status: 503 }, { status: 402, json: { error: 'declined' } }],
            });
            const startedAt = Date.now();
            await worker.follow('book', { lines: lines(2) }, ofCase('case-1'));
            await worker.follow('book', { lines: lines(1) }, ofCase('case-2'));

            const { jobs, list, step } = await jobOf('case-1');
            expect(jobs).toMatchObject([{ node: 'book' }]);
            const { steps, watched } = await list();
            expect(watched).toBe(false);
            expect(steps.map(summary)).toEqual([
                'found, ok',
                'held #1, ok, 200, undone',
                'held #2, ok, 200, undone',
                'paid, fail, 402, 1 repeat',
                'undo of held #2, ok, 200',
                'undo of held #1, ok, 200',
            ]);
            expect(Math.abs(steps[1].at - startedAt)).toBeLessThan(60_000);
            expect((await step('/found')).value.body).toBe('{"id":"P-1","password":"***"}');
            const paid = await step('/paid');
            expect(paid.reason).toContain('At step "paid"');
            expect(paid.attempts.map(({ name, calls }: any) => [name, calls[0].status, calls[0].reply.body])).toEqual([
                ['Attempt 1', 503, ''],
                ['Attempt 2', 402, '{"error":"declined"}'],
            ]);
            expect(paid.attempts[1].calls[0]).toMatchObject({
                title: expect.stringMatching(/^POST .*\/charges$/),
                request: { body: '{"amount":2}' },
            });
            expect((await step('/held[1] undo')).attempts[0].calls[0].reply.body).toBe('{"sku":"sku-1"}');
            expect((await get('cases')).map(({ id, node }: any) => `${id} ${node}`).sort()).toEqual([
                'case-1 book',
                'case-2 book',
            ]);
            expect(responses.join()).not.toMatch(/hunter2|shop-key/);
        });

        test('says where a long loop stands while it runs, and finds any item, also a failed one', async () => {
            let release!: () => void;
            const gate = new Promise<void>((resolve) => (release = resolve));
            const { worker, ofCase, jobOf, shop } = await serveOrders(
                {
                    holds: async ({ body }) => {
                        if (body.includes('"sku-299"')) await gate;
                        return body.includes('"sku-40"') ? { status: 409 } : { json: JSON.parse(body) };
                    },
                },
                ({ book }) => (book.steps[3].onFail = 'continue'),
            );
            const followed = worker.follow('book', { lines: lines(320) }, ofCase('long'));
            await eventually(() => shop.counts.holds === 300, 50_000);

            const { list, step } = await jobOf('long');
            const { loops, steps } = await list();
            expect(loops).toEqual([{ id: '/held', name: 'held', size: 320, reached: 300 }]);
            expect(steps.length).toBeLessThan(40);
            expect(steps.map(summary)).toEqual(expect.arrayContaining(['held #41, fail, 409', 'held #299, ok, 200']));
            expect(summary(steps.at(-1))).toBe('held #300, running');
            expect((await list('/held[149]')).steps.map(summary)).toEqual(['held #150, ok, 200']);
            expect((await step('/held[149]')).attempts[0].calls[0].reply.body).toBe('{"sku":"sku-149"}');
            expect((await list('/held[310]')).steps).toEqual([]);

            release();
            await followed;
            const ended = await list();
            expect(ended.loops[0].reached).toBe(320);
            expect(summary(ended.steps.at(-1))).toBe('paid, answered, 200');
        });

        test('a job that has paused before any write is found too', async () => {
            const { worker, ofCase, jobOf } = await serveOrders({ status: { json: { done: false } } }, (effects) => {
                const url = effects.pay.implementation.arguments.url.replace('charges', 'status');
                effects.book.steps = [
                    { id: 'looked', forEach: 'lines', ...effect('Http.Get', { url: `${url}/$(item)` }) },
                    { id: 'ready', until: 'ready.done', ...effect('Http.Get', { url }) },
                ];
            });
            expect((await worker.call('book', { lines: lines(20) }, ofCase('reader'))).code).toBe('1001');
            expect((await (await jobOf('reader')).list()).loops).toMatchObject([{ size: 20, reached: 20 }]);
        });

        test('a step that waits is shown, also in a loop, and leads to its wait', async () => {
            const { worker, ofCase, jobOf, get, post } = await serveOrders({}, ({ book }) => {
                const wait = effect('Receive.Webhook', {
                    app: 'shop',
                    field: 'said',
                    key: 'a-long-key-0123456789',
                    caseId: '$(item)',
                });
                book.steps = [{ id: 'asked', forEach: 'lines', ...wait }];
            });
            const reply = await worker.call('book', { lines: lines(2) }, ofCase('asker'));
            const { list, step } = await jobOf('asker');
            expect((await list()).steps.map(summary)).toEqual(['asked #1, waiting']);
            const { id } = (await step('/asked[0]')).wait;
            expect(await get(`waits/${id}`)).toMatchObject({ caseId: 'sku-0', state: 'open' });
            await post(`waits/${id}/complete`);
            await worker.again(reply);
            expect((await list()).steps.map(summary)).toEqual(['asked #1, ok', 'asked #2, waiting']);
        });

        test('an uncertain step leads to its call, has no reply, and shows when it is settled', async () => {
            const { worker, ofCase, jobOf, get, post } = await serveOrders({ charges: 'drop' });
            await worker.follow('book', { lines: [] }, ofCase('doubt'));
            const { list, step } = await jobOf('doubt');
            expect(summary((await list()).steps.at(-1))).toBe('paid, uncertain');
            const [attempt] = (await step('/paid')).attempts;
            expect(attempt.calls.filter(({ reply }: any) => reply)).toEqual([]);
            expect(await get(`uncertain/${attempt.uncertain.id}`)).toMatchObject({ caseId: 'doubt' });
            expect(
                (await post(`uncertain/${attempt.uncertain.id}/settle`, { happened: true, note: 'Seen in the bank' }))
                    .status,
            ).toBe(200);
            expect(summary((await list()).steps.at(-1))).toBe('paid, settled');
        });

        test('lists the writes of plain nodes, and tells long ids apart that start alike', async () => {
            const { worker, ofCase, get, ask } = await serveOrders();
            const long = Array.from({ length: 100 }, (_, index) => digest(index)).join('');
            await worker.call('pay', { amount: 1 }, ofCase(`${long}-a`));
            await worker.call('pay', { amount: 2 }, ofCase(`${long}-b`));
            const { jobs, writes } = await get(`cases/${long}-b`);
            expect([jobs, writes.map(summary)]).toEqual([[], ['pay, answered, 200']]);
            expect((await get(`writes/${writes[0].id}`)).attempts[0].calls[0].reply.body).toBe('{"amount":2}');
            expect(await get('cases/unknown')).toEqual({ jobs: [], writes: [] });
            for (const path of ['x?before=soon', 'x/job?job=%25', `x/step?job=${digest(1)}&step=%25`])
                expect((await ask(`/api/cases/${path}`)).status).toBe(400);
        });

        test('a case with many writes is paged, and none is passed over', async () => {
            const { worker, ofCase, get } = await serveOrders();
            for (let amount = 0; amount < 110; amount++) await worker.call('pay', { amount }, ofCase('many'));
            const latest = await get('cases/many');
            const earlier = await get(`cases/many?before=${latest.earlier}`);
            expect(earlier.earlier).toBeUndefined();
            expect(new Set([...latest.writes, ...earlier.writes].map(({ id }: any) => id)).size).toBe(110);
        });
    });

    describe('events', () => {
        test('are listed by trigger, state and id, newest first, over pages', async () => {
            const { worker, get, ask } = await serve({ triggers: TRIGGERS });
            const kindOf = (index: number): [string, string] => [
                ['shop', 'bank', 'gone'][index % 3]!,
                index % 2 ? 'ignored' : 'failed',
            ];
            await seedEvents(worker.runtime, 130, kindOf);
            for (const trigger of ['', 'bank', 'gone']) {
                for (const state of ['', 'failed', 'kept']) {
                    const found: string[] = [];
                    for (let after: string | undefined = ''; after !== undefined;) {
                        const page: any = await get(`events?trigger=${trigger}&state=${state}&after=${after}`);
                        found.push(...page.rows.map(({ eventId }: any) => eventId));
                        after = page.next?.id;
                    }
                    const wanted = Array.from({ length: 130 }, (_, index) => 129 - index).filter((index) =>
                        [trigger, state].every((given, part) => given === '' || given === kindOf(index)[part]),
                    );
                    expect(found).toEqual(wanted.map((index) => `evt-${index}`));
                }
            }
            expect((await get('events?search=evt-7&state=ignored')).rows).toMatchObject([{ node: 'bank' }]);
            expect((await ask('/api/events?state=lost')).status).toBe(400);
            expect((await get('events?trigger=shpo')).error).toContain('There is no trigger "shpo"');
            expect((await ask('/api/events/none')).status).toBe(404);
        });

        test('one is shown masked, dismissed and sent again, once, and each is logged', async () => {
            const { worker, get, post, responses } = await serve({ triggers: TRIGGERS });
            const body = '{"id":"evt-1","type":"order","password":"hunter2-hunter2","n":12345678901234567891}';
            const port = Number(new URL(worker.callbackUrl!).port);
            const sample = { body, headers: {}, query: { shop: 'north' } };
            await postSampleEvent(worker.runtime, 'shop', { user: '', settings: {} }, sample, port);
            const [{ id }] = (await get('events')).rows;
            expect(await get(`events/${id}`)).toMatchObject({
                state: 'pending',
                start: { topology: 'main', node: 'start' },
                query: [['shop', 'north']],
                message: { body: body.replace('hunter2-hunter2', '***') },
            });

            expect((await post(`events/${id}/dismiss`)).json.state).toBe('dismissed');
            const answers = await Promise.all([1, 2].map(() => post(`events/${id}/resend`, { state: 'dismissed' })));
            expect(answers.map(({ json }) => json.state ?? json.error).sort()).toEqual([
                expect.stringContaining('has changed since it was shown'),
                'pending',
            ]);
            expect((await post(`events/${id}/resend`)).status).toBe(400);
            expect((await post('triggers/shop/sample')).status).toBe(404);
            expect(actionsIn(worker.logs)).toMatchObject([
                { message: 'An operator dismissed an event.', node: 'shop', caseId: id },
                { message: 'An operator sent an event again.', node: 'shop', caseId: id },
            ]);
            expect(responses.join()).not.toContain('hunter2');
        });
    });

    describe('state', () => {
        const keysOf = ({ rows }: any) => rows.map(({ kind, node, key }: any) => `${kind} ${node} ${key}`.trim());
        const entry = (id: string) => `entries/${encodeURIComponent(id)}`;

        test('is searched by part of a name, or by the start of a key or an id, and never shows a token', async () => {
            const { worker, get } = await serve({});
            const ids = ['map:people:A-1', 'map:people:A-2', 'map:people:B-1', 'map:orders@ann:A-1', 'dedupe:seen:A-1'];
            for (const id of [...ids, 'state:audit', `state:audit-log:${digest('case-7')}`, 'token:A-1'])
                await worker.runtime.host.store.entries.set(id, '{}');
            const search = async (text: string, kind = '') =>
                keysOf(await get(`entries?${new URLSearchParams({ search: text, kind })}`));
            expect(await search('')).toHaveLength(7);
            expect(await search('A-1')).toEqual(['dedupe seen A-1', 'map orders A-1', 'map people A-1']);
            expect(await search('A-', 'map')).toEqual(['map orders A-1', 'map people A-1', 'map people A-2']);
            expect(await search('EOPL')).toHaveLength(3);
            expect(await search('map:people:B')).toEqual(['map people B-1']);
            expect(await search('case-7')).toEqual([`state audit-log ${digest('case-7')}`]);
            await worker.runtime.host.store.entries.set('cache:find:{"email":"ann@shop.example"}', '{}\n1');
            for (const text of ['ann@', '{"email":"a'])
                expect(await search(text)).toEqual(['cache find {"email":"ann@shop.example"}']);
            expect(await search('%')).toEqual([]);
        });

        test('pages reach every key, also past many names that have no match', async () => {
            const { worker, get } = await serve({});
            const ids = [
                ...Array.from({ length: 220 }, (_, index) => `map:a@user-${index}:other`),
                ...Array.from({ length: 120 }, (_, index) => `map:b${index % 2}:key-${index}`),
            ];
            await Promise.all(ids.map((id) => worker.runtime.host.store.entries.set(id, '1')));
            for (const [search, wanted] of [
                ['key-', ids.slice(220)],
                ['', ids],
            ] as const) {
                const found: string[] = [];
                for (let after: string | undefined = ''; after !== undefined;) {
                    const page: any = await get(`entries?${new URLSearchParams({ search, after })}`);
                    found.push(...page.rows.map(({ id }: any) => id));
                    after = page.next?.id;
                }
                expect(found).toEqual(wanted.toSorted());
            }
        });

        test('a reset lets a once key write again, and a late second reset is refused', async () => {
            const { worker, shop, get, post } = await serveOrders({}, ({ pay }) => (pay.once = { key: 'A-$(amount)' }));
            for (let sent = 0; sent < 2; sent++) await worker.call('pay', { amount: 5 });
            const path = entry('once:pay:A-5');
            const { version, value } = await get(path);
            expect([value.body, shop.counts.charges]).toEqual(['{"amount":5}', 1]);

            expect((await post(`${path}/reset`, { version: version.id })).status).toBe(200);
            await worker.call('pay', { amount: 5 });
            expect((await post(`${path}/reset`, { version: version.id })).status).toBe(409);
            expect((await post(`${path}/empty`)).status).toBe(400);
            await worker.call('pay', { amount: 5 });
            expect(shop.counts.charges).toBe(2);
            expect(actionsIn(worker.logs)).toMatchObject([
                { message: 'An operator reset an entry.', node: 'pay', caseId: 'A-5' },
            ]);
        });

        test('a reset leaves an entry that changes while the reset is under way', async () => {
            const { worker, get, post } = await serveOrders();
            const { entries } = worker.runtime.host;
            const [id, carryover] = ['watermark:list:a', 'carryover:watermark:list:a'];
            await Promise.all([entries.set(id, '1'), entries.set(carryover, '[]')]);
            const { version } = await get(entry(id));
            const remove = entries.delete.bind(entries);
            jest.spyOn(entries, 'delete').mockImplementationOnce(async (...given) => {
                await entries.set(id, '2');
                return remove(...given);
            });
            expect((await post(`${entry(id)}/reset`, { version: version.id })).status).toBe(409);
            expect([(await entries.get(id))?.value, (await entries.get(carryover))?.value]).toEqual(['2', '[]']);
        });

        test('a watermark that is named by its node alone is reset only as it was shown', async () => {
            const { worker, get, post } = await serveOrders();
            const [{ entries }, path] = [worker.runtime.host, entry('watermark:list')];
            const reset = async ({ version }: any) => (await post(`${path}/reset`, { version: version.id })).status;
            await entries.set('watermark:list:a', '1');
            const shown = await get(path);
            await entries.set('watermark:list:a', '2');
            expect([await reset(shown), await reset(await get(path))]).toEqual([409, 200]);
        });

        test('a cache whose keys hold a secret is shown masked, and can be emptied', async () => {
            const { worker, shop, get, post, responses } = await serveOrders({}, (effects) => {
                const url = effects.pay.implementation.arguments.url.replace('charges', 'people');
                const cache = { key: '$(env:SHOP_KEY)-$(name)' };
                effects.find = effect('Http.Get', { url }, { parameters: ['name'], cache });
            });
            for (const name of ['a', 'b', 'a']) await worker.call('find', { name });
            const { rows } = await get('entries?kind=cache');
            expect((await get(entry(rows[0].id))).value.body).toBe('{"id":"P-1","password":"***"}');
            expect((await post(`${entry(rows[0].id)}/empty`)).json).toEqual({ count: 2 });
            await worker.call('find', { name: 'a' });
            expect(shop.counts.people).toBe(3);
            expect(responses.join() + JSON.stringify(worker.logs)).not.toMatch(/hunter2|shop-key/);
        });
    });
}
