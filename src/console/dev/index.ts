import { messageOf } from '../../base/errors';
import type { Log } from '../../base/log';
import { readSettings } from '../../base/settings';
import { findConnectorFiles } from '../../config/files';
import { errorsIn, formatProblems, type Problem, ProblemsError } from '../../config/problems';
import type { ValueRecord } from '../../language/value';
import { Runner } from '../../topology/runner/runner';
import { startLocalServices } from '../../topology/runner/services';
import { startConsole } from '../server';
import type { DevView } from '../views';
import { EnvironmentFile } from './environment';
import { openFront } from './front';
import { heldIn } from './held';
import { Jobs } from './jobs';
import { type DevParts, devRoutes } from './routes';
import { Runs } from './runs';
import { sampleRoutes } from './samples';
import { Topologies } from './topologies';
import { Trials } from './trials';
import { keepChecking, Watch } from './watch';
import { Workers } from './workers';

export interface DevOptions {
    readonly connectors: string;
    readonly topologies: string;
    /** They stand in for every user's install of an application. */
    readonly settings?: ValueRecord;
    readonly environmentFile: string;
    /** It is changed in place when `environmentFile` changes. */
    readonly environment: Record<string, string | undefined>;
    /** Gets the result of each load, as text for a person. */
    readonly tell: (text: string) => void;
    readonly writeLog?: (line: string) => void;
}

export interface Dev {
    readonly consoleUrl: string;
    readonly workerUrl: string;
    readonly callbackUrl: string;
    readonly startingPointUrl: string;
    readonly triggerUrls: readonly string[];
    readonly log: Log;
    close(): Promise<void>;
}

const DEFAULT_CONSOLE_PORT = 8082;

/** Loads what has changed, and remembers what is wrong with it. */
class Reloader {
    private readonly configuration: Watch;
    private readonly diagrams: Watch;
    private readonly environmentFile: EnvironmentFile;
    private configurationProblems: readonly Problem[] = [];
    private revision = 0;
    private hasLoaded = false;

    public constructor(
        private readonly options: DevOptions,
        private readonly parts: DevParts,
    ) {
        this.configuration = new Watch([options.connectors, options.environmentFile]);
        this.diagrams = new Watch([options.topologies]);
        this.environmentFile = new EnvironmentFile(options.environmentFile, options.environment);
    }

    private get problems(): Problem[] {
        return [...this.configurationProblems, ...this.parts.topologies.problems];
    }

    /** What runs although the saved files have mistakes. */
    private get running(): string {
        const { stopped } = this.parts.topologies;
        if (!this.hasLoaded) return 'Nothing runs until they are mended.';
        if (stopped.length === 0) return 'The last good version keeps running.';
        return `Until they are mended, ${stopped.map((name) => `"${name}"`).join(', ')} cannot run. The rest keeps running.`;
    }

    public view(): DevView {
        const problems = this.problems.map(({ severity, file, line, column, message }) => ({
            severity,
            message,
            place: file && `${file}:${line}:${column}`,
        }));
        return { revision: this.revision, problems, running: this.running, held: heldIn(this.parts.runner).length };
    }

    /** With a mistake the worker starts empty, so that the console can show it. */
    public async begin(): Promise<void> {
        const isLoaded = await this.loadConfiguration();
        if (!isLoaded) await this.parts.workers.load([]);
        this.finish(isLoaded);
    }

    public async check(): Promise<void> {
        const [configuration, diagrams] = [this.configuration.hasChanged(), this.diagrams.hasChanged()];
        if (!configuration && !diagrams) return;
        if (configuration) await this.loadConfiguration();
        const isLoaded = errorsIn(this.configurationProblems).length === 0;
        this.finish(isLoaded);
        this.options.tell(errorsIn(this.problems).length === 0 ? 'Reloaded.' : this.running);
    }

    private async loadConfiguration(): Promise<boolean> {
        const { connectors } = this.options;
        const { workers } = this.parts;
        try {
            this.environmentFile.reload();
            await workers.load(connectors);
            this.configurationProblems = workers.runtime.problems;
            this.hasLoaded = true;
            return true;
        } catch (error) {
            const whole: Problem = {
                severity: 'error',
                file: '',
                line: 1,
                column: 1,
                message: messageOf(error),
            };
            this.configurationProblems = error instanceof ProblemsError ? error.problems : [whole];
            return false;
        }
    }

    /** Topologies wait for a good configuration, or each node that it lacks would be reported as well. */
    private finish(isLoaded: boolean): void {
        const { workers, topologies, runner } = this.parts;
        if (isLoaded) topologies.reload(workers.runtime);
        runner.replaceTopologies(topologies.good);
        this.revision++;
        if (this.problems.length > 0) this.options.tell(workers.secrets.mask(formatProblems(this.problems)));
    }
}

/** A worker, the local runner, the callback server and the console, all on loopback. */
export async function startDev(options: DevOptions): Promise<Dev> {
    const { connectors, environment, writeLog } = options;
    const { appPort, callbackPort, consolePort = DEFAULT_CONSOLE_PORT } = readSettings(environment);
    // A wrong path is not something that saving a file would mend.
    findConnectorFiles([connectors]);
    const closers: (() => unknown)[] = [];
    const keep = <Part extends { close(): unknown }>(part: Part): Part => (closers.push(() => part.close()), part);
    const close = async (): Promise<void> => {
        for (const closer of closers.splice(0).reverse()) await closer();
    };
    try {
        const services = keep(await startLocalServices());
        const front = keep(await openFront(appPort, 'APP_PORT', 'The worker is not running.'));
        const callbackFront = keep(await openFront(callbackPort, 'CALLBACK_PORT', 'No node waits for callbacks.'));
        const jobs = new Jobs();
        const observe: Trials['observe'] = (seen) => {
            // The console shows no key, and the mail with the link may go to someone else.
            if (seen.type === 'wait' && seen.isFormLink)
                options.tell(`${seen.node} waits at the form ${seen.callbackUrl}`);
            trials.observe(seen);
            jobs.observe(seen);
        };
        const workers = keep(
            new Workers({ front, callbackFront, environment, overrides: services.environment, observe, writeLog }),
        );
        const trials = keep(new Trials(workers, front.url));
        const topologies = new Topologies(options.topologies, services.url);
        const runs = new Runs(workers.secrets, topologies);
        const runner = keep(
            new Runner({
                workerUrl: front.url,
                topologies: [],
                shortenDelays: true,
                onEvent: (event) => runs.note(event),
            }),
        );
        const parts = { workers, runner, runs, trials, topologies };
        const reloader = new Reloader(options, parts);
        await reloader.begin();
        if (options.settings !== undefined) workers.addSettings(options.settings);
        services.attach(runner);
        const routes = { ...devRoutes(parts), ...sampleRoutes(workers, callbackFront.url) };
        const dev = { routes, jobs, startsBefore: topologies.startsBefore, view: () => reloader.view() };
        const site = keep(
            await startConsole({ runtime: () => workers.runtime, port: consolePort, host: '127.0.0.1', dev }),
        );
        closers.push(keepChecking(() => reloader.check().catch((error: unknown) => options.tell(messageOf(error)))));
        return {
            consoleUrl: site.url,
            workerUrl: front.url,
            callbackUrl: callbackFront.url,
            startingPointUrl: services.url,
            triggerUrls: [...workers.runtime.summaries.values()].flatMap(({ trigger }) => trigger?.url ?? []),
            log: workers.runtime.host.log,
            close,
        };
    } catch (error) {
        await close();
        throw error;
    }
}
