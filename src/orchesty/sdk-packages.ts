/** What the SDK requires as it loads, although it uses them only for applications. They take a third of its time. */
const DEFERRED = ['simple-oauth2', 'mime-types', 'luxon'];

/** The SDK's modules that `load` loads get a stand-in for each of these packages, which requires it on first use. */
export function deferringPackages<Loaded>(requireFromSdk: NodeJS.Require, load: () => Loaded): Loaded {
    const { cache } = requireFromSdk;
    const removals = DEFERRED.map((name) => {
        const id = resolved(requireFromSdk, name);
        if (id === undefined || id in cache) return undefined;
        const remove = (): unknown => cache[id] === standIn && Reflect.deleteProperty(cache, id);
        let real: object | undefined;
        const get = (copy: object, key: PropertyKey): unknown => {
            if (real === undefined) {
                remove();
                // For an importer that goes on to list the exports.
                Object.assign(copy, (real = requireFromSdk(name) as object));
            }
            return Reflect.get(real, key);
        };
        const standIn = { id, filename: id, loaded: true, exports: new Proxy({}, { get }) } as NodeJS.Module;
        cache[id] = standIn;
        return remove;
    });
    try {
        return load();
    } finally {
        for (const remove of removals) remove?.();
    }
}

/** Another version of the SDK may do without it. */
function resolved(requireFromSdk: NodeJS.Require, name: string): string | undefined {
    try {
        return requireFromSdk.resolve(name);
    } catch {
        return undefined;
    }
}
