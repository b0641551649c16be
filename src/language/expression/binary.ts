import type { Scope } from '../scope';
import type { Value } from '../value';
import type { Context, Evaluate } from './context';
import { Duration } from './duration';
import { compileComparison, compileTest } from './filter';
import { isTrue, type Operation, OPERATIONS } from './operators';
import { originalTextOf } from './references';
import type { Node, NodeOf, Operator } from './syntax';

export function compileCondition(node: Node, who: string, context: Context): (scope: Scope) => boolean {
    if (context.filter !== undefined) return compileTest(node, context);
    const read = context.compile(node, context);
    return (scope) => isTrue(read(scope), who);
}

/** Whether the node is known at load to give text, which makes `+` join rather than add. */
function isText(node: Node): boolean {
    if (node.type === 'literal') return typeof node.value === 'string';
    if (node.type !== 'binary' || (node.operator !== '+' && node.operator !== '++')) return false;
    return isText(node.right) || isText(node.left);
}

const joinOrShift: Operation = (left, right) =>
    right instanceof Duration && typeof left === 'string' && /^\d{4}-/.test(left)
        ? OPERATIONS['+'](left, right)
        : OPERATIONS['++'](left, right);

const TEXT_OPERATORS: readonly Operator[] = ['=', '!=', '<', '<=', '>', '>=', '+', '++'];

export function compileBinary(node: NodeOf<'binary'>, context: Context): Evaluate {
    const { operator } = node;
    if (operator === 'and' || operator === 'or') {
        const first = compileCondition(node.left, `"${operator}"`, context);
        const second = compileCondition(node.right, `"${operator}"`, context);
        return operator === 'and' ? (scope) => first(scope) && second(scope) : (scope) => first(scope) || second(scope);
    }
    const comparison = context.filter === undefined ? undefined : compileComparison(node, context);
    if (comparison !== undefined) return comparison;
    const [left, right] = [context.compile(node.left, context), context.compile(node.right, context)];
    if (operator === '??') return (scope) => left(scope) ?? right(scope);
    const joins = operator === '+' && isText(node);
    const operate = joins ? joinOrShift : OPERATIONS[operator];
    const [leftText, rightText] = [originalTextOf(node.left, context), originalTextOf(node.right, context)];
    if (!TEXT_OPERATORS.includes(operator) || (leftText === undefined && rightText === undefined)) {
        return (scope) => operate(left(scope), right(scope));
    }
    return (scope) => {
        const [first, second] = [left(scope), right(scope)];
        if (meetsText(first, second)) return operate(leftText?.(scope) ?? first, second);
        return operate(first, meetsText(second, first) ? (rightText?.(scope) ?? second) : second);
    };
}

/** A parsed name that meets text is compared or joined as the text it came from: `this = "true"`. */
function meetsText(value: Value, other: Value): boolean {
    return typeof other === 'string' && typeof value !== 'string';
}
