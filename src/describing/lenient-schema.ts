import type { z } from 'zod';
import { literalPattern } from '../base/regexp';
import { compiledFieldOf } from '../config/fields';

export type JsonSchema = Record<string, unknown>;

/** How an object in a file differs from its zod schema. */
export interface ObjectOptions {
    readonly properties?: Record<string, JsonSchema>;
    readonly patternProperties?: Record<string, JsonSchema>;
    /** Mandatory keys that may come from elsewhere. */
    readonly optional?: readonly string[];
    /** Keys of which it needs one. */
    readonly oneOf?: readonly string[];
}

const TEXT = { type: ['string', 'number', 'boolean', 'null'] };

/** JSON Schema's patterns take no flags. */
export function inAnyCase(pattern: string): string {
    return pattern.replace(/\\.|\[[^\]]*\]|[a-z]/gi, (part) =>
        part.length > 1 ? part : `[${part.toUpperCase()}${part.toLowerCase()}]`,
    );
}

export function anyOfWords(words: readonly unknown[]): string {
    return `(${inAnyCase(words.map(String).map(literalPattern).join('|'))})`;
}

/** Draft 7 ignores whatever stands beside a "$ref", such as a description. */
export function refer($ref: string): JsonSchema {
    return { allOf: [{ $ref }] };
}

function lenientObject(json: z.core.JSONSchema.BaseSchema, options: ObjectOptions): JsonSchema {
    const properties = { ...json.properties, ...options.properties };
    const keys = Object.keys(properties);
    const required = json.required?.filter((key) => !options.optional?.includes(key)) ?? [];
    return {
        type: ['object', 'null'],
        properties,
        patternProperties: { ...(keys.length > 0 && { [`^${anyOfWords(keys)}$`]: {} }), ...options.patternProperties },
        additionalProperties: json.additionalProperties ?? false,
        ...(options.oneOf && {
            not: { propertyNames: { not: { pattern: `^${anyOfWords(options.oneOf)}$` } }, type: 'object' },
        }),
        // With a key in another case, such as "Name", a mandatory one may be there after all.
        ...(required.length > 0 && {
            if: { propertyNames: { anyOf: [{ enum: keys }, { not: { pattern: `^${anyOfWords(required)}$` } }] } },
            then: { required },
        }),
    };
}

/**
 * What zod wrote for one type, made as lenient as `normalise`: keys and choices in any case, numbers and booleans
 * as text, null for absent, one item for a list. As it stands, it would flag files that load.
 */
export function lenient(
    schema: z.core.$ZodTypes,
    json: z.core.JSONSchema.BaseSchema,
    options: ObjectOptions,
): JsonSchema {
    const { def } = schema._zod;
    if (json.$ref !== undefined) return refer(json.$ref);
    switch (def.type) {
        case 'object':
            return lenientObject(json, options);
        case 'record':
            return { type: ['object', 'null'], additionalProperties: json.additionalProperties };
        case 'array': {
            const { items, minItems, maxItems } = json;
            return { if: { type: 'array' }, then: { items, minItems, maxItems }, else: items };
        }
        case 'union':
            return { anyOf: json.anyOf ?? json.oneOf };
        case 'intersection':
            // Each side would refuse the other's keys.
            return {};
        case 'string': {
            const { minLength, maxLength } = json;
            const checks = def.checks?.map((check) => check._zod.def as z.core.$ZodCheckStringFormatDef);
            const regex = checks?.find(({ format }) => format === 'regex')?.pattern;
            const pattern = regex?.ignoreCase ? inAnyCase(regex.source) : regex?.source;
            return { ...(regex ? { type: ['string', 'null'], pattern } : TEXT), minLength, maxLength };
        }
        case 'number':
            return { ...json, type: [json.type, 'string', 'null'], pattern: '^\\s*-?\\d[\\d.]*\\s*$|\\$\\(' };
        case 'boolean':
            return {
                type: ['boolean', 'string', 'null'],
                pattern: `^${anyOfWords(['true', 'false', 'yes', 'no'])}$|\\$\\(`,
            };
        case 'enum':
        case 'literal': {
            const values = json.enum ?? [json.const];
            return { anyOf: [{ enum: values }, { type: ['string', 'null'], pattern: `^${anyOfWords(values)}$` }] };
        }
        default:
            return compiledFieldOf(schema)?.takes === 'text' ? TEXT : { ...json };
    }
}
