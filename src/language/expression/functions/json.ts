import { messageOf, SourceError } from '../../../base/errors';
import { spend } from '../../budget';
import { parseJson, stringifyJson } from '../../json';
import { parsePath, type Step } from '../../json-path-parser';
import { compileSteps, compileWritten, definiteKeys, type Selection } from '../../json-path-walk';
import { isNumeric, JsonString, kindOf, type Value } from '../../value';
import { isWhole, round } from '../decimal';
import { fail } from '../failure';
import { defineFunction, type FunctionDefinition } from './define';
import { anything, parameterKind } from './parameters';

const isText = (value: Value): value is string | JsonString => typeof value === 'string' || value instanceof JsonString;

function readJson(value: Value, called: string): Value {
    if (!isText(value)) return value;
    const text = value.toString();
    spend(text.length * 2);
    try {
        return text.trim() === '' ? null : parseJson(text);
    } catch (error) {
        return fail(`${called}() cannot read its text: ${messageOf(error)}.`);
    }
}

/** A computed path may hold message data, so it gets no filters or searches. */
function readComputedPath(source: Value): Selection | undefined {
    if (typeof source !== 'string') return undefined;
    spend(source.length * 100);
    let steps: Step[];
    try {
        steps = parsePath(source, (scanner) => {
            throw scanner.unexpected('no filter');
        });
    } catch (error) {
        if (error instanceof SourceError) return undefined;
        throw error;
    }
    return definiteKeys(steps) && compileSteps(steps);
}

const json = parameterKind('JSON', readJson, { needsOriginal: isText, isUnscanned: true })('json');
const path = parameterKind('a path in quotes, or a computed one of names and indexes', readComputedPath, {
    prepare: (source, context) => compileWritten(source, context.compileFilter),
})('path');

function getter(
    type: string,
    wanted: string,
    accept: (found: Value) => Value | undefined,
    examples: FunctionDefinition['examples'],
): FunctionDefinition {
    const name = `json get ${type}`;
    return defineFunction({
        name,
        description: `As \`json get\`, and fails when the value is not ${wanted} or null.`,
        takes: [json, path],
        run: (value, select) => {
            const found = select(value) ?? null;
            if (found === null) return null;
            return accept(found) ?? fail(`${name}() found ${kindOf(found)} at its path, where it needs ${wanted}.`);
        },
        examples,
    });
}

export const jsonFunctions = [
    defineFunction({
        name: 'json get',
        description: 'The value at a [JSON path](transformers.md#json-paths) in JSON text or a structure, or null.',
        takes: [json, path],
        run: (value, select) => select(value),
        examples: [
            [`json get('{"a": {"b": [1, 2]}}', "a.b")`, '[1,2]'],
            ['json get([{n: 1}, {n: 2}], "[?(@.n > 1)].n")', '[2]'],
        ],
    }),
    getter('float', 'a number', (found) => (isNumeric(found) ? found : undefined), [
        [`json get float('{"now": {"temp": 12.5}}', "now.temp")`, '12.5'],
        [`json get float('{}', "now.temp")`, 'null'],
    ]),
    getter(
        'int',
        'a whole number',
        (found) => (isNumeric(found) && isWhole(found) ? round(found, 0, 'floor') : undefined),
        [[`json get int('{"id": 9007199254740993}', "id")`, '9007199254740993']],
    ),
    getter('bool', 'true, false', (found) => (typeof found === 'boolean' ? found : undefined), [
        [`json get bool('{"success": false}', 'success')`, 'false'],
    ]),
    getter('string', 'text', (found) => (isText(found) ? found : undefined), [
        ['json get string({names: ["Ada", "Bo"]}, "names[-1]")', '"Bo"'],
    ]),
    defineFunction({
        name: 'json parse',
        description: 'The value that JSON text holds, with every digit kept. A structure stays as it is.',
        takes: [json],
        run: (value) => value,
        examples: [[`json parse('{"price": 10.50}')`, '{"price":10.50}']],
    }),
    defineFunction({
        name: 'json stringify',
        description: 'The value as JSON text.',
        takes: [anything('value')],
        run: (value) => stringifyJson(value),
        examples: [['json stringify([1, true, null])', '"[1,true,null]"']],
    }),
];
