import { suggest } from '../base/suggest';
import { ProblemsError, type Problem } from '../config/problems';
import { Graph } from './graph';
import { error } from './mistakes';
import {
    DEFAULT_WORKER,
    isAction,
    NODE_TYPES,
    type Edge,
    type NodeType,
    type Place,
    type Topology,
    type TopologyNode,
} from './model';
import { OUTCOME_NODES, type Catalogue } from './routes';

export interface SketchOptions {
    readonly name: string;
    /** Where the lines came from, for messages. */
    readonly file: string;
    readonly catalogue: Catalogue;
    readonly worker?: string;
    readonly workerUrl?: string;
}

export interface Mention {
    readonly name: string;
    readonly place: Place;
    readonly type?: NodeType;
    readonly copy?: string;
    readonly worker?: string;
    readonly schedule?: string;
}

const MENTION = /^(?:(\w+):\s*)?([\p{L}\p{N}._-]+)(?:#(\w+))?(?:@([\w.-]+))?\s*(?:\((.+)\))?$/u;
// A comma in a cron schedule separates nothing.
const TOKEN = /(-{1,2}>|→)|(?:\([^()]*\)|(?!-{1,2}>|→)[^,])+/g;
const PASS_THROUGH = [...OUTCOME_NODES, 'hold'];

/** A topology under construction. */
export class Sketch {
    public readonly nodes: TopologyNode[] = [];
    public edges: Edge[] = [];
    private readonly byKey = new Map<string, TopologyNode>();

    public constructor(public readonly options: SketchOptions) {}

    public get topology(): Topology {
        return { name: this.options.name, file: this.options.file, nodes: this.nodes, edges: this.edges };
    }

    public add({ name, place, schedule, ...given }: Mention): TopologyNode {
        const { catalogue, worker = DEFAULT_WORKER, workerUrl } = this.options;
        const summary = given.worker === undefined ? catalogue.get(name) : undefined;
        const type = given.type ?? summary?.kind ?? (name === 'start' ? 'start' : 'connector');
        const host = given.worker === undefined ? { worker, workerUrl } : { worker: given.worker };
        const node = {
            id: `n${this.nodes.length + 1}`,
            name,
            type,
            place,
            ...(isAction({ type }) && { ...host, application: summary?.application }),
            ...(schedule !== undefined && { settings: { cronTime: schedule } }),
        };
        this.nodes.push(node);
        return node;
    }

    public connect(from: TopologyNode, to: TopologyNode): void {
        if (this.edges.some((edge) => edge.from === from.id && edge.to === to.id)) return;
        this.edges.push({ from: from.id, to: to.id, place: to.place });
    }

    /** A new node takes over the followers of `node`. */
    public insertAfter(node: TopologyNode, name: string): void {
        const followers = new Graph(this.topology).followers(node);
        const inserted = this.add({ name, place: node.place });
        this.edges = this.edges.filter(({ from }) => from !== node.id);
        this.connect(node, inserted);
        for (const follower of followers) this.connect(inserted, follower);
    }

    /** A name is one node, except that each step gets pass-through nodes of its own. */
    public resolve(mention: Mention, after: readonly TopologyNode[]): TopologyNode {
        const key = `${mention.name}#${mention.copy ?? ''}`;
        const isOwn = PASS_THROUGH.includes(mention.name) && !mention.type && !mention.copy && after.length > 0;
        const ownKey = isOwn ? `${key} after ${after.map(({ id }) => id).join()}` : key;
        const node = this.byKey.get(ownKey) ?? this.add(mention);
        this.byKey.set(ownKey, node).set(key, node);
        return node;
    }
}

function parseMention(text: string, place: Place): Mention | string {
    const [, type, name, copy, worker, schedule] = MENTION.exec(text) ?? [];
    if (name === undefined)
        return `"${text}" is not a node. Write names without spaces, joined by "->", as in: start -> lookup -> user:review`;
    if (type !== undefined && !NODE_TYPES.includes(type as NodeType))
        return `Unknown node type "${type}".${suggest(type, NODE_TYPES)}`;
    if (schedule !== undefined && (type !== 'cron' || schedule.trim().split(/\s+/).length !== 5)) {
        return 'Only a cron node takes brackets, with five fields, as in: cron:nightly(0 3 * * *)';
    }
    return { name, place, type: type as NodeType | undefined, copy, worker, schedule };
}

/** The steps of one line, each with its nodes. */
function parseLine(text: string, start: Place, problems: Problem[]): Mention[][] {
    const steps: Mention[][] = [[]];
    const before = problems.length;
    for (const { 0: token, 1: arrow, index } of text.matchAll(TOKEN)) {
        if (arrow !== undefined) steps.push([]);
        if (arrow !== undefined || token.trim() === '') continue;
        const place = { ...start, column: start.column + index + token.search(/\S/) };
        const mention = parseMention(token.trim(), place);
        if (typeof mention === 'string') problems.push(error(place, mention));
        else steps.at(-1)?.push(mention);
    }
    if (problems.length === before && steps.length > 1 && steps.some((step) => step.length === 0)) {
        problems.push(error(start, 'Each "->" needs a node on both sides.'));
    }
    return steps;
}

/** Reads lines such as `start -> a -> b, user:review`. Throws a `ProblemsError`. */
export function parseSketch(lines: readonly string[], options: SketchOptions): Sketch {
    const problems: Problem[] = [];
    const chains = lines.flatMap((line, index) =>
        Array.from(line.replace(/(^|\s)(#|\/\/).*$/, '').matchAll(/[^;]+/g), (chain) =>
            parseLine(chain[0], { file: options.file, line: index + 1, column: chain.index + 1 }, problems),
        ),
    );
    // A node's type, worker and schedule may each be given at any of its mentions.
    const declared = new Map<string, Mention>();
    const keyOf = ({ name, copy = '' }: Mention): string => `${name}#${copy}`;
    for (const mention of chains.flat(2).filter(({ type, worker }) => type ?? worker)) {
        const first = declared.get(keyOf(mention)) ?? mention;
        const { type = mention.type, worker = mention.worker, schedule = mention.schedule } = first;
        if (mention.type !== undefined && mention.type !== type) {
            problems.push(
                error(
                    mention.place,
                    `"${mention.name}" is already a ${type ?? ''} node. Write ${mention.name}#2 for a second node.`,
                ),
            );
        }
        declared.set(keyOf(mention), { ...first, type, worker, schedule });
    }
    if (problems.length > 0) throw new ProblemsError(problems);

    const sketch = new Sketch(options);
    for (const chain of chains) {
        chain.reduce<TopologyNode[]>((previous, step) => {
            const nodes = step.map((mention) => sketch.resolve(declared.get(keyOf(mention)) ?? mention, previous));
            for (const from of previous) for (const to of nodes) sketch.connect(from, to);
            return nodes;
        }, []);
    }
    return sketch;
}
