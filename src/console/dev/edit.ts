import { isDeepStrictEqual } from 'node:util';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { getField, isRecord, type Value } from '../../language/value';
import { readJson, Refusal } from '../api';

const MASK = /\*\*\*|\$\((?:env|file):/;

function structureIn(text: string): Value | undefined {
    try {
        return Payload.ofText(text).json();
    } catch {
        return undefined;
    }
}

function refuseMask(place: string): never {
    throw new Refusal(
        400,
        `${place} holds a mask, which would be sent in place of a secret. Leave a masked value as it is, where it is, or replace all of it.`,
    );
}

/** An item is known by its whole content, since after a deletion its position would give it another's secret. */
function restoreItems(edited: Value[], shown: Value[], original: Value[], place: string): Value[] {
    const byContent = new Map<string, Value | undefined>();
    for (const [index, item] of shown.entries()) {
        const content = stringifyJson(item);
        const isAmbiguous = byContent.has(content) && !isDeepStrictEqual(byContent.get(content), original[index]);
        byContent.set(content, isAmbiguous ? undefined : original[index]);
    }
    return edited.map(
        (item, index) =>
            byContent.get(stringifyJson(item)) ?? restore(item, undefined, undefined, `${place}[${index}]`),
    );
}

function restore(edited: Value, shown: Value | undefined, original: Value | undefined, place: string): Value {
    if (original !== undefined && isDeepStrictEqual(edited, shown)) return original;
    if (typeof edited === 'string') return MASK.test(edited) ? refuseMask(place) : edited;
    if (Array.isArray(edited))
        return restoreItems(edited, Array.isArray(shown) ? shown : [], Array.isArray(original) ? original : [], place);
    if (!isRecord(edited)) return edited;
    const fields = Object.entries(edited).map(([name, value]) => {
        const [shownField, originalField] = [shown, original].map((parent) =>
            isRecord(parent) ? getField(parent, name) : undefined,
        );
        if (originalField === undefined && MASK.test(name)) refuseMask(`A name in ${place}`);
        return [name, restore(value, shownField, originalField, `${place}.${name}`)] as const;
    });
    return Object.fromEntries(fields);
}

/** The body to send for an edit of `shown`, the masked form of `original`. A mask that was left alone is its secret again. */
export function applyEdit(edited: string, shown: string, original: string): string {
    if (edited === shown) return original;
    const structure = structureIn(original);
    const hidesNothing = shown === original || !MASK.test(edited);
    if (structure === undefined) return hidesNothing ? edited : refuseMask('The text');
    const wanted = readJson(edited, 'The edited message');
    return hidesNothing ? edited : stringifyJson(restore(wanted, structureIn(shown), structure, '$'));
}
