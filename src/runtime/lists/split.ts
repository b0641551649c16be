import { EffectError } from '../../base/errors';
import type { StanzaDefinition } from '../../config/effect';
import type { Site } from '../../config/site';
import { compileFilter } from '../../language/expression/compile';
import { UnreadList, unreadList } from '../../language/json-parse';
import { parsePath, type Step } from '../../language/json-path-parser';
import { compileSteps, definiteKeys, type Selection } from '../../language/json-path-walk';
import { QUOTED } from '../../language/scanner';
import { getField, isRecord, type JsonText, kindOf, type Value } from '../../language/value';
import { compileXmlPath } from '../../language/xml-path';

/** Finds the items in the value of the stanza at `position`. */
export type Split = (whole: Value, position: number | undefined) => Value[];

const LAST_NAME = /(?:^|\.)[^.[\]]+$/;

function readsXml({ transformer = '', expression = '' }: StanzaDefinition): boolean {
    return transformer.toLowerCase() === 'xml' || /\bxml\s+parse\s*\(/i.test(expression);
}

/** A mistake in the path is reported where it is compiled. */
function stepsOf(path: string): Step[] | undefined {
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

/** A filter or a slice drops items, and a list in each item of a list adds some. */
function pathChangesCount(path: string): boolean {
    const steps = stepsOf(path) ?? [];
    const lists = steps.filter((step) => !step.descends && definiteKeys([step]) === undefined);
    const drops = steps.some(({ selectors }) => selectors.some(({ type }) => type === 'filter' || type === 'slice'));
    return drops || (lists.length > 1 && !/\.\s*\*/.test(path));
}

const TOKEN = new RegExp(String.raw`${QUOTED}|=>|\b(?:filter|distinct|slice|flatten)\s*\(|[()]`, 'gi');

/** What stands after `=>` works inside one item, and so leaves their number alone. */
function expressionChangesCount(expression: string): boolean {
    let [depth, lambdaAt] = [0, Infinity];
    for (const [token] of expression.matchAll(TOKEN)) {
        const isCall = token.length > 1 && token.endsWith('(');
        if (lambdaAt === Infinity && (isCall || token.includes('[?'))) return true;
        if (token === '=>') lambdaAt = Math.min(lambdaAt, depth);
        else if (token.endsWith('(')) depth++;
        else if (token === ')' && --depth < lambdaAt) lambdaAt = Infinity;
    }
    return false;
}

function stanzaChangesCount({ status, continuation = 'ok', transformer, expression = '' }: StanzaDefinition): boolean {
    const takesPages = continuation === 'ok' && (status.length === 0 || status.some((each) => /^2/.test(String(each))));
    return takesPages && (transformer?.toLowerCase() === 'dcr' ? expressionChangesCount : pathChangesCount)(expression);
}

/** Names what makes a page's items other than those that the API counted. */
export function findFilter(split: string, stanzas: readonly StanzaDefinition[]): string | undefined {
    if (pathChangesCount(split)) return '"split"';
    return stanzas.some(stanzaChangesCount) ? 'a response rule' : undefined;
}
