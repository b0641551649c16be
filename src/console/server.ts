import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import { messageOf } from '../base/errors';
import { maskWrittenCredentials } from '../describing/written';
import { type Listener, listenOn, readBody } from '../http/inbound';
import type { Runtime } from '../loading/load';
import { Actions } from './actions';
import { dispatch, notFound, Refusal, type Routes, statusOf } from './api';
import { caseRoutes } from './cases';
import type { WatchedJobs } from './cases/history';
import { catalogueRoutes } from './catalogue';
import { type Document, PAGE, readAssets, signInPage } from './documents';
import { eventRoutes } from './events';
import { Gate } from './gate';
import { compileGuard } from './guard';
import { maskedJson } from './masking';
import { operationsRoutes } from './operations';
import { stateRoutes } from './state';
import { uncertainRoutes } from './uncertain';
import type { DevView, StateView } from './views';
import { type StartsBefore, waitRoutes } from './waits';

export interface ConsoleOptions {
    /** Asked anew for each request, since `dev` replaces it. */
    readonly runtime: () => Runtime;
    readonly port: number;
    /** Default: every interface. */
    readonly host?: string;
    /** What only `dev` offers. */
    readonly dev?: {
        readonly routes: Routes;
        readonly jobs: WatchedJobs;
        readonly startsBefore: StartsBefore;
        view(): DevView;
    };
}

const SAFETY_HEADERS = {
    'content-security-policy':
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; " +
        "base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    'cache-control': 'no-store',
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-resource-policy': 'same-origin',
    // With no-referrer a browser would post the sign-in form with "Origin: null".
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
};
/** With Node's 5 s, a reload that blocks for longer would reset a connection on which a request has just come. */
const KEEP_ALIVE_MS = 120_000;
const SIGN_IN_ASSETS = ['/style.css', '/icon.svg'];
const LONGEST_SIGN_IN_BYTES = 16 * 1024;

interface Answer {
    readonly status: number;
    readonly document?: Document;
    readonly headers?: OutgoingHttpHeaders;
}

const HEADERS_BY_STATUS: Readonly<Record<number, OutgoingHttpHeaders>> = {
    401: { 'www-authenticate': 'Bearer' },
    429: { 'retry-after': '20' },
};

function send(response: ServerResponse, { status, document, headers }: Answer): void {
    const type = document && { 'content-type': `${document.type}; charset=utf-8` };
    response.writeHead(status, { ...SAFETY_HEADERS, ...HEADERS_BY_STATUS[status], ...type, ...headers });
    response.end(document?.content);
}

function homeWith(cookie: string): Answer {
    return { status: 303, headers: { location: './', 'set-cookie': cookie } };
}

async function signIn(gate: Gate, request: IncomingMessage): Promise<Answer> {
    const form = new URLSearchParams((await readBody(request, LONGEST_SIGN_IN_BYTES)).toString());
    const verdict = await gate.check(request, form.get('token') ?? '');
    if (verdict === 'right') return homeWith(gate.openSession(request));
    return { status: verdict === 'busy' ? 429 : 401, document: signInPage(verdict) };
}

class ConsoleSite {
    private readonly documents = readAssets().set('/', PAGE);
    private readonly refusalOf: ReturnType<typeof compileGuard>;
    private readonly gate: Gate | undefined;
    private readonly routes: Routes;
    private readonly actions = new Actions(() => this.options.runtime().host.log);

    public constructor(private readonly options: ConsoleOptions) {
        const { runtime, dev } = options;
        const { settings, log } = runtime().host;
        this.refusalOf = compileGuard(settings.environment.CONSOLE_HOSTS);
        this.gate = settings.consoleToken === undefined ? undefined : new Gate(settings.consoleToken, log);
        this.routes = {
            'GET state': (): StateView => ({ signedIn: this.gate !== undefined, dev: dev?.view() }),
            ...catalogueRoutes(runtime),
            ...operationsRoutes(runtime),
            ...waitRoutes(runtime, dev?.startsBefore),
            ...uncertainRoutes(() => runtime().host),
            ...caseRoutes(runtime, dev?.jobs),
            ...eventRoutes(runtime),
            ...stateRoutes(runtime),
            ...dev?.routes,
        };
    }

    /** Never rejects. */
    public answer(request: IncomingMessage): Promise<Answer> {
        return this.route(request).catch((error: unknown) => {
            const status = statusOf(error);
            if (status === 500) this.options.runtime().host.log.error(`The console failed: ${messageOf(error)}`);
            return this.withView(status, { error: messageOf(error) });
        });
    }

    private async route(request: IncomingMessage): Promise<Answer> {
        const { gate } = this;
        const refusal = this.refusalOf(request);
        if (refusal !== undefined) throw new Refusal(403, refusal);
        const { method = '', url: target = '' } = request;
        const url = new URL(`http://console/${target.slice(1)}`);
        const path = url.pathname;
        const document = method === 'GET' || method === 'HEAD' ? this.documents.get(path) : undefined;
        if (gate !== undefined && method === 'POST' && path === '/') return signIn(gate, request);
        // Also for a session that has ended.
        if (gate !== undefined && method === 'POST' && path === '/sign-out')
            return homeWith(gate.closeSession(request));
        if (document !== undefined && SIGN_IN_ASSETS.includes(path)) return { status: 200, document };

        const verdict = (await gate?.admit(request)) ?? 'right';
        if (verdict === 'busy') throw new Refusal(429, 'Too many wrong tokens came from this address.');
        if (verdict === 'wrong' && path === '/') return { status: 401, document: signInPage() };
        if (verdict === 'wrong') throw new Refusal(401, 'Sign in, or send CONSOLE_TOKEN as a bearer token.');

        if (document !== undefined) return { status: 200, document };
        if (!path.startsWith('/api/')) notFound(`There is no ${method} ${path}.`);
        const maxBytes = this.options.runtime().host.settings.limits.messageBytes;
        const api = { routes: this.routes, actions: this.actions, maxBytes };
        return this.withView(200, (await dispatch(api, request, url)) ?? {});
    }

    private withView(status: number, view: unknown): Answer {
        const content = maskedJson(view, this.options.runtime().host.secrets);
        return { status, document: { type: 'application/json', content } };
    }
}

/** Serves the page and its API. With CONSOLE_TOKEN set, every request must bring it. */
export function startConsole(options: ConsoleOptions): Promise<Listener> {
    maskWrittenCredentials(options.runtime());
    const site = new ConsoleSite(options);
    const server = createServer(
        { keepAliveTimeout: KEEP_ALIVE_MS },
        (request, response) => void site.answer(request).then((answer) => send(response, answer)),
    );
    return listenOn(server, options.port, options.host, 'CONSOLE_PORT');
}
