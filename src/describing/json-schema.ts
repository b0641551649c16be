import { z } from 'zod';
import { codeFlowSchema } from '../auth/oauth2/code-flow';
import { applicationSchema } from '../config/application';
import { callbackAppSchema } from '../config/callbacks';
import { activitySchema, apiSchema, effectSchema, FORMS, implementationSchema } from '../config/effect';
import { compiledFieldOf } from '../config/fields';
import { mcpSchema } from '../config/mcp';
import { transformKeys } from '../config/parameter';
import { pipelineSchema, processSchema } from '../config/pipeline';
import type { SectionName } from '../config/sections';
import { triggerSchema } from '../config/trigger';
import type { Registry } from '../loading/registry';
import { anyOfWords, inAnyCase, type JsonSchema, lenient, type ObjectOptions, refer } from './lenient-schema';

const EFFECT = { oneOf: FORMS };

const DCR_PREFIX = `(${inAnyCase('DCR\\.Workflow\\.Effect\\.')})?`;

/** Keys that take a name or a definition in place. Zod leaves them as they are, since they are compiled later. */
const AUTHENTICATOR_KEYS = ['authentication', 'authenticators', 'tokenAuthentication'];
const EFFECT_KEYS = ['tokenEffect', 'subscribe', 'unsubscribe'];

/** Any other name passes too: a module of the user's may define it. */
function namesFrom<Known extends { description: string }>(known: Known[], nameOf: (each: Known) => string): JsonSchema {
    const names = known.map((each) => ({ const: nameOf(each), description: each.description }));
    return { anyOf: [...names, { type: ['string', 'null'] }] };
}

function when(key: string, pattern: string, then: JsonSchema): JsonSchema {
    return { if: { type: 'object', properties: { [key]: { type: 'string', pattern } }, required: [key] }, then };
}

function level(description: string, keys: Record<string, JsonSchema>): JsonSchema {
    // One key may name several levels, as "Authentication:Http" does.
    const patternProperties = { [`^${anyOfWords(Object.keys(keys))}(:|$)`]: {} };
    return { description, type: ['object', 'null'], properties: keys, patternProperties, additionalProperties: false };
}

function annotationsOf({ _zod: { def } }: z.core.$ZodTypes, json: z.core.JSONSchema.BaseSchema): JsonSchema {
    // Zod leaves out the default of a field that is transformed. An object may be a compiled value.
    const value = def.type === 'default' ? def.defaultValue : json.default;
    return { description: json.description, default: typeof value === 'object' ? undefined : value };
}

/** The parts of a configuration, with the choices and arguments that only the registry knows. */
class Definitions {
    public readonly all: Record<string, JsonSchema> = {};
    private readonly pointers = new Map<object, string>();

    public constructor(private readonly registry: Registry) {}

    /** A reference to `schema`, which is converted on first use. */
    public of(name: string, schema: z.ZodType, options: ObjectOptions = {}, identity: object = schema): JsonSchema {
        return this.define(name, identity, (pointer) => {
            const converted = z.toJSONSchema(schema, {
                target: 'draft-7',
                io: 'input',
                unrepresentable: 'any',
                override: ({ zodSchema, jsonSchema, path }) => {
                    const key = path.includes('properties') ? path[path.lastIndexOf('properties') + 1] : undefined;
                    const annotations = annotationsOf(zodSchema, jsonSchema);
                    const shape = lenient(zodSchema, jsonSchema, key === undefined ? options : {});
                    for (const keyword in jsonSchema) Reflect.deleteProperty(jsonSchema, keyword);
                    Object.assign(jsonSchema, shape, annotations, this.refine(zodSchema, key));
                },
            });
            // Zod's own references, as in a recursive schema, start from what it took for the root.
            const ours = [...this.pointers.values()];
            return JSON.parse(JSON.stringify({ ...converted, $schema: undefined }), (key, value: unknown) =>
                key === '$ref' && typeof value === 'string' && !ours.includes(value) ? pointer + value.slice(1) : value,
            ) as JsonSchema;
        });
    }

    public authenticator(): JsonSchema {
        const { authenticators } = this.registry;
        return this.define('authenticator', authenticators, () => {
            const known = authenticators.values();
            const type = { description: 'The kind of authenticator.' };
            const properties = { type, id: { description: 'The same as "type".' } };
            const allOf = known.flatMap((definition) => {
                const pattern = `^${DCR_PREFIX}(${inAnyCase('Http\\.')})?${anyOfWords([definition.type])}(,|$)`;
                const keys = this.of(definition.type, definition.arguments, { properties }, definition);
                return [when('type', pattern, keys), when('id', pattern, keys)];
            });
            const types = namesFrom(known, (each) => each.type);
            return { type: 'object', properties: { type: { ...type, ...types } }, allOf };
        });
    }

    private define(name: string, identity: object, build: (pointer: string) => JsonSchema): JsonSchema {
        let pointer = this.pointers.get(identity);
        if (pointer === undefined) {
            const word = name.replace(/[^\w.-]/g, '_');
            const unique = word in this.all ? `${word}${this.pointers.size}` : word;
            this.pointers.set(identity, (pointer = `#/definitions/${unique}`));
            Object.assign((this.all[unique] = {}), build(pointer));
        }
        return refer(pointer);
    }

    /** What an editor should know, and zod does not, of the schema under `key`. */
    private refine(schema: z.core.$ZodTypes, key: unknown): JsonSchema | undefined {
        const { def } = schema._zod;
        if (def === implementationSchema._zod.def) return this.coreEffects();
        if (def.type === 'object' && def.shape.transformer === transformKeys.transformer) return this.transformers();
        if (compiledFieldOf(schema)?.takes !== 'any' || typeof key !== 'string') return undefined;
        const nameOr = (definition: JsonSchema): JsonSchema => ({ if: { type: 'string' }, else: definition });
        if (AUTHENTICATOR_KEYS.includes(key)) return nameOr(this.authenticator());
        if (EFFECT_KEYS.includes(key)) return nameOr(this.of('effect', effectSchema, EFFECT));
        // An application's form asks for the client when the configuration leaves it out.
        return key === 'oauth2' ? this.of(key, codeFlowSchema, { optional: ['clientId', 'clientSecret'] }) : undefined;
    }

    private transformers(): JsonSchema {
        const { transformers } = this.registry;
        return this.define('transformer', transformers, () => {
            const known = transformers.values();
            const allOf = known.flatMap((definition) => {
                const { name, arguments: schema } = definition;
                if (schema === undefined) return [];
                const properties = { arguments: this.of(`transformer.${name}`, schema, {}, definition) };
                return when('transformer', `^${anyOfWords([name])}$`, { properties });
            });
            return { properties: { transformer: namesFrom(known, (each) => each.name) }, allOf };
        });
    }

    private coreEffects(): JsonSchema {
        const { coreEffects } = this.registry;
        return this.define('coreEffect', coreEffects, () => {
            const known = coreEffects.values();
            // An API's baseUrl may be the whole URL.
            const options = { optional: ['url'], patternProperties: { [`^${inAnyCase('header#')}`]: {} } };
            const allOf = known.map(({ id, arguments: schema }) => {
                const properties = { arguments: this.of(`${id}.arguments`, schema, options) };
                return when('id', `^${DCR_PREFIX}${anyOfWords([id])}$`, { properties });
            });
            return { properties: { id: namesFrom(known, (each) => each.id) }, allOf };
        });
    }
}

function sectionsOf(definitions: Definitions): Record<SectionName, JsonSchema> {
    const section = (description: string, entry: JsonSchema): JsonSchema => ({
        description,
        type: ['object', 'null'],
        additionalProperties: entry,
    });
    return {
        authentication: section('Ways to add credentials to requests, by name.', definitions.authenticator()),
        apis: section('Defaults that the effects of one API share, by name.', definitions.of('api', apiSchema)),
        effects: section(
            'Calls, by id. Each is a node: the body goes in, and the value comes out.',
            definitions.of('effect', effectSchema, EFFECT),
        ),
        activities: section(
            'Uses of an effect, by id. Each is a node that stores the value in a field of the body.',
            definitions.of('activity', activitySchema),
        ),
        processes: section('Steps that pipelines run around nodes, by name.', definitions.of('process', processSchema)),
        pipelines: section(
            'Lists of processes and the nodes that they wrap, by name.',
            definitions.of('pipeline', pipelineSchema),
        ),
        applications: section(
            "Applications, with a form for each user's settings, by key.",
            definitions.of('application', applicationSchema),
        ),
        callbacks: section(
            'Who may call back the waiting nodes of an app, by app.',
            definitions.of('callbackApp', callbackAppSchema),
        ),
        triggers: section(
            'URLs that take the signed events of other systems, by name.',
            definitions.of('trigger', triggerSchema),
        ),
        mcp: { description: 'What AI agents may call.', ...definitions.of('mcp', mcpSchema) },
    };
}

/** The JSON Schema of a configuration file, with everything in `registry`. `others` are further keys of the top level. */
export function configurationSchema(registry: Registry, others: Readonly<Record<string, z.ZodType>>): JsonSchema {
    const definitions = new Definitions(registry);
    const sections = sectionsOf(definitions);
    const { authentication, effects } = sections;
    const Authentication = level('Authenticators, by protocol.', { Http: authentication });
    const Effect = level('The effects and their authenticators.', {
        'Authentication:Http': authentication,
        Authentication,
        Effects: effects,
    });
    const DCR = level('The same configuration, as the DCR Workflow engine writes it.', {
        Workflow: level('The settings of the workflow engine.', { Effect }),
    });
    const keys: Record<string, JsonSchema> = { ...sections, DCR };
    for (const [key, schema] of Object.entries(others)) {
        keys[key] = { description: schema.description, ...definitions.of(key, schema) };
    }
    return {
        $schema: 'http://json-schema.org/draft-07/schema#',
        title: 'orchesty-effects',
        ...level('Orchesty connectors written as configuration, or their test cases.', keys),
        definitions: definitions.all,
    };
}
