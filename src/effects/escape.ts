export function percentEncode(text: string): string {
    try {
        return encodeURIComponent(text);
    } catch {
        // Half a surrogate pair has no UTF-8 form, and becomes U+FFFD as it does in a body.
        return encodeURIComponent(Buffer.from(text).toString());
    }
}

const HTML_ESCAPES: Readonly<Record<string, string>> = {
    '&': '&amp;',
    '<': '&lt;',
    '>': '&gt;',
    '"': '&quot;',
    "'": '&#39;',
};

export function escapeHtml(text: string): string {
    return text.replace(/[&<>"']/g, (character) => HTML_ESCAPES[character] ?? character);
}

/** Encodes what a request line cannot hold. Everything else, `%2F` included, stays as it was written. */
export function encodeLiteral(text: string): string {
    return text.replace(/[^!#-;=?-~]+|%(?![\da-f]{2})/gi, percentEncode);
}
