import type { FilterCompiler } from '../json-path-parser';
import type { Names, Scope } from '../scope';
import type { Value } from '../value';
import type { Node } from './syntax';

export type Evaluate = (scope: Scope) => Value;

/** Where a lambda's variable lives while its body runs. Nothing recurses or waits, so one cell is enough. */
export interface Cell {
    value: Value;
}

/** What is known at one place in an expression. */
export interface Context {
    readonly names: Names;
    /** By their names in lower case. */
    readonly variables: ReadonlyMap<string, Cell>;
    /** Set within a path's filter, by how that is written: `[?@.a]` or `[?(@.a)]`. */
    readonly filter: 'bare' | 'parenthesised' | undefined;
    readonly depth: number;
    readonly compile: (node: Node, context: Context) => Evaluate;
    readonly compileFilter: FilterCompiler;
}
