import { z } from 'zod';
import { literalPattern } from '../base/regexp';
import { compiledFieldOf } from '../config/fields';

export interface JsonSchema {
    [keyword: string]: unknown;
}

type Schema = z.core.$ZodType;

/** Gives the schema of a key that zod knows less about than an editor should; undefined leaves it to zod. */
export type Refine = (key: string, schema: Schema) => JsonSchema | undefined;

const TEXT = { type: ['string', 'number', 'boolean', 'null'] };

/** JSON Schema's patterns take no flags. */
export function inAnyCase(pattern: string): string {
    return pattern.replace(/\\.|\[[^\]]*\]|[a-z]/gi, (part) =>
        part.length > 1 ? part : `[${part.toUpperCase()}${part.toLowerCase()}]`,
    );
}

/** A pattern for these words, however they are capitalised. */
export function anyOfWords(words: readonly string[]): string {
    return `(${inAnyCase(words.map(literalPattern).join('|'))})`;
}

function defOf(schema: Schema): z.core.$ZodTypes['_zod']['def'] {
    return (schema as z.core.$ZodTypes)._zod.def;
}

function innerOf(schema: Schema): Schema | undefined {
    const def = defOf(schema);
    return 'innerType' in def
        ? def.innerType
        : def.type === 'pipe'
          ? def.in
          : def.type === 'lazy'
            ? def.getter()
            : undefined;
}

function layersOf(schema: Schema): Schema[] {
    const inner = innerOf(schema);
    return [schema, ...(inner === undefined ? [] : layersOf(inner))];
}

/** Without `.optional()`, `.default()` and the like. */
export function bare(schema: Schema): Schema {
    return layersOf(schema).at(-1) ?? schema;
}

function annotationsOf(schema: Schema): JsonSchema {
    const layers = layersOf(schema);
    const description = layers.map((layer) => z.globalRegistry.get(layer)?.description).find(Boolean);
    const given = layers.map(defOf).find((def) => def.type === 'default')?.defaultValue;
    return {
        ...(description && { description }),
        ...(given !== undefined && typeof given !== 'object' && { default: given }),
    };
}

function limitsOf(schema: Schema, unit: 'Length' | 'Items' = 'Length'): JsonSchema {
    const limits: JsonSchema = {};
    for (const { def } of (defOf(schema).checks ?? []).map((check) => (check as z.core.$ZodChecks)._zod)) {
        if (def.check === 'greater_than') limits[def.inclusive ? 'minimum' : 'exclusiveMinimum'] = def.value;
        if (def.check === 'less_than') limits[def.inclusive ? 'maximum' : 'exclusiveMaximum'] = def.value;
        if (def.check === 'min_length') limits[`min${unit}`] = def.minimum;
        if (def.check === 'max_length') limits[`max${unit}`] = def.maximum;
        if (def.check === 'string_format' && def.format === 'regex' && def.pattern) {
            limits.pattern = def.pattern.ignoreCase ? inAnyCase(def.pattern.source) : def.pattern.source;
        }
    }
    return limits;
}

function choicesOf(values: readonly unknown[]): JsonSchema {
    return { anyOf: [{ enum: values }, { type: ['string', 'null'], pattern: `^${anyOfWords(values.map(String))}$` }] };
}

/**
 * Turns zod into JSON Schema (draft 7) that is as lenient as `normalise`: keys and choices in any case, numbers and
 * booleans as text, null for absent, one item for a list. Zod's own converter would flag files that load.
 */
export class SchemaWriter {
    public readonly definitions: Record<string, JsonSchema> = {};
    private readonly names = new Map<object, string>();

    public constructor(private readonly refine: Refine) {}

    /** A reference to the definition for `identity`, which `build` makes on first use. */
    public define(name: string, identity: object, build: () => JsonSchema): JsonSchema {
        let defined = this.names.get(identity);
        if (defined === undefined) {
            const word = name.replace(/[^\w.-]/g, '_');
            defined = word;
            for (let suffix = 2; defined in this.definitions; suffix++) defined = `${word}${suffix}`;
            this.names.set(identity, defined);
            Object.assign((this.definitions[defined] = {}), build());
        }
        // Draft 7 ignores whatever stands beside a "$ref", such as a description.
        return { allOf: [{ $ref: `#/definitions/${defined}` }] };
    }

    /** `key` is the name that holds it. */
    public write(key: string, schema: Schema): JsonSchema {
        return { ...annotationsOf(schema), ...(this.refine(key, bare(schema)) ?? this.shapeOf(key, bare(schema))) };
    }

    /** `more` adds keys or replaces them; `excused` are mandatory keys that may come from elsewhere. */
    public object(schema: Schema, more: Record<string, JsonSchema> = {}, excused: readonly string[] = []): JsonSchema {
        const def = defOf(bare(schema));
        if (def.type !== 'object') return {};
        const fields = Object.entries(def.shape);
        const properties = {
            ...Object.fromEntries(fields.map(([key, field]) => [key, this.write(key, field)])),
            ...more,
        };
        const required = fields
            .filter(([key, field]) => field._zod.optin === undefined && !excused.includes(key))
            .map(([key]) => key);
        const { catchall } = def;
        const keys = Object.keys(properties);
        return {
            type: ['object', 'null'],
            properties,
            ...(keys.length > 0 && { patternProperties: { [`^${anyOfWords(keys)}$`]: {} } }),
            additionalProperties:
                catchall !== undefined && defOf(catchall).type !== 'never' && this.write('', catchall),
            // With a key in another case, such as "Name", a mandatory one may be there after all.
            ...(required.length > 0 && {
                if: { propertyNames: { anyOf: [{ enum: keys }, { not: { pattern: `^${anyOfWords(required)}$` } }] } },
                then: { required },
            }),
        };
    }

    private shapeOf(key: string, schema: Schema): JsonSchema {
        const def = defOf(schema);
        switch (def.type) {
            case 'object':
                return this.define(key, def, () => this.object(schema));
            case 'record':
                return { type: ['object', 'null'], additionalProperties: this.write(key, def.valueType) };
            case 'array': {
                const items = this.write(key, def.element);
                return { if: { type: 'array' }, then: { items, ...limitsOf(schema, 'Items') }, else: items };
            }
            case 'union':
                return { anyOf: def.options.map((option) => this.write(key, option)) };
            case 'string': {
                const limits = limitsOf(schema);
                return { ...('pattern' in limits ? { type: ['string', 'null'] } : TEXT), ...limits };
            }
            case 'number':
                return {
                    type: [(schema as z.ZodNumber).format?.includes('int') ? 'integer' : 'number', 'string', 'null'],
                    pattern: '^\\s*-?\\d[\\d.]*\\s*$|\\$\\(',
                    ...limitsOf(schema),
                };
            case 'boolean':
                return {
                    type: ['boolean', 'string', 'null'],
                    pattern: `^${anyOfWords(['true', 'false', 'yes', 'no'])}$|\\$\\(`,
                };
            case 'enum':
                return choicesOf(Object.values(def.entries));
            case 'literal':
                return choicesOf(def.values);
            default:
                return compiledFieldOf(schema)?.takes === 'text' ? TEXT : {};
        }
    }
}
