import fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NODE_TYPES, type Topology } from '../../src/topology/model';
import { FORMATS, readTopology } from '../../src/topology/read';
import { losses, writeTopology } from '../../src/topology/write';
import { tempFolder } from '../support/cleanup';
import { drawn } from './support';

const read = (name: string, content: unknown) => readTopology(join(tempFolder({ [name]: content }), name));
const bpmn = (...lines: string[]) =>
    ['<bpmn:definitions>', '<bpmn:process id="p">', ...lines, '</bpmn:process>', '</bpmn:definitions>'].join('\n');

function outline({ nodes, edges }: Topology) {
    const index = (id: string) => nodes.findIndex((node) => node.id === id);
    return {
        nodes: nodes.map(({ name, type }) => [type, name]),
        edges: edges.map(({ from, to }) => [index(from), index(to)]),
    };
}

const EXPORTED = bpmn(
    '<bpmn:event id="E" name="nightly" pipes:pipesType="cron" pipes:cronTime="0 3 * * *" pipes:cronParams="&#34;a&#34;:1"/>',
    '  <bpmn:task id="T" name="a" pipes:pipesType="batch" pipes:sdkHost="crm:80" pipes:appName="crm" pipes:repeaterHops="3"/>',
    '<bpmn:sequenceFlow id="F" sourceRef="E" targetRef="T"/>',
    '<bpmn:textAnnotation id="N"><bpmn:text>Ask first</bpmn:text></bpmn:textAnnotation>',
);

test.each([
    ['as exported', EXPORTED],
    ['with a byte-order mark and CRLF', `\uFEFF${EXPORTED.replaceAll('\n', '\r\n')}`],
])('a .tplg file is read %s', (_, text) => {
    expect(read('Nightly Sync.v3.tplg', text)).toMatchObject({
        name: 'nightly-sync',
        nodes: [
            { type: 'cron', settings: { cronTime: '0 3 * * *', cronParams: '"a":1' } },
            { type: 'batch', workerUrl: 'crm:80', application: 'crm', place: { line: 4, column: 3 } },
        ],
        edges: [{ from: 'E', to: 'T', place: { line: 5 } }],
    });
});

test("a .tplg.json file gets the backend's default names, and its notes are no nodes", () => {
    const nodes = [
        { id: '1', shape: 'circle', label: 'Signal', name: null },
        { id: '2', shape: 'circle', label: 'Webhook', name: 'x', action: { name: 'shop.order.paid', worker: 'w' } },
        { id: '3', shape: 'hexagon' },
        { id: '4', type: 'annotation', text: 'Why' },
    ];
    const topology = read('a.tplg.json', { nodes, connections: [] });
    expect(topology).toMatchObject({
        nodes: [{ name: 'start' }, { name: 'shop.order.paid', application: 'shop' }, { name: 'user-task' }],
        notes: ['Why'],
    });
    expect(JSON.parse(writeTopology(topology, '.tplg.json')).nodes[1].action).toMatchObject({
        app: 'shop',
        event: 'order.paid',
    });
});

test.each([
    ['a.tplg', bpmn('<bpmn:task id="T" name="a">'), /a.tplg:4:\d+ This is not valid XML/],
    ['a.tplg', '<definitions/>', /needs a <bpmn:process>/],
    [
        'a.tplg',
        bpmn('<bpmn:task id="T"/>', '<bpmn:task id="U" name="b" pipes:pipesType="conector"/>'),
        /:3:1 .* no name.*\n.*:4:1 .*Did you mean "connector"/,
    ],
    ['a.tplg.json', '{"nodes": [}', /a.tplg.json:1:12 /],
    ['a.tplg.json', { nodes: [] }, /needs the lists/],
    [
        'a.tplg.json',
        { nodes: [null, { id: 'x', action: null }], connections: [] },
        /:3:5 .* no "id".\n.*:4:5 .* no name/,
    ],
])('a mistake in %s is named with its place: %j', (name, content, message) => {
    expect(() => read(name, content)).toThrow(message);
});

test('converting keeps the application and lists what 3.0 has no place for', () => {
    const topology = read('a.tplg', EXPORTED);
    expect(read('a.tplg.json', writeTopology(topology, '.tplg.json')).nodes[1]).toMatchObject({
        worker: 'crm',
        application: 'crm',
    });
    expect(losses(topology, '.tplg.json').join('\n')).toMatch(
        /cronTime="0 3 \* \* \*".*\n.*repeaterHops="3".*\n.*Ask first/,
    );
    expect(read('a.tplg', writeTopology(topology, '.tplg')).nodes).toMatchObject(
        topology.nodes.map(({ settings }) => ({ settings })),
    );
});

test("the author's drawing is kept, and spread when the shapes are larger", () => {
    const plain = drawn('start -> a -> b');
    const places = [
        { x: 300, y: 0 },
        { x: 200, y: 0 },
        { x: 200, y: 100 },
    ];
    const topology = { ...plain, nodes: plain.nodes.map((node, index) => ({ ...node, position: places[index] })) };
    const { nodes } = read('a.tplg.json', writeTopology(topology, '.tplg.json'));
    expect(nodes.map(({ position }) => position)).toEqual([
        { x: 420, y: 0 },
        { x: 280, y: 0 },
        { x: 280, y: 140 },
    ]);
});

test.each(FORMATS)('any topology survives %s, with valid ids and no shapes on top of each other', (format) => {
    const file = join(tempFolder(), `a${format}`);
    const place = { file, line: 1, column: 1 };
    const id = fc.oneof(fc.constantFrom('constructor', '__proto__', 'Flow_1', 'a', '0ab'), fc.string({ minLength: 1 }));
    const name = fc.string({ minLength: 1 }).map((text) => `ø${text}&amp;`);
    const nodes = fc.uniqueArray(fc.record({ id, name, type: fc.constantFrom(...NODE_TYPES) }), {
        selector: (node) => node.id,
        minLength: 1,
    });
    const property = fc.property(nodes, fc.array(fc.tuple(fc.nat(), fc.nat())), (list, pairs) => {
        const idAt = (index: number) => list[index % list.length]!.id;
        const edges = pairs.map(([from, to]) => ({ from: idAt(from), to: idAt(to), place }));
        const topology = { name: 'a', file, nodes: list.map((node) => ({ ...node, place })), edges };
        const text = writeTopology(topology, format);
        writeFileSync(file, text);
        const back = readTopology(file);
        expect(outline(back)).toEqual(outline(topology));
        expect(new Set(back.nodes.map(({ position }) => JSON.stringify(position))).size).toBe(list.length);
        const ids = Array.from(text.matchAll(/ id="([^"]*)"/g), (match) => match[1]!);
        expect([...new Set(ids)].filter((it) => /^[A-Za-z_][\w.-]*$/.test(it))).toEqual(ids);
    });
    fc.assert(property, { seed: 3, numRuns: 60 });
});
