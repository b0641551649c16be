import { unescape } from 'node:querystring';
import { EffectError, messageOf } from '../base/errors';
import { isJsonType, mediaTypeOf } from '../http/decode';
import type { HttpRequest } from '../http/types';
import { parseJson, stringifyJson } from '../language/json';
import { getField, isRecord, kindOf, setField, type Value } from '../language/value';

export const FORM_TYPE = 'application/x-www-form-urlencoded';

const NOT_FOR_A_HEADER = /[^\t\x20-\x7e\x80-\xff]/;

/** `name` is in lower case. */
export function withHeader(request: HttpRequest, name: string, value: string): HttpRequest {
    if (NOT_FOR_A_HEADER.test(value)) {
        const cause = 'holds a line break or another character that a header cannot carry';
        throw new EffectError('configuration', `The credential for the header "${name}" ${cause}.`);
    }
    const headers = Object.assign({}, request.headers) as Record<string, string>;
    headers[name] = value;
    return { ...request, headers };
}

export function splitPath(path: string): [path: string, query: string] {
    const mark = path.indexOf('?');
    return mark < 0 ? [path, ''] : [path.slice(0, mark), path.slice(mark + 1)];
}

/** The name in `name=value`, decoded. */
export function nameOfPair(pair: string): string {
    const end = pair.indexOf('=');
    const name = end < 0 ? pair : pair.slice(0, end);
    return name.includes('%') ? unescape(name) : name;
}

/** The other pairs stay as written. One of the same name goes: a next page's URL may repeat an old token. */
function withPair(pairs: string, name: string, value: string): string {
    const others = pairs.split('&').filter((pair) => pair !== '' && nameOfPair(pair) !== name);
    return [...others, `${encodeURIComponent(name)}=${encodeURIComponent(value)}`].join('&');
}

export function withQuery(request: HttpRequest, name: string, value: string): HttpRequest {
    const [path, query] = splitPath(request.path);
    return { ...request, path: `${path}?${withPair(query, name, value)}` };
}

export function withCookie(request: HttpRequest, name: string, value: string): HttpRequest {
    const { cookie } = request.headers;
    return withHeader(
        request,
        'cookie',
        `${cookie === undefined ? '' : `${cookie}; `}${name}=${value.replaceAll(';', '%3B')}`,
    );
}

/** Sets a field of a JSON, form or multipart body. In JSON, dots in `name` lead into nested objects. */
export function withBodyField(request: HttpRequest, name: string, value: string): HttpRequest {
    const { method, body = '' } = request;
    const type = request.headers['content-type'] ?? 'application/json';
    const boundary = /^multipart\/form-data.*boundary="?([^";]+)/i.exec(type)?.[1];
    try {
        if (body.length === 0 && (method === 'GET' || method === 'HEAD')) throw new Error(`a ${method} has none`);
        if (boundary !== undefined) {
            const part = `--${boundary}\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
            return { ...request, body: Buffer.concat([Buffer.from(part), Buffer.from(body)]) };
        }
        if (mediaTypeOf(type) === FORM_TYPE) return { ...request, body: withPair(body.toString(), name, value) };
        if (!isJsonType(type)) throw new Error(`it is ${mediaTypeOf(type)}, not JSON or a form`);
        const json = withNested(body.length === 0 ? {} : parseJson(body.toString()), name.split('.'), value);
        return { ...withHeader(request, 'content-type', type), body: stringifyJson(json) };
    } catch (error) {
        throw new EffectError('configuration', `The credential "${name}" cannot go in the body: ${messageOf(error)}.`);
    }
}

function withNested(holder: Value, [step, ...rest]: string[], value: string): Value {
    if (step === undefined) return value;
    if (!isRecord(holder)) throw new Error(`it has ${kindOf(holder)} where an object is needed`);
    setField(holder, step, withNested(getField(holder, step) ?? {}, rest, value));
    return holder;
}
