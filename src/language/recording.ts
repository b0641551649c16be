import type { Names } from './scope';

/** `names`, which tells `onRead` of each name that a template or an expression then reads, and of the fields after it. */
export function watching(names: Names, onRead: (name: string, path: readonly string[]) => void): Names {
    const resolve: Names['resolve'] = (name, path) => {
        const found = names.resolve(name, path);
        if (found !== undefined) onRead(found, path ?? []);
        return found;
    };
    return { ...names, resolve };
}

/** `names`, which adds to `used` each name that is then read. */
export function recording(names: Names, used: Set<string | undefined>): Names {
    return watching(names, (name) => used.add(name));
}
