import { z } from 'zod';

export const PROCESS_EVENTS = ['Started', 'EventReceived', 'EventProcessed', 'Exception', 'Ended'] as const;
export type ProcessEventName = (typeof PROCESS_EVENTS)[number];

const expressions = z.record(z.string(), z.string());

export const processSchema = z.strictObject({
    description: z.string().optional().describe('What it does, for the catalogue.'),
    on: z.array(z.enum(PROCESS_EVENTS)).min(1).describe('The events that run it.'),
    when: z.string().optional().describe('An expression that must be true for it to run.'),
    scope: z.enum(['case', 'shared']).default('case').describe('Whether each case has its own state.'),
    state: expressions.optional().describe('Durable values to update, each by an expression.'),
    set: expressions.optional().describe('Fields of the body to write, each by an expression.'),
    remove: z
        .array(z.string().min(1))
        .optional()
        .describe('Fields of the body to remove, such as "customer.cpr" or "..cpr".'),
    setHeaders: expressions.optional().describe('Message headers to write, each by an expression.'),
    removeHeaders: z.array(z.string().min(1)).optional().describe('Message headers to remove.'),
    effect: z.string().optional().describe('An effect or activity to run last.'),
    parameters: expressions
        .optional()
        .describe("Values for the effect, each by an expression. Default: the body's fields."),
    recover: z
        .boolean()
        .optional()
        .describe('On Exception: the message goes on as ok, with the body that the processes leave.'),
    into: z.string().min(1).optional().describe("The field of the body that receives the effect's value."),
});

export const pipelineSchema = z.strictObject({
    description: z.string().optional().describe('What it is for.'),
    processes: z.array(z.string()).min(1).describe('The processes, in the order in which they run.'),
    operations: z
        .array(z.string().min(1))
        .min(1)
        .describe('The nodes that it wraps, by name or by a pattern with "*".'),
});

export type ConfiguredProcess = z.output<typeof processSchema>;
