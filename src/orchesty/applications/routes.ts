import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import { splitPath } from '../../auth/request';
import { EffectError } from '../../base/errors';
import { readBody, sendJson } from '../../http/inbound';
import { toText } from '../../language/json';
import { isRecord, type ValueRecord } from '../../language/value';
import type { Host } from '../../runtime/host';
import { type AApplication, Annotation, type DIContainer } from '../sdk';
import { sendFailure } from '../server/hand-over';
import type { Admin } from './admin';
import { ConfiguredApplication } from './configured';
import { applicationIn, applicationsIn, findApplication } from './container';
import type { Owner } from './install-records';
import { readState } from './state';
import { describeEvents } from './subscriptions';

interface Asked {
    readonly owner: Owner;
    readonly method: string;
    readonly query: string;
    readonly request: IncomingMessage;
    readonly text: string;
    readonly body: () => ValueRecord;
}

interface Route {
    readonly pattern: RegExp;
    readonly status: number;
    readonly answer: (asked: Asked) => unknown;
}

const APPLICATION = '/applications/(?<application>[^/]+)';
/** Only Orchesty 3.0 names the worker. */
const WORKER = '(?:/sdk/(?<worker>[^/]+))?';
const USER = `/users/(?<user>[^/]+)${WORKER}`;
const INSTALL = APPLICATION + USER;

/** The platform does not encode this URL, so its own "&" does not end it. */
function redirectUrlIn(query: string): string {
    const url = /(?:^|&)redirect_url=(.*)/.exec(query)?.[1] ?? '';
    return /^(?:https?%3A|%2F)/i.test(url) ? (new URLSearchParams(query).get('redirect_url') ?? '') : url;
}

function fieldsIn(query: string): Record<string, string> {
    return Object.fromEntries(new URLSearchParams(query));
}

function objectIn(text: string): ValueRecord {
    const body: unknown = text === '' ? {} : JSON.parse(text);
    if (isRecord(body)) return body;
    throw new EffectError('input', 'The body must be a JSON object.');
}

function syncMethodOf(application: AApplication | undefined, method: string): unknown {
    return (application as Record<string, unknown> | undefined)?.[
        `sync${method.charAt(0).toUpperCase()}${method.slice(1)}`
    ];
}

async function runSync(application: AApplication, { method, request, query, text }: Asked): Promise<unknown> {
    const action = syncMethodOf(application, method);
    if (typeof action !== 'function') {
        if (method === 'listWebhookEvents') return describeEvents(application);
        throw new EffectError('input', `"${application.getName()}" has no action "${method}".`);
    }
    const given = request.method === 'GET' ? [] : [Object.assign(request, { body: text, query: fieldsIn(query) })];
    return (await Reflect.apply(action, application, given)) ?? { status: 'ok' };
}

function routesOf(container: DIContainer, admin: Admin): Route[] {
    const route = (pattern: string, answer: Route['answer'], status = 200): Route => ({
        pattern: new RegExp(`^${pattern}/?$`, 'i'),
        answer,
        status,
    });
    const named = ({ owner }: Asked): AApplication => applicationIn(container, owner.application);
    return [
        route('GET /applications', () => ({
            items: applicationsIn(container)
                .map((each) => each.toArray())
                .sort((a, b) => a.name.localeCompare(b.name)),
        })),
        route(`POST /applications${WORKER}/limits`, ({ owner, body }) =>
            admin.limits(toText(body().user), [body().applications ?? []].flat().map(toText), owner.worker),
        ),
        route(`GET /applications${USER}`, ({ owner }) =>
            applicationsIn(container).length === 0 ? { items: [] } : admin.list(owner.user, owner.worker),
        ),
        route('GET /applications/authorize/token', ({ query }) => {
            const fields = fieldsIn(query);
            if (!fields.state) throw new EffectError('input', 'The query needs a "state".');
            return admin.saveToken(readState(fields.state), fields);
        }),
        route(`GET ${APPLICATION}`, (asked) => ({
            ...named(asked).toArray(),
            syncMethods: Annotation.getAllMethods(named(asked)),
        })),
        route(`GET ${APPLICATION}/sync/list`, (asked) => Annotation.getAllMethods(named(asked))),
        route(`\\w+ ${APPLICATION}/sync/(?<method>[^/]+)`, (asked) => runSync(named(asked), asked)),
        route(`GET ${INSTALL}`, ({ owner }) => admin.detail(owner)),
        route(`POST ${INSTALL}/install`, ({ owner }) => admin.install(owner), 201),
        route(`DELETE ${INSTALL}/uninstall`, ({ owner }) => admin.uninstall(owner)),
        route(`PUT ${INSTALL}/settings`, ({ owner, body }) => admin.saveForms(owner, body())),
        route(`PUT ${INSTALL}/password`, ({ owner, body }) => admin.savePassword(owner, body())),
        route(`PUT ${INSTALL}/changeState`, ({ owner, body }) => admin.changeState(owner, body())),
        route(`GET ${INSTALL}/authorize`, ({ owner, query }) => admin.authorize(owner, redirectUrlIn(query))),
        route(`GET ${INSTALL}/authorize/token`, ({ owner, query }) => admin.saveToken(owner, fieldsIn(query))),
        ...(['subscribe', 'unsubscribe'] as const).map((action) =>
            route(`POST /webhook${INSTALL}/${action}`, ({ owner, body }) => {
                const wanted = body();
                if (wanted.name || wanted.topology) return admin.changeWebhooks(owner, action, wanted);
                throw new EffectError('input', 'The body needs a "name" or a "topology".');
            }),
        ),
    ];
}

async function respond(response: ServerResponse, status: number, answer: unknown): Promise<void> {
    if (!(answer instanceof Response)) {
        sendJson(response, status, answer);
        return;
    }
    const body = Buffer.from(await answer.arrayBuffer());
    response
        .writeHead(status, { 'content-type': answer.headers.get('content-type') ?? 'application/octet-stream' })
        .end(body);
}

/** The application and webhook routes of Orchesty 2 and 3.0, for every application in the container. */
export function compileRoutes(
    container: DIContainer,
    admin: Admin,
    host: Host,
): (request: IncomingMessage, response: ServerResponse) => boolean {
    const routes = routesOf(container, admin);
    const hasExpress = container.hasNamed('ApplicationManager');
    return (request, response) => {
        const [path, query] = splitPath(request.url ?? '');
        const line = `${request.method ?? ''} ${path}`;
        const route = routes.find(({ pattern }) => pattern.test(line));
        if (route === undefined) return false;
        const part = (name: string): string => unescape(route.pattern.exec(line)?.groups?.[name] ?? '');
        const owner = { application: part('application'), user: part('user'), worker: part('worker') || undefined };
        const method = part('method');
        // An existing worker's own actions keep their express request.
        const application = findApplication(container, owner.application);
        if (
            hasExpress &&
            !(application instanceof ConfiguredApplication) &&
            syncMethodOf(application, method) !== undefined
        )
            return false;
        readBody(request, host.settings.limits.messageBytes)
            .then((bytes) => {
                const text = bytes.toString();
                return route.answer({ owner, method, query, request, text, body: () => objectIn(text) });
            })
            .then((answer) => respond(response, route.status, answer))
            .catch((error: unknown) => sendFailure(response, error, host));
        return true;
    };
}
