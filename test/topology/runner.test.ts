import fc from 'fast-check';
import { Limiter } from '../../src/topology/runner/limiter';
import type { StepEvent } from '../../src/topology/runner/types';
import { closedUrl } from '../support/api';
import { drawn, items, startScripted, type Scripted } from './support';

const repeat = (interval: unknown, extra = {}) => ({
    code: 1001,
    headers: { 'repeat-interval': interval, 'repeat-max-hops': '5', ...extra },
});
const limit = (key: string, extra = {}) => ({ code: 1004, headers: { 'limiter-key': key, ...extra } });
const firstOnly = (answer: Scripted) => (call: { node: string }, earlier: number) =>
    call.node === 'a' && earlier === 0 ? answer : undefined;

test.each<[string, Scripted, string]>([
    ['a reply without a result code', { headers: { 'result-code': undefined } }, '[result-code] does not exist'],
    ['HTTP 429', { status: 429 }, 'result status [429]'],
    [
        'a route to an unknown follower',
        { code: 1002, headers: { 'force-target-queue': 'x' } },
        'unknown follower of id [x]',
    ],
    ['a fractional interval', repeat('1.5'), 'expected to be an integer'],
    ['a repeat without a maximum', repeat('1', { 'repeat-max-hops': undefined }), '[repeat-max-hops] does not exist'],
])('%s is trashed at once with the original body', async (_, answer, reason) => {
    const { run, runner, calls } = await startScripted('start -> a -> b', () => ({
        ...(answer as object),
        body: 'changed',
    }));
    await run('original');
    expect(calls).toHaveLength(1);
    expect(runner.trash()).toMatchObject([
        { message: { body: 'original', headers: { 'result-message': expect.stringContaining(reason) } } },
    ]);
});

test.each(['1010', '1011', '2001', 'abc'])('the code %s on a connector counts as 0', async (code) => {
    const { run, calls } = await startScripted('start -> a -> b', () => ({ headers: { 'result-code': code } }));
    await run();
    expect(calls.map(({ node }) => node)).toEqual(['a', 'b']);
});

test('1003 ends the run as a success, and a body that is no string becomes empty', async () => {
    const { run, calls, events } = await startScripted('start -> a -> b -> c', ({ node }) =>
        node === 'a' ? { body: { x: 1 } } : { code: 1003 },
    );
    await run();
    expect(calls.map(({ body }) => body)).toEqual(['{}', '']);
    expect(events.at(-1)).toMatchObject({ type: 'finished', failed: false });
});

test.each<[Scripted, string]>([
    [limit('k|;0;1'), 'would crash'],
    [limit('k|;0.5;1'), 'would crash'],
    [limit('bare'), 'would crash'],
    [repeat('1', { 'limiter-key': 'bare' }), 'would crash'],
    [limit('k|;1;0'), 'for ever'],
    [limit('k|;1;1', { application: 'crm' }), 'without end'],
])('what would break the limiter is trashed and reported: %j', async (answer, text) => {
    const { run, runner, hazards } = await startScripted('start -> a', () => answer);
    await run();
    expect(hazards()).toEqual([expect.stringContaining(text)]);
    expect(runner.trash()).toHaveLength(1);
});

test('an interval sent as a number gives no delay and is reported', async () => {
    const { run, calls, hazards } = await startScripted('start -> a', firstOnly(repeat(30)));
    await run();
    expect([calls[1]!.atMs, hazards()]).toEqual([100, [expect.stringContaining('JSON number')]]);
});

test.each<[string, Scripted, number]>([
    ['a backoff is shortened', repeat('10'), 200],
    ['a long backoff is capped', repeat('3600'), 2000],
    ['Retry-After is kept', repeat('7', { 'result-message': 'Retry-After asks for 7 s.' }), 7000],
    ['the tail of a long series is kept', repeat('10', { 'repeat-hops': '11', 'repeat-max-hops': '99' }), 10_000],
])('with shortened delays %s', async (_, answer, atMs) => {
    const { run, calls } = await startScripted('start -> a', firstOnly(answer), { shortenDelays: true });
    await run();
    expect(calls[1]!.atMs).toBe(atMs);
});

test('shortened delays leave a rate limit as it is', async () => {
    const { run, calls } = await startScripted('start -> a', (_, n) => (n < 2 ? limit('k|;30;1') : undefined), {
        shortenDelays: true,
    });
    await run();
    expect(calls.map(({ atMs }) => atMs)).toEqual([0, 100, 30_100]);
});

test('the limiter releases every message in order, and no more than its amount in a window', () => {
    const arrivals = fc.array(fc.nat(3000), { maxLength: 40 });
    const property = fc.property(
        fc.integer({ min: 1, max: 4 }),
        fc.integer({ min: 1, max: 3 }),
        arrivals,
        (amount, seconds, gaps) => {
            let now = 0;
            const timers: [number, () => void][] = [];
            const limiter = new Limiter({
                now: () => now,
                after: (ms, work) => (timers.push([now + ms, work]), () => undefined),
            });
            const released: [number, number][] = [];
            let due = 0;
            gaps.forEach((gap, index) => {
                timers.push([
                    (due += gap),
                    () =>
                        limiter.admit({ 'limiter-key': `k|;${seconds};${amount}` }, () => released.push([index, now])),
                ]);
            });
            while (timers.length > 0) {
                const [at, work] = timers.sort(([a], [b]) => a - b).shift()!;
                now = at;
                work();
            }
            expect(released.map(([index]) => index)).toEqual(gaps.map((_, index) => index));
            // Fixed windows allow two amounts around a boundary, and never more.
            released
                .slice(2 * amount)
                .forEach(([, at], index) => expect(at - released[index]![1]).toBeGreaterThanOrEqual(seconds * 1000));
        },
    );
    fc.assert(property, { seed: 7 });
});

test.each([
    ['3.0', '/applications/sdk/w1/limits', 'bob|w1:crm;5;1'],
    ['2.1', '/applications/limits', 'bob|crm;5;1'],
] as const)("%s paces a node by its application's limit before the first call", async (platform, path, key) => {
    const plain = drawn('start -> a');
    const topologies = [
        { ...plain, nodes: plain.nodes.map((node) => (node.name === 'a' ? { ...node, application: 'crm' } : node)) },
    ];
    const { run, calls } = await startScripted(
        '',
        (call) => (call.path === path ? { raw: JSON.stringify([key]) } : undefined),
        { topologies, platform },
    );
    await run();
    await run();
    const paced = calls.filter(({ node }) => node === 'a');
    expect(paced.map(({ atMs, headers }) => [atMs, headers.applications, headers.application])).toEqual([
        [100, 'crm', undefined],
        [5100, 'crm', undefined],
    ]);
});

test('3.0 trashes at the tenth failure of the worker, and 2.1 tries on', async () => {
    const down = await startScripted('start -> a', undefined, { workerUrl: await closedUrl() });
    await down.run();
    expect(down.events.at(-1)).toMatchObject({ at: 45_000, failed: true });
    const busy = await startScripted(
        'start -> a',
        (_, n) => (n < 12 ? { status: 503, headers: { lost: '1' } } : undefined),
        { platform: '2.1' },
    );
    await busy.run();
    expect([busy.calls.length, busy.runner.trash()]).toEqual([13, []]);
    expect(busy.calls[12]!.headers).toEqual(busy.calls[0]!.headers);
});

test.each([
    ['3.0', 'auto', 0],
    ['3.0', 'ui', 1],
    ['2.1', 'auto', 1],
] as const)('on %s a run from %s parks %d user tasks', async (platform, source, parked) => {
    const { runner, calls } = await startScripted('start -> user:review -> a', undefined, { platform });
    await runner.start('main', 'start', '{}', { source });
    await runner.settled();
    expect([runner.userTasks().length, calls.length]).toEqual([parked, 1 - parked]);
});

test('a parked task keeps its run open until it is rejected', async () => {
    const { run, runner, calls, events } = await startScripted('start -> user:review -> a', undefined, {
        platform: '2.1',
    });
    await run();
    expect(events.map(({ type }) => type)).not.toContain('finished');
    runner.reject(runner.userTasks()[0]!.id);
    await runner.settled();
    expect([calls, runner.userTasks(), events.at(-1)!.type]).toEqual([[], [], 'finished']);
});

test('an edited message from the trash runs its node again, on the newest topology', async () => {
    const { run, runner, calls } = await startScripted('start -> a', firstOnly({ code: 1006 }));
    await run();
    runner.replaceTopologies([drawn('start -> a -> b')]);
    const { id } = runner.trash()[0]!;
    runner.accept(id, { body: 'fixed' });
    await runner.settled();
    expect(calls.map(({ node, body }) => `${node} ${body}`)).toEqual(['a {}', 'a fixed', 'b fixed']);
    expect(calls[1]!.headers['process-id']).toBe(calls[0]!.headers['process-id']);
    expect(() => runner.accept(id)).toThrow('No user task or trashed message');
});

test('a record that Orchesty would lose on accept is kept', async () => {
    const { run, runner } = await startScripted('start -> a', (_, n) => (n === 0 ? limit('k|;1;1') : { code: 1006 }));
    await run();
    expect(() => runner.accept(runner.trash()[0]!.id)).toThrow('limit-return-exchange');
    expect(runner.trash()).toHaveLength(1);
});

test('each item reaches every follower as its own branch, and 1011 drops its page', async () => {
    const pages = [
        { code: 1010, body: items('1', '2'), headers: { cursor: 'x' } },
        { code: 1011, body: items('3'), headers: { cursor: 'y' } },
        { code: 1002, body: items('4') },
    ];
    const { run, calls } = await startScripted('start -> batch:list -> a, b', ({ node }, n) =>
        node === 'list' ? pages[n] : undefined,
    );
    await run();
    const sent = calls.filter(({ node }) => node !== 'list');
    expect(sent.map(({ node, body }) => node + body).sort()).toEqual(['a1', 'a2', 'a4', 'b1', 'b2', 'b4']);
    expect(new Set(sent.map(({ headers }) => headers['process-id'])).size).toBe(6);
    expect(sent.filter(({ headers }) => 'cursor' in headers)).toEqual([]);
});

test('a batch fetches no further page while its followers are far behind', async () => {
    const page = items(...Array<string>(600).fill('{}'));
    const { run, calls } = await startScripted('start -> batch:list -> a', ({ node }, n) =>
        node === 'list' ? { code: n < 3 ? 1010 : 0, body: page, headers: { cursor: `${n}` } } : undefined,
    );
    await run();
    expect(calls).toHaveLength(2404);
    expect(calls.findLastIndex(({ node }) => node === 'list')).toBeGreaterThan(790);
});

test.each<[string, string, Scripted, string]>([
    ['a cycle that doubles its messages', 'start -> user:x -> user:y, user:z -> x', undefined, 'in a cycle'],
    ['1004 without end', 'start -> a', { code: 1004 }, 'calls in a row'],
    [
        'a cursor that never moves',
        'start -> batch:list',
        { code: 1011, body: '[]', headers: { cursor: 'same' } },
        'calls in a row',
    ],
])('%s is stopped', async (_, lines, answer, text) => {
    const { run, hazards } = await startScripted(lines, () => answer);
    await run();
    expect(hazards()).toContainEqual(expect.stringContaining(text));
});

test('closing drops what is under way and ends the wait for it', async () => {
    const clock = { now: () => 0, after: () => () => undefined };
    const onEvent = (event: { type: string }) =>
        void ((event as StepEvent).next?.kind === 'repeat' && setImmediate(() => runner.close()));
    const { run, runner, calls } = await startScripted('start -> a', () => repeat('3600'), { clock, onEvent });
    await run();
    expect(calls).toHaveLength(1);
});

test('a wrong or ambiguous start names the choices', async () => {
    const { runner } = await startScripted('start:one, start:two -> a');
    await expect(runner.start('mian', 'one', '{}')).rejects.toThrow('Did you mean "main"?');
    await expect(runner.start('main', undefined, '{}')).rejects.toThrow('Choose "one" or "two"');
    await expect(runner.start('main', 'a', '{}')).rejects.toThrow('has no start node "a"');
});
