// What the readers of both formats share.
import { suggest } from '../base/suggest';
import type { Problem } from '../config/problems';
import { error } from './mistakes';
import { NODE_TYPES, type NodeType, type Topology, type TopologyNode } from './model';

/** What a format's reader finds in a file. */
export type Contents = Pick<Topology, 'nodes' | 'edges' | 'notes'> & { readonly problems: readonly Problem[] };

/** A node as a file gives it: any part may be missing. */
export type Draft = Omit<TopologyNode, 'id' | 'name' | 'type'> & { id?: string; name?: string; type: string };

/** The node, or nothing when Orchesty would refuse it, with the reason added to `problems`. */
export function completeNode(draft: Draft, problems: Problem[]): TopologyNode[] {
    const { id, name, type, place } = draft;
    if (id === undefined) problems.push(error(place, 'This node has no "id".'));
    else if (name === undefined) problems.push(error(place, `The node "${id}" has no name. Choose one in the editor.`));
    else if (NODE_TYPES.includes(type as NodeType)) return [{ ...draft, id, name, type: type as NodeType }];
    else problems.push(error(place, `"${name}" has the unsupported type "${type}".${suggest(type, NODE_TYPES)}`));
    return [];
}

/** A named part of parsed JSON or XML, whatever `parent` turns out to be. */
export function part(parent: unknown, name: string): unknown {
    return typeof parent === 'object' && parent !== null ? (parent as Record<string, unknown>)[name] : undefined;
}

/** Both editors write an unset value as empty text or null. */
export function textPart(parent: unknown, name: string): string | undefined {
    const value = part(parent, name);
    return typeof value === 'number' ? String(value) : typeof value === 'string' && value !== '' ? value : undefined;
}
