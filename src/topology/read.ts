import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../base/errors';
import { ProblemsError, type Problem } from '../config/problems';
import { readTextFile } from '../config/text-file';
import { parseBpmnTopology } from './bpmn-read';
import { parseJsonTopology } from './json-format';
import { error } from './mistakes';
import { slug, type Topology } from './model';

export const FORMATS = ['.tplg.json', '.tplg'] as const;
export type Format = (typeof FORMATS)[number];

export const TOPOLOGY_FOLDER = 'topologies';

export function formatOf(file: string): Format {
    return /\.json$/i.test(file) ? '.tplg.json' : '.tplg';
}

export function isTopologyFileName(path: string): boolean {
    return /\.(?:tplg|json)$/i.test(path);
}

/** The name that each admin proposes on import. 2.1 exports `name.v3.tplg` and reads up to the first dot. */
export function nameOf(file: string): string {
    return slug(basename(file).replace(formatOf(file) === '.tplg' ? /\..*$/ : /(\.v\d+)?(\.tplg)?\.json$/i, ''));
}

/** The text of a file; a failure is a `ProblemsError`. */
export function readSource(file: string): string {
    try {
        return readTextFile(file);
    } catch (cause) {
        throw new ProblemsError([error({ file, line: 1, column: 1 }, messageOf(cause))]);
    }
}

/** Reads a `.tplg` or `.tplg.json` file. Throws a `ProblemsError` with every mistake that prevents it. */
export function readTopology(file: string): Topology {
    const text = readSource(file);
    const parse = formatOf(file) === '.tplg' ? parseBpmnTopology : parseJsonTopology;
    const { problems, ...contents } = parse(file, text);
    if (problems.length > 0) throw new ProblemsError(problems);
    return { name: nameOf(file), file, ...contents };
}

/** Those that can be read, and the mistakes of the rest. */
export function readTopologies(files: readonly string[]): { topologies: Topology[]; problems: Problem[] } {
    const topologies: Topology[] = [];
    const problems: Problem[] = [];
    for (const file of files) {
        try {
            topologies.push(readTopology(file));
        } catch (cause) {
            if (!(cause instanceof ProblemsError)) throw cause;
            problems.push(...cause.problems);
        }
    }
    return { topologies, problems };
}

export function isFolder(path: string): boolean {
    return existsSync(path) && statSync(path).isDirectory();
}

/** The topology files directly in a folder, with `.tplg.json` first. A missing folder has none. */
export function topologyFilesIn(folder: string): string[] {
    const names = isFolder(folder)
        ? readdirSync(folder)
              .filter((name) => !name.startsWith('.'))
              .sort()
        : [];
    return FORMATS.flatMap((format) =>
        names.filter((name) => name.toLowerCase().endsWith(format)).map((name) => join(folder, name)),
    );
}

/** The readable topologies beside a file, where a `resume` may lead. Those in its own format come first. */
export function readNeighbours(file: string): Topology[] {
    const files = topologyFilesIn(dirname(file));
    const ownFirst = formatOf(file) === '.tplg' ? files.toReversed() : files;
    return readTopologies(ownFirst).topologies;
}
