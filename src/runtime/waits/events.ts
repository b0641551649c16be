import type { ProcessEventName } from '../../config/pipeline';
import { stringifyJson, toText } from '../../language/json';
import { Payload } from '../../language/payload';
import type { Value } from '../../language/value';
import { RETRY_WINDOW_MS } from '../../store/retention';
import type { Host } from '../host';
import type { Attachment } from '../pipelines/attachment';
import { EventMessage } from '../pipelines/message';
import type { MessageHeaders } from '../running/headers';
import type { Delivery, Progress } from '../steps/delivery';
import { replaying } from '../steps/execute';
import type { Execution } from '../steps/execution';

/** Gives what the processes made of a callback's data, or of its reply. */
export type Raise = (event: ProcessEventName, content: Value) => Promise<Value>;

/**
 * Runs `work` as the execution of one callback, which `key` names. A caller that sends it again comes to the same
 * steps. A callback has no header to carry its progress, so that is in the store.
 */
export async function withEvents<Outcome>(
    host: Host,
    attachment: Attachment | undefined,
    delivery: Delivery,
    headers: MessageHeaders,
    key: string,
    work: (execution: Execution, raise: Raise) => Promise<Outcome>,
): Promise<Outcome> {
    const isHandled = attachment?.handles('EventReceived') === true || attachment?.handles('EventProcessed') === true;
    const steps = isHandled ? await readSteps(host, key) : undefined;
    const own = Object.create(delivery, {
        id: { value: key },
        progress: { value: { steps } },
        isCallback: { value: true },
    }) as Delivery;
    return replaying(host, own, async (execution) => {
        const raise: Raise = async (name, content) => {
            // Processes see JSON text as a structure, and it stays as it came unless they change it.
            const isText = attachment?.handles(name) === true && typeof content === 'string';
            const { limits } = host.settings;
            const body = isText ? Payload.ofText(content || '{}', false, limits.nesting).value() : content;
            const before = attachment?.handles(name) ? stringifyJson(body) : '';
            const message = new EventMessage(before, headers, limits);
            message.body = body;
            await attachment?.raise({ name, execution, message, arrivedHeaders: headers, formerKey: () => key });
            if (!isText) return message.body;
            return stringifyJson(message.body) === before ? content : toText(message.body);
        };
        try {
            if (isHandled && attachment.records) await execution.load();
            return await work(execution, raise);
        } catch (error) {
            // A counted failure lets the caller's retry send the effect again.
            const { progress } = execution;
            if (progress.steps !== steps)
                await host.entries.set(`callback:${key}`, JSON.stringify(progress.steps), RETRY_WINDOW_MS);
            throw error;
        }
    });
}

async function readSteps({ entries }: Host, key: string): Promise<Progress['steps']> {
    // Version 0.1.0 stored one count for each step.
    const stored = JSON.parse((await entries.get(`callback:${key}`))?.value ?? '{}') as Record<
        string,
        number | [number, number]
    >;
    return Object.fromEntries(
        Object.entries(stored).map(([name, count]) => [name, typeof count === 'number' ? [count, count] : count]),
    );
}
