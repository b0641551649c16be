import { arrange, type Size } from './layout';
import { DEFAULT_WORKER, isAction, isEntry, type Topology, type TopologyNode } from './model';

type Attributes = Readonly<Record<string, string | number | undefined>>;

const NAMESPACES = {
    'xmlns:bpmn': 'http://www.omg.org/spec/BPMN/20100524/MODEL',
    'xmlns:bpmndi': 'http://www.omg.org/spec/BPMN/20100524/DI',
    'xmlns:dc': 'http://www.omg.org/spec/DD/20100524/DC',
    'xmlns:di': 'http://www.omg.org/spec/DD/20100524/DI',
    'xmlns:pipes': 'http://www.omg.org/spec/Pipes/20100524/MODEL',
};

/** The editor drops an element whose id is not an XML name, and the writer makes ids of its own. */
const USABLE_ID = /^(?!(Flow|Definitions|Diagram|Plane)_\d+$|.*_di$)[A-Za-z_][\w.-]*$/;

function element(tag: string, attributes: Attributes, content: readonly string[] = []): string[] {
    const escape = (value: string): string => value.replace(/[&<>"\t\r\n]/g, (found) => `&#${found.charCodeAt(0)};`);
    const written = Object.entries(attributes).map(([name, value]) =>
        value === undefined ? '' : ` ${name}="${escape(String(value))}"`,
    );
    const opening = `<${tag}${written.join('')}`;
    return content.length === 0
        ? [`${opening}/>`]
        : [`${opening}>`, ...content.map((line) => `  ${line}`), `</${tag}>`];
}

function sizeOf(node: TopologyNode): Size {
    return isEntry(node) ? { width: 36, height: 36 } : { width: 100, height: 80 };
}

function pipesAttributes(node: TopologyNode): Attributes {
    const worker = node.worker ?? (isAction(node) && !node.workerUrl ? DEFAULT_WORKER : undefined);
    const own = {
        pipesType: node.type,
        sdkHost: node.workerUrl ?? (worker && `${worker}:8080`),
        sdkHostName: worker,
        appName: node.application,
        ...node.settings,
    };
    return Object.fromEntries(Object.entries(own).map(([name, value]) => [`pipes:${name}`, value]));
}

export function writeBpmnTopology(topology: Topology): string {
    const drawing = arrange(topology, sizeOf);
    const processId = /^[a-z]/.test(topology.name) ? topology.name : `_${topology.name}`;
    const keepsIds = topology.nodes.every(({ id }) => USABLE_ID.test(id) && id !== processId);
    const ids = new Map(topology.nodes.map(({ id }, index) => [id, keepsIds ? id : `Node_${index + 1}`]));
    const flows = drawing.edges.map(({ edge, points }, index) => ({ id: `Flow_${index + 1}`, edge, points }));
    const links = (node: TopologyNode, end: 'from' | 'to', tag: string): string[] =>
        flows.filter(({ edge }) => edge[end] === node.id).map(({ id }) => `<${tag}>${id}</${tag}>`);

    const nodes = topology.nodes.flatMap((node) =>
        element(
            isEntry(node) ? 'bpmn:event' : 'bpmn:task',
            { id: ids.get(node.id), name: node.name, ...pipesAttributes(node) },
            [...links(node, 'to', 'bpmn:incoming'), ...links(node, 'from', 'bpmn:outgoing')],
        ),
    );
    const sequences = flows.flatMap(({ id, edge }) =>
        element('bpmn:sequenceFlow', { id, sourceRef: ids.get(edge.from), targetRef: ids.get(edge.to) }),
    );
    const shapes = drawing.nodes.flatMap(({ node, ...bounds }) => {
        const id = ids.get(node.id) ?? '';
        return element('bpmndi:BPMNShape', { id: `${id}_di`, bpmnElement: id }, element('dc:Bounds', bounds));
    });
    const lines = flows.flatMap(({ id, points }) => {
        const waypoints = points.flatMap((point) => element('di:waypoint', { ...point }));
        return element('bpmndi:BPMNEdge', { id: `${id}_di`, bpmnElement: id }, waypoints);
    });
    const plane = element('bpmndi:BPMNPlane', { id: 'Plane_1', bpmnElement: processId }, [...shapes, ...lines]);
    const definitions = element(
        'bpmn:definitions',
        { ...NAMESPACES, id: 'Definitions_1', targetNamespace: 'http://bpmn.io/schema/bpmn' },
        [
            ...element('bpmn:process', { id: processId, isExecutable: 'false' }, [...nodes, ...sequences]),
            ...element('bpmndi:BPMNDiagram', { id: 'Diagram_1' }, plane),
        ],
    );
    return ['<?xml version="1.0" encoding="UTF-8"?>', ...definitions, ''].join('\n');
}
