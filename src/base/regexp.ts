/** A pattern that matches just this text. It is also valid under the `u` flag, which JSON Schema's patterns have. */
export function literalPattern(text: string): string {
    return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Matches whole names, in any case. A `*` stands for any text. */
export function wildcardMatcher(pattern: string): RegExp {
    return new RegExp(`^${pattern.split(/\*+/).map(literalPattern).join('.*')}$`, 'i');
}

/**
 * A pattern that a configuration holds, where a leading `(?i)` ignores case. Without the flag "u", `\p{L}` stands for
 * the text "p{L}". With it, everyday escapes such as `\-` are errors.
 */
export function compilePattern(written: string, flags = ''): RegExp {
    const source = written.replace(/^\(\?i\)/, '');
    return new RegExp(source, flags + (source === written ? '' : 'i') + (/\\[pPu]\{/.test(source) ? 'u' : ''));
}
