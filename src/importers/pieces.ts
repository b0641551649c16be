import { isRecord, type Value } from '../language/value';

/** What stands between `$(` and `)` in the configuration. */
export interface Slot {
    readonly slot: string;
}

/** Imported text, kept apart from the placeholders that we add, so that it can never become one. */
export type Pieces = readonly (string | Slot)[];

export function environmentSlot(name: string, fallback?: string): Slot {
    return { slot: fallback === undefined ? `env:${name}` : `env:${name}:-${fallback}` };
}

/** Whether `text` can stand as the default in `$(env:NAME:-default)`, which ends at the first unmatched ")". */
export function canBeFallback(text: string): boolean {
    return !/[()]|\s$/.test(text.replace(/\([^()]*\)/g, '_'));
}

export function literal(text: string): string {
    return text.replaceAll('$(', () => '$$(');
}

/** A structure in which no key and no string is a template. */
export function literalStructure(value: Value): Value {
    if (typeof value === 'string') return literal(value);
    if (Array.isArray(value)) return value.map(literalStructure);
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [literal(key), literalStructure(item)]));
}

export function joined(...parts: (string | Slot | Pieces)[]): Pieces {
    const pieces: (string | Slot)[] = [];
    for (const piece of parts.flat()) {
        const last = pieces.at(-1);
        if (typeof piece === 'string' && typeof last === 'string') pieces[pieces.length - 1] = last + piece;
        else if (piece !== '') pieces.push(piece);
    }
    return pieces;
}

export function templateOf(...parts: (string | Slot | Pieces)[]): string {
    const pieces = joined(...parts);
    const written = pieces.map((piece, index) => {
        if (typeof piece !== 'string') return `$(${piece.slot})`;
        // A "$" just before a placeholder would escape it.
        return index < pieces.length - 1
            ? literal(piece).replace(/(?<!\$)\$+$/, (signs) => `$(= '${signs}')`)
            : literal(piece);
    });
    return written.join('');
}

/** Replaces each match of `pattern`, which has one group, with what `replace` gives for that group. */
export function replaceIn(text: string, pattern: RegExp, replace: (found: string) => string | Slot | Pieces): Pieces {
    return joined(text.split(pattern).flatMap((part, index) => (index % 2 === 0 ? part : replace(part))));
}
