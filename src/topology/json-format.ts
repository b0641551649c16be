import { parseDocument } from '../config/document';
import type { Problem } from '../config/problems';
import { completeNode, type Contents, type Draft, part, textPart } from './draft';
import { arrange, type Size } from './layout';
import { error } from './mistakes';
import {
    DEFAULT_WORKER,
    isAction,
    isEntry,
    type NodeType,
    type Place,
    type Topology,
    type TopologyNode,
} from './model';

const LABELS: Readonly<Record<NodeType, string>> = {
    start: 'Event',
    webhook: 'Webhook',
    cron: 'Cron',
    connector: 'Connector',
    batch: 'Batch',
    custom: 'Custom Action',
    user: 'Breakpoint',
};

function shapeOf(node: { type: NodeType }): string {
    return isEntry(node) ? 'circle' : isAction(node) ? 'square' : 'hexagon';
}

function sizeOf(shape: string): Size {
    return shape === 'circle' ? { width: 90, height: 90 } : { width: 110, height: 110 };
}

/** Types and default names are those of the backend's `TopologySchemaUtils`. */
function identify(shape: string, item: unknown): Omit<Draft, 'place'> {
    const [name, label, action] = [textPart(item, 'name'), textPart(item, 'label'), part(item, 'action')];
    const [worker, application, actionName] = ['worker', 'app', 'name'].map((key) => textPart(action, key));
    if (shape === 'hexagon') return { type: 'user', name: name ?? 'user-task' };
    if (shape !== 'circle')
        return { type: textPart(action, 'type') ?? 'custom', name: actionName, worker, application };
    if (label === 'End Event') return { type: label, name: name ?? label };
    const type = label === LABELS.webhook ? 'webhook' : label === LABELS.cron ? 'cron' : 'start';
    if (type !== 'webhook' || actionName === undefined) return { type, name: name ?? type };
    const [, prefix, rest = actionName] = /^([^.]*)\.(.*)$/.exec(actionName) ?? [];
    const [app, event] = [application ?? prefix, textPart(action, 'event') ?? rest];
    return { type, name: app === undefined ? (name ?? event) : `${app}.${event}`, worker, application: app };
}

/** Reads the `.tplg.json` of Orchesty 3.0. */
export function parseJsonTopology(file: string, text: string): Contents {
    const document = parseDocument(file, text);
    const at = (...path: (string | number)[]): Place => ({ file, ...document.locate(path) });
    const [items, connections] = [part(document.value, 'nodes'), part(document.value, 'connections')];
    if (!Array.isArray(items) || !Array.isArray(connections)) {
        return {
            nodes: [],
            edges: [],
            problems: [error(at(), 'A topology needs the lists "nodes" and "connections".')],
        };
    }
    const problems: Problem[] = [];
    const notes: string[] = [];
    const nodes = items.flatMap((item: unknown, index) => {
        if (part(item, 'type') === 'annotation') {
            notes.push(textPart(item, 'text') ?? '');
            return [];
        }
        const shape = textPart(item, 'shape') ?? 'square';
        const { width, height } = sizeOf(shape);
        const corner = part(item, 'position');
        const centre = { x: Number(part(corner, 'x')) + width / 2, y: Number(part(corner, 'y')) + height / 2 };
        const position = Number.isFinite(centre.x + centre.y) ? centre : undefined;
        return completeNode(
            { id: textPart(item, 'id'), ...identify(shape, item), position, place: at('nodes', index) },
            problems,
        );
    });
    const edges = connections.map((connection: unknown, index) => ({
        from: textPart(connection, 'from') ?? '',
        to: textPart(connection, 'to') ?? '',
        place: at('connections', index),
    }));
    return { nodes, edges, notes, problems };
}

/** 3.0 names a webhook after its application and event, so any other name cannot carry an application. */
function webhookEvent({ type, name, application }: TopologyNode): string | undefined {
    const prefix = `${application ?? ''}.`;
    return type === 'webhook' && application && name.startsWith(prefix) ? name.slice(prefix.length) : undefined;
}

function actionOf(node: TopologyNode): object | null {
    const event = webhookEvent(node);
    if (!isAction(node) && event === undefined) return null;
    const worker = node.worker ?? node.workerUrl?.split(':')[0] ?? DEFAULT_WORKER;
    return { type: node.type, name: node.name, worker, app: node.application ?? null, event };
}

export function writeJsonTopology(topology: Topology): string {
    // The editor writes names under the shapes, so they need more room than they cover.
    const room = { width: 150, height: 110 };
    const drawing = arrange(topology, (node) => (node.position ? sizeOf(shapeOf(node)) : room));
    const nodes = drawing.nodes.map(({ node, x, y, width, height }) => {
        const shape = shapeOf(node);
        const size = sizeOf(shape);
        return {
            id: node.id,
            type: 'flow',
            shape,
            label: LABELS[node.type],
            name: isAction(node) ? null : node.name,
            action: actionOf(node),
            property: null,
            position: { x: x + (width - size.width) / 2, y: y + (height - size.height) / 2 },
        };
    });
    const connections = topology.edges.map(({ from, to }, index) => {
        return { id: `c${index + 1}`, from, to, sourceOutput: 'output', targetInput: 'input' };
    });
    return `${JSON.stringify({ nodes, connections }, undefined, 4)}\n`;
}

/** The attributes of a node that this format has no field for. */
export function lostInJson(node: TopologyNode): string[] {
    const application = actionOf(node) === null ? node.application : undefined;
    return Object.entries({ ...node.settings, application }).flatMap(([name, value]) =>
        value ? `${name}="${value}"` : [],
    );
}
