import { digest } from '../../base/digest';
import {
    type Brought,
    type Callback,
    type CallbackResponse,
    type Pages,
    Refusal,
    refusal,
} from '../../effects/receive/receiver';
import { isFixedKey } from '../../effects/receive/terms';
import { addDuration } from '../../language/expression/date-time';
import { stringifyJson } from '../../language/json';
import type { Scope } from '../../language/scope';
import { RETRY_WINDOW_MS } from '../../store/retention';
import type { Entry, EntryChange } from '../../store/types';
import { type Ending, type FullWait, lastCallbackKey, type Wait } from '../../store/waits';
import { replaying } from '../steps/execute';
import { CallbackChange, EMPTY_RESPONSE, type Written } from './callback-change';
import { findComments } from './comments';
import { localFlag, type WaitContext } from './context';
import { isRightKey } from './keys';
import { headersIn } from './message';
import { dropExpired } from './retention';
import { isParked, MAX_CASE_ID, newWait, randomKey } from './transitions';
import type { WaitingNode } from './waiting-node';

const ALREADY_DONE = 'The case is already done with this wait.';

function notYet(detail = 'The case is not waiting here. It may not have reached this node yet.'): Refusal {
    return refusal(409, 'case', detail, { 'retry-after': '5' });
}

function hasEnded({ ending, deadline }: Wait): boolean {
    return ending !== null || deadline <= Date.now();
}

function pageEndingOf(ending: Ending | null): Parameters<Pages['ended']>[0] {
    if (ending === null || ending === 'timeout') return 'expired';
    return ending === 'cancelled' || ending === 'unstarted' ? 'withdrawn' : 'answered';
}

function written({ content, isFinal }: Brought): Written {
    return { content, isFinal, json: stringifyJson(content) };
}

function fingerprintOf({ json, isFinal }: Written): string {
    return digest(Number(isFinal), json);
}

/** One callback, from its key to the write that makes it durable. It throws a `Refusal` when nothing is stored. */
export class CallbackHandler {
    private readonly address: string;
    private brought: Written | undefined;
    private accepted: CallbackChange | undefined;
    /** The fingerprint of the last callback that ended a wait at this address, as first and as last read. */
    private seen: { readonly first?: Entry; readonly last?: Entry } | undefined;

    public constructor(
        private readonly context: WaitContext,
        private readonly waiting: WaitingNode,
        private readonly app: string,
        private readonly callback: Callback,
    ) {
        this.address = waiting.address(localFlag(context), callback.caseId);
    }

    public async run(): Promise<CallbackResponse> {
        const { rows, host } = this.context;
        const { read, confirm, pages } = this.callback;
        for (;;) {
            // A stranger's request must not be what creates the store.
            const hasStore = await host.store.exists();
            // Before the waits, so that the write loses to any callback that has ended one since they were read.
            if (read !== undefined && !this.waiting.hasOwnUrls) {
                const last = hasStore ? await host.entries.get(lastCallbackKey(this.address)) : undefined;
                this.seen = { first: this.seen === undefined ? last : this.seen.first, last };
            }
            const live = hasStore ? await rows.live(this.address) : undefined;
            const known = live ?? (hasStore ? await rows.latest(this.address) : undefined);
            if (live === undefined && (known?.state === 'open' || known?.state === 'early')) continue;
            if (live?.state === 'early' && live.deadline <= Date.now()) {
                await dropExpired(this.context, live);
                continue;
            }
            this.admit(known);
            if (known !== undefined && hasEnded(known)) await this.admitForNextWait(known);
            let response: CallbackResponse | undefined;
            if (confirm !== undefined || pages !== undefined) {
                if (live?.state !== 'open') throw notYet();
                response = await this.takeWithMessage(live);
            } else if (read === undefined) {
                return known?.state === 'open' ? EMPTY_RESPONSE : Promise.reject(notYet());
            } else response = await this.take(live, read);
            if (response !== undefined) return response;
        }
    }

    /** Undefined when the wait must be read again. */
    private async take(live: FullWait | undefined, read: () => Brought): Promise<CallbackResponse | undefined> {
        const { context, waiting } = this;
        const brought = (this.brought ??= written(read()));
        const wait = live ?? this.earlyWait();
        const ending = brought.isFinal && !waiting.hasOwnUrls ? this.endingEntry(brought) : undefined;
        const accepted = (this.accepted ??= await CallbackChange.prepare(context, waiting, wait, brought));
        const { isCopy, entry = ending } = brought.isFinal
            ? {}
            : await findComments(context.host.entries, waiting.receiver, wait, accepted.fields, fingerprintOf(brought));
        if (!(await context.rows.receive(wait, live === undefined, accepted.changeFor(wait, isCopy), entry)))
            return undefined;
        if (brought.isFinal && isParked(wait)) context.wake();
        await accepted.afterStoring();
        return accepted.response;
    }

    /** It throws when a copy has overtaken this callback, which would otherwise end the case's next wait. */
    private endingEntry(brought: Written): EntryChange {
        const [{ first, last } = {}, value] = [this.seen, fingerprintOf(brought)];
        if (last?.value === value && last.version !== first?.version) throw refusal(409, 'case', ALREADY_DONE);
        return { key: lastCallbackKey(this.address), value, version: last?.version, keepMs: RETRY_WINDOW_MS };
    }

    /** As `take`, for a callback whose check or whose page reads the waiting message. */
    private async takeWithMessage(wait: FullWait): Promise<CallbackResponse | undefined> {
        const { read, confirm, pages } = this.callback;
        const scope = await this.scopeOf(wait);
        const round = digest(wait.key, wait.openedAt);
        if (read === undefined) return pages?.form(scope, round, []) ?? EMPTY_RESPONSE;
        // Nothing may fail after the write, or the person would be told that nothing is saved.
        const saved = pages?.saved(scope);
        try {
            if (confirm?.(scope, round) === false) return EMPTY_RESPONSE;
            const response = await this.take(wait, read);
            return response && (saved ?? response);
        } catch (error) {
            if (pages === undefined || !(error instanceof Refusal)) throw error;
            throw new Refusal(error.status, error.problems, error.headers, pages.form(scope, round, error.problems));
        }
    }

    private async scopeOf(wait: FullWait): Promise<Scope> {
        const { context, waiting } = this;
        const message = { body: wait.message ?? wait.body, headers: headersIn(wait) };
        const delivery = context.platform?.deliveryOf(waiting.id, message.headers);
        if (delivery === undefined) throw notYet();
        return replaying(context.host, delivery, (execution) => waiting.callFor(execution, message));
    }

    private admit(wait: Wait | undefined): void {
        const { waiting, callback } = this;
        const { app: ownApp, key } = waiting.receiver.terms;
        // The URL that was handed out stays good when the node moves to another app.
        if (![ownApp, wait?.app].some((app) => app?.toLowerCase() === this.app.toLowerCase())) throw unknownNode();
        const isKeylessCheck = callback.read === undefined && callback.key === undefined;
        const isRight = isKeylessCheck || isRightKey(waiting, wait, callback.key);
        if (isRight === true) return;
        // The case's next wait may have another key.
        const mayBeNext = wait && hasEnded(wait) && !waiting.hasOwnUrls && key !== undefined && !isFixedKey(key);
        if (isRight === undefined || mayBeNext) throw notYet();
        throw refusal(403, 'key', callback.key ? 'The key is wrong.' : 'The key is missing.');
    }

    /**
     * A case may come to the node again, so only a copy of the callback that ended its wait is surely of no use.
     * It returns for one that may be kept. After a deadline or an operator, it is more likely late than early.
     */
    private async admitForNextWait({ ending, state, node, caseId, key }: Wait): Promise<void> {
        const { host } = this.context;
        const { read, pages } = this.callback;
        if (ending === 'unstarted' && (read !== undefined || pages === undefined))
            host.log.warn('A callback came after its starting call had failed.', { node, caseId, wait: key });
        if (pages !== undefined) throw new Refusal(409, [], {}, pages.ended(pageEndingOf(ending)));
        if (ending === 'unstarted' || ending === 'cancelled')
            throw refusal(409, 'case', 'The case no longer waits: it has been given up.');
        const isLate = ending === 'timeout' || ending === null;
        const cause = isLate ? 'The case no longer waits: its deadline has passed.' : ALREADY_DONE;
        if (read === undefined || this.waiting.hasOwnUrls) throw refusal(409, 'case', cause);
        if (ending === 'callback') {
            const last = (await host.entries.get(lastCallbackKey(this.address)))?.value;
            if (last === fingerprintOf((this.brought ??= written(read())))) throw refusal(409, 'case', cause);
            if (last !== undefined && state !== 'early') return;
        }
        throw notYet(`${cause} It may yet wait here again.`);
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
