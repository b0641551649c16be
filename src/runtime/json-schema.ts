import type { z } from 'zod';
import { codeFlowSchema } from '../auth/oauth2/code-flow';
import { applicationSchema } from '../config/application';
import { callbackAppSchema } from '../config/callbacks';
import { activitySchema, apiSchema, effectSchema, implementationSchema } from '../config/effect';
import { compiledFieldOf } from '../config/fields';
import { transformKeys } from '../config/parameter';
import { pipelineSchema, processSchema } from '../config/pipeline';
import type { SectionName } from '../config/sections';
import type { Registry } from './loading/registry';
import { anyOfWords, bare, inAnyCase, type JsonSchema, SchemaWriter } from './schema-writer';

const DCR_PREFIX = `(${inAnyCase('DCR\\.Workflow\\.Effect\\.')})?`;

/** Keys that take a name or a definition in place. Zod leaves them as they are, since they are compiled later. */
const AUTHENTICATOR_KEYS = ['authentication', 'authenticators', 'tokenAuthentication'];
const EFFECT_KEYS = ['tokenEffect', 'subscribe', 'unsubscribe'];

/** Any other name passes too: a module of the user's may define it. */
function namesFrom(known: readonly { name: string; description: string }[]): JsonSchema {
    return {
        anyOf: [...known.map(({ name, description }) => ({ const: name, description })), { type: ['string', 'null'] }],
    };
}

function when(key: string, pattern: string, then: JsonSchema): JsonSchema {
    return { if: { type: 'object', properties: { [key]: { type: 'string', pattern } }, required: [key] }, then };
}

function level(description: string, keys: Record<string, JsonSchema>): JsonSchema {
    // One key may name several levels, as "Authentication:Http" does.
    const patternProperties = { [`^${anyOfWords(Object.keys(keys))}(:|$)`]: {} };
    return { description, type: ['object', 'null'], properties: keys, patternProperties, additionalProperties: false };
}

class ConfigurationSchema {
    public readonly writer = new SchemaWriter((key, schema) => this.refine(key, schema));

    public constructor(private readonly registry: Registry) {}

    public sections(): Record<SectionName, JsonSchema> {
        const { writer } = this;
        const section = (description: string, entry: JsonSchema): JsonSchema => ({
            description,
            type: ['object', 'null'],
            additionalProperties: entry,
        });
        return {
            authentication: section('Ways to add credentials to requests, by name.', this.authenticator()),
            apis: section('Defaults that the effects of one API share, by name.', writer.write('api', apiSchema)),
            effects: section(
                'Calls, by id. Each is a node: the body goes in, and the value comes out.',
                writer.write('effect', effectSchema),
            ),
            activities: section(
                'Uses of an effect, by id. Each is a node that stores the value in a field of the body.',
                writer.write('activity', activitySchema),
            ),
            processes: section(
                'Steps that pipelines run around nodes, by name.',
                writer.write('process', processSchema),
            ),
            pipelines: section(
                'Lists of processes and the nodes that they wrap, by name.',
                writer.write('pipeline', pipelineSchema),
            ),
            applications: section(
                "Applications, with a form for each user's settings, by key.",
                writer.write('application', applicationSchema),
            ),
            callbacks: section(
                'Who may call back the waiting nodes of an app, by app.',
                writer.write('callbackApp', callbackAppSchema),
            ),
        };
    }

    private refine(key: string, schema: z.core.$ZodType): JsonSchema | undefined {
        const { writer, registry } = this;
        const { def } = (schema as z.core.$ZodTypes)._zod;
        if (def === implementationSchema._zod.def) return this.implementation();
        if (schema === bare(transformKeys.transformer))
            return writer.define(key, def, () => namesFrom(registry.transformers.values()));
        if (def.type === 'object' && def.shape.transformer === transformKeys.transformer)
            return writer.define(key, def, () => this.withTransformer(schema));
        if (compiledFieldOf(schema)?.takes !== 'any') return undefined;
        const nameOr = (definition: JsonSchema): JsonSchema => ({ if: { type: 'string' }, else: definition });
        if (AUTHENTICATOR_KEYS.includes(key)) return nameOr(this.authenticator());
        if (EFFECT_KEYS.includes(key)) return nameOr(writer.write('effect', effectSchema));
        // An application's form asks for the client when the configuration leaves it out.
        return key === 'oauth2'
            ? writer.define(key, codeFlowSchema, () => writer.object(codeFlowSchema, {}, ['clientId', 'clientSecret']))
            : undefined;
    }

    private withArguments(schema: JsonSchema): JsonSchema {
        return { properties: { arguments: schema } };
    }

    private withTransformer(holder: z.core.$ZodType): JsonSchema {
        const { writer, registry } = this;
        const allOf = registry.transformers
            .values()
            .flatMap(({ name, arguments: schema }) =>
                schema === undefined
                    ? []
                    : when(
                          'transformer',
                          `^${anyOfWords([name])}$`,
                          this.withArguments(writer.write(`transformer.${name}`, schema)),
                      ),
            );
        return { ...writer.object(holder), ...(allOf.length > 0 && { allOf }) };
    }

    private implementation(): JsonSchema {
        const { writer } = this;
        const effects = this.registry.coreEffects.values();
        const argumentsOf = (id: string, schema: z.ZodType): JsonSchema =>
            writer.define(`${id}.arguments`, schema, () => {
                // An API's baseUrl may be the whole URL.
                const written = writer.object(schema, {}, ['url']);
                return {
                    ...written,
                    patternProperties: {
                        ...(written.patternProperties as JsonSchema | undefined),
                        [`^${inAnyCase('header#')}`]: {},
                    },
                };
            });
        return writer.define('implementation', implementationSchema, () => {
            const id = {
                description: implementationSchema.shape.id.description,
                ...namesFrom(effects.map(({ id: name, description }) => ({ name, description }))),
            };
            const allOf = effects.map((effect) =>
                when(
                    'id',
                    `^${DCR_PREFIX}${anyOfWords([effect.id])}$`,
                    this.withArguments(argumentsOf(effect.id, effect.arguments)),
                ),
            );
            return { ...writer.object(implementationSchema, { id }), allOf };
        });
    }

    private authenticator(): JsonSchema {
        const { writer } = this;
        const { authenticators } = this.registry;
        return writer.define('authenticator', authenticators, () => {
            const known = authenticators.values();
            const type = { description: 'The kind of authenticator.' };
            const naming = { type, id: { description: 'The same as "type".' } };
            const allOf = known.flatMap((definition) => {
                const pattern = `^${DCR_PREFIX}(${inAnyCase('Http\\.')})?${anyOfWords([definition.type])}(,|$)`;
                const keys = writer.define(definition.type, definition, () =>
                    writer.object(definition.arguments, naming),
                );
                return [when('type', pattern, keys), when('id', pattern, keys)];
            });
            const types = namesFrom(known.map(({ type: name, description }) => ({ name, description })));
            return { type: 'object', properties: { type: { ...type, ...types } }, allOf };
        });
    }
}

/** The JSON Schema of a configuration file, with everything in `registry`. `others` are further keys of the top level. */
export function configurationSchema(registry: Registry, others: Readonly<Record<string, z.ZodType>>): JsonSchema {
    const configuration = new ConfigurationSchema(registry);
    const { writer } = configuration;
    const sections = configuration.sections();
    const { authentication, effects } = sections;
    const Authentication = level('Authenticators, by protocol.', { Http: authentication });
    const Effect = level('The effects and their authenticators.', {
        'Authentication:Http': authentication,
        Authentication,
        Effects: effects,
    });
    const DCR = level("DCR's own form of the same configuration.", {
        Workflow: level('The settings of the workflow engine.', { Effect }),
    });
    const further = Object.fromEntries(Object.entries(others).map(([key, schema]) => [key, writer.write(key, schema)]));
    return {
        $schema: 'http://json-schema.org/draft-07/schema#',
        title: 'orchesty-effects',
        ...level('Orchesty connectors written as configuration, or their cases.', { ...sections, DCR, ...further }),
        definitions: writer.definitions,
    };
}
