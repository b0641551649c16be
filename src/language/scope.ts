import type { JsonText, Value } from './value';

/** The values that a template or expression reads for one message. */
export interface Scope {
    /** `name` is spelled as `Names.resolve` gave it. */
    get(name: string): Value | undefined;
    /** The original text behind a parsed value, such as `this` in a stanza; undefined when there is none. */
    textOf?(name: string): string | undefined;
    /** A value that is not parsed yet, for a place that only writes it as JSON. */
    asWritten?(name: string): JsonText | undefined;
}

/** The names that may be used at one place in the configuration. */
export interface Names {
    /** The declared spelling, or undefined for an unknown name. With `path`, only those fields of its value are read. */
    resolve(name: string, path?: readonly string[]): string | undefined;
    /** Those that are declared. A name may be there twice. */
    list(): readonly string[];
    /** The fields of a name that has a known set of them, such as `settings`. */
    fieldsOf?(name: string): readonly string[] | undefined;
}

export type Reader = (scope: Scope) => Value | undefined;

/** Names that ignore case. An exact spelling wins, and then the earlier name. */
export function namesOf(names: readonly string[], fields?: Readonly<Record<string, readonly string[]>>): Names {
    return {
        resolve: (name) =>
            names.includes(name) ? name : names.find((known) => known.toLowerCase() === name.toLowerCase()),
        list: () => names,
        fieldsOf: fields && ((name) => (Object.hasOwn(fields, name) ? fields[name] : undefined)),
    };
}

/** For places that read the message's own fields, which no configuration declares. */
export const ANY_NAME: Names = { resolve: (name) => name, list: () => [] };
export const NO_NAMES = namesOf([]);
export const EMPTY_SCOPE: Scope = { get: () => undefined };
