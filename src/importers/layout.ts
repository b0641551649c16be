import { stringifyJson } from '../language/json';
import { ExactNumber, isRecord, type Value } from '../language/value';

/** Configuration under construction. A key whose value is undefined is left out. */
export type Draft = Value | undefined | readonly Draft[] | DraftRecord;

export interface DraftRecord {
    readonly [key: string]: Draft;
}

/** What an importer gives. */
export interface Imported {
    readonly configuration: DraftRecord;
    /** Sentences about what was left out or changed. */
    readonly notes: readonly string[];
    /** The environment variables that must be set. */
    readonly variables: readonly string[];
}

const WIDTH = 120;
const INDENT = '    ';
/** Sections and their named entries always get a line for each key. */
const SPREAD_LEVELS = 3;

export function unlessEmpty<Collection extends object>(collection: Collection): Collection | undefined {
    return Object.keys(collection).length === 0 ? undefined : collection;
}

function membersOf(draft: Draft): [label: string, value: Draft][] {
    if (Array.isArray(draft)) return draft.map((item: Draft) => ['', item]);
    const entries = isRecord(draft) ? Object.entries<Draft>(draft) : [];
    return entries
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => [`${JSON.stringify(key)}: `, value]);
}

/** JSON in which whatever fits on a line stands on one. */
export function asJson(draft: Draft, depth = 0, labelWidth = 0): string {
    const isList = Array.isArray(draft);
    if (!isList && !isRecord(draft)) return stringifyJson(draft);
    const members = membersOf(draft).map(([label, value]) => label + asJson(value, depth + 1, label.length));
    if (members.length === 0) return isList ? '[]' : '{}';
    const margin = INDENT.repeat(depth);
    const width = members.reduce((sum, member) => sum + member.length + ', '.length, isList ? 0 : 2);
    if (depth >= SPREAD_LEVELS && margin.length + labelWidth + width < WIDTH)
        return isList ? `[${members.join(', ')}]` : `{ ${members.join(', ')} }`;
    const inner = `\n${margin}${INDENT}`;
    return `${isList ? '[' : '{'}${inner}${members.join(`,${inner}`)}\n${margin}${isList ? ']' : '}'}`;
}

export function asYaml(draft: Draft): string {
    const { stringify } = require('yaml') as typeof import('yaml');
    const exactNumber: import('yaml').ScalarTag = {
        tag: 'tag:yaml.org,2002:float',
        default: true,
        identify: (value) => value instanceof ExactNumber,
        resolve: (text) => text,
        stringify: ({ value }) => String(value),
    };
    const options = { aliasDuplicateObjects: false, lineWidth: 0, merge: true, customTags: [exactNumber] };
    return stringify(draft, options).trimEnd();
}
