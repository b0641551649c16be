export type Span = readonly [start: number, end: number, label: string];

/** Texts with one start and one length. A text that was added twice has two labels. */
interface Group {
    readonly length: number;
    readonly labels: Map<string, string[]>;
}

const ASCII = 0x7f;
const PREFIX_LENGTH = 4;
const SLOT_BITS = 11;

/** Seven bits of each of the last four characters. */
function rolled(prefix: number, code: number): number {
    return ((prefix & 0x1fffff) << 7) | (code & ASCII);
}

function prefixOf(text: string): number {
    let prefix = 0;
    for (let index = 0; index < PREFIX_LENGTH; index++) prefix = rolled(prefix, text.charCodeAt(index));
    return prefix;
}

function slotOf(prefix: number): number {
    return Math.imul(prefix, 0x9e3779b1) >>> (32 - SLOT_BITS);
}

/**
 * Finds which of many texts, each of four characters or more, stand in another. The cost grows with the number
 * of their lengths and not of the texts, since an issuer's thousands of tokens all begin alike.
 */
export class TextFinder {
    /** The longest group is first. */
    private readonly byPrefix = new Map<number, Group[]>();
    /** Rules out most positions, by a hash of their prefix. */
    private readonly slots = new Uint8Array(2 ** SLOT_BITS);

    public add(text: string, label: string): void {
        const { length } = text;
        const prefix = prefixOf(text);
        const groups = this.byPrefix.get(prefix) ?? [];
        let group = groups.find((candidate) => candidate.length === length);
        if (group === undefined) {
            group = { length, labels: new Map() };
            const sorted = [...groups, group].sort((left, right) => right.length - left.length);
            this.byPrefix.set(prefix, sorted);
        }
        group.labels.set(text, [label, ...(group.labels.get(text) ?? [])]);
        this.slots[slotOf(prefix)] = 1;
    }

    /** Undoes one `add`. */
    public remove(text: string): void {
        const prefix = prefixOf(text);
        const groups = this.byPrefix.get(prefix) ?? [];
        const group = groups.find(({ labels }) => labels.has(text));
        if (group === undefined) return;
        const labels = group.labels.get(text) ?? [];
        labels.shift();
        if (labels.length === 0) group.labels.delete(text);
        if (group.labels.size === 0) groups.splice(groups.indexOf(group), 1);
        if (groups.length === 0) this.byPrefix.delete(prefix);
    }

    /** The longest at each position before `reach`. */
    public find(text: string, reach: number): Span[] {
        const { slots } = this;
        const spans: Span[] = [];
        const end = Math.min(text.length, reach + PREFIX_LENGTH - 1);
        for (let index = 0, prefix = 0; index < end; index++) {
            prefix = rolled(prefix, text.charCodeAt(index));
            const start = index + 1 - PREFIX_LENGTH;
            const span = start >= 0 && slots[slotOf(prefix)] === 1 ? this.longestAt(text, start, prefix) : undefined;
            if (span !== undefined) spans.push(span);
        }
        return spans;
    }

    private longestAt(text: string, start: number, prefix: number): Span | undefined {
        for (const { length, labels } of this.byPrefix.get(prefix) ?? []) {
            const end = start + length;
            const label = end > text.length ? undefined : labels.get(text.slice(start, end))?.[0];
            if (label !== undefined) return [start, end, label];
        }
        return undefined;
    }
}
