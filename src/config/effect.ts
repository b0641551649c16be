import { z } from 'zod';
import { anyValue, setting } from './fields';
import { memoryKeys } from './memory';
import { ROUTE_KEYS } from './names';
import { pagingSchema, watermarkSchema } from './paging';
import { checkSchema, parameterSchema, transformKeys } from './parameter';
import { reconcileSchema, stepsSchema, switchSchema } from './steps';

export const OUTCOMES = ['ok', 'fail', 'timeout'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The keys that say what an effect does. It has one of them. */
export const FORMS = ['implementation', 'steps', 'map', 'switch'] as const;

/** An uncertain write has the outcome `timeout`, and a route of its own. */
export const ROUTES = [...OUTCOMES, 'uncertain'] as const;
export type RouteName = (typeof ROUTES)[number];

const DAY_SECONDS = 86_400;

const statusSchema = z.union([
    z.int().min(-599).max(599),
    z.string().regex(/^[1-5]xx$/i, 'write a status such as 404, or a class such as "4xx"'),
]);

const stanzaSchema = z.strictObject({
    description: z.string().optional().describe('What this reply means; an operator reads it as the reason.'),
    status: z
        .array(statusSchema)
        .default([])
        .describe('The statuses that it applies to, such as 404 or "2xx". Empty: all.'),
    match: z
        .string()
        .optional()
        .describe('An expression that must be true. It sees this, status, headers and the parameters.'),
    continuation: z
        .enum(OUTCOMES)
        .optional()
        .describe('The outcome. Default: ok for 2xx, timeout for 408 and 504, else fail.'),
    result: z
        .enum(['repeat', 'stop', 'limit', 'ignore'])
        .optional()
        .describe('What Orchesty does instead of routing the outcome.'),
    to: z.string().min(1).optional().describe('The one follower that gets the value. The outcome is then ok.'),
    ...transformKeys,
    filter: anyValue()
        .optional()
        .describe('Does nothing. It is accepted so that files of the DCR Workflow engine load.'),
});

const retrySchema = z.strictObject({
    attempts: z.int().min(1).max(10_000).optional().describe('Calls in total, the first included. Default: 5.'),
    interval: z
        .number()
        .positive()
        .max(DAY_SECONDS)
        .optional()
        .describe('Seconds before the second call. Default: 10.'),
    factor: z.number().min(1).optional().describe('Each wait is this many times the last. Default: 2.'),
    maxInterval: z
        .number()
        .positive()
        .max(DAY_SECONDS)
        .optional()
        .describe('The longest wait in seconds, also when the API asks for more. Default: 3600.'),
    after: z
        .string()
        .optional()
        .describe('An expression over the reply that gives the wait it asks for: seconds, a Unix time or a date.'),
});

const rateLimitSchema = z.strictObject({
    amount: z.int().min(1).max(1_000_000_000).describe('Calls allowed in each window.'),
    seconds: z
        .int()
        .min(1)
        .max(31 * DAY_SECONDS)
        .default(1)
        .describe('The length of the window.'),
    key: z
        .string()
        .regex(/^[\w.:-]+$/, 'use letters, digits and . _ : -')
        .optional()
        .describe('Effects with one key share the allowance. Default: the id of the effect, or of its API.'),
});

/** What an effect can take from its API. */
const sharedKeys = {
    description: z.string().optional().describe('What it does, for the catalogue.'),
    application: z.string().optional().describe('The application whose per-user settings and credentials it uses.'),
    outputs: z
        .array(stanzaSchema)
        .optional()
        .describe('Response rules. The first whose status and match fit the reply decides the outcome.'),
    retry: retrySchema.optional().describe('How often and how soon a repeat happens.'),
    rateLimit: rateLimitSchema.optional().describe('Paces the calls, across all workers.'),
    allowedHosts: z.array(setting()).optional().describe('Hosts that a message may choose, such as "*.example.com".'),
    idempotencyHeader: z
        .string()
        .min(1)
        .optional()
        .describe('A header that carries one key across repeats, so resending is safe.'),
    idempotencyParameter: z
        .string()
        .min(1)
        .optional()
        .describe('As idempotencyHeader, for an API that takes the key in this query parameter.'),
    paging: pagingSchema.optional().describe('Fetches every page of a list. Needs "split".'),
};

const nodeKeys = {
    into: z
        .string()
        .min(1)
        .nullable()
        .optional()
        .describe('The field that receives the value; null passes the input on unchanged.'),
    [ROUTE_KEYS.ok]: z.string().optional().describe('The follower that gets the message on ok.'),
    [ROUTE_KEYS.fail]: z.string().optional().describe('The follower that gets the message on fail.'),
    [ROUTE_KEYS.timeout]: z.string().optional().describe('The follower that gets the message on timeout.'),
    [ROUTE_KEYS.uncertain]: z
        .string()
        .optional()
        .describe('The follower that gets the message when a write may have happened.'),
};

export const implementationSchema = z.strictObject({
    id: z.string().describe('The core effect, such as Http.Get.'),
    arguments: anyValue().optional().describe('The settings of the core effect.'),
    authentication: z.string().optional().describe('The name of an authenticator.'),
});

/** What an effect has also where it is written in the place of a step. */
const callKeys = {
    ...sharedKeys,
    ...memoryKeys,
    api: z.string().optional().describe('The API whose defaults it takes.'),
    implementation: implementationSchema.optional().describe('The one call that the effect makes.'),
    reconcile: reconcileSchema.optional().describe('Asks the other system whether an uncertain write has happened.'),
    phase: z.enum(['before', 'after']).optional().describe('"before" marks a POST that only reads.'),
    idempotent: z.boolean().optional().describe('Whether sending it twice does no harm.'),
    await: z.string().optional().describe('A waiting effect whose callback completes this call.'),
    split: z.string().optional().describe('The path of a list in the value; each item becomes a message.'),
    where: z.string().optional().describe('An expression over item. Only the items for which it is true go on.'),
    each: z.string().optional().describe('An expression that shapes each item, which it sees as item.'),
    chunk: z.int().min(1).optional().describe('Sends lists of up to this many items, rather than single items.'),
    watermark: watermarkSchema.optional().describe('Remembers how far the last complete run came, as $(watermark).'),
};

export const effectSchema = z.strictObject({
    ...callKeys,
    ...nodeKeys,
    parameters: z.array(parameterSchema).default([]).describe('What it reads from the message.'),
    checks: z
        .array(checkSchema)
        .optional()
        .describe('Rules across parameters, which must hold before anything is sent.'),
    input: z.enum(['json', 'text']).default('json').describe('With "text", the body need not be JSON, and is $(this).'),
    steps: stepsSchema(callKeys).optional().describe('The steps of a job, which run in order.'),
    value: z
        .string()
        .optional()
        .describe("An expression over the steps that gives the job's value. Default: the last."),
    map: z.string().optional().describe('An expression that gives the value, with no call.'),
    switch: switchSchema.optional().describe('The first case that holds names the follower that gets the message.'),
    kind: z.enum(['connector', 'custom']).optional().describe('With "custom", Orchesty lists it as a custom node.'),
});

export const apiSchema = z.strictObject({
    ...sharedKeys,
    baseUrl: z.string().optional().describe('Put before each "url" that is not absolute.'),
    authentication: z.string().optional().describe('The name of an authenticator.'),
    headers: z.record(z.string(), anyValue()).optional().describe('Sent with every request.'),
    query: z.record(z.string(), anyValue()).optional().describe('Added to every URL.'),
    accept: z.string().optional().describe('The media type asked for.'),
    timeout: anyValue().optional().describe('Seconds for each whole request.'),
});

export const activitySchema = z.strictObject({
    description: sharedKeys.description,
    effect: z.string().describe('The effect that it runs.'),
    parameters: z
        .record(z.string(), z.unknown())
        .default({})
        .describe('Values for its parameters; $(a.b) reads the body.'),
    ...nodeKeys,
});

export type StanzaDefinition = z.output<typeof stanzaSchema>;
export type RetryDefinition = z.output<typeof retrySchema>;
export type RateLimitDefinition = z.output<typeof rateLimitSchema>;
export type EffectDefinition = z.output<typeof effectSchema>;
export type ApiDefinition = z.output<typeof apiSchema>;
export type ActivityDefinition = z.output<typeof activitySchema>;

export function sendsIdempotencyKey({ idempotencyHeader, idempotencyParameter }: EffectDefinition): boolean {
    return (idempotencyHeader ?? idempotencyParameter) !== undefined;
}
