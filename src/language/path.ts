import { BoundedMap } from '../base/bounded-map';
import { compileFilter } from './expression/compile';
import { parsePath } from './json-path-parser';
import { compileSteps, type Selection } from './json-path-walk';

// Most effects of one API read the same few paths.
const compiled = new BoundedMap<string, Selection>(1000);

/**
 * Compiles a JSON path, or throws a `SourceError`. A path of names and indexes gives the value or undefined.
 * One with a wildcard, filter, slice, descent or union gives a list, however many match.
 */
export function compilePath(source: string): Selection {
    let selection = compiled.get(source);
    if (selection === undefined) compiled.set(source, (selection = compileSteps(parsePath(source, compileFilter))));
    return selection;
}
