import { messageOf } from '../../base/errors';
import type { Log } from '../../base/log';
import { readSettings } from '../../base/settings';
import { findConnectorFiles } from '../../config/files';
import type { ValueRecord } from '../../language/value';
import { Runner } from '../../topology/runner/runner';
import { startLocalServices } from '../../topology/runner/services';
import { startConsole } from '../server';
import { openFront } from './front';
import { Jobs } from './jobs';
import { Reloader, type ReloadOptions } from './reloader';
import { devRoutes } from './routes';
import { Runs } from './runs';
import { sampleRoutes } from './samples';
import { Topologies } from './topologies';
import { Trials } from './trials';
import { keepChecking } from './watch';
import { Workers } from './workers';

export interface DevOptions extends ReloadOptions {
    /** They stand in for every user's install of an application. */
    readonly settings?: ValueRecord;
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
