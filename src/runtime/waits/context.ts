import { EffectError } from '../../base/errors';
import type { StartNode } from '../../effects/receive/receiver';
import type { WaitRows } from '../../store/waits';
import type { Host } from '../host';
import type { Pipelines } from '../pipelines';
import type { Delivery } from '../steps/delivery';
import type { WaitingNode } from './waiting-node';

export const OFFLINE_URL = 'http://callbacks.invalid';

/** What a running worker adds to the configuration. */
export interface Platform {
    /** Whether the waits are those of a trial run. */
    readonly isLocal: boolean;
    /** Where the callback server listens, once it does. */
    url: string | undefined;
    /** A stored message, as if it had just reached `node`. */
    deliveryOf(node: string, headers: Record<string, unknown>): Delivery;
    /** Starts a run that carries `token`. It rejects when the platform has not taken it. */
    startRun(start: StartNode, token: string, headers: Record<string, unknown>): Promise<void>;
}

/** What the parts of one runtime's waits share. */
export interface WaitContext {
    readonly host: Host;
    readonly rows: WaitRows;
    readonly pipelines: Pipelines;
    /** The waiting nodes, by their id in lower case. */
    readonly waitingNodes: ReadonlyMap<string, WaitingNode>;
    platform: Platform | undefined;
    /** True where no topology runs, so nothing could resume a message. */
    alwaysPolls: boolean;
    /** Says that a message is ready to resume. */
    wake: () => void;
}

export function resumeOf(context: WaitContext, { receiver }: WaitingNode, delivery?: Delivery): StartNode | undefined {
    return context.alwaysPolls || delivery?.step?.polls === true ? undefined : receiver.terms.resume;
}

/** The base of the URL that a starting call hands out. */
export function publicBase({ host, platform }: WaitContext): string {
    const base =
        host.settings.callbackUrl ??
        (platform?.isLocal ? platform.url : undefined) ??
        (host.offline ? OFFLINE_URL : undefined);
    if (base !== undefined) return base;
    const needed = "CALLBACK_URL, the callback server's URL as callers see it";
    throw new EffectError('configuration', `$(callbackUrl) needs ${needed}. Nothing was sent.`);
}

export function localFlag({ platform }: WaitContext): number {
    return Number(platform?.isLocal ?? false);
}
