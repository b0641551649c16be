import { messageOf } from '../base/errors';
import { positionsIn, type Problem } from '../config/problems';
import { completeNode, type Contents, part, textPart } from './draft';
import { error } from './mistakes';
import { SETTING_NAMES, type Place, type Point } from './model';

/** The elements that the backend takes for nodes, with the type of one that names none. */
const DEFAULT_TYPES = {
    'bpmn:event': 'start',
    'bpmn:startEvent': 'start',
    'bpmn:endEvent': 'end event',
    'bpmn:task': 'custom',
    'bpmn:gateway': 'gateway',
    'bpmn:exclusiveGateway': 'gateway',
};

const PARSING = {
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    parseTagValue: false,
    htmlEntities: true,
    alwaysCreateTextNode: true,
    captureMetaData: true,
};

function children(parents: unknown, ...path: string[]): unknown[] {
    return path.reduce((found, name) => found.flatMap((parent) => part(parent, name) ?? []), [parents].flat());
}

function centres(definitions: unknown): Map<string | undefined, Point> {
    const found = new Map<string | undefined, Point>();
    for (const shape of children(definitions, 'bpmndi:BPMNDiagram', 'bpmndi:BPMNPlane', 'bpmndi:BPMNShape')) {
        const bound = (name: string): number => Number(part(part(shape, 'dc:Bounds'), `@${name}`));
        const centre = { x: bound('x') + bound('width') / 2, y: bound('y') + bound('height') / 2 };
        if (Number.isFinite(centre.x + centre.y)) found.set(textPart(shape, '@bpmnElement'), centre);
    }
    return found;
}

/** Reads the `.tplg` of Orchesty 2.1. As there, the prefixes `bpmn:` and `pipes:` are matched literally. */
export function parseBpmnTopology(file: string, source: string): Contents {
    // The parser counts its offsets after this same replacement.
    const text = source.replace(/\r\n?/g, '\n');
    const refusal = (message: string, line = 1, column = 1): Contents => {
        return { nodes: [], edges: [], problems: [error({ file, line, column }, message)] };
    };
    const { XMLParser, XMLValidator } = require('fast-xml-parser') as typeof import('fast-xml-parser');
    const valid = XMLValidator.validate(text);
    if (valid !== true) return refusal(`This is not valid XML: ${valid.err.msg}`, valid.err.line, valid.err.col);

    let definitions: unknown;
    try {
        definitions = part(new XMLParser(PARSING).parse(text), 'bpmn:definitions');
    } catch (cause) {
        return refusal(`This is not valid XML: ${messageOf(cause)}`);
    }
    const [process] = children(definitions, 'bpmn:process');
    if (process === undefined) return refusal('A .tplg file needs a <bpmn:process> inside <bpmn:definitions>.');

    const metadata = XMLParser.getMetaDataSymbol() as unknown as string;
    const positionAt = positionsIn(text);
    const at = (element: unknown): Place => ({
        file,
        ...positionAt(Number(part(part(element, metadata), 'startIndex') ?? 0)),
    });
    const positions = centres(definitions);
    const problems: Problem[] = [];
    const nodes = Object.entries(DEFAULT_TYPES).flatMap(([tag, defaultType]) =>
        children(process, tag).flatMap((element) => {
            const pipes = (name: string): string | undefined => textPart(element, `@pipes:${name}`);
            const id = textPart(element, '@id');
            const draft = {
                id,
                name: textPart(element, '@name'),
                type: pipes('pipesType') ?? defaultType,
                worker: pipes('sdkHostName'),
                workerUrl: pipes('sdkHost'),
                application: pipes('appName'),
                settings: Object.fromEntries(SETTING_NAMES.filter(pipes).map((name) => [name, pipes(name)])),
                position: positions.get(id),
                place: at(element),
            };
            return completeNode(draft, problems);
        }),
    );
    nodes.sort((a, b) => a.place.line - b.place.line || a.place.column - b.place.column);
    const edges = children(process, 'bpmn:sequenceFlow').map((flow) => ({
        from: textPart(flow, '@sourceRef') ?? '',
        to: textPart(flow, '@targetRef') ?? '',
        place: at(flow),
    }));
    const notes = children(process, 'bpmn:textAnnotation', 'bpmn:text').map((note) => textPart(note, '#text') ?? '');
    return { nodes, edges, notes, problems };
}
