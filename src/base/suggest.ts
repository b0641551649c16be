const LONGEST_COMPARED = 100;

/** Edits between two words, where swapping two neighbours counts as one. */
function distance(left: string, right: string): number {
    let older: number[] = [];
    let previous = Array.from({ length: right.length + 1 }, (_, index) => index);
    for (let row = 1; row <= left.length; row++) {
        const current = [row];
        for (let column = 1; column <= right.length; column++) {
            const swapped = left[row - 1] === right[column - 2] && left[row - 2] === right[column - 1];
            current[column] = Math.min(
                (previous[column] ?? Infinity) + 1,
                (current[column - 1] ?? Infinity) + 1,
                (previous[column - 1] ?? Infinity) + (left[row - 1] === right[column - 1] ? 0 : 1),
                swapped ? (older[column - 2] ?? Infinity) + 1 : Infinity,
            );
        }
        [older, previous] = [previous, current];
    }
    return previous[right.length] ?? Infinity;
}

export function closest(word: string, candidates: Iterable<string>): string | undefined {
    if (word.length > LONGEST_COMPARED) return undefined;
    const wanted = word.toLowerCase();
    let best: string | undefined;
    let bound = Math.max(1, Math.min(3, Math.floor(word.length / 2))) + 1;
    for (const candidate of candidates) {
        if (Math.abs(candidate.length - word.length) >= bound) continue;
        const known = candidate.toLowerCase();
        const edits = distance(wanted, known);
        // Several edits that include the first letter make another word, as "cache" is beside "each".
        if (edits > 1 && known[0] !== wanted[0] && !known.endsWith(wanted)) continue;
        if (edits < bound) [best, bound] = [candidate, edits];
    }
    return best;
}

/** `"a", "b" or "c"` */
export function choices(words: readonly string[]): string {
    const quoted = words.map((word) => `"${word}"`);
    return quoted.length < 2 ? quoted.join('') : `${quoted.slice(0, -1).join(', ')} or ${quoted.at(-1) ?? ''}`;
}

/** A sentence to append to a message, with its leading space: the nearest word, or a short list of all. */
export function suggest(word: string, candidates: Iterable<string>): string {
    const known = [...new Set(candidates)];
    const nearest = closest(word, known);
    if (nearest !== undefined) return ` Did you mean "${nearest}"?`;
    return known.length > 0 && known.length <= 24 ? ` Use ${choices(known)}.` : '';
}
