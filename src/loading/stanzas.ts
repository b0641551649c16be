import type { StanzaDefinition } from '../config/effect';
import { z } from 'zod';
import type { TransformDefinition } from '../config/parameter';
import type { Site } from '../config/site';
import type { Transform } from '../language/transformer';
import type { XmlOptions } from '../language/xml-element';
import type { XmlReading } from '../language/xml-parse';
import type { Stanza } from '../runtime/running/verdict';
import type { Registry } from './registry';

const NO_ARGUMENTS = z.strictObject({});
const XML_PARSE = /xml parse\(\s*this\s*(?:,\s*\[([^\]]*)]\s*)?\)/gi;
const preserve: Transform = (input) => input;

/** `site` is the stanza or the `transform` that holds the keys. */
export function compileTransform(definition: TransformDefinition, site: Site, registry: Registry): Transform {
    const { transformer: name = 'preserve', expression = '' } = definition;
    const transformer = registry.transformers.find(name, site.at('transformer'));
    if (transformer === undefined) return preserve;
    if (transformer.takesExpression === false && expression.trim() !== '') {
        const message = `The "${transformer.name}" transformer ignores "expression". To pick a value, use "transformer": "json".`;
        if (definition.transformer === undefined) site.at('expression').error(message, 'key');
        else site.at('expression').warn(message, 'key');
    }
    const { arguments: schema } = transformer;
    const given = definition.arguments;
    const options = (schema ?? given) === undefined ? {} : site.at('arguments').read(schema ?? NO_ARGUMENTS, given);
    if (options === undefined) return preserve;
    const create = (): Transform => transformer.create({ expression, arguments: options, names: site.names });
    return site.at('expression').attempt(create) ?? preserve;
}

export function checkFollower(name: string, site: Site): void {
    if (name.includes('$(')) site.error('"to" names a follower, and cannot be a template.');
}

/** A guess from the text, which only decides what is parsed ahead: a wrong one costs time, and changes no result. */
function xmlReadBy({ transformer, arguments: options, match, expression }: StanzaDefinition): Stanza['xml'] {
    if (![transformer, match, expression].some((text = '') => /xml/i.test(text))) return undefined;
    const calls = [...`${match} ${expression}`.matchAll(XML_PARSE)].map(([, lists = '']) => ({
        lists: lists.match(/[^\s"',]+/g) ?? [],
    }));
    if (transformer?.toLowerCase() !== 'xml') return calls.length === 0 ? undefined : (): XmlReading[] => calls;
    return (nesting) => [...calls, { ...(options as XmlOptions | undefined), nesting }];
}

export function compileStanza(definition: StanzaDefinition, site: Site, registry: Registry): Stanza {
    const { match = '', status, to, continuation = 'ok', result } = definition;
    if (to !== undefined) checkFollower(to, site.at('to'));
    if (to !== undefined && (continuation !== 'ok' || result !== undefined)) {
        const other = result === undefined ? 'continuation' : 'result';
        site.at('to').error(`"to" sends the value on as a success, so this rule cannot have that "${other}".`, 'key');
    }
    return {
        definition: to === undefined ? definition : { ...definition, continuation },
        statuses: new Set(status.filter((each) => typeof each === 'number')),
        classes: new Set(status.filter((each) => typeof each === 'string').map((each) => Number(each[0]))),
        match: match.trim() === '' ? undefined : site.at('match').expression(match),
        transform: compileTransform(definition, site, registry),
        xml: xmlReadBy(definition),
    };
}
