import { join } from 'node:path';
import { StateOperations } from '../../src/runtime/memory/operations';
import { around, get, post } from '../steps/support';
import { startApi } from '../support/api';
import { runCli } from '../support/cli';
import { startEffects } from '../support/worker';

async function setUp() {
    const api = await startApi(({ path }) =>
        path === '/lost' ? { status: 502 } : { json: path === '/list' ? [{ id: 5 }] : { n: api.requests.length } },
    );
    const once = { parameters: ['id'], once: { key: '$(id)' } };
    const config = {
        effects: {
            e: get(api.url, { cache: { key: 'k' } }),
            lost: post(`${api.url}/lost`, {}, once),
            marked: get(`${api.url}/list?since=$(watermark)`, { split: '', watermark: { field: 'id' } }),
            changed: get(`${api.url}/list`, { split: '', changedOnly: { key: 'item.id' } }),
            gather: { implementation: { id: 'Collect', arguments: { size: 9, maxWait: 'PT1H' } } },
        },
        ...around({ count: { on: 'Started', state: { n: '(state.n ?? 0) + 1' } } }),
    };
    const worker = await startEffects(config, { trial: '' });
    const env = { EFFECTS_STORE: `sqlite:${join(worker.folder, '.data/effects.db')}` };
    const cli = (...args: string[]) => runCli(['state', ...args, '--connectors', '.'], { cwd: worker.folder, env });
    return { api, worker, cli, state: new StateOperations(worker.runtime.host) };
}

test('a list of a mistyped kind is refused', async () => {
    const { cli } = await setUp();
    expect(await cli('list', 'cahce:e')).toMatchObject({ code: 1, stderr: expect.stringMatching(/"cahce:e".*cache/) });
});

test('the command shows and changes a cache, and a running worker follows at once', async () => {
    const { worker, cli } = await setUp();
    await worker.call('e');
    expect((await cli('list', 'cache')).stdout).toMatch(/^cache:e:k +\d{4}-\S+ +\{"n":1\}$/m);
    await cli('set', 'cache:e:k', '{"n":"set"}');
    expect((await worker.call('e')).json).toEqual({ n: 'set' });
    expect(JSON.parse((await cli('get', 'cache:e:k')).stdout)).toEqual({ n: 'set' });
    expect(await cli('delete', 'cache:e:k')).toMatchObject({ code: 0 });
    expect((await worker.call('e')).json).toEqual({ n: 2 });
    expect(await cli('get', 'cache:e:other')).toMatchObject({ code: 1, stderr: expect.stringMatching(/no entry/) });
});

test('a deleted value is not given from memory', async () => {
    const { worker, state } = await setUp();
    for (let run = 0; run < 2; run++) await worker.call('e');
    await state.delete('cache:e:k');
    expect((await worker.call('e')).json).toEqual({ n: 2 });
});

test('an operator settles an uncertain key', async () => {
    const { api, worker, state } = await setUp();
    const first = await worker.call('lost', { id: 'A' });
    const caseId = first.sent.headers['correlation-id'];
    expect(await state.get('once:lost:A')).toMatchObject({ status: 'uncertain', caseId });
    await state.set('once:lost:A', { invoice: 9 });
    expect([(await worker.again(first)).json, api.requests.length]).toEqual([{ invoice: 9 }, 1]);
});

test('a watermark and the seen items go by their node', async () => {
    const { api, worker, state } = await setUp();
    const items = async (node: string) => (await worker.follow(node)).flatMap((reply) => reply.items);
    await items('marked');
    expect((await state.get('watermark:marked')).value).toBe(5);
    await state.set('watermark:marked', 2);
    await items('marked');
    expect(api.requests.at(-1)!.query.since).toBe('2');
    expect([await items('changed'), await items('changed')]).toEqual([[{ id: 5 }], []]);
    await state.delete('changed:changed');
    expect(await items('changed')).toEqual([{ id: 5 }]);
});

test("a process's state goes by its case id, and must be an object", async () => {
    const { worker, state } = await setUp();
    await state.set('state:count:case-1', { n: 41 });
    await worker.call('e', {}, { 'correlation-id': 'case-1' });
    expect((await state.get('state:count:case-1')).value).toEqual({ n: 42 });
    await expect(state.set('state:count:case-1', 1)).rejects.toThrow(/must be a JSON object/);
});

test('a list that is being collected shows, and cannot be deleted', async () => {
    const { worker, state } = await setUp();
    await worker.call('gather');
    const [entry] = (await state.list({ prefix: 'collect', limit: 9 })).entries;
    expect(entry!.value).toMatchObject({ count: 1 });
    await expect(state.delete(entry!.id)).rejects.toThrow(/bodies would be lost/);
    await expect(state.deleteAll('collect:')).rejects.toThrow();
});

test('a credential in a value is masked', async () => {
    const { state } = await setUp();
    await state.set('map:logins:ann', { password: 'correct horse' });
    expect(JSON.stringify(await state.list({ limit: 9 }))).not.toContain('horse');
});
