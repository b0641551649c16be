import { AsyncLocalStorage } from 'node:async_hooks';
import type { Operation } from '../effects/define';
import type { StandIn } from '../runtime/host';
import { EffectCall } from '../runtime/running/call';

/** Whose request it is. */
export interface Asker {
    readonly effect: string;
    /** The job of which it is a step, or else the node. */
    readonly within: string;
}

const asking = new AsyncLocalStorage<Asker>();

/** For a stand-in, while it answers. Undefined for a request of hand-written code. */
export function currentAsker(): Asker | undefined {
    return asking.getStore();
}

/** An effect in an offline run. One that does more than send requests is answered by `standIn`. */
export function performOffline(effect: string, operation: Operation, standIn: StandIn): Operation['perform'] {
    return (call) => {
        const delivery = call instanceof EffectCall ? call.execution.delivery : undefined;
        const within = delivery?.step?.place?.split('\n')[0] ?? delivery?.node ?? effect;
        return asking.run({ effect, within }, () =>
            operation.usesOnlySend === true ? operation.perform(call) : standIn(operation.preview?.(call) ?? {}),
        );
    };
}
