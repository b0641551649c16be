import { hasCode } from '../../base/errors';
import { type Brought, type CallbackResponse, type Meaning, refusal } from '../../effects/receive/receiver';
import { stringifyJson, toText } from '../../language/json';
import type { FullWait, WaitChange } from '../../store/waits';
import { digest } from '../running/call';
import { checkMessageSize } from '../running/message';
import type { WaitContext } from './context';
import { CallbackEvents } from './events';
import { messageIn, withFields } from './message';
import type { Station } from './station';
import { settling, withNotes } from './transitions';

export const EMPTY_RESPONSE: CallbackResponse = { contentType: 'text/plain; charset=utf-8', body: '' };

/** What one callback does to its wait. Processes run once, however often the write then loses a race. */
export class Taking {
    public response = EMPTY_RESPONSE;

    private constructor(
        private readonly context: WaitContext,
        private readonly station: Station,
        private readonly meaning: Meaning,
        private readonly isFinal: boolean,
    ) {}

    /** Both events come before the write, so that a process which fails leaves nothing stored. */
    public static async prepare(
        context: WaitContext,
        station: Station,
        wait: FullWait,
        { content, isFinal }: Brought,
    ): Promise<Taking> {
        const { platform, pipelines, host } = context;
        const { id, receiver } = station;
        const attachment = pipelines.around(id);
        if (platform === undefined || (attachment ?? receiver.respond) === undefined) {
            return new Taking(context, station, receiver.interpret(content), isFinal);
        }
        const headers = JSON.parse(wait.headers) as Record<string, unknown>;
        const round = wait.state === 'early' ? '' : `${wait.key} ${wait.openedAt}`;
        const key = digest(wait.address, round, Number(isFinal), stringifyJson(content));
        const events =
            attachment && new CallbackEvents(attachment, platform.deliveryOf(id, headers, wait.body), key, host);

        const received = events ? await events.raise('EventReceived', content) : content;
        const taking = new Taking(context, station, receiver.interpret(received), isFinal);
        const changed = { ...wait, ...taking.changeFor(wait) };
        const own = receiver.respond?.(
            await station.callFor(platform.deliveryOf(id, headers, messageIn(changed, receiver))),
        );
        const body = toText(events ? await events.raise('EventProcessed', own?.body ?? '') : own?.body);
        if (own !== undefined || body !== '')
            taking.response = { contentType: own?.contentType ?? 'application/json; charset=utf-8', body };
        return taking;
    }

    public changeFor(wait: FullWait): WaitChange {
        const { receiver } = this.station;
        const { fields, note, failed } = this.meaning;
        const data = withFields(wait.data, stringifyJson(fields), receiver);
        const notes = withNotes(wait, note);
        try {
            const { limits } = this.context.host.settings;
            // A large message is not merged only to be measured when the parts together surely fit.
            const mayOverflow =
                Buffer.byteLength(wait.message ?? wait.body) + Buffer.byteLength(data) > limits.messageBytes;
            if (mayOverflow) checkMessageSize(messageIn({ ...wait, data }, receiver), limits);
        } catch (error) {
            throw hasCode(error, 'value') ? refusal(413, 'body', error.message) : error;
        }
        if (!this.isFinal) return { data, notes };
        const ending = failed === true ? 'error' : 'callback';
        return { data, notes, ...(wait.state === 'early' ? { ending } : settling(wait, ending)) };
    }
}
