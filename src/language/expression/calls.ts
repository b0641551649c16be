import { EffectError, SourceError } from '../../base/errors';
import { suggest } from '../../base/suggest';
import { ITEM, spend, spendOnReading } from '../budget';
import type { Scope } from '../scope';
import { kindOf, type Value } from '../value';
import type { Cell, Context, Evaluate } from './context';
import { fail } from './failure';
import { FUNCTIONS } from './functions';
import { type FunctionDefinition, signatureOf } from './functions/define';
import type { Lambda, Parameter } from './functions/parameters';
import { originalTextOf } from './references';
import type { Node, NodeOf } from './syntax';

/** Stands for a null argument that makes the whole call null. */
const NO_RESULT = Symbol('no result');

type Argument = (scope: Scope) => unknown;

function findFunction({ name, args, offset }: NodeOf<'call'>): FunctionDefinition {
    const definition = FUNCTIONS.get(name);
    if (definition === undefined) {
        const hint = name.includes('-') ? ' To subtract, put spaces around "-".' : suggest(name, FUNCTIONS.keys());
        throw new SourceError(`Unknown function "${name}".${hint}`, offset);
    }
    const { takes } = definition;
    const least = takes.filter((parameter) => parameter.isOptional !== true).length;
    const most = takes.at(-1)?.repeats === true ? Infinity : takes.length;
    if (args.length < least || args.length > most) {
        const range = most === least ? `${least}` : `${least} ${most === Infinity ? 'or more' : `to ${most}`}`;
        const wanted = `${range} argument${range === '1' ? '' : 's'}`;
        throw new SourceError(`${signatureOf(definition)} takes ${wanted}, not ${args.length}.`, offset);
    }
    return definition;
}

export function compileCall(node: NodeOf<'call'>, context: Context): Evaluate {
    const { name, takes, run } = findFunction(node);
    const args = node.args.map((argument, index) =>
        compileArgument(argument, takes[Math.min(index, takes.length - 1)] as Parameter<unknown>, name, context),
    );
    return (scope) => {
        const values = new Array<unknown>(args.length);
        for (let index = 0; index < args.length; index++) {
            if ((values[index] = (args[index] as Argument)(scope)) === NO_RESULT) return null;
        }
        const result = run(...values) ?? null;
        spend(typeof result === 'string' ? result.length + ITEM : ITEM);
        return result;
    };
}

function compileArgument(node: Node, parameter: Parameter<unknown>, called: string, context: Context): Argument {
    const { name, wants, convert, prepare, needsOriginal, whenNull, isUnscanned = false } = parameter;
    const demand = `${called}() needs ${wants} for "${name}"`;
    if (convert === undefined && node.type === 'lambda') return compileLambda(node, context);
    const accept = (value: Value): unknown => {
        if (value === null && whenNull !== 'keep') return whenNull === 'omit' ? undefined : NO_RESULT;
        if (!isUnscanned) spendOnReading(value);
        const converted = convert?.(value, called);
        if (converted !== undefined) return converted;
        return fail(`${demand}, not ${typeof value === 'string' ? 'this text' : kindOf(value)}.`);
    };
    if (node.type === 'literal') {
        const { value } = node;
        return always(
            atLoad(node, () => (typeof value === 'string' && prepare ? prepare(value, context) : accept(value))),
        );
    }
    if (convert === undefined) throw new SourceError(`${demand}.`, node.offset);
    const read = context.compile(node, context);
    const original = needsOriginal && originalTextOf(node, context);
    if (original === undefined) return (scope) => accept(read(scope));
    return (scope) => {
        const value = read(scope);
        return accept(needsOriginal?.(value) === true ? (original(scope) ?? value) : value);
    };
}

/** Made here, it keeps nothing of the compilation alive. */
function always(constant: unknown): Argument {
    return () => constant;
}

/** A literal is converted once, so a bad path, pattern, zone or type is reported with its place. */
function atLoad(node: Node, convert: () => unknown): unknown {
    try {
        return convert();
    } catch (error) {
        if (error instanceof SourceError) throw new SourceError(error.message, node.offset + 1 + error.offset);
        throw error instanceof EffectError ? new SourceError(error.message, node.offset) : error;
    }
}

function compileLambda({ variables: names, body, length }: NodeOf<'lambda'>, context: Context): Argument {
    const [item, position]: [Cell, Cell] = [{ value: null }, { value: null }];
    const variables = new Map(context.variables);
    names.forEach((name, index) => variables.set(name.toLowerCase(), index === 0 ? item : position));
    const evaluate = context.compile(body, { ...context, variables });
    const cost = ITEM + length;
    return (scope): Lambda =>
        (value, index) => {
            spend(cost);
            item.value = value;
            position.value = index;
            try {
                return evaluate(scope);
            } finally {
                // Or the compiled expression would keep the last message's data alive.
                item.value = null;
            }
        };
}
