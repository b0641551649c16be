import { isJsonType, mediaTypeOf } from '../http/decode';
import type { HttpRequest } from '../http/types';
import { Payload } from '../language/payload';
import { getField, setField, type Value, type ValueRecord } from '../language/value';

/** A name that stands twice gives a list. */
function collect(pairs: Iterable<[string, Value]>): ValueRecord {
    const fields: ValueRecord = {};
    for (const [name, value] of pairs) {
        const earlier = getField(fields, name);
        setField(fields, name, earlier === undefined ? value : [...[earlier].flat(), value]);
    }
    return fields;
}

async function multipartFields(body: Buffer, contentType: string): Promise<ValueRecord> {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- that warns servers; this is our own request
    const form = await new Response(body, { headers: { 'content-type': contentType } }).formData();
    const parts = [...form].map(async ([name, part]): Promise<[string, Value]> => {
        if (typeof part === 'string') return [name, part];
        const base64 = Buffer.from(await part.arrayBuffer()).toString('base64');
        return [name, { filename: part.name, contentType: part.type, base64 }];
    });
    return collect(await Promise.all(parts));
}

async function bodyView(body: string | Buffer, contentType: string): Promise<Value> {
    const bytes = Buffer.from(body);
    const type = mediaTypeOf(contentType);
    if (type === 'multipart/form-data') return multipartFields(bytes, contentType);
    const text = bytes.toString();
    if (!Buffer.from(text).equals(bytes)) return { base64: bytes.toString('base64') };
    if (type === 'application/x-www-form-urlencoded') return collect(new URLSearchParams(text));
    return isJsonType(contentType) ? Payload.ofText(text, true).value() : text;
}

/** A request as a person would write it down: the query and the body by field, whatever their order or encoding. */
export async function viewOf({ method, origin, path, headers, body }: HttpRequest): Promise<ValueRecord> {
    const [pathname = '', query = ''] = path.split(/\?(.*)/s);
    const contentType = headers['content-type'] ?? '';
    const shown = Object.entries(headers).map(([name, value]) => [
        name,
        name === 'content-type' ? value.replace(/;\s*boundary=.*/, '') : value,
    ]);
    return {
        method,
        url: origin + pathname,
        query: collect(new URLSearchParams(query)),
        headers: Object.fromEntries(shown) as ValueRecord,
        ...(body !== undefined && body.length > 0 && { body: await bodyView(body, contentType) }),
    };
}

/** Moves a query that was written into the URL to `query`, and writes header names in lower case. */
export function normaliseExpected(request: ValueRecord): ValueRecord {
    const { url, method, headers } = request;
    const [address, query] = typeof url === 'string' ? url.split(/\?(.*)/s) : [];
    const lowerCased = Object.entries(headers ?? {}).map(([name, value]) => [name.toLowerCase(), value as Value]);
    return {
        ...request,
        ...(address !== undefined && {
            query: { ...collect(new URLSearchParams(query)), ...(request.query as ValueRecord | undefined) },
        }),
        ...(address !== undefined && { url: address }),
        ...(typeof method === 'string' && { method: method.toUpperCase() }),
        ...(headers !== undefined && { headers: Object.fromEntries(lowerCased) as ValueRecord }),
    };
}
