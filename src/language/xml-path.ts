import { EffectError } from '../base/errors';
import { limited } from './budget';
import { compileFilter } from './expression/compile';
import { parsePath, type Selector, type Step } from './json-path-parser';
import { compileSteps, definiteKeys, type Selection } from './json-path-walk';
import { compilePath } from './path';
import { QUOTED } from './scanner';
import { isRecord, type Value } from './value';

/** Each value is all the occurrences of one element: a list, or the element itself when it came once. */
type Stage = (found: Value[], root: Value) => Value[];

/** The parser gives `.*` and `[*]` as one step. No element is called "*", so that name can stand for the first. */
const ANY_CHILD = '*';
const QUOTED_OR_STAR = new RegExp(String.raw`${QUOTED}|(?:^|(?<!\.)\.)\s*\*`, 'g');

function nameOf(selector: Selector | undefined): string | undefined {
    const key = selector?.type === 'member' ? selector.key : undefined;
    return typeof key === 'string' && !/^\d+$/.test(key) ? key : undefined;
}

const isNamed = ({ selectors }: Step): boolean => selectors.every((selector) => nameOf(selector) !== undefined);

function childrenOf(element: Value): Value[] {
    return isRecord(element)
        ? Object.entries(element).flatMap(([key, child]) => (/^[@#]/.test(key) ? [] : [child]))
        : [];
}

function matchesOf(step: Step, value: Value, root: Value): Value[] {
    const selectors = step.selectors.map((selector) =>
        selector.type === 'filter' ? { ...selector, test: (item: Value) => selector.test(item, root) } : selector,
    );
    const found = compileSteps([{ ...step, selectors }])(value);
    if (found === undefined) return [];
    return definiteKeys([step]) === undefined ? (found as Value[]) : [found];
}

function compileStage(step: Step, before: string | undefined, isDefinite: boolean): Stage {
    const name = nameOf(step.selectors[0]);
    if (name === ANY_CHILD) return (found) => found.flat().flatMap(childrenOf);
    if (!isNamed(step)) return (found, root) => found.flatMap((each) => matchesOf(step, [each].flat(), root));
    return (found, root) => {
        const elements = name === 'length' ? found : found.flat();
        if (!isDefinite || elements.length < 2) return elements.flatMap((each) => matchesOf(step, each, root));
        const advice = `Write "${before}[*]" for all, or "${before}[0]" for the first.`;
        throw new EffectError('value', `The path expects one <${before}>, and there are ${elements.length}. ${advice}`);
    };
}

/**
 * A path into parsed XML, where an element that comes once is not a list. So `[*]`, an index, a slice and a filter
 * choose among an element's occurrences, however many there are. The elements in `lists` are given as whole lists.
 */
export function compileXmlPath(source: string, lists: readonly string[] = []): Selection {
    const plain = compilePath(source);
    const marked = source.replace(QUOTED_OR_STAR, (text) => (text.endsWith('*') ? `['${ANY_CHILD}']` : text));
    const steps = parsePath(marked, compileFilter);
    if (steps.some((step) => step.descends && !isNamed(step))) return plain;
    const names = steps.map(({ selectors }) => nameOf(selectors[0]));
    const isDefinite = definiteKeys(steps) !== undefined && !names.includes(ANY_CHILD);
    const stages = steps.map((step, index) => compileStage(step, names[index - 1] ?? '', isDefinite));
    const keepsLists = lists.includes(names.at(-1) ?? '');
    return limited((root: Value) => {
        const found = root === null ? [] : stages.reduce<Value[]>((values, stage) => stage(values, root), [root]);
        if (isDefinite) return found[0];
        return keepsLists ? found : found.flat();
    });
}
