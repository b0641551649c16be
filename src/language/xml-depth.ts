/** What holds no tags, by how it starts and ends. */
const SECTIONS = [
    ['<!--', '-->'],
    ['<![CDATA[', ']]>'],
    ['<?', '?>'],
    ['<!', '>'],
] as const;

/** The position of the ">" that ends a tag, or -1. One in an attribute's value does not count. */
function endOfTag(source: string, start: number): number {
    for (let index = start; index >= 0 && index < source.length; index++) {
        const character = source[index];
        if (character === '>') return index;
        if (character === '"' || character === "'") {
            index = source.indexOf(character, index + 1);
            if (index < 0) break;
        }
    }
    return -1;
}

/** The position after the first tag that opens more than `most` deep. It checks nothing else, and keeps nothing. */
export function endOfTagDeeperThan(most: number, source: string): number | undefined {
    let depth = 0;
    for (let start = source.indexOf('<'); start >= 0;) {
        const next = source[start + 1];
        const section =
            next === '!' || next === '?' ? SECTIONS.find(([open]) => source.startsWith(open, start)) : undefined;
        const end = section === undefined ? endOfTag(source, start) : source.indexOf(section[1], start);
        if (end < 0) break;
        if (next === '/') depth--;
        else if (section === undefined && source[end - 1] !== '/' && ++depth > most) return end + 1;
        start = source.indexOf('<', end);
    }
    return undefined;
}
