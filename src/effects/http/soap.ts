import { z } from 'zod';
import { EffectError } from '../../base/errors';
import { anyValue, setting } from '../../config/fields';
import type { Site } from '../../config/site';
import { toText } from '../../language/json';
import type { Payload } from '../../language/payload';
import type { Scope } from '../../language/scope';
import { getField, isAbsent, isRecord, kindOf, type Value } from '../../language/value';
import { buildXml, escapeXml, parseXml } from '../../language/xml';
import type { BodyKind, Fault } from './body-kind';
import { headerText } from './headers';
import { compileShape, type RequestContext, textTemplate } from './optional';
import { compileTextBody } from './text-body';

export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>';

const ENVELOPES = {
    '1.1': 'http://schemas.xmlsoap.org/soap/envelope/',
    '1.2': 'http://www.w3.org/2003/05/soap-envelope',
};

export const soapArguments = z.strictObject({
    version: z.enum(['1.1', '1.2']).default('1.1').describe('The version of SOAP.'),
    action: setting().optional().describe('The SOAP action.'),
    namespaces: z
        .record(z.string(), setting())
        .optional()
        .describe('Prefixes and their URIs, declared on the envelope. "" is the default namespace.'),
    header: anyValue().optional().describe('The Header\'s elements: a structure as for "xml", or XML text.'),
    body: anyValue().describe('The Body\'s elements: a structure as for "xml", or XML text.'),
});

function compileSection(name: string, shape: Value, site: Site, context: RequestContext): (scope: Scope) => string {
    if (typeof shape === 'string' && shape.trimStart().startsWith('<')) {
        const read = compileTextBody(textTemplate(shape, site, context), 'text/xml', context);
        return (scope) => `<${name}>${read(scope) ?? ''}</${name}>`;
    }
    const read = compileShape(shape, site, context);
    return (scope) => {
        const value = read(scope);
        if (isAbsent(value) || isRecord(value)) return buildXml({ [name]: value ?? null });
        throw new EffectError('input', `${site.label} of "soap" needs an object of elements, not ${kindOf(value)}.`);
    };
}

function textAt(fault: Value, ...steps: string[]): string {
    const found = steps.reduce<Value | undefined>((value, step) => [getField(value, step)].flat()[0], fault);
    return toText(isRecord(found) ? found['#text'] : found).trim();
}

function faultIn(reply: Payload): Fault | undefined {
    if (!/[<:]Fault[\s/>]/.test(reply.text())) return undefined;
    const fault = ['Envelope', 'Body', 'Fault'].reduce<Value | undefined>(
        getField,
        parseXml(reply.text(), {}, reply.nesting),
    );
    if (fault === undefined) return undefined;
    const code = textAt(fault, 'faultcode') || textAt(fault, 'Code', 'Value');
    const text = textAt(fault, 'faultstring') || textAt(fault, 'Reason', 'Text');
    return { kind: 'a SOAP fault', text: `SOAP fault${code && ` ${code}`}: ${text}` };
}

export function compileSoap(options: z.output<typeof soapArguments>, site: Site, context: RequestContext): BodyKind {
    const { version, action = '', namespaces = {} } = options;
    const declarations = Object.entries({ soap: ENVELOPES[version], ...namespaces })
        .map(([prefix, uri]) => ` xmlns${prefix && `:${prefix}`}="${escapeXml(uri)}"`)
        .join('');
    const header =
        options.header === undefined
            ? undefined
            : compileSection('soap:Header', options.header, site.at('header'), context);
    const body = compileSection('soap:Body', options.body, site.at('body'), context);
    const quotedAction = headerText('SOAPAction', `"${action.replace(/^"|"$/g, '')}"`);
    return {
        type: `${version === '1.1' ? 'text/xml' : 'application/soap+xml'}; charset=utf-8`,
        build(scope, headers) {
            if (version === '1.1' && !('soapaction' in headers)) headers.soapaction = quotedAction;
            const type = headers['content-type'] ?? '';
            if (version === '1.2' && action !== '' && !/;\s*action=/i.test(type))
                headers['content-type'] = `${type}; action=${quotedAction}`;
            return `${XML_DECLARATION}<soap:Envelope${declarations}>${header?.(scope) ?? ''}${body(scope)}</soap:Envelope>`;
        },
        faultIn,
    };
}
