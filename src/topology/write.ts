import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EffectError } from '../base/errors';
import { writeBpmnTopology } from './bpmn-write';
import { lostInJson, writeJsonTopology } from './json-format';
import type { Topology } from './model';
import type { Format } from './read';

/** The text of a laid-out file that the admin's importer accepts. */
export function writeTopology(topology: Topology, format: Format): string {
    return format === '.tplg' ? writeBpmnTopology(topology) : writeJsonTopology(topology);
}

/** A sentence for each thing that a file in this format will lack. */
export function losses({ nodes, notes = [] }: Topology, format: Format): string[] {
    const settings = (format === '.tplg' ? [] : nodes).flatMap((node) => {
        const lost = lostInJson(node).join(', ');
        return lost === '' ? [] : `A ${format} file has no place for ${lost} of "${node.name}". Set it in the admin.`;
    });
    return [...settings, ...notes.map((note) => `The note ${JSON.stringify(note)} is left out.`)];
}

/** Writes all the files or, when one exists and `force` is off, none. Gives their paths. */
export function saveTopology(topology: Topology, formats: readonly Format[], folder: string, force = false): string[] {
    const files = formats.map((format) => ({
        path: join(folder, topology.name + format),
        text: writeTopology(topology, format),
    }));
    const existing = files.find(({ path }) => existsSync(path));
    if (existing && !force) throw new EffectError('input', `${existing.path} exists. Use --force to replace it.`);
    mkdirSync(folder, { recursive: true });
    for (const { path, text } of files) writeFileSync(path, text);
    return files.map(({ path }) => path);
}
