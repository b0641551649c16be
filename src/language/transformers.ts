import { z } from 'zod';
import { EffectError, hasCode } from '../base/errors';
import { compileExpression } from './expression';
import { asDate } from './expression/compare';
import { fail } from './expression/failure';
import { compilePath } from './path';
import type { Payload } from './payload';
import { defineTransformer, type TransformerDefinition } from './transformer';
import { Binary, isNumeric, JsonString, kindOf, type Value } from './value';
import { parseXml } from './xml';
import { compileXmlPath } from './xml-path';

/** The parsers' errors are clauses, such as "it is not JSON (…)". */
function read(transformer: string, parse: () => Value): Value {
    try {
        return parse();
    } catch (error) {
        if (!hasCode(error, 'value')) throw error;
        const sentence = `The ${transformer} transformer cannot read the reply or parameter: ${error.message}.`;
        throw new EffectError('value', sentence);
    }
}

function selectFromJson(transformer: string, path: string): (input: Payload) => Value {
    const select = compilePath(path);
    return (input) => select(read(transformer, () => input.json())) ?? null;
}

/** Java and others write bytes from -128 to 127. */
function toByte(item: Value, index: number): number {
    const byte = isNumeric(item) ? Number(item) : NaN;
    if (Number.isInteger(byte) && byte >= -128 && byte <= 255) return byte;
    return fail(`json-int-array-to-base64 needs whole numbers from 0 to 255, and item ${index} is not one.`);
}

export const builtInTransformers: TransformerDefinition[] = [
    defineTransformer({
        name: 'json',
        description: 'The value at a JSON path, or null when nothing is there.',
        takesExpression: true,
        create: ({ expression }) => selectFromJson('json', expression),
    }),
    defineTransformer({
        name: 'dcr',
        description: 'The result of an expression, in which `this` is the input.',
        takesExpression: true,
        create: ({ expression, names }) => {
            const evaluate = compileExpression(expression, names);
            return (input, scope) =>
                evaluate({
                    get: (name) => (name === 'this' ? input.value() : scope.get(name)),
                    textOf: (name) => (name === 'this' ? input.text() : scope.textOf?.(name)),
                });
        },
    }),
    defineTransformer({
        name: 'xml',
        description: 'XML as a structure, or the value at a JSON path in it.',
        takesExpression: true,
        arguments: z
            .strictObject({
                keepPrefixes: z.boolean().optional().describe('Keep namespace prefixes and xmlns attributes.'),
                lists: z.array(z.string()).optional().describe('Elements that are a list even when there is one.'),
            })
            .optional(),
        create: ({ expression, arguments: options }) => {
            const select = compileXmlPath(expression, options?.lists);
            return (input) => {
                const text = input.text();
                return (
                    select(text.trim() === '' ? null : read('xml', () => parseXml(text, options, input.nesting))) ??
                    null
                );
            };
        },
    }),
    defineTransformer({
        name: 'preserve',
        description: 'The input, untouched.',
        takesExpression: false,
        create: () => (input) => input,
    }),
    defineTransformer({
        name: 'string',
        description: 'The input as text, even when it holds JSON.',
        takesExpression: false,
        create: () => (input) => input.text(),
    }),
    defineTransformer({
        name: 'null',
        description: 'Discards the input.',
        takesExpression: false,
        create: () => () => null,
    }),
    defineTransformer({
        name: 'encode-as-json-string',
        description: 'The input as a JSON string, with its quotes.',
        takesExpression: false,
        create: () => (input) => new JsonString(input.text()),
    }),
    defineTransformer({
        name: 'encode-datetime-as-unixtime-seconds',
        description: 'An ISO 8601 date as whole seconds since 1970.',
        takesExpression: false,
        create: () => (input) => {
            const value = input.value();
            if (value === null || value === '') return null;
            return (
                asDate(value)?.unixSeconds ??
                fail('encode-datetime-as-unixtime-seconds needs an ISO 8601 date such as 2024-01-31T12:00:00Z.')
            );
        },
    }),
    defineTransformer({
        name: 'json-int-array-to-base64',
        description: 'The list of byte values at a JSON path, as base64.',
        takesExpression: true,
        create: ({ expression }) => {
            const select = selectFromJson('json-int-array-to-base64', expression);
            return (input) => {
                const found = select(input);
                if (Array.isArray(found)) return new Binary(Buffer.from(found.map(toByte)));
                return fail(`json-int-array-to-base64 needs a list at its path, but found ${kindOf(found)}.`);
            };
        },
    }),
];
