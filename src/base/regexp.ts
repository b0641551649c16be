/** A pattern that matches just this text. It is also valid under the `u` flag, which JSON Schema's patterns have. */
export function literalPattern(text: string): string {
    return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
