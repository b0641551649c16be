import type { Command } from 'commander';
import { closeOnSignals } from '../../base/signals';
import { connectorsOf, tellWarnings } from '../common';

export function declare(program: Command): void {
    program
        .command('serve')
        .description('run the worker that Orchesty calls, and the callback server')
        .action((_options, command: Command) => serve(connectorsOf(command)));
}

async function serve(connectors: string): Promise<void> {
    const { startWorker } = require('../../orchesty/worker') as typeof import('../../orchesty/worker');
    const worker = await startWorker({ connectors });
    const { host, nodes } = worker.runtime;
    tellWarnings(worker.runtime);
    closeOnSignals(() => worker.close(), host.log);
    host.log.info(`The worker listens on port ${worker.port}.`, { port: worker.port, nodes: nodes.size, callbacks: worker.callbackUrl });
}
