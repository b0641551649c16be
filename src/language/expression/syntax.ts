import type { Value } from '../value';

/** From the loosest to the tightest. */
export const PRECEDENCE = [
    ['or'],
    ['and'],
    ['=', '!=', '<', '<=', '>', '>=', 'in', 'not in'],
    ['??'],
    ['+', '-', '++'],
    ['*', '/', '%'],
    ['**'],
] as const;

export type Operator = (typeof PRECEDENCE)[number][number];

export const DEEPEST = 200;
export const TOO_DEEP = `The expression is nested more than ${DEEPEST} levels deep.`;

export type Node = { readonly offset: number } & (
    | { type: 'literal'; value: Value }
    | { type: 'name'; name: string }
    | { type: 'field'; target: Node; name: string }
    | { type: 'index'; target: Node; key: Node }
    | { type: 'list'; items: Node[] }
    | { type: 'object'; fields: [key: Node, value: Node][] }
    | { type: 'not' | 'negate'; operand: Node }
    | { type: 'binary'; operator: Operator; left: Node; right: Node }
    | { type: 'if'; condition: Node; whenTrue: Node; whenFalse: Node }
    | { type: 'call'; name: string; args: Node[] }
    // `length` is that of its source, which stands for the cost of a call.
    | { type: 'lambda'; variables: string[]; body: Node; length: number }
);

export type NodeOf<Type extends Node['type']> = Extract<Node, { type: Type }>;
