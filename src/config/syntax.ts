import type { Value } from '../language/value';

/** Where a value stands in its file. */
export interface Span {
    readonly start: number;
    readonly end: number;
    /** The offset of the key that names it. */
    readonly keyStart?: number;
    /** The value, when it is a string. */
    readonly text?: string;
    children(): Iterable<[string | number, Span]>;
}

export interface ParsedText {
    readonly value: Value;
    readonly mistakes: readonly { readonly offset: number; readonly message: string }[];
    /** Built only when something has to be located. */
    readonly spans: () => Span | undefined;
}
