import { FORM_TYPE } from '../../auth/request';
import { SourceError } from '../../base/errors';
import { isJsonType, isXmlType, mediaTypeOf } from '../../http/decode';
import { plainText, stringifyJson, toText } from '../../language/json';
import type { Scope } from '../../language/scope';
import type { Placeholder, Template } from '../../language/template';
import { isAbsent, isRecord, type Value } from '../../language/value';
import { buildXml, escapeXml } from '../../language/xml';
import { escapeHtml, percentEncode } from '../escape';
import { required, requiredBody, whenAbsent, whenMissing } from './missing';
import type { RequestContext } from './optional';
import { encodePairs, joinPairs } from './pairs';

type Escape = (value: Value | undefined) => string;

interface Syntax {
    /** How to insert a placeholder that follows the literal text `before`. */
    escapeAfter(before: string, placeholder: Placeholder): Escape;
    /** The body for a placeholder that is the whole template. */
    whole(value: Value): string;
}

export function isJson(text: string): boolean {
    try {
        JSON.parse(text);
        return true;
    } catch {
        return false;
    }
}

function endsInString(json: string): boolean {
    return json.replace(/\\./gs, '').split('"').length % 2 === 0;
}

const JSON_SYNTAX: Syntax = {
    escapeAfter(before, { fixed, source }) {
        if (before.replace(/\\./gs, '').endsWith('\\'))
            throw new SourceError(`The backslash before ${source} would undo its escaping. Write two.`);
        if (endsInString(before)) return (value) => JSON.stringify(plainText(value)).slice(1, -1);
        // A variable has no type, so `"limit": $(env:LIMIT)` is the only way to give a number.
        return fixed !== undefined && isJson(fixed) ? (): string => fixed : (value): string => stringifyJson(value);
    },
    whole: (value) =>
        typeof value === 'string' && /^\s*[[{]/.test(value) && isJson(value) ? value : stringifyJson(value),
};

function inCdata(value: Value | undefined): string {
    const text = plainText(value);
    const escaped = escapeXml(text);
    // CDATA has no escapes, so text that could end it, alone or with its neighbours, steps outside.
    return /\]\]>|^\]?>|\]$|\r/.test(text) ? `]]>${escaped}<![CDATA[` : text;
}

const XML_SYNTAX: Syntax = {
    escapeAfter(before) {
        const isInCdata = before.replace(/<!--.*?-->|<!\[CDATA\[.*?\]\]>/gs, '').includes('<![CDATA[');
        return isInCdata ? inCdata : (value): string => escapeXml(plainText(value));
    },
    whole: (value) => (isRecord(value) ? buildXml(value) : plainText(value)),
};

const FORM_SYNTAX: Syntax = {
    escapeAfter: () => (value) => percentEncode(toText(value)),
    whole: (value) => (isRecord(value) ? joinPairs(encodePairs(Object.entries(value))) : toText(value)),
};

const htmlText: Escape = (value) => escapeHtml(plainText(value));
const HTML_SYNTAX: Syntax = { escapeAfter: () => htmlText, whole: htmlText };
const PLAIN_SYNTAX: Syntax = { escapeAfter: () => toText, whole: toText };

function syntaxOf(contentType: string): Syntax {
    const type = mediaTypeOf(contentType);
    if (isJsonType(type) || type.endsWith('ndjson')) return JSON_SYNTAX;
    if (isXmlType(type)) return XML_SYNTAX;
    if (type === FORM_TYPE) return FORM_SYNTAX;
    return type === 'text/html' ? HTML_SYNTAX : PLAIN_SYNTAX;
}

/**
 * Text whose values are each escaped for where they stand. Undefined for a whole placeholder with no value.
 * As the body of a `request`, it refuses a value that is missing.
 */
export function compileTextBody(
    template: Template,
    contentType: string,
    request?: RequestContext,
): (scope: Scope) => string | undefined {
    const syntax = syntaxOf(contentType);
    const { whole } = request === undefined ? template : requiredBody(template, request);
    if (whole?.fixed !== undefined) return () => whole.fixed;
    if (whole !== undefined) {
        return (scope) => {
            const value = whole.read(scope);
            return isAbsent(value) ? undefined : syntax.whole(value);
        };
    }
    let before = '';
    const pieces = template.parts.map((part) => {
        if (typeof part === 'string') {
            before += part;
            return part;
        }
        const escape = syntax.escapeAfter(before, part);
        const gap = syntax === JSON_SYNTAX && !endsInString(before) ? whenMissing : whenAbsent;
        const { read } = request === undefined ? part : required(part, 'the body', gap, request);
        return (scope: Scope): string => escape(read(scope));
    });
    return (scope) => {
        let text = '';
        for (const piece of pieces) text += typeof piece === 'string' ? piece : piece(scope);
        return text;
    };
}
