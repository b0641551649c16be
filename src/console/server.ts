import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { messageOf } from '../base/errors';
import { type Listener, listenOn, readBody } from '../http/inbound';
import { maskWrittenCredentials } from '../runtime/description';
import type { Runtime } from '../runtime/load';
import { dispatch, notFound, Refusal, type Routes, statusOf } from './api';
import { catalogueRoutes } from './catalogue';
import { type Document, PAGE, readAssets, signInPage } from './documents';
import { Gate } from './gate';
import { compileGuard } from './guard';
import { maskedJson } from './masking';
import { operationsRoutes } from './operations';
import type { DevView, StateView } from './views';

export interface ConsoleOptions {
    /** Asked anew for each request, since `dev` replaces it. */
    readonly runtime: () => Runtime;
    readonly port: number;
    /** Default: every interface. */
    readonly host?: string;
    /** What only `dev` offers. */
    readonly dev?: { readonly routes: Routes; view(): DevView };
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
const LONGEST_SIGN_IN_BYTES = 16 * 1024;

function send(response: ServerResponse, status: number, { type, content }: Document): void {
    if (status === 401) response.setHeader('www-authenticate', 'Bearer');
    if (status === 429) response.setHeader('retry-after', '20');
    response.writeHead(status, { ...SAFETY_HEADERS, 'content-type': `${type}; charset=utf-8` }).end(content);
}

class ConsoleSite {
    private readonly assets = readAssets();
    private readonly refusalOf: ReturnType<typeof compileGuard>;
    private readonly gate: Gate | undefined;
    private readonly routes: Routes;

    public constructor(private readonly options: ConsoleOptions) {
        const { runtime, dev } = options;
        const { settings, log } = runtime().host;
        this.refusalOf = compileGuard(settings.environment.CONSOLE_HOSTS);
        this.gate = settings.consoleToken === undefined ? undefined : new Gate(settings.consoleToken, log);
        this.routes = {
            'GET state': (): StateView => ({ signedIn: this.gate !== undefined, dev: dev?.view() }),
            ...catalogueRoutes(runtime),
            ...operationsRoutes(runtime),
            ...dev?.routes,
        };
    }

    /** Never rejects. */
    public async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
        try {
            await this.route(request, response);
        } catch (error) {
            const status = statusOf(error);
            if (status === 500) this.options.runtime().host.log.error(`The console failed: ${messageOf(error)}`);
            this.sendView(response, status, { error: messageOf(error) });
        }
    }

    private async route(request: IncomingMessage, response: ServerResponse): Promise<void> {
        const { gate } = this;
        const refusal = this.refusalOf(request);
        if (refusal !== undefined) throw new Refusal(403, refusal);
        const url = new URL(`http://console/${(request.url ?? '').slice(1)}`);
        const path = url.pathname;
        const reads = request.method === 'GET' || request.method === 'HEAD';
        const asset = reads ? this.assets.get(path) : undefined;
        if (gate !== undefined && path === '/' && request.method === 'POST')
            return this.signIn(gate, request, response);
        // The sign-in form needs the style and the icon.
        if (asset !== undefined && path !== '/main.js') return send(response, 200, asset);

        const verdict = (await gate?.admit(request)) ?? 'right';
        if (verdict === 'busy') throw new Refusal(429, 'Too many wrong tokens came from this address.');
        if (verdict === 'wrong' && path === '/') return send(response, 401, signInPage());
        if (verdict === 'wrong') throw new Refusal(401, 'Sign in, or send CONSOLE_TOKEN as a bearer token.');

        if (reads && !path.startsWith('/api/'))
            return send(response, 200, path === '/' ? PAGE : (asset ?? notFound(`There is no ${path}.`)));
        if (gate !== undefined && path === '/sign-out' && request.method === 'POST')
            return redirectHome(response, gate.closeSession(request));
        if (!path.startsWith('/api/')) notFound(`There is no ${request.method ?? ''} ${path}.`);
        const { messageBytes } = this.options.runtime().host.settings.limits;
        this.sendView(response, 200, (await dispatch(this.routes, request, url, messageBytes)) ?? {});
    }

    private async signIn(gate: Gate, request: IncomingMessage, response: ServerResponse): Promise<void> {
        const form = new URLSearchParams((await readBody(request, LONGEST_SIGN_IN_BYTES)).toString());
        const verdict = await gate.check(request, form.get('token') ?? '');
        if (verdict === 'right') redirectHome(response, gate.openSession(request));
        else send(response, verdict === 'busy' ? 429 : 401, signInPage(verdict));
    }

    private sendView(response: ServerResponse, status: number, view: unknown): void {
        const content = maskedJson(view, this.options.runtime().host.secrets);
        send(response, status, { type: 'application/json', content });
    }
}

function redirectHome(response: ServerResponse, cookie: string): void {
    response.writeHead(303, { ...SAFETY_HEADERS, location: './', 'set-cookie': cookie }).end();
}

/** Serves the page and its API. With CONSOLE_TOKEN set, every request must bring it. */
export function startConsole(options: ConsoleOptions): Promise<Listener> {
    maskWrittenCredentials(options.runtime());
    const site = new ConsoleSite(options);
    const server = createServer((request, response) => void site.answer(request, response));
    return listenOn(server, options.port, options.host);
}
