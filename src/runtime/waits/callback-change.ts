import { digest } from '../../base/digest';
import { hasCode } from '../../base/errors';
import { type Brought, type CallbackResponse, type Meaning, Refusal, refusal } from '../../effects/receive/receiver';
import { stringifyJson, toText } from '../../language/json';
import { getField, isAbsent, type ValueRecord } from '../../language/value';
import { REDELIVERY_WINDOW_MS } from '../../store/retention';
import type { FullWait, WaitChange } from '../../store/waits';
import { checkMessageSize, fitsInMessage } from '../running/message';
import { withoutComments } from './comments';
import type { WaitContext } from './context';
import { withEvents } from './events';
import { headersIn, messageIn, parseStored, withFields } from './message';
import { settling, withNotes } from './transitions';
import type { WaitingNode } from './waiting-node';

export const EMPTY_RESPONSE: CallbackResponse = { contentType: 'text/plain; charset=utf-8', body: '' };

/** With its content as JSON, which is long to write for a large one. */
export type Written = Brought & { readonly json: string };

/** What one callback does to its wait. Processes run once, however often the write then loses a race. */
export class CallbackChange {
    public response = EMPTY_RESPONSE;

    private constructor(
        private readonly context: WaitContext,
        private readonly waiting: WaitingNode,
        private readonly meaning: Meaning,
        private readonly isFinal: boolean,
        private readonly earlyMark?: string,
        private readonly fieldsJson?: string,
    ) {}

    /** Both events come before the write, so that a process which fails leaves nothing stored. */
    public static async prepare(
        context: WaitContext,
        waiting: WaitingNode,
        wait: FullWait,
        { content, isFinal, json = stringifyJson(content) }: Brought & Partial<Written>,
    ): Promise<CallbackChange> {
        const { platform, pipelines, host } = context;
        const { id, receiver } = waiting;
        const attachment = pipelines.around(id);
        if (platform === undefined || (attachment ?? receiver.respond) === undefined) {
            const meaning = receiver.interpret(content);
            return new CallbackChange(
                context,
                waiting,
                meaning,
                isFinal,
                undefined,
                meaning.fields === content ? json : undefined,
            );
        }
        const headers = headersIn(wait);
        const keyIn = (round: string): string => digest(wait.address, round, Number(isFinal), json);
        // One that first came early keeps its steps when it is sent again, although its case may wait by then.
        const mark = attachment && receiver.terms.acceptEarly && `callback:early:${keyIn('')}`;
        if (mark && wait.state === 'early') await host.entries.set(mark, '', REDELIVERY_WINDOW_MS);
        const cameEarly = wait.state === 'early' || (mark && (await host.entries.get(mark))) !== undefined;
        const key = keyIn(cameEarly ? '' : `${wait.key} ${wait.openedAt}`);
        return withEvents(
            host,
            attachment,
            platform.deliveryOf(id, headers),
            headers,
            key,
            async (execution, raise) => {
                const meaning = receiver.interpret(await raise('EventReceived', content));
                const change = new CallbackChange(context, waiting, meaning, isFinal, cameEarly ? mark : undefined);
                const changed = { headers, body: messageIn({ ...wait, ...change.changeFor(wait) }, receiver) };
                const own = receiver.respond?.(await waiting.callFor(execution, changed));
                const body = toText(await raise('EventProcessed', own?.body ?? ''));
                if (own !== undefined || body !== '')
                    change.response = { contentType: own?.contentType ?? 'application/json; charset=utf-8', body };
                return change;
            },
        );
    }

    /** From now on the same content is a copy, or is for the case's next wait. It never rejects. */
    public async afterStoring(): Promise<void> {
        const { earlyMark, isFinal, context } = this;
        if (isFinal && earlyMark !== undefined) await context.host.entries.delete(earlyMark).catch(() => undefined);
    }

    public get fields(): ValueRecord {
        return this.meaning.fields;
    }

    /** A copy sets its fields again, but adds no comment. */
    public changeFor(wait: FullWait, isCopy = false): WaitChange {
        const { receiver } = this.waiting;
        const { note, failed } = this.meaning;
        const json = isCopy
            ? stringifyJson(withoutComments(this.fields, receiver))
            : (this.fieldsJson ?? stringifyJson(this.fields));
        const data = withFields(wait.data, json, receiver);
        const notes = withNotes(wait, note);
        try {
            const { limits } = this.context.host.settings;
            // A large message is not merged only to be measured when the parts together surely fit.
            if (!fitsInMessage((wait.message ?? wait.body) + data, limits))
                checkMessageSize(messageIn({ ...wait, data }, receiver), limits);
        } catch (error) {
            throw hasCode(error, 'value') ? refusal(413, 'body', error.message) : error;
        }
        if (!this.isFinal) return { data, notes };
        checkRequired(data, receiver.required);
        receiver.followerOf?.(parseStored(data));
        const ending = failed === true ? 'error' : 'callback';
        return { data, notes, ...(wait.state === 'early' ? { ending } : settling(wait, ending)) };
    }
}

export function checkRequired(data: string, required: readonly string[] = []): void {
    if (required.length === 0) return;
    const fields = parseStored(data);
    const problems = required
        .filter((name) => [getField(fields, name)].flat().every(isAbsent))
        .map((key) => ({ key, detail: `"${key}" is required.` }));
    if (problems.length > 0) throw new Refusal(400, problems);
}
