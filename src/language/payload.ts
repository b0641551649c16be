import { DEFAULT_NESTING, NestingError, stringifyJson, toText } from './json';
import { openJson, UnreadList } from './json-parse';
import { Binary, isStructure, type Value } from './value';

// In both, `\s` takes in a byte order mark.
const STARTS_A_STRUCTURE = /^\s*[[{]/;
const BLANK = /^\s*$/;

/** A reply's body or a parameter's value: text and structure at once, each made on first use and only once. */
export class Payload {
    private parsed: Value | UnreadList | undefined;

    private constructor(
        private source: string | undefined,
        private given: Value | undefined,
        /** Whether the sender declared the text as JSON. */
        public readonly declaredJson: boolean,
        public readonly nesting: number,
    ) {}

    public static ofText(text: string, declaredJson = false, nesting = DEFAULT_NESTING): Payload {
        return new Payload(text, undefined, declaredJson, nesting);
    }

    /** A string counts as text, which may hold JSON. `text` is the original, when the value was parsed from one. */
    public static of(value: Value, text?: string): Payload {
        if (typeof value === 'string' && text === undefined) return Payload.ofText(value);
        const payload = new Payload(text, value, false, DEFAULT_NESTING);
        payload.parsed = value;
        return payload;
    }

    /** Its text is JSON, also when the value is a text or a date. */
    public static ofJson(value: Value = null): Payload {
        return Payload.of(value, isStructure(value) ? undefined : stringifyJson(value));
    }

    /** The text as it arrived; binary data is base64. */
    public text(): string {
        return (this.source ??= toText(this.given));
    }

    public get isBinary(): boolean {
        return this.given instanceof Binary;
    }

    public bytes(): Buffer {
        return this.given instanceof Binary ? this.given.bytes : Buffer.from(this.text());
    }

    /** The text read as JSON, where an empty text is null. Throws when it is anything else. */
    public json(): Value {
        const opened = this.opened();
        return opened instanceof UnreadList ? opened.value() : opened;
    }

    /** As `json`, but it leaves a long list unread. */
    public opened(): Value | UnreadList {
        if (this.parsed === undefined) {
            const text = this.text();
            this.parsed = BLANK.test(text) ? null : openJson(text, this.nesting);
        }
        return this.parsed;
    }

    /** The structure when the text is a JSON object or list, or is declared as JSON and is; otherwise the text. */
    public value(): Value {
        if (this.given === undefined) this.given = this.interpret();
        return this.given;
    }

    private interpret(): Value {
        const text = this.text();
        if (!this.declaredJson && !STARTS_A_STRUCTURE.test(text)) return text;
        try {
            return this.json();
        } catch (error) {
            if (error instanceof NestingError) throw error;
            return text;
        }
    }
}
