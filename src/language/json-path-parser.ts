import { SourceError } from '../base/errors';
import { Scanner } from './scanner';
import type { Value } from './value';

export type Filter = (item: Value, root: Value) => boolean;

/** Reads one condition from the scanner's position. The expression language supplies it, and itself uses paths. */
export type FilterCompiler = (scanner: Scanner) => Filter;

export type Selector =
    | { readonly type: 'member'; readonly key: string | number; readonly inBrackets?: true }
    | { readonly type: 'wildcard' }
    | { readonly type: 'slice'; readonly start: number; readonly end: number | undefined; readonly step: number }
    | { readonly type: 'filter'; readonly test: Filter };

export interface Step {
    /** Whether the step follows `..`, and so applies at every depth. */
    readonly descends: boolean;
    readonly selectors: readonly Selector[];
}

const ROOT = /\$(?=\s*(?:[.[]|$))/y;
const FIELD = /[^\s.[\]()'"“”‘’*,?=<>!&|]+/y;
const SLICE = /(-?\d{1,15})?\s*:\s*(-?\d{1,15})?\s*(?::\s*(-?\d{1,15})?)?/y;
const INDEX = /-?\d{1,15}/y;

export function parsePath(source: string, compileFilter: FilterCompiler): Step[] {
    const scanner = new Scanner(source, 'path');
    const steps: Step[] = [];
    const hasRoot = scanner.take(ROOT) !== undefined;
    while (!scanner.atEnd()) {
        const descends = scanner.accept('..');
        const mayBeName = descends || scanner.accept('.') || (!hasRoot && steps.length === 0);
        if (scanner.accept('[')) steps.push({ descends, selectors: parseBrackets(scanner, compileFilter) });
        else if (mayBeName) steps.push({ descends, selectors: [parseName(scanner)] });
        else throw scanner.unexpected(`"." or "[" (write an unusual name as ['first name'])`);
    }
    return steps;
}

function parseName(scanner: Scanner): Selector {
    if (scanner.accept('*')) return { type: 'wildcard' };
    const key = scanner.take(FIELD)?.[0];
    if (key === undefined) throw scanner.unexpected('the name of a field');
    return { type: 'member', key };
}

function parseBrackets(scanner: Scanner, compileFilter: FilterCompiler): Selector[] {
    const selectors: Selector[] = [];
    do selectors.push(parseSelector(scanner, compileFilter));
    while (scanner.accept(','));
    scanner.expect(']');
    return selectors;
}

function parseSelector(scanner: Scanner, compileFilter: FilterCompiler): Selector {
    if (scanner.accept('*')) return { type: 'wildcard' };
    if (scanner.accept('?')) return { type: 'filter', test: compileFilter(scanner) };
    const slice = scanner.take(SLICE);
    if (slice !== undefined) {
        const [, start = '0', end, step = '1'] = slice;
        if (Number(step) < 1) throw new SourceError('The step of a slice must be 1 or more.', slice.index);
        return { type: 'slice', start: Number(start), end: end === undefined ? end : Number(end), step: Number(step) };
    }
    const index = scanner.take(INDEX);
    const key = index === undefined ? scanner.takeText() : Number(index[0]);
    if (key === undefined) throw scanner.unexpected('an index, a name in quotes, "*", a slice or a "?" filter');
    return { type: 'member', key, inBrackets: true };
}
