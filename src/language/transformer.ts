import type { z } from 'zod';
import type { Payload } from './payload';
import type { Names, Scope } from './scope';
import type { Value } from './value';

/** Gives a value, or the payload itself to pass its text on untouched. Throws to fail the effect. */
export type Transform = (input: Payload, scope: Scope) => Value | Payload;

export interface TransformerOptions<Arguments> {
    /** The stanza's `expression`, or an empty text. A `SourceError` thrown from `create` points into it. */
    readonly expression: string;
    readonly arguments: Arguments;
    readonly names: Names;
}

export interface TransformerSpec<Schema extends z.ZodType = z.ZodType> {
    readonly name: string;
    readonly description: string;
    /** False when `expression` has no meaning for it. */
    readonly takesExpression?: boolean;
    /** The schema of the stanza's `arguments`. */
    readonly arguments?: Schema;
    create(options: TransformerOptions<z.output<Schema>>): Transform;
}

export type TransformerDefinition = TransformerSpec & { readonly extension: 'transformer' };

/** Declares a transformer for output stanzas and parameters. `create` runs once, at load. */
export function defineTransformer<Schema extends z.ZodType>(spec: TransformerSpec<Schema>): TransformerDefinition {
    return { ...spec, extension: 'transformer' };
}
