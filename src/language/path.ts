import { compileFilter } from './expression/compile';
import { parsePath } from './json-path-parser';
import { compileSteps } from './json-path-walk';
import type { Value } from './value';

/**
 * Compiles a JSON path, or throws a `SourceError`. A path of names and indexes gives the value or undefined.
 * One with a wildcard, filter, slice, descent or union gives a list, however many match.
 */
export function compilePath(source: string): (value: Value) => Value | undefined {
    return compileSteps(parsePath(source, compileFilter));
}
