import { BUSY } from '../steps/support';
import { get, post, type Routes, startJob } from './support';

/** What jobs promise on every store. */
export function stepsContract(storeUrl: () => string | Promise<string>) {
    const start = async (configOf: (url: string) => object, routes?: Routes, env = {}) =>
        startJob(configOf, routes, { env: { EFFECTS_STORE: await storeUrl(), ...env } });

    const booking = (url: string, more: object = {}) => ({
        reserve: post(`${url}/reserve`, { sku: '$(sku)' }, { parameters: ['sku'] }),
        release: post(`${url}/release`, { sku: '$(sku)' }, { parameters: ['sku'] }),
        e: {
            parameters: ['lines', 'card'],
            steps: [
                {
                    id: 'reserved',
                    forEach: 'lines',
                    effect: 'reserve',
                    parameters: { sku: '$(item)' },
                    undo: { effect: 'release', parameters: { sku: '$(reserved.sku)' } },
                },
                { id: 'charged', ...post(`${url}/charge`, { card: '$(card)' }), ...more },
                { id: 'shipped', ...post(`${url}/ship`, { count: '$(=count(reserved))' }) },
            ],
        },
    });
    const ORDER = { lines: ['a', 'b'], card: 'x' };
    const RESERVED = ['/reserve {"sku":"a"}', '/reserve {"sku":"b"}'];
    const RELEASED = ['/release {"sku":"b"}', '/release {"sku":"a"}'];
    const [CHARGED, SHIPPED] = ['/charge {"card":"x"}', '/ship {"count":2}'];

    test('steps run in order, and a redelivery sends nothing and gives the same', async () => {
        const job = await start(booking);
        const reply = await job.call('e', ORDER);
        expect(reply).toMatchObject({ code: '0', json: { count: 2 } });
        expect(await job.deliver(reply.sent)).toMatchObject({ body: reply.body, headers: reply.headers });
        expect(job.shop.calls()).toEqual([...RESERVED, CHARGED, SHIPPED]);
    });

    test('deliveries of one message at the same time send each write once', async () => {
        const job = await start(booking);
        const { sent } = await job.call('e', { lines: [], card: 'x' });
        const copy = { ...sent, body: JSON.stringify(ORDER), headers: { ...sent.headers, 'process-id': 'other' } };
        const replies = await Promise.all(
            [1, 2, 3, 4].map(async () => {
                let reply = await job.deliver(copy);
                while (reply.code === '1001') reply = await job.again(reply);
                return reply;
            }),
        );
        expect(replies.map(({ body }) => body)).toEqual(Array(4).fill('{"count":2}'));
        expect(job.shop.calls().slice(2)).toEqual([...RESERVED, CHARGED, SHIPPED]);
    });

    test('a redelivery takes the path that the first read chose', async () => {
        const job = await start(
            (url) => ({
                e: {
                    steps: [
                        { id: 'found', ...get(`${url}/find`) },
                        { id: 'created', when: 'found = null', ...post(`${url}/create`, { id: '$(=uuid())' }) },
                        { id: 'updated', when: 'found != null', ...post(`${url}/update`, {}) },
                    ],
                    value: '(found ?? created).id',
                },
            }),
            { find: [{ json: null }, { json: { id: 'late' } }] },
        );
        const reply = await job.call('e');
        expect((await job.deliver(reply.sent)).body).toBe(reply.body);
        expect(job.shop.counts).toEqual({ find: 1, create: 1 });
        expect(reply.json).toBe(JSON.parse(job.shop.requests[1]!.body).id);
    });

    test('a repeat goes on from its step, and uses no attempt of the node', async () => {
        const job = await start(booking, { charge: [BUSY, BUSY, { json: {} }] });
        const replies = await job.follow('e', ORDER);
        expect(replies.map(({ code }) => code)).toEqual(['1001', '1001', '0']);
        expect(replies[0]!.headers['effect-reason']).toMatch(/^At step "charged": The reply had status 429/);
        expect(job.shop.calls()).toEqual([...RESERVED, CHARGED, CHARGED, CHARGED, SHIPPED]);
        for (const { sent } of replies) await job.deliver(sent);
        expect(job.shop.requests).toHaveLength(6);
    });

    test('a failure undoes the finished steps in reverse order, once, and takes the route of fail', async () => {
        const job = await start(booking, { charge: { status: 402, json: { error: 'declined' } } });
        const reply = await job.call('e', ORDER, {}, ['on-fail', 'next']);
        expect(reply.headers).toMatchObject({
            'force-target-queue': 'id-on-fail',
            'effect-status': '402',
            'effect-reason': expect.stringMatching(/^At step "charged": .*402.* undone\. \{"error":"declined"\}$/),
        });
        expect((await job.deliver(reply.sent)).headers).toEqual(reply.headers);
        expect(job.shop.calls()).toEqual([...RESERVED, CHARGED, ...RELEASED]);
    });

    test('after an undo, a retry starts afresh', async () => {
        const job = await start(booking, { charge: [{ status: 402 }, { json: {} }] });
        expect((await job.retry(await job.call('e', ORDER))).code).toBe('0');
        expect(job.shop.calls()).toEqual([...RESERVED, CHARGED, ...RELEASED, ...RESERVED, CHARGED, SHIPPED]);
    });

    test.each([['drop' as const], [{ status: 502 }]])(
        'nothing is undone after an uncertain step: %j',
        async (charge) => {
            const job = await start(booking, { charge });
            const reply = await job.call('e', ORDER, {}, ['on-fail', 'next']);
            expect(reply).toMatchObject({
                code: '1006',
                headers: { 'effect-uncertain': 'true', 'effect-outcome': 'timeout' },
            });
            expect(await job.uncertain()).toEqual(['e.charged']);
            await job.deliver(reply.sent);
            expect(job.shop.calls()).toEqual([...RESERVED, CHARGED]);

            const passed = await job.retry(reply, undefined, { 'effect-outcome': 'ok' });
            expect(passed.headers['effect-outcome']).toBe('ok');
            expect(job.shop.calls()).toEqual([...RESERVED, CHARGED, SHIPPED]);
        },
    );

    test('an undo that fails sends the message to the trash, and a retry undoes what is left', async () => {
        const job = await start(booking, {
            charge: { status: 402 },
            release: [{ json: {} }, { status: 400 }, { json: {} }],
        });
        const reply = await job.call('e', ORDER, {}, ['on-fail', 'next']);
        expect(reply.code).toBe('1006');
        expect(reply.headers['effect-reason']).toContain('Left to undo: step "reserved" (item 1).');
        expect((await job.retry(reply)).headers['force-target-queue']).toBe('id-on-fail');
        expect(job.shop.calls()).toEqual([...RESERVED, CHARGED, ...RELEASED, RELEASED[1]]);
    });

    const plain = (url: string) => ({
        e: {
            parameters: ['lines', { name: 'ref', mandatory: false, defaultValue: '$(=uuid())' }],
            steps: [
                { id: 'opened', ...post(`${url}/open`, { ref: '$(ref)' }) },
                { id: 'added', forEach: 'lines', ...post(`${url}/add`, { n: '$(item)' }) },
                { id: 'closed', ...post(`${url}/close`, { ref: '$(ref)', added: '$(=map(added, a => a.n))' }) },
            ],
        },
    });
    const refusing: Routes = {
        add: ({ body }) => (body.includes('bad') ? { status: 422 } : { json: JSON.parse(body) }),
    };

    test.each([
        [
            [1, 2, 3],
            [2, 3],
        ],
        [[1, 3], [3]],
        [[3, 1], [3]],
    ])('a retry goes on from the failed item, with the edited list %j', async (lines, sent) => {
        const job = await start(plain, refusing);
        const failed = await job.call('e', { lines: [1, 'bad', 3] });
        expect(failed.headers['effect-reason']).toMatch(/^At step "added" \(item 2\):/);
        const { ref } = JSON.parse(job.shop.requests[0]!.body);
        expect((await job.retry(failed, { lines })).json).toEqual({ ref, added: lines });
        expect(job.shop.calls().slice(3, -1)).toEqual(sent.map((n) => `/add {"n":${n}}`));
    });

    test('a retry reads again only what the edit has changed', async () => {
        const job = await start(
            (url) => ({
                e: {
                    steps: [
                        { id: 'fixed', ...get(`${url}/fixed`) },
                        { id: 'found', ...get(`${url}/find/$(this.name)`) },
                        { id: 'sent', ...post(`${url}/add`, { n: '$(this.name)' }) },
                    ],
                },
            }),
            refusing,
        );
        expect((await job.retry(await job.call('e', { name: 'bad' }), { name: 'good' })).json).toEqual({ n: 'good' });
        expect(job.shop.calls().slice(3)).toEqual(['/find/good', '/add {"n":"good"}']);
    });

    test.each([
        [{ steps: [{ id: 'bad', value: 'number("x")' }] }, '/reserve/release'],
        [{ steps: [], value: 'number("x")' }, '/reserve'],
    ])('a mistake goes to the trash whatever the routes say: %j', async ({ steps, ...more }, paths) => {
        const job = await start((url) => ({
            e: {
                steps: [{ id: 'made', ...post(`${url}/reserve`, {}), undo: post(`${url}/release`, {}) }, ...steps],
                ...more,
            },
        }));
        expect((await job.call('e', {}, {}, ['next', 'on-fail'])).code).toBe('1006');
        expect(job.shop.requests.map(({ path }) => path).join('')).toBe(paths);
    });

    test('a step that stops ends its item in a loop, and else the branch', async () => {
        const outputs = [{ status: 404, continuation: 'ok', result: 'stop' }, { status: 200 }];
        const steps = (url: string, name: string) => [
            { id: 'found', ...get(`${url}/find/$(${name})`, { outputs }) },
            { id: 'sent', ...post(`${url}/add`, { n: `$(${name})` }) },
        ];
        const job = await start(
            (url) => ({
                e: { steps: steps(url, 'this') },
                each: { steps: [{ id: 'all', forEach: 'this', steps: steps(url, 'item') }] },
            }),
            { find: ({ path }) => ({ status: path.endsWith('2') ? 404 : 200, json: {} }) },
        );
        expect((await job.call('each', [1, 2, 3])).json).toEqual([{ n: 1 }, null, { n: 3 }]);
        const { code, headers } = await job.call('e', 2);
        expect([code, headers['effect-reason'], job.shop.counts.add]).toEqual([
            '1003',
            'A step has ended the branch.',
            2,
        ]);
    });

    test('an edit that hides which items have run is refused', async () => {
        const job = await start(plain, refusing);
        const failed = await job.call('e', { lines: [1, 'bad', 3] });
        const refused = await job.retry(failed, { lines: [7, 8] });
        expect(refused.headers['effect-reason']).toContain('a write might be sent twice');
        expect(job.shop.requests).toHaveLength(3);
        expect((await job.retry(refused, { lines: [1, 2, 3] })).json.added).toEqual([1, 2, 3]);
        expect(job.shop.counts).toEqual({ open: 1, add: 4, close: 1 });
    });

    test('nested loops keep their shape', async () => {
        const job = await start((url) => ({
            e: {
                steps: [
                    {
                        id: 'groups',
                        forEach: 'this',
                        steps: [{ id: 'sent', forEach: 'item', ...post(`${url}/add`, { n: '$(item)' }) }],
                        value: 'map(sent, s => s.n)',
                    },
                ],
            },
        }));
        expect((await job.call('e', [[1, 2], [], [3, 4]])).json).toEqual([[1, 2], [], [3, 4]]);
        expect(job.shop.requests).toHaveLength(4);
    });

    const tolerant = (url: string, concurrency: number) => ({
        e: {
            steps: [
                {
                    id: 'sent',
                    forEach: 'this',
                    concurrency,
                    onFail: 'continue',
                    ...post(`${url}/add`, { n: '$(item)' }),
                },
            ],
            value: '{sent: sent, errors: errors}',
        },
    });

    test.each([1, 3])(
        'onFail lists the failures, and none for an item that a repeat mends (%i at a time)',
        async (width) => {
            const answers: any = { 1: [BUSY], 2: [{ status: 422, body: 'no' }], 3: ['drop'] };
            const job = await start((url) => tolerant(url, width), {
                add: ({ body }) => answers[JSON.parse(body).n]?.shift() ?? { json: JSON.parse(body) },
            });
            const reply = await job.last('e', [0, 1, 2, 3, 4]);
            expect(reply.json).toEqual({
                sent: [{ n: 0 }, { n: 1 }, null, null, { n: 4 }],
                errors: [
                    {
                        step: 'sent',
                        index: 2,
                        status: 422,
                        reason: expect.stringMatching(/422.* no$/),
                        uncertain: false,
                    },
                    { step: 'sent', index: 3, status: 502, reason: expect.any(String), uncertain: true },
                ],
            });
            expect(reply.headers).toMatchObject({ 'result-code': '0', 'effect-uncertain': 'true' });
            expect(job.shop.requests).toHaveLength(6);
        },
    );

    test.each([1, 7])('a loop that takes many deliveries sends each item once (%i at a time)', async (width) => {
        let [running, most] = [0, 0];
        const refused = new Set<number>();
        const job = await start((url) => tolerant(url, width), {
            async add({ body }) {
                most = Math.max(most, ++running);
                await new Promise((resolve) => setImmediate(resolve));
                running--;
                const { n } = JSON.parse(body);
                return n % 50 === 49 && refused.size < refused.add(n).size ? BUSY : { json: n };
            },
        });
        const items = Array.from({ length: 600 }, (_, n) => n);
        const replies = await job.follow('e', items);
        expect(replies.at(-1)!.json).toEqual({ sent: items, errors: [] });
        expect(replies.length).toBeGreaterThan(1);
        expect(Math.max(...replies.map(({ headers }) => headers['effect-progress'].length))).toBeLessThan(400 * width);
        await job.deliver(replies[1]!.sent);
        expect([job.shop.requests.length, most <= width]).toEqual([612, true]);
    });

    test('an undo frees the key of its step, but leaves the write of another message alone', async () => {
        const job = await start(
            (url) => ({
                create: post(`${url}/create`, {}, { once: { key: 'k' } }),
                e: {
                    steps: [
                        { id: 'made', effect: 'create', undo: post(`${url}/remove`, {}) },
                        { id: 'used', ...post(`${url}/use`, {}) },
                    ],
                },
            }),
            { use: [{ status: 400 }, { json: {} }, { status: 400 }] },
        );
        for (let run = 0; run < 3; run++) await job.call('e');
        expect(job.shop.requests.map(({ path }) => path).join('')).toBe('/create/use/remove/create/use/use');
    });

    const syncing = (url: string) => ({
        e: {
            steps: [
                {
                    id: 'orders',
                    ...get(`${url}/orders?since=$(watermark)&page=$(page)`),
                    split: '',
                    paging: { type: 'page' },
                    watermark: { field: 'at', initial: '2020-01-01T00:00:00Z' },
                },
                { id: 'mailed', ...post(`${url}/mail`, { ids: '$(=map(orders, o => o.id))' }) },
            ],
        },
    });

    test('a list is one value, and its watermark moves only when the node has ended ok', async () => {
        const all = [1, 2, 3].map((id) => ({ id, at: `2021-01-0${id}T00:00:00Z` }));
        const job = await start(syncing, {
            orders: ({ query }) => ({
                json: all.filter(({ at }) => at > query.since!).slice((+query.page! - 1) * 2, +query.page! * 2),
            }),
            mail: ({ body }) => (job.shop.counts.mail === 1 ? { status: 400 } : { json: JSON.parse(body) }),
        });
        expect((await job.call('e')).code).toBe('1006');
        const reply = await job.call('e');
        expect(reply.json).toEqual({ ids: [1, 2, 3] });
        expect((await job.deliver(reply.sent)).json).toEqual({ ids: [1, 2, 3] });
        expect((await job.call('e')).json).toEqual({ ids: [] });
    });

    const paying = (otherwise?: string) => (url: string) => ({
        find: get(`${url}/find?ref=$(ref)`, { parameters: ['ref'], cache: {} }),
        e: post(
            `${url}/charge`,
            { ref: '$(ref)' },
            {
                parameters: ['ref'],
                retry: { attempts: 2 },
                reconcile: { effect: 'find', found: 'count(this.data) > 0', value: 'this.data[0]', otherwise },
            },
        ),
    });
    const [NONE, FOUND] = [{ json: { data: [] } }, { json: { data: [{ id: 'ch_1' }] } }];

    test.each([['drop' as const], [{ status: 500 }], [{ status: 504 }]])(
        'a write that is found after %j is ok',
        async (charge) => {
            const job = await start(paying(), { charge, find: [NONE, FOUND, NONE] });
            const replies = await job.follow('e', { ref: 'r' });
            expect(replies.map(({ code }) => code)).toEqual(['1001', '0']);
            expect([replies[1]!.json, replies[1]!.headers['effect-uncertain']]).toEqual([{ id: 'ch_1' }, undefined]);
            for (const { sent } of replies) expect((await job.deliver(sent)).body).toBe(replies[1]!.body);
            expect([job.shop.counts, await job.uncertain()]).toEqual([{ charge: 1, find: 2 }, []]);
        },
    );

    test.each([
        [undefined, NONE, 'timeout', 1, ['e']],
        ['fail', NONE, 'fail', 1, []],
        ['resend', NONE, 'ok', 2, []],
        ['resend', { status: 404 }, 'timeout', 1, ['e']],
        ['fail', { json: { data: 1 } }, 'timeout', 1, ['e']],
    ])('otherwise %s, after the look-up gave %j', async (otherwise, find, outcome, charges, listed) => {
        const job = await start(paying(otherwise), { charge: ['drop', { json: {} }], find });
        const replies = await job.follow('e', { ref: 'r' });
        for (const { sent } of replies.slice(1)) await job.deliver(sent);
        const { headers } = replies.at(-1)!;
        expect([headers['effect-outcome'], headers['effect-uncertain']]).toEqual([outcome, listed[0] && 'true']);
        expect([job.shop.counts, await job.uncertain()]).toEqual([{ charge: charges, find: 2 }, listed]);
    });

    test('a refusal is not reconciled', async () => {
        const job = await start(paying(), { charge: { status: 402 } });
        expect((await job.last('e', { ref: 'r' })).headers['effect-outcome']).toBe('fail');
        expect(job.shop.counts).toEqual({ charge: 1 });
    });

    test('a step that is reconciled lets the job go on', async () => {
        const reconcile = { effect: 'find', parameters: { ref: '$(card)' }, found: 'count(this.data) > 0' };
        const job = await start((url) => ({ ...booking(url, { reconcile }), find: paying()(url).find }), {
            charge: 'drop',
            find: [NONE, FOUND],
        });
        expect((await job.last('e', ORDER)).code).toBe('0');
        expect(job.shop.calls()).toEqual([...RESERVED, CHARGED, '/find?ref=x', '/find?ref=x', SHIPPED]);
        expect(await job.uncertain()).toEqual([]);
    });
}
