import { EffectError } from '../../base/errors';
import { toText } from '../../language/json';
import type { Scope } from '../../language/scope';
import type { Placeholder, TemplatePart } from '../../language/template';
import { isRecord, type Value } from '../../language/value';
import { encodeLiteral, percentEncode } from '../escape';
import { isMandatory, type RequestContext } from './optional';
import { type MarkedText } from '../marked';

// Servers decode `%2E` before they resolve dots, so no encoding makes these safe.
const CLIMBS = /(?:^|\/)(?:\.|%2e){1,2}(?:$|[/;])/i;
/** The first page has no position yet. */
const PAGING_NAMES = new Set<string | undefined>(['cursor', 'lastId']);

function encodeValue(value: Value | undefined, { source }: Placeholder): string {
    if (Array.isArray(value)) return value.map((item) => percentEncode(toText(item))).join(',');
    if (isRecord(value))
        throw new EffectError('input', `${source} in the URL's path must be a single value, not an object.`);
    return percentEncode(toText(value));
}

/** One segment with the slash before it, or nothing for an optional one that is left out. */
function compileSegment(
    parts: TemplatePart[],
    slash: string,
    keepSlashes: readonly string[],
    context: RequestContext,
): (scope: Scope) => string {
    const placeholders = parts.filter((part) => typeof part === 'object');
    const encoded = parts.map((part) => (typeof part === 'string' ? encodeLiteral(part) : part));
    const sources = placeholders.map(({ source }) => source).join(' and ');
    const mayBeEmpty = placeholders.every((part) => {
        const mandatory = isMandatory(part, context);
        if (mandatory !== undefined) return !mandatory;
        return (
            part.fixed !== undefined ||
            PAGING_NAMES.has(part.name) ||
            (part.name === undefined && parts.length > placeholders.length)
        );
    });
    return (scope) => {
        let segment = '';
        let isEmpty = true;
        for (const part of encoded) {
            if (typeof part === 'string') {
                segment += part;
                continue;
            }
            const text = encodeValue(part.read(scope), part);
            const inserted = keepSlashes.includes(part.name ?? '') ? text.split('%2F').filter(Boolean).join('/') : text;
            isEmpty &&= inserted === '';
            segment += inserted;
        }
        if (isEmpty && !mayBeEmpty)
            throw new EffectError(
                'input',
                `${sources} in the URL's path is empty, so the request would go to another resource.`,
            );
        if (CLIMBS.test(segment))
            throw new EffectError('input', `${sources} in the URL's path must not be "." or "..".`);
        return segment === '' ? '' : slash + segment;
    };
}

export function compileUrlPath(
    path: string,
    url: MarkedText,
    keepSlashes: readonly string[],
    context: RequestContext,
): (scope: Scope) => string {
    const segments = path.split('/').map((segment, index) => {
        const parts = url.partsOf(segment);
        const slash = index === 0 ? '' : '/';
        return parts.every((part) => typeof part === 'string')
            ? slash + encodeLiteral(segment)
            : compileSegment(parts, slash, keepSlashes, context);
    });
    return (scope) => {
        let text = '';
        for (const segment of segments) text += typeof segment === 'string' ? segment : segment(scope);
        return text;
    };
}
