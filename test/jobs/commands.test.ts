import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUSY } from '../steps/support';
import { tempFolder } from '../support/cleanup';
import { runCli } from '../support/cli';
import { receive } from '../waits/support';
import { get, post, type Routes, startShop } from './support';

const TOKEN = 'sk_live_0123456789abcdef';

async function project(routes?: Routes, cases?: object[]) {
    const shop = await startShop(routes);
    const { url } = shop;
    const release = {
        id: 'Http.Delete',
        arguments: { url: `${url}/release/$(added.n)`, headers: { 'X-Api-Key': TOKEN } },
    };
    const effects = {
        add: post(`${url}/add`, { n: '$(n)', token: '$(token)' }, { parameters: ['n', 'token'] }),
        e: {
            steps: [
                {
                    id: 'added',
                    forEach: 'this.list',
                    concurrency: 3,
                    effect: 'add',
                    parameters: { n: '$(item)', token: `${TOKEN}2` },
                    undo: { implementation: release },
                },
                { id: 'job', ...get(`${url}/status/$(=count(added))`), until: "job.state = 'done'", every: 'PT1S' },
                { id: 'first', when: 'this.ask = true', ...receive() },
                { id: 'second', when: 'this.again = true', ...receive() },
            ],
            value: '{added: map(added, a => a.n), text: first.text}',
        },
        find: get(`${url}/find`),
        pay: post(`${url}/pay`, {}, { retry: { interval: 1 }, reconcile: { effect: 'find', found: 'this != null' } }),
    };
    const cwd = tempFolder({
        'connectors/e.json': JSON.stringify({ effects }, null, 2),
        ...(cases && { 'connectors/e.test.json': { cases } }),
    });
    return { shop, cwd, cli: (...args: string[]) => runCli(args, { cwd }) };
}
const [RUNNING, DONE] = [{ state: 'running' }, { state: 'done' }];
const DATA = ['--data', '{"list":[1,2]}'];

test('describe lists the steps, and a dry run the requests that need no reply, with no secret in either', async () => {
    const { cli, shop } = await project();
    const [described, dry] = await Promise.all([cli('describe', 'e'), cli('call', 'e', ...DATA, '--dry-run')]);
    expect(described.stdout).toMatch(
        /added +add \(writes\)\n +for each of this.list, 3 at a time\n +with .*\n +undone by Http.Delete/,
    );
    expect(dry.stdout.match(/^(?:GET|POST|DELETE) .*/gm)).toEqual(Array(2).fill(`POST ${shop.url}/add`));
    expect(dry.stderr).toContain('What follows depends on step "added".');
    expect([(described.stdout + dry.stdout).includes(TOKEN), shop.requests]).toEqual([false, []]);
});

test('call follows a job through its pauses, and records a case that passes', async () => {
    const add: Routes[string] = ({ body }) => (shop.counts.add === 2 ? BUSY : { json: { n: JSON.parse(body).n } });
    const { cli, cwd, shop } = await project({ add, status: [{ json: RUNNING }, { json: DONE }] });
    const called = await cli('call', 'e', ...DATA, '--record');
    expect([called.code, called.stdout]).toEqual([0, '{"added":[1,2],"text":null}\n']);
    expect(called.stderr).toMatch(/"until" does not hold yet\. It goes on in 1 s\.\n.*Added a case to \S+\.\n$/s);
    expect(readFileSync(join(cwd, 'connectors/e.test.json'), 'utf8')).not.toContain(TOKEN);
    expect((await cli('test')).stdout).toContain('1 passed, 0 failed');
    expect(shop.counts).toEqual({ add: 3, status: 2 });
});

test('call pauses between the questions of reconcile', async () => {
    const { cli, shop } = await project({ pay: 'drop', find: [{ json: null }, { json: { id: 1 } }] });
    const { stdout, stderr } = await cli('call', 'pay');
    expect([stdout, shop.counts]).toEqual(['{"id":1}\n', { pay: 1, find: 2 }]);
    expect(stderr).toContain('It is asked again. It goes on in 1 s.');
});

test("a case ends a step's wait, and lets the deadline of until pass", async () => {
    const replies = (...bodies: object[]) => bodies.map((body) => ({ status: 200, body }));
    const { cli } = await project({}, [
        {
            name: 'answered',
            node: 'e',
            input: { list: [], ask: true },
            replies: replies(DONE),
            callback: { text: 'yes' },
            expect: { body: { added: [], text: 'yes' } },
        },
        {
            name: 'late',
            node: 'e',
            input: { list: [1] },
            replies: replies({ n: 1 }, RUNNING, RUNNING, {}),
            deadline: true,
            expect: { outcome: 'timeout', requests: [{}, {}, {}, { method: 'DELETE' }] },
        },
        { name: 'polls', node: 'e', input: { list: [] }, replies: replies(RUNNING), expect: { result: 'waiting' } },
    ]);
    expect((await cli('test')).stdout).toContain('3 passed, 0 failed');
});

test("topology new lets each of a job's waits resume, and run shows its steps", async () => {
    const { cli, cwd } = await project({ status: { json: DONE } });
    await cli('topology', 'new', 'orders', 'start -> e');
    const { steps } = JSON.parse(readFileSync(join(cwd, 'connectors/e.json'), 'utf8')).effects.e;
    expect(steps.slice(2).map((step: any) => step.implementation.arguments.resume)).toEqual(
        Array(2).fill({ topology: 'orders', node: 'resume' }),
    );
    expect((await cli('check', 'orders')).stderr).not.toContain('Warning');

    const { stdout } = await cli('run', 'orders', '--data', JSON.stringify({ list: [...Array(40).keys()] }));
    expect(stdout.match(/step "added" \(item \d+\): ok 200/g)).toHaveLength(5);
    expect(stdout).toMatch(/step "job": ok 200\n.*step "first": skipped\n.*\n.*ok 200 -> end/);
});

test.each(['an.inner.job', 'an.inner.job.whose.name.is.too.long.for.a.column'])(
    'run keeps its columns for the steps of %s',
    async (id) => {
        const effects = {
            [id]: { steps: [{ id: 'one', value: '1', when: 'false' }] },
            e: { steps: [{ id: 'inner', effect: id }] },
        };
        const cwd = tempFolder({ 'connectors/e.json': { effects } });
        await runCli(['topology', 'new', 'flow', 'e'], { cwd });
        const { stdout } = await runCli(['run', 'flow'], { cwd });
        const leads = stdout.match(/^ +[\d.]+s +\S+ +/gm)!;
        expect(leads).toContainEqual(expect.stringContaining(id.slice(-12)));
        expect(new Set(leads.map(({ length }) => length)).size).toBe(1);
    },
);
