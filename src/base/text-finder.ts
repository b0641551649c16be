export interface Found {
    readonly length: number;
    readonly label: string;
}

/** Texts with one start and one length. A text that was added twice has two labels. */
interface Group {
    readonly length: number;
    readonly labels: Map<string, string[]>;
}

const ASCII = 0x7f;

function prefixAt(text: string, index: number): number {
    const code = (offset: number): number => text.charCodeAt(index + offset) & ASCII;
    return (code(0) << 21) | (code(1) << 14) | (code(2) << 7) | code(3);
}

/**
 * Finds which of many texts, each of four characters or more, stands at a position. The cost grows with the number
 * of their lengths and not of the texts, since an issuer's thousands of tokens all begin alike.
 */
export class TextFinder {
    /** The longest group is first. */
    private readonly byPrefix = new Map<number, Group[]>();
    /** Most positions are ruled out by their first character. */
    private readonly initials = new Uint8Array(ASCII + 1);

    public add(text: string, label: string): void {
        const { length } = text;
        const groups = this.byPrefix.get(prefixAt(text, 0)) ?? [];
        let group = groups.find((candidate) => candidate.length === length);
        if (group === undefined) {
            group = { length, labels: new Map() };
            const sorted = [...groups, group].sort((left, right) => right.length - left.length);
            this.byPrefix.set(prefixAt(text, 0), sorted);
        }
        group.labels.set(text, [label, ...(group.labels.get(text) ?? [])]);
        this.initials[text.charCodeAt(0) & ASCII] = 1;
    }

    /** Undoes one `add`. */
    public remove(text: string): void {
        const groups = this.byPrefix.get(prefixAt(text, 0)) ?? [];
        const group = groups.find(({ labels }) => labels.has(text));
        if (group === undefined) return;
        const labels = group.labels.get(text) ?? [];
        labels.shift();
        if (labels.length === 0) group.labels.delete(text);
        if (group.labels.size === 0) groups.splice(groups.indexOf(group), 1);
        if (groups.length === 0) this.byPrefix.delete(prefixAt(text, 0));
    }

    public longestAt(text: string, index: number): Found | undefined {
        if (this.initials[text.charCodeAt(index) & ASCII] === 0) return undefined;
        const groups = this.byPrefix.get(prefixAt(text, index));
        if (groups === undefined) return undefined;
        for (const { length, labels } of groups) {
            const label = index + length > text.length ? undefined : labels.get(text.slice(index, index + length))?.[0];
            if (label !== undefined) return { length, label };
        }
        return undefined;
    }
}
