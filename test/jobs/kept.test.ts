import type { StoredEntries } from '../../src/store/entries';
import { DAY_MS } from '../../src/store/retention';
import { postForm, receive, RESUME, startWaits } from '../waits/support';
import { get, post, type Routes, startJob, startShop } from './support';

const REFUSED = { status: 402 };
const OK = { json: {} };
const KEEP = { 'effect-outcome': 'ok' };

/** Each hold has an id of its own, and the first charges are refused. */
function routes(refusals = 1): Routes {
    let id = 0;
    return { hold: () => ({ json: { id: ++id } }), charge: [...Array(refusals).fill(REFUSED), OK] };
}

const parts = (url: string) => ({
    held: { id: 'held', ...post(`${url}/hold`, 0), undo: post(`${url}/release`, '$(held.id)') },
    mailed: (json: unknown, more: object = {}) => ({ id: 'mailed', ...post(`${url}/mail`, json, more) }),
    charged: { id: 'charged', ...post(`${url}/charge`, 0) },
});
type Parts = ReturnType<typeof parts>;

const start = (stepsOf: (own: Parts, url: string) => object[], given = routes(), more: object = {}) =>
    startJob((url) => ({ e: { steps: stepsOf(parts(url), url), ...more } }), given);
const mails = ({ shop }: Awaited<ReturnType<typeof start>>) => shop.calls().filter((call) => call.startsWith('/mail'));

describe('a write with no undo, in a retry after an undo,', () => {
    test('keeps its reply through edits, redeliveries and further undos', async () => {
        const job = await start(({ held, mailed, charged }) => [mailed('$(this)'), held, charged], routes(2), {
            value: '[mailed, held.id]',
        });
        const failed = await job.call('e', [1]);
        expect(failed.headers['effect-reason']).toContain('are undone, apart from those with no undo.');
        const second = await job.retry(failed, [2]);
        await job.deliver(second.sent);
        expect((await job.retry(second, [3])).json).toEqual([[1], 3]);
        expect(job.shop.counts).toEqual({ mail: 1, hold: 3, charge: 3, release: 2 });
    });

    test('keeps the reads and the random ids that led to it', async () => {
        const job = await start(
            ({ held, mailed, charged }, url) => [
                { id: 'found', ...get(`${url}/find`) },
                { id: 'own', value: 'uuid()' },
                { when: 'found = null', ...mailed(['$(ref)', '$(own)']) },
                { id: 'updated', when: 'found != null', ...post(`${url}/update`, 0) },
                held,
                charged,
            ],
            { ...routes(), find: [{ json: null }, OK] },
            { parameters: [{ name: 'ref', defaultValue: '$(=uuid())' }], value: '[mailed, [ref, own]]' },
        );
        const [sent, now] = (await job.retry(await job.call('e'))).json;
        expect([now, job.shop.counts]).toEqual([sent, { find: 1, mail: 1, hold: 2, charge: 2, release: 1 }]);
    });

    test.each([{ key: '$(ref)' }, { key: '$(CaseId)', ttl: 'PT1H' }])('is kept with once %j', async (once) => {
        const job = await start(({ held, mailed, charged }) => [mailed(0, { once }), held, charged], routes(), {
            parameters: [{ name: 'ref', defaultValue: '$(=uuid())' }],
        });
        const failed = await job.call('e');
        await (job.runtime.host.entries as StoredEntries).prune(Date.now() + DAY_MS);
        expect([(await job.retry(failed)).code, mails(job)]).toEqual(['0', ['/mail 0']]);
    });

    test('is not joined by the failed write that it stood in for', async () => {
        const job = await start(
            ({ held, mailed, charged }, url) => [
                { id: 'texted', onFail: 'continue', ...post(`${url}/sms`, 0) },
                { when: 'texted = null', ...mailed(0) },
                held,
                charged,
            ],
            { ...routes(), sms: [REFUSED, OK] },
        );
        expect((await job.retry(await job.call('e'))).code).toBe('0');
        expect(job.shop.counts).toMatchObject({ sms: 1, mail: 1 });
    });

    test('is still known after a wait that outlasts the trash', async () => {
        const shop = await startShop({ ...routes(), check: [REFUSED, OK] });
        const { held, mailed } = parts(shop.url);
        const checked = { id: 'checked', ...post(`${shop.url}/check`, 0) };
        const steps = [mailed(0), held, checked, { id: 'asked', ...receive({ resume: RESUME, deadline: 'P90D' }) }];
        const job = await startWaits({ effects: { e: { steps } } });
        expect((await job.again(await job.call('e'))).code).toBe('1003');
        await job.runtime.host.store.steps.prune(Date.now() + 60 * DAY_MS);
        await postForm(job.lastUrl(), { pages: '1' });
        const { code } = await job.call('e', await job.nextToken());
        expect([code, shop.counts]).toEqual(['0', { mail: 1, hold: 2, check: 2, release: 1 }]);
    });

    test('may be a wait, which is not opened again', async () => {
        const shop = await startShop(routes());
        const { held, charged } = parts(shop.url);
        const steps = [{ id: 'asked', ...receive({ resume: RESUME }) }, held, charged];
        const job = await startWaits({ effects: { e: { steps, value: '[asked.pages, held.id]' } } });
        await job.call('e');
        await postForm(job.lastUrl(), { pages: '7' });
        expect((await job.again(await job.call('e', await job.nextToken()))).json).toEqual([7, 2]);
    });

    test('is found in a long loop whose list was edited, beside steps that are undone', async () => {
        const job = await start(({ held, mailed, charged }) => [
            { id: 'each', forEach: 'this', steps: [held, mailed('$(item)')] },
            charged,
        ]);
        const list = [...Array(40).keys()];
        expect((await job.retry(await job.call('e', list), list.slice(1))).code).toBe('0');
        expect([mails(job), job.shop.counts.hold]).toEqual([list.map((n) => `/mail ${n}`), 79]);
    });

    test('is kept where the step with the undo around it had not finished, and sent again where it had', async () => {
        const job = await start(
            ({ held, mailed, charged }, url) => [
                held,
                { id: 'all', steps: [mailed(0), { id: 'sealed', ...post(`${url}/seal`, 0) }], undo: post(url, 0) },
                charged,
            ],
            { ...routes(), seal: [REFUSED, OK] },
        );
        const second = await job.retry(await job.call('e'));
        expect(job.shop.counts).toMatchObject({ mail: 1, charge: 1 });
        expect([(await job.retry(second)).code, job.shop.counts.mail]).toEqual(['0', 2]);
    });

    test.each<[string, (own: Parts) => object[][]]>([
        ['has finished', ({ held, mailed, charged }) => [[held, mailed(0)], [charged]]],
        ['has failed', ({ mailed, charged }) => [[mailed(0), charged], []]],
        ['was undone itself', ({ held, mailed, charged }) => [[mailed(0), held, charged], []]],
    ])('is kept in an inner job that %s', async (_, stepsOf) => {
        const job = await startJob((url) => {
            const [inner, after] = stepsOf(parts(url));
            const steps = [parts(url).held, { id: 'own', effect: 'inner' }, ...after!];
            return { inner: { steps: inner }, e: { steps } };
        }, routes(2));
        const reply = await job.retry(await job.retry(await job.call('e')));
        expect([reply.code, job.shop.counts.mail, job.shop.counts.charge]).toEqual(['0', 1, 3]);
        expect(job.shop.counts.release).toBe((job.shop.counts.hold! * 2) / 3);
    });
});

describe("a write that read an undone step's value", () => {
    const noted = (url: string) => ({ id: 'noted', ...post(`${url}/note`, '$(held.id)') });
    const shapes: [string, (own: Parts) => object[]][] = [
        ['directly', ({ mailed }) => [mailed('$(held.id)')]],
        ['through a value', ({ mailed }) => [{ id: 'n', value: 'held.id' }, mailed('$(n)')]],
        ['as an item', ({ mailed }) => [{ forEach: '[held.id]', ...mailed('$(item)') }]],
        ['in an inner job', () => [{ id: 'own', effect: 'inner', parameters: { n: '$(held.id)' } }]],
    ];

    describe.each([
        [{}, ['/mail 1', '/mail 2']],
        [KEEP, ['/mail 1']],
    ])('waits for an operator, who sets %j', (headers, sent) => {
        test.each(shapes)('%s', async (_, stepsOf) => {
            const job = await startJob((url) => {
                const own = parts(url);
                const noted = { id: 'noted', ...post(`${url}/note`, 0), undo: post(`${url}/erase`, 0) };
                return {
                    inner: { parameters: ['n'], steps: [noted, own.mailed('$(n)')] },
                    e: { steps: [own.held, ...stepsOf(own), own.charged] },
                };
            }, routes());
            const asked = await job.retry(await job.call('e'));
            expect(asked.headers['effect-reason']).toContain('At step "mailed": It has no undo, and was sent with');
            await job.deliver(asked.sent);
            expect([asked.code, mails(job)]).toEqual(['1006', ['/mail 1']]);
            expect([(await job.retry(asked, undefined, headers)).code, mails(job)]).toEqual(['0', sent]);
            expect(job.shop.counts).toMatchObject({ hold: 2, release: 1 });
        });
    });

    test.each<[string, (own: Parts, url: string) => object, unknown]>([
        ['a list of steps', ({ mailed }, url) => ({ steps: [mailed(0), noted(url)] }), [0, 2]],
        ['a loop', ({ mailed }, url) => ({ forEach: 'this', steps: [mailed('$(item)'), noted(url)] }), [[6, 2]]],
    ])('is sent again without the others in %s', async (_, stepOf, value) => {
        const job = await start(
            (own, url) => [own.held, { id: 'all', ...stepOf(own, url), value: '[mailed, noted]' }, own.charged],
            routes(),
            { value: 'all' },
        );
        const asked = await job.retry(await job.call('e', [5, 6]), [6]);
        expect(asked.headers['effect-reason']).toContain('At step "all/noted"');
        const before = job.shop.counts.note!;
        expect((await job.retry(asked)).json).toEqual(value);
        expect(job.shop.counts).toMatchObject({ mail: before, note: before + 1 });
    });

    test('is sent for each item of a list that has become another', async () => {
        const job = await start(({ held, mailed, charged }) => [
            held,
            { id: 'each', forEach: 'if held.id = 1 then [1] else [2, 3]', steps: [mailed('$(item)')] },
            charged,
        ]);
        const { code } = await job.retry(await job.retry(await job.call('e')));
        expect([code, mails(job)]).toEqual(['0', ['/mail 1', '/mail 2', '/mail 3']]);
    });

    test('waits for an operator also where that step had failed, and has now succeeded', async () => {
        const job = await start(
            ({ held, mailed, charged }, url) => [
                held,
                { id: 'extra', onFail: 'continue', ...post(`${url}/extra`, 0), undo: post(url, 0) },
                mailed('$(extra.id?)'),
                charged,
            ],
            { ...routes(), extra: [REFUSED, { json: { id: 1 } }] },
        );
        expect((await job.retry(await job.call('e'))).headers['effect-reason']).toContain('At step "mailed"');
    });

    test.each([
        [{ idempotent: true }, ['/mail 1', '/mail 2']],
        [{ once: { key: '$(held.id)' } }, ['/mail 1', '/mail 2']],
        [{ once: { key: '$(CaseId)' } }, ['/mail 1']],
    ])('needs no operator with %j', async (more, sent) => {
        const job = await start(({ held, mailed, charged }) => [held, mailed('$(held.id)', more), charged]);
        expect([(await job.retry(await job.call('e'))).code, mails(job)]).toEqual(['0', sent]);
    });
});
