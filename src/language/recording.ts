import type { Names } from './scope';

/** `names`, which adds to `used` each name that a template or an expression then reads. */
export function recording(names: Names, used: Set<string | undefined>): Names {
    const resolve = (name: string): string | undefined => {
        const found = names.resolve(name);
        if (found !== undefined) used.add(found);
        return found;
    };
    return { ...names, resolve };
}
