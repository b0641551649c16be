import { readingsOf } from './readings';
import { TextFinder } from './text-finder';

/** Shorter values, such as a timeout of "5", would blot out ordinary text. */
const SHORTEST = 4;
const SHORTEST_INSIDE_BASE64 = 7;
const MOST_TEMPORARY = 20_000;
const MOST_TEMPORARY_CHARACTERS = 8_000_000;
/** How far past a limit a text is read: what is masked leaves room for more. */
const SLACK = 8192;
/** How long an escaped secret may be and still be found when a limit cuts it. */
const LONGEST_ESCAPED = 32_768;

type Span = readonly [start: number, end: number, label: string];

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
export class Secrets {
    private readonly finder = new TextFinder();
    private readonly permanent = new Set<string>();
    /** Each with the count of additions at its last use. */
    private readonly temporary = new Map<string, number>();
    private additions = 0;
    private temporaryCharacters = 0;

    /** Masks a configured value for good. `label` is shown in its place. */
    public add(value: string, label = '***'): void {
        if (value.length < SHORTEST || this.permanent.has(value)) return;
        this.permanent.add(value);
        if (this.temporary.delete(value)) this.temporaryCharacters -= value.length;
        else this.index(value, label);
    }

    /** Masks a fetched token or a user's setting. The longest unused are forgotten, so memory stays flat. */
    public addTemporary(value: string): void {
        if (value.length < SHORTEST || this.permanent.has(value)) return;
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

    /** `limit` bounds the result and the work, and never cuts a secret into a readable part. */
    public mask(text: string, limit = Infinity): string {
        const reach = limit + SLACK;
        let masked = '';
        let copied = 0;
        for (const [start, end, label] of this.spansIn(text, reach)) {
            if (end <= copied) continue;
            masked += text.slice(copied, Math.max(copied, start)) + label;
            copied = end;
        }
        masked += text.slice(copied, Math.max(copied, reach));
        const isCut = masked.length > limit || Math.max(copied, reach) < text.length;
        return isCut ? `${masked.slice(0, limit - 1)}…` : masked;
    }

    /** The secrets that start before `reach`, in order. */
    private spansIn(text: string, reach: number): Span[] {
        const spans = this.find(text, reach);
        for (const { text: reading, positionOf } of readingsOf(text.slice(0, reach + LONGEST_ESCAPED))) {
            for (const [start, end, label] of this.find(reading, reach))
                if (positionOf(start) < reach) spans.push([positionOf(start), positionOf(end), label]);
        }
        return spans.length < 2 ? spans : spans.sort((left, right) => left[0] - right[0] || right[1] - left[1]);
    }

    private find(text: string, reach: number): Span[] {
        const spans: Span[] = [];
        const last = Math.min(text.length - SHORTEST, reach - 1);
        for (let index = 0; index <= last; index++) {
            const found = this.finder.longestAt(text, index);
            if (found !== undefined) spans.push([index, index + found.length, found.label]);
        }
        return spans;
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
