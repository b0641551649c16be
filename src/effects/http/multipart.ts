import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { mediaTypeFor } from '../../base/media-type';
import type { Limits } from '../../base/settings';
import type { Site } from '../../config/site';
import { toText } from '../../language/json';
import type { Scope } from '../../language/scope';
import { getField, isAbsent, isStructure, type Value, type ValueRecord } from '../../language/value';
import { percentEncode } from '../escape';
import { attachedOf, CONTENT_FIELDS, hasOnlyFileFields } from '../files';
import { withWrittenFiles } from '../written-files';
import type { BodyKind } from './body-kind';
import { requiredIn, whenAbsent, whenMissing } from './missing';
import { PairTemplate, type RequestContext } from './optional';
import { compileNamedValues, type NamedValues, namedValues } from './pairs';
import { checkRequestSize } from './request-size';

const TYPE = 'multipart/form-data';
const FILE_DETAILS = ['filename', 'contentType', 'encoding'];

const namedPart = z.looseObject({ name: z.string().min(1).describe('The name of the part.') });
export const multipartArguments = z.union([...namedValues.options, z.array(namedPart)]);

type Part = [name: string, value: Value];

/** As browsers write names; a backslash too, which many servers read as an escape. */
function quoted(name: string): string {
    return `"${name.replace(/["\\\r\n]/g, percentEncode)}"`;
}

function partOf(name: string, value: Value): [head: string, content: Buffer] {
    const disposition = `Content-Disposition: form-data; name=${quoted(name)}`;
    const file = attachedOf(value, `the part ${JSON.stringify(name.slice(0, 40))}`);
    if (file === undefined) {
        const type = isStructure(value) ? '\r\nContent-Type: application/json' : '';
        return [disposition + type, Buffer.from(toText(value))];
    }
    const isText = (getField(value, 'text') ?? getField(value, 'content')) !== undefined;
    const filename = file.filename ?? (isText && getField(value, 'encoding') !== 'base64' ? undefined : name);
    const named = filename === undefined ? '' : `; filename=${quoted(filename)}`;
    return [
        `${disposition}${named}\r\nContent-Type: ${file.contentType ?? mediaTypeFor(file.filename ?? '')}`,
        file.bytes,
    ];
}

function hasContent(file: Value | undefined): boolean {
    return CONTENT_FIELDS.some((field) => !isAbsent(getField(file, field)));
}

/** What remains of a file written out in the configuration when its content is optional and missing. */
function isMissingFile(value: Value, written: Value | undefined): boolean {
    return hasOnlyFileFields(value) && !hasContent(value) && [written].flat().some(isWrittenFile);
}

function isWrittenFile(written: Value | undefined): boolean {
    return hasContent(written) && ['base64', 'filename', 'contentType'].some((key) => getField(written, key));
}

function compileParts(shape: NamedValues, site: Site, context: RequestContext): (scope: Scope) => Part[] {
    const read = compileNamedValues(shape, site, context, (template, name, path) => {
        const hasDefault = path.length > 1 && FILE_DETAILS.includes(name);
        const gap = path.length > 1 && !CONTENT_FIELDS.some((field) => field === name) ? whenMissing : whenAbsent;
        return new PairTemplate(name, hasDefault ? template : requiredIn(template, 'the form', gap, context));
    });
    return (scope) =>
        read(scope).flatMap(([name, value]) =>
            (Array.isArray(value) ? value : [value])
                .filter((item) => item !== null && !isMissingFile(item, getField(shape, name)))
                .map((item): Part => [name, item]),
        );
}

/** `{name, value}` is a field, and any other part is a file. */
function valueOfPart(part: ValueRecord, site: Site): Value {
    const [key = '', second] = Object.keys(part);
    const isField = second === undefined && /^(?:value|text|content)$/i.test(key);
    return isField ? withWrittenFiles(part[key] ?? null, site.at(key)) : withWrittenFiles(part, site, true);
}

function withFiles(shape: NamedValues, site: Site): NamedValues {
    if (typeof shape === 'string') return shape;
    return Object.fromEntries(
        Object.entries(shape).map(([name, value]) => [name, withWrittenFiles(value, site.at(name))]),
    );
}

export function compileMultipart(
    written: z.output<typeof multipartArguments>,
    site: Site,
    context: RequestContext,
    limits: Limits,
): BodyKind {
    const readers = Array.isArray(written)
        ? written.map(({ name, ...part }, index) =>
              compileParts({ [name]: valueOfPart(part as ValueRecord, site.at(index)) }, site.at(index), context),
          )
        : [compileParts(withFiles(written, site), site, context)];
    return {
        type: TYPE,
        build(scope, headers) {
            // Random for each request, so no value can hold it.
            const boundary = `----${randomUUID()}`;
            const chunks: Buffer[] = [];
            let size = 0;
            for (const [name, value] of readers.flatMap((read) => read(scope))) {
                const [head, content] = partOf(name, value);
                checkRequestSize((size += boundary.length + head.length + content.length), limits);
                chunks.push(Buffer.from(`--${boundary}\r\n${head}\r\n\r\n`), content, Buffer.from('\r\n'));
            }
            const asked = headers['content-type']?.trim().replace(/;\s*(?:boundary=[^;]*|$)/gi, '') ?? '';
            headers['content-type'] = `${/^multipart\//i.test(asked) ? asked : TYPE}; boundary=${boundary}`;
            return Buffer.concat([...chunks, Buffer.from(`--${boundary}--\r\n`)]);
        },
    };
}
