import { createRequire } from 'node:module';

/** A library that loads on first use, for code that cannot wait for `import()`. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- only the caller knows the type
export function lazyLibrary<Library>(name: string): () => Library {
    let library: Library | undefined;
    return () => (library ??= createRequire(__filename)(name) as Library);
}
