import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { hasCode, messageOf } from '../base/errors';
import type { AddressRule } from '../config/callbacks';
import { type CallbackResponse, Refusal, refusal } from '../effects/receive/receiver';
import { requireMethod } from '../effects/receive/request';
import { refusalPage } from '../effects/receive/web-form/page';
import { BodyTooLargeError, type Listener, listenOn, readBody, sendJson } from '../http/inbound';
import { unpackBody, UnpackError } from '../http/unpack';
import type { Host } from '../runtime/host';
import { Suspension } from '../runtime/running/result';
import type { Triggers } from '../runtime/triggers';
import { hookPath, HOOKS, type Trigger } from '../runtime/triggers/trigger';
import type { Waits } from '../runtime/waits';
import { unknownNode } from '../runtime/waits/callback';
import { callersOf, ruleOfSetting } from './caller';

/** Tells the sender of an event what became of it, since all that is not refused gets 200. */
export const RESULT_HEADER = 'effect-result';

/** Longer than a load balancer's usual 60 s, or closing would race with its next request. */
const KEEP_ALIVE_MS = 75_000;
/** A forwarded address is any text that the peer wrote. */
const LONGEST_ADDRESS = 45;

function decodeSegment(segment: string): string {
    try {
        return decodeURIComponent(segment);
    } catch {
        throw refusal(400, 'path', 'The path is not percent-encoded UTF-8.');
    }
}

async function readUnpacked(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
    try {
        return await unpackBody(await readBody(request, maxBytes), request.headers['content-encoding'], maxBytes);
    } catch (error) {
        if (!(error instanceof UnpackError)) throw error;
        if (error.fault === 'too large') throw new BodyTooLargeError(maxBytes);
        throw refusal(error.fault === 'unsupported' ? 415 : 400, 'Content-Encoding', `The body ${error.message}.`);
    }
}

function send(response: ServerResponse, status: number, { contentType, body, headers }: CallbackResponse): void {
    const length = Buffer.byteLength(body);
    response.writeHead(status, { ...headers, 'content-type': contentType, 'content-length': length }).end(body);
}

/** Answers callbacks and the events of triggers. It never logs a URL, since that holds the key. */
class CallbackRoutes {
    private readonly allows: AddressRule;
    private readonly isProxy: AddressRule;
    /** The path of CALLBACK_URL, which a proxy may or may not remove. */
    private readonly prefix: string;

    public constructor(
        private readonly waits: Waits,
        private readonly triggers: Triggers,
        private readonly host: Host,
    ) {
        const { callbackAllow = 'loopback', trustedProxies = '', callbackUrl } = host.settings;
        this.allows = ruleOfSetting('CALLBACK_ALLOW', callbackAllow);
        this.isProxy = ruleOfSetting('TRUSTED_PROXIES', trustedProxies);
        this.prefix = callbackUrl === undefined ? '/' : new URL(`${callbackUrl}/`).pathname;
    }

    public async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
        const { url = '' } = request;
        const [path = '', query = ''] = url.split(/\?(.*)/s);
        const routes = [path.startsWith(this.prefix) ? path.slice(this.prefix.length) : '', path.slice(1)];
        const segments = routes.map((route) => route.replace(/\/$/, '').split('/'));
        const found = segments.find(([kind, , node = '']) => this.waits.named(node)?.receiver.kind === kind) ?? [];
        const hook = found.length > 0 ? undefined : segments.find(([kind]) => kind === HOOKS);
        const trigger = hook && this.triggers.named(hook[1] ?? '');
        response.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
        try {
            send(
                response,
                200,
                await (hook
                    ? this.takeEvent(request, trigger, hook.slice(2), query)
                    : this.take(request, found, query)),
            );
        } catch (error) {
            if (request.readableAborted) return;
            const refused = this.explain(error, trigger?.id ?? found[2]);
            const { status, problems, headers, page } = refused;
            if (trigger !== undefined) this.triggers.count(trigger, status < 500 ? 'refused' : 'unavailable');
            for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
            // A person reads it, also when the form's node is gone.
            const isForm = (found.length > 0 ? [found] : segments).some(([kind]) => kind === 'form');
            if (isForm) send(response, status, page ?? refusalPage(refused));
            else sendJson(response, status, { errors: problems });
        }
    }

    private async take(
        request: IncomingMessage,
        [, app = '', node = '', ...rest]: string[],
        query: string,
    ): Promise<CallbackResponse> {
        const { waits, host } = this;
        const waiting = waits.named(node);
        this.admit(request, waiting);
        if (waiting === undefined) throw unknownNode();
        const { method = '', headers } = request;
        const body = (): Promise<Buffer> => readUnpacked(request, host.settings.limits.callbackBytes);
        const callback = await waiting.receiver.accept({
            method,
            path: rest.map(decodeSegment),
            query,
            headers,
            contentType: headers['content-type'],
            body,
        });
        return waits.receive(waiting, app, callback);
    }

    private async takeEvent(
        request: IncomingMessage,
        trigger: Trigger | undefined,
        rest: readonly string[],
        query: string,
    ): Promise<CallbackResponse> {
        this.admit(request, trigger);
        if (trigger === undefined) throw refusal(404, 'path', 'No trigger has this URL.');
        const [user = '', extra] = rest.map(decodeSegment);
        if (trigger.application === undefined ? rest.length > 0 : user === '' || extra !== undefined)
            throw refusal(404, 'path', `The URL must end in ${hookPath(trigger.id, trigger.application && '{user}')}.`);
        requireMethod({ method: request.method ?? '' }, ['POST']);
        const body = await readUnpacked(request, this.host.settings.limits.callbackBytes);
        const { result, response } = await this.triggers.intake.take(trigger, user, {
            headers: request.headers,
            query,
            body,
        });
        this.triggers.count(trigger, result);
        return { ...response, headers: { [RESULT_HEADER]: result } };
    }

    /** Refuses a caller that the target, or else CALLBACK_ALLOW, does not list. */
    private admit(request: IncomingMessage, target: { id: string; allows: AddressRule | undefined } | undefined): void {
        const callers = callersOf(request, this.isProxy);
        const refused = callers.findIndex((address) => !(target?.allows ?? this.allows)(address));
        if (refused < 0) return;
        const caller = callers[refused]?.slice(0, LONGEST_ADDRESS);
        const hint = callers.length > 1 ? ' It was forwarded by a peer that is not in TRUSTED_PROXIES.' : '';
        if (target !== undefined)
            this.host.log.warn(`A callback came from an address that "allow" or CALLBACK_ALLOW does not list.${hint}`, {
                node: target.id,
                address: caller,
            });
        throw refusal(403, 'address', `Callbacks from ${caller ?? 'this address'} are not allowed.`);
    }

    /** The cause of our own failure is for the operator's log, and not for a caller. */
    private explain(error: unknown, node: string | undefined): Refusal {
        const { log } = this.host;
        if (error instanceof BodyTooLargeError)
            return refusal(413, 'body', `The body is over the limit of ${error.maxBytes} bytes (MAX_CALLBACK_BYTES).`);
        if (error instanceof Refusal) {
            // A wrong secret would otherwise show only at the vendor.
            if (error.status === 401) log.warn(`A callback was refused. ${error.message}`, { node });
            else log.debug('A callback was refused.', { node, status: error.status, part: error.problems[0]?.key });
            return error;
        }
        log.error(`A callback was not stored: ${messageOf(error)}`, { node });
        const seconds = error instanceof Suspension ? error.result.seconds : hasCode(error, 'store') ? 5 : undefined;
        if (seconds === undefined)
            return refusal(
                500,
                'server',
                "The callback could not be handled, and nothing is stored. The worker's log says why.",
            );
        return refusal(503, 'server', 'The callback cannot be stored just now. Send it again.', {
            'retry-after': String(Math.ceil(seconds)),
        });
    }
}

export function startCallbackServer(
    waits: Waits,
    triggers: Triggers,
    host: Host,
    port: number,
    address?: string,
): Promise<Listener> {
    const routes = new CallbackRoutes(waits, triggers, host);
    const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
        routes.answer(request, response).catch(() => response.destroy());
    });
    return listenOn(server, port, address, 'CALLBACK_PORT');
}
