import { SourceError } from '../../base/errors';
import type { Scope } from '../scope';
import { getChild, getMember, type Value } from '../value';
import { equals, tryCompare } from './compare';
import type { Context } from './context';
import type { Node, NodeOf, Operator } from './syntax';

/** Unlike an expression, it tells a missing field from a null one. */
type Query = (scope: Scope) => Value | undefined;
type Comparison = (left: Value | undefined, right: Value | undefined) => boolean;

const isEqual: Comparison = (left, right) =>
    left === undefined || right === undefined ? left === right : equals(left, right);
const isLess: Comparison = (left, right) =>
    left !== undefined && right !== undefined && (tryCompare(left, right) ?? 0) < 0;

/** RFC 9535, 2.3.5.2.2. */
const COMPARISONS: Partial<Record<Operator, Comparison>> = {
    '=': isEqual,
    '!=': (left, right) => !isEqual(left, right),
    '<': isLess,
    '<=': (left, right) => isLess(left, right) || isEqual(left, right),
    '>': (left, right) => isLess(right, left),
    '>=': (left, right) => isLess(right, left) || isEqual(left, right),
};

function literalKey(node: Node): string | number | undefined {
    if (node.type === 'literal')
        return typeof node.value === 'string' || Number.isInteger(node.value)
            ? (node.value as string | number)
            : undefined;
    const operand = node.type === 'negate' ? literalKey(node.operand) : undefined;
    return typeof operand === 'number' ? -operand : undefined;
}

/** Reads `@` or `$` with the names and indexes after it; undefined for any other node. */
function queryOf(node: Node): Query | undefined {
    if (node.type === 'name')
        return node.name === '@' || node.name === '$' ? (scope) => scope.get(node.name) : undefined;
    if (node.type !== 'field' && node.type !== 'index') return undefined;
    const target = queryOf(node.target);
    const key = node.type === 'field' ? node.name : literalKey(node.key);
    if (target === undefined || key === undefined) return undefined;
    const read = node.type === 'field' ? getMember : getChild;
    return (scope) => read(target(scope), key);
}

function compileOperand(node: Node, context: Context): Query {
    // Compiled in any case, for the mistakes that it reports.
    const read = context.compile(node, context);
    return queryOf(node) ?? read;
}

/** A JavaScript filter is always in parentheses, and asks whether a value is truthy where RFC 9535 asks whether it is there. */
function refuseTwoReadings(node: Node, context: Context, cure: string): void {
    if (context.filter === 'parenthesised')
        throw new SourceError(`JSON path libraries disagree on this test in [?(…)]. ${cure}`, node.offset);
}

/** A field on its own asks whether it is there. Any other value passes unless it is null or false. */
export function compileTest(node: Node, context: Context): (scope: Scope) => boolean {
    const read = compileOperand(node, context);
    if (queryOf(node) === undefined) return (scope) => (read(scope) ?? false) !== false;
    refuseTwoReadings(
        node,
        context,
        'Write [?(@.a == true)] for a flag that is set, or [?@.a] for a field that is there.',
    );
    return (scope) => read(scope) !== undefined;
}

/** Undefined for an operator that does not compare. Values of different types simply do not match. */
export function compileComparison(node: NodeOf<'binary'>, context: Context): ((scope: Scope) => boolean) | undefined {
    const holds = COMPARISONS[node.operator];
    if (holds === undefined) return undefined;
    const sides = [node.left, node.right];
    if (sides.some((side) => side.type === 'literal' && side.value === null) && sides.some(queryOf)) {
        const cure =
            'Write [?@.a == null] for a field that holds null, or [?(@.a ?? null) == null] for one that may also be missing.';
        refuseTwoReadings(node, context, cure);
    }
    const [left, right] = [compileOperand(node.left, context), compileOperand(node.right, context)];
    return (scope) => holds(left(scope), right(scope));
}

/** RFC 9535 has a `count` too, which gives 1 for a list of any length. */
export function refuseNodeCount({ name, args: [first, second], offset }: NodeOf<'call'>): void {
    if (name === 'count' && first !== undefined && second === undefined && queryOf(first) !== undefined)
        throw new SourceError('In a filter, write @.items.length for the number of items in a list.', offset);
}
