import type { Draft, DraftRecord } from '../layout';
import type { Inputs } from './inputs';
import type { BodyField, Payload } from './payload';
import type { Schema } from './schema';

const XML_NAME = /^[A-Za-z_][\w.-]*(?::[A-Za-z_][\w.-]*)?$/;

function nameOf(schema: Schema, usual: string): string {
    const xml = schema.with('xml')?.at('xml');
    const prefix = xml?.text('prefix');
    return (prefix === undefined ? '' : `${prefix}:`) + (xml?.text('name') ?? usual);
}

function namespaceOf(schema: Schema): [string, string][] {
    const xml = schema.with('xml')?.at('xml');
    const [prefix, namespace] = [xml?.text('prefix'), xml?.text('namespace')];
    return namespace === undefined || namespace.includes('$(')
        ? []
        : [[prefix === undefined ? '@xmlns' : `@xmlns:${prefix}`, namespace]];
}

function entryOf(field: BodyField, inputs: Inputs): [string, Draft] {
    const { name, schema, part } = field;
    const xml = schema.with('xml')?.at('xml');
    const value = `$(${inputs.declare(name, 'body', field)})`;
    const inner = schema.type === 'array' ? schema.items : schema;
    if (inner.properties().some((property) => property.schema.with('xml') !== undefined)) {
        part.note(
            'Below the top level, XML names and attributes are those of the message, where "@name" is an attribute.',
        );
    }
    if (xml?.flag('attribute') === true) return [`@${nameOf(schema, name)}`, value];
    if (schema.type !== 'array') return [nameOf(schema, name), value];
    if (xml?.flag('wrapped') !== true) return [nameOf(inner, name), value];
    return [nameOf(schema, name), { [nameOf(inner, nameOf(schema, name))]: value }];
}

/** The structure of an XML body, or undefined when the schema does not name its elements. */
export function xmlOf({ schema, fields, part }: Payload, inputs: Inputs): DraftRecord | undefined {
    const root = nameOf(schema, part.key === 'schema' ? '' : part.key);
    const names = fields.flatMap((field) => [nameOf(field.schema, field.name), nameOf(field.schema.items, field.name)]);
    if (fields.length === 0 || ![root, ...names].every((name) => XML_NAME.test(name))) return undefined;
    const namespaces = [schema, ...fields.map((field) => field.schema)].flatMap(namespaceOf);
    return {
        [root]: Object.fromEntries([...namespaces.toReversed(), ...fields.map((field) => entryOf(field, inputs))]),
    };
}
