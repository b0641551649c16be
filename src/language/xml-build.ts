import { EffectError } from '../base/errors';
import { plainText } from './json';
import { isRecord, isStructure, kindOf, type Value } from './value';

/** What XML 1.0 cannot hold, even as a character reference. */
export const NOT_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;

const NAME_START =
    String.raw`A-Za-z_\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u02FF\u0370-\u037D\u037F-\u1FFF\u2070-\u218F` +
    String.raw`\u2C00-\u2FEF\u3001-\uD7FF\uF900-\uFDCF\uFDF0-\uFFFD`;
const LOCAL_NAME = String.raw`[${NAME_START}][\u0300-\u036F${NAME_START}\d.\u00B7\u203F\u2040-]*`;
const NAME = new RegExp(`^${LOCAL_NAME}(?::${LOCAL_NAME})?$`);

// A reader turns a raw carriage return, and in an attribute a tab or line feed too, into something else.
const ESCAPES: Readonly<Record<string, string>> = {
    '&': '&amp;',
    '<': '&lt;',
    '>': '&gt;',
    '"': '&quot;',
    "'": '&apos;',
    '\t': '&#9;',
    '\n': '&#10;',
    '\r': '&#13;',
};

function refuse(sentence: string): never {
    throw new EffectError('value', sentence);
}

/** Text made safe for an element or for an attribute in either kind of quotes. */
export function escapeXml(text: string): string {
    const code = NOT_XML.exec(text)?.[0].charCodeAt(0);
    if (code !== undefined)
        refuse(`XML cannot hold the character U+${code.toString(16).toUpperCase().padStart(4, '0')}.`);
    return text.replace(/[&<>"'\t\n\r]/g, (character) => ESCAPES[character] ?? character);
}

function checkName(name: string): string {
    return NAME.test(name) ? name : refuse(`${JSON.stringify(name.slice(0, 40))} is not a valid name in XML.`);
}

function textOf(value: Value, place: string): string {
    if (isStructure(value)) refuse(`In XML, "${place}" must be a single value, not ${kindOf(value)}.`);
    return escapeXml(plainText(value));
}

function buildElement(name: string, value: Value): string {
    let attributes = '';
    let content = isRecord(value) ? '' : textOf(value, name);
    for (const [field, item] of isRecord(value) ? Object.entries(value) : []) {
        if (field === '#text') content += textOf(item, field);
        else if (!field.startsWith('@')) content += buildElements(field, item);
        else if (item !== null) attributes += ` ${checkName(field.slice(1))}="${textOf(item, field)}"`;
    }
    return content === '' ? `<${name}${attributes}/>` : `<${name}${attributes}>${content}</${name}>`;
}

function buildElements(name: string, value: Value): string {
    checkName(name);
    if (!Array.isArray(value)) return buildElement(name, value);
    // Unlike `join`, adding copies nothing, so a caller can refuse a huge text by its length.
    return value.reduce<string>((text, item) => text + buildElement(name, item), '');
}

/**
 * The document, with no declaration, for an object whose one field is the root element.
 * `@name` is an attribute, `#text` is text beside them, a list repeats its element and null is an empty one.
 */
export function buildXml(value: Value): string {
    const [root, second] = isRecord(value) ? Object.entries(value) : [];
    if (root === undefined || second !== undefined || Array.isArray(root[1])) {
        refuse('XML needs an object with exactly one field, its root element, such as {"order": {"id": 1}}.');
    }
    return buildElements(...root);
}
