import type { ProcessEventName } from '../../config/pipeline';
import { stringifyJson, toText } from '../../language/json';
import { Payload } from '../../language/payload';
import type { Value } from '../../language/value';
import { digest } from '../running/call';
import type { Delivery } from '../delivery';
import type { Host } from '../host';
import { RETRY_WINDOW_MS } from '../lifetimes';
import type { Attachment } from '../pipelines';
import type { Occasion } from '../pipelines/event';

type Failures = Occasion['failures'];

/** The pipeline events of one callback. A caller that sends it again meets the same claims and receipts. */
export class CallbackEvents {
    private failures: Failures | undefined;

    public constructor(
        private readonly attachment: Attachment,
        private readonly delivery: Delivery,
        private readonly key: string,
        private readonly host: Host,
    ) {}

    /** What the processes made of `content`. They see JSON text as a structure, and it stays as it came unless they change it. */
    public async raise(event: ProcessEventName, content: Value): Promise<Value> {
        const { attachment, delivery, key, host } = this;
        const isHandled = attachment.handles(event);
        const isText = isHandled && typeof content === 'string';
        const body = !isText
            ? content
            : content === ''
              ? {}
              : Payload.ofText(content, false, host.settings.limits.nesting).value();
        const before = isText ? stringifyJson(body) : undefined;
        const known = isHandled ? (this.failures ??= await this.readFailures()) : {};
        const headers = { ...delivery.headers };
        const setHeader = (name: string, value: string | undefined): void => void (headers[name] = value);
        const occasion: Occasion = { event, key, body, headers, setHeader, delivery, failures: { ...known } };
        try {
            await attachment.raise(occasion);
        } catch (error) {
            await this.keepFailures(known, occasion.failures);
            throw error;
        }
        if (!isText) return occasion.body;
        return stringifyJson(occasion.body) === before ? content : toText(occasion.body);
    }

    private async readFailures(): Promise<Failures> {
        return JSON.parse((await this.host.entries.get(`callback:${this.key}`))?.value ?? '{}') as Failures;
    }

    /** A counted failure lets the caller's retry send the effect again, which an uncertain one must not be. */
    private async keepFailures(known: Failures, now: Failures): Promise<void> {
        const { ledger, entries } = this.host;
        for (const [identity, count] of Object.entries(now)) {
            if (count === known[identity] || (await ledger.countUncertain(digest(identity, count - 1))) > 0) continue;
            await entries.set(
                `callback:${this.key}`,
                JSON.stringify(Object.assign(known, { [identity]: count })),
                RETRY_WINDOW_MS,
            );
        }
    }
}
