import { hasCode } from '../../base/errors';
import { type Brought, type Callback, type CallbackResponse, type Meaning, type Refusal, refusal } from '../../effects/receive/receiver';
import { addDuration } from '../../language/expression/date-time';
import { stringifyJson, toText } from '../../language/json';
import { type FullWait, insertion, type Wait, type WaitChange } from '../../store/waits';
import { digest } from '../call';
import type { Delivery } from '../delivery';
import { checkMessageSize } from '../message';
import { localFlag, type Platform, type WaitContext } from './context';
import { CallbackEvents } from './events';
import { isRightKey } from './keys';
import { messageIn, withFields } from './message';
import { dropExpired } from './retention';
import type { Station } from './station';
import { isParked, LONGEST_CASE_ID, newWait, randomKey, settling, withNotes } from './transitions';

const EMPTY: CallbackResponse = { contentType: 'text/plain; charset=utf-8', body: '' };

function notYet(): Refusal {
    return refusal(409, 'case', 'The case is not waiting here. It may not have reached this node yet.', { 'retry-after': '5' });
}

/** One callback, from its key to the write that makes it durable. It throws a `Refusal` when nothing is stored. */
export class Intake {
    private readonly address: string;
    private brought: Brought | undefined;
    /** Processes run once, however often the write loses a race. */
    private prepared: { meaning: Meaning; response: CallbackResponse } | undefined;

    public constructor(
        private readonly context: WaitContext,
        private readonly platform: Platform,
        private readonly station: Station,
        private readonly app: string,
        private readonly callback: Callback,
    ) {
        this.address = station.address(localFlag(context), callback.caseId);
    }

    public async run(): Promise<CallbackResponse> {
        const { rows } = this.context;
        const { read } = this.callback;
        for (;;) {
            // A stranger's request must not be what creates the store.
            const hasStore = await rows.database.exists();
            const live = hasStore ? await rows.live(this.address) : undefined;
            const known = live ?? (hasStore ? await rows.latest(this.address) : undefined);
            if (live === undefined && (known?.state === 'open' || known?.state === 'early')) continue;
            if (live?.state === 'early' && live.deadline <= Date.now()) {
                await dropExpired(this.context, live);
                continue;
            }
            this.admit(known);
            if (read === undefined) return known?.state === 'open' ? EMPTY : Promise.reject(notYet());

            const brought = (this.brought ??= read());
            const wait = live ?? this.earlyWait();
            const { meaning, response } = (this.prepared ??= await this.prepare(wait, brought));
            const change = this.changeFor(wait, meaning, brought.isFinal);
            if (!(live ? await rows.change(live, change) : await rows.apply(insertion({ ...wait, ...change })))) continue;
            if (brought.isFinal && isParked(wait)) this.context.wake();
            return response;
        }
    }

    private admit(wait: Wait | undefined): void {
        const { station, callback } = this;
        // The URL that was handed out stays good when the node moves to another app.
        if (![station.receiver.terms.app, wait?.app].some((app) => app?.toLowerCase() === this.app.toLowerCase())) throw unknownNode();
        const isKeylessCheck = callback.read === undefined && callback.key === undefined;
        const isRight = isKeylessCheck || isRightKey(station, wait, callback.key);
        if (isRight === false) throw refusal(403, 'key', callback.key ? 'The key is wrong.' : 'The key is missing.');
        if (wait === undefined) {
            if (isRight === undefined) throw notYet();
        } else if (wait.ending === 'timeout' || (wait.ending === null && wait.deadline <= Date.now())) {
            throw refusal(409, 'case', 'The case no longer waits: its deadline has passed.');
        } else if (wait.ending === 'unstarted' || wait.ending === 'cancelled') {
            if (wait.ending === 'unstarted') this.context.host.log.warn('A callback came after its starting call had failed.', { node: wait.node, caseId: wait.caseId, wait: wait.key });
            throw refusal(409, 'case', 'The case no longer waits: it has been given up.');
        } else if (wait.ending !== null) throw refusal(409, 'case', 'The case is already done with this wait.');
    }

    private earlyWait(): FullWait {
        const { station, address, context } = this;
        const { acceptEarly, app } = station.receiver.terms;
        const { caseId } = this.callback;
        if (acceptEarly === undefined || station.hasOwnUrls || caseId.length > LONGEST_CASE_ID) throw notYet();
        const deadline = addDuration(Date.now(), acceptEarly);
        const headers = JSON.stringify({ 'correlation-id': caseId });
        return newWait({ key: randomKey(), state: 'early', address, node: station.id, app, caseId, isLocal: localFlag(context), deadline, headers });
    }

    /** Both events come before the write, so that a process which fails leaves nothing stored. */
    private async prepare(wait: FullWait, { content, isFinal }: Brought): Promise<NonNullable<Intake['prepared']>> {
        const { context, station } = this;
        const { receiver } = station;
        const deliveryOf = (body: string): Delivery => this.platform.deliveryOf(station.id, JSON.parse(wait.headers) as Record<string, unknown>, body);
        const attachment = context.pipelines.around(station.id);
        const round = wait.state === 'early' ? '' : `${wait.key} ${wait.openedAt}`;
        const events = attachment && new CallbackEvents(attachment, deliveryOf(wait.body), digest(wait.address, round, Number(isFinal), stringifyJson(content)), context.host);

        const meaning = receiver.interpret(events ? await events.raise('EventReceived', content) : content);
        let response = EMPTY;
        if (receiver.respond !== undefined || events !== undefined) {
            const message = messageIn({ ...wait, ...this.changeFor(wait, meaning, isFinal) }, receiver);
            response = receiver.respond?.(await station.callFor(deliveryOf(message))) ?? EMPTY;
        }
        const body = events ? toText(await events.raise('EventProcessed', response.body)) : response.body;
        const becameJson = response === EMPTY && body !== '';
        return { meaning, response: { contentType: becameJson ? 'application/json; charset=utf-8' : response.contentType, body } };
    }

    private changeFor(wait: FullWait, { fields, note, failed }: Meaning, isFinal: boolean): WaitChange {
        const { receiver } = this.station;
        const data = withFields(wait.data, stringifyJson(fields), receiver);
        const notes = withNotes(wait, note);
        try {
            const { limits } = this.context.host.settings;
            // Merging a large message only to measure it is spared when the parts together surely fit.
            const mayOverflow = ((wait.message ?? wait.body).length + data.length) * 3 > limits.messageBytes;
            if (mayOverflow) checkMessageSize(messageIn({ ...wait, data }, receiver), limits);
        } catch (error) {
            throw hasCode(error, 'value') ? refusal(413, 'body', error.message) : error;
        }
        if (!isFinal) return { data, notes };
        const ending = failed === true ? 'error' : 'callback';
        return { data, notes, ...(wait.state === 'early' ? { ending } : settling(wait, ending)) };
    }
}

export function unknownNode(): Refusal {
    return refusal(404, 'path', 'No node waits for callbacks at this URL.');
}
