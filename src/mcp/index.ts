import { Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { EffectError } from '../base/errors';
import { closeOnSignals } from '../base/signals';
import { formatProblem } from '../config/problems';
import { maskWrittenCredentials } from '../describing/written';
import type { ValueRecord } from '../language/value';
import { loadRuntime, type Runtime } from '../loading/load';
import { checkStoreDriver } from '../loading/store-need';
import { DirectCaller } from '../orchesty/direct';
import type { HttpOptions } from './http';
import { Toolbox } from './toolbox';

export interface McpOptions {
    readonly connectors: string;
    readonly user: string;
    /** Stands in for the user's install of every application. */
    readonly settings?: ValueRecord;
    /** Default: standard input and output. */
    readonly http?: HttpOptions;
}

/** Gives the stream for the protocol. What a module prints goes to stderr from now on. */
function takeStandardOutput(): Writable {
    const write = process.stdout.write.bind(process.stdout);
    process.stdout.write = process.stderr.write.bind(process.stderr);
    // A client that is gone must not end the process while a write is under way.
    for (const stream of [process.stdout, process.stderr])
        stream.removeAllListeners('error').on('error', () => undefined);
    return new Writable({ write: (chunk: Buffer, _, done) => void write(chunk, () => done()) }).setMaxListeners(0);
}

/** Resolves when the client has gone, and every answer is written. */
async function serveStdio(toolbox: Toolbox, { host }: Runtime, output: Writable): Promise<void> {
    const transport = new StdioServerTransport(process.stdin, output, {
        maxBufferSize: host.settings.limits.messageBytes,
    });
    const ended = new Promise<void>((resolve) => {
        process.stdin.once('end', resolve);
        transport.onclose = (): void => {
            host.log.error('The client sent a line that is over MAX_MESSAGE_BYTES.');
            process.exitCode = 1;
            resolve();
        };
    });
    await toolbox.connect(transport);
    await ended;
    // The last line's call starts a moment after it is read.
    await nextTurn();
    await toolbox.stop();
    await nextTurn();
    await new Promise((resolve) => output.end(resolve));
}

/** Serves the configured tools until standard input ends, or over HTTP until a signal comes. */
export async function serveTools({ connectors, user, settings, http }: McpOptions): Promise<void> {
    const output = takeStandardOutput();
    const runtime = loadRuntime({ connectors, ignoresWatermarks: true });
    const { host, tools } = runtime;
    const caller = new DirectCaller(runtime, undefined, { paces: true });
    try {
        if (tools.length === 0) {
            const fix = 'Name them in the configuration, as in "mcp": { "tools": ["crm.*"] }.';
            throw new EffectError('configuration', `No node is a tool. ${fix}`);
        }
        checkStoreDriver(runtime);
        maskWrittenCredentials(runtime);
        if (http !== undefined) host.secrets.add(http.token);
        for (const warning of runtime.problems) host.log.warn(formatProblem(warning));
        if (settings !== undefined) runtime.applications.useSettings(settings);
        const toolbox = new Toolbox(runtime, caller, user);
        const listener = http && (await (require('./http') as typeof import('./http')).serveHttp(toolbox, host, http));
        closeOnSignals(async () => {
            await Promise.all([toolbox.stop(), listener?.close()]);
            await caller.close();
        }, host.log);
        const place = listener === undefined ? 'standard input' : `${listener.url}/mcp`;
        host.log.info(`The MCP server listens on ${place}.`, { port: listener?.port, tools: tools.length });
        // A hand-written application may log through the SDK, which writes straight to standard output.
        await caller.withSdkRedirected(() =>
            listener ? new Promise(() => undefined) : serveStdio(toolbox, runtime, output),
        );
    } finally {
        await caller.close();
    }
}
