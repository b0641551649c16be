import { isUtf8 } from 'node:buffer';
import { EffectError } from '../../base/errors';
import type { Verdict } from '../running/verdict';

/** A header arrives with one character for each byte, and servers write UTF-8 into it. */
export function headerText(value: string): string {
    if (!/[\x80-\xff]/.test(value) || /[\u0100-\uffff]/.test(value)) return value;
    const bytes = Buffer.from(value, 'latin1');
    return isUtf8(bytes) ? bytes.toString() : value;
}

/** A link's target, and all up to the next link. A quoted text may hold any sign. */
const LINK = /<([^<>]*)>((?:"(?:[^"\\]|\\.)*"|[^"<])*)/g;
const PARAMETER = /([^\s=;,"]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;,]*)))?/g;

/** The target of `rel="next"` in a Link header (RFC 8288). */
export function nextLink({ reply }: Verdict): string | undefined {
    const header = headerText(String(reply.headers?.link ?? ''));
    for (const [, target = '', rest = ''] of header.matchAll(LINK)) {
        // Only the first parameter of a name counts.
        const parameters = new Map(
            [...rest.matchAll(PARAMETER)]
                .map(([, name = '', quoted, bare]) => [name.toLowerCase(), quoted ?? bare ?? ''] as const)
                .reverse(),
        );
        const relations = (parameters.get('rel') ?? '').toLowerCase().split(/[\s']+/);
        // With an anchor, the link is that of another resource.
        if (relations.includes('next') && !parameters.get('anchor')) return target.trim();
    }
    if (/next/i.test(header.replace(LINK, ''))) throw new EffectError('value', 'its Link header cannot be read.');
    return undefined;
}

const PARTS = /^([a-z][a-z\d+.-]*:)?(\/\/[^/?#]*)?([^?#]*)/i;
const STEP_BACK = /(^|\/)(?:(?!\.\.?\/)[^/]+\/\.\.|\.)\/(?=[^/])/;

/**
 * Resolves `reference` against the page that gave it (RFC 3986, 5.2). `base` may itself be relative to the first
 * page, whose URL only the core effect knows, and then so is the result.
 */
export function resolveReference(reference: string, base: string): string {
    const [start = '', ownScheme, ownHost, ownPath = ''] = PARTS.exec(reference) ?? [];
    const [, scheme = '', host = '', path = ''] = PARTS.exec(base) ?? [];
    if (base === '' || ownScheme !== undefined) return reference;
    if (ownHost !== undefined) return scheme + reference;
    const folder = path.slice(0, path.lastIndexOf('/') + 1) || (host === '' ? '' : '/');
    let merged = ownPath === '' ? path : ownPath.startsWith('/') ? ownPath : folder + ownPath;
    while (STEP_BACK.test(merged)) merged = merged.replace(STEP_BACK, '$1');
    return scheme + host + merged + reference.slice(start.length);
}
