import { TextFinder } from './text-finder';

/** Shorter values, such as a timeout of "5", would blot out ordinary text. */
const SHORTEST = 4;
const MOST_TEMPORARY = 20_000;

/** The forms in which a service may echo a value. */
function spellings(value: string): Set<string> {
    const bytes = Buffer.from(value);
    const inJson = JSON.stringify(value).slice(1, -1);
    return new Set([
        value,
        inJson,
        inJson.replaceAll('/', '\\/'),
        JSON.stringify(inJson).slice(1, -1),
        encodeURIComponent(bytes.toString()),
        new URLSearchParams({ v: value }).toString().slice(2),
        value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;'),
        bytes.toString('base64').replace(/=+$/, ''),
    ]);
}

/** Values that must not appear in logs, metrics, message headers or errors. */
export class Secrets {
    private readonly finder = new TextFinder();
    private readonly permanent = new Set<string>();
    private readonly temporary = new Set<string>();

    /** Masks a configured value for good. `label` is shown in its place. */
    public add(value: string, label = '***'): void {
        if (value.length < SHORTEST || this.permanent.has(value)) return;
        this.permanent.add(value);
        if (!this.temporary.delete(value)) this.index(value, label);
    }

    /** Masks a fetched token or a user's setting. The longest unused are forgotten, so memory stays flat. */
    public addTemporary(value: string): void {
        if (value.length < SHORTEST || this.permanent.has(value)) return;
        if (!this.temporary.delete(value)) this.index(value, '***');
        this.temporary.add(value);
        if (this.temporary.size > MOST_TEMPORARY) this.forgetOldest();
    }

    /** `limit` bounds the result and the work, and never cuts a secret into a readable part. */
    public mask(text: string, limit = Infinity): string {
        let masked = '';
        let copied = 0;
        const last = text.length - SHORTEST;
        for (let index = 0; index <= last && masked.length + index - copied <= limit; index++) {
            const found = this.finder.longestAt(text, index);
            if (found === undefined || index + found.length <= copied) continue;
            masked += text.slice(copied, Math.max(copied, index)) + found.label;
            copied = index + found.length;
        }
        masked += text.slice(copied, copied + limit + 1);
        return masked.length > limit ? `${masked.slice(0, limit - 1)}…` : masked;
    }

    private index(value: string, label: string): void {
        for (const text of spellings(value)) this.finder.add(text, label);
    }

    private forgetOldest(): void {
        const [oldest = ''] = this.temporary;
        this.temporary.delete(oldest);
        for (const text of spellings(oldest)) this.finder.remove(text);
    }
}
