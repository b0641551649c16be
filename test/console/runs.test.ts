import fc from 'fast-check';
import { applyEdit } from '../../src/console/dev/edit';
import { fieldAsJson, indentJson } from '../../src/console/page/text';
import { startApi } from '../support/api';
import { tempFolder } from '../support/cleanup';
import { effect, startProject, topologyOf } from './support';

const CONFIG = 'connectors/effects.json';
const MAIN = 'topologies/main.tplg.json';

async function startReview() {
    const api = await startApi();
    const effects = {
        a: effect(
            'Const',
            { message: '$(env:SIGNATURE)', status: '$(status)' },
            { parameters: ['status'], into: 'signed' },
        ),
        b: effect('Http.Post', { url: api.url, json: '$(this)' }),
    };
    const files = {
        [CONFIG]: { effects },
        [MAIN]: topologyOf('start -> a -> hold -> user:check -> b'),
        '.env': 'SIGNATURE=first-secret',
    };
    return { api, ...(await startProject(files)) };
}

test('a run shows its path and messages, and an edited task goes on with its secret and its digits', async () => {
    const { api, run, get, post, until, save, responses } = await startReview();
    const path = await run('main', '{"status":200,"id":12345678901234567891}');
    const held = await until(path, ({ state }) => state === 'held');
    expect(held.steps.map(({ node, state }: any) => `${node} ${state}`)).toEqual([
        'start ok',
        'a ok',
        'hold ok',
        'check held',
    ]);
    expect(held.path).toHaveLength(3);
    expect((await get(`${path}/step?index=1`)).received.body).toBe('{"status":200,"id":12345678901234567891}');

    await save('.env', 'SIGNATURE=second-secret');
    const [{ id }] = await get('held');
    const shown: string = (await get(`held/${id}`)).message.body;
    const moved = await post(`held/${id}/accept`, { body: shown.replace('"signed"', '"renamed"') });
    expect(moved).toMatchObject({ status: 400, json: { error: expect.stringContaining('$.renamed holds a mask') } });
    await post(`held/${id}/accept`, { body: shown.replace('200', '201') });
    await until(path, ({ state }) => state === 'finished');
    expect(api.requests.map(({ body }) => body)).toEqual([
        '{"status":201,"id":12345678901234567891,"signed":"first-secret"}',
    ]);
    expect(responses.join()).not.toContain('first-secret');
    expect((await post(`held/${id}/accept`)).status).toBe(404);
});

test('trash can be mended and retried, and a rejected task goes no further', async () => {
    const { api, run, get, post, until } = await startReview();
    const path = await run('main', '{"status":400}');
    await until(path, ({ state }) => state === 'failed');
    const [trashed] = await get('held');
    expect(trashed).toMatchObject({ type: 'trash', node: 'a' });
    expect((await post(`held/${trashed.id}/accept`, { body: '{"status":' })).status).toBe(400);
    await post(`held/${trashed.id}/accept`, { body: '{"status":200}' });
    await until(path, ({ state }) => state === 'held');
    await post(`held/${(await get('held'))[0].id}/reject`);
    await until(path, ({ state }) => state === 'rejected');
    expect(api.requests).toEqual([]);
});

test.each([
    ['polls', undefined, 'start -> a -> b'],
    ['resumes', { topology: 'main', node: 'back' }, 'start -> a -> b\nstart:back -> a'],
])('a wait that %s stays one run on the diagram', async (_mode, resume, lines) => {
    const effects = {
        a: effect('Receive.Http', { app: 'shop', key: 'node-key-1234', deadline: 'PT5M', resume }),
        b: effect('Const', { message: 'done' }),
    };
    const { run, get, post, until, responses } = await startProject({
        [CONFIG]: { effects },
        [MAIN]: topologyOf(lines),
    });
    const path = await run('main', '{}');
    await until(path, ({ state }) => state === 'waiting');
    await post(`waits/${(await get('operations')).rows[0].id}/complete`);
    const { steps } = await until(path, ({ state }) => state === 'finished');
    expect(steps.at(-1)).toMatchObject({ node: 'b', state: 'ok' });
    expect(await get('topologies/main/runs')).toHaveLength(1);
    for (const index of steps.keys()) await get(`${path}/step?index=${index}`);
    expect(responses.join()).not.toMatch(/\w{32}\.\w{32}/);
});

test.each(['', 'a-secret-set-since'])(
    'a job that waits goes on in the next dev, whose CRYPT_SECRET is %j',
    async (next) => {
        const resume = { topology: 'main', node: 'back' };
        const effects = {
            key: { parameters: [{ name: 'token', defaultValue: '$(env:API_KEY)' }], map: '{key: token}' },
            wait: effect('Receive.Http', { app: 'shop', key: 'node-key-1234', deadline: 'PT5M', resume }),
            a: {
                steps: [
                    { id: 'key', effect: 'key' },
                    { id: 'waited', effect: 'wait' },
                    { id: 'end', value: 'key' },
                ],
            },
            b: effect('Const', { message: 'done' }),
        };
        const files = { [CONFIG]: { effects }, [MAIN]: topologyOf('start -> a -> b\nstart:back -> a') };
        const env = { API_KEY: 'key-of-the-worker-5678', EFFECTS_STORE: `sqlite:${tempFolder()}/effects.db` };
        const first = await startProject(files, env);
        await first.until(await first.run('main', '{}'), ({ steps }) => steps.at(-1)?.reason?.includes('Waiting'));
        await first.close();
        const { get, post, until } = await startProject(files, { ...env, CRYPT_SECRET: next });
        await post(`waits/${(await get('operations')).rows[0].id}/complete`);
        const [{ id }] = await until('topologies/main/runs', (runs) => runs.length);
        const { steps } = await until(`runs/${id}`, ({ state }) => state === 'finished');
        expect(steps.at(-1)).toMatchObject({ node: 'b', state: 'ok' });
    },
);

describe('editing a masked message', () => {
    const original = '[{"id":1,"token":"aaaa"},{"id":2,"token":"bbbb"}]';
    const shown = '[{"id":1,"token":"***"},{"id":2,"token":"***"}]';

    test('deleting an item does not give the next one the wrong secret', () => {
        expect(applyEdit('[{"id":2,"token":"***"}]', shown, original)).toBe('[{"id":2,"token":"bbbb"}]');
    });

    test.each([
        ['[{"id":3,"token":"***"}]', shown, original],
        ['{"list":["***"]}', '{"list":["***","***"]}', '{"list":["aaaa","bbbb"]}'],
        ['{"a":"Bearer ***!"}', '{"a":"Bearer ***"}', '{"a":"Bearer aaaa"}'],
        ['key=***&b=2', 'key=***', 'key=aaaa'],
    ])('a mask whose secret is in doubt is refused: %s', (edited, masked, whole) => {
        expect(() => applyEdit(edited, masked, whole)).toThrow('holds a mask');
    });

    test('asterisks are plain text in a message that hides nothing', () => {
        expect(applyEdit('{"stars":"****"}', '{"stars":"*"}', '{"stars":"*"}')).toBe('{"stars":"****"}');
    });
});

test('the page indents JSON as the platform does, without touching a number', () => {
    fc.assert(
        fc.property(
            fc.jsonValue(),
            (value) => indentJson(JSON.stringify(value)) === JSON.stringify(value, undefined, 2),
        ),
        { seed: 1 },
    );
    expect(indentJson('[12345678901234567891,1.10]')).toBe('[\n  12345678901234567891,\n  1.10\n]');
});

test.each([
    ['12345678901234567891', 'integer', '12345678901234567891'],
    ['0123', 'any', '"0123"'],
    ['123', 'text', '"123"'],
    ['[1]', 'any', '[1]'],
    ['1,"admin":true', 'number', '"1,\\"admin\\":true"'],
])('the form sends %s of type %s as %s', (typed, type, json) => {
    expect(fieldAsJson(typed, type)).toBe(json);
});
