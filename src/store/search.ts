/** A pattern for `LIKE … ESCAPE '!'` that finds `search` anywhere. With no search it is `%%`. */
export function containing(search = ''): string {
    return `%${search.trim().replace(/[!%_]/g, '!$&')}%`;
}
