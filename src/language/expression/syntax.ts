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

interface Shapes {
    literal: { value: Value };
    name: { name: string };
    /** `target.name` */
    field: { target: Node; name: string };
    /** `target[key]` */
    index: { target: Node; key: Node };
    list: { items: Node[] };
    object: { fields: [key: Node, value: Node][] };
    not: { operand: Node };
    negate: { operand: Node };
    binary: { operator: Operator; left: Node; right: Node };
    if: { condition: Node; whenTrue: Node; whenFalse: Node };
    call: { name: string; args: Node[] };
    /** `length` is that of its source, which stands for the cost of a call. */
    lambda: { variables: string[]; body: Node; length: number };
}

export type NodeOf<Type extends keyof Shapes> = Readonly<{ type: Type; offset: number } & Shapes[Type]>;
export type Node = { [Type in keyof Shapes]: NodeOf<Type> }[keyof Shapes];
