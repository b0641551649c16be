import type { Value } from '../../value';
import type { Parameter } from './parameters';

/** An expression and its result as JSON. The tests run each one, and the reference page shows it. */
export type Example = readonly [expression: string, result: string];

export interface FunctionDefinition {
    readonly name: string;
    readonly aliases?: readonly string[];
    readonly description: string;
    readonly takes: readonly Parameter<unknown>[];
    /** Undefined counts as null. */
    readonly run: (...args: unknown[]) => Value | undefined;
    readonly examples: readonly [Example, ...Example[]];
}

interface FunctionSpec<Args extends unknown[]> extends Omit<FunctionDefinition, 'takes' | 'run'> {
    readonly takes: { readonly [Index in keyof Args]: Parameter<Args[Index]> };
    readonly run: (...args: NoInfer<Args>) => Value | undefined;
}

export function defineFunction<Args extends unknown[]>(spec: FunctionSpec<Args>): FunctionDefinition {
    return spec as unknown as FunctionDefinition;
}

/** `substring(text, start, length?)` */
export function signatureOf({ name, takes }: FunctionDefinition): string {
    const names = takes.map((each) => `${each.name}${each.repeats ? '…' : ''}${each.isOptional ? '?' : ''}`);
    return `${name}(${names.join(', ')})`;
}
