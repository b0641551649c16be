import { randomUUID } from 'node:crypto';
import { toText } from '../../language/json';
import { getField, isAbsent, isRecord, type Value } from '../../language/value';
import { percentEncode } from '../escape';
import { attachedOf, hasOnlyFileFields } from '../files';
import type { NamedValues } from './pairs';

/** As browsers write names; a backslash too, which many servers read as an escape. */
function quoted(name: string): string {
    return `"${name.replace(/["\\\r\n]/g, percentEncode)}"`;
}

function partOf(name: string, value: Value): [head: string, content: Buffer] {
    const disposition = `Content-Disposition: form-data; name=${quoted(name)}`;
    const file = attachedOf(value, `the part ${JSON.stringify(name.slice(0, 40))}`);
    if (file === undefined) {
        const type = isRecord(value) || Array.isArray(value) ? '\r\nContent-Type: application/json' : '';
        return [disposition + type, Buffer.from(toText(value))];
    }
    const filename = file.filename ?? (getField(value, 'text') === undefined ? name : undefined);
    const named = filename === undefined ? '' : `; filename=${quoted(filename)}`;
    return [`${disposition}${named}\r\nContent-Type: ${file.contentType ?? 'application/octet-stream'}`, file.bytes];
}

/** What remains of a file written out in the configuration when its content is optional and missing. */
function isMissingFile(value: Value, written: Value | undefined): boolean {
    return getField(written, 'base64') !== undefined && hasOnlyFileFields(value) && isAbsent(getField(value, 'base64'));
}

export function buildMultipart(fields: [string, Value][], shape: NamedValues): { boundary: string; content: Buffer } {
    // Random for each request, so no value can hold it.
    const boundary = `----${randomUUID()}`;
    const chunks: Buffer[] = [];
    for (const [name, value] of fields) {
        for (const item of Array.isArray(value) ? value : [value]) {
            if (item === null || isMissingFile(item, getField(shape, name))) continue;
            const [head, content] = partOf(name, item);
            chunks.push(Buffer.from(`--${boundary}\r\n${head}\r\n\r\n`), content, Buffer.from('\r\n'));
        }
    }
    chunks.push(Buffer.from(`--${boundary}--\r\n`));
    return { boundary, content: Buffer.concat(chunks) };
}
