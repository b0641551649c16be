import { defineProcess } from '../../src/runtime/pipelines/define';
import { coded } from '../steps/support';
import { startApi } from '../support/api';
import { tempFolder } from '../support/cleanup';
import { startServe } from '../support/cli';
import { COUNTING, countOnTwoReplicas } from '../support/counting';
import { freshSqliteUrl } from '../support/stores';
import { bridgeTo, oneEffect, problemsOf, startEffects } from '../support/worker';

const around = (processes: object, effects: object = {}) => ({
    effects: { ...oneEffect('Const', { message: '$(this)' }).effects, ...effects },
    processes,
    pipelines: { p: { processes: Object.keys(processes), operations: ['e'] } },
});

test.each([
    [{ set: { a: 'b', b: 'a' } }, '{"a":1,"b":9007199254740993}', '{"a":9007199254740993,"b":1}'],
    [{ set: { 'customer.name': 'name' }, remove: ['name'] }, '{"name":"A"}', '{"customer":{"name":"A"}}'],
    [{ set: { this: '{ old: this }' } }, '{"a":1}', '{"old":{"a":1}}'],
    [{ remove: ['people.cpr'] }, '{"people":[{"cpr":1},[{"cpr":2}]],"cpr":3}', '{"people":[{},[{}]],"cpr":3}'],
    [{ remove: ['..cpr'] }, '{"a":[{"b":{"cpr":1}}],"cpr":3}', '{"a":[{"b":{}}]}'],
    [
        { when: 'land = "DK"', remove: ['cpr'] },
        '[{"land":"DK","cpr":1},{"land":"SE","cpr":2}]',
        '[{"land":"DK"},{"land":"SE","cpr":2}]',
    ],
    [
        { when: 'land = "DK"', remove: ['cpr'] },
        '[[{"land":"SE","cpr":1}],[{"land":"DK","cpr":2}]]',
        '[[{"land":"SE","cpr":1}],[{"land":"DK"}]]',
    ],
    [{ remove: ['..cpr'] }, '{"raw":"{\\"cpr\\": 1, \\"a\\": 2}"}', '{"raw":"{\\"a\\":2}"}'],
    [{ when: 'version = 1', set: { a: '1' } }, '{"version":2}', '{"version":2}'],
])('%j turns %s into %s', async (process, input, output) => {
    const worker = await startEffects(around({ p: { on: ['Ended'], ...process } }));
    expect((await worker.call('e', input)).body).toBe(output);
});

const asText = JSON.stringify;

test.each([
    ['..cpr', asText({ Message: asText({ cpr: 1, a: 2 }) }), asText({ Message: '{"a":2}' })],
    ['..løn', String.raw`{"l\u00f8n": 1, "a": 2}`, '{"a":2}'],
    ['raw.cpr', '{"cpr": 1, "a": 2}', '{"a":2}'],
    ['..cpr', String.raw`{"a": "\u00f8" }`, String.raw`{"a": "\u00f8" }`],
    ['..cpr', 'Send the cpr: now, by https://a.example/?cpr=', 'Send the cpr: now, by https://a.example/?cpr='],
    ['..cpr', 'a=2&cpr=1', undefined],
    ['..cpr', '<person cpr="1"/>', undefined],
    ['raw.cpr', '<cpr>1</cpr>', undefined],
])('removing %s from a field with the text %s leaves %s', async (path, raw, left) => {
    const worker = await startEffects(around({ p: { on: ['Ended'], remove: [path] } }));
    const { code, json } = await worker.call('e', { raw });
    expect(code === '1006' ? undefined : json.raw).toBe(left);
});

test('a process may name the user of the following nodes, but not steer the run', async () => {
    const setting = async (name: string) =>
        (await startEffects(around({ p: { on: ['Ended'], setHeaders: { [name]: 'who' } } }))).call('e', { who: 'x' });
    expect(await setting('user')).toMatchObject({ code: '0', headers: { user: 'x' } });
    expect(await setting('cursor')).toMatchObject({ code: '1006' });
});

test('processes run in order, each on the message that the last one left', async () => {
    const slow = defineProcess({
        name: 'slow',
        on: ['Started'],
        async run(event) {
            await new Promise((resolve) => setTimeout(resolve, 20));
            (event.body as any).trail += 'b';
        },
    });
    const append = (letter: string) => ({ on: ['Started'], set: { trail: `trail + "${letter}"` } });
    const config = {
        ...around({ a: append('a'), c: append('c') }),
        pipelines: {
            one: { processes: ['a', 'slow'], operations: ['e'] },
            two: { processes: ['c', 'a'], operations: ['*'] },
        },
    };
    expect((await (await startEffects(config, { extensions: [slow] })).call('e', { trail: '' })).json).toEqual({
        trail: 'abc',
    });
});

test('a mask refuses a body that it cannot read, and no process may change the ids', async () => {
    const text = { e: { implementation: { id: 'Const', arguments: { message: '<cpr>1</cpr>' } } } };
    const masking = await startEffects(around({ mask: { on: ['Ended'], remove: ['cpr'] } }, text));
    expect(await masking.call('e')).toMatchObject({ code: '1006', body: '{}' });
    const meddling = await startEffects(around({ m: { on: ['Started'], removeHeaders: ['process-id'] } }));
    expect((await meddling.call('e')).headers).toMatchObject({
        'result-code': '1006',
        'process-id': expect.any(String),
    });
});

test("a process's effect enriches the message, is repeated when its API is down, and is claimed per event", async () => {
    const api = await startApi([{ status: 429, headers: { 'retry-after': '3' } }, { json: 'gold' }]);
    const tier = {
        implementation: { id: 'Http.Post', arguments: { url: `${api.url}/$(id)/$(event)` } },
        parameters: ['id', 'event'],
    };
    const worker = await startEffects(
        around(
            {
                enrich: {
                    on: ['Started'],
                    effect: 'tier',
                    parameters: { id: 'customer', event: 'event' },
                    into: 'tier',
                },
            },
            { tier },
        ),
    );
    const [waiting, done] = await worker.follow('e', { customer: 7 });
    expect([waiting!.headers['repeat-interval'], done!.json]).toEqual(['3', { customer: 7, tier: 'gold' }]);
    expect((await worker.deliver(done!.sent)).body).toBe(done!.body);
    expect(api.requests.map(({ url }) => url)).toEqual(['/7/Started', '/7/Started']);
});

test('check reports an unknown process, an unknown effect and a pattern that matches nothing', () => {
    const config = {
        ...around({ mask: { on: ['Ended'], effect: 'f' } }),
        pipelines: { p: { processes: ['maks'], operations: ['crm.*'] } },
    };
    expect(problemsOf(config).map((problem) => problem.replace(/^\S+ /, ''))).toEqual([
        'Unknown effect or activity "f". Did you mean "e"?',
        'Unknown process "maks". Did you mean "mask"?',
        expect.stringContaining('"crm.*" matches no node.'),
    ]);
});

describe('an effect that chooses a follower', () => {
    const charge = (url: string) => ({
        implementation: { id: 'Http.Post', arguments: { url } },
        outputs: [{ status: [200] }, { status: [402], to: 'declined' }],
    });
    const REFUSAL = 'A process cannot run "f", since it chooses a follower with "to".';

    test.each([charge('https://pay.example'), { switch: [{ to: 'next' }] }])('is refused in a process: %j', (f) => {
        const config = around({ pay: { on: ['Started'], effect: 'f' } }, { f });
        expect(problemsOf(config)).toEqual([expect.stringContaining(REFUSAL)]);
    });

    test('fails a process in code before anything is sent', async () => {
        const api = await startApi({ status: 402 });
        const worker = await startEffects(
            { ...around({}, { f: charge(api.url) }), pipelines: { p: { processes: ['coded'], operations: ['e'] } } },
            coded((event) => event.runEffect('f')),
        );
        const { code, headers } = await worker.call('e');
        expect([code, headers['effect-reason'], api.requests]).toEqual(['1006', expect.stringContaining(REFUSAL), []]);
    });
});

describe('state', () => {
    test("is kept for each case, a redelivery does not count, and a loop's next pass does", async () => {
        const worker = await startEffects(around({ count: { ...COUNTING.processes.count, scope: 'case' } }));
        const first = await worker.call('e');
        const replies = [
            first,
            await worker.deliver(first.sent),
            await worker.again(first),
            await worker.deliver(first.sent),
            await worker.call('e'),
        ];
        expect(replies.map(({ json }) => json.call)).toEqual([1, 1, 2, 1, 1]);
    });

    test('survives SIGKILL', async () => {
        const options = { cwd: tempFolder({ 'connectors/c.json': COUNTING }) };
        const before = await startServe(options);
        const first = await bridgeTo(before.url).call('e');
        await before.kill();
        const bridge = bridgeTo((await startServe(options)).url);
        expect([first, await bridge.deliver(first.sent), await bridge.call('e')].map(({ json }) => json.call)).toEqual([
            1, 1, 2,
        ]);
    });

    test('1,000 concurrent increments on two replicas give 1,000', () => countOnTwoReplicas(freshSqliteUrl()));
});

test('a retry after a failed process starts from the response as the node gave it', async () => {
    const [api, audit] = [
        await startApi({ json: { person: { n: 1, cpr: 2 } } }),
        await startApi([{ status: 400 }, {}]),
    ];
    const effects = {
        e: {
            implementation: { id: 'Http.Get', arguments: { url: api.url } },
            outputs: [{ transformer: 'json', expression: 'person' }],
        },
        audit: { implementation: { id: 'Http.Post', arguments: { url: audit.url } } },
    };
    const process = {
        on: ['Ended'],
        set: { n: 'n + 1' },
        remove: ['cpr'],
        setHeaders: { trail: '(headers.trail ?? "") + "x"' },
        effect: 'audit',
    };
    const worker = await startEffects(around({ process }, effects));
    const done = await worker.again(await worker.call('e'));
    expect([done.json, done.headers.trail, api.requests.length]).toEqual([{ n: 2 }, 'x', 1]);
});
