import { BoundedMap } from '../base/bounded-map';
import { ITEM, limited, spend, spendOnKeeping } from './budget';
import { type FilterCompiler, parsePath, type Selector, type Step } from './json-path-parser';
import { getChild, getMember, isStructure, type Value, type ValueRecord } from './value';

export type Selection = (value: Value) => Value | undefined;

type Container = Value[] | ValueRecord;
type Select = (container: Container, root: Value) => Value[];

function memberOf({ descends, selectors }: Step): Extract<Selector, { type: 'member' }> | undefined {
    const first = selectors[0];
    return !descends && selectors.length === 1 && first?.type === 'member' ? first : undefined;
}

/** The fields and indexes of a path that can match only one place; undefined for any other path. */
export function definiteKeys(steps: readonly Step[]): (string | number)[] | undefined {
    const keys = steps.map((step) => memberOf(step)?.key);
    return keys.every((key) => key !== undefined) ? keys : undefined;
}

// Most effects of one API read the same few paths.
const compiled = new BoundedMap<string, Selection>(1000);

/** For a path that the configuration holds. `compileFilter` is always the expression language's. */
export function compileWritten(source: string, compileFilter: FilterCompiler): Selection {
    let selection = compiled.get(source);
    if (selection === undefined) compiled.set(source, (selection = compileSteps(parsePath(source, compileFilter))));
    return selection;
}

export function compileSteps(steps: readonly Step[]): Selection {
    const members = steps.map(memberOf);
    if (members.every((member) => member !== undefined)) {
        return (root) => {
            let value: Value | undefined = root;
            for (const { key, inBrackets } of members) value = (inBrackets ? getChild : getMember)(value, key);
            return value;
        };
    }
    const stages = steps.map(compileStep);
    const mayRepeat = steps.some((step) => step.descends || step.selectors.length > 1);
    return limited((root: Value) => {
        const found = stages.reduce((nodes, stage) => stage(nodes, root), [root]);
        return mayRepeat ? spendOnKeeping(found) : found;
    });
}

function compileStep({ descends, selectors }: Step): (nodes: Value[], root: Value) => Value[] {
    const selects = selectors.map((selector) => compileSelector(selector, descends));
    return (nodes, root) => {
        const found: Value[] = [];
        const visit = (node: Value): void => {
            spend(ITEM);
            if (!isStructure(node)) return;
            for (const select of selects) {
                const matches = select(node, root);
                spend(ITEM * (matches.length + 1));
                for (const match of matches) found.push(match);
            }
            if (descends) Object.values(node).forEach(visit);
        };
        nodes.forEach(visit);
        return found;
    };
}

function compileSelector(selector: Selector, descends: boolean): Select {
    switch (selector.type) {
        case 'member': {
            // `..length` looks for fields of that name, not for the size of every list.
            const read = descends || selector.inBrackets ? getChild : getMember;
            return (container) => {
                const value = read(container, selector.key);
                return value === undefined ? [] : [value];
            };
        }
        case 'wildcard':
            return (container) => Object.values(container);
        case 'filter':
            return (container, root) => Object.values(container).filter((item) => selector.test(item, root));
        case 'slice': {
            const { start, end, step } = selector;
            return (container) =>
                Array.isArray(container) ? container.slice(start, end).filter((_, index) => index % step === 0) : [];
        }
    }
}
