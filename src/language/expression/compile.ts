import { hasCode, SourceError } from '../../base/errors';
import { ITEM, LimitError, spend, spendOnKeeping } from '../budget';
import type { Filter } from '../json-path-parser';
import type { Scanner } from '../scanner';
import { type Names, namesOf } from '../scope';
import { setField, type ValueRecord } from '../value';
import { compileBinary, compileCondition } from './binary';
import { compileCall } from './calls';
import type { Context, Evaluate } from './context';
import { refuseNodeCount } from './filter';
import { fieldNameOf } from './functions/parameters';
import { negate } from './operators';
import { Parser } from './parser';
import { compileMember, compileName } from './references';
import { DEEPEST, type Node, type NodeOf, TOO_DEEP } from './syntax';

const NO_VARIABLES: Context['variables'] = new Map();

export function contextOf(names: Names, filter?: Context['filter']): Context {
    return { names, variables: NO_VARIABLES, filter, depth: 0, compile, compileFilter };
}

export function compile(node: Node, outer: Context): Evaluate {
    if (outer.depth >= DEEPEST) throw new SourceError(TOO_DEEP, node.offset);
    const context = { ...outer, depth: outer.depth + 1 };
    switch (node.type) {
        case 'literal':
            return () => node.value;
        case 'name':
            return compileName(node, context);
        case 'field':
        case 'index':
            return compileMember(node, context);
        case 'list': {
            const items = node.items.map((item) => compileKept(item, context));
            return (scope) => items.map((read) => read(scope));
        }
        case 'object':
            return compileObject(node, context);
        case 'not': {
            const holds = compileCondition(node.operand, '"not"', context);
            return (scope) => !holds(scope);
        }
        case 'negate': {
            const operand = compile(node.operand, context);
            return (scope) => negate(operand(scope));
        }
        case 'binary':
            return compileBinary(node, context);
        case 'if': {
            const holds = compileCondition(node.condition, '"if"', context);
            const [whenTrue, whenFalse] = [compile(node.whenTrue, context), compile(node.whenFalse, context)];
            return (scope) => (holds(scope) ? whenTrue(scope) : whenFalse(scope));
        }
        case 'call':
            if (context.filter !== undefined) refuseNodeCount(node);
            return compileCall(node, context);
        case 'lambda':
            throw new SourceError('This argument takes a value, not "=>".', node.offset);
    }
}

/** An item of a list or object, whose size counts toward the run's limit. Nested literals pay for themselves. */
function compileKept(node: Node, context: Context): Evaluate {
    const read = compile(node, context);
    return ['literal', 'list', 'object'].includes(node.type) ? read : (scope) => spendOnKeeping(read(scope));
}

function compileObject(node: NodeOf<'object'>, context: Context): Evaluate {
    const fields = node.fields.map(([key, value]) => [compileKept(key, context), compileKept(value, context)] as const);
    return (scope) => {
        const record: ValueRecord = {};
        for (const [key, value] of fields) setField(record, fieldNameOf(key(scope)), value(scope));
        return record;
    };
}

const FILTER_NAMES = namesOf(['@', '$']);

function isParenthesised(scanner: Scanner): boolean {
    const start = scanner.offset;
    if (!scanner.accept('(')) return false;
    new Parser(scanner).expression();
    const isWhole = scanner.accept(')') && scanner.peek(/[,\]]/y) !== undefined;
    scanner.offset = start;
    return isWhole;
}

/** The condition of `[?(…)]` in a path. An item that it cannot be computed for does not match. */
export function compileFilter(scanner: Scanner): Filter {
    const start = scanner.offset;
    const context = contextOf(FILTER_NAMES, isParenthesised(scanner) ? 'parenthesised' : 'bare');
    const holds = compileCondition(new Parser(scanner).expression(), 'A filter', context);
    const cost = 2 * ITEM + scanner.offset - start;
    return (item, root) => {
        spend(cost);
        try {
            return holds({ get: (name) => (name === '@' ? item : root) });
        } catch (error) {
            if (error instanceof LimitError || !hasCode(error, 'value')) throw error;
            return false;
        }
    };
}
