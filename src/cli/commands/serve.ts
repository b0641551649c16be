import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { EffectError } from '../../base/errors';
import { closeOnSignals } from '../../base/signals';
import type { Listener } from '../../http/inbound';
import type { Worker } from '../../orchesty/worker';
import { connectorsOf, tellWarnings, warnOfShortToken } from '../common';

export function declare(program: Command): void {
    program
        .command('serve')
        .description('run the worker that Orchesty calls, and the callback server')
        .action((_options, command: Command) => serve(connectorsOf(command)));
}

async function serve(connectors: string): Promise<void> {
    const { readSettings } = require('../../base/settings') as typeof import('../../base/settings');
    const { consolePort, consoleToken } = readSettings(process.env);
    if (consolePort !== undefined && consoleToken === undefined) {
        throw new EffectError(
            'configuration',
            'CONSOLE_PORT needs CONSOLE_TOKEN: the console shows messages and ends waits.',
        );
    }
    const { startWorker } = require('../../orchesty/worker') as typeof import('../../orchesty/worker');
    const worker = await startWorker({ connectors });
    // V8 takes a page's rows for long-lived and makes them in the old generation, which costs a long read a third more.
    setFlagsFromString('--no-allocation-site-pretenuring');
    const { host, nodes } = worker.runtime;
    tellWarnings(worker.runtime);
    const site = consolePort === undefined ? undefined : await serveConsole(worker, consolePort);
    closeOnSignals(async () => {
        await site?.close();
        await worker.close();
    }, host.log);
    const fields = { port: worker.port, nodes: nodes.size, callbacks: worker.callbackUrl, consolePort: site?.port };
    host.log.info(`The worker listens on port ${worker.port}.`, fields);
}

async function serveConsole(worker: Worker, port: number): Promise<Listener> {
    const { startConsole } = require('../../console/server') as typeof import('../../console/server');
    const { settings, log } = worker.runtime.host;
    warnOfShortToken('CONSOLE_TOKEN', settings.consoleToken ?? '', log.warn);
    try {
        return await startConsole({ runtime: () => worker.runtime, port, host: settings.appHost });
    } catch (error) {
        await worker.close();
        throw error;
    }
}
