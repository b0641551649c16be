import { type ChildProcess, execFile, spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, openSync, closeSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Pool } from 'undici';
import { type StandIns, startStandIns } from './stand-ins';

export const ROOT = join(__dirname, '../..');
export const CLI = join(ROOT, 'dist/cli/main.js');
const WORKERS = join(ROOT, 'bench/workers');
export const EFFECTS = join(WORKERS, 'effects.yaml');

const LONGEST_START_MS = 60_000;
/** In a worker's arguments, it stands for its port. */
const PORT = '<port>';

export interface Usage {
    /** Microseconds since the process began. */
    cpu: number;
    rss: number;
    heapUsed: number;
    /** Both since `watch`. */
    peakRss: number;
    longestPauseMs: number;
}

export async function freePort(): Promise<number> {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    await once(server.close(), 'close');
    return port;
}

function isOpen(port: number): Promise<boolean> {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').then(
        () => Boolean(socket.destroy()),
        () => false,
    );
}

/** A measured process, and the connections that play the bridge. */
export class Worker {
    public readonly url: string;
    public readonly bridge: Pool;
    public startMs = 0;

    public constructor(
        public readonly child: ChildProcess,
        port: number,
        public readonly callbackUrl: string,
        /** Whether it posts the `connectors` metric. */
        public readonly postsMetrics: boolean,
    ) {
        this.url = `http://127.0.0.1:${port}`;
        this.bridge = new Pool(this.url, { headersTimeout: 60_000 });
    }

    /** `collect` runs the garbage collector first. */
    public async usage(request: 'read' | 'collect' | 'watch' = 'read'): Promise<Usage> {
        this.child.send(request);
        return ((await once(this.child, 'message')) as [Usage])[0];
    }

    public async stop(): Promise<void> {
        await this.bridge.destroy();
        if (this.child.exitCode === null && this.child.kill()) await once(this.child, 'exit');
    }
}

/** The stand-ins, a scratch folder, and the workers that one group of cases starts. */
export class Bench {
    public readonly folder = mkdtempSync(join(tmpdir(), 'effects-bench-'));
    private readonly workers: Worker[] = [];

    private constructor(public readonly standIns: StandIns) {}

    public static async use<Result>(work: (bench: Bench) => Promise<Result>): Promise<Result> {
        const bench = new Bench(await startStandIns());
        try {
            return await work(bench);
        } finally {
            await Promise.all(bench.workers.map((worker) => worker.stop()));
            await bench.standIns.close();
            rmSync(bench.folder, { recursive: true });
        }
    }

    /** Gives the file's path. */
    public write(name: string, text: string): string {
        writeFileSync(join(this.folder, name), text);
        return join(this.folder, name);
    }

    public serve(connectors = EFFECTS, store?: string, environment?: object): Promise<Worker> {
        return this.start([CLI, 'serve', '--connectors', connectors], undefined, {
            EFFECTS_STORE: store,
            ...environment,
        });
    }

    /** `checkout` is another version of this project, built. */
    public release(checkout: string, connectors: string): Promise<Worker> {
        return this.start([resolve(checkout, 'dist/cli/main.js'), 'serve', '--connectors', connectors]);
    }

    public library(connectors = EFFECTS, store?: string): Promise<Worker> {
        return this.start([join(WORKERS, 'library.cjs'), connectors], undefined, { EFFECTS_STORE: store });
    }

    /** Without a token, it talks over the child's standard input and output. */
    public mcp(connectors: string, token?: string): Promise<Worker> {
        const args = [CLI, 'mcp', '--connectors', connectors, ...(token ? ['--port', PORT] : [])];
        return this.start(args, 'The MCP server listens', { MCP_TOKEN: token }, token === undefined);
    }

    /** Runs the command in the scratch folder. It rejects unless the exit code is 0. */
    public async command(args: string[], environment?: object): Promise<{ stdout: string; ms: number }> {
        const options = { cwd: this.folder, env: { ...this.standIns.environment, ...environment }, maxBuffer: 2 ** 30 };
        const startedAt = performance.now();
        const { stdout } = await promisify(execFile)(process.execPath, [CLI, ...args], options);
        return { stdout, ms: performance.now() - startedAt };
    }

    public stock(): Promise<Worker> {
        return this.start([join(WORKERS, 'stock.cjs')]);
    }

    public bare(): Promise<Worker> {
        return this.start([join(WORKERS, 'bare.cjs')]);
    }

    /** `installation` is a folder in which `npm install node-red@4` was run. */
    public async nodeRed(installation: string): Promise<Worker> {
        const settings = this.write(
            'settings.js',
            `module.exports = { uiHost: '127.0.0.1', uiPort: process.env.APP_PORT, httpAdminRoot: false,
                credentialSecret: false, flowFile: 'flows.json', telemetry: { enabled: false } };`,
        );
        copyFileSync(join(WORKERS, 'node-red.json'), join(this.folder, 'flows.json'));
        const program = resolve(installation, 'node_modules/node-red/red.js');
        return this.start([program, '--settings', settings, '--userDir', this.folder], 'Started flows');
    }

    /** An application of bench/workers on the packages in `installation`. */
    public peer(file: string, installation: string, environment?: object): Promise<Worker> {
        return this.start([join(WORKERS, file)], 'Listening', { INSTALLATION: resolve(installation), ...environment });
    }

    /** Each has a folder of its own for the default store, and logs to a file in it. A peer logs `peerIsReady`. */
    private async start(args: string[], peerIsReady?: string, environment?: object, isPiped = false): Promise<Worker> {
        const cwd = mkdtempSync(join(this.folder, 'worker-'));
        const [port, callbackPort] = await Promise.all([freePort(), freePort()]);
        const env = {
            ...this.standIns.environment,
            NODE_OPTIONS: process.env.WORKER_NODE_OPTIONS,
            ...environment,
            APP_HOST: '127.0.0.1',
            APP_PORT: String(port),
            CALLBACK_HOST: '127.0.0.1',
            CALLBACK_PORT: String(callbackPort),
        };
        const log = openSync(join(cwd, 'log'), 'w');
        const logged = () => readFileSync(join(cwd, 'log'), 'utf8');
        const startedAt = performance.now();
        const probe = ['--expose-gc', '--require', join(WORKERS, 'probe.cjs')];
        const stdio: StdioOptions = isPiped ? ['pipe', 'pipe', log, 'ipc'] : ['ignore', log, log, 'ipc'];
        const given = args.map((arg) => (arg === PORT ? String(port) : arg));
        const child = spawn(process.execPath, [...probe, ...given], { cwd, env, stdio });
        closeSync(log);
        const worker = new Worker(child, port, `http://127.0.0.1:${callbackPort}`, peerIsReady === undefined);
        this.workers.push(worker);
        while (!(peerIsReady === undefined ? await isOpen(port) : logged().includes(peerIsReady))) {
            const hasFailed = child.exitCode !== null || performance.now() - startedAt > LONGEST_START_MS;
            if (hasFailed) throw new Error(`${args.join(' ')} did not start:\n${logged()}`);
            await sleep(5);
        }
        worker.startMs = performance.now() - startedAt;
        return worker;
    }
}
