interface Secret {
    readonly text: string;
    readonly label: string;
}

/** Shorter values, such as a timeout of "5", would blot out ordinary text. */
const SHORTEST = 4;
const MOST_TEMPORARY = 20_000;

function prefixAt(text: string, index: number): number {
    const code = (offset: number): number => text.charCodeAt(index + offset) & 0x7f;
    return (code(0) << 21) | (code(1) << 14) | (code(2) << 7) | code(3);
}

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
    private readonly byPrefix = new Map<number, Secret[]>();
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
        const last = this.byPrefix.size === 0 ? -1 : text.length - SHORTEST;
        for (let index = 0; index <= last && masked.length + index - copied <= limit; index++) {
            const found = this.byPrefix
                .get(prefixAt(text, index))
                ?.find((secret) => text.startsWith(secret.text, index));
            if (found === undefined || index + found.text.length <= copied) continue;
            masked += text.slice(copied, Math.max(copied, index)) + found.label;
            copied = index + found.text.length;
        }
        masked += text.slice(copied, copied + limit + 1);
        return masked.length > limit ? `${masked.slice(0, limit - 1)}…` : masked;
    }

    private index(value: string, label: string): void {
        for (const text of spellings(value)) {
            const prefix = prefixAt(text, 0);
            const bucket = this.byPrefix.get(prefix) ?? [];
            const shorter = bucket.findIndex((secret) => secret.text.length <= text.length);
            bucket.splice(shorter < 0 ? bucket.length : shorter, 0, { text, label });
            this.byPrefix.set(prefix, bucket);
        }
    }

    private forgetOldest(): void {
        const [oldest = ''] = this.temporary;
        this.temporary.delete(oldest);
        for (const text of spellings(oldest)) {
            const prefix = prefixAt(text, 0);
            const bucket = this.byPrefix.get(prefix) ?? [];
            const position = bucket.findIndex((secret) => secret.text === text);
            if (position >= 0) bucket.splice(position, 1);
            if (bucket.length === 0) this.byPrefix.delete(prefix);
        }
    }
}
