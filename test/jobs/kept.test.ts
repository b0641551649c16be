import { get, post, type Routes, startJob } from './support';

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

    test.each([
        [{ idempotent: true }, ['/mail 1', '/mail 2']],
        [{ once: { key: '$(held.id)' } }, ['/mail 1', '/mail 2']],
        [{ once: { key: '$(CaseId)' } }, ['/mail 1']],
    ])('needs no operator with %j', async (more, sent) => {
        const job = await start(({ held, mailed, charged }) => [held, mailed('$(held.id)', more), charged]);
        expect([(await job.retry(await job.call('e'))).code, mails(job)]).toEqual(['0', sent]);
    });
});
