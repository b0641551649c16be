import { z } from 'zod';
import { withQuery } from '../../auth/request';
import { suggest } from '../../base/suggest';
import { template } from '../../config/fields';
import { findKey } from '../../config/normalise';
import type { Site } from '../../config/site';
import { isCharset } from '../../http/decode';
import { isRead } from '../../http/semantics';
import type { HttpRequest } from '../../http/types';
import type { Value, ValueRecord } from '../../language/value';
import { type Call, type CoreEffectDefinition, defineCoreEffect, type EffectContext, type Operation } from '../define';
import type { Reply } from '../reply';
import { timeoutSeconds } from '../timeout';
import { bodyKinds, compileBody } from './body';
import { inDeclaredCharset } from './charset';
import { compileHeaders } from './headers';
import { compileNextPage } from './next-page';
import { listStyles, namedValues } from './pairs';
import { building, checkRequestSize } from './request-size';
import { replyOf } from './response';
import { subscriptionEffects } from './subscriptions';
import { compileUrl } from './url';
import { pathStyle } from './url-path';

const withoutBody = z.strictObject({
    url: template().describe(
        'The address. Values are percent-encoded; a leading $(env:…) or $(settings.…) is a base URL.',
    ),
    query: namedValues
        .optional()
        .describe('Query pairs, or a placeholder that holds them. A missing optional value drops its pair.'),
    listStyle: listStyles
        .optional()
        .describe('How a list is written in the query or a form, for all names or by name. Default: repeat.'),
    keepSlashes: z
        .array(z.string())
        .optional()
        .describe('Parameters whose "/" separates path segments rather than being encoded.'),
    pathStyle: z
        .record(z.string(), pathStyle)
        .optional()
        .describe('How a parameter that is a list or an object is written in the path, by name.'),
    headers: z
        .record(z.string(), template())
        .optional()
        .describe('Request headers. A missing optional value drops its header.'),
    accept: template().optional().describe('The Accept header.'),
    timeout: timeoutSeconds(),
    binary: z.boolean().optional().describe("Gives the reply's bytes as base64."),
    charset: z
        .string()
        .refine(isCharset, 'write a charset such as "windows-1250"')
        .optional()
        .describe('The charset that the reply is read in, whatever its Content-Type says.'),
    output: z
        .enum(['body', 'json'])
        .optional()
        .describe('"json" gives {status, headers, body} rather than the body alone.'),
    decompress: z
        .enum(['gzip', 'deflate', 'br'])
        .optional()
        .describe('Unpacks a download that comes without Content-Encoding.'),
});

const withBody = withoutBody.extend({
    ...bodyKinds,
    contentType: template().optional().describe('The Content-Type header. Each kind of body has its own default.'),
});

function withSettings(call: Call, more: ValueRecord): Call {
    const settings = { ...call.install?.settings, ...more };
    const get = (name: string): Value | undefined => (name === 'settings' ? settings : call.get(name));
    return Object.assign(Object.create(call) as Call, { get });
}

function checkDeclared(name: string, names: readonly string[], site: Site): void {
    if (!names.includes(name)) site.error(`Unknown parameter "${name}".${suggest(name, names)}`);
}

function createRequest(method: string, options: z.output<typeof withBody>, context: EffectContext): Operation {
    const { accept, contentType, decompress, binary, charset, output } = options;
    const names = context.parameters.map(({ name }) => name);
    for (const name of options.keepSlashes ?? []) checkDeclared(name, names, context.site.at('keepSlashes'));
    for (const name in options.pathStyle) checkDeclared(name, names, context.site.at('pathStyle'));
    const templates = { ...options.headers };
    if (accept !== undefined) templates[findKey(templates, 'accept') ?? 'Accept'] ??= accept;
    const typeKey = findKey(templates, 'content-type') ?? 'Content-Type';
    if (contentType !== undefined) templates[typeKey] ??= contentType;
    const isTypeAParameter = names.some((name) => name.toLowerCase() === 'header#content-type');

    const url = compileUrl(options.url, context, { onlyReads: isRead(method), ...options });
    const nextPage = compileNextPage(url, context.allowedHosts);
    const readHeaders = compileHeaders(templates, context);
    const kind = compileBody(options, context, (own) =>
        isTypeAParameter ? undefined : (templates[typeKey] ?? { constant: own }).constant,
    );
    const idempotencyHeader = context.idempotencyHeader?.toLowerCase();
    const { limits } = context.settings;
    const timeoutMs = options.timeout * 1000;
    const reading = { binary, charset, output, faultIn: kind?.faultIn };

    const requestFor = (call: Call): HttpRequest => {
        const { origin, path, login, allowsOrigin } = url(call);
        checkRequestSize(path.length, limits);
        const headers = readHeaders(call);
        if (login !== undefined && !('authorization' in headers)) headers.authorization = login;
        if (idempotencyHeader !== undefined) headers[idempotencyHeader] ??= call.idempotencyKey;
        let body: string | Buffer | undefined;
        if (kind !== undefined) {
            const type = (headers['content-type'] ??= kind.type);
            body = kind.build(call, headers);
            checkRequestSize(body?.length ?? 0, limits);
            if (typeof body === 'string') body = inDeclaredCharset(body, type);
            else if (body === undefined) delete headers['content-type'];
        }
        const request = { method, origin, path, headers, body, timeoutMs, decompress, allowsOrigin };
        const name = context.idempotencyParameter;
        return name === undefined ? request : withQuery(request, name, call.idempotencyKey);
    };
    // A second build would have another `uuid()`.
    const prepared = new WeakMap<Call, HttpRequest>();
    const prepare = (call: Call): HttpRequest => {
        const request = building(limits, () => requestFor(call));
        prepared.set(call, request);
        return request;
    };
    const perform = async (call: Call): Promise<Reply> => {
        const kept = call.install?.kept;
        const scope = kept === undefined ? call : withSettings(call, await kept(call));
        const first = prepared.get(scope) ?? building(limits, () => requestFor(scope));
        // What a WeakMap holds outlives the young generation's collections.
        prepared.delete(call);
        const request = call.nextUrl === undefined ? first : nextPage(first, call.nextUrl);
        const authenticate =
            request.origin === first.origin ? (context.authenticate ?? call.install?.authenticate) : undefined;
        const response = await (authenticate === undefined
            ? call.send(request)
            : authenticate(request, call, call.send));
        return replyOf(response, limits.nesting, reading);
    };
    return { perform, prepare, usesOnlySend: true };
}

const requestEffects: CoreEffectDefinition[] = ['Get', 'Head', 'Post', 'Put', 'Patch', 'Delete'].map((name) => {
    const method = name.toUpperCase();
    const onlyReads = isRead(method);
    return defineCoreEffect({
        id: `Http.${name}`,
        description: `Sends an HTTP ${method} request.`,
        phase: onlyReads ? 'before' : 'after',
        authenticates: true,
        arguments: onlyReads ? withoutBody : withBody,
        create: (options, context) => createRequest(method, options, context),
    });
});

export const httpEffects = [...requestEffects, ...subscriptionEffects];
