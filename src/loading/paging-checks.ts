import type { StanzaDefinition } from '../config/effect';
import type { PagingDefinition } from '../config/paging';
import type { Site } from '../config/site';
import { definiteKeys } from '../language/json-path-walk';
import { QUOTED } from '../language/scanner';
import { POSITION_NAMES, USE_WHERE } from '../runtime/lists/pager';
import { stepsOf } from '../runtime/lists/split';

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

/** `used` are the names that the request reads, and `filter` is what `findFilter` gave. */
export function checkPaging(
    definition: PagingDefinition,
    site: Site,
    used: ReadonlySet<string | undefined>,
    filter: string | undefined,
): void {
    const { type, start, next } = definition;
    if ((type === 'cursor' || type === 'nextUrl') && next === undefined) {
        site.error(`Paging by ${type} needs "next": where the reply holds it.`, 'key');
    }
    if (definition.allowIdentical === true && (definition.total ?? definition.totalPages) === undefined)
        site.at('allowIdentical').error('"allowIdentical" needs "total" or "totalPages" to end on.', 'key');
    const [name] = POSITION_NAMES[type];
    if (name !== undefined && !POSITION_NAMES[type].some((candidate) => used.has(candidate))) {
        site.error(`The request never uses $(${name}), so every page would be the first.`, 'key');
    }
    if (name === undefined && start !== undefined)
        site.at('start').error(`Paging by ${type} starts at the request's own URL. Remove "start".`, 'key');
    if (
        definition.size !== undefined &&
        (type === 'link' || (next !== undefined && type !== 'lastId')) &&
        !used.has('size')
    )
        site.at('size').warn('"size" does nothing here, since the request never uses $(size).', 'key');
    const isTold = (next ?? definition.totalPages ?? definition.more ?? definition.last) !== undefined;
    if (filter !== undefined && (type === 'offset' || type === 'lastId' || (type === 'page' && !isTold)))
        site.error(`Paging by ${type} counts a page's items, and ${filter} changes them. ${USE_WHERE}`, 'key');
}
