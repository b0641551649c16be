import { DAY_MS } from '../../src/store/retention';
import { startApi } from '../support/api';
import { eventually } from '../support/cleanup';
import { awaiting, KEY, postForm, postJson, receive, RESUME, startWaits, webhook } from './support';

const EVENTS = ['Started', 'EventReceived', 'EventProcessed', 'Exception', 'Ended'];
const around = (processes: object) => ({
    processes,
    pipelines: { all: { processes: Object.keys(processes), operations: ['wait'] } },
});

test.each([undefined, RESUME])(
    'a wait with two callbacks raises each event in order, with resume %j',
    async (resume) => {
        const worker = await startWaits({
            effects: { wait: receive({ resume }) },
            ...around({
                count: {
                    on: EVENTS,
                    state: { events: 'if state.events = null then 1 else state.events + 1' },
                    set: { events: 'state.events' },
                },
                mark: { on: ['Started'], set: { marked: 'true' } },
                mask: { on: ['EventReceived'], remove: ['text'] },
            }),
        });
        const first = await worker.call('wait', { id: 1 });
        const saved = await postForm(worker.lastUrl(), { text: 'private', saveOnly: 'true' });
        expect(saved).toMatchObject({ status: 200, text: '{"events":3}' });
        const polled = resume ? first : await worker.again(first);
        await postForm(worker.lastUrl(), { pages: '2' });
        const last = await (resume ? worker.call('wait', await worker.nextToken()) : worker.again(polled));
        expect(last.json).toEqual({ id: 1, marked: true, pages: 2, events: 6 });
        const raised = worker.observations.flatMap((seen) => (seen.type === 'event' ? seen.event : []));
        expect(raised).toEqual([
            'Started',
            'EventReceived',
            'EventProcessed',
            'EventReceived',
            'EventProcessed',
            'Ended',
        ]);
    },
);

test.each(['start', 'placed', 'job', 'inline'])(
    'a pipeline that names only the awaited effect wraps the awaiting node: %s',
    async (node) => {
        const api = await startApi({ json: {} });
        const { effects } = awaiting(api.url, { parse: true });
        const worker = await startWaits({
            effects: {
                ...effects,
                job: { steps: [{ id: 'paid', effect: 'start' }] },
                inline: { steps: [{ id: 'paid', ...effects.start }] },
            },
            activities: { placed: { effect: 'start' } },
            ...around({
                early: { on: ['EventReceived'], remove: ['card'] },
                late: { on: ['Ended'], remove: ['..cpr'] },
            }),
        });
        const first = await worker.call(node);
        await postJson(worker.lastUrl(), { card: 1, cpr: 2, sum: 3 });
        expect((await worker.again(first)).json.payment).toEqual({ sum: 3 });
    },
);

test("processes see a webhook's JSON as a structure", async () => {
    const worker = await startWaits({
        effects: { wait: webhook({ key: KEY }) },
        ...around({ mask: { on: ['EventReceived'], remove: ['card'] } }),
    });
    for (const [sent, kept] of [
        ['{"card": 1, "sum": 2}', '{"sum":2}'],
        ['{ "sum": 2 }', '{ "sum": 2 }'],
    ]) {
        const first = await worker.call('wait');
        await postJson(worker.lastUrl(), sent);
        expect((await worker.again(first)).json).toEqual({ payment: kept });
    }
});

describe.each(['EventReceived', 'EventProcessed'])('a process that fails on %s', (event) => {
    const audited = (url: string) => ({
        effects: {
            wait: receive(),
            audit: { implementation: { id: 'Http.Post', arguments: { url, json: '$(this)' } } },
        },
        ...around({ audit: { on: [event], effect: 'audit' } }),
    });

    test('refuses the callback and stores nothing, and the retry goes through', async () => {
        const api = await startApi([{ status: 500 }, {}]);
        const worker = await startWaits(audited(api.url));
        const first = await worker.call('wait');
        expect((await postForm(worker.lastUrl(), { pages: '1' })).status).toBe(500);
        expect((await worker.again(first)).code).toBe('1001');
        expect((await postForm(worker.lastUrl(), { pages: '1' })).status).toBe(200);
        expect([(await worker.again(first)).json, api.requests.length]).toEqual([{ pages: 1 }, 2]);
    });

    test("does not send an uncertain effect again for the caller's retry", async () => {
        const api = await startApi((_request, response) => void response.destroy());
        const worker = await startWaits(audited(api.url));
        await worker.call('wait');
        for (let round = 0; round < 3; round++)
            expect((await postForm(worker.lastUrl(), { pages: '1' })).status).toBe(500);
        expect(api.requests).toHaveLength(1);
    });
});

test('the body that Started left is not stored for a year beside a parked wait', async () => {
    const worker = await startWaits({
        effects: { wait: receive({ resume: RESUME, deadline: 'P99D' }) },
        ...around({ mark: { on: ['Started'], set: { marked: 'true' } } }),
    });
    const { store } = worker.runtime.host;
    const written = jest.spyOn(store.steps, 'commit');
    await worker.call('wait', { id: 1 });
    const { journal } = written.mock.calls[0]![0][0]!;
    await store.steps.prune(Date.now() + 36 * DAY_MS);
    expect(await store.steps.load(journal)).toEqual([]);
    await postForm(worker.lastUrl(), { pages: '2' });
    expect((await worker.call('wait', await worker.nextToken())).json).toEqual({ id: 1, marked: true, pages: 2 });
});

test.each([{ set: { ref: 'uuid()' } }, {}])(
    "a job's step that is parked for months raises Started once, with %j",
    async (changes) => {
        const api = await startApi();
        const worker = await startWaits({
            effects: {
                wait: receive({ resume: RESUME, deadline: 'P99D' }),
                job: { steps: [{ id: 'asked', effect: 'wait' }] },
                audit: { implementation: { id: 'Http.Post', arguments: { url: api.url, json: '$(this)' } } },
            },
            ...around({ audit: { on: ['Started'], ...changes, effect: 'audit' } }),
        });
        const { store } = worker.runtime.host;
        const released = jest.spyOn(store.steps, 'release');
        await worker.call('job', { id: 1 });
        await store.steps.prune(Date.now() + 60 * DAY_MS);
        await store.ledger.prune(Date.now() + 60 * DAY_MS);
        await postForm(worker.lastUrl(), { pages: '2' });
        const { json } = await worker.call('job', await worker.nextToken());
        expect(api.requests.map(({ body }) => ({ ...JSON.parse(body), pages: 2 }))).toEqual([json]);
        // The step's own records, and the job's.
        expect(new Set(released.mock.calls.map(([journal]) => journal)).size).toBe(2);
    },
);

describe('an early callback', () => {
    const post = (url: string) => ({ implementation: { id: 'Http.Post', arguments: { url } } });
    const wait = receive({ caseId: '$(this.id)', acceptEarly: 'PT1H' });

    test('that is refused, and sent again once its case waits, makes no write twice', async () => {
        const [audit, check] = [await startApi(), await startApi([{ status: 400 }, {}])];
        const worker = await startWaits({
            effects: { wait, audit: post(audit.url), check: post(check.url) },
            ...around({
                audit: { on: ['EventReceived'], effect: 'audit' },
                check: { on: ['EventProcessed'], effect: 'check' },
            }),
        });
        const callBack = async () => (await postForm(worker.urlFor('7'), { pages: '1' })).status;
        expect(await callBack()).toBe(500);
        const first = await worker.call('wait', { id: 7 });
        expect([await callBack(), (await worker.again(first)).code, audit.requests.length]).toEqual([200, '0', 1]);

        await worker.call('wait', { id: 7 });
        expect([await callBack(), audit.requests.length]).toEqual([200, 2]);
    });

    test("whose copy is held up by a process does not end the case's next wait", async () => {
        let release!: () => void;
        const held = new Promise<void>((resolve) => (release = resolve));
        const api = await startApi(async () => (api.requests.length === 1 && (await held), { json: {} }));
        const look = { implementation: { id: 'Http.Get', arguments: { url: api.url } } };
        const worker = await startWaits({
            effects: { wait, look },
            ...around({ look: { on: ['EventReceived'], effect: 'look' } }),
        });
        const callBack = async () => (await postForm(worker.urlFor('7'), { pages: '1' })).status;
        const copy = callBack();
        await eventually(() => api.requests[0]);
        expect([await callBack(), (await worker.call('wait', { id: 7 })).code]).toEqual([200, '0']);
        release();
        expect([await copy, (await worker.call('wait', { id: 7 })).code]).toEqual([409, '1001']);
    });
});
