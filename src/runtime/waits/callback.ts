import {
    type Brought,
    type Callback,
    type CallbackResponse,
    type Refusal,
    refusal,
} from '../../effects/receive/receiver';
import { addDuration } from '../../language/expression/date-time';
import type { FullWait, Wait } from '../../store/waits';
import { EMPTY_RESPONSE, CallbackChange } from './callback-change';
import { localFlag, type WaitContext } from './context';
import { isRightKey } from './keys';
import { dropExpired } from './retention';
import { isParked, MAX_CASE_ID, newWait, randomKey } from './transitions';
import type { WaitingNode } from './waiting-node';

function notYet(): Refusal {
    return refusal(409, 'case', 'The case is not waiting here. It may not have reached this node yet.', {
        'retry-after': '5',
    });
}

/** One callback, from its key to the write that makes it durable. It throws a `Refusal` when nothing is stored. */
export class CallbackHandler {
    private readonly address: string;
    private brought: Brought | undefined;
    private accepted: CallbackChange | undefined;

    public constructor(
        private readonly context: WaitContext,
        private readonly waiting: WaitingNode,
        private readonly app: string,
        private readonly callback: Callback,
    ) {
        this.address = waiting.address(localFlag(context), callback.caseId);
    }

    public async run(): Promise<CallbackResponse> {
        const { rows } = this.context;
        const { read } = this.callback;
        for (;;) {
            // A stranger's request must not be what creates the store.
            const hasStore = await this.context.host.store.exists();
            const live = hasStore ? await rows.live(this.address) : undefined;
            const known = live ?? (hasStore ? await rows.latest(this.address) : undefined);
            if (live === undefined && (known?.state === 'open' || known?.state === 'early')) continue;
            if (live?.state === 'early' && live.deadline <= Date.now()) {
                await dropExpired(this.context, live);
                continue;
            }
            this.admit(known);
            if (read === undefined) return known?.state === 'open' ? EMPTY_RESPONSE : Promise.reject(notYet());

            const brought = (this.brought ??= read());
            const wait = live ?? this.earlyWait();
            const accepted = (this.accepted ??= await CallbackChange.prepare(
                this.context,
                this.waiting,
                wait,
                brought,
            ));
            const change = accepted.changeFor(wait);
            if (!(live ? await rows.change(live, change) : await rows.insert({ ...wait, ...change }))) continue;
            if (brought.isFinal && isParked(wait)) this.context.wake();
            return accepted.response;
        }
    }

    private admit(wait: Wait | undefined): void {
        const { waiting, callback } = this;
        // The URL that was handed out stays good when the node moves to another app.
        if (![waiting.receiver.terms.app, wait?.app].some((app) => app?.toLowerCase() === this.app.toLowerCase()))
            throw unknownNode();
        const isKeylessCheck = callback.read === undefined && callback.key === undefined;
        const isRight = isKeylessCheck || isRightKey(waiting, wait, callback.key);
        if (isRight === false) throw refusal(403, 'key', callback.key ? 'The key is wrong.' : 'The key is missing.');
        if (wait === undefined) {
            if (isRight === undefined) throw notYet();
        } else if (wait.ending === 'timeout' || (wait.ending === null && wait.deadline <= Date.now())) {
            throw refusal(409, 'case', 'The case no longer waits: its deadline has passed.');
        } else if (wait.ending === 'unstarted' || wait.ending === 'cancelled') {
            if (wait.ending === 'unstarted')
                this.context.host.log.warn('A callback came after its starting call had failed.', {
                    node: wait.node,
                    caseId: wait.caseId,
                    wait: wait.key,
                });
            throw refusal(409, 'case', 'The case no longer waits: it has been given up.');
        } else if (wait.ending !== null) throw refusal(409, 'case', 'The case is already done with this wait.');
    }

    private earlyWait(): FullWait {
        const { waiting, address, context } = this;
        const { acceptEarly, app } = waiting.receiver.terms;
        const { caseId } = this.callback;
        if (acceptEarly === undefined || waiting.hasOwnUrls || caseId.length > MAX_CASE_ID) throw notYet();
        const deadline = addDuration(Date.now(), acceptEarly);
        const headers = JSON.stringify({ 'correlation-id': caseId });
        return newWait({
            key: randomKey(),
            state: 'early',
            address,
            node: waiting.id,
            app,
            caseId,
            isLocal: localFlag(context),
            deadline,
            headers,
        });
    }
}

export function unknownNode(): Refusal {
    return refusal(404, 'path', 'No node waits for callbacks at this URL.');
}
