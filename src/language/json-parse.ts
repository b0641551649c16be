import { EffectError, messageOf } from '../base/errors';
import { type ListSpan, LONG_LIST, numbersOf, type Outline, outlineOf, type Span } from './json-scan';
import { Pieces } from './pieces';
import { type ExactNumber, isRecord, jsonMarks, JsonText, numberFrom, type Value, type ValueRecord } from './value';

export const DEFAULT_NESTING = 200;

// What the native parser must not see crosses it as a multiple of this. Any real number so large is exact too, so
// none is mistaken.
const STAND_IN = 1e16;
const BYTE_ORDER_MARK = 0xfeff;

// Short spellings such as 1.0 come again and again, and are what packs the most numbers into a text.
const LONGEST_SHARED = 5;

/** A long list that has been checked, and is parsed when it is first read. Many are only passed on, or dropped. */
export class UnreadList {
    private parsed: Value[] | undefined;

    public constructor(
        private readonly source: string,
        private readonly span: ListSpan,
        private readonly numbers: Outline['numbers'],
    ) {}

    public value(): Value[] {
        if (this.parsed !== undefined) return this.parsed;
        const { source, span, numbers } = this;
        const reading = new Reading(source, numbers, span);
        reading.replaceNumbers(span.numbers.start, span.numbers.end);
        return (this.parsed = reading.value() as Value[]);
    }

    /** Undefined once it is read, or if writing its value would give another text. */
    public asWritten(): JsonText | undefined {
        const { start, end, itemEnds } = this.span;
        if (this.parsed !== undefined || itemEnds === undefined) return undefined;
        const text = this.source.slice(start, end);
        return text.includes('\\') && /\\[u/]/.test(text) ? undefined : new JsonText(text);
    }

    public itemsAsWritten(): JsonText[] | undefined {
        const { source, span } = this;
        if (this.asWritten() === undefined) return undefined;
        return span.itemEnds?.map(
            (end, index, ends) => new JsonText(source.slice((ends[index - 1] ?? span.start) + 1, end)),
        );
    }
}

const listsByGetter = new WeakMap<object, UnreadList>();

/** The field acts as any other, and is one once it has been read or set. */
function defineUnread(record: ValueRecord, field: string, list: UnreadList): void {
    const set = (value: Value): Value => {
        Reflect.defineProperty(record, field, { value, writable: true });
        return value;
    };
    const get = (): Value => (jsonMarks.isCompact ? list.asWritten() : undefined) ?? set(list.value());
    listsByGetter.set(get, list);
    Object.defineProperty(record, field, { get, set });
}

/** The list in a field, if nothing has read it yet. */
export function unreadList(record: Value | undefined, field: string | number): UnreadList | undefined {
    const descriptor: { get?: object } | undefined = isRecord(record)
        ? Object.getOwnPropertyDescriptor(record, field)
        : undefined;
    return descriptor?.get && listsByGetter.get(descriptor.get);
}

/** Takes one span of a text through the native parser, with stand-ins for exact numbers and unread lists. */
class Reading {
    private readonly found: (ExactNumber | UnreadList)[] = [];
    private rewritten: Pieces | undefined;
    private shared: Map<string, string> | undefined;
    private copied: number;

    public constructor(
        private readonly source: string,
        private readonly numbers: Outline['numbers'],
        private readonly span: Span,
    ) {
        this.copied = span.start;
    }

    /** Replaces those in this part of `numbers` that a double would change. */
    public replaceNumbers(from: number, to: number): void {
        for (let index = from; index < to; index += 2) {
            const start = this.numbers[index] as number;
            const end = this.numbers[index + 1] as number;
            const digits = this.source.slice(start, end);
            const shared = digits.length > LONGEST_SHARED ? undefined : (this.shared ??= new Map<string, string>());
            let standIn = shared?.get(digits);
            if (standIn === undefined) {
                const number = numberFrom(digits);
                if (typeof number !== 'object') continue;
                standIn = this.standInFor(number);
                shared?.set(digits, standIn);
            }
            this.replace(start, end, standIn);
        }
    }

    public replaceList(span: ListSpan): void {
        this.replace(span.start, span.end, this.standInFor(new UnreadList(this.source, span, this.numbers)));
    }

    public value(): Value {
        const rest = this.source.slice(this.copied, this.span.end);
        if (this.rewritten === undefined) return JSON.parse(rest) as Value;
        return this.restore(JSON.parse(this.rewritten.endWith(rest)) as Value) as Value;
    }

    private standInFor(found: ExactNumber | UnreadList): string {
        // The spaces keep it from joining its neighbours, which could make broken JSON valid.
        return ` ${this.found.push(found)}e16 `;
    }

    private replace(start: number, end: number, standIn: string): void {
        (this.rewritten ??= new Pieces()).add(this.source.slice(this.copied, start), standIn);
        this.copied = end;
    }

    private restore(value: Value): Value | UnreadList {
        if (typeof value === 'number')
            return value < STAND_IN ? value : (this.found[Math.round(value / STAND_IN) - 1] ?? null);
        if (typeof value !== 'object' || value === null) return value;
        // No unread list is inside another list.
        if (Array.isArray(value)) {
            for (let index = 0; index < value.length; index++)
                value[index] = this.restore(value[index] ?? null) as Value;
            return value;
        }
        const record = value as ValueRecord;
        for (const field in record) {
            const item = record[field] ?? null;
            if (typeof item === 'string') continue;
            const restored = this.restore(item);
            // The field is already its own, so both are safe for `__proto__` too.
            if (restored instanceof UnreadList) defineUnread(record, field, restored);
            else record[field] = restored;
        }
        return record;
    }
}

/** V8 quotes the text near a mistake, which may be personal data; keep the cause and the position. */
function describeMistake(source: string): string {
    let cause = '';
    try {
        JSON.parse(source);
    } catch (error) {
        cause = messageOf(error).replace(/^(Unexpected token '.+?'), .*$|^".*" is not valid JSON$/s, '$1');
    }
    if (/^\s*</.test(source)) cause = 'it looks like HTML or XML';
    return `it is not JSON (${cause || 'a bare word'})`;
}

function read(source: string, { numbers, lists }: Outline): Value | UnreadList {
    if (numbers.length + lists.length === 0) return JSON.parse(source) as Value;
    const [first] = lists;
    if (first !== undefined && first.start === source.search(/\S/)) return new UnreadList(source, first, numbers);
    const reading = new Reading(source, numbers, { start: 0, end: source.length });
    let number = 0;
    for (const list of lists) {
        reading.replaceNumbers(number, list.numbers.start);
        reading.replaceList(list);
        number = list.numbers.end;
    }
    reading.replaceNumbers(number, numbers.length);
    return reading.value();
}

function open(text: string, nesting: number, isReadWhole: boolean): Value | UnreadList {
    const source = text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text;
    const outline = (isReadWhole || source.length < LONG_LIST ? numbersOf : outlineOf)(source, nesting);
    try {
        if (outline !== undefined) return read(source, outline);
    } catch (error) {
        if ((error as Error).name !== 'SyntaxError') throw error;
    }
    throw new EffectError('value', describeMistake(source));
}

/** As `parseJson`, but a text that is one long list is left unread too. */
export function openJson(text: string, nesting: number): Value | UnreadList {
    return open(text, nesting, false);
}

/** Parses JSON with every digit kept. The error's message is a clause: "it is not JSON (…)". */
export function parseJson(text: string, nesting = DEFAULT_NESTING): Value {
    const value = open(text, nesting, text[0] === '[');
    return value instanceof UnreadList ? value.value() : value;
}
