import { compileFilter } from './expression/compile';
import { compileWritten, type Selection } from './json-path-walk';

/**
 * Compiles a JSON path, or throws a `SourceError`. A path of names and indexes gives the value or undefined.
 * One with a wildcard, filter, slice, descent or union gives a list, however many match.
 */
export function compilePath(source: string): Selection {
    return compileWritten(source, compileFilter);
}
