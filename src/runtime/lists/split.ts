import { EffectError } from '../../base/errors';
import type { StanzaDefinition } from '../../config/effect';
import type { Site } from '../../config/site';
import { compileFilter } from '../../language/expression/compile';
import { UnreadList, unreadList } from '../../language/json-parse';
import { parsePath, type Step } from '../../language/json-path-parser';
import { compileSteps, definiteKeys, type Selection } from '../../language/json-path-walk';
import { getField, isRecord, type JsonText, kindOf, type Value } from '../../language/value';
import { compileXmlPath } from '../../language/xml-path';

/** Finds the items in the value of the stanza at `position`. */
export type Split = (whole: Value, position: number | undefined) => Value[];

const LAST_NAME = /(?:^|\.)[^.[\]]+$/;

function readsXml({ transformer = '', expression = '' }: StanzaDefinition): boolean {
    return transformer.toLowerCase() === 'xml' || /\bxml\s+parse\s*\(/i.test(expression);
}

/** A mistake in the path is reported where it is compiled. */
export function stepsOf(path: string): Step[] | undefined {
    try {
        return parsePath(path, compileFilter);
    } catch {
        return undefined;
    }
}

/** XML cannot write an empty list, so a parent with no elements in it is one. */
function compileXmlSplit(split: string): Selection {
    const path = compileXmlPath(split);
    const parentOf = compileXmlPath(split.replace(LAST_NAME, '').replace(/\.$/, ''));
    return (whole) => {
        const found = path(whole);
        if (found !== undefined) return typeof found === 'string' && found !== '' ? [found] : found;
        const parent = parentOf(whole);
        const isEmpty = isRecord(parent)
            ? Object.keys(parent).every((key) => key.startsWith('@'))
            : typeof parent === 'string' && parent.trim() === '';
        return isEmpty ? [] : undefined;
    };
}

export function compileSplit(split: string, site: Site, stanzas: readonly StanzaDefinition[]): Split {
    const plain = site.path(split);
    const paths = stanzas.map((stanza) => (readsXml(stanza) && stepsOf(split) ? compileXmlSplit(split) : plain));
    return (whole, position = -1) => {
        const found = whole === null || whole === '' ? null : (paths[position] ?? plain)(whole);
        if (Array.isArray(found)) return found;
        if (found === null || found === '') return [];
        // A lone object is a list of one, as XML gives it; an object of lists is a path that stops short.
        const isItem =
            isRecord(found) &&
            (/[^$\s]/.test(split) || !Object.keys(found).some((key) => Array.isArray(getField(found, key))));
        if (isItem) return [found];
        const hint = found === undefined ? ` If the API leaves out an empty list, write "${split}[*]".` : '';
        throw new EffectError('value', `"split" finds ${kindOf(found)} at "${split}", not a list.${hint}`);
    };
}

/** Finds the items without parsing them. It gives undefined unless they are a long list that nothing has read. */
export function compileUnparsedSplit(split: string): (whole: Value | UnreadList) => JsonText[] | undefined {
    const steps = stepsOf(split);
    const keys = steps && definiteKeys(steps);
    const last = keys?.at(-1);
    if (steps === undefined || keys === undefined) return () => undefined;
    if (last === undefined) return (whole) => (whole instanceof UnreadList ? whole.itemsAsWritten() : undefined);
    const parentOf = compileSteps(steps.slice(0, -1));
    return (whole) => (whole instanceof UnreadList ? undefined : unreadList(parentOf(whole), last)?.itemsAsWritten());
}
