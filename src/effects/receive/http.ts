import { z } from 'zod';
import { messageOf } from '../../base/errors';
import { suggest } from '../../base/suggest';
import { getField, isRecord, setField, type ValueRecord } from '../../language/value';
import { defineCoreEffect } from '../define';
import { compileField, type Field, fieldSchema } from './fields';
import { type Form, readForm } from './form';
import {
    type Brought,
    type Callback,
    type CallbackProblem,
    type CallbackRequest,
    Refusal,
    refusal,
    waitingFor,
} from './receiver';
import { requireMethod, UNDECODABLE } from './request';
import { compileTerms, receiveKeys } from './terms';

const RESERVED = ['processInstanceId', 'key', 'saveOnly'];
const MOST_PROBLEMS = 100;
const LONGEST_NAME = 100;

type Fields = ReadonlyMap<string, Field>;

/** It may stand in both the query and the body, as long as they agree. */
function single({ values }: Form, name: string): string | undefined {
    const [first, ...others] = values.get(name) ?? [];
    if (typeof first !== 'object' && others.every((other) => other === first)) return first;
    throw refusal(400, name, `"${name}" must have one value.`);
}

function readFields(form: Form, fields: Fields): Brought {
    const content: ValueRecord = {};
    const problems: CallbackProblem[] = [];
    const saveOnly = single(form, 'saveOnly')?.trim().toLowerCase() ?? 'false';
    if (saveOnly !== 'true' && saveOnly !== 'false')
        problems.push({ key: 'saveOnly', detail: '"saveOnly" must be true or false.' });
    for (const [name, given] of form.values) {
        if (RESERVED.includes(name) || problems.length === MOST_PROBLEMS) continue;
        const field = fields.get(name);
        const key = name.slice(0, LONGEST_NAME);
        try {
            if (field === undefined)
                problems.push({
                    key,
                    detail: `There is no field "${key}".${suggest(key, [...fields.keys(), 'saveOnly'])}`,
                });
            else if (form.damaged.has(name)) problems.push({ key, detail: `"${key}" ${UNDECODABLE}` });
            else setField(content, name, field.read(given));
        } catch (error) {
            problems.push({ key, detail: `"${key}" ${messageOf(error)}.` });
        }
    }
    if (problems.length > 0) throw new Refusal(400, problems);
    return { content, isFinal: saveOnly === 'false' };
}

async function accept(request: CallbackRequest, fields: Fields, methods: readonly string[]): Promise<Callback> {
    const end = request.path.join('/');
    if (end !== '' && end !== 'check') throw refusal(404, 'path', 'Only /check may follow the name of the node.');
    requireMethod(request, end === 'check' ? ['GET', 'POST'] : methods);
    const form = await readForm(request);
    const caseId = single(form, 'processInstanceId')?.trim();
    if (!caseId) throw refusal(400, 'processInstanceId', '"processInstanceId" must name the case.');
    return { caseId, key: single(form, 'key'), read: end === 'check' ? undefined : () => readFields(form, fields) };
}

/** A discussion's comments join those before them, so an empty one changes nothing. */
function merge(earlier: ValueRecord, later: ValueRecord, discussions: readonly string[]): ValueRecord {
    const merged = { ...earlier, ...later };
    for (const name of discussions.filter((candidate) => Object.hasOwn(later, candidate))) {
        setField(merged, name, [getField(earlier, name) ?? [], getField(later, name) ?? []].flat());
    }
    return merged;
}

export const receiveHttp = defineCoreEffect({
    id: 'Receive.Http',
    description: 'Waits for a request whose parameters fill fields of the message.',
    phase: 'wait',
    repeats: false,
    arguments: z.strictObject({
        ...receiveKeys,
        fields: z
            .record(z.string(), fieldSchema)
            .default({})
            .describe('The fields that a callback may write, each with its type.'),
        allowGet: z
            .boolean()
            .default(true)
            .describe('Whether a GET may call back. Mail scanners open links, so turn it off for a URL in a mail.'),
    }),
    create(options, { site }) {
        const fields = new Map(
            Object.entries(options.fields).map(([name, written]) => [
                name,
                compileField(written, site.at('fields', name)),
            ]),
        );
        for (const name of RESERVED.filter((reserved) => fields.has(reserved))) {
            site.at('fields', name).error(
                `"${name}" is a parameter of every callback, and cannot name a field.`,
                'key',
            );
        }
        const types = Array.from(fields, ([name, { type }]) => [name, type] as const);
        const discussions = types.filter(([, type]) => type === 'discussion').map(([name]) => name);
        const methods = options.allowGet ? ['GET', 'POST'] : ['POST'];
        const curl = types
            .map(([name, type]) => `-F '${name}=${type === 'file' ? '@FILE' : type.toUpperCase()}'`)
            .join(' ');
        return waitingFor({
            kind: 'receive',
            terms: compileTerms(options, site),
            needsKey: false,
            writesFields: fields.size > 0,
            required: [...fields].filter(([, { required }]) => required).map(([name]) => name),
            usage: { method: 'POST', fields: Object.fromEntries(types), curl },
            urlEnd: (caseId, key) => `?processInstanceId=${caseId}${key === undefined ? '' : `&key=${key}`}`,
            accept: (request) => accept(request, fields, methods),
            interpret(content) {
                if (!isRecord(content))
                    throw new Error("A process replaced the callback's fields by something that is not an object.");
                return { fields: content };
            },
            merge: (earlier, later) => merge(earlier, later, discussions),
        });
    },
});
