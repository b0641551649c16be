import fc from 'fast-check';
import { formatProblem } from '../../src/config/problems';
import { checkTopology, checkTopologyFiles } from '../../src/topology/check';
import { Graph } from '../../src/topology/graph';
import type { Topology } from '../../src/topology/model';
import { parseSketch } from '../../src/topology/sketch';
import { wire } from '../../src/topology/wiring';
import { writeTopology } from '../../src/topology/write';
import { tempFolder } from '../support/cleanup';
import { catalogueOf, drawn } from './support';

const catalogue = catalogueOf({
    lookup: { routes: { fail: 'review' } },
    pick: { routes: { ok: 'done' } },
    list: { kind: 'batch' },
    wait: { resume: { topology: 'main', node: 'back' } },
    pay: { writes: true },
});
const check = (topology: Topology, others: Topology[] = []) =>
    checkTopology(topology, catalogue, others).map(formatProblem);
const sketch = (lines: string) => parseSketch(lines.split('\n'), { name: 'main', file: 'lines', catalogue });

test('wiring branches at on-ok where a start node would split a message before a write', () => {
    const drawing = sketch('start -> a, pay');
    expect([wire(drawing), check(drawing.topology)]).toEqual([
        [expect.stringContaining('Put "on-ok" after "start"')],
        [],
    ]);
    expect(wire(sketch('start -> a, b'))).toEqual([]);
});

test("a node's type, worker and schedule may each stand at any of its mentions", () => {
    const { nodes } = sketch('cron:n -> z@other\ncron:n(0 3 * * *) -> batch:z').topology;
    expect(nodes).toMatchObject([{ settings: { cronTime: '0 3 * * *' } }, { type: 'batch', worker: 'other' }]);
});

describe('check', () => {
    test('warns where a node that is not ours splits a message before a write', () => {
        expect(check(drawn('start -> a, b -> pay', 'main', catalogue))).toEqual([
            expect.stringMatching(/while "start" splits a message, "pay" may be sent twice. Put "on-ok"/),
        ]);
        expect(check(drawn('start -> b -> c, user:ask -> pay', 'main', catalogue))).toContainEqual(
            expect.stringMatching(/while "b" splits.*Start each branch/),
        );
        for (const lines of ['start -> on-ok -> a, b -> pay', 'start -> a, b', 'start -> list -> pay'])
            expect(check(drawn(lines, 'main', catalogue))).toEqual([]);
    });

    test.each([
        'start -> a -> b, c -> hold -> user:done',
        'start -> lookup -> a, user:review',
        'start -> a -> on-fail -> b -> user:review\na -> user:on-timeout',
        'start, start:back -> wait -> list -> a',
    ])('%j is sound', (lines) => {
        expect(check(drawn(lines, 'main', catalogue))).toEqual([]);
    });

    test.each([
        ['start -> lokup', ':1:10 Unknown connector "lokup". Did you mean "lookup"?'],
        ['start -> batch:on-off', '"on-off". Use "list"'],
        ['start -> a -> custom:map@old', ':1:15 Warning: "map" belongs to the worker "old"'],
        ['start -> connector:list', 'drawn as a connector node but is a batch'],
        [
            'start -> lookup -> hold -> user:review',
            'ContinueOnFail of "lookup" names "review", which does not follow it.',
        ],
        ['start -> list -> on-fail', '"on-fail" cannot follow the batch "list"'],
        ['start -> a -> b -> a -> c', 'a -> b -> a is a cycle'],
        ['start -> a\nb', ':2:1 "b" is unreachable'],
        ['a -> b', 'needs a start'],
        ['start -> a -> start:again -> b', 'An edge leads into the start node "again"'],
        ['start -> a -> on-ok, b', 'Warning: "b" gets nothing from "a"'],
        ['start -> wait', 'which has no such start node'],
        ['start, start:back -> a -> wait', 'not wired straight to it'],
        ['start -> wait\nstart:back -> wait, a', 'to nothing else'],
        [
            'start -> a -> user:review',
            'Warning: Orchesty 3.0 would skip the user task "review" after "a". Put "hold" before it.',
        ],
        ['start -> pick -> user:done', 'Put "hold" before "pick".'],
    ])('%j gives one problem: %s', (lines, message) => {
        expect(check(drawn(lines, 'main', catalogue))).toEqual([expect.stringContaining(message)]);
    });

    test('duplicate ids and dangling edges are reported, and nothing that follows from them', () => {
        const topology = drawn('start -> a -> b');
        const nodes = topology.nodes.map((node) => (node.name === 'b' ? { ...node, id: 'n2' } : node));
        expect(check({ ...topology, nodes }).join('\n')).toMatch(
            /^.*"n2" is taken by "a".*\n.*names "n3", and no node has that id.$/,
        );
    });

    test('a resume may lead into a topology beside the file', () => {
        const other = writeTopology(drawn('start -> wait', 'other'), '.tplg.json');
        const main = writeTopology(drawn('start:back -> wait'), '.tplg');
        const problems = (files: Record<string, string>) =>
            checkTopologyFiles([`${tempFolder(files)}/other.tplg.json`], catalogue).problems;
        expect(problems({ 'other.tplg.json': other, 'main.tplg': main, 'broken.tplg': '<' })).toEqual([]);
        expect(problems({ 'other.tplg.json': other })).toMatchObject([
            { message: expect.stringContaining('none beside it') },
        ]);
    });

    test('a cycle is found exactly when some node leads back to itself', () => {
        const property = fc.property(fc.array(fc.tuple(fc.nat(7), fc.nat(7)), { maxLength: 12 }), (pairs) => {
            const topology = drawn(pairs.map(([from, to]) => `x${from} -> x${to}`).join('\n'));
            const graph = new Graph(topology);
            expect(graph.cycles().length > 0).toBe(
                topology.nodes.some((node) => graph.reach(graph.followers(node)).has(node)),
            );
            for (const cycle of graph.cycles())
                cycle.forEach((node, index) => expect(graph.followers(cycle.at(index - 1)!)).toContain(node));
        });
        fc.assert(property, { seed: 11, numRuns: 300 });
    });
});

describe('a description', () => {
    function wired(lines: string) {
        const result = sketch(lines);
        wire(result);
        const label = (id: string) =>
            result.nodes
                .filter((node) => node.id === id)
                .map(({ type, name }) => (type === 'connector' ? name : `${type}:${name}`));
        return {
            edges: result.edges.map(({ from, to }) => `${label(from)} ${label(to)}`).sort(),
            problems: check(result.topology),
        };
    }

    test.each([
        ['a->list', ['a batch:list', 'start:start a']],
        ['# why\nstart -> a -> a#2 // twice', ['a a', 'start:start a']],
        ['cron:night(0 3,4 * * *) -> a', ['cron:night a']],
        ['start -> lookup', ['lookup user:review', 'start:start lookup']],
        ['start -> a -> done\nuser:done', ['a hold', 'hold user:done', 'start:start a']],
        ['start -> wait', ['start:back wait', 'start:start wait']],
        [
            'start -> a -> b\na -> on-fail -> user:x\nb -> on-fail -> user:y',
            ['a b', 'a on-fail', 'b on-fail', 'on-fail user:x', 'on-fail user:y', 'start:start a'],
        ],
    ])('%j is wired into a sound topology', (lines, edges) => {
        expect(wired(lines)).toEqual({ edges, problems: [] });
    });

    test('each step gets a pass-through node of its own', () => {
        expect(
            sketch('a -> on-fail -> c\nb -> on-fail\na -> on-fail').nodes.filter(({ name }) => name === 'on-fail'),
        ).toHaveLength(2);
    });

    test.each([
        ['start -> a b', 'lines:1:10 "a b" is not a node'],
        ['start -> a\na -> usr:x', 'lines:2:6 Unknown node type "usr". Did you mean "user"?'],
        ['start -> a ->', 'needs a node on both sides'],
        ['cron:night(daily) -> a', 'five fields'],
        ['user:x -> batch:x', 'already a user node'],
    ])('%j is refused', (lines, message) => {
        expect(() => sketch(lines)).toThrow(message);
    });
});
