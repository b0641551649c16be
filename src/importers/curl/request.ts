import { mediaTypeOf } from '../../http/decode';
import { coreEffectFor, FORM_TYPE, mediaKindOf, takesBody } from '../http';
import { type DraftRecord, unlessEmpty } from '../layout';
import { type Address, locationOf } from './address';
import { authenticatorOf } from './credentials';
import { type Context, DATA_OPTIONS, dataBody, encodedPair, fileBody, fileOf, joinData } from './data';
import { type Headers, headersOf } from './headers';
import { refuse, withoutMarks } from './marks';
import { multipartOf } from './multipart';
import type { Options } from './options';
import { encodeText, keepPairs, parsePairs } from './pairs';

/** One request, with its placeholders still as marks. */
export interface Request {
    readonly method: string;
    readonly id: string;
    readonly location: string;
    readonly arguments: DraftRecord;
    readonly authenticator: DraftRecord | undefined;
    readonly retry: DraftRecord | undefined;
}

/** `upload` is the file that `-T` sends to this address. */
export function requestOf(options: Options, address: Address, upload: string | undefined, context: Context): Request {
    const { blanks } = context;
    const headers = headersOf(options, context);
    const authenticator = authenticatorOf(options, address, headers, context);
    const uploadName = upload !== undefined && /^$|\/$/.test(address.path) ? upload.replace(/^-$|.*[/\\]/s, '') : '';
    const location =
        locationOf(address, blanks) + (uploadName && (address.path === '' ? '/' : '') + encodeText(uploadName));

    const queries = [
        address.query,
        options.has('get') ? joinData(options.all(...DATA_OPTIONS), context) : '',
        ...options
            .all('url-query')
            .map(({ value }) => (value.startsWith('+') ? value.slice(1) : encodedPair(value, context))),
    ];
    const search = queries.filter((part) => part !== '').join('&');
    const query = parsePairs(search, blanks, false);
    const body = bodyOf(options, upload, headers, context);

    const implied = options.has('head') ? 'HEAD' : upload !== undefined ? 'PUT' : body === undefined ? 'GET' : 'POST';
    const method = options.last('request') ?? implied;
    const id =
        coreEffectFor(method) ??
        refuse(`There is no core effect for ${/^\w{1,12}$/.test(method) ? `the method ${method}` : 'this method'}.`);
    const isEmpty = body === undefined || body.body === '';
    if (!isEmpty && !takesBody(method))
        refuse(`A ${method} request cannot have a body. Add -G if the data belongs in the query.`);

    const accept = headers.take('accept');
    const rest = headers.entries().map(([name, value]) => [name, blanks.inValue(name, value)] as const);
    for (const [name, value] of [...rest, ['Accept', accept ?? '']]) {
        if (/[^\t -~]/.test(withoutMarks(value)))
            refuse(`The header ${name} holds a character outside ASCII. Encode it as the API expects.`);
    }
    return {
        method,
        id,
        location,
        authenticator,
        retry: retryOf(options),
        arguments: {
            url: query === undefined ? `${location}?${keepPairs(search, blanks, false)}` : location,
            query: query && unlessEmpty(query),
            headers: unlessEmpty(Object.fromEntries(rest)),
            accept: accept === '*/*' ? undefined : accept,
            ...(takesBody(method) ? body : {}),
            timeout: numberOf(options, 'max-time'),
        },
    };
}

function bodyOf(
    options: Options,
    upload: string | undefined,
    headers: Headers,
    context: Context,
): DraftRecord | undefined {
    const data = options.has('get') ? [] : options.all(...DATA_OPTIONS);
    const parts = options.all('form', 'form-string');
    const kinds = [data.length > 0, parts.length > 0, upload !== undefined].filter(Boolean).length;
    if (kinds === 0) return undefined;
    if (kinds > 1) refuse('Only one of --data, --form and --upload-file can give the body. curl refuses this too.');
    const contentType = headers.take('content-type');
    if (parts.length > 0) {
        const type = mediaTypeOf(contentType ?? 'multipart/form-data');
        if (!type.startsWith('multipart/'))
            refuse('--form sends a multipart body, but the Content-Type header names another type.');
        return {
            multipart: multipartOf(parts, context),
            contentType: mediaKindOf(type) === 'multipart' ? undefined : type,
        };
    }
    if (upload !== undefined) return fileBody(upload, contentType ?? 'application/octet-stream', context);
    const file = data[0] && data.length === 1 ? fileOf(data[0], context) : undefined;
    const type = contentType ?? FORM_TYPE;
    return file === undefined ? dataBody(joinData(data, context), type, context) : fileBody(file, type, context);
}

/** Undefined for 0, which to curl means no limit or the default. */
function numberOf(options: Options, name: string): number | undefined {
    const text = options.last(name) ?? '0';
    return /^\d{1,4}(?:\.\d+)?$/.test(text)
        ? Number(text) || undefined
        : refuse(`--${name} needs a number below 10000.`);
}

function retryOf(options: Options): DraftRecord | undefined {
    const [retries, interval] = [numberOf(options, 'retry'), numberOf(options, 'retry-delay')];
    return retries === undefined ? undefined : { attempts: Math.floor(retries) + 1, interval, factor: interval && 1 };
}
