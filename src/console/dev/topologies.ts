import { basename } from 'node:path';
import { errorsIn, type Problem } from '../../config/problems';
import type { Runtime } from '../../loading/load';
import { checkTopology } from '../../topology/check';
import { Graph } from '../../topology/graph';
import { layout, type Size } from '../../topology/layout';
import { warning } from '../../topology/mistakes';
import { type Edge, isEntry, type Topology, type TopologyNode } from '../../topology/model';
import { nameOf, readTopologies, topologyFilesIn } from '../../topology/read';
import { type Catalogue, resumeNodesIn, summaryOf } from '../../topology/routes';
import { SYSTEM_TOPOLOGY } from '../../topology/runner/bridge';
import { notFound } from '../api';
import type { StartsBefore } from '../waits';
import { routeLabel } from './route-labels';
import type { TopologyView } from './views';

/** The page writes names in a 13 px monospaced font. */
const CHARACTER_WIDTH = 7.9;

/** And a route's label in one of 11 px. */
const LABEL_CHARACTER_WIDTH = 6.7;
const LONGEST_LABEL = 26;

function shortLabel(text: string): string {
    return text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text;
}

function labelSize(text: string): Size {
    return { width: Math.ceil(shortLabel(text).length * LABEL_CHARACTER_WIDTH) + 12, height: 18 };
}

function sizeOf({ name }: TopologyNode): Size {
    return { width: Math.max(96, Math.ceil(name.length * CHARACTER_WIDTH) + 28), height: 54 };
}

/** Positions, ids and what only one format can hold do not count. */
function wiringOf({ nodes, edges }: Topology): string {
    const labels = new Map(nodes.map(({ id, type, name }) => [id, `${type} ${name}`]));
    const lines = [...labels.values(), ...edges.map(({ from, to }) => `${labels.get(from)} > ${labels.get(to)}`)];
    return lines.sort().join('\n');
}

/** Of several files with one name only the first runs, so a change to another would pass unnoticed. */
function unusedVersions(topologies: readonly Topology[]): Problem[] {
    return topologies.flatMap((topology) => {
        const used = topologies.find(({ name }) => name === topology.name) ?? topology;
        if (used.file === topology.file || wiringOf(used) === wiringOf(topology)) return [];
        const sentence = `This file differs from ${basename(used.file)}, which is the one that runs here.`;
        return warning({ file: topology.file, line: 1, column: 1 }, sentence);
    });
}

/** The topologies of a folder, each in the last version that had no mistake, if that still fits the nodes. */
export class Topologies {
    public good: readonly Topology[] = [];
    public problems: readonly Problem[] = [];
    /** The names of those that have no version which can run. */
    public stopped: readonly string[] = [];
    private readonly lastGood = new Map<string, Topology>();
    private readonly views = new Map<string, TopologyView>();
    private catalogue: Catalogue = new Map();
    private runtime: Runtime | undefined;

    public constructor(
        private readonly folder: string,
        private readonly startingPoint: string,
    ) {}

    public reload(runtime: Runtime): void {
        const catalogue = runtime.summaries;
        const files = topologyFilesIn(this.folder);
        const { topologies, problems } = readTopologies(files);
        const usable = files.flatMap((file) => {
            const saved = topologies.find((topology) => topology.file === file);
            const found = saved ? checkTopology(saved, catalogue, topologies) : [];
            problems.push(...found);
            if (saved && errorsIn(found).length === 0) return (this.lastGood.set(file, saved), saved);
            const earlier = this.lastGood.get(file);
            return earlier && errorsIn(checkTopology(earlier, catalogue, topologies)).length === 0 ? earlier : [];
        });
        // The system topology alerts people, which nobody expects of a trial run.
        const names = [...new Set(files.map(nameOf))].filter((name) => name !== SYSTEM_TOPOLOGY);
        this.good = names.flatMap((name) => usable.find((topology) => topology.name === name) ?? []);
        this.stopped = names.filter((name) => !usable.some((topology) => topology.name === name));
        this.problems = [...problems, ...unusedVersions([...this.good, ...topologies])];
        this.catalogue = catalogue;
        this.runtime = runtime;
        this.views.clear();
    }

    public readonly startsBefore: StartsBefore = (name) =>
        this.good.flatMap((topology) => {
            const graph = new Graph(topology);
            const leadsThere = (node: TopologyNode): boolean =>
                graph.followers(node).some((next) => next.name === name);
            return topology.nodes
                .filter((node) => node.type === 'start' && leadsThere(node))
                .map((node) => ({ topology: topology.name, node: node.name }));
        });

    public view(name: string): TopologyView {
        const view = this.views.get(name) ?? this.draw(name);
        this.views.set(name, view);
        return view;
    }

    private draw(name: string): TopologyView {
        const missing = this.stopped.includes(name)
            ? `The topology "${name}" cannot run until its mistakes are mended.`
            : `There is no topology "${name}".`;
        const topology = this.good.find((candidate) => candidate.name === name) ?? notFound(missing);
        const urlOf = (node: TopologyNode): string =>
            `${this.startingPoint}/topologies/${name}/nodes/${encodeURIComponent(node.name)}/run-by-name`;
        const applications = topology.nodes.flatMap((node) => summaryOf(node, this.catalogue)?.application ?? []);
        const resumes = resumeNodesIn(name, this.catalogue);
        const rank = (node: TopologyNode): number => Number(resumes.includes(node.name));
        const labels = new Map(topology.edges.map((edge) => [edge, this.labelOf(topology, edge)]));
        const { nodes, edges } = layout(topology, sizeOf, (edge) => {
            const text = labels.get(edge);
            return text === undefined ? undefined : labelSize(text);
        });
        return {
            name,
            file: topology.file,
            starts: topology.nodes
                .filter(isEntry)
                .sort((left, right) => rank(left) - rank(right))
                .map((node) => ({ name: node.name, url: urlOf(node) })),
            applications: [...new Set(applications)],
            shapes: nodes.map(({ node, ...box }) => ({ id: node.id, name: node.name, type: node.type, ...box })),
            edges: edges.map(({ edge, points, label }) => {
                const text = labels.get(edge) ?? '';
                return {
                    from: edge.from,
                    to: edge.to,
                    points,
                    label: label && { ...label, text, short: shortLabel(text) },
                };
            }),
        };
    }

    private labelOf({ nodes }: Topology, edge: Edge): string | undefined {
        const [from, to] = [edge.from, edge.to].map((id) => nodes.find((node) => node.id === id));
        return this.runtime && from && to && routeLabel(this.runtime, from, to);
    }
}
