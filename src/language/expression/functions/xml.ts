import { messageOf } from '../../../base/errors';
import { ITEM, spend } from '../../budget';
import { isRecord, numberFrom, type Value } from '../../value';
import { parseXml } from '../../xml';
import { fail } from '../failure';
import { defineFunction } from './define';
import { fieldNameOf, list, optional, present, text } from './parameters';

// A leading zero, a plus or an exponent marks a code or a phone number.
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;

function inferTypes(value: Value): Value {
    spend(ITEM);
    if (Array.isArray(value)) return value.map(inferTypes);
    if (isRecord(value))
        return Object.fromEntries(Object.entries(value).map(([field, inner]) => [field, inferTypes(inner)]));
    if (value === 'true' || value === 'false') return value === 'true';
    return typeof value === 'string' && PLAIN_NUMBER.test(value) ? (numberFrom(value) ?? value) : value;
}

export const xmlFunctions = [
    defineFunction({
        name: 'xml parse',
        description:
            'The [structure](transformers.md#xml) that XML text holds. The elements named in `lists` are always lists.',
        takes: [text('xml'), optional(list('lists'))],
        run(source, lists = []) {
            spend(source.length * 2);
            const options = { lists: lists.map(fieldNameOf) };
            try {
                return source.trim() === '' ? null : parseXml(source, options);
            } catch (error) {
                return fail(`xml parse() cannot read its text: ${messageOf(error)}.`);
            }
        },
        examples: [
            [`xml parse('<r state="ok"><n>1</n></r>').r["@state"]`, '"ok"'],
            [`xml parse('<r><n>1</n></r>', ["n"])`, '{"r":{"n":["1"]}}'],
        ],
    }),
    defineFunction({
        name: 'infer types',
        description:
            'Turns text that spells a plain number, `true` or `false` into that value, at any depth. For XML and CSV, where all is text.',
        takes: [present('value')],
        run: inferTypes,
        examples: [
            [
                'infer types({n: ["10.50", "9007199254740993"], paid: "true"})',
                '{"n":[10.50,9007199254740993],"paid":true}',
            ],
            ['infer types(["0308", "+420", "1e5", ""])', '["0308","+420","1e5",""]'],
        ],
    }),
];
