import { percentEncode } from '../../effects/escape';
import { setField, type ValueRecord } from '../../language/value';
import type { RequestBlanks } from './blanks';
import { aroundMarks } from './marks';

export function encodeText(text: string): string {
    return aroundMarks(text, percentEncode);
}

function decodeText(text: string): string | undefined {
    try {
        return decodeURIComponent(text);
    } catch {
        return undefined;
    }
}

/** One key for each name; a name that repeats gets a list. */
export function grouped(pairs: readonly (readonly [string, ValueRecord[string]])[]): ValueRecord {
    const lists = new Map<string, ValueRecord[string][]>();
    for (const [name, value] of pairs)
        lists
            .set(name, lists.get(name) ?? [])
            .get(name)
            ?.push(value);
    const record: ValueRecord = {};
    for (const [name, values] of lists) setField(record, name, values.length === 1 ? (values[0] ?? '') : values);
    return record;
}

/** `a=1&b=2` as an object, or undefined when writing that object out would give other pairs. */
export function parsePairs(text: string, blanks: RequestBlanks, isInBody: boolean): ValueRecord | undefined {
    const pairs: [string, string][] = [];
    for (const pair of text.split('&').filter((each) => each !== '')) {
        const [name, value] = pair.split(/=(.*)/s).map((part) => decodeText(part.replaceAll('+', ' ')));
        if (!name || value === undefined || /^\s*[{[<]|^\.{3}$/.test(name)) return undefined;
        pairs.push([name, value]);
    }
    // Rails and PHP read a[][x]=1&a[][y]=2&a[][x]=3 by its order.
    const runs = pairs.filter(([name], index) => name !== pairs[index - 1]?.[0]);
    if (new Set(runs.map(([name]) => name)).size < runs.length) return undefined;
    return grouped(pairs.map(([name, value]) => [name, blanks.inValue(name, value, isInBody)]));
}

/** Pairs that stay as they were written, but for their secrets and placeholders. */
export function keepPairs(text: string, blanks: RequestBlanks, isInBody: boolean): string {
    const pairs = text.split('&').map((pair) => {
        const [name = '', value] = pair.split(/=(.*)/s);
        if (value === undefined) return blanks.inText(pair);
        const plain = decodeText(value) ?? value;
        const filled = blanks.inValue(decodeText(name) ?? name, plain, isInBody);
        return `${name}=${filled === plain ? value : encodeText(filled)}`;
    });
    return pairs.join('&');
}
