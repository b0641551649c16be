import { EffectError } from '../../base/errors';
import type { Limits } from '../../base/settings';
import { DateTime } from '../../language/expression/date-time';
import { stringifyJson } from '../../language/json';
import { Payload } from '../../language/payload';
import { getField, isRecord, kindOf, setField, type Value } from '../../language/value';
import { changeHeaders, copyHeaders, HEADER, type HeaderChanges, type MessageHeaders } from '../running/headers';
import { checkMessageSize, pageSizeCheck } from '../running/message';
import type { Item } from '../running/result';

/** Orchesty's own headers and our bookkeeping. Changing one would break the run or double an effect. */
const RESERVED =
    /^(?:(?:correlation|process|parent|node|previous-node|topology)-id|(?:result|repeat|limit|effect)-.*|worker-followers|force-target-queue|limiter-key|applications?|cursor|effect|__proto__)$/i;
const OPEN: readonly string[] = [HEADER.role, HEADER.reason, HEADER.notes];

/** A UUID or a time. One that a process adds to an item is another on each delivery, so it is no part of its identity. */
const FRESH = /\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d[T ][\d:.]+|1\d{9}(?:\d{3})?\b)/gi;

/** A body, or the items of a page. */
type Content = string | readonly Item[];

/** What processes have made of a message, as plain JSON. */
export interface Changes {
    /** Absent when no process has looked at it. */
    readonly content?: Content;
    readonly headers: HeaderChanges;
    readonly recovery?: 'possible' | 'chosen';
}

/** A message as the processes of one event change it. Its body is parsed only if one reads it, and written only then. */
export class EventMessage<Kind extends Content = Content> {
    public headers: MessageHeaders;
    /** Set for a failure that a process may turn into a success. */
    public recovery: Changes['recovery'];
    private headerChanges: HeaderChanges = {};
    private base: Kind;
    private value: Value | undefined;
    /** What each text was read as, so that text which no process replaced stays as it came. */
    private originals: Value[] = [];

    public constructor(
        private readonly initial: Kind,
        private readonly initialHeaders: MessageHeaders,
        private readonly limits: Limits,
        /** What `initial` parses to, when that is at hand. */
        private parsed?: Value,
    ) {
        this.base = initial;
        this.headers = initialHeaders;
    }

    public get isPage(): boolean {
        return typeof this.initial !== 'string';
    }

    public get body(): Value {
        if (this.value !== undefined) return this.value;
        const base: Content = this.base;
        this.originals =
            typeof base === 'string' ? [this.parsed ?? this.parse(base)] : base.map(({ body }) => this.parse(body));
        return (this.value = this.isPage ? [...this.originals] : (this.originals[0] ?? null));
    }

    public set body(value: Value) {
        this.value = value;
    }

    public setHeader(name: string, value: string | undefined): void {
        if (RESERVED.test(name) && !OPEN.includes(name))
            throw new EffectError('value', `The header "${name}" is not for a process to change.`);
        // A copy, since the message must stay as it came in case a process fails.
        this.headers = changeHeaders(copyHeaders(this.headers), { [name]: value ?? null });
        this.headerChanges = { ...this.headerChanges, [name]: value ?? null };
    }

    /** It throws when the processes have left something that cannot be sent on. */
    public content(): Kind {
        const { value } = this;
        const base: Content = this.base;
        if (value === undefined) return this.base;
        return (typeof base === 'string' ? this.textOf(value, 0, base) : this.itemsOf(value, base)) as Kind;
    }

    public changes(): Changes {
        const isSeen = this.value !== undefined || this.base !== this.initial;
        return { content: isSeen ? this.content() : undefined, headers: this.headerChanges, recovery: this.recovery };
    }

    /** Makes it what an earlier delivery's processes had made it. */
    public restore({ content, headers, recovery }: Changes): void {
        this.recovery = recovery;
        this.headers = changeHeaders(copyHeaders(this.initialHeaders), (this.headerChanges = headers));
        const { value } = this;
        if (content === undefined || JSON.stringify(content) === JSON.stringify(this.content())) return;
        [this.base, this.value, this.parsed] = [content as Kind, undefined, undefined];
        if (value === undefined) return;
        // A process in code may hold on to the body, or to a part of it.
        const recorded = this.body;
        const kept = (this.value = assign(value, recorded));
        if (this.isPage && Array.isArray(kept)) this.originals = [...kept];
    }

    private parse(text: string): Value {
        return text === '' ? {} : Payload.ofText(text, true, this.limits.nesting).value();
    }

    private itemsOf(value: Value, items: readonly Item[]): Item[] {
        if (!Array.isArray(value))
            throw new EffectError('value', `A process turned a page of items into ${kindOf(value)}.`);
        const { originals } = this;
        const checked = pageSizeCheck(this.limits);
        let known: ReadonlySet<string> | undefined;
        const positions = new Map(originals.map((item, index) => [item, index]));
        return value.map((item, index) => {
            const position =
                item === originals[index]
                    ? index
                    : (positions.get(item) ?? (value.length === items.length ? index : -1));
            // An item's own headers may name its user, so they must stay with it.
            if (position < 0 && items.some(({ headers }) => Object.keys(headers ?? {}).length > 0)) {
                throw new EffectError(
                    'value',
                    'A process replaced items that have headers of their own, and changed their number.',
                );
            }
            const original = items[position];
            const body = checked(this.textOf(item, position, original?.body ?? ''));
            if (body === original?.body) return original;
            // Not by what it was before, whose fingerprint would let a masked field be guessed.
            known ??= new Set(items.flatMap((each) => (each.source ?? each.body).match(FRESH) ?? []));
            const source = body.replace(FRESH, (text) => (known?.has(text) ? text : ''));
            return { body, headers: original?.headers, source };
        });
    }

    private textOf(value: Value, position: number, original: string): string {
        const wasText = this.originals[position] === original;
        const text = wasText && typeof value === 'string' ? value : stringifyJson(value);
        checkMessageSize(text, this.limits);
        return original === '' && text === '{}' ? '' : text;
    }
}

/** `wanted`, built of the lists and objects of `current` wherever both have one. */
function assign(current: Value | undefined, wanted: Value): Value {
    if (Array.isArray(current) && Array.isArray(wanted)) {
        current.length = wanted.length;
        wanted.forEach((item, index) => (current[index] = assign(current[index], item)));
        return current;
    }
    if (isRecord(current) && isRecord(wanted)) {
        for (const field of Object.keys(current))
            if (!Object.hasOwn(wanted, field)) Reflect.deleteProperty(current, field);
        for (const [field, item] of Object.entries(wanted))
            setField(current, field, assign(getField(current, field), item));
        return current;
    }
    const time = current instanceof DateTime && typeof wanted === 'string' ? Date.parse(wanted) : NaN;
    return Number.isNaN(time) ? wanted : new DateTime(time);
}
