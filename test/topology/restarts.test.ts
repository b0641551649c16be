import { restartOncePerNode } from '../../src/topology/runner/restarts';
import type { Publication } from '../../src/topology/runner/types';
import { type Call, followerId, items, type Scripted, startScripted } from './support';

/** Runs `lines`, with the bridge stopping in the first publications of `node` after these many messages. */
async function restarting(lines: string, node: string, stops: number[], script?: (call: Call) => Scripted) {
    const asked: Publication[] = [];
    const restarts = (publication: Publication) =>
        publication.node.name === node ? stops[asked.push(publication) - 1] : undefined;
    const { run, calls, events } = await startScripted(lines, script, { restarts });
    await run();
    const at = (name: string) => calls.filter((call) => call.node === name);
    return { asked, events, at, bodies: (name: string) => at(name).map(({ body }) => body) };
}

const processIds = (calls: Call[]) => new Set(calls.map(({ headers }) => headers['process-id']));

function twoPages({ node, headers }: Call): Scripted {
    if (node !== 'list') return undefined;
    return headers.cursor ? { body: items('3') } : { code: 1010, body: items('1', '2'), headers: { cursor: 'x' } };
}

test('after a restart the node gets the very same message, and its one follower the same ids twice', async () => {
    const { at } = await restarting('start -> a -> b', 'a', [1], ({ node }) => ({ headers: { last: node } }));
    for (const calls of [at('a'), at('b')]) expect(calls).toEqual([calls[0], calls[0]]);
});

test.each([
    [0, 1, 1],
    [1, 2, 1],
    [2, 2, 2],
    [9, 2, 2],
])('a fan-out that stops after %d gives its branches %d and %d messages, with new ids', async (stop, ...counts) => {
    const { at } = await restarting('start -> a -> b, c', 'a', [stop]);
    const branches = [...at('b'), ...at('c')];
    expect([at('b').length, at('c').length]).toEqual(counts);
    expect(processIds(branches).size).toBe(branches.length);
    expect(new Set(branches.map(({ headers }) => headers['parent-id']))).toEqual(processIds(at('a')));
});

test('a result that is routed to one of two followers keeps its ids', async () => {
    const { at } = await restarting('start -> a -> b, c', 'a', [1], (call) =>
        call.node === 'a' ? { code: 1002, headers: { 'force-target-queue': followerId(call, 'c') } } : undefined,
    );
    expect([at('b').length, at('c').length, processIds([...at('a'), ...at('c')]).size]).toEqual([0, 2, 1]);
});

test('a page is published to each follower in turn, and its items come again with new ids', async () => {
    const { at, bodies, asked } = await restarting('start -> batch:list -> a, b', 'list', [3], twoPages);
    expect([bodies('a').join(''), bodies('b').join('')]).toEqual(['12123', '1123']);
    expect(processIds([...at('a'), ...at('b')]).size).toBe(9);
    expect(asked.map(({ total, hasCursor }) => `${total} ${hasCursor}`)).toEqual(['5 true', '5 true', '2 false']);
});

test.each([
    ['before its cursor brings the later pages once', 2, '12123'],
    ['after its cursor brings the later pages twice', 3, '121233'],
])('a page that stops %s', async (_, stop, expected) => {
    const { at, bodies } = await restarting('start -> batch:list -> a', 'list', [stop], twoPages);
    expect(bodies('a').join('')).toBe(expected);
    expect(processIds(at('list')).size).toBe(1);
});

test('each restart is a step, and the run finishes once, after all its copies', async () => {
    const { events } = await restarting('start -> a -> b, c', 'a', [1, 2]);
    expect(events.flatMap((event) => (event.type === 'step' && event.node.name === 'a' ? event.next : []))).toEqual([
        { kind: 'restart', published: 1, total: 2 },
        { kind: 'restart', published: 2, total: 2 },
        expect.objectContaining({ kind: 'followers' }),
    ]);
    expect(events.filter(({ type }) => type === 'finished')).toEqual([events.at(-1)]);
});

test.each<[string, string, Scripted]>([
    ['a last node', 'start -> a', undefined],
    ['a failure', 'start -> a -> b', { code: 1006 }],
    ['an empty last page', 'start -> batch:a -> b', { body: '[]' }],
])('%s publishes nothing, and so is not restarted', async (_, lines, answer) => {
    const { asked, at } = await restarting(lines, 'a', [0], () => answer);
    expect([asked, at('a').length]).toEqual([[], 1]);
});

test('restarting once at each node adds one copy for each node', async () => {
    const { run, calls } = await startScripted('start -> a -> b -> c', undefined, { restarts: restartOncePerNode() });
    await run();
    expect(calls.filter(({ node }) => node === 'c')).toHaveLength(4);
});
