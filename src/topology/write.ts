import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { EffectError } from '../base/errors';
import { writeBpmnTopology } from './bpmn-write';
import { lostInJson, writeJsonTopology } from './json-format';
import type { Topology } from './model';
import { type Format, formatOf } from './read';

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

/** Writes all the files, each in the format of its ending, or none when one exists and `force` is off. */
export function saveTopology(topology: Topology, paths: readonly string[], force = false): void {
    const files = paths.map((path) => ({ path, text: writeTopology(topology, formatOf(path)) }));
    const existing = paths.find((path) => existsSync(path));
    if (existing !== undefined && !force)
        throw new EffectError('input', `${existing} exists. Use --force to replace it.`);
    for (const { path, text } of files) {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, text);
    }
}
