import { errorsIn, type Problem } from '../../config/problems';
import { checkTopology } from '../../topology/check';
import { layout, type Size } from '../../topology/layout';
import { isEntry, type Topology, type TopologyNode } from '../../topology/model';
import { readTopologies, topologyFilesIn } from '../../topology/read';
import type { Catalogue } from '../../topology/routes';
import { SYSTEM_TOPOLOGY } from '../../topology/runner/bridge';
import { notFound } from '../api';
import type { TopologyView } from './views';

/** The page writes names in a 13 px monospaced font. */
const CHARACTER_WIDTH = 7.9;

function sizeOf({ name }: TopologyNode): Size {
    return { width: Math.max(96, Math.ceil(name.length * CHARACTER_WIDTH) + 28), height: 54 };
}

/** The topologies of a folder, each in the last version that had no mistake. */
export class Topologies {
    public good: readonly Topology[] = [];
    public problems: readonly Problem[] = [];
    private catalogue: Catalogue = new Map();

    public constructor(private readonly folder: string) {}

    public reload(catalogue: Catalogue): void {
        const files = topologyFilesIn(this.folder);
        const { topologies, problems } = readTopologies(files);
        const passed = topologies.filter((topology) => {
            const found = checkTopology(topology, catalogue, topologies);
            problems.push(...found);
            return errorsIn(found).length === 0;
        });
        const versions = [...passed, ...this.good];
        const usable = files.flatMap((file) => versions.find((topology) => topology.file === file) ?? []);
        // The system topology alerts people, which nobody expects of a trial run.
        this.good = usable.filter(
            ({ name }, index) => name !== SYSTEM_TOPOLOGY && usable.findIndex((other) => other.name === name) === index,
        );
        this.problems = problems;
        this.catalogue = catalogue;
    }

    public view(name: string): TopologyView {
        const topology =
            this.good.find((candidate) => candidate.name === name) ?? notFound(`There is no topology "${name}".`);
        const resumes = [...this.catalogue.values()].flatMap(({ resume }) =>
            resume?.topology === name ? resume.node : [],
        );
        const rank = (node: TopologyNode): number => Number(resumes.includes(node.name));
        const { nodes, edges } = layout(topology, sizeOf);
        return {
            name,
            file: topology.file,
            starts: topology.nodes
                .filter(isEntry)
                .sort((left, right) => rank(left) - rank(right))
                .map((node) => ({ name: node.name })),
            shapes: nodes.map(({ node, ...box }) => ({ id: node.id, name: node.name, type: node.type, ...box })),
            edges: edges.map(({ edge, points }) => ({ from: edge.from, to: edge.to, points })),
        };
    }
}
