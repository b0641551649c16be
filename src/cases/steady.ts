import { isRecord, getField, type Value } from '../language/value';
import { HIDDEN } from '../runtime/redact';
import { differences } from './compare';

/** None of these stands inside a nonce, a digest or an id. */
const SEPARATOR = /([\s",;&<>]+)/;

function steadyWord(first: string, second = ''): string {
    if (first === second) return first;
    let kept = /^https?:\/\//.test(first) ? first.lastIndexOf('/') + 1 : 0;
    while (kept > 0 && !second.startsWith(first.slice(0, kept))) kept = first.lastIndexOf('/', kept - 2) + 1;
    return first.slice(0, kept) + HIDDEN;
}

/** What two runs have in common; each part in which they differ becomes `***`. */
export function steady(first: Value, second: Value | undefined): Value {
    if (typeof first === 'string' && typeof second === 'string') {
        const [words, others] = [first.split(SEPARATOR), second.split(SEPARATOR)];
        return words.length === others.length
            ? words.map((word, index) => steadyWord(word, others[index])).join('')
            : HIDDEN;
    }
    if (Array.isArray(first) && Array.isArray(second) && first.length === second.length)
        return first.map((item, index) => steady(item, second[index]));
    if (isRecord(first) && isRecord(second)) {
        const fields = Object.entries(first);
        const isAlike =
            fields.length === Object.keys(second).length && fields.every(([name]) => Object.hasOwn(second, name));
        return isAlike
            ? Object.fromEntries(fields.map(([name, item]) => [name, steady(item, getField(second, name))]))
            : HIDDEN;
    }
    return differences('', first, second).length === 0 ? first : HIDDEN;
}
