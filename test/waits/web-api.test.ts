import { closedUrl, startApi } from '../support/api';
import { oneEffect, problemsOf } from '../support/worker';
import { caseOf, notesOf, postJson, RESUME, send, skipAhead, startWaits } from './support';

const env = { EFFECTS_ENVIRONMENT: 'TEST' };
const start = (url: string, args: object = {}) => startWaits(oneEffect('WebApi', { url, ...args }), { env });

test("a task posts the specification's body, and takes Note and ExtendedInfo from the reply", async () => {
    const api = await startApi({ json: { Note: 'Assigned', ExtendedInfo: { Badge: 'Z1', Added: 1 } } });
    const worker = await start(`${api.url}/badge`, { authorization: 'Bearer private' });
    const message = { Badge: null, Id: 1554, Manager: true, Tags: ['a'], URL: 'mine' };
    const reply = await worker.call('e', message, { 'effect-notes': '["Earlier"]' });
    expect(api.requests[0]!.headers.authorization).toBe('Bearer private');
    const sent = JSON.parse(api.requests[0]!.body);
    expect(sent).toEqual({
        Environment: 'TEST',
        Metadata: {
            URL: `${api.url}/badge`,
            'Is Async': 'False',
            'Headers.Authorization': null,
            Badge: null,
            Id: '1554',
            Manager: 'True',
            Tags: '["a"]',
        },
        WorkflowInstanceID: expect.any(Number),
        WorkItemInstanceID: expect.any(Number),
    });
    expect([reply.json, notesOf(reply)]).toEqual([{ ...message, Badge: 'Z1', Added: 1 }, ['Earlier', 'Assigned']]);

    await worker.deliver(reply.sent);
    await worker.call('e', {}, { 'correlation-id': caseOf(reply) });
    const next = JSON.parse(api.requests[1]!.body);
    expect([api.requests.length, next.WorkflowInstanceID, Number.isSafeInteger(next.WorkItemInstanceID)]).toEqual([
        2,
        sent.WorkflowInstanceID,
        true,
    ]);
    expect(next.WorkItemInstanceID).not.toBe(sent.WorkItemInstanceID);
});

test('a trigger has no ids, and its reply changes nothing', async () => {
    const api = await startApi({ json: { Note: 'x', ExtendedInfo: { a: 2 } } });
    const reply = await (await start(api.url, { invocation: 'trigger' })).call('e', { a: 1 });
    expect(JSON.parse(api.requests[0]!.body)).toMatchObject({ WorkflowInstanceID: null, WorkItemInstanceID: null });
    expect([reply.json, notesOf(reply)]).toEqual([{ a: 1 }, []]);
});

test("a trigger's error is logged and the message goes on, unless a stanza takes it or no reply came", async () => {
    const args = {
        url: (await startApi({ status: 500, json: { ExtendedInfo: { a: 2 } } })).url,
        invocation: 'trigger',
    };
    const worker = await startWaits(oneEffect('WebApi', args));
    expect(await worker.call('e', { a: 1 })).toMatchObject({
        code: '0',
        body: '{"a":1}',
        headers: { 'effect-status': '500' },
    });
    expect(worker.logs.join()).toContain('trigger got status 500');
    const strict = await startWaits(oneEffect('WebApi', args, { outputs: [{ status: [200, 500] }] }));
    expect((await strict.call('e')).code).toBe('1006');
    expect((await (await start(await closedUrl(), { invocation: 'trigger' })).follow('e')).at(-1)!.code).toBe('1006');
});

test("an error's text or reason phrase is in the note, also for a redelivery", async () => {
    const api = await startApi((_request, response) => void response.writeHead(500, 'Printer offline').end('Tray 2'));
    const worker = await start(api.url);
    const reply = await worker.deliver((await worker.call('e')).sent);
    expect(notesOf(reply)).toEqual(['The Web API request failed with status 500: Printer offline: Tray 2']);
});

test('an error that a stanza lets pass goes on as the message with its data', async () => {
    const { url } = await startApi({ status: 409, json: { ExtendedInfo: { b: 2 } } });
    const worker = await startWaits(oneEffect('WebApi', { url }, { outputs: [{ status: [409], continuation: 'ok' }] }));
    expect((await worker.call('e', { a: 1 })).json).toEqual({ a: 1, b: 2 });
});

test('a reply that is no JSON object completes the task and changes nothing', async () => {
    const reply = await (await start((await startApi({ body: 'OK' })).url)).call('e', { a: 1 });
    expect(reply).toMatchObject({ code: '0', json: { a: 1 } });
});

test.each([false, true])('errors fail with a note, and their data is merged; async %s', async (isAsync) => {
    const failing = await startApi({
        status: 500,
        json: { Note: 'No badges', Message: 'Offline', ExtendedInfo: { a: 2 } },
    });
    const failed = await (await start(failing.url, { isAsync })).call('e', { a: 1 }, {}, ['on-fail']);
    expect([failed.headers['effect-outcome'], failed.json, notesOf(failed)]).toEqual([
        'fail',
        { a: 2 },
        ['No badges', 'The Web API request failed with status 500: Offline'],
    ]);

    const silent = await (await start((await startApi(() => undefined)).url, { isAsync, timeout: 0.1 })).call('e');
    expect([silent.headers['effect-outcome'], silent.headers['effect-uncertain'], notesOf(silent).length]).toEqual([
        'timeout',
        'true',
        1,
    ]);
    expect((await (await start(await closedUrl(), { isAsync })).call('e')).headers).toMatchObject({
        'result-code': '1001',
        'effect-status': '502',
    });
});

describe.each([undefined, RESUME])('an async task with resume %j', (resume) => {
    async function open() {
        const api = await startApi({ status: 202, json: { Note: 'Queued', ExtendedInfo: { job: 5 } } });
        const worker = await start(api.url, { isAsync: true, deadline: 'PT1M', resume });
        const first = await worker.call('e', { a: 1 });
        const { Metadata } = JSON.parse(api.requests[0]!.body);
        expect([first.headers['effect-outcome'], Metadata['Is Async']]).toEqual(['waiting', 'True']);
        const finish = async () => (resume ? worker.call('e', await worker.nextToken()) : worker.again(first));
        return { api, url: Metadata['Callback URL'], finish };
    }

    test('is completed by a report', async () => {
        const { url, finish } = await open();
        expect(await postJson(url, { Status: 'Done', Note: {}, ExtendedInfo: 1, Notes: 'x' })).toMatchObject({
            status: 400,
            keys: ['Status', 'Note', 'ExtendedInfo', 'Notes'],
        });
        expect([
            (await send(url)).status,
            (await send(url, 'POST', '{}')).status,
            (await postJson(url, '[')).status,
        ]).toEqual([405, 415, 400]);
        expect(
            (await postJson(url, { Status: 'Completed', Note: 'Printed', ExtendedInfo: { Badge: 'Z1' } })).status,
        ).toBe(200);
        expect((await postJson(url, { Status: 'In Error' })).status).toBe(409);
        const last = await finish();
        expect([last.code, last.json, notesOf(last)]).toEqual([
            '0',
            { a: 1, job: 5, Badge: 'Z1' },
            ['Queued', 'Printed'],
        ]);
    });

    test('fails on "In Error"', async () => {
        const { url, finish } = await open();
        await postJson(url, { Status: 'In Error', Note: 'Jammed', ExtendedInfo: { a: 2 } });
        const last = await finish();
        expect([last.headers['effect-outcome'], last.json, notesOf(last)]).toEqual([
            'fail',
            { a: 2, job: 5 },
            ['Queued', 'Jammed'],
        ]);
    });

    test('times out at its deadline without being sent again', async () => {
        const { api, finish } = await open();
        skipAhead(60_000);
        expect([await finish(), api.requests.length]).toMatchObject([{ code: '1006', json: { a: 1, job: 5 } }, 1]);
    });
});

describe('an async task counts as a wait', () => {
    const task = (url = 'http://127.0.0.1', more: object = {}) => ({
        implementation: { id: 'WebApi', arguments: { url, isAsync: true, ...more } },
    });
    const call = (id: string, url = 'http://127.0.0.1') => ({ implementation: { id, arguments: { url } } });

    test.each([undefined, RESUME])('as the step of a job, with resume %j', async (resume) => {
        const api = await startApi({ json: {} });
        const steps = [
            { id: 'reserved', ...call('Http.Post', `${api.url}/reserve`) },
            { id: 'task', effect: 'task' },
            { id: 'booked', ...call('Http.Post', `${api.url}/book`) },
        ];
        const effects = { task: task(`${api.url}/task`, { resume }), e: { steps, value: 'task' } };
        const worker = await startWaits({ effects });
        const first = await worker.call('e', { a: 1 });
        const url = JSON.parse(api.requests[1]!.body).Metadata['Callback URL'];
        await postJson(url, { Status: 'Completed', ExtendedInfo: { b: 2 } });
        const last = await (resume ? worker.call('e', await worker.nextToken()) : worker.again(first));
        expect([last.code, last.json]).toEqual(['0', { a: 1, b: 2 }]);
        expect(api.requests.map(({ path }) => path)).toEqual(['/reserve', '/task', '/book']);
    });

    test.each([
        ['a tool', { mcp: { tools: ['task'] } }, {}],
        ["a process's effect", { processes: { p: { on: ['Ended'], effect: 'task' } } }, {}],
        ['an undo', {}, { e: { steps: [{ id: 'a', ...call('Http.Post'), undo: { effect: 'task' } }] } }],
        ['reconciled', {}, { task: { ...task(), reconcile: { effect: 'f', found: 'true' } }, f: call('Http.Get') }],
        ['a login', { authentication: { a: { type: 'HttpTokenAuthenticator', tokenEffect: 'task' } } }, {}],
    ])('and so cannot be %s', (_, sections, effects) => {
        const problems = problemsOf({ effects: { task: task(), ...effects }, ...sections });
        expect(problems).toEqual([expect.stringMatching(/wait|at once/)]);
    });
});
