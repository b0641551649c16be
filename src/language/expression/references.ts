import { SourceError } from '../../base/errors';
import { suggest } from '../../base/suggest';
import { toText } from '../json';
import { sampleTime } from '../samples';
import type { Scope } from '../scope';
import { getMember, isNumeric, isStructure, kindOf, type Value } from '../value';
import type { Context, Evaluate } from './context';
import { DateTime, dayNumberOf } from './date-time';
import { isWhole } from './decimal';
import { DAY } from './duration';
import { fail } from './failure';
import type { Node, NodeOf } from './syntax';

const CLOCKS = new Map<string, Evaluate>([
    ['now', () => new DateTime(sampleTime())],
    ['today', () => new DateTime(dayNumberOf(sampleTime()) * DAY)],
]);

/** False for a name that resolves only because the place accepts any. */
function isDeclared(name: string, { names, variables }: Context): boolean {
    const resolved = names.resolve(name);
    return variables.has(name.toLowerCase()) || (resolved !== undefined && names.list().includes(resolved));
}

/** The name that a node reads from the scope, when that is all it does. */
function scopeNameOf(node: Node, { names, variables }: Context): string | undefined {
    return node.type === 'name' && !variables.has(node.name.toLowerCase()) ? names.resolve(node.name) : undefined;
}

/** Reads the text that a name's value was parsed from; undefined for a node that is not a bare name. */
export function originalTextOf(node: Node, context: Context): ((scope: Scope) => string | undefined) | undefined {
    const name = scopeNameOf(node, context);
    return name === undefined ? undefined : (scope) => scope.textOf?.(name);
}

const subtractionHint = (name: string): string => `To subtract, write "${name.replace(/-/g, ' - ')}" with spaces.`;

/** `total-1` is one name, and reading it would quietly give null. */
function refuseSubtraction({ name, offset }: NodeOf<'name' | 'field'>, context: Context): void {
    if (!name.includes('-')) return;
    const [, ...rest] = name.split('-');
    if (!rest.some((part) => /^\d+$/.test(part) || isDeclared(part, context))) return;
    throw new SourceError(`"${name}" is one name. ${subtractionHint(name)} For a field, write ["${name}"].`, offset);
}

export function compileName(node: NodeOf<'name'>, context: Context): Evaluate {
    const { names, variables } = context;
    const cell = variables.get(node.name.toLowerCase());
    if (cell !== undefined) return () => cell.value;
    const declared = isDeclared(node.name, context);
    const clock = CLOCKS.get(node.name.toLowerCase());
    if (clock !== undefined && !declared) return clock;
    const name = node.name === '@' && !declared ? undefined : names.resolve(node.name);
    if (name === undefined) {
        const hint = node.name.includes('-') ? ` A hyphen is part of a name. ${subtractionHint(node.name)}` : '';
        const nearest = suggest(node.name, [...variables.keys(), ...names.list()]);
        throw new SourceError(`Unknown name "${node.name}".${hint}${nearest}`, node.offset);
    }
    if (!declared) refuseSubtraction(node, context);
    return (scope) => scope.get(name) ?? null;
}

function keyOf(key: Value, target: Value): string | number {
    if (typeof key === 'string') return key;
    if (isStructure(key) || (Array.isArray(target) && !(isNumeric(key) && isWhole(key)))) {
        fail(`An index must be a whole number or the name of a field, not ${kindOf(key)}.`);
    }
    return Array.isArray(target) ? Number(key) : toText(key);
}

/** For a name with only fields after it, such as `order.customer.id`: a context whose names are told of those. */
function withPath(node: Node, context: Context): Context {
    const path: string[] = [];
    let root = node;
    for (; root.type === 'field'; root = root.target) path.unshift(root.name);
    // A header may be read in another case.
    if (root.type !== 'name' || root.name.toLowerCase() === 'headers') return context;
    const { names } = context;
    return { ...context, names: { ...names, resolve: (name) => names.resolve(name, path) } };
}

export function compileMember(node: NodeOf<'field' | 'index'>, outer: Context): Evaluate {
    const context = withPath(node, outer);
    const target = context.compile(node.target, context);
    const owner = scopeNameOf(node.target, context);
    // HTTP header names ignore case and are held in lower case.
    const read: typeof getMember =
        owner === 'headers'
            ? (value, key) => getMember(value, key) ?? getMember(value, String(key).toLowerCase())
            : getMember;
    if (node.type === 'index') {
        const readKey = context.compile(node.key, context);
        return (scope) => {
            const [value, key] = [target(scope), readKey(scope)];
            return key === null ? null : (read(value, keyOf(key, value)) ?? null);
        };
    }
    const { name } = node;
    const fields = (owner === undefined ? undefined : context.names.fieldsOf?.(owner)) ?? [];
    if (fields.length > 0 && !fields.includes(name)) {
        throw new SourceError(`Unknown field "${name}".${suggest(name, fields)}`, node.offset);
    }
    if (owner !== 'headers' && fields.length === 0) refuseSubtraction(node, context);
    return (scope) => read(target(scope), name) ?? null;
}
