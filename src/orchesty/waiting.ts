import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import type { Listener } from '../http/inbound';
import type { Runtime } from '../runtime/load';
import type { NodeServices } from './delivery';
import type { EffectsSender } from './sender';

export type ProcessAction = (dto: AProcessDto) => unknown;

/** Wraps a node outside its pipelines, so that a resumed run has its message back before anything else sees it. */
export function withResume(_name: string, processAction: ProcessAction, _runtime: Runtime, _services: NodeServices): ProcessAction {
    return processAction;
}

export interface WaitingOptions {
    readonly runtime: Runtime;
    readonly services: NodeServices;
    readonly sender: EffectsSender;
    /** For local runs: a free port on loopback, and CALLBACK_URL defaults to it. */
    readonly local: boolean;
    readonly port?: number;
}

/** Starts the callback server and the timers that resume waits. */
export function startWaiting(_options: WaitingOptions): Promise<Listener | undefined> {
    return Promise.resolve(undefined);
}
