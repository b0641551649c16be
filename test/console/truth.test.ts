import fc from 'fast-check';
import { Secrets } from '../../src/base/secrets';
import { messageView } from '../../src/console/masking';
import { fieldIn, withField } from '../../src/console/page/message-form';
import { closedUrl, startApi } from '../support/api';
import { send } from '../waits/support';
import { effect, startProject, startServed, topologyOf } from './support';

const CONFIG = 'connectors/effects.json';

describe('masking', () => {
    function shown(body: string, variables: Record<string, string> = {}) {
        const secrets = new Secrets();
        for (const [name, value] of Object.entries(variables)) secrets.addVariable(name, value);
        return messageView(body, {}, secrets).body;
    }

    test.each([
        ['{"total":17731.5,"no":7731,"secretary":"Ann"}', { MERCHANT_NO: '7731' }, undefined],
        [
            '{"total":17731.5,"no":7731,"t":"is 7731"}',
            { PIN: '7731' },
            '{"total":17731.5,"no":"$(env:PIN)","t":"is $(env:PIN)"}',
        ],
        ['{"no":7731}', { MERCHANT_NO: '7731', PIN: '7731' }, '{"no":"$(env:MERCHANT_NO)"}'],
        ['{"password": 123456, "n": 123456}', {}, '{"password": "***", "n": 123456}'],
        ['{"password":["one","two"],"a":["b"]}', {}, '{"password":["***","***"],"a":["b"]}'],
        ['[{"password":{"value":"one"},"a":"b"},"c"]', {}, '[{"password":{"value":"***"},"a":"b"},"c"]'],
        ['{"a":"b","password":{"value":"cut o...', {}, '{"a":"b","password":{"value":"***'],
        ['{"inner":"{\\"password\\":\\"one\\"}"}', {}, '{"inner":"{\\"password\\":\\"***\\"}"}'],
        ['[error] a=b&password=one', {}, '[error] a=b&password=***'],
        ['{"k":[1,"x"]}', { DOCUMENT: '{"k":[1,"x"]}' }, '$(env:DOCUMENT)'],
    ])('%s', (body, variables, expected = body) => expect(shown(body, variables)).toBe(expected));

    test('JSON stays JSON, and shows no credential', () => {
        const leaf = fc.constantFrom(7731, 17731.5, '7731', 'a "secret" b', null, true, 'plain');
        const { tree } = fc.letrec((tie) => ({
            tree: fc.oneof(
                { maxDepth: 4 },
                leaf,
                fc.array(tie('tree'), { maxLength: 3 }),
                fc.dictionary(fc.constantFrom('a', 'token', '7731'), tie('tree')),
            ),
        }));
        fc.assert(
            fc.property(tree, (value) => {
                const text = shown(JSON.stringify([value]), { PIN: '7731', OTHER: 'a "secret" b' });
                expect(JSON.stringify(JSON.parse(text))).not.toMatch(/\b7731|secret/);
            }),
            { seed: 21 },
        );
    });

    test("a task with a variable's digits in it can be edited", async () => {
        const api = await startApi();
        const a = effect('Http.Post', { url: api.url, headers: { merchant: '$(env:MERCHANT_NO)' }, json: '$(this)' });
        const files = {
            [CONFIG]: { effects: { a } },
            'topologies/main.tplg.json': topologyOf('start -> hold -> user:check -> a'),
        };
        const { run, until, get, post, attempt } = await startProject(files, { MERCHANT_NO: '7731' });
        const path = await run('main', '{"total":17731.5,"n":1}');
        const [{ id }] = await until('held', (rows) => rows.length);
        await post(`held/${id}/accept`, { body: (await get(`held/${id}`)).message.body.replace(':1}', ':2}') });
        await until(path, ({ state }) => state === 'finished');
        expect(api.requests[0]!.body).toBe('{"total":17731.5,"n":2}');
        expect((await attempt('a', '{"total":17731.5}', true)).requests[0].request.body).toBe('{"total":17731.5}');
    });

    test.each([400, 502])('a password that a reply with status %i repeats is masked in its reason', async (status) => {
        const api = await startApi({ status, json: { refused: { password: 'hunter-two', tokens: 3 } } });
        const a = effect('Http.Post', { url: api.url });
        const files = {
            [CONFIG]: { effects: { a, job: { steps: [{ id: 'one', effect: 'a' }] } } },
            'topologies/main.tplg.json': topologyOf('start -> on-ok -> a, job'),
        };
        const { run, until, get, attempt, responses } = await startProject(files);
        const path = await run('main', '{}');
        const { steps } = await until(path, ({ state }) => state === 'failed');
        for (const index of steps.keys()) await get(`${path}/step?index=${index}`);
        for (const { id } of await get('held')) await get(`held/${id}`);
        for (const { id } of (await get('operations?state=uncertain')).rows) await get(`uncertain/${id}`);
        expect((await attempt('a', '{}')).ending.reason).toContain('"tokens":3');
        expect(responses.filter((text) => text.includes('hunter-two'))).toEqual([]);
    });

    test("a case's own key is masked on an uncertain call, also for a worker that never saw it", async () => {
        const api = await startApi((_request, response) => void response.destroy());
        const effects = {
            wait: effect('Receive.Http', { app: 'shop', key: '$(ref)' }, { parameters: ['ref'] }),
            pay: effect('Http.Post', { url: api.url, json: { notify: '$(callbackUrl)' } }, { await: 'wait' }),
        };
        const first = await startServed({ effects });
        await first.worker.call('pay', { ref: 'case-own-key' });
        const { get } = await startServed({}, { env: { EFFECTS_STORE: first.worker.runtime.host.settings.store } });
        const call = await get(`uncertain/${(await get('operations?state=uncertain')).rows[0].id}`);
        expect(call).toMatchObject({
            message: { body: '{"ref":"***"}' },
            sent: { request: { body: expect.stringContaining('key=***') } },
        });
    });
});

describe('a try shows only what was exchanged', () => {
    test('no reply for a closed connection, and no request for a refused one', async () => {
        const api = await startApi((_request, response) => void response.destroy());
        const effects = {
            cut: effect('Http.Post', { url: api.url }),
            refused: effect('Http.Post', { url: await closedUrl() }),
        };
        const { attempt } = await startProject({ [CONFIG]: { effects } });
        const [cut, refused] = [await attempt('cut', '{}'), await attempt('refused', '{}')];
        expect([cut.requests.length, cut.reply, refused.requests, refused.reply]).toEqual([
            1,
            undefined,
            [],
            undefined,
        ]);
    });

    test('no sender for a mail with no settings', async () => {
        const mail = effect('Mail', { to: 'ann@example.com', subject: 'Hello', body: 'Hello' });
        const { attempt } = await startProject({ [CONFIG]: { effects: { mail } } });
        expect(await attempt('mail', '{}')).toMatchObject({ requests: [], ending: { outcome: 'fail' } });
        expect(await attempt('mail', '{}', true)).toMatchObject({
            requests: [{ request: { body: expect.stringContaining('"from":"$(env:MAIL_FROM)"') } }],
            ending: { reason: 'Not set: MAIL_FROM.' },
        });
    });

    test.each([undefined, { topology: 'main', node: 'back' }])(
        'the starting call and the end of a wait with resume %j',
        async (resume) => {
            const api = await startApi({ status: 202, json: { queued: true } });
            const effects = {
                wait: effect('Receive.Http', { app: 'shop', fields: { text: 'string' }, resume }),
                a: effect('Http.Post', { url: api.url, json: { notify: '$(callbackUrl)' } }, { await: 'wait' }),
            };
            const { attempt, until } = await startProject({ [CONFIG]: { effects } });
            const { id } = await attempt('a', '{}', false, 'waiting');
            await send(`${JSON.parse(api.requests[0]!.body).notify}&text=paid`);
            expect(await until(`trials/${id}`, ({ state }) => state === 'done')).toMatchObject({
                reply: { status: 202, message: { body: '{"queued":true}' } },
                ending: { outcome: 'ok', message: { body: '{"text":"paid"}' } },
            });
        },
    );
});

test('a dry run uses the last good version, and with none nothing is said to run', async () => {
    const { attempt, save, get } = await startProject({ [CONFIG]: '{' });
    expect((await get('state')).dev.running).toBe('Nothing runs until they are mended.');
    await save(CONFIG, { effects: { a: effect('Http.Post', { url: 'http://127.0.0.1/good' }) } });
    await save(CONFIG, { effects: { a: effect('Http.Psot', { url: 'http://127.0.0.1/bad' }) } });
    expect((await attempt('a', '{}', true)).requests).toMatchObject([{ title: 'POST http://127.0.0.1/good' }]);
});

test("a form's field changes its own place in the message, and no other", () => {
    const parameter = { name: 'cvr', type: 'any', path: ['customer', 'cvr'] } as any;
    const message = withField('{"id": 12345678901234567891, "customer": {"tags": [1, {}]}}', parameter, '0123');
    expect(message).toBe('{"id":12345678901234567891,"customer":{"tags":[1,{}],"cvr":"0123"}}');
    expect([fieldIn(message, parameter), withField('{"customer":{"cvr":1}}', parameter, '')]).toEqual(['0123', '{}']);
});
