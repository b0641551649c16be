import { messageOf } from '../../../base/errors';
import { spend } from '../../budget';
import { parseXml } from '../../xml';
import { fail } from '../failure';
import { defineFunction } from './define';
import { fieldNameOf, list, optional, text } from './parameters';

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
];
