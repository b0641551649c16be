import { readingsOf } from './readings';
import { type Span, TextFinder } from './text-finder';

/** Shorter values, such as a timeout of "5", would blot out ordinary text. */
const SHORTEST = 4;
const SHORTEST_INSIDE_BASE64 = 7;
const MOST_TEMPORARY = 20_000;
const MOST_TEMPORARY_CHARACTERS = 8_000_000;
/** How far past a limit a text is read: what is masked leaves room for more. */
const SLACK = 8192;
/** How long an escaped secret may be and still be found when a limit cuts it. */
const LONGEST_ESCAPED = 32_768;

/** A number, a word, a mail address, or a URL of plain words: a setting such as these is as likely to be data. */
const ORDINARY_VALUE =
    /^(?:\d{1,15}|[A-Z]{1,15}|[A-Z]?[a-z]{1,15}|[\w.+-]+@[\w-]+\.[a-z.]+|https?:\/\/[\w.-]+(?::\d+)?(?:\/(?:[a-z]{1,15}|v\d+))*\/?)$/;
const CREDENTIAL_VARIABLE = /secret|pass|pw|(?<![a-z])pin|key|token|auth|sig|cookie|cred|otp|salt|code|hook/i;

export interface Masker {
    /** `limit` bounds the result and the work, and never cuts a secret into a readable part. A match that `spares` holds for stays. */
    mask(text: string, limit?: number, spares?: (match: string, label: string) => boolean): string;
}

/** The whole value, and the characters that depend on it alone wherever it starts in a longer text. */
function inBase64(bytes: Buffer): string[] {
    return [0, 1, 2].flatMap((before) => {
        const encoded = Buffer.concat([Buffer.alloc(before), bytes]).toString('base64');
        const end = ((before + bytes.length) * 4) / 3;
        const inside = encoded.slice(Math.ceil((before * 4) / 3), Math.floor(end));
        const texts = inside.length < SHORTEST_INSIDE_BASE64 ? [] : [inside];
        if (before === 0) texts.push(encoded.slice(0, Math.ceil(end)));
        return texts.flatMap((text) => [text, text.replaceAll('+', '-').replaceAll('/', '_')]);
    });
}

/** The forms of an echo that undoing its escapes does not bring back to the value. */
function spellings(value: string): Set<string> {
    const forms = [value, ...readingsOf(value).map(({ text }) => text)].flatMap((text) => {
        const bytes = Buffer.from(text);
        const misread = [bytes.toString('latin1'), text.replaceAll('+', ' ')];
        return [text, text.replaceAll(' ', '+'), ...misread, ...inBase64(bytes)];
    });
    return new Set(forms.filter((text) => text.length >= SHORTEST));
}

/** Values that must not appear in logs, metrics, message headers or errors. */
export class Secrets implements Masker {
    /** For operators, who must be able to read a message: it leaves a variable's value that is no credential. */
    public readonly credentials: Masker = {
        mask: (text, limit, spares) =>
            this.mask(
                text,
                limit,
                (match, label) => this.isOrdinary.get(label) === true || spares?.(match, label) === true,
            ),
    };
    /** The label of each variable's value. */
    private readonly variables = new Map<string, string>();
    /** Whether a variable's label stands for no credential. After a reload it may stand for several values. */
    private readonly isOrdinary = new Map<string, boolean>();
    private readonly finder = new TextFinder();
    private readonly permanent = new Set<string>();
    /** Each with the count of additions at its last use. */
    private readonly temporary = new Map<string, number>();
    private additions = 0;
    private temporaryCharacters = 0;

    /** Masks a configured value for good. `label` is shown in its place. */
    public add(value: string, label = '***'): void {
        this.markAsCredential(value);
        if (value.length < SHORTEST || this.permanent.has(value)) return;
        this.permanent.add(value);
        if (this.temporary.delete(value)) this.temporaryCharacters -= value.length;
        else this.index(value, label);
    }

    /** Masks the value of an environment variable, which shows as its placeholder. */
    public addVariable(name: string, value: string): void {
        const label = `$(env:${name})`;
        const isOrdinary = ORDINARY_VALUE.test(value) && !CREDENTIAL_VARIABLE.test(name);
        if (isOrdinary && this.permanent.has(value)) return;
        this.isOrdinary.set(label, isOrdinary && !this.temporary.has(value) && this.isOrdinary.get(label) !== false);
        this.add(value, label);
        this.variables.set(value, this.variables.get(value) ?? label);
    }

    /** Masks a fetched token or a user's setting. The longest unused are forgotten, so memory stays flat. */
    public addTemporary(value: string): void {
        if (value.length < SHORTEST || this.permanent.has(value)) return this.markAsCredential(value);
        // Moving one key again and again slows a large Map, and its place matters only once another is added.
        if (this.temporary.get(value) === this.additions) return;
        if (!this.temporary.delete(value)) {
            this.additions++;
            this.temporaryCharacters += value.length;
            while (this.isFull) this.forgetOldest();
            this.index(value, '***');
        }
        this.temporary.set(value, this.additions);
    }

    public mask(text: string, limit = Infinity, spares?: (match: string, label: string) => boolean): string {
        const reach = limit + SLACK;
        let masked = '';
        let copied = 0;
        for (const [start, end, label] of this.spansIn(text, reach)) {
            if (end <= copied || spares?.(text.slice(start, end), label) === true) continue;
            masked += text.slice(copied, Math.max(copied, start)) + label;
            copied = end;
        }
        masked += text.slice(copied, Math.max(copied, reach));
        const isCut = masked.length > limit || Math.max(copied, reach) < text.length;
        return isCut ? `${masked.slice(0, limit - 1)}…` : masked;
    }

    private markAsCredential(value: string): void {
        const label = this.variables.get(value);
        if (label !== undefined) this.isOrdinary.set(label, false);
    }

    /** The secrets that start before `reach`, in order. */
    private spansIn(text: string, reach: number): Span[] {
        const spans = this.finder.find(text, reach);
        for (const { text: reading, positionOf } of readingsOf(text.slice(0, reach + LONGEST_ESCAPED))) {
            for (const [start, end, label] of this.finder.find(reading, reach))
                if (positionOf(start) < reach) spans.push([positionOf(start), positionOf(end), label]);
        }
        return spans.length < 2 ? spans : spans.sort((left, right) => left[0] - right[0] || right[1] - left[1]);
    }

    private get isFull(): boolean {
        const { size } = this.temporary;
        return size >= MOST_TEMPORARY || (size > 0 && this.temporaryCharacters > MOST_TEMPORARY_CHARACTERS);
    }

    private index(value: string, label: string): void {
        for (const text of spellings(value)) this.finder.add(text, label);
    }

    private forgetOldest(): void {
        const [oldest = ''] = this.temporary.keys();
        this.temporary.delete(oldest);
        this.temporaryCharacters -= oldest.length;
        for (const text of spellings(oldest)) this.finder.remove(text);
    }
}
