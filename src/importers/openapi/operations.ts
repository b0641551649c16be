import { suggest } from '../../base/suggest';
import { NODE_NAME } from '../../config/names';
import { camelCase, operationName, UniqueNames } from '../names';
import type { Part } from '../part';

export interface Operation {
    /** Its name within the API. */
    readonly name: string;
    readonly method: string;
    readonly path: string;
    readonly part: Part;
    readonly pathItem: Part;
}

export interface Filters {
    readonly tag?: readonly string[];
    readonly operation?: readonly string[];
}

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace', 'query'];

export function isMethod(key: string): boolean {
    return METHODS.includes(key.toLowerCase());
}

/** All of them, named before any filter applies, so that a name does not depend on the filter. */
export function operationsOf(root: Part): Operation[] {
    const [paths, names] = [root.at('paths'), new UniqueNames()];
    return paths.keys().flatMap((path) => {
        if (path.startsWith('x-')) return [];
        const pathItem = paths.at(path);
        const others = pathItem
            .keys()
            .filter((key) => !isMethod(key) && !/^(?:x-.*|summary|description|servers|parameters)$/.test(key));
        for (const key of others) pathItem.at(key).note(`"${key}" is not a method that can be imported.`);
        const methods = pathItem.keys().filter(isMethod);
        return methods.map((method) => {
            const part = pathItem.at(method);
            const id = part.text('operationId') ?? '';
            const wanted = (NODE_NAME.test(id) ? id : camelCase(id)) || operationName(method, path);
            return { name: names.take(wanted), method: method.toUpperCase(), path, part, pathItem };
        });
    });
}

/** Those that have one of the tags or are one of the operations. A filter that matches nothing is a mistake. */
export function selected(
    operations: readonly Operation[],
    api: string,
    { tag = [], operation = [] }: Filters,
): readonly Operation[] {
    if (tag.length + operation.length === 0) return operations;
    const matching = (
        noun: string,
        wanted: string,
        labelsOf: (operation: Operation) => string[],
        shown: string[],
    ): Operation[] => {
        const found = operations.filter((each) =>
            labelsOf(each).some((label) => label.toLowerCase() === wanted.toLowerCase()),
        );
        if (found.length > 0) return found;
        const similar = shown.filter((label) => label.toLowerCase().includes(wanted.toLowerCase())).slice(0, 10);
        throw new Error(
            `The description has no ${noun} "${wanted}".${suggest(wanted, new Set(shown)) || suggest(wanted, new Set(similar))}`,
        );
    };
    const tagsOf = ({ part }: Operation): string[] => part.words('tags');
    const namesOf = ({ name, method, path, part }: Operation): string[] => [
        name,
        `${api}.${name}`,
        `${method} ${path}`,
        ...part.words('operationId'),
    ];
    const chosen = new Set([
        ...tag.flatMap((wanted) => matching('tag', wanted, tagsOf, operations.flatMap(tagsOf))),
        ...operation.flatMap((wanted) =>
            matching(
                'operation',
                wanted,
                namesOf,
                operations.map(({ name }) => name),
            ),
        ),
    ]);
    return operations.filter((each) => chosen.has(each));
}
