import type AProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import type BatchProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import { EffectError } from '../../base/errors';
import type { Limits } from '../../base/settings';
import type { ProcessEventName } from '../../config/pipeline';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { kindOf, type Value } from '../../language/value';
import { checkMessageSize, pageSizeCheck } from '../../runtime/running/message';
import type { Occasion } from '../../runtime/pipelines/event';
import { setBody, takeParsed } from '../body';
import { HEADER, type MessageHeaders, removeHeaders } from '../headers';

/** Orchesty's own headers and our bookkeeping. Changing one would break the run or double an effect. */
const RESERVED =
    /^(?:(?:correlation|process|parent|node|previous-node|topology)-id|(?:result|repeat|limit|effect)-.*|worker-followers|force-target-queue|limiter-key|applications?|cursor|effect|__proto__)$/i;
const OPEN: readonly string[] = [HEADER.role, HEADER.reason, HEADER.notes];

export interface OccasionSource extends Pick<Occasion, 'delivery' | 'failures' | 'claims'> {
    readonly limits: Limits;
    keyOf(event: ProcessEventName): string;
}

/** A message as processes see it. Its body is parsed only if one reads it, and written back only then. */
export class MessageOccasion implements Occasion {
    private value: Value | undefined;
    /** What each text was read as, so that text which no process replaced stays as it came. */
    private originals: Value[] = [];

    public constructor(
        public readonly event: ProcessEventName,
        private readonly dto: AProcessDto,
        private readonly source: OccasionSource,
        /** The same DTO, when the body is its items rather than its input. */
        private readonly page: BatchProcessDto | undefined,
        public readonly error?: string,
    ) {}

    public get isPage(): boolean {
        return this.page !== undefined;
    }

    public get key(): string {
        return this.source.keyOf(this.event);
    }

    public get delivery(): Occasion['delivery'] {
        return this.source.delivery;
    }

    public get failures(): Occasion['failures'] {
        return this.source.failures;
    }

    public get claims(): Occasion['claims'] {
        return this.source.claims;
    }

    public get headers(): MessageHeaders {
        return this.dto.getHeaders();
    }

    public get body(): Value {
        if (this.value === undefined) {
            this.originals = this.texts().map((text) =>
                text === ''
                    ? {}
                    : (takeParsed(this.dto) ?? Payload.ofText(text, true, this.source.limits.nesting).value()),
            );
            this.value = this.isPage ? [...this.originals] : (this.originals[0] ?? null);
        }
        return this.value;
    }

    public set body(value: Value) {
        this.value = value;
    }

    public setHeader(name: string, value: string | undefined): void {
        if (RESERVED.test(name) && !OPEN.includes(name))
            throw new EffectError('value', `The header "${name}" is not for a process to change.`);
        // A copy, since the node's own response must stay as it was in case a process fails.
        this.dto.setHeaders({ ...this.dto.getHeaders() });
        if (value === undefined) removeHeaders(this.headers, [name]);
        else this.headers[name] = value;
    }

    public writeBack(): void {
        const { value, dto, page, originals } = this;
        if (value === undefined) return;
        if (page === undefined) return setBody(dto, this.textOf(value, 0, dto.getData()));
        if (!Array.isArray(value))
            throw new EffectError('value', `A process turned a page of items into ${kindOf(value)}.`);
        const messages = page.getMessages();
        const checked = pageSizeCheck(this.source.limits);
        const positions = new Map(originals.map((item, index) => [item, index]));
        // An item's own headers may name its user, so they must stay with it.
        const rewritten = value.map((item, index) => {
            const position =
                item === originals[index]
                    ? index
                    : (positions.get(item) ?? (value.length === messages.length ? index : -1));
            if (position < 0 && messages.some(({ headers }) => Object.keys(headers ?? {}).length > 0)) {
                throw new EffectError(
                    'value',
                    'A process replaced items that have headers of their own, and changed their number.',
                );
            }
            const message = messages[position];
            return { headers: message?.headers ?? {}, body: checked(this.textOf(item, position, message?.body ?? '')) };
        });
        page.setMessages(rewritten);
    }

    private texts(): string[] {
        return this.page?.getMessages().map(({ body }) => body) ?? [this.dto.getData()];
    }

    private textOf(value: Value, position: number, original: string): string {
        const wasText = this.originals[position] === original;
        const text = wasText && typeof value === 'string' ? value : stringifyJson(value);
        checkMessageSize(text, this.source.limits);
        return original === '' && text === '{}' ? '' : text;
    }
}
