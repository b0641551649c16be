/** A valid http:// or https:// URL. `URL` alone would take the path of "https:///a" for its host. */
export function isHttpUrl(text: string): boolean {
    return /^https?:\/\/[^/]/i.test(text) && URL.canParse(text);
}

/** Undefined for one that is not valid, or has another scheme. */
export function parseHttpUrl(text: string, base?: string): URL | undefined {
    try {
        const url = new URL(text, base);
        return url.protocol === 'https:' || url.protocol === 'http:' ? url : undefined;
    } catch {
        return undefined;
    }
}

/** The URL of a mail or database server. Undefined when it is not valid, or when its password was not escaped. */
export function parseServerUrl(text: string): URL | undefined {
    // A Unix socket is named in the query, as in postgres://user@/name?host=/run/postgresql.
    const withHost = text.replace(/@\/(?=[^@]*$)/, '@localhost/');
    if (!URL.canParse(withHost)) return undefined;
    const url = new URL(withHost);
    // An unescaped "/" or "#" in a password moves the rest of it into parts that messages show.
    return url.pathname.includes('@') || url.hash !== '' || /^\?[^=]*@/.test(url.search) ? undefined : url;
}

/** Every byte but RFC 3986's unreserved ones. */
export function strictlyEncoded(text: string): string {
    // The round trip replaces half a surrogate pair, which encodeURIComponent refuses.
    const encoded = encodeURIComponent(Buffer.from(text).toString());
    return encoded.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** A path as it stands in a URL. */
export function encodePath(path: string): string {
    return path.replace(/[^/]+/g, strictlyEncoded);
}
