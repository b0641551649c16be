import { hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { unescape } from 'node:querystring';
import { EffectError, hasCode, messageOf } from '../base/errors';
import { ProblemsError } from '../config/problems';
import { isJsonType } from '../http/decode';
import { BodyTooLargeError, readBody } from '../http/inbound';
import { parseJson, stringifyJson } from '../language/json';
import { getField, isRecord, type Value, type ValueRecord } from '../language/value';
import type { Actions, Done } from './actions';

const LONGEST_SEARCH = 500;

export interface ApiCall {
    /** The path's second segment after `/api/`. */
    readonly id: string;
    readonly query: URLSearchParams;
    readonly fields: ValueRecord;
}

/** By method and path, such as `POST waits/:id/cancel`. A GET gives a view, and a POST says what it has changed. */
export interface Routes {
    readonly [route: `GET ${string}`]: (call: ApiCall) => unknown;
    readonly [route: `POST ${string}`]: (call: ApiCall) => Done | Promise<Done>;
}

/** A request that is answered with this status and sentence. */
export class Refusal extends Error {
    public constructor(
        public readonly status: number,
        message: string,
    ) {
        super(message);
    }
}

export function statusOf(error: unknown): number {
    if (error instanceof Refusal) return error.status;
    if (error instanceof BodyTooLargeError) return 413;
    if (hasCode(error, 'store')) return 503;
    return error instanceof EffectError || error instanceof ProblemsError ? 400 : 500;
}

export function notFound(sentence: string): never {
    throw new Refusal(404, sentence);
}

/** For a look-up, where bad input can only be an unknown id. */
export async function orNotFound<Found>(lookUp: () => Found | Promise<Found>): Promise<Found> {
    try {
        return await lookUp();
    } catch (error) {
        if (hasCode(error, 'input')) notFound(error.message);
        throw error;
    }
}

/** Undefined when the query leaves it out or empty. */
export function choiceIn<Choice extends string>(
    query: URLSearchParams,
    name: string,
    choices: readonly Choice[],
): Choice | undefined {
    const asked = query.get(name) || undefined;
    const choice = choices.find((known) => known === asked);
    if (choice !== asked) throw new Refusal(400, `"${name}" must be one of ${choices.join(', ')}.`);
    return choice;
}

export function searchIn(query: URLSearchParams): string {
    return (query.get('search') ?? '').trim().slice(0, LONGEST_SEARCH);
}

/** `what` names the text in the complaint. */
export function readJson(text: string, what: string): Value {
    try {
        return parseJson(text);
    } catch (error) {
        throw new Refusal(400, `${what} cannot be used: ${messageOf(error)}.`);
    }
}

export function textField(fields: ValueRecord, name: string): string | undefined {
    const value = getField(fields, name);
    if (value === undefined || typeof value === 'string') return value;
    throw new Refusal(400, `"${name}" must be text.`);
}

/** A misspelt field must not pass for an absent one: the action cannot be taken back. */
export function onlyFields(fields: ValueRecord, ...known: string[]): void {
    const unknown = Object.keys(fields).find((name) => !known.includes(name));
    if (unknown !== undefined)
        throw new Refusal(400, `Unknown field "${unknown}". This action takes ${known.join(', ')}.`);
}

async function readFields(request: IncomingMessage, maxBytes: number): Promise<ValueRecord> {
    // No form can send this type, which also keeps out a browser that names no origin.
    if (!isJsonType(request.headers['content-type'])) throw new Refusal(415, 'Send the request as application/json.');
    const fields = readJson((await readBody(request, maxBytes)).toString() || '{}', 'The request');
    if (isRecord(fields)) return fields;
    throw new Refusal(400, 'The request must be a JSON object.');
}

export interface Api {
    readonly routes: Routes;
    readonly actions: Actions;
    readonly maxBytes: number;
}

/** Runs the handler of a request for `/api/…`. */
export async function dispatch(
    { routes, actions, maxBytes }: Api,
    request: IncomingMessage,
    url: URL,
): Promise<unknown> {
    const { method = '', socket, headers } = request;
    const segments = url.pathname.split('/').slice(2);
    const path = segments.map((segment, index) => (index === 1 ? ':id' : segment)).join('/');
    const call = { id: unescape(segments[1] ?? ''), query: url.searchParams };
    const unknown = (): never => notFound(`There is no ${method} ${url.pathname}.`);
    if (method === 'GET') return (routes[`GET ${path}`] ?? unknown())({ ...call, fields: {} });

    const handler = (method === 'POST' ? routes[`POST ${path}`] : undefined) ?? unknown();
    const fields = await readFields(request, maxBytes);
    const given = headers['idempotency-key'];
    const key = given && hash('sha256', stringifyJson([given, url.pathname, fields]));
    return actions.once({ key: key || undefined, address: socket.remoteAddress }, () => handler({ ...call, fields }));
}
