import { setImmediate } from 'node:timers/promises';
import { DEFAULT_NESTING } from './json';
import type { Value } from './value';
import { XmlTree, type XmlOptions } from './xml-element';

/** A few milliseconds of work, also before V8 has optimised the reader. */
const PIECE = 32_768;

/** One way to read a text. */
export interface XmlReading extends XmlOptions {
    readonly nesting?: number;
}

/** A text, and what each reading of it gives or throws. */
interface Parsed {
    readonly text: string;
    readonly results: ReadonlyMap<string, () => Value>;
}

let lenient: typeof import('./xml-lenient') | undefined;
// Stanzas run synchronously, so one serves them all.
let ahead: Parsed | undefined;

const keyOf = (options: XmlOptions, nesting: number): string =>
    JSON.stringify([options.keepPrefixes === true, options.lists ?? [], nesting]);

/** Yields between the pieces of a long text. */
function* parsing(text: string, options: XmlOptions, nesting: number): Generator<void, Value> {
    // Reading and decoding it have held the event loop already, and the first turn comes before any timer or socket.
    if (text.length > PIECE) yield* [undefined, undefined];
    const { LenientXmlReader } = (lenient ??= require('./xml-lenient') as typeof import('./xml-lenient'));
    // Also drops a byte order mark, and the blank line that some servers print before the declaration.
    // Half of a surrogate pair would take the next character with it.
    const source = (text.trim() as string & { toWellFormed(): string }).toWellFormed();
    const tree = new XmlTree(options);
    // The document stands around its root as an element would.
    tree.open('', {});
    const reader = new LenientXmlReader(source, tree, nesting);
    for (let start = 0; start < source.length; start += PIECE) {
        if (start > 0) yield;
        reader.write(source.slice(start, start + PIECE));
    }
    reader.close();
    return tree.close('') ?? null;
}

/**
 * An object whose one field is the root element. All text stays text; attributes are `@name`, and text beside
 * them is `#text`. The error's message is a clause: "it is not XML (…)".
 */
export function parseXml(text: string, options: XmlOptions = {}, nesting = DEFAULT_NESTING): Value {
    const known = ahead?.text === text ? ahead.results.get(keyOf(options, nesting)) : undefined;
    if (known !== undefined) return known();
    const steps = parsing(text, options, nesting);
    for (;;) {
        const step = steps.next();
        if (step.done === true) return step.value;
    }
}

async function inTurns(steps: Generator<void, Value>): Promise<() => Value> {
    try {
        for (;;) {
            const step = steps.next();
            if (step.done === true) return () => step.value;
            await setImmediate();
        }
    } catch (error) {
        return () => {
            throw error;
        };
    }
}

/** Parses `text` while other messages go on, and then runs `work`, in which `parseXml` has those readings at hand. */
export async function withXmlParsed<Result>(
    text: string,
    readings: readonly XmlReading[],
    work: () => Result,
): Promise<Result> {
    const results = new Map<string, () => Value>();
    for (const { nesting = DEFAULT_NESTING, ...options } of readings) {
        const key = keyOf(options, nesting);
        if (!results.has(key)) results.set(key, await inTurns(parsing(text, options, nesting)));
    }
    ahead = { text, results };
    try {
        return work();
    } finally {
        ahead = undefined;
    }
}
