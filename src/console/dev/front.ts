import { Agent, createServer, type IncomingMessage, request as send, type ServerResponse } from 'node:http';
import { type Listener, listenOn, sendJson } from '../../http/inbound';

/** As long as the worker's own server keeps an idle connection. */
const KEEP_ALIVE_MS = 120_000;

/** One server behind a front, and the requests that it still owes an answer. */
class Target {
    private readonly agent = new Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS });
    private readonly unanswered = new Set<Promise<unknown>>();

    public constructor(private readonly url: string) {}

    /** Host and Origin go along untouched, so the guards behind see what the caller sent. */
    public forward(request: IncomingMessage, response: ServerResponse): void {
        const { method, url: path, rawHeaders: headers } = request;
        const onward = send(this.url, { method, path, headers, agent: this.agent }, (answer) => {
            response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
            answer.on('error', () => response.destroy()).pipe(response);
        });
        onward.on('error', () => (response.headersSent ? request.resume() : response.destroy()));
        request.on('error', () => onward.destroy()).pipe(onward);
        const answered = new Promise((resolve) => response.on('close', resolve));
        this.unanswered.add(answered);
        void answered.then(() => {
            this.unanswered.delete(answered);
            if (!response.writableEnded || !request.complete) onward.destroy();
        });
    }

    public async retire(): Promise<void> {
        await Promise.all(this.unanswered);
        this.agent.destroy();
    }
}

/** A loopback port that stays open while the server behind it is replaced. */
export interface Front extends Listener {
    /** New requests go to `url`. Resolves when the server before it has answered all of its own. */
    switchTo(url: string | undefined): Promise<void>;
}

/** `absence` is the answer while nothing is behind it. */
export async function openFront(port: number, setting: string, absence: string): Promise<Front> {
    let target: Target | undefined;
    const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
        if (target === undefined) sendJson(response, 503, { status: 'Error', message: absence });
        else target.forward(request, response);
    });
    const listener = await listenOn(server, port, '127.0.0.1', setting);
    return {
        ...listener,
        async switchTo(url) {
            const earlier = target;
            target = url === undefined ? undefined : new Target(url);
            await earlier?.retire();
        },
    };
}
